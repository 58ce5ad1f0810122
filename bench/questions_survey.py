"""Everyday questions on the survey's data, each on the grid and in lon/lat. Each gives one row, to be compared.

In lon/lat Alidade measures on the ellipsoid. DuckDB measures areas there too, and SedonaDB on a sphere. For lengths and
distances both project to the grid.
"""

import re
from dataclasses import replace

from questions import Question

COUNTS = """SELECT count(*), sum(n), sum(n * id), sum(price) FROM (SELECT d.id, count(*) AS n, avg(s.price) AS price
    FROM districts d JOIN sites s ON {} GROUP BY d.id) g"""
VILLAGES = "SELECT count(*), sum({}) FROM (SELECT village, {}(geom) AS geom FROM lots GROUP BY village) g"
AREAS = """SELECT count(*), sum(area), sum(area * kind) FROM (SELECT l.kind, d.id, sum({}) AS area
    FROM lots l JOIN districts d ON ST_Intersects(d.geom, l.geom) GROUP BY 1, 2) g"""
ROADSIDE = """SELECT count(DISTINCT s.id) FROM (SELECT id, {0} AS geom FROM sites WHERE kind = 3) s
    JOIN (SELECT {0} AS geom FROM roads WHERE kind = 0) r ON ST_DWithin(r.geom, s.geom, 50)"""
LENGTHS = """SELECT count(*), sum(metres), sum(metres * id) FROM (SELECT d.id, sum({}) AS metres
    FROM districts d JOIN roads r ON ST_Intersects(d.geom, r.geom) GROUP BY d.id) g"""
CENTROIDS = """SELECT count(*), sum(n), sum(n * id) FROM (SELECT d.id, count(*) AS n
    FROM districts d JOIN {} GROUP BY d.id) g"""


def spared(measure: str, inner: str) -> str:
    """The measure of the part in a district, with no overlay for what lies wholly inside."""
    shared = f"ST_Intersection({inner}, d.geom)"
    return f"CASE WHEN ST_Covers(d.geom, {inner}) THEN {measure.format(inner)} ELSE {measure.format(shared)} END"


def nearest_in_duckdb(on_grid: str) -> str:
    """It has no search for the nearest, so a wider radius serves the centroids that found nothing in the first."""
    near = f"""SELECT c.id, min(ST_Distance(c.geom, s.geom)) AS metres FROM {{}} c
        JOIN (SELECT {on_grid.format("geom")} AS geom FROM sites) s ON ST_DWithin(c.geom, s.geom, {{}}) GROUP BY c.id"""
    return f"""WITH centres AS MATERIALIZED (SELECT id, {on_grid.format("ST_Centroid(geom)")} AS geom FROM lots),
        served AS MATERIALIZED ({near.format("centres", 60)}),
        unserved AS MATERIALIZED (FROM centres ANTI JOIN served USING (id))
        SELECT count(*), sum(metres) FROM (FROM served UNION ALL {near.format("unserved", 300)})"""


def worded(lon_lat: bool) -> list[Question]:
    # These are templates for one geometry.
    area = duck_area = sedona_area = "ST_Area({})"
    length = duck_length = sedona_length = "ST_Length({})"
    duck_grid = sedona_grid = "{}"
    if lon_lat:
        duck_area = "ST_Area_Spheroid(ST_FlipCoordinates({}))"
        duck_grid = "ST_Transform({}, 'EPSG:4326', 'EPSG:4548', always_xy := true)"
        duck_length = length.format(duck_grid)
        sedona_grid = "ST_Transform({}, 'EPSG:4548')"
        sedona_area, sedona_length = "ST_Area(ST_ToGeography({}))", length.format(sedona_grid)
    # The grid's scale is within 5e-5 of 1 here, which can also move a site across the edge of a distance.
    tolerance = 5e-4 if lon_lat else 1e-6
    on_sphere = 0.005 if lon_lat else 0
    return [
        Question(
            "counts",
            "Points in polygons",
            COUNTS.format("ST_Intersects(d.geom, s.geom)"),
            duckdb=COUNTS.format("ST_DWithin(d.geom, s.geom, 0)"),
        ),
        Question(
            "villages",
            "Dissolve lots into villages",
            VILLAGES.format(area.format("geom"), "ST_Union"),
            duckdb=VILLAGES.format(duck_area.format("geom"), "ST_Union_Agg"),
            sedona=VILLAGES.format(sedona_area.format("ST_UnaryUnion(geom)"), "ST_Collect_Agg"),
            sedona_tolerance=on_sphere,
            tolerance=tolerance,
        ),
        Question(
            "areas",
            "Overlay area",
            AREAS.format(area.format("ST_Intersection(l.geom, d.geom)")),
            duckdb=AREAS.format(spared(duck_area, "l.geom")),
            sedona=AREAS.format(spared(sedona_area, "l.geom")),
            sedona_tolerance=on_sphere,
            tolerance=tolerance,
        ),
        Question(
            "roadside",
            "Filtered points near lines",
            """SELECT count(DISTINCT s.id) FROM sites s JOIN roads r ON ST_DWithin(r.geom, s.geom, 50)
            WHERE s.kind = 3 AND r.kind = 0""",
            duckdb=ROADSIDE.format(duck_grid.format("geom")),
            sedona=ROADSIDE.format(sedona_grid.format("geom")),
            tolerance=tolerance,
        ),
        Question(
            "road_lengths",
            "Length of lines in polygons",
            LENGTHS.format(length.format("ST_Intersection(r.geom, d.geom)")),
            duckdb=LENGTHS.format(spared(duck_length, "r.geom")),
            sedona=LENGTHS.format(spared(sedona_length, "r.geom")),
            tolerance=tolerance,
        ),
        Question(
            "nearest_site",
            "Nearest point to each centroid",
            """SELECT count(*), sum(metres) FROM lots l CROSS JOIN LATERAL
            (SELECT ST_Distance(s.geom, ST_Centroid(l.geom)) AS metres FROM sites s ORDER BY metres LIMIT 1) n""",
            duckdb=nearest_in_duckdb(duck_grid),
            sedona=f"""SELECT count(*), sum(ST_Distance(c.geom, s.geom))
            FROM (SELECT {sedona_grid.format("ST_Centroid(geom)")} AS geom FROM lots) c
            JOIN (SELECT {sedona_grid.format("geom")} AS geom FROM sites) s ON ST_KNN(c.geom, s.geom, 1, false)""",
            tolerance=tolerance,
        ),
        Question(
            "touching",
            "Polygons that touch",
            "SELECT count(*), sum(b.id - a.id) FROM lots a JOIN lots b ON ST_Touches(a.geom, b.geom) AND a.id < b.id",
            # Given the inequality, it would join on that and test every pair.
            duckdb="""WITH pairs AS MATERIALIZED (SELECT b.id - a.id AS gap, a.geom AS a, b.geom AS b
            FROM lots a JOIN lots b ON ST_Intersects_Extent(a.geom, b.geom))
            SELECT count(*), sum(gap) FROM pairs WHERE CASE WHEN gap > 0 THEN ST_Touches(a, b) END""",
        ),
        Question(
            "centroids",
            "A join on centroids",
            CENTROIDS.format("lots l ON ST_Intersects(d.geom, ST_Centroid(l.geom))"),
            duckdb=CENTROIDS.format("(SELECT ST_Centroid(geom) AS geom FROM lots) l ON ST_DWithin(d.geom, l.geom, 0)"),
        ),
        Question(
            "scan",
            "A plain scan",
            "SELECT count(*), avg(price), avg(ST_X(geom)), avg(ST_Y(geom)) FROM sites WHERE price > 50",
        ),
    ]


def on_lon_lat_tables(q: Question) -> Question:
    def renamed(sql: str) -> str:
        return re.sub(r"\b(sites|lots|roads|districts)\b", r"\1_ll", sql)

    named = replace(q, name=f"{q.name}_ll", title=f"{q.title}, lon/lat")
    return replace(named, alidade=renamed(q.alidade), duckdb=renamed(q.duckdb), sedona=renamed(q.sedona))


GRID_QUESTIONS = [replace(q, title=f"{q.title}, grid") for q in worded(lon_lat=False)]
LON_LAT_QUESTIONS = [on_lon_lat_tables(q) for q in worded(lon_lat=True)]
