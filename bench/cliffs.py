"""Asks questions in the many wordings that models write, at n and at 10 n rows of each table.

The density stays the same, so the answer grows tenfold, and a plan that compares every pair takes about a hundred times
as long. It exits 1 if a wording grows more than 15 times or is stopped, or if the wordings of a question disagree.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import data
import engines
import numpy as np
import pyproj
import shapely
import survey
import tables
from engines import Result
from measure import Client
from turns import wants_more

LIMIT = 15
# Each table has a row for this many square metres.
GROUND = 40_000

DISTANCE = "ST_Distance(s.geom, r.geom)"
PAIRS = "SELECT count(DISTINCT s.id * 1000000 + r.id), count(DISTINCT s.id) FROM sites s"
MEASURED = f"SELECT s.id AS site, r.id AS road, {DISTANCE} AS metres FROM sites s, roads r"
OF_MEASURED = "SELECT count(DISTINCT site * 1000000 + road), count(DISTINCT site) FROM"
BY_LOT = "SELECT sum(n), sum(n * id) FROM (SELECT l.id, {} AS n FROM lots l {} GROUP BY l.id) g"
CROSSED = "SELECT count(DISTINCT l.id * 1000000 + r.id), count(DISTINCT l.id) FROM lots l JOIN roads r ON"
NEAREST = "SELECT count(*), sum(round(metres, 1)) FROM ({}) g"
LATERAL = f"""SELECT metres FROM sites s CROSS JOIN LATERAL
    (SELECT {DISTANCE} AS metres FROM roads r ORDER BY {{}} LIMIT 1) n"""

# The first wording of each question is the plain one.
WORDINGS = {
    "Sites within 50 m of roads": {
        "dwithin": f"{PAIRS} JOIN roads r ON ST_DWithin(s.geom, r.geom, 50)",
        "kilometres": f"{PAIRS} JOIN roads r ON {DISTANCE} / 1000 < 0.05",
        "between": f"{PAIRS} JOIN roads r ON {DISTANCE} BETWEEN 0 AND 50",
        "or_distances": f"""{PAIRS} JOIN roads r
            ON ST_DWithin(s.geom, r.geom, 50) OR (r.kind = 0 AND ST_DWithin(s.geom, r.geom, 20))""",
        "cte": f"WITH measured AS ({MEASURED}) {OF_MEASURED} measured WHERE metres < 50",
        "subquery": f"{OF_MEASURED} ({MEASURED}) g WHERE metres < 50",
        "alias": f"{OF_MEASURED} ({MEASURED} WHERE metres < 50) g",
    },
    "Sites in each lot": {
        "contains": BY_LOT.format("count(*)", "JOIN sites s ON ST_Contains(l.geom, s.geom)"),
        "equals_true": BY_LOT.format("count(*)", "JOIN sites s ON ST_Intersects(l.geom, s.geom) = true"),
        "or_tests": BY_LOT.format(
            "count(*)", "JOIN sites s ON ST_Contains(l.geom, s.geom) OR ST_Touches(l.geom, s.geom)"
        ),
        "sum_case": BY_LOT.format("sum(CASE WHEN ST_Contains(l.geom, s.geom) THEN 1 ELSE 0 END)", "CROSS JOIN sites s"),
    },
    "Roads through lots": {
        "intersects": f"{CROSSED} ST_Intersects(l.geom, r.geom) AND NOT ST_Touches(l.geom, r.geom)",
        "length": f"{CROSSED} ST_Length(ST_Intersection(l.geom, r.geom)) > 0",
    },
    "The nearest road": {
        "lateral": NEAREST.format(LATERAL.format("metres")),
        "min": NEAREST.format(f"SELECT s.id, min({DISTANCE}) AS metres FROM sites s, roads r GROUP BY s.id"),
        "qualify": NEAREST.format(f"{MEASURED} QUALIFY row_number() OVER (PARTITION BY s.id ORDER BY {DISTANCE}) = 1"),
        "distinct_on": NEAREST.format(
            f"SELECT DISTINCT ON (s.id) s.id, {DISTANCE} AS metres FROM sites s, roads r ORDER BY s.id, metres"
        ),
        "rounded": NEAREST.format(LATERAL.format(f"round({DISTANCE}, 1)")),
        "union": NEAREST.format("SELECT ST_Distance(geom, (SELECT ST_Union(geom) FROM roads)) AS metres FROM sites"),
    },
    "Distance to a county's border": {
        "boundary_subquery": NEAREST.format(
            "SELECT ST_Distance(geom, (SELECT ST_Boundary(geom) FROM county)) AS metres FROM sites"
        ),
        "boundary_join": NEAREST.format(
            "SELECT ST_Distance(s.geom, ST_Boundary(c.geom)) AS metres FROM sites s, county c"
        ),
    },
    "Land outside a county": {
        "less_intersection": """SELECT (SELECT sum(ST_Area(geom)) FROM lots)
            - sum(ST_Area(ST_Intersection(l.geom, c.geom)))
            FROM lots l JOIN county c ON ST_Intersects(l.geom, c.geom)""",
        "difference_subquery": "SELECT sum(ST_Area(ST_Difference(geom, (SELECT geom FROM county)))) FROM lots",
        "difference_join": "SELECT sum(ST_Area(ST_Difference(l.geom, c.geom))) FROM lots l, county c",
    },
}


def write(folder: Path, rows: int, lon_lat: bool) -> None:
    """Sites, roads and lots with that many rows each, and one county with that many vertices."""
    random, side = np.random.default_rng(data.SEED + 30), (rows * GROUND) ** 0.5
    angles = np.arange(rows) * 2 * np.pi / rows
    reach = side * (0.4 + 0.03 * np.sin(7 * angles)) + 30 * np.sin(angles * (rows // 25))
    outline = survey.CORNER + side / 2 + reach[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    made = {
        "sites": shapely.points(survey.clustered(random, rows, side)),
        "roads": survey.roads(random, rows, side),
        "lots": survey.tiling(random, rows, side, 19, 0),
        "county": shapely.polygons([outline]),
    }
    crs = 4326 if lon_lat else survey.GRID
    transform = pyproj.Transformer.from_crs(survey.GRID, crs, always_xy=True).transform
    for name, shapes in made.items():
        fields = {"kind": random.integers(0, 5, len(shapes))}
        survey.save(folder / f"{name}.parquet", fields, shapely.transform(shapes, transform, interleaved=False), crs)


def ask(client: Client, sql: str) -> Result:
    """Up to three turns. One that was stopped is not repeated."""
    result = Result()
    while wants_more(result.times, 3) and len(result.answers) == len(result.times):
        engines.take_turn(client, sql, result)
    return result


def ask_all(options: argparse.Namespace, rows: int, wordings: dict[str, str]) -> dict[str, Result]:
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), rows, options.lonlat)
        with engines.fresh_project(options.binary, Path(folder), options.patience) as client:
            for name, sql in wordings.items():
                # A stopped call costs the worker, and the next one's start is no part of a wording's time.
                for table in ["sites", "roads", "lots", "county"]:
                    engines.take_turn(client, f"SELECT sum(ST_NPoints(geom)) FROM {table}", Result())
                found = results[name] = ask(client, sql)
                print(f"{rows} rows: {name} {found.warm:.3f} s", *found.answers[:1], *found.notes, file=sys.stderr)
    return results


def disagreements(results: dict[str, Result], rows: int) -> list[str]:
    """Each answer is compared with that of the first wording which gave one."""
    found = []
    for wordings in WORDINGS.values():
        answers = [(name, answer) for name in wordings for answer in results.get(name, Result()).answers]
        for name, answer in answers:
            if not tables.agree(answer, answers[0][1], 1e-7):
                found.append(f"At {rows:,} rows `{name}` gives {answer}, and `{answers[0][0]}` {answers[0][1]}.")
    return list(dict.fromkeys(found))


def main() -> int:
    every = {name: sql for wordings in WORDINGS.values() for name, sql in wordings.items()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=str(engines.HERE.parent / "bin" / "alidade"))
    parser.add_argument("--rows", type=int, default=5000, help="n")
    parser.add_argument("--patience", type=float, default=20, help="seconds until a query is stopped")
    parser.add_argument("--lonlat", action="store_true", help="put the data in lon/lat, and not on a grid")
    parser.add_argument("--only", nargs="+", choices=every, metavar="NAME", help=", ".join(every))
    options = parser.parse_args()
    # A wording that is asked for brings the plain one with it, to be compared.
    wanted = set(options.only or every)
    wanted |= {next(iter(wordings)) for wordings in WORDINGS.values() if wanted & set(wordings)}
    small = ask_all(options, options.rows, {name: sql for name, sql in every.items() if name in wanted})
    large = ask_all(options, 10 * options.rows, {name: every[name] for name in small if small[name].answers})

    tables.head("Wording", f"{options.rows:,} rows, s", f"{10 * options.rows:,} rows, s", "Growth", f"At most {LIMIT}")
    passed = 0
    for title, wordings in WORDINGS.items():
        for name in (name for name in wordings if name in wanted):
            label, before = f"{title}: `{name}`", tables.timed(small[name], first=False)
            if name not in large:
                tables.row(label, before, None, None, "**stopped**")
                continue
            growth, stopped = large[name].warm / small[name].warm, not large[name].answers
            verdict = "**no**" if growth > LIMIT else "**stopped**" if stopped else "yes"
            passed += verdict == "yes"
            tables.row(label, before, tables.timed(large[name], first=False), "> " * stopped + f"{growth:.1f}", verdict)
    differing = disagreements(small, options.rows) + disagreements(large, 10 * options.rows)
    print(f"\n{passed} of {len(wanted)} wordings are within the limit.")
    print("\n".join(differing) or "Those that finished agree.")
    return 0 if passed == len(wanted) and not differing else 1


if __name__ == "__main__":
    sys.exit(main())
