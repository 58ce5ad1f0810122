"""Answers SQL with SedonaDB or DuckDB, in a process of its own: ENGINE FOLDER SQL ROUNDS PATIENCE.

Imports and connecting are not timed. Opening the files is part of the first turn.
"""

import importlib
import os
import sys
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from questions import tables_in
from turns import take_turns


def duckdb_asker(sql: str) -> Callable[[], Any]:
    import duckdb

    settings = {"autoinstall_known_extensions": False, "memory_limit": "12GB", "preserve_insertion_order": False}
    connection = duckdb.connect(config={**settings})  # type: ignore[dict-item, unused-ignore]
    extension = files("duckdb_extension_spatial") / "extensions" / f"v{duckdb.__version__}" / "spatial.duckdb_extension"
    connection.load_extension(str(extension))
    connection.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
    unopened = tables_in(sql, Path())

    def ask() -> Any:
        while unopened:
            table = unopened.pop()
            connection.execute(f"CREATE VIEW {table} AS FROM '{table}.parquet'")
        return connection.execute(sql).fetchone()

    return ask


def sedona_asker(sql: str) -> Callable[[], Any]:
    import sedonadb

    # It would import these in the middle of a query.
    for module in ["geoarrow.pyarrow", "pyproj", "pyogrio", "sedonadb.datasource"]:
        importlib.import_module(module)
    connection = sedonadb.connect()
    # Without a limit it never spills.
    connection.options.memory_limit = "unlimited"
    connection.sql("SELECT 1").to_arrow_table()
    unopened = tables_in(sql, Path())
    others = [extension for extension in ("shp", "gpkg") if f"plots_{extension}" in sql]

    def ask() -> Any:
        while unopened:
            table = unopened.pop()
            connection.read_parquet(f"{table}.parquet").to_view(table)
        while others:
            extension = others.pop()
            connection.read_pyogrio(Path(f"plots.{extension}").resolve()).to_view(f"plots_{extension}")
        return [column[0].as_py() for column in connection.sql(sql).to_arrow_table().columns]

    return ask


if __name__ == "__main__":
    engine, folder, sql, rounds, patience = sys.argv[1:]
    os.chdir(folder)
    take_turns({"DuckDB": duckdb_asker, "SedonaDB": sedona_asker}[engine](sql), int(rounds), float(patience))
