"""Write reference.json: PySAL's statistics and pyproj's datum shifts. Needs esda, libpysal and pyproj."""

import json
from pathlib import Path

import esda
import libpysal
import numpy as np
import pyproj

random = np.random.default_rng(7)
xy = random.uniform(0, 1000, (64, 2)).round(2)
values = (xy[:, 0] / 100 + random.gamma(2, 2, 64)).round(2)
out = {"xy": xy.tolist(), "values": values.tolist(), "statistics": {}}
for name, weights in {
    "touching": libpysal.weights.lat2W(8, 8, rook=False),
    "nearest": libpysal.weights.KNN(xy, k=5),
    "band": libpysal.weights.DistanceBand(xy, 130, silence_warnings=True),
}.items():
    moran = esda.Moran(values, weights, transformation="r", permutations=0)
    weights.transform = "b"
    local = esda.G_Local(values, weights, transform="B", star=True, permutations=0)
    out["statistics"][name] = {
        "moran": {"morans_i": moran.I, "expected": moran.EI, "z": moran.z_rand, "p": moran.p_rand},
        "gi_z": local.Zs.tolist(),
    }

helmert = "+proj=helmert +x=-15.4 +y=154.2 +z=82.3 +rx=0.35 +ry=-1.2 +rz=2.1 +s=-3.5 +convention="
zone = "+proj=tmerc +lon_0=114 +x_0=500000"
for convention in ["position_vector", "coordinate_frame"]:
    steps = [
        f"+inv {zone} +ellps=IAU76",
        "+proj=cart +ellps=IAU76",
        helmert + convention,
        "+inv +proj=cart +ellps=GRS80",
    ]
    pipeline = "+proj=pipeline +step " + " +step ".join([*steps, f"{zone} +ellps=GRS80"])
    out[convention] = pyproj.Transformer.from_pipeline(pipeline).transform(512345.678, 3412345.678)
planar = pyproj.Transformer.from_pipeline("+proj=helmert +x=480000 +y=3390000 +theta=1800 +s=1.00002")
out["four"] = planar.transform(20000.5, 10000.25)
Path(__file__).with_name("reference.json").write_text(json.dumps(out) + "\n")
