"""Intersect, dissolve and buffer parcels with Alidade and with GeoPandas, from file to file and from a cold start."""

import json
import math
import resource
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from measure import run

JOBS: dict[str, dict[str, object]] = {
    "intersect": {"input": "parcels", "overlay": "zones"},
    "dissolve": {"input": "parcels", "by": ["village"], "statistics": {"value": "sum"}},
    "buffer": {"input": "parcels", "distance": 20},
}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    cores: float
    rows: int
    area: float


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def outcome(command: list[str]) -> Outcome:
    before = processor_seconds()
    done = run(command, watch_memory=False)
    reply = json.loads(done.output)
    return Outcome(done.seconds, (processor_seconds() - before) / done.seconds, reply["rows"], reply["area_m2"])


def compare(binary: str, folder: Path, rounds: int) -> bool:
    """Print the table, and return whether both gave the same rows and area."""
    agree = True
    print("| | Rows | Alidade, s | Cores busy | GeoPandas, s | Speed |\n|---|---:|---:|---:|---:|---:|")
    for name, params in JOBS.items():
        ours, theirs = [], []
        for _ in range(rounds):
            shutil.rmtree(folder / ".alidade", ignore_errors=True)
            arguments = json.dumps({"operation": name, "params": params})
            ours.append(outcome([binary, "call", "--root", str(folder), "run_operation", arguments]))
            theirs.append(
                outcome([sys.executable, str(Path(__file__).with_name("toolbox_peer.py")), str(folder), name])
            )
        agree &= ours[0].rows == theirs[0].rows and math.isclose(ours[0].area, theirs[0].area, rel_tol=1e-6)
        alidade, geopandas = (statistics.median(o.seconds for o in side) for side in (ours, theirs))
        cores = statistics.median(o.cores for o in ours)
        times = f"{alidade:.2f} | {cores:.1f} | {geopandas:.2f} | {geopandas / alidade:.1f}"
        print(f"| `{name}` | {ours[0].rows:,} | {times} |")
    return agree
