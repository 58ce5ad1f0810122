"""Puts the benchmark's questions to Alidade, SedonaDB, DuckDB spatial, GeoPandas and PostGIS, each in turn."""

import json
import signal
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import postgis
import psycopg
import pyarrow.parquet
import pyproj
from measure import Client
from questions import LOCAL, Question, by_distance, tables_in
from turns import wants_more

HERE = Path(__file__).resolve().parent
LOCAL_SRID = 990_001
# These are the codes of the traps in internal/sql/check.
TRAPS = {
    "join_fanout",
    "on_boundary",
    "undivided",
    "overlap",
    "centroid_outside",
    "unmatched",
    "unit_suspect",
    "nodata",
    "layout_guessed",
    "crs_suspect",
}
# Alidade's background work is taken to be over when it has used no processor for this many seconds.
# That must be longer than the pause before a worker starts such work.
QUIET = 0.5
# A first use of fewer seconds than this is timed three times.
QUICK = 1.5


@dataclass
class Result:
    # times has the first use, and then the warm rounds.
    times: list[float] = field(default_factory=list)
    # answers has one for each turn that the engine finished within its time and memory.
    answers: list[list[float]] = field(default_factory=list)
    megabytes: float = 0
    # notes has the message of each of Alidade's notes, by code.
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def first(self) -> float:
        return self.times[0]

    @property
    def warm(self) -> float:
        return min(self.times)


def family(pid: int) -> list[int]:
    """A process and its descendants."""
    found = [pid]
    for process in found:
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            with suppress(FileNotFoundError, ProcessLookupError):
                found += map(int, children.read_text().split())
    return found


def resident_kilobytes(pid: int) -> int:
    """Of a process and its descendants. Shared pages are counted for the one that has most of them."""
    own, shared = 0, 0
    with suppress(FileNotFoundError, ProcessLookupError):
        for process in family(pid):
            with suppress(FileNotFoundError, ProcessLookupError, KeyError):
                status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
                own += int(status["RssAnon"].split()[0])
                shared = max(shared, int(status["RssShmem"].split()[0]) + int(status["RssFile"].split()[0]))
    return own + shared


@contextmanager
def watched(pid: int) -> Iterator[Result]:
    """A result that is given the peak memory of a process and its descendants."""
    result, done = Result(), threading.Event()

    def sample() -> None:
        result.megabytes = max(result.megabytes, resident_kilobytes(pid) / 1024)

    def watch() -> None:
        while not done.wait(0.05):
            sample()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield result
    finally:
        done.set()
        watcher.join()
        sample()


def settle(pid: int) -> None:
    """Wait for the work that Alidade does between calls, such as its Hilbert-sorted copies."""

    def ticks() -> int:
        total = 0
        for process in family(pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
                total += int(user) + int(system)
        return total

    while True:
        before = ticks()
        time.sleep(QUIET)
        # An idle server's own timers can cost a tick or two.
        if ticks() - before <= 2:
            return


@contextmanager
def fresh_project(binary: str, folder: Path, patience: float = 1800) -> Iterator[Client]:
    """A started server on an empty project, under its default cap of 4 GB. The data is a second root, so it is only
    read, and several runs can share it."""
    with tempfile.TemporaryDirectory() as project:
        (Path(project) / "alidade.toml").write_text(
            f"[limits]\nseconds = {patience}\njob_after_seconds = 3600\nspill_mb = 30000\n"
        )
        client = Client(binary, Path(project), folder)
        try:
            take_turn(client, "SELECT 1", Result())
            yield client
        finally:
            client.close()


def take_turn(client: Client, sql: str, result: Result) -> None:
    """Ask Alidade once, over MCP."""
    start = time.perf_counter()
    try:
        reply = client.request("tools/call", {"name": "run_sql", "arguments": {"sql": sql}})["structuredContent"]
    except RuntimeError as problem:
        if '"code":"limit"' not in str(problem):
            raise
        return
    finally:
        result.times.append(time.perf_counter() - start)
    result.answers.append([float(value) for value in reply["rows"][0]])
    result.notes |= {note["code"]: note["message"] for note in reply.get("notes", [])}


def alidade(binary: str, folder: Path, q: Question, rounds: int) -> Result:
    with fresh_project(binary, folder) as client, watched(client.process.pid) as result:
        take_turn(client, q.alidade, result)
        if rounds and not q.once:
            settle(client.process.pid)
            while wants_more(result.times[1:], rounds):
                take_turn(client, q.alidade, result)
    return report("Alidade", q, result)


def read_through(folder: Path, q: Question) -> None:
    """Bring a question's files into the system's cache, so that no engine waits for the disk on behalf of the next."""
    files = [folder / f"{table}.parquet" for table in tables_in(q.alidade, folder)]
    for file in files or folder.glob("plots.*"):
        with file.open("rb", buffering=0) as opened:
            while opened.read(1 << 24):
                pass


def with_median_first_use(ask: Callable[[int], Result], rounds: int) -> Result:
    """ask takes the number of warm rounds. A first use that is quick varies much, so two more processes time it too."""
    result = ask(rounds)
    if result.first < QUICK:
        result.times[0] = statistics.median([result.first, ask(0).first, ask(0).first])
    return result


def report(engine: str, q: Question, result: Result) -> Result:
    figures = f"first {result.first:.3f} s, warm {result.warm:.3f} s, {result.megabytes:.0f} MB"
    print(f"{engine}: {q.name} {figures}", *result.answers[:1], *result.notes, file=sys.stderr)
    return result


def library(engine: str, folder: Path, q: Question, rounds: int, patience: float) -> Result:
    """SedonaDB, DuckDB or GeoPandas, in a new process. One that is stopped counts as if it had answered then."""
    script, *arguments = {
        "SedonaDB": ["sql_peer.py", engine, str(folder), q.sedona or q.alidade],
        "DuckDB": ["sql_peer.py", engine, str(folder), by_distance(q.duckdb or q.alidade)],
        "GeoPandas": ["questions_peer.py", str(folder), q.name],
    }[engine]
    command = [sys.executable, str(HERE / script), *arguments, str(0 if q.once else rounds), str(patience)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as peer, watched(peer.pid) as result:
        turns = [json.loads(line) for line in peer.communicate()[0].splitlines()]
    if peer.returncode not in (0, -signal.SIGALRM):
        raise RuntimeError(f"{engine} failed on {q.name}")
    result.times = [turn["seconds"] for turn in turns] or [patience]
    result.answers = [turn["answer"] for turn in turns]
    return report(engine, q, result)


def copy_trips(connection: psycopg.Connection[Any], path: Path) -> None:
    """Binary COPY along a Z-curve, as CLUSTER would leave it, with a column in metres for distances."""
    table = pyarrow.parquet.read_table(path)
    point = np.dtype([("order", "u1"), ("kind", "<u4"), ("xy", "<f8", 2)])
    xy = {name: np.frombuffer(table[name].combine_chunks().buffers()[2], point)["xy"] for name in ("geom", "dropoff")}
    xy["local"] = np.column_stack(pyproj.Transformer.from_crs(4326, LOCAL, always_xy=True).transform(*xy["geom"].T))
    cells = ((xy["geom"] - xy["geom"].min(axis=0)) * 5000).astype(np.int64)
    order = np.argsort(sum((cells[:, axis] >> bit & 1) << 2 * bit + axis for bit in range(16) for axis in range(2)))
    kinds: dict[str, Any] = {"id": ">i8", "customer": ">i8", "month": ">i8", "km": ">f8", "fare": ">f8", "tip": ">f8"}
    kinds |= dict.fromkeys(xy, point)
    rows = np.empty(
        len(order), [("count", ">i2"), *(f for n, k in kinds.items() for f in [(n + "_size", ">i4"), (n, k)])]
    )
    rows["count"] = len(kinds)
    for name in kinds:
        rows[name + "_size"] = rows.dtype[name].itemsize
        if name in xy:
            rows[name]["order"], rows[name]["kind"], rows[name]["xy"] = 1, 1, xy[name][order]
        else:
            rows[name] = table[name].to_numpy()[order]
    connection.execute(f"""CREATE UNLOGGED TABLE trips (id int8, customer int8, month int8,
        km float8, fare float8, tip float8,
        geom geometry(Point, 4326), dropoff geometry(Point, 4326), local geometry(Point, {LOCAL_SRID}))""")
    with connection.cursor().copy("COPY trips FROM STDIN (FORMAT binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + struct.pack(">ii", 0, 0))
        for start in range(0, len(rows), 10_000):
            copy.write(rows[start : start + 10_000].tobytes())
        copy.write(struct.pack(">h", -1))


def copy_shapes(connection: psycopg.Connection[Any], folder: Path, name: str, columns: str, srid: int) -> None:
    connection.execute(f"CREATE UNLOGGED TABLE {name} ({columns}, geom geometry(Geometry, {srid}))")
    connection.execute(f"ALTER TABLE {name} ALTER geom SET STORAGE EXTERNAL")
    fields = [column.split() for column in columns.split(", ")]
    table = pyarrow.parquet.read_table(folder / f"{name}.parquet", columns=[*(f[0] for f in fields), "geom"])
    with connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT binary)") as copy:
        copy.set_types([*(f[1] for f in fields), "bytea"])
        for row in zip(*table.to_pydict().values(), strict=True):
            copy.write_row(row)


@contextmanager
def loaded(folder: Path) -> Iterator[psycopg.Connection[Any]]:
    with postgis.running("shared_buffers=4GB", "maintenance_work_mem=1GB", "effective_cache_size=16GB") as connection:
        start = time.perf_counter()
        connection.execute("INSERT INTO spatial_ref_sys (srid, proj4text) VALUES (%s, %s)", (LOCAL_SRID, LOCAL))
        copy_trips(connection, folder / "trips.parquet")
        copy_shapes(connection, folder, "zones", "id int8, name text", 4326)
        copy_shapes(connection, folder, "buildings", "id int8", 4326)
        copy_shapes(connection, folder, "parcels", "id int8, village int8", 4548)
        copy_shapes(connection, folder, "plan", "zone int8", 4548)
        connection.execute(
            f"ALTER TABLE buildings ADD local geometry GENERATED ALWAYS AS (ST_Transform(geom, {LOCAL_SRID})) STORED"
        )
        for table in ["trips", "zones", "buildings", "parcels", "plan"]:
            connection.execute(
                f"CREATE INDEX ON {table} USING gist (geom); ALTER TABLE {table} SET (parallel_workers = 1)"
            )
        connection.execute("CREATE INDEX ON trips USING gist (local); CREATE INDEX ON buildings USING gist (local)")
        connection.execute("CREATE INDEX ON zones (name); CREATE INDEX ON trips USING gist (dropoff)")
        connection.execute("VACUUM ANALYZE")
        print(f"Timed apart, PostGIS took {time.perf_counter() - start:.0f} s to load and index.", flush=True)
        yield connection


def database(folder: Path, questions: list[Question], rounds: int, patience: float) -> dict[str, Result]:
    """PostGIS, on tables that it has loaded and indexed. Only the questions about first use time the loading."""
    results = {}
    with loaded(folder) as connection:
        server = int((Path(connection.info.host) / "data" / "postmaster.pid").read_text().split()[0])

        def ask(q: Question) -> Any:
            if q.once:
                extension, source = q.name.removeprefix("first_"), f"PG:host={connection.info.host} user=postgres"
                options = ["-lco", "GEOMETRY_NAME=geom", "-lco", "SPATIAL_INDEX=NONE", "-lco", "UNLOGGED=YES"]
                load = ["ogr2ogr", source, f"plots.{extension}", "-nln", f"plots_{extension}", *options]
                subprocess.run(load, cwd=folder, check=True)
            with suppress(psycopg.errors.QueryCanceled):
                return connection.execute((q.postgis or q.alidade).encode(), prepare=False).fetchone()
            return None

        connection.execute(f"SET statement_timeout = {round(1000 * patience)}")
        for q in questions:
            with watched(server) as result:
                while wants_more(result.times, 1 if q.once else 1 + rounds):
                    start = time.perf_counter()
                    answer = ask(q)
                    result.times.append(time.perf_counter() - start)
                    if answer:
                        result.answers.append([float(value) for value in answer])
            results[q.name] = report("PostGIS", q, result)
    return results
