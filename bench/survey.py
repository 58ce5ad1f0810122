"""Seeded data for everyday questions: clustered sites, lots, roads and districts over one square of a survey grid."""

from pathlib import Path
from typing import Any

import data
import geopandas
import numpy as np
import pyproj
import shapely
from trips import Floats

GRID, CORNER = 4548, np.array([500_000, 3_400_000])
SITES, LOTS, ROADS, DISTRICTS = 3_000_000, 100_000, 50_000, 3000
# The square's side at scale 1, in metres. Its area goes with the scale, so that the density stays the same.
SIDE = 60_000


def clustered(random: np.random.Generator, count: int, side: float) -> Floats:
    """Places around a town for each 10 km², and three in ten anywhere."""
    towns = np.random.default_rng(data.SEED + 20).uniform(0, side, (max(1, round(side**2 / 1e7)), 2))
    xy = towns[random.integers(0, len(towns), count)] + random.normal(0, 400, (count, 2))
    anywhere = random.random(count) < 0.3
    xy[anywhere] = random.uniform(0, side, (anywhere.sum(), 2))
    return np.asarray(xy % side + CORNER)


def tiling(random: np.random.Generator, count: int, side: float, vertices: int, bend: float) -> Any:
    """Polygons that tile the square. Rounding to centimetres gives neighbours the very same vertices."""
    bounds = (*CORNER, *(CORNER + side))
    seeds = shapely.multipoints(random.uniform(0, side, (count, 2)) + CORNER)
    cells = shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=shapely.box(*bounds)))
    cells = shapely.clip_by_rect(cells, *bounds)
    cells = shapely.segmentize(cells, shapely.length(cells).mean() / (vertices - 4))
    cells = shapely.transform(cells, lambda xy: np.round(xy + bend * np.sin(xy[:, ::-1] / 40), 2))
    broken = ~shapely.is_valid(cells)
    cells[broken] = shapely.buffer(cells[broken], 0)
    return cells


def roads(random: np.random.Generator, count: int, side: float) -> Any:
    """Lines of 12 vertices and some 600 m, which wind a little."""
    headings = random.uniform(0, 2 * np.pi, (count, 1)) + random.normal(0, 0.2, (count, 12)).cumsum(axis=1)
    steps = random.uniform(20, 90, (count, 1, 1)) * np.stack([np.cos(headings), np.sin(headings)], axis=-1)
    return shapely.linestrings(clustered(random, count, side)[:, None] + steps.cumsum(axis=1))


def save(path: Path, fields: dict[str, Any], shapes: Any, crs: int = GRID) -> None:
    frame = geopandas.GeoDataFrame({"id": np.arange(len(shapes)), **fields, "geom": shapes}, geometry="geom", crs=crs)
    frame.to_parquet(path, row_group_size=122_880 if len(shapes) > 200_000 else 8192)


def write(folder: Path, scale: float) -> str:
    """Write each table on the grid, and again in lon/lat with _ll after its name. Gives a description."""
    random, side = np.random.default_rng(data.SEED + 21), SIDE * scale**0.5
    sites, lots, lines, districts = (round(count * scale) for count in (SITES, LOTS, ROADS, DISTRICTS))
    cells = tiling(random, lots, side, 19, 0)
    x, y = shapely.get_coordinates(shapely.centroid(cells)).T
    tables = {
        "sites": (
            {"kind": random.integers(0, 20, sites), "price": np.round(random.uniform(1, 100, sites), 2)},
            shapely.points(clustered(random, sites, side)),
        ),
        "lots": (
            {"village": (x // 3000 * 10_000 + y // 3000).astype(int), "kind": random.integers(0, 12, lots)},
            cells,
        ),
        "roads": ({"kind": random.integers(0, 5, lines)}, roads(random, lines, side)),
        "districts": ({}, tiling(random, districts, side, 200, 15)),
    }
    to_lon_lat = pyproj.Transformer.from_crs(GRID, 4326, always_xy=True).transform
    for name, (fields, shapes) in tables.items():
        save(folder / f"{name}.parquet", fields, shapes)
        save(folder / f"{name}_ll.parquet", fields, shapely.transform(shapes, to_lon_lat, interleaved=False), 4326)
    return f"{sites:,} sites, {lots:,} lots, {lines:,} roads, {districts:,} districts"
