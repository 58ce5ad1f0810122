"""Time and memory of whole process trees, and a minimal MCP client. Memory is read from Linux's /proc."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def note_peaks(pid: int, peaks: dict[int, int]) -> None:
    """Record the peak resident kilobytes of a process and of its descendants."""
    try:
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peaks[pid] = int(line.split()[1])
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                note_peaks(int(child), peaks)
    except (FileNotFoundError, ProcessLookupError):
        pass  # It has just ended.


def run(command: list[str], *, watch_memory: bool, every: float = 0.01) -> Run:
    """Run a command to its end. Memory is the sum of every process's own peak; watching it takes part of a core."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors)
        while watch_memory and process.poll() is None:
            note_peaks(process.pid, peaks)
            time.sleep(every)
        process.wait()
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command[0]} failed: {errors.read()}")
        return Run(seconds, sum(peaks.values()) / 1024, output.read())


def median_ms(action: Callable[[], object], times: int) -> float:
    samples = []
    for _ in range(times):
        start = time.perf_counter()
        action()
        samples.append(time.perf_counter() - start)
    return 1000 * statistics.median(samples)


class Client:
    """One `alidade mcp` process, initialised."""

    def __init__(self, binary: str, *roots: Path) -> None:
        self.process = subprocess.Popen(
            [binary, "mcp", *(f"--root={root}" for root in roots)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        about = {"name": "bench", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method: str, params: dict[str, Any]) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        assert self.process.stdout is not None
        result = json.loads(self.process.stdout.readline())["result"]
        if result.get("isError"):
            raise RuntimeError(result["content"])
        return result

    def close(self) -> None:
        self.process.communicate()
