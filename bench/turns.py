"""How often a question is asked again, and how a peer in a process of its own reports each turn."""

import json
import signal
import time
from collections.abc import Callable
from typing import Any

# Warm rounds stop once they have taken this many seconds.
ENOUGH = 2
# A peer keeps nothing but metadata between turns, so a first turn of this many seconds stands for its warm ones too.
LONG = 5


def wants_more(warm: list[float], rounds: int) -> bool:
    return len(warm) < rounds and sum(warm) < ENOUGH


def take_turns(ask: Callable[[], Any], rounds: int, patience: float) -> None:
    """Print a line of JSON for the first turn and for each warm one. SIGALRM ends a turn that outlasts patience."""
    times: list[float] = []
    while not times or (times[0] < LONG and wants_more(times[1:], rounds)):
        signal.setitimer(signal.ITIMER_REAL, patience)
        start = time.perf_counter()
        answer = ask()
        times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(json.dumps({"seconds": times[-1], "answer": [float(value) for value in answer]}), flush=True)
