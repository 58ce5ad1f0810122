"""Sixteen spatial questions on generated data, put to Alidade and three peers. It exits 1 if their answers differ."""

import argparse
import math
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import engines
import trips
from engines import Results
from questions import FIRST_QUESTIONS, QUESTIONS, Question

PEERS = ["PostGIS", "GeoPandas", "DuckDB"]


def agree(theirs: list[float], ours: list[float], tolerance: float) -> bool:
    """Counts must be equal, unless the peer measures in a projection or on a sphere."""
    return len(theirs) == len(ours) and all(
        a == b if tolerance <= 1e-6 and a % 1 == b % 1 == 0 else math.isclose(a, b, rel_tol=tolerance)
        for a, b in zip(theirs, ours, strict=True)
    )


def compare(questions: list[Question], results: dict[str, Results]) -> bool:
    """Print the table, and return whether every peer gave Alidade's answers."""
    own, peers = results["Alidade"].found, [name for name in PEERS if name in results]
    print("\n| Seconds (peak MB) | Alidade | " + " | ".join(f"{peer} | Speed" for peer in peers) + " |")
    print("|---" + "|---:" * (1 + 2 * len(peers)) + "|")
    differing = []
    for q in questions:
        cells = [q.title, f"{own[q.name].seconds:.3f} ({own[q.name].megabytes:,.0f})"]
        for peer in peers:
            found = results[peer].found[q.name]
            ratio = found.seconds / own[q.name].seconds
            over = "> " * (found.answer is None)
            cells.append(f"{over}{found.seconds:.3f} ({found.megabytes:,.0f})")
            cells.append(f"{over}{ratio:.1f}" if ratio >= 1 else f"**{ratio:.2f}**")
            if found.answer is not None and not agree(found.answer, own[q.name].answer or [], q.tolerance):
                differing.append(f"{q.title}: {peer} gives {found.answer}, and Alidade {own[q.name].answer}")
        print("| " + " | ".join(cells) + " |")

    def mean(seconds: Callable[[engines.Result], float], peer: str) -> float:
        return statistics.geometric_mean(seconds(results[peer].found[q.name]) / own[q.name].seconds for q in questions)

    print("| Geometric mean | | " + " | ".join(f" | {mean(lambda r: r.seconds, peer):.1f}" for peer in peers) + " |\n")
    if "GeoPandas" in peers:
        print(
            f"Without the time that GeoPandas spends reading: {mean(lambda r: r.seconds - r.reading, 'GeoPandas'):.1f}."
        )
    for name in ["Alidade", "PostGIS"]:
        if name in results:
            print(f"Timed apart, {name} took {results[name].preparing:.0f} s to load and index.")
    print("\n".join(differing) or "The answers agree.", flush=True)
    return not differing


def grow(binary: str, folder: Path, questions: list[Question], base: Results, scale: float) -> None:
    """Ask Alidade again, with ten times the trips."""
    larger = folder / "larger"
    shutil.rmtree(larger, ignore_errors=True)
    larger.mkdir()
    for file in folder.glob("*.parquet"):
        if file.name != "trips.parquet":
            os.link(file, larger / file.name)
    trips.write_trips(larger / "trips.parquet", round(10 * trips.TRIPS * scale))
    questions = [q for q in questions if "trips" in q.alidade]
    results = engines.alidade(binary, larger, questions, 3)
    shutil.rmtree(larger)
    print("\n| With ten times the trips | Seconds | Peak MB | Times as long |\n|---|---:|---:|---:|")
    print(f"| Loading and indexing | {results.preparing:.0f} | | {results.preparing / base.preparing:.1f} |")
    for q in questions:
        found = results.found[q.name]
        growth = found.seconds / base.found[q.name].seconds
        shown = "`limit`" if found.answer is None else f"{growth:.1f}"
        print(f"| {q.title} | {found.seconds:.2f} | {found.megabytes:,.0f} | {shown} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=str(engines.HERE.parent / "bin" / "alidade"))
    parser.add_argument("--scale", type=float, default=1, help="1 is 6 million trips")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--only", nargs="+", choices=[q.name for q in QUESTIONS + FIRST_QUESTIONS])
    parser.add_argument("--data", type=Path, help="a folder that keeps the generated data between runs")
    parser.add_argument(
        "--grow", action=argparse.BooleanOptionalAction, default=True, help="also ask with ten times the trips"
    )
    options = parser.parse_args()
    questions = [q for q in QUESTIONS + FIRST_QUESTIONS if not options.only or q.name in options.only]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.data or Path(scratch)).resolve() / f"scale-{options.scale:g}"
        if not (folder / "about").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / "about").write_text(trips.write(folder, options.scale))
        print(f"On {os.cpu_count()} cores: {(folder / 'about').read_text()}", flush=True)
        results = {"Alidade": engines.alidade(options.binary, folder, questions, options.rounds)}
        if options.grow:
            grow(options.binary, folder, questions, results["Alidade"], options.scale)
        for peer in options.peers:
            if peer == "PostGIS":
                results[peer] = engines.database(folder, questions, options.rounds)
            else:
                results[peer] = engines.library(peer.lower(), folder, questions, options.rounds)
        agreed = compare(questions, results)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
