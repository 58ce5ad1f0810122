// Package translatetest has the tables and the queries on which a server's answers are compared with the local
// engine's.
package translatetest

// Tables are SQL that means the same to Alidade and to PostGIS.
var Tables = map[string]string{
	"things": `SELECT i::bigint AS id, nullif(i % 5, 0)::bigint AS kind, (i - 12) / 2.0::float8 AS half,
		i * 0.335::float8 AS price, i % 3 = 0 AS flag, DATE '2020-01-01' + (i * 40)::int AS day,
		CASE i % 8 WHEN 0 THEN 'apple' WHEN 1 THEN 'Zebra' WHEN 2 THEN 'it''s' WHEN 3 THEN 'a\b' WHEN 4 THEN '东山'
		WHEN 5 THEN '${env:HOME}' WHEN 6 THEN 'Éclair' END AS name, i::bigint AS "odd ` + "`" + `name"
		FROM generate_series(1, 24) s(i)`,
	"wells": `SELECT i::bigint AS id, (i % 4)::bigint AS depth, CASE
		WHEN i % 100 > 0 THEN ST_Point(116.9 + (i * 37 % 401) * 0.00051::float8,
		28.9 + (i * 91 % 397) * 0.00047::float8, 4326) END AS geom FROM generate_series(1, 300) s(i)`,
	"zones": `SELECT i::bigint AS id, 'z' || i AS name, (i * 100)::bigint AS people,
		ST_MakeEnvelope(116.9001 + i * 0.02, 28.9201, 116.9301 + i * 0.02, 28.9501 + i * 0.01, 4326) AS geom
		FROM generate_series(1, 12) s(i)`,
	"parcels": `SELECT i::bigint AS id, (i % 3)::bigint AS use, ST_MakeEnvelope(491000 + i % 10 * 1500,
		3198000 + i * 300, 492700 + i % 10 * 1500, 3199100 + i * 300, 32650) AS geom FROM generate_series(1, 40) s(i)`,
	"masts": `SELECT i::bigint AS id, ST_Point(490003 + i * 137 % 170 * 100, 3197007 + i * 53 % 150 * 100,
		32650) AS geom FROM generate_series(1, 120) s(i)`,
	"roads": `SELECT i::bigint AS id, i * 1.5::float8 AS km,
		ST_GeomFromText('LINESTRING(490000 ' || (3198050 + i * 1000) || ',497000 ' || (3199050 + i * 1100) || ',507000 3204050)', 32650) AS geom
		FROM generate_series(1, 6) s(i)`,
	"blocks": `SELECT i::bigint AS id, ST_MakeEnvelope(1000000 + i * 1500, 200000, 1001000 + i * 1500, 201000 + i,
		2263) AS geom FROM generate_series(1, 5) s(i)`,
	"mercator": `SELECT i::bigint AS id, ST_MakeEnvelope(1000000, i * 2000000, 1030000, i * 2000000 + 20000,
		3857) AS geom FROM generate_series(0, 4) s(i)`,
	"survey": `SELECT 1::bigint AS id, ST_MakeEnvelope(600000, 3400000, 600120, 3400100, 4547) AS geom`,
	"lakes": `SELECT 1::bigint AS id, ST_GeomFromText('MULTIPOLYGON(((10 60,11 60,11 61,10 61,10 60),(10.1 60.1,10.2 60.1,10.2 60.2,10.1 60.1),(10.5 60.5,10.5 60.8,10.8 60.8,10.5 60.5),' ||
		'(10.7 60.1,10.9 60.1,10.9 60.3,10.7 60.1)),((12 60,12 61,13 60,12 60)))', 4326) AS geom UNION ALL
		SELECT 2, ST_GeomFromText('POLYGON EMPTY', 4326) UNION ALL SELECT 3, NULL`,
	"rivers": `SELECT 1::bigint AS id, ST_GeomFromText('MULTILINESTRING((10 60,14 61),(20 50,21 50,21 51))',
		4326) AS geom UNION ALL SELECT 2, ST_GeomFromText('LINESTRING Z(117 29 5,117 30 900)', 4326)`,
	"knots":  `SELECT 1::bigint AS id, ST_GeomFromText('POLYGON((495000 3200000,499000 3204000,499000 3200000,495000 3204000,495000 3200000))', 32650) AS geom UNION ALL SELECT 2, ST_MakeEnvelope(498000, 3201000, 501000, 3202000, 32650)`,
	"states": `SELECT 1::bigint AS id, ST_MakeEnvelope(-120, 40, -95, 49, 4326) AS geom`,
	"islands": `SELECT 1::bigint AS id, ST_GeomFromText('POLYGON((179 -17,-179 -17,-179 -16,179 -16,179 -17))',
		4326) AS geom`,
	"ports": `SELECT i::bigint AS id, ST_Point(CASE WHEN i % 2 = 0 THEN 179.99
		ELSE -179.99 END - i % 3 * 0.001, i * 0.01 + i % 4 * 29.9, 4326) AS geom FROM generate_series(1, 16) s(i)
		UNION ALL SELECT 17, ST_Point(-179.99, 0.04, 4326)`,
	"clarke": `SELECT 1::bigint AS id, ST_MakeEnvelope(-80, 35, -79.5, 35.5, 4267) AS geom`,
}

// Case is a query in which @name is one of the Tables.
type Case struct {
	// Where has S if Sedona runs it, and P if PostGIS does.
	Where, SQL string
}

// Cases each have one right order of rows.
var Cases = []Case{
	{"", `SELECT ST_X(ST_Centroid(ST_Union(geom))), ST_XMax(ST_Union(geom)) FROM @ports WHERE ST_Y(geom) < 1`},
	{"", `SELECT max(ST_X(ST_Translate(geom, 100, 0))), max(ST_Y(ST_SnapToGrid(geom, 250))) FROM @wells`},
	{"SP", `SELECT id / 4, id // 4, -id // 5, -id % 5, half / (kind - 1), 0 / (kind - 1), id * 0.1, half + 0.1,
		1 / 3 + id FROM @things ORDER BY id LIMIT 30`},
	{"SP", `SELECT round(half), round(price, 2), round(-price, 1), half::int, (-half)::bigint, floor(half), ceil(half),
		abs(half), round(id), id::numeric / 7 FROM @things ORDER BY id LIMIT 30`},
	{"SP", `SELECT name, count(*), count(kind), sum(kind), avg(id), min(day), max(price), bool_or(flag),
		count(DISTINCT kind), sum(id) FILTER (WHERE flag) FROM @things GROUP BY name ORDER BY name`},
	{"SP", `SELECT kind, name FROM @things ORDER BY kind DESC, name DESC NULLS FIRST, -id LIMIT 12 OFFSET 9`},
	{"SP", `SELECT min(name), max(name), count(*) FILTER (WHERE name < 'a'), count(*) FILTER (WHERE name BETWEEN 'Z'
		AND 'b'), max(greatest(name, 'b')) FROM @things`},
	{
		"SP",
		`SELECT id, name || '''; --' || id || flag, length(name), substr(name, 2, 2), left(name, 1) FROM @things WHERE name IN ('it''s', '${env:HOME}', '东山') OR name LIKE 'a\%' OR name LIKE '_clair' ORDER BY 1 LIMIT 30`,
	},
	{"SP", `SELECT count(*), sum("odd ` + "`" +
		`name") FROM @things WHERE kind NOT IN (1, 2) AND id > 2.5 AND day >= '2020-06-01' AND NOT contains(name, 'pp') AND kind IS DISTINCT FROM 3`},
	{"SP", `SELECT year(day) AS y, CASE WHEN kind > 2 THEN 'high'
		WHEN kind > 0 THEN 'low' END AS band, sum(coalesce(kind, 0.5::double)) AS total FROM @things GROUP BY y, band
		HAVING total > 1 ORDER BY ALL`},
	{"SP", `SELECT id % 2 AS id, count(*) FROM @things WHERE id < 6 GROUP BY ALL ORDER BY id DESC`},
	{"SP", `SELECT count(*), sum(id), avg(half), max(name) FROM @things WHERE id < 0`},
	{"SP", `WITH big(n, k) AS (SELECT id, kind FROM @things WHERE id > 10) SELECT DISTINCT k FROM big
		WHERE n IN (SELECT id FROM @things WHERE flag) UNION ALL SELECT count(*) FROM big ORDER BY 1`},
	{"SP", `SELECT count(*) FROM @things WHERE id NOT IN (SELECT kind FROM @things)`},
	{"SP", `SELECT id, row_number() OVER (PARTITION BY flag
		ORDER BY name, id), rank() OVER (ORDER BY kind), sum(id) OVER (ORDER BY kind DESC), id / sum(id) OVER ()
		FROM @things ORDER BY id LIMIT 30`},
	{"SP", `SELECT * EXCLUDE (geom) FROM @things t JOIN @wells USING (id) WHERE id < 4 ORDER BY id`},
	{"SP", `SELECT count(*), count(t.id), count(z.id) FROM @things t FULL JOIN @zones z ON t.id = z.id * 3`},
	{"SP", `SELECT -id AS id, half AS price, price + 1 FROM @things WHERE price > 1 ORDER BY id + 0 LIMIT 4`},
	{"SP", `SELECT -kind AS kind, count(*) FROM @things GROUP BY kind HAVING kind > 1 ORDER BY kind`},
	{"", `SELECT count(*) FROM @things WHERE name ILIKE 'éCLAIR'`},
	{"", `SELECT sum(id + 0.1) FROM @things`},
	{"", `SELECT max(half::varchar) FROM @things`},
	{"", `SELECT median(price) FROM @things`},
	{"", `SELECT kind, count(*) FROM @things GROUP BY ROLLUP (kind) ORDER BY 1, 2`},
	{"", `SELECT id FROM @things QUALIFY row_number() OVER (ORDER BY id) = 2`},
	{"", `SELECT sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM @things ORDER BY id LIMIT 3`},

	{"SP", `SELECT sum(ST_Area(geom)), sum(ST_Perimeter(geom)) FROM @blocks`},
	{"SP", `SELECT sum(ST_Area(geom)), sum(ST_Perimeter(geom)) FROM @zones`},
	{"SP", `SELECT sum(ST_Area(geom::geography)) FROM @zones`},
	{"S", `SELECT id, ST_Area(geom), ST_Perimeter(geom), ST_NumGeometries(geom), ST_XMax(geom), ST_IsEmpty(geom),
		ST_NPoints(geom) FROM @lakes ORDER BY id`},
	{"SP", `SELECT id, ST_Area(geom::geography), ST_Perimeter(geom::geography) FROM @lakes ORDER BY id LIMIT 5`},
	{"SP", `SELECT sum(ST_Area(ST_Transform(geom, 3857))) FROM @zones`},
	{"SP", `SELECT sum(ST_Area(ST_Transform(geom, 32650))) FROM @zones`},
	{"SP", `SELECT id, ST_Area(geom), ST_Perimeter(geom) FROM @mercator ORDER BY id LIMIT 5`},
	{"SP", `SELECT sum(ST_Area(geom)), sum(ST_Area(geom::geography)), sum(ST_Area(ST_Transform(geom, 4490)::geography))
		FROM @survey`},
	{"SP", `SELECT max(ST_X(p)), max(ST_Y(p)) FROM (SELECT ST_Transform(ST_Centroid(geom), 4490) AS p FROM @survey)`},
	{"SP", `SELECT sum(ST_Length(geom)), sum(ST_Length(geom::geography)) FROM @roads`},
	{"SP", `SELECT sum(ST_Length(geom)) FROM @rivers`},
	{"S", `SELECT id, geom FROM @rivers ORDER BY id`},
	{"S", `SELECT count(*) FROM @wells WHERE ST_DWithin(geom, ST_Point(117, 29), 5000)`},
	{"S", `SELECT count(*) FROM @wells WHERE ST_DWithin(geom, ST_SetSRID(ST_MakePoint(117, 29), 4326), 0.05)`},
	{"S", `SELECT id, ST_Distance(geom, ST_Point(117, 29, 4490)) AS m FROM @wells ORDER BY m LIMIT 3`},
	{"S", `SELECT count(*) FROM @masts WHERE ST_DWithin(geom, ST_Point(117, 29), 5000)`},
	{"SP", `SELECT count(*) FROM @parcels WHERE ST_DWithin(geom, ST_Point(500000, 3205000), 2000)`},
	{"S", `SELECT a.id, ST_Distance(a.geom, b.geom) FROM @blocks a
		JOIN @blocks b ON b.id = 1 AND ST_DWithin(a.geom, b.geom, 700) ORDER BY 1`},
	{"SP", `SELECT sum(ST_Area(ST_Buffer(geom, 100))) FROM @blocks`},
	{"SP", `SELECT count(*) FROM @wells WHERE ST_Intersects(geom, ST_Buffer(ST_Point(117, 29), 4000))
		OR ST_Within(geom, 'POLYGON((116.9 28.9,117 28.9,116.9 29,116.9 28.9))')`},
	{"SP", `SELECT use, ST_Area(ST_Union(geom)), ST_NumGeometries(ST_Union(geom)) FROM @parcels GROUP BY 1 ORDER BY 1`},
	{"S", `SELECT id, ST_Area(geom), ST_IsValid(geom) FROM @knots ORDER BY id LIMIT 5`},
	{"S", `SELECT ST_Area(ST_Union(geom)) FROM @knots`},
	{"SP", `SELECT sum(ST_Area(geom::geography)) FROM @states`},
	{"SP", `SELECT sum(ST_Length(ST_Intersection(a.geom, b.geom))), sum(ST_Perimeter(ST_Intersection(a.geom, b.geom)))
		FROM @parcels a JOIN @parcels b ON ST_Intersects(a.geom, b.geom)`},
	{"", `SELECT sum(ST_Length(geom)) FROM @parcels`},
	{"", `SELECT sum(ST_Area(geom)) FROM @states`},
	{"", `SELECT sum(ST_Area(geom)) FROM @islands`},
	{"", `SELECT sum(ST_Area(geom)) FROM @clarke`},
	{"", `SELECT sum(ST_Area(ST_Buffer(geom, 100))) FROM @wells`},
	{"", `SELECT min(ST_Distance(geom, ST_Point(118, 29))) FROM @zones`},

	{"SP", `SELECT z.name, count(*) FROM @zones z JOIN @wells w ON ST_Contains(z.geom, w.geom) GROUP BY 1 ORDER BY 1`},
	{"SP", `SELECT z.name, count(w.id) FROM @zones z LEFT JOIN @wells w ON ST_Intersects(z.geom, w.geom) GROUP BY 1
		ORDER BY 1`},
	{
		"SP",
		`SELECT count(*) FROM @wells w WHERE NOT EXISTS (SELECT 1 FROM @zones z WHERE ST_Intersects(z.geom, w.geom))`,
	},
	{"S", `SELECT z.id, (SELECT count(*) FROM @wells w WHERE ST_Intersects(z.geom, w.geom)) FROM @zones z ORDER BY 1`},
	{"SP", `SELECT count(*) FROM @wells w, @zones z WHERE ST_Within(w.geom, z.geom)`},
	{"SP", `SELECT count(*) FROM @wells w, @zones z WHERE ST_Within(w.geom, z.geom) AND z.id % 2 = 0`},
	{"SP", `SELECT sum(r.km) FROM @roads r JOIN @parcels p ON ST_Intersects(r.geom, p.geom)`},
	{"SP", `SELECT sum(people) FROM (SELECT z.people FROM @zones z JOIN @wells w ON ST_Covers(z.geom, w.geom))`},
	{"SP", `SELECT sum_distinct(people, z.rowid), sum_distinct(people / 7, z.rowid) FILTER (WHERE w.depth = 1),
		avg_distinct(nullif(people, 100), z.rowid), sum_distinct(people, z.rowid) FILTER (WHERE w.id < 0),
		count(DISTINCT z.rowid), count(DISTINCT row(z.rowid, w.rowid))
		FROM @zones z JOIN @wells w ON ST_Covers(z.geom, w.geom)`},
	{"SP", `SELECT flag, sum_distinct(kind, t.rowid), avg_distinct(half, t.rowid), count(DISTINCT w.rowid)
		FROM @things t LEFT JOIN @wells w ON w.depth = t.kind GROUP BY 1 ORDER BY 1`},
	{"SP", `SELECT t.* FROM @things t JOIN @wells USING (id) WHERE t.rowid IS NOT NULL AND id < 3 ORDER BY id`},
	{"", `SELECT max(rowid) FROM @things`},
	{"", `SELECT count(*) FROM @things a JOIN @things b ON a.rowid < b.rowid WHERE a.id = 20`},
	{"", `SELECT sum(r.km * ST_Share(r.geom, p.geom)) FROM @roads r JOIN @parcels p ON ST_Intersects(r.geom, p.geom)`},
	{"SP", `SELECT p.use, sum(ST_Length(ST_Intersection(r.geom, p.geom))) FROM @roads r
		JOIN @parcels p ON ST_Crosses(r.geom, p.geom) GROUP BY 1 ORDER BY 1`},
	{"SP", `SELECT sum(ST_Area(ST_Intersection(a.geom, b.geom))), sum(ST_Area(ST_Difference(a.geom, b.geom)))
		FROM @zones a JOIN @zones b ON ST_Overlaps(a.geom, b.geom) AND a.id < b.id`},
	{
		"SP",
		`SELECT r.id, count(*) FROM @roads r JOIN @masts m ON ST_DWithin(r.geom, m.geom, 400) GROUP BY 1 ORDER BY 1`,
	},
	{"S", `SELECT p.use, count(*) FROM @parcels p JOIN @wells w ON ST_Contains(p.geom, w.geom) GROUP BY 1 ORDER BY 1`},
	{"S", `SELECT z.id, count(*) FROM @zones z JOIN @parcels p ON ST_Intersects(z.geom, p.geom) GROUP BY 1 ORDER BY 1`},
	{"S", `SELECT a.depth, count(*) FROM @wells a JOIN @wells b ON ST_DWithin(a.geom, b.geom, 1500) GROUP BY 1
		ORDER BY 1`},
	{
		"S",
		`SELECT a.id, count(*) FROM @ports a JOIN @ports b ON ST_DWithin(a.geom, b.geom, 6000) GROUP BY 1 ORDER BY 1`,
	},
	{"S", `SELECT k.id, count(*) FROM @knots k JOIN @masts m ON ST_Intersects(k.geom, m.geom) GROUP BY 1 ORDER BY 1`},
	{"S", `SELECT a, b FROM (SELECT m.id AS a, r.id AS b, row_number() OVER (PARTITION BY m.id
		ORDER BY ST_Distance(m.geom, r.geom), r.id) AS n FROM @masts m
		JOIN @roads r ON ST_Distance(m.geom, r.geom) < 300) WHERE n = 1 ORDER BY 1`},
	{"", `SELECT id, ST_ClusterDBSCAN(geom, 1500, 2) OVER (ORDER BY id) FROM @wells ORDER BY 1`},
	{"", `SELECT count(*) FROM @parcels p, ST_HexagonGrid(500, p.geom) h`},
	{"", `SELECT id, ST_NPoints(ST_ChaikinSmoothing(geom)) FROM @roads ORDER BY 1`},
	{"", `SELECT ST_Area(ST_Union(geom, 7)) FROM @parcels`},
	{"", `SELECT sum(ST_Area(ST_Intersection(geom, geom, 7))) FROM @parcels`},
	{"", `SELECT sum(ST_Area(ST_Difference(geom2 => ST_Buffer(geom, -9), geom1 => geom))) FROM @parcels`},
	{"", `PIVOT @parcels ON use USING sum(ST_Area(geom)) GROUP BY id ORDER BY id`},
	{"", `SELECT z.id, n.id FROM @zones z, LATERAL (SELECT id FROM @wells w ORDER BY z.geom <-> w.geom, id LIMIT 1) n
		ORDER BY 1`},
}
