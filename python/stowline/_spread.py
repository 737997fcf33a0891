"""A load whose reading and writing is done by an executor's workers.

The program that leads it prints rounds of tasks, each a line of text. This hands them out, and
gives back the lines of their results. docs/many-machines.md describes the exchange.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from concurrent import futures
from pathlib import Path
from typing import Any

from stowline._address import handed_over
from stowline._child import Child
from stowline._options import RUN_OPTIONS, argument, flags, options_json
from stowline._result import LoadResult
from stowline._session import result_of_commit, say_how_it_ended
from stowline.errors import Interrupted, ProgramError, UsageError


def load_on(
    executor: Any,
    into: str | os.PathLike[str],
    name: str,
    options: Mapping[str, object],
    run_options: Mapping[str, object],
    *,
    workers: int | None,
    shared: str | os.PathLike[str] | None,
) -> LoadResult:
    """Loads the root table `name`, whose `options` name its files."""
    if not hasattr(executor, "submit"):
        raise UsageError(
            "executor takes a Dask client or a concurrent.futures.Executor, "
            f"not a {type(executor).__name__}"
        )
    if "\n" in name:
        raise UsageError("a table's name cannot hold a line break")
    address, variables = handed_over(into)
    own = [f"--workers={argument('workers', _width(executor) if workers is None else workers)}"]
    if shared is not None:
        own.append(f"--shared={argument('shared', shared)}")
    words = ["spread", f"--into={address}", *own, *flags(run_options, RUN_OPTIONS)]
    work_dir = run_options.get("work_dir")
    for_tasks = (
        [f"--work-dir={Path(argument('work_dir', work_dir)).absolute()}"] if work_dir else []
    )
    # Dask would otherwise answer a second try from the result of the first.
    pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
    request = argument("table", name).encode() + b"\n" + options_json(options) + b"\n"

    leader = Child(words, variables)
    try:
        leader.write(request)
        while not leader.is_reporting():
            tasks = [leader.read_answer() for _ in range(leader.read_answer())]
            leader.write(b"".join(_results(pool, tasks, for_tasks)))
    except BaseException as error:
        leader.stop()
        if isinstance(error, KeyboardInterrupt | SystemExit):
            say_how_it_ended(leader)
        raise
    return result_of_commit(leader)


def run_task(task: str, words: Sequence[str], tries: int = 3) -> bytes:
    """Runs on a worker. A task that was killed has changed nothing that counts, and runs again."""
    child = Child(["task", *words])
    try:
        child.write(task.encode() + b"\n")
        return bytes(child.finish())
    except (ProgramError, Interrupted):
        if tries == 1:
            raise
    finally:
        child.stop()
    return run_task(task, words, tries - 1)


def _width(executor: Any) -> int:
    if hasattr(executor, "nthreads"):
        return max(sum(executor.nthreads().values()), 1)
    return int(getattr(executor, "_max_workers", None) or os.cpu_count() or 1)


def _results(pool: Any, tasks: Sequence[str], words: Sequence[str]) -> list[bytes]:
    running: list[futures.Future[bytes]] = []
    try:
        running.extend(pool.submit(run_task, task, words) for task in tasks)
        return [future.result() for future in running]
    finally:
        for future in running:
            future.cancel()
