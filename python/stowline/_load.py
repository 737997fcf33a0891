"""`load`: one root table from files, records or frames."""

from __future__ import annotations

import difflib
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from stowline._arrow import is_arrow
from stowline._options import RUN_OPTIONS
from stowline._real_dlt import real_dlt_name
from stowline._result import LoadResult
from stowline._session import Session
from stowline._shortcuts import SHORTCUTS, with_shortcuts_expanded
from stowline._spread import load_on
from stowline._table import Table
from stowline._values import is_record
from stowline.errors import UsageError


def load(
    data: object,
    into: str | os.PathLike[str],
    table: str | None = None,
    *,
    executor: object = None,
    shared: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    **options: object,
) -> LoadResult:
    """Loads `data` into one root table and its nested tables, whole or not at all.

    `data` is a path or pattern, a list of those, a record, a frame, or any iterable of records,
    pages of records and frames. `into` is a DuckDB file, `ducklake:CATALOG`, `postgresql://…` or
    `bigquery://PROJECT`. `options` are a pipeline file's table options, and the command line's
    shortcuts and flags for the run, with underscores. docs/python.md lists them.

    With an `executor`, which is a Dask client or a `concurrent.futures.Executor`, its workers read
    the files. `shared` is a folder or a bucket that they all reach, and `workers` is how many tasks
    can run at once, if the executor does not tell.
    """
    if "input" in options:
        raise UsageError("input is the first argument of load, and no option")
    if not isinstance(table, str | None):
        raise UsageError(f"table takes a name, not a {type(table).__name__}")
    if kind := real_dlt_name(data):
        raise UsageError(
            f"a {kind} of the dlt package cannot be loaded, as its tables and hints would be lost. "
            "Run it with stowline.dlt, or give iter(resource) for the records alone"
        )
    run_options = {
        name: value
        for name, value in options.items()
        if name not in SHORTCUTS and name in RUN_OPTIONS
    }
    table_options = with_shortcuts_expanded(
        {name: value for name, value in options.items() if name not in run_options}
    )
    if executor is None and (shared is not None or workers is not None):
        raise UsageError("shared and workers are for a load with an executor")
    paths = _paths(data) if executor is None else _paths_for_workers(data)
    items = () if paths else _items(data)
    name = _default_name(paths) if table is None else table
    if paths:
        table_options["input"] = paths
    if executor is not None:
        return load_on(
            executor, into, name, table_options, run_options, workers=workers, shared=shared
        )

    with Session(into, **run_options) as session:
        root = _open(session, name, table_options)
        root.takes_objects_only = True
        rest = iter(() if root.already_applied else items)
        for item in rest:
            if not root.records_sent and isinstance(item, str | os.PathLike):
                # An iterator of paths, such as Path.glob's, shows what it is only now.
                session.abort()
                return load([item, *rest], into, name, shared=None, workers=None, **options)
            root.send(item)
        return session.commit()


def _paths(data: object) -> list[str]:
    given = [data] if isinstance(data, str | os.PathLike) else data
    if not isinstance(given, list | tuple) or is_record(given):
        return []
    if not given or not isinstance(given[0], str | os.PathLike):
        return []
    if not all(isinstance(path, str | os.PathLike) for path in given):
        raise UsageError("data mixes paths with other things; give either paths or records")
    paths = [os.fsdecode(path) for path in given]
    if "-" in paths:
        raise UsageError("standard input cannot be loaded from Python; give its records")
    return paths


def _paths_for_workers(data: object) -> list[str]:
    if isinstance(data, Iterator):
        first = next(data, None)
        data = [first, *data] if isinstance(first, str | os.PathLike) else []
    if paths := _paths(data):
        return paths
    raise UsageError("workers can read only files. Give paths or patterns, or leave executor out")


def _items(data: object) -> Iterable[Any]:
    if is_arrow(data) or is_record(data):
        return [data]
    if isinstance(data, list) and set(map(type, data)) == {dict}:
        # A page is quicker to send than its records.
        return [data]
    if isinstance(data, io.IOBase | bytes | bytearray):
        advice = "Give the file's path, or its records"
    elif isinstance(data, Iterable):
        return data
    elif callable(data):
        advice = "Call it, and give what it returns"
    else:
        advice = "Give paths, a frame, or a plain iterable of records"
    raise UsageError(f"data of type {type(data).__name__} cannot be loaded. {advice}")


def _default_name(paths: Sequence[str]) -> str:
    if len(paths) == 1:
        path = Path(paths[0])
        if not path.is_dir() and (path.exists() or not re.search(r"[*?[]", paths[0])):
            plain = re.sub(r"\.(gz|gzip|zst|zstd)$", "", path.name, flags=re.IGNORECASE)
            return re.sub("[.`]", "_", Path(plain).stem)
    raise UsageError("name the table with table=...; only a single file gives it a name by itself")


def _open(session: Session, name: str, options: Mapping[str, object]) -> Table:
    try:
        return session.open_table(name, options)
    except UsageError:
        # The program knows only table options, so it cannot suggest any of the others.
        others = [*RUN_OPTIONS.all(), *SHORTCUTS, "executor"]
        for given in options:
            for near in difflib.get_close_matches(given, others, 1, cutoff=0.8):
                message = f"unknown option {given}; the nearest known one is {near}"
                raise UsageError(message) from None
        raise
