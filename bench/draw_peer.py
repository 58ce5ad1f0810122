"""The peer: GeoPandas with Matplotlib draws parcels in five quantiles to a PNG of a given size."""

import sys
from pathlib import Path

import geopandas
import matplotlib
import numpy as np
from matplotlib import pyplot


def main(folder: Path, width: int, height: int) -> None:
    matplotlib.use("agg")
    parcels = geopandas.read_parquet(folder / "parcels.parquet")
    classes = np.digitize(parcels["value"], parcels["value"].quantile([0.2, 0.4, 0.6, 0.8]))
    figure, axes = pyplot.subplots(figsize=(width / 300, height / 300), layout="constrained")
    parcels.plot(color=matplotlib.colormaps["YlGnBu"](classes / 4), linewidth=0, ax=axes)
    figure.savefig(folder / "peer.png", dpi=300)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
