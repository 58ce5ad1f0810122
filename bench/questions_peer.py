"""Answers a question with GeoPandas, in a process of its own: FOLDER QUESTION ROUNDS PATIENCE."""

import os
import sys
from functools import partial
from typing import Any

import geopandas
import numpy as np
import pandas
import pyproj
import shapely
from questions import LOCAL, NEAR_BOX, NEAREST_SHARE, ZONE_BOX
from trips import CENTRE
from turns import take_turns

GEOD = pyproj.Geod(ellps="WGS84")


def read(name: str, *columns: str, **options: Any) -> Any:
    if "." in name:
        return geopandas.read_file(name, columns=list(columns), use_arrow=True)
    return geopandas.read_parquet(f"{name}.parquet", columns=list(columns), **options)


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


def by_zone(zones: Any, trips: Any, rows: int | None, summary: str = "max") -> list[Any]:
    zone, trip = pairs(zones.geometry, trips.geometry)
    found = pandas.Series(trips.fare.to_numpy()[trip]).groupby(zones.id.to_numpy()[zone]).agg(["size", "mean"])
    return [rows or len(found), found["size"].agg(summary), (found["size"] * found.index).sum(), found["mean"].sum()]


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
    zones, trips = read("zones", "name", "geom"), read("trips", "geom", "dropoff")
    zones = zones[zones["name"].str.startswith("ward")]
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
    parcels = read("parcels", "id", "geom")
    return area_by_class(parcels, parcels.id.to_numpy() % 12, read("plan", "geom"))


def area_by_class(parcels: Any, classes: Any, plan: Any) -> list[Any]:
    zone, parcel = parcels.sindex.query(plan.geometry, predicate="intersects")
    shapely.prepare(plan.geometry.values)
    zones, pieces = plan.geometry.values[zone], np.array(parcels.geometry.values[parcel])
    cut = ~shapely.contains_properly(zones, pieces)
    pieces[cut] = shapely.intersection(pieces[cut], zones[cut])
    areas = pandas.Series(shapely.area(pieces)).groupby([classes[parcel], zone]).sum()
    return [len(areas), areas.sum(), (areas * areas.index.get_level_values(0)).sum()]


def dissolve() -> list[Any]:
    """Its faster method, coverage, needs neighbours to share their vertices exactly, which these do not."""
    villages = read("parcels", "village", "geom").dissolve("village")
    return [len(villages), villages.area.sum()]


def first(extension: str) -> list[Any]:
    plots = read(f"plots.{extension}", "use")
    areas = plots.area.groupby(plots.use).sum()
    return [len(areas), areas.sum(), areas.max()]


def counts() -> list[Any]:
    sites = read("sites", "price", "geom").rename(columns={"price": "fare"})
    return by_zone(read("districts", "id", "geom"), sites, None, "sum")


def areas() -> list[Any]:
    lots = read("lots", "kind", "geom")
    return area_by_class(lots, lots.kind.to_numpy(), read("districts", "geom"))


if __name__ == "__main__":
    folder, name, rounds, patience = sys.argv[1:]
    os.chdir(folder)
    take_turns(globals().get(name) or partial(first, name.removeprefix("first_")), int(rounds), float(patience))
