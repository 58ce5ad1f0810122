"""Writes models.json: some inputs, and what other programs make of them.

It needs esda, pykrige, scikit-image, shapely and statsmodels.
"""

import itertools
import json
from pathlib import Path

import esda
import libpysal
import numpy as np
import shapely
import statsmodels.api as sm
from pykrige.ok import OrdinaryKriging
from scipy import ndimage
from skimage.graph import MCP_Geometric
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor

random = np.random.default_rng(1)
x, y = random.uniform(0, 120, 40).round(2), random.uniform(0, 90, 40).round(2)
a, b = random.uniform(1, 9, 40).round(2), (2000 + x / 10 + random.normal(size=40)).round(2)
v = (3 + 2 * a + 8 * np.sin(x / 30) + y / 9 + random.normal(size=40)).round(2)
# Cells of 10 m, from the top left.
grid = random.integers(1, 9, (9, 12)).astype(float)
east, north = np.meshgrid(np.arange(5, 120, 10.0), np.arange(85, 0, -10.0))

cells = {}
disc = np.hypot(*np.mgrid[-2:3, -2:3]) <= 2.5
for name, rule in {"mean": np.nanmean, "sum": np.nansum, "max": np.nanmax, "std": np.nanstd}.items():
    cells[name] = ndimage.generic_filter(grid, rule, footprint=disc, mode="constant", cval=np.nan)
cells["median"] = ndimage.generic_filter(grid, np.nanmedian, footprint=disc, mode="constant", cval=np.nan)
cells["cost"] = MCP_Geometric(grid, sampling=(10, 10)).find_costs([(8, 0)])[0]
shapes = shapely.from_wkt(["POLYGON((12 13,58 21,31 66,12 13))", "LINESTRING(-40 120,170 71)", "POINT(99 -7)"])
cells["distance"] = shapely.distance(shapely.points(east, north), shapely.union_all(shapes))
kriging = OrdinaryKriging(x, y, v, "exponential", {"psill": 30, "range": 70, "nugget": 2})
cells["kriged"], cells["variance"] = kriging.execute(
    "points", east.ravel(), north.ravel(), n_closest_points=12, backend="loop"
)

design = sm.add_constant(np.c_[a, b])
fit = sm.OLS(v, design).fit()
weights = libpysal.weights.KNN.from_array(np.c_[x, y], k=8)
local = esda.Moran_Local(v, weights, permutations=99999, seed=1)
terms = ["intercept", "a", "b"]
metres = np.hypot(x[:, None] - x, y[:, None] - y)
choices = list(itertools.combinations(range(40), 3))
answers = {
    "points": np.c_[x, y, a, b, v].tolist(),
    "grid": grid.tolist(),
    "cells": {name: np.round(np.ravel(values), 5).tolist() for name, values in cells.items()},
    "regression": {
        "r2": fit.rsquared,
        "adjusted_r2": fit.rsquared_adj,
        "aic": fit.aic,
        "coefficients": dict(zip(terms, fit.params, strict=True)),
        "standard_errors": dict(zip(terms, fit.bse, strict=True)),
        "p": dict(zip(terms, fit.pvalues, strict=True)),
        "vif": {"a": variance_inflation_factor(design, 1)},
        "koenker_p": het_breuschpagan(fit.resid, design)[1],
        "residual_morans_i": esda.Moran(fit.resid, weights).I,
    },
    "local_i": local.Is.round(8).tolist(),
    "local_p": (2 * local.p_sim).round(4).tolist(),
    "median_sites": min(choices, key=lambda sites: a @ metres[:, sites].min(axis=1)),
    "covered_share": max(a @ (metres[:, sites].min(axis=1) <= 25) for sites in choices) / a.sum(),
}
Path(__file__).with_name("models.json").write_text(json.dumps(answers) + "\n")
