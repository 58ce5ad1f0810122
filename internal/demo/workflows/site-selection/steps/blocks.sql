SELECT ST_Area(geom) / 1e4 AS hectares, geom
FROM (SELECT (ST_Dump(ST_Union(geom))).geom FROM pieces)
WHERE hectares >= $min_ha
