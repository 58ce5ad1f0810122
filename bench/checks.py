"""What the checks for traps add to the spatial questions. It exits 1 if that is over 15 % with the facts known.

Each question runs in one process of bench/checkcost, with checks and without, turn about. Facts about a dataset are
found once, so the first run with checks is shown apart: against a warm query, and against a first use of the files.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import suite
import tables
from engines import HERE
from questions import Question

LIMIT = 1.15


@dataclass
class Cost:
    """The fields are those of checkcost's report."""

    loading: float
    finding: float
    plain: list[float]
    checked: list[float]
    finding_probes: list[str]
    probes: list[str]

    def ratios(self) -> tuple[float, float, float]:
        """With the facts known; finding them, against a warm query; and finding them, against first use."""
        usual = statistics.median(self.plain)
        return min(self.checked) / min(self.plain), self.finding / usual, 1 + (self.finding - usual) / self.loading


def measure(program: str, folder: Path, q: Question, rounds: int) -> Cost:
    with tempfile.TemporaryDirectory() as project:
        command = [program, f"-rounds={rounds}", project, str(folder), q.alidade]
        return Cost(**json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def shown(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio <= LIMIT else f"**{ratio:.2f}**"


def print_probes(q: Question, cost: Cost) -> None:
    for sql in dict.fromkeys(cost.finding_probes + cost.probes):
        print(f"- `{q.name}`, {'each time' if sql in cost.probes else 'once'}: `{sql or 'the query itself, again'}`")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    suite.add_options(parser)
    parser.add_argument("--program", default=str(HERE.parent / "bin" / "checkcost"), help="a build of bench/checkcost")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--probes", action="store_true", help="also list the SQL that the checks run")
    options = parser.parse_args()
    costs = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = suite.data_folder(options.data or Path(scratch), options.scale)
        print(f"{(folder / 'about').read_text()}.")
        ratios = ["Facts known", "Finding facts, against warm", "Finding facts, against first use"]
        tables.head("Question", "Unchecked, s", "Checked, s", *ratios, "Probes each time", "The first time")
        for q in suite.chosen(options.only):
            cost = costs[q] = measure(options.program, folder, q, options.rounds)
            times = f"{min(cost.plain):.3f}", f"{min(cost.checked):.3f}"
            tables.row(q.title, *times, *map(shown, cost.ratios()), len(cost.probes), len(cost.finding_probes))
            sys.stdout.flush()
    means = [statistics.geometric_mean(column) for column in zip(*map(Cost.ratios, costs.values()), strict=True)]
    tables.row("Geometric mean", None, None, *map(shown, means), None, None)
    met = means[0] <= LIMIT
    print(f"\nWith the facts known, the aim of at most {LIMIT} is {'met' if met else 'missed'}.\n")
    if options.probes:
        for q, cost in costs.items():
            print_probes(q, cost)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
