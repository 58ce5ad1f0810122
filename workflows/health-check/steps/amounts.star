def holds(dataset, dimension):
    if not inputs[dataset]:
        return False
    found = sql("SELECT 1 FROM %s f WHERE ST_Dimension(geom) = %d AND EXISTS (FROM districts d WHERE ST_Intersects(d.geom, f.geom)) LIMIT 1" % (dataset, dimension))
    if not found:
        warn("The input %s has no %s in any district, so what is measured from it is missing." % (dataset, ["", "lines", "polygons"][dimension]))
    return bool(found)

# District 0 is the whole area, in which a road along a border counts once.
save("areas", "SELECT id, geom FROM districts UNION ALL SELECT 0, ST_Union(geom) FROM districts")

def total(dataset, measure):
    return "coalesce((SELECT amount FROM (SELECT a.id, sum(%s(ST_Intersection(a.geom, f.geom))) AS amount FROM areas a JOIN %s f ON ST_Intersects(a.geom, f.geom) GROUP BY a.id) t WHERE t.id = own.id), 0)" % (measure, dataset)

park, road = "NULL", "NULL"
if holds("parks", 2):
    save("open", "SELECT (ST_Dump(ST_Union(geom))).geom FROM parks WHERE ST_Dimension(geom) = 2")
    park = total("open", "ST_Area")
if holds("roads", 1):
    road = total("roads", "ST_Length") + " / 1000"
save("result", "SELECT id, (%s)::DOUBLE AS park_m2, (%s)::DOUBLE AS road_km FROM areas own ORDER BY id" % (park, road))

if holds("land_use", 2):
    field = params["land_use_field"]
    described = [f for f in describe_data("land_use")["fields"] if f["name"].lower() == field.lower()]
    save("labels", [{"code": code, "label": label} for code, label in described[0].get("codes", {}).items()] + [{"code": "", "label": ""}])
    save("land", """
        SELECT id, class, coalesce(nullif(label, ''), class) AS label, km2
        FROM (SELECT d.id, p.{0}::VARCHAR AS class, sum(ST_Area(ST_Intersection(d.geom, p.geom))) / 1e6 AS km2 FROM districts d JOIN land_use p ON ST_Intersects(d.geom, p.geom) GROUP BY ALL)
        LEFT JOIN labels ON code = class WHERE km2 > 1e-6 ORDER BY id, class""".format(quote(field)))
    for row in sql("SELECT district FROM districts d WHERE (SELECT sum(km2) FROM land l WHERE l.id = d.id) > d.km2 * 1.01"):
        warn("The land uses of %s add up to more than its area, so they overlap. The operation check_topology shows where." % row["district"])
else:
    save("land", "SELECT 0 AS id, '' AS class, '' AS label, 0.0::DOUBLE AS km2 WHERE false")
