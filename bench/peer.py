"""The peer: GeoPandas counts the points in each zone, and prints zone,count lines."""

import sys
from pathlib import Path

import geopandas


def main(folder: Path, direction: str) -> None:
    zones = geopandas.read_parquet(folder / "zones.parquet")
    points = geopandas.read_parquet(folder / "points.parquet", columns=["geometry"])
    if direction == "zones-first":
        joined = zones.sjoin(points, predicate="intersects")
    else:
        joined = points.sjoin(zones, predicate="intersects")
    print(joined.groupby("zone").size().rename("n").to_csv(), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
