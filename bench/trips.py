"""Seeded, clustered data in the shapes of Apache Sedona's SpatialBench: trips, buildings and zones in lon/lat."""

import json
from pathlib import Path
from typing import Any

import data
import geopandas
import numpy as np
import pyarrow
import pyarrow.parquet
import pyproj
import shapely
from numpy.typing import NDArray

WEST, SOUTH, EAST, NORTH = 114.0, 29.0, 120.0, 35.0
# The queries look around this place, which is the fifth largest town.
CENTRE = (117.0, 32.0)
TRIPS, BUILDINGS, ZONES, COUNTIES, PARCELS, PLOTS = 6_000_000, 20_000, 150_000, 300, 100_000, 1_000_000
BATCH = 1_000_000
Floats = NDArray[np.float64]


def clustered(random: np.random.Generator, count: int, rural: float) -> Floats:
    """Places around 300 towns whose sizes follow Zipf's law, and a share anywhere."""
    towns = np.random.default_rng(data.SEED + 10).uniform(
        (WEST + 0.3, SOUTH + 0.3), (EAST - 0.3, NORTH - 0.3), (300, 2)
    )
    towns[4] = CENTRE
    weights = 1 / np.arange(3, 303)
    town = random.choice(300, count, p=weights / weights.sum())
    xy = towns[town] + random.normal(0, 1, (count, 2)) * (0.2 * np.sqrt(weights[town]))[:, None]
    anywhere = random.random(count) < rural
    xy[anywhere] = random.uniform((WEST, SOUTH), (EAST, NORTH), (anywhere.sum(), 2))
    return np.clip(xy, (WEST + 1e-3, SOUTH + 1e-3), (EAST - 1e-3, NORTH - 1e-3))


def as_wkb(xy: Floats) -> Any:
    records = np.empty(len(xy), dtype=[("order", "u1"), ("kind", "<u4"), ("xy", "<f8", 2)])
    records["order"], records["kind"], records["xy"] = 1, 1, xy
    offsets = np.arange(len(xy) + 1, dtype=np.int32) * records.itemsize
    buffers = [None, pyarrow.py_buffer(offsets), pyarrow.py_buffer(records.tobytes())]
    return pyarrow.Array.from_buffers(pyarrow.binary(), len(xy), buffers)


def write_trips(path: Path, count: int) -> None:
    """Trips are in the order of time, so neighbours in the file are not neighbours on the ground."""
    random = np.random.default_rng(data.SEED + 11)
    point = {"encoding": "WKB", "geometry_types": ["Point"], "crs": pyproj.CRS(4326).to_json_dict()}
    geo = {"version": "1.1.0", "primary_column": "geom", "columns": {"geom": point, "dropoff": point}}
    writer = None
    for start in range(0, count, BATCH):
        ids = np.arange(start, min(start + BATCH, count))
        pickup = clustered(random, len(ids), 0.15)
        offset = random.normal(0, 0.02, pickup.shape)
        km = np.round(np.hypot(*(offset * (94, 111)).T) * (1 + random.exponential(0.3, len(ids))), 3)
        columns = {
            "id": ids,
            "customer": random.integers(0, max(1, count // 200), len(ids)),
            "month": 1 + ids * 12 // count,
            "km": km,
            "fare": np.round(3 + 2 * km, 2),
            "tip": random.exponential(2, len(ids)),
            "geom": as_wkb(pickup),
            "dropoff": as_wkb(pickup + offset),
        }
        table = pyarrow.table(columns).replace_schema_metadata({"geo": json.dumps(geo)})
        writer = writer or pyarrow.parquet.ParquetWriter(path, table.schema)
        writer.write_table(table, row_group_size=122_880)
    assert writer is not None
    writer.close()


def tiling(seeds: Floats, vertices: int) -> Any:
    area = shapely.box(WEST, SOUTH, EAST, NORTH)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=area))
    cells = shapely.clip_by_rect(cells, WEST, SOUTH, EAST, NORTH)
    cells = shapely.segmentize(cells, shapely.length(cells).mean() / (vertices - 4))
    cells = shapely.transform(cells, lambda xy: np.round(xy + 0.0008 * np.sin(xy[:, ::-1] * 600), 7))
    broken = ~shapely.is_valid(cells)
    cells[broken] = shapely.buffer(cells[broken], 0)
    return cells


def write_zones(path: Path, count: int) -> float:
    """Wards, which are small in towns, under a layer of counties. Gives the mean number of vertices."""
    random = np.random.default_rng(data.SEED + 12)
    wards = tiling(clustered(random, count - COUNTIES, 0.4), 80)
    counties = tiling(np.vstack([CENTRE, clustered(random, COUNTIES - 1, 1)]), 2000)
    names = [f"ward {i}" for i in range(len(wards))] + [f"county {i}" for i in range(COUNTIES)]
    names[len(wards) + int(np.argmax(shapely.contains_xy(counties, *CENTRE)))] = "Central"
    shapes = np.concatenate([wards, counties])
    frame = geopandas.GeoDataFrame({"id": np.arange(count), "name": names, "geom": shapes}, geometry="geom", crs=4326)
    frame.to_parquet(path, row_group_size=4096)
    return float(shapely.get_num_coordinates(shapes).mean())


def outlines(random: np.random.Generator, centres: Floats, radius: Floats, corners: int) -> Any:
    angles = (np.arange(corners) + random.uniform(0, 0.6, (len(centres), corners))) * 2 * np.pi / corners
    reach = radius[:, None] * random.uniform(0.6, 1, angles.shape)
    return shapely.polygons(centres[:, None] + np.stack([reach * np.cos(angles), reach * np.sin(angles)], axis=-1))


def write_buildings(path: Path, count: int) -> None:
    """One building in ten has been drawn twice."""
    random = np.random.default_rng(data.SEED + 13)
    centres = clustered(random, count, 0.15)
    centres[: count // 10] = centres[-(count // 10) :] + random.normal(0, 1e-4, (count // 10, 2))
    shapes = outlines(random, centres, random.uniform(1e-4, 4e-4, count), 8)
    geopandas.GeoDataFrame({"id": np.arange(count), "geom": shapes}, geometry="geom", crs=4326).to_parquet(path)


def write_plots(folder: Path, count: int) -> None:
    """Each plot has a square of 200 m to itself, so that no two overlap. They are in no order."""
    random = np.random.default_rng(data.SEED + 14)
    across = int(count**0.5) + 1
    squares = np.column_stack(np.divmod(random.permutation(across**2)[:count], across))
    centres = np.array([4e5, 3.3e6]) + 200 * squares + random.uniform(-35, 35, (count, 2))
    shapes = outlines(random, centres, random.uniform(10, 60, count), 8)
    uses = np.array(["housing", "farm", "forest", "industry", "water"])[random.integers(0, 5, count)]
    fields = {"id": np.arange(count), "use": uses, "value": np.round(random.random(count) * 1e4, 2)}
    frame = geopandas.GeoDataFrame(fields, geometry=shapes, crs=4548)
    frame.to_file(folder / "plots.shp", use_arrow=True)
    frame.to_file(folder / "plots.gpkg", use_arrow=True)


def write(folder: Path, scale: float) -> str:
    """Write every input, and describe them."""
    land = folder / "land"
    land.mkdir(exist_ok=True)
    counts = [round(count * scale) for count in (TRIPS, BUILDINGS, ZONES, PARCELS, PLOTS)]
    write_trips(folder / "trips.parquet", counts[0])
    write_buildings(folder / "buildings.parquet", counts[1])
    vertices = write_zones(folder / "zones.parquet", counts[2])
    corners = data.write_parcels(land, counts[3])
    data.write_planning_zones(land, 300)
    for old, new in [("parcels", "parcels"), ("zones", "plan")]:
        frame = geopandas.read_parquet(land / f"{old}.parquet").rename_geometry("geom")
        frame.to_parquet(folder / f"{new}.parquet", row_group_size=8192)
        (land / f"{old}.parquet").unlink()
    land.rmdir()
    write_plots(folder, counts[4])
    return (
        f"{counts[0]:,} trips, {counts[1]:,} buildings, {counts[2]:,} zones of {vertices:.0f} vertices, "
        f"{counts[3]:,} parcels of {corners:.0f} vertices, {counts[4]:,} plots"
    )
