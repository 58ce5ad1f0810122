"""The benchmark's questions in each dialect. Each gives one row that sums up its whole answer, to be compared.

Lengths and areas in lon/lat are on the ellipsoid. DuckDB has that only for points and for whole shapes, with latitude
first, so between a point and a polygon it measures in a local projection, as GeoPandas does. SedonaDB
has no ellipsoid, and measures on a sphere or in UTM.
"""

import re
from dataclasses import dataclass
from pathlib import Path

LOCAL = "+proj=tmerc +lon_0=117 +lat_0=32 +k=0.9995 +ellps=WGS84 +type=crs"
NEAR_BOX, ZONE_BOX = (116.95, 31.95, 117.05, 32.05), (116.8, 31.8, 117.3, 32.2)
# One trip in this many looks for its nearest buildings, since all of them would take PostGIS a quarter of an hour.
NEAREST_SHARE = 30


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    alidade: str
    # A peer without SQL of its own runs Alidade's.
    postgis: str = ""
    duckdb: str = ""
    tolerance: float = 1e-6
    sedona: str = ""
    # SedonaDB has no ellipsoid, so it may need more than tolerance.
    sedona_tolerance: float = 0

    @property
    def once(self) -> bool:
        """Whether it is only about first use."""
        return self.name.startswith("first")


def tables_in(sql: str, folder: Path) -> list[str]:
    """The GeoParquet files in a folder that some SQL names."""
    return [file.stem for file in folder.glob("*.parquet") if re.search(rf"\b{file.stem}\b", sql)]


def projected(geometry: str) -> str:
    """SedonaDB's counterpart of local. It takes no PROJ strings, and this zone of UTM has the same meridian."""
    return f"ST_Transform({geometry}, 'EPSG:32650')"


def spherical(geometry: str) -> str:
    return f"ST_ToGeography({geometry})"


def local(geometry: str) -> str:
    return f"ST_Transform({geometry}, 'EPSG:4326', '{LOCAL}', always_xy := true)"


def flipped(geometry: str) -> str:
    return f"ST_FlipCoordinates({geometry})"


def lat_lon(point: str) -> str:
    return f"ST_Point2D(ST_Y({point}), ST_X({point}))"


def by_distance(sql: str) -> str:
    """DuckDB finds points in polygons four times as fast with ST_DWithin as with ST_Intersects."""
    return re.sub(r"ST_Intersects\((\w\.geom, t\.\w+)\)", r"ST_DWithin(\1, 0)", sql)


def envelope(box: tuple[float, ...], srid: str = ", 4326") -> str:
    return f"ST_MakeEnvelope({', '.join(map(str, box))}{srid})"


CENTRE = "ST_SetSRID(ST_Point(117, 32), 4326)"
BY_MONTH = """SELECT sum(n), sum(n * month), sum(fare) FROM
    (SELECT month, count(*) AS n, avg(fare) AS fare FROM trips WHERE {} GROUP BY month) s"""
HULLS = """SELECT count(*), sum(area) FROM (SELECT {} AS area FROM trips
    WHERE customer % 4 = 0 GROUP BY customer, month HAVING count(*) > 5) s"""
# A trip lies in a ward and in a county, so the zones' counts have no meaningful total.
BY_ZONE = """SELECT count(*), max(n), sum(n * id), sum(fare) FROM (SELECT z.id, count(t.id) AS n, avg(t.fare) AS fare
    FROM zones z {} JOIN trips t ON ST_Intersects(z.geom, t.geom) WHERE {} GROUP BY z.id) s"""
# The counties lie over the wards, so a join with all zones would count a trip more than once.
WARDS = "(SELECT id, geom FROM zones WHERE name LIKE 'ward%')"
DETOURS = "SELECT count(*), avg(km * 1000 / metres) FROM (SELECT km, {} AS metres FROM trips{}) s WHERE metres > 100"
BY_BUILDING = """SELECT count(*), sum(n), max(n) FROM
    (SELECT b.id, count(*) AS n FROM {} b JOIN {} t ON {} GROUP BY b.id) s"""
OVERLAPS = """SELECT count(*), sum(shared / (first + second - shared))
    FROM (SELECT {} AS first, {} AS second, {} AS shared
    FROM buildings a JOIN buildings b ON ST_Intersects(a.geom, b.geom) AND a.id < b.id{}) s"""
OVERLAP_SHAPES = ["a.geom", "b.geom", "ST_Intersection(a.geom, b.geom)"]
NEAREST = f"""SELECT count(*), sum(metres) FROM trips t CROSS JOIN LATERAL
    (SELECT {{}} AS metres FROM buildings b ORDER BY metres LIMIT 5) n WHERE t.id % {NEAREST_SHARE} = 0"""
BY_CLASS = """SELECT count(*), sum(area), sum(area * class) FROM (SELECT p.id % 12 AS class, z.zone, sum({}) AS area
    FROM parcels p JOIN plan z ON ST_Intersects(p.geom, z.geom) GROUP BY 1, 2) s"""
SHARED = "ST_Area(ST_Intersection(p.geom, z.geom))"
SPARING = f"CASE WHEN ST_ContainsProperly(z.geom, p.geom) THEN ST_Area(p.geom) ELSE {SHARED} END"
DISSOLVE = (
    """SELECT count(*), sum(ST_Area(geom)) FROM (SELECT village, {}(geom) AS geom FROM parcels GROUP BY village) s"""
)
BY_USE = (
    """SELECT count(*), sum(area), max(area) FROM (SELECT "use", sum(ST_Area(geom)) AS area FROM {} GROUP BY 1) s"""
)

QUESTIONS = [
    Question(
        "within",
        "Trips within 50 km of a point",
        f"SELECT count(*), sum(ST_Distance(geom, {CENTRE})) FROM trips WHERE ST_DWithin(geom, {CENTRE}, 50000)",
        f"""SELECT count(*), sum(metres) FROM (SELECT ST_Distance(geom::geography, {CENTRE}::geography) AS metres
        FROM trips WHERE geom && ST_Expand({CENTRE}, 0.54, 0.46) OFFSET 0) s WHERE metres <= 50000""",
        f"""SELECT count(*), sum(metres) FROM
        (SELECT ST_Distance_Spheroid({lat_lon("geom")}, ST_Point2D(32, 117)) AS metres
        FROM trips WHERE ST_X(geom) BETWEEN 116.46 AND 117.54 AND ST_Y(geom) BETWEEN 31.54 AND 32.46)
        WHERE metres <= 50000""",
        sedona_tolerance=0.005,
        sedona=f"""SELECT count(*), sum(metres) FROM
        (SELECT ST_Distance({projected("geom")}, {projected(CENTRE)}) AS metres
        FROM trips WHERE ST_Intersects(geom, {envelope((116.46, 31.54, 117.54, 32.46))})) WHERE metres <= 50000""",
    ),
    Question(
        "polygon",
        "Trips in one county",
        "SELECT count(*) FROM trips t WHERE ST_Intersects((SELECT geom FROM zones WHERE name = 'Central'), t.geom)",
        duckdb="SELECT count(*) FROM trips t JOIN zones z ON ST_Intersects(z.geom, t.geom) WHERE z.name = 'Central'",
        sedona="SELECT count(*) FROM zones z JOIN trips t ON ST_Intersects(z.geom, t.geom) WHERE z.name = 'Central'",
    ),
    Question(
        "near_box",
        "Monthly figures within 5 km of a box",
        BY_MONTH.format(f"ST_DWithin(geom, {envelope(NEAR_BOX)}, 5000)"),
        BY_MONTH.format(
            f"""geom && ST_Expand({envelope(NEAR_BOX)}, 0.055, 0.047)
            AND ST_DWithin(geom::geography, {envelope(NEAR_BOX)}::geography, 5000)"""
        ),
        BY_MONTH.format(
            f"""CASE WHEN ST_X(geom) BETWEEN 116.895 AND 117.105 AND ST_Y(geom) BETWEEN 31.903 AND 32.097
            THEN ST_DWithin({local("geom")}, {local(envelope(NEAR_BOX, ""))}, 5000) END"""
        ),
        0.005,
        BY_MONTH.format(
            f"""CASE WHEN ST_Intersects(geom, {envelope((116.895, 31.903, 117.105, 32.097))})
            THEN ST_DWithin({projected("geom")}, {projected(envelope(NEAR_BOX))}, 5000) END"""
        ),
    ),
    Question(
        "top",
        "Zones of the 1,000 best tips",
        """SELECT count(*), sum(n * id) FROM (SELECT z.id, count(*) AS n
        FROM (SELECT geom FROM trips ORDER BY tip DESC LIMIT 1000) t
        JOIN zones z ON ST_Intersects(z.geom, t.geom) GROUP BY z.id) s""",
    ),
    Question(
        "hulls",
        "Hulls by customer and month",
        HULLS.format("ST_Area(ST_ConvexHull(ST_Collect(dropoff)))"),
        HULLS.format("ST_Area(ST_ConvexHull(ST_Collect(dropoff))::geography)"),
        HULLS.format(f"ST_Area_Spheroid({flipped('ST_ConvexHull(ST_Collect(list(dropoff)))')})"),
        0.005,
        HULLS.format(f"ST_Area({projected('ST_ConvexHull_Agg(dropoff)')})"),
    ),
    Question(
        "box_zones",
        "Figures for the zones at a box",
        BY_ZONE.format("", f"ST_Intersects(z.geom, {envelope(ZONE_BOX)})"),
        duckdb=BY_ZONE.format("", f"ST_Intersects(z.geom, {envelope(ZONE_BOX, '')})"),
    ),
    Question(
        "lengths",
        "Detours against line lengths",
        DETOURS.format("ST_Length(ST_MakeLine(geom, dropoff))", ""),
        """SELECT count(*), avg(km * 1000 / ST_Distance(geom::geography, dropoff::geography)) FROM trips
        WHERE ST_Distance(geom, dropoff) > 0.0011 OR ST_Distance(geom::geography, dropoff::geography) > 100""",
        DETOURS.format(f"ST_Distance_Spheroid({lat_lon('geom')}, {lat_lon('dropoff')})", ""),
        sedona_tolerance=0.005,
        sedona=DETOURS.format(f"ST_Distance({spherical('geom')}, {spherical('dropoff')})", ""),
    ),
    Question(
        "distance_join",
        "Trips within 500 m of each building",
        BY_BUILDING.format("buildings", "trips", "ST_DWithin(b.geom, t.geom, 500)"),
        BY_BUILDING.format("buildings", "trips", "ST_DWithin(b.local, t.local, 500)"),
        BY_BUILDING.format(
            f"(SELECT id, {local('geom')} AS geom FROM buildings)",
            f"(SELECT {local('geom')} AS geom FROM trips)",
            "ST_DWithin(b.geom, t.geom, 500)",
        ),
        0.005,
        BY_BUILDING.format(
            f"(SELECT id, {projected('geom')} AS geom FROM buildings)",
            f"(SELECT {projected('geom')} AS geom FROM trips)",
            "ST_DWithin(b.geom, t.geom, 500)",
        ),
    ),
    Question(
        "overlaps",
        "Buildings that overlap",
        OVERLAPS.format(*(f"ST_Area({shape})" for shape in OVERLAP_SHAPES), ""),
        OVERLAPS.format(*(f"ST_Area({shape})" for shape in OVERLAP_SHAPES), " OFFSET 0"),
        # Given the inequality, it would join on that and test every pair.
        """WITH pairs AS MATERIALIZED (SELECT a.id < b.id AS once, a.geom AS a, b.geom AS b
        FROM buildings a JOIN buildings b ON ST_Intersects(a.geom, b.geom))
        SELECT count(*), sum(shared / (ST_Area(a) + ST_Area(b) - shared))
        FROM (SELECT a, b, ST_Area(ST_Intersection(a, b)) AS shared FROM pairs WHERE once)""",
        1e-4,
    ),
    Question("all_zones", "Figures for every zone", BY_ZONE.format("LEFT", "true")),
    Question(
        "crossing",
        "Trips from one ward to another",
        f"""SELECT count(*) FROM trips t JOIN {WARDS} a ON ST_Intersects(a.geom, t.geom)
        JOIN {WARDS} b ON ST_Intersects(b.geom, t.dropoff) WHERE a.id <> b.id""",
        # Left to itself it tests each zone afresh for each trip. One zone at a time, it keeps the zone prepared.
        f"""SELECT count(*) FROM
        (SELECT t.id, z.id AS zone FROM {WARDS} z,
         LATERAL (SELECT id FROM trips t WHERE ST_Intersects(z.geom, t.geom) OFFSET 0) t) a JOIN
        (SELECT t.id, z.id AS zone FROM {WARDS} z,
         LATERAL (SELECT id FROM trips t WHERE ST_Intersects(z.geom, t.dropoff) OFFSET 0) t) b
        USING (id) WHERE a.zone <> b.zone""",
        f"""WITH started AS MATERIALIZED (SELECT a.id, dropoff
        FROM trips t JOIN {WARDS} a ON ST_Intersects(a.geom, t.geom))
        SELECT count(*) FILTER (t.id <> b.id) FROM started t JOIN {WARDS} b ON ST_Intersects(b.geom, t.dropoff)""",
    ),
    Question(
        "nearest",
        "Five nearest buildings",
        NEAREST.format("ST_Distance(b.geom, t.geom)"),
        NEAREST.format("b.local <-> t.local"),
        # It has no search for the nearest, so each radius serves the trips that still have fewer than five.
        f"""WITH b AS MATERIALIZED (SELECT {local("geom")} AS geom FROM buildings),
        t0 AS MATERIALIZED (SELECT id, {local("geom")} AS geom FROM trips WHERE id % {NEAREST_SHARE} = 0), """
        + ", ".join(
            f"""n{i} AS MATERIALIZED (SELECT t.id, min(ST_Distance(b.geom, t.geom), 5) AS metres FROM t{i} t
            JOIN b ON ST_DWithin(b.geom, t.geom, {radius}) GROUP BY t.id HAVING count(*) >= 5),
            t{i + 1} AS MATERIALIZED (FROM t{i} ANTI JOIN n{i} USING (id))"""
            for i, radius in enumerate([1000, 3000, 10_000, 30_000, 200_000])
        )
        + " SELECT 5 * count(*), sum(list_sum(metres)) FROM ("
        + " UNION ALL ".join(f"FROM n{i}" for i in range(5))
        + ")",
        0.005,
        f"""SELECT count(*), sum(ST_Distance(t.geom, b.geom))
        FROM (SELECT {projected("geom")} AS geom FROM trips WHERE id % {NEAREST_SHARE} = 0) t
        JOIN (SELECT {projected("geom")} AS geom FROM buildings) b ON ST_KNN(t.geom, b.geom, 5, false)""",
    ),
    Question(
        "overlay",
        "Area by class over an overlay",
        BY_CLASS.format(SHARED),
        BY_CLASS.format(SPARING),
        BY_CLASS.format(SPARING),
        sedona=BY_CLASS.format(SPARING.replace("ST_ContainsProperly", "ST_Covers")),
    ),
    Question(
        "dissolve",
        "Dissolve",
        DISSOLVE.format("ST_Union"),
        duckdb=DISSOLVE.format("ST_Union_Agg"),
        sedona=DISSOLVE.format("ST_Collect_Agg").replace("ST_Area(geom)", "ST_Area(ST_UnaryUnion(geom))"),
    ),
]

# These are asked once, of a file that no engine has seen. PostGIS has to load it first.
FIRST_QUESTIONS = [
    Question(
        f"first_{extension}",
        f"First query on a {kind}",
        BY_USE.format(f'"plots.{extension}"'),
        BY_USE.format(f"plots_{extension}"),
        BY_USE.format(f"ST_Read('plots.{extension}')"),
        sedona=BY_USE.format(f"plots_{extension}").replace("(geom)", f"({column})"),
    )
    for extension, kind, column in [("shp", "shapefile", "wkb_geometry"), ("gpkg", "GeoPackage", "geom")]
]
