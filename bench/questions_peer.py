"""Answers a question with GeoPandas or DuckDB, in a process of its own: ENGINE FOLDER QUESTION ROUNDS."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import duckdb
import geopandas
import numpy as np
import pandas
import pyproj
import shapely
from questions import FIRST_QUESTIONS, LOCAL, NEAR_BOX, NEAREST_SHARE, PATIENCE, QUESTIONS, ZONE_BOX, by_distance
from trips import CENTRE

GEOD = pyproj.Geod(ellps="WGS84")
reading = 0.0


def read(name: str, *columns: str, **options: Any) -> Any:
    global reading
    start = time.perf_counter()
    if "." in name:
        frame = geopandas.read_file(name, columns=list(columns), use_arrow=True)
    else:
        frame = geopandas.read_parquet(f"{name}.parquet", columns=list(columns), **options)
    reading += time.perf_counter() - start
    return frame


def around(frame: Any, box: tuple[float, ...], lon: float, lat: float) -> Any:
    x, y = frame.geometry.x, frame.geometry.y
    return frame[x.between(box[0] - lon, box[2] + lon) & y.between(box[1] - lat, box[3] + lat)]


def pairs(polygons: Any, points: Any) -> Any:
    """The tree is over the points, so that each polygon is prepared once."""
    return shapely.STRtree(points.values).query(polygons.values, predicate="intersects")


def within() -> list[Any]:
    near = around(read("trips", "geom"), CENTRE * 2, 0.54, 0.46).geometry
    metres = GEOD.inv(near.x, near.y, np.full(len(near), CENTRE[0]), np.full(len(near), CENTRE[1]))[2]
    return [(metres <= 50_000).sum(), metres[metres <= 50_000].sum()]


def polygon() -> list[Any]:
    county = read("zones", "geom", filters=[("name", "=", "Central")]).geometry.iloc[0]
    shapely.prepare(county)
    return [shapely.intersects(county, around(read("trips", "geom"), county.bounds, 0, 0).geometry.values).sum()]


def near_box() -> list[Any]:
    near = around(read("trips", "month", "fare", "geom"), NEAR_BOX, 0.055, 0.047)
    box = geopandas.GeoSeries([shapely.box(*NEAR_BOX)], crs=4326).to_crs(LOCAL).iloc[0]
    months = near[near.to_crs(LOCAL).dwithin(box, 5000)].groupby("month").fare.agg(["size", "mean"])
    return [months["size"].sum(), (months["size"] * months.index).sum(), months["mean"].sum()]


def top() -> list[Any]:
    best, zones = read("trips", "tip", "geom").nlargest(1000, "tip"), read("zones", "id", "geom")
    ids = zones.id.to_numpy()[pairs(zones.geometry, best.geometry)[0]]
    return [len(np.unique(ids)), ids.sum()]


def hulls() -> list[Any]:
    trips = read("trips", "customer", "month", "dropoff")
    trips = trips[trips.customer % 4 == 0]
    key = (trips.customer * 16 + trips.month).to_numpy()
    order = np.argsort(key, kind="stable")
    _, group, sizes = np.unique(key[order], return_inverse=True, return_counts=True)
    shapes = shapely.convex_hull(shapely.multipoints(trips.geometry.values[order], indices=group)[sizes > 5])
    return [len(shapes), sum(abs(GEOD.geometry_area_perimeter(shape)[0]) for shape in shapes)]


def by_zone(zones: Any, trips: Any, rows: int | None) -> list[Any]:
    zone, trip = pairs(zones.geometry, trips.geometry)
    found = pandas.Series(trips.fare.to_numpy()[trip]).groupby(zones.id.to_numpy()[zone]).agg(["size", "mean"])
    return [rows or len(found), found["size"].sum(), (found["size"] * found.index).sum(), found["mean"].sum()]


def box_zones() -> list[Any]:
    zones = read("zones", "id", "geom")
    zones = zones[zones.intersects(shapely.box(*ZONE_BOX))]
    return by_zone(zones, around(read("trips", "fare", "geom"), tuple(zones.total_bounds), 0, 0), None)


def lengths() -> list[Any]:
    trips = read("trips", "km", "geom", "dropoff")
    metres = GEOD.inv(trips.geom.x, trips.geom.y, trips.dropoff.x, trips.dropoff.y)[2]
    return [(metres > 100).sum(), (trips.km * 1000 / metres)[metres > 100].mean()]


def distance_join() -> list[Any]:
    buildings, trips = read("buildings", "geom").to_crs(LOCAL), read("trips", "geom").to_crs(LOCAL)
    counts = np.bincount(trips.sindex.query(buildings.geometry, predicate="dwithin", distance=500)[0])
    return [(counts > 0).sum(), counts.sum(), counts.max()]


def overlaps() -> list[Any]:
    buildings = read("buildings", "geom")
    a, b = buildings.sindex.query(buildings.geometry, predicate="intersects")
    first, second = buildings.geometry.values[a[a < b]], buildings.geometry.values[b[a < b]]
    shared = shapely.area(shapely.intersection(first, second))
    return [len(shared), (shared / (shapely.area(first) + shapely.area(second) - shared)).sum()]


def all_zones() -> list[Any]:
    zones = read("zones", "id", "geom")
    return by_zone(zones, read("trips", "fare", "geom"), len(zones))


def crossing() -> list[Any]:
    zones, trips = read("zones", "geom"), read("trips", "geom", "dropoff")
    start, end = (
        pandas.DataFrame(pairs(zones.geometry, trips[column]).T, columns=["zone", "trip"])
        for column in ("geom", "dropoff")
    )
    both = start.merge(end, on="trip")
    return [(both.zone_x != both.zone_y).sum()]


def nearest() -> list[Any]:
    """It finds only the one nearest, so the radius grows for the trips that have fewer than five."""
    trips, buildings = read("trips", "id", "geom"), read("buildings", "geom").to_crs(LOCAL)
    left, total, count = trips[trips.id % NEAREST_SHARE == 0].to_crs(LOCAL).geometry.values, 0.0, 0
    for radius in [1000, 3000, 10_000, 30_000, 200_000]:
        trip, building = buildings.sindex.query(left, predicate="dwithin", distance=radius)
        enough = np.bincount(trip, minlength=len(left)) >= 5
        trip, building = trip[enough[trip]], building[enough[trip]]
        metres = shapely.distance(left[trip], buildings.geometry.values[building])
        order = np.lexsort((metres, trip))
        rank = np.arange(len(order)) - np.searchsorted(trip[order], trip[order])
        left, total, count = left[~enough], total + metres[order][rank < 5].sum(), count + 5 * int(enough.sum())
    return [count, total]


def overlay() -> list[Any]:
    parcels, plan = read("parcels", "id", "geom"), read("plan", "zone", "geom")
    zone, parcel = parcels.sindex.query(plan.geometry, predicate="intersects")
    shapely.prepare(plan.geometry.values)
    zones, pieces = plan.geometry.values[zone], np.array(parcels.geometry.values[parcel])
    cut = ~shapely.contains_properly(zones, pieces)
    pieces[cut] = shapely.intersection(pieces[cut], zones[cut])
    areas = pandas.Series(shapely.area(pieces)).groupby([parcels.id.to_numpy()[parcel] % 12, zone]).sum()
    return [len(areas), areas.sum(), (areas * areas.index.get_level_values(0)).sum()]


def dissolve() -> list[Any]:
    """Its faster method, coverage, needs neighbours to share their vertices exactly, which these do not."""
    villages = read("parcels", "village", "geom").dissolve("village")
    return [len(villages), villages.area.sum()]


def first(extension: str) -> list[Any]:
    plots = read(f"plots.{extension}", "use")
    areas = plots.area.groupby(plots.use).sum()
    return [len(areas), areas.sum(), areas.max()]


def in_duckdb(name: str) -> Callable[[], Any]:
    question = next(q for q in QUESTIONS + FIRST_QUESTIONS if q.name == name)
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "memory_limit": "12GB"})
    extension = files("duckdb_extension_spatial") / "extensions" / f"v{duckdb.__version__}" / "spatial.duckdb_extension"
    connection.load_extension(str(extension))
    connection.execute("SET enable_progress_bar = false")
    for table in ["trips", "zones", "buildings", "parcels", "plan"]:
        connection.execute(f"CREATE VIEW {table} AS FROM '{table}.parquet'")
    return lambda: connection.execute(by_distance(question.duckdb or question.alidade)).fetchone()


def main() -> None:
    global reading
    engine, folder, name, rounds = sys.argv[1:]
    os.chdir(folder)
    ask = in_duckdb(name) if engine == "duckdb" else globals().get(name) or (lambda: first(name.removeprefix("first_")))
    turns: list[dict[str, Any]] = []

    def give_up() -> None:
        print(json.dumps({"seconds": PATIENCE, "reading": reading, "answer": None}), flush=True)
        os._exit(0)

    timer = threading.Timer(PATIENCE, give_up)
    timer.daemon = True
    timer.start()
    while len(turns) < int(rounds) and sum(turn["seconds"] for turn in turns) < 3:
        start, reading = time.perf_counter(), 0.0
        answer = [float(value) for value in ask()]
        turns.append({"seconds": time.perf_counter() - start, "reading": reading, "answer": answer})
    print(json.dumps(min(turns, key=lambda turn: float(turn["seconds"]))))


if __name__ == "__main__":
    main()
