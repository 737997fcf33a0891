"""Runs local-bigquery on loopback, offline, until standard input closes.

Usage: python emulator_main.py FOLDER PROJECT. The first line of output is the port.
"""

import gc
import os
import shutil
import socket
import sys
import threading
from pathlib import Path

import duckdb
import duckdb_extensions
import emulator_books
import geography
import uvicorn
from local_bigquery import app
from local_bigquery.catalog import datasets
from local_bigquery.engine import database
from local_bigquery.jobs import load
from local_bigquery.settings import settings


def keep_duckdb_offline(extensions: Path) -> None:
    plain_connect = duckdb.connect
    fixed = {
        "extension_directory": str(extensions),
        "autoinstall_known_extensions": False,
        "threads": 1,
    }

    def connect(config=None):
        # As a start-up option, the emulator's TimeZone would make DuckDB download ICU, although
        # ICU is built in. Set afterwards, it needs nothing.
        connection = plain_connect(config=fixed)
        for name, value in (config or {}).items():
            connection.execute(f"SET GLOBAL {name} = '{value}'")
        return connection

    duckdb.connect = connect
    with connect() as connection:
        duckdb_extensions.import_extension("ducklake", con=connection)
    # Its geography functions would download the spatial extension.
    database.FUNCTIONS = [path for path in database.FUNCTIONS if path.stem != "geography"]


def keep_tables_in_memory() -> None:
    """Plain DuckDB catalogs have the same transactions as DuckLake, and are far quicker."""

    def attach(connection, project):
        connection.execute(f"ATTACH IF NOT EXISTS ':memory:' AS {database.quote(project)}")
        database._attached.add(project)

    database._attach = attach
    database.projects = lambda: list(database._attached)


def list_the_dataset_main() -> None:
    """DuckDB always has a schema `main`, so the emulator hides it, even when it has tables."""
    all_others = datasets.list_

    def list_(project, *conditions):
        found = all_others(project, *conditions)
        if database.objects(project, "main"):
            found.append(datasets.get(project, "main"))
        return sorted(found, key=lambda dataset: dataset.datasetReference.datasetId)

    datasets.list_ = list_


@app.post("/reset")
def reset() -> None:
    """Empties the emulator, far faster than a restart would."""
    with database.cursor() as cursor:
        for project in database.projects():
            cursor.execute(f"DETACH {database.quote(project)}")
        database._attached.clear()
        cursor.execute("DROP SCHEMA emulator._results CASCADE; CREATE SCHEMA emulator._results")
    emulator_books.clear()
    database.attach(settings.default_project_id)
    shutil.rmtree(settings.gcs_local_root, ignore_errors=True)


def exit_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    folder = Path(sys.argv[1])
    settings.data_dir = folder / "data"
    settings.gcs_local_root = folder / "gcs"
    settings.default_project_id = sys.argv[2]
    # DuckDB would otherwise search the path for pandas again for every bound value.
    sys.modules.setdefault("pandas", None)
    keep_duckdb_offline(folder / "extensions")
    keep_tables_in_memory()
    list_the_dataset_main()
    # It would decode Parquet's bytes as base64, which suits only the text formats.
    load._decoded = lambda expression, field: expression
    geography.register(database.connection())
    # The proxy has judged the text by then, and the emulator's rounding spoils whole numbers.
    database.connection().execute(
        "CREATE OR REPLACE MACRO bq.main.parse_json(s) AS json(s), (s, mode) AS json(s)"
    )
    emulator_books.install()
    # Or each collection would go through the thousands of classes that were just imported.
    gc.freeze()
    threading.Thread(target=exit_with_parent, daemon=True).start()

    # Only REST is served. Nothing here uses the Storage API, so gRPC gets no listener at all.
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main()
