"""A throwaway PostgreSQL with PostGIS, on a Unix socket, with memory enough to hold the data."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psycopg

SETTINGS = ["listen_addresses=", "shared_buffers=1GB", "work_mem=256MB", "jit=off", "fsync=off", "random_page_cost=1.1"]


@contextmanager
def running(*settings: str) -> Iterator[psycopg.Connection[Any]]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path(shutil.which("initdb") or "").parent)
    user = "postgres" if os.getuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [str(programs / "initdb"), "-D", "data", "-U", "postgres", "--auth=trust", "--no-sync", "-E", "UTF8"]
        subprocess.run(create, cwd=folder, user=user, check=True, capture_output=True)
        options = [f"--{line}" for line in [*SETTINGS, *settings]]
        command = [str(programs / "postgres"), "-D", "data", "-k", folder, *options]
        with subprocess.Popen(command, cwd=folder, user=user, stderr=subprocess.DEVNULL) as server:
            try:
                with connect(folder) as connection:
                    connection.execute("CREATE EXTENSION postgis")
                    yield connection
            finally:
                server.send_signal(signal.SIGQUIT)


def connect(folder: str) -> psycopg.Connection[Any]:
    for _ in range(100):
        with suppress(psycopg.OperationalError):
            return psycopg.connect(host=folder, user="postgres", autocommit=True)
        time.sleep(0.1)
    raise RuntimeError("PostgreSQL did not start")
