"""The toolbox jobs in GeoPandas: read, work, write, and print the rows and area."""

import json
import sys
from pathlib import Path

import geopandas

folder, job = Path(sys.argv[1]), sys.argv[2]
parcels = geopandas.read_parquet(folder / "parcels.parquet")
if job == "intersect":
    result = parcels.overlay(geopandas.read_parquet(folder / "zones.parquet"), keep_geom_type=True)
elif job == "dissolve":
    result = parcels[["village", "value", "geometry"]].dissolve("village", aggfunc="sum")
else:
    result = parcels.set_geometry(parcels.buffer(20))
result.to_parquet(folder / "peer.out")
# Alidade drops pieces under a millimetre wide.
area = result.area
small = result[area < 1]
print(json.dumps({"rows": len(result) - int((2 * small.area < 0.001 * small.length).sum()), "area_m2": area.sum()}))
