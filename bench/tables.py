"""The spatial benchmark's results as Markdown: its tables, its targets, and what is wrong with the answers."""

import math
import statistics
from dataclasses import dataclass

from engines import TRAPS, Result
from questions import FIRST_QUESTIONS, QUESTIONS, Question

# Results are by engine, and then by question.
Results = dict[str, dict[str, Result]]
RIVALS = ["SedonaDB", "DuckDB"]


@dataclass(frozen=True)
class Speed:
    """How many times as fast Alidade was. If the peer was stopped, that is only a lower bound."""

    ratio: float
    bound: bool
    title: str = ""

    def __str__(self) -> str:
        text = "> " * self.bound + f"{self.ratio:.2f}"
        return text if self.ratio >= 1 else f"**{text}**"


def seconds(result: Result, first: bool) -> float:
    return result.first if first else result.warm


def speed(results: Results, peers: list[str], q: Question, first: bool) -> Speed | None:
    """Against the fastest of some peers, if any of them was asked."""
    asked = [results[peer][q.name] for peer in peers if q.name in results.get(peer, {})]
    if not asked:
        return None
    best = min(asked, key=lambda result: seconds(result, first))
    return Speed(seconds(best, first) / seconds(results["Alidade"][q.name], first), not best.answers, q.title)


def speeds(results: Results, peers: list[str], questions: list[Question], first: bool) -> list[Speed]:
    return [found for q in questions if (found := speed(results, peers, q, first))]


def mean(some: list[Speed]) -> Speed | None:
    return Speed(statistics.geometric_mean(s.ratio for s in some), any(s.bound for s in some)) if some else None


def worst(some: list[Speed]) -> Speed | None:
    return min(some, key=lambda s: s.ratio, default=None)


def row(*cells: object) -> None:
    print("| " + " | ".join("" if cell is None else str(cell) for cell in cells) + " |")


def head(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" + "|---:" * (len(cells) - 1) + "|")


def timed(result: Result, first: bool) -> str:
    return "> " * (not result.answers) + f"{seconds(result, first):.3f}"


def print_rivals(results: Results, questions: list[Question], warm: bool) -> None:
    """Speed is against the faster of the rivals, question by question."""
    names = [name for name in ["Alidade", *RIVALS] if name in results]
    uses = [False, True] if warm else [True]
    columns = [[f"{'First use' if first else 'Warm'}: Alidade", *names[1:], "Speed"] for first in uses]
    head("Seconds", *(cell for part in columns for cell in part), "Alidade's peak MB")
    for q in questions:
        cells: list[object] = []
        for first in uses:
            part = [*(timed(results[name][q.name], first) for name in names), speed(results, RIVALS, q, first)]
            cells += part if first or not q.once else [None] * len(part)
        row(q.title, *cells, f"{results['Alidade'][q.name].megabytes:,.0f}")
    if len(names) == 1:
        return
    found = [speeds(results, RIVALS, [q for q in questions if first or not q.once], first) for first in uses]
    for title, summary in [("Geometric mean", mean), ("Worst", worst)]:
        row(title, *(cell for some in found for cell in [*[None] * len(names), summary(some)]), None)


def print_peer(results: Results, peer: str, questions: list[Question], first: bool) -> None:
    asked = [q for q in questions if q.name in results.get(peer, {})]
    if not asked:
        return
    head(f"Seconds, {'first use' if first else 'warm'}", "Alidade", peer, "Speed", f"{peer}'s peak MB")
    for q in asked:
        own, theirs = results["Alidade"][q.name], results[peer][q.name]
        row(
            q.title,
            timed(own, first),
            timed(theirs, first),
            speed(results, [peer], q, first),
            f"{theirs.megabytes:,.0f}",
        )
    row("Geometric mean", None, None, mean(speeds(results, [peer], asked, first)), None)


def print_targets(results: Results, questions: list[Question], warm: bool, whole: bool) -> None:
    """whole says that every question was put to both rivals, at scale 1."""
    again = speeds(results, RIVALS, [q for q in questions if warm and not q.once], first=False)
    first = speeds(results, RIVALS, questions, first=True)
    sixteen = speeds(results, ["PostGIS"], questions, first=False)

    def on(name: str, peers: list[str]) -> Speed | None:
        return worst(speeds(results, peers, [q for q in questions if q.name == name], first=True))

    targets = [
        ("Warm, geometric mean against the faster of SedonaDB and DuckDB", 2.5, mean(again)),
        ("Warm, the worst question", 1, worst(again)),
        ("First use, geometric mean", 1.5, mean(first)),
        ("First use, the worst question", 0.6, worst(first)),
        ("First use of a GeoPackage", 0.6, on("first_gpkg", RIVALS)),
        ("First use against GeoPandas, points in polygons", 10, on("counts", ["GeoPandas"])),
        ("First use against GeoPandas, overlay area", 5, on("areas", ["GeoPandas"])),
        ("PostGIS on the sixteen", 6, mean(sixteen) if len(sixteen) == len(QUESTIONS + FIRST_QUESTIONS) else None),
    ]
    head("Target", "Aim", "Figure", "Met")
    for title, aim, found in targets:
        if found is None:
            row(title, aim, "not run", None)
        else:
            which = f" ({found.title})" if "worst" in title else ""
            row(title, aim, f"{found}{which}", "yes" if found.ratio >= aim else "unknown" if found.bound else "**no**")
    peak, title = max((results["Alidade"][q.name].megabytes, q.title) for q in questions)
    row("Peak MB", "under 1,024", f"{peak:,.0f} ({title})", "yes" if peak < 1024 else "**no**")
    if not whole:
        print("\nThe targets are for every question and both peers at scale 1, and this run was not that.")


def is_count(value: float) -> bool:
    """A very large float has no digits left for a fraction, so being whole says nothing about it."""
    return value % 1 == 0 and abs(value) < 1e12


def agree(theirs: list[float], ours: list[float], tolerance: float) -> bool:
    """Counts must be equal, unless the peer measures in a projection or on a sphere."""
    return len(theirs) == len(ours) and all(
        a == b if tolerance <= 1e-6 and is_count(a) and is_count(b) else math.isclose(a, b, rel_tol=tolerance)
        for a, b in zip(theirs, ours, strict=True)
    )


def faults(results: Results, q: Question) -> list[str]:
    """Answers that differ from Alidade's first, its own warm ones included, and its notes of traps."""
    own = results["Alidade"][q.name]
    if len(own.answers) < len(own.times):
        return [f"{q.title}: Alidade reached a limit."]
    found = [f"{q.title}: Alidade notes `{code}`. {text}" for code, text in own.notes.items() if code in TRAPS]
    for engine, theirs in results.items():
        tolerance = {"Alidade": 1e-9, "SedonaDB": max(q.tolerance, q.sedona_tolerance)}.get(engine, q.tolerance)
        differing = [a for a in theirs.get(q.name, Result()).answers if not agree(a, own.answers[0], tolerance)]
        found += [f"{q.title}: {engine} gives {answer}, and Alidade {own.answers[0]}." for answer in differing[:1]]
    return found
