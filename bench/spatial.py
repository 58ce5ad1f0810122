"""Spatial questions on generated data, put to Alidade and its peers on first use and warm.

Markdown goes to standard output, and progress to standard error. It exits 1 if answers differ or Alidade notes a trap.

  spatial.py --data DIR                                                 SedonaDB and DuckDB on all, GeoPandas on two
  spatial.py --data DIR --only sixteen --peers PostGIS --patience 120   PostGIS
  spatial.py --data DIR --only roadside --peers SedonaDB                one question and one peer
  spatial.py --data DIR --only grid --peers --scale 0.1                 Alidade alone
"""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import engines
import suite
import tables
from questions import Question
from tables import RIVALS, Results

# GeoPandas takes minutes over the sixteen, so unless told otherwise it gets only the questions that have targets.
GEOPANDAS_TARGETS = ["counts", "areas"]


def grow(binary: str, folder: Path, questions: list[Question], base: dict[str, engines.Result], scale: float) -> None:
    """Ask Alidade again, with ten times the trips."""
    import trips

    with tempfile.TemporaryDirectory() as scratch:
        larger = Path(scratch)
        for table in ["zones", "buildings"]:
            shutil.copy(folder / f"{table}.parquet", larger)
        trips.write_trips(larger / "trips.parquet", round(10 * trips.TRIPS * scale))
        tables.head("With ten times the trips", "First use, s", "Warm, s", "Peak MB", "Times as long, warm")
        for q in questions:
            if "trips" in q.alidade:
                found = engines.alidade(binary, larger, q, 1)
                growth = f"{found.warm / base[q.name].warm:.1f}" if found.answers else "`limit`"
                tables.row(q.title, f"{found.first:.2f}", f"{found.warm:.2f}", f"{found.megabytes:,.0f}", growth)


def ask_all(options: argparse.Namespace, folder: Path, questions: list[Question]) -> Results:
    """The engines take each question one after another, so that a change in the machine's speed touches all alike."""
    results: Results = {name: {} for name in ["Alidade", *options.peers]}
    sixteen = [q for q in questions if q in suite.GROUPS["sixteen"]]
    for q in questions:
        askers = {"Alidade": partial(engines.alidade, options.binary, folder, q)}
        for peer in RIVALS:
            if peer in results:
                askers[peer] = partial(engines.library, peer, folder, q, patience=options.patience)
        for name, ask in askers.items():
            engines.read_through(folder, q)
            results[name][q.name] = engines.with_median_first_use(ask, options.rounds)
        if "GeoPandas" in results and (q.name in GEOPANDAS_TARGETS or (options.all_geopandas and q in sixteen)):
            engines.read_through(folder, q)
            results["GeoPandas"][q.name] = engines.library("GeoPandas", folder, q, 0, 4 * options.patience)
    if "PostGIS" in results and sixteen:
        results["PostGIS"] = engines.database(folder, sixteen, options.rounds, options.patience)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suite.add_options(parser)
    parser.add_argument("--binary", default=str(engines.HERE.parent / "bin" / "alidade"))
    parser.add_argument("--rounds", type=int, default=3, help="the most warm rounds; 0 times only first use")
    parser.add_argument("--peers", nargs="*", choices=[*RIVALS, "GeoPandas", "PostGIS"], default=[*RIVALS, "GeoPandas"])
    parser.add_argument(
        "--patience", type=float, default=25, help="seconds until a peer is stopped; GeoPandas has 4 times that"
    )
    parser.add_argument("--all-geopandas", action="store_true", help="also put the sixteen to GeoPandas")
    parser.add_argument("--grow", action="store_true", help="also ask Alidade with ten times the trips")
    options = parser.parse_args()
    questions = suite.chosen(options.only)
    with tempfile.TemporaryDirectory() as scratch:
        folder = suite.data_folder(options.data or Path(scratch), options.scale)
        print(f"On {os.cpu_count()} cores: {(folder / 'about').read_text()}.", flush=True)
        results = ask_all(options, folder, questions)
        whole = questions == suite.EVERY and options.scale == 1 and all(peer in results for peer in RIVALS)
        tables.print_rivals(results, questions, warm=options.rounds > 0)
        tables.print_peer(results, "GeoPandas", questions, first=True)
        tables.print_peer(results, "PostGIS", questions, first=False)
        tables.print_targets(results, questions, options.rounds > 0, whole)
        if options.grow:
            grow(options.binary, folder, questions, results["Alidade"], options.scale)
    faults = [fault for q in questions for fault in tables.faults(results, q)]
    print("\n" + ("\n".join(f"- {fault}" for fault in faults) or "The answers agree, and Alidade notes no trap."))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
