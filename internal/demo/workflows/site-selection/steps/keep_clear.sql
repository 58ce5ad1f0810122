SELECT (ST_Dump(ST_Union(geom))).geom
FROM (SELECT ST_Buffer(geom, $river_m) AS geom FROM rivers UNION ALL SELECT ST_Buffer(geom, $school_m, 32) FROM schools)
