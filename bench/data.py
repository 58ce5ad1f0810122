"""Seeded inputs for the benchmark, written as GeoPandas writes them by default."""

from pathlib import Path

import geopandas
import numpy as np
import shapely

WEST, SOUTH, EAST, NORTH = 116.0, 30.0, 119.0, 33.0
SEED = 20_260_101


def zones(count: int, vertices: int) -> geopandas.GeoDataFrame:
    """Polygons that tile the area, with winding borders."""
    random = np.random.default_rng(SEED)
    area = shapely.box(WEST, SOUTH, EAST, NORTH)
    seeds = shapely.multipoints(random.uniform((WEST, SOUTH), (EAST, NORTH), (count, 2)))
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=area)), area)
    cells = shapely.segmentize(cells, shapely.length(cells).mean() / (vertices - 4))
    # The same smooth warp for every vertex bends the borders and keeps neighbours together.
    cells = shapely.transform(cells, lambda xy: xy + 0.0015 * np.sin(xy[:, ::-1] * 400))
    return geopandas.GeoDataFrame({"zone": np.arange(count)}, geometry=cells, crs="EPSG:4326")


def points(count: int) -> geopandas.GeoDataFrame:
    """Points in no order: half around 200 towns, and half anywhere."""
    random = np.random.default_rng(SEED + 1)
    xy = random.uniform((WEST, SOUTH), (EAST, NORTH), (count, 2))
    urban = random.random(count) < 0.5
    xy[urban] = xy[random.integers(0, 200, urban.sum())] + random.normal(0, 0.03, (urban.sum(), 2))
    return geopandas.GeoDataFrame({"id": np.arange(count)}, geometry=shapely.points(xy), crs="EPSG:4326")


def write(folder: Path, point_count: int, zone_count: int) -> float:
    """Write the inputs, and return the mean number of vertices in a zone."""
    polygons = zones(zone_count, 200)
    polygons.to_parquet(folder / "zones.parquet")
    points(point_count).to_parquet(folder / "points.parquet")
    return float(shapely.get_num_coordinates(polygons.geometry.values).mean())


def write_parcels(folder: Path, count: int) -> float:
    """Write parcels that tile 30 km of a survey grid, and return the mean number of vertices in one."""
    random = np.random.default_rng(SEED + 2)
    low, high = (500_000, 3_400_000), (530_000, 3_430_000)
    area = shapely.box(*low, *high)
    seeds = shapely.multipoints(random.uniform(low, high, (count, 2)))
    cells = shapely.clip_by_rect(shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=area)), *low, *high)
    cells = shapely.segmentize(cells, 25)
    x, y = shapely.get_coordinates(shapely.centroid(cells)).T
    fields = {
        "id": np.arange(count),
        "village": (x // 3000 * 10_000 + y // 3000).astype(int),
        "value": np.sin(x / 2000) + np.cos(y / 3000) + random.normal(0, 0.3, count),
    }
    geopandas.GeoDataFrame(fields, geometry=cells, crs="EPSG:4548").to_parquet(folder / "parcels.parquet")
    return float(shapely.get_num_coordinates(cells).mean())


def write_planning_zones(folder: Path, count: int) -> None:
    """Write zones over the same ground as the parcels."""
    scale = 30_000 / (EAST - WEST)
    cells = shapely.transform(
        zones(count, 200).geometry.values, lambda xy: (xy - (WEST, SOUTH)) * scale + (500_000, 3_400_000)
    )
    geopandas.GeoDataFrame({"zone": np.arange(count)}, geometry=cells, crs="EPSG:4548").to_parquet(
        folder / "zones.parquet"
    )
