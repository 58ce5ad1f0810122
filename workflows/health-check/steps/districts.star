own = fields("districts")
name = quote(sql("FROM checked")[0]["name_field"])

residents = "NULL"
if inputs["population"]:
    key, count = quote(params["key_field"]), quote(params["population_field"])
    if sql("SELECT 1 FROM population WHERE {0} IS NOT NULL GROUP BY {0} HAVING count(*) > 1 LIMIT 1".format(key)):
        fail("The input population has several rows for one %s." % params["key_field"], hint = "Keep one row for each district.")
    residents = "(SELECT p.{0} FROM population p WHERE p.{1}::VARCHAR = d.{1}::VARCHAR)".format(count, key)

save("result", """
SELECT row_number() OVER () AS id, trim(d.{0}::VARCHAR) AS district, ST_Area(geom) / 1e6 AS km2, {1}::DOUBLE AS residents, geom
FROM districts d""".format(name, residents))

# A table that was handed in may call a district by any text or code that is its alone.
texts = [quote(field) + "::VARCHAR" for field, kind in own.items() if kind == "VARCHAR" or field == params["key_field"]] + [name + "::VARCHAR"]
save("names", """
SELECT name, min(id) AS id
FROM (SELECT r.id, lower(trim(unnest([{0}]))) AS name FROM districts d JOIN result r ON trim(d.{1}::VARCHAR) = r.district)
WHERE name <> '' GROUP BY name HAVING count(DISTINCT id) = 1 ORDER BY name""".format(", ".join(["d." + text for text in texts]), name))
