"""A load that is killed or interrupted leaves all old or all new tables, and a rerun is safe.

`STOWLINE_KILLS=200 pytest tests/test_kill.py -s` tries more moments, and prints where they fell.
"""

import os
import random
import shutil
import signal
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pytest
from background import start
from harness.duckdb_backend import DuckDbBackend
from harness.trees import build_trees
from harness.warehouse import TIMEOUT_SECONDS, Warehouse

KILLS = int(os.environ.get("STOWLINE_KILLS", 9))
ROWS = 600
DATABASE = "warehouse.duckdb"
RUN = ("run", "pipeline.json", "--trx-id", "disturbed")
TABLES: dict[str, dict[str, Any]] = {
    "orders": {"write_disposition": "merge", "primary_key": "id"},
    "visits": {
        "write_disposition": {"disposition": "merge", "strategy": "replace-partitions"},
        "columns": {"day": {"data_type": "date", "partition": True}},
    },
    "prices": {"write_disposition": "replace"},
    # A plain append doubles if it lands twice; a cursor loses rows if it lands without them.
    "clicks": {},
    "events": {"incremental": {"cursor_path": "id"}},
}


@dataclass
class Scenario:
    """A load and the warehouse that it starts from, in `folder`, and how it goes undisturbed."""

    program: Path
    folder: Path
    old: dict[str, Any]
    new: dict[str, Any]
    seconds: float


def open_warehouse(program: Path, folder: Path) -> Warehouse:
    return Warehouse(program, folder, DuckDbBackend(folder / DATABASE))


def write_load(warehouse: Warehouse, generation: int) -> None:
    """Each generation overlaps half of the one before, and brings a new column."""
    first = generation * ROWS // 2
    records = [
        {
            "id": number,
            "day": f"2026-03-{1 + number * 4 // ROWS:02}",
            f"since_{generation}": True,
            "lines": [{"parts": [{"serials": [generation, number]}]}],
        }
        for number in range(first, first + ROWS)
    ]
    warehouse.write("input.jsonl", records)
    tables = {name: {"input": "input.jsonl", **options} for name, options in TABLES.items()}
    # A relative destination, so that the folder can be copied.
    warehouse.write("pipeline.json", [{"destination": DATABASE, "tables": tables}])


def contents(warehouse: Warehouse) -> dict[str, Any]:
    """All that two runs of one load must have in common."""
    tables = warehouse.backend.read(warehouse.dataset)
    return {
        "columns": {name: table.types for name, table in tables.items()},
        "counts": {name: len(table.rows) for name, table in tables.items()},
        "rows": {root: build_trees(tables, root) for root in TABLES},
    }


def rehearse(program: Path, folder: Path, *, first_load: bool) -> Scenario:
    before = open_warehouse(program, folder / "before")
    if not first_load:
        write_load(before, generation=0)
        before.run("run", "pipeline.json")
    write_load(before, generation=1)
    after = open_warehouse(program, shutil.copytree(before.folder, folder / "after"))
    began = time.monotonic()
    after.run(*RUN)
    seconds = time.monotonic() - began
    return Scenario(program, before.folder, contents(before), contents(after), seconds)


@pytest.fixture(scope="module")
def later_load(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Scenario:
    return rehearse(program, tmp_path_factory.mktemp("later"), first_load=False)


def moments(count: int, seed: int) -> list[float]:
    """One fraction from each of `count` equal stretches of a run, so that none is left out."""
    rng = random.Random(seed)
    return [(stretch + rng.random()) / count for stretch in range(count)]


def disturb(scenario: Scenario, folder: Path, how: signal.Signals, count: int) -> Counter[int]:
    """Signals the load at `count` moments, recovers each time, and returns the exit statuses."""
    assert scenario.old != scenario.new
    statuses: Counter[int] = Counter()
    for attempt, fraction in enumerate(moments(count, seed=how)):
        copy = shutil.copytree(scenario.folder, folder / str(attempt))
        warehouse = open_warehouse(scenario.program, copy)
        with start(warehouse, *RUN) as load:
            load.ends_within(fraction * scenario.seconds)
            load.process.send_signal(how)
            status = load.finish().status
        statuses[status] += 1

        left = contents(warehouse)
        state = "new" if left == scenario.new else "old" if left == scenario.old else "torn"
        recovery = ("rerun", "wipe", "resume")[attempt % 3]
        print(f"{how.name} at {fraction:.3f}: exit {status}, {state} tables, then {recovery}")
        assert state != "torn", left["counts"]
        assert status != 0 or state == "new"

        if recovery == "wipe" and warehouse.state_home.exists():
            shutil.rmtree(warehouse.state_home)
        rerun = warehouse.run(*RUN, "--json").report
        assert rerun["status"] == ("already_applied" if state == "new" else "loaded")
        if recovery == "resume":
            # Whatever the dead run left pending has landed by now, and must not land again.
            warehouse.run("resume", "--force")
        recovered = contents(warehouse) == scenario.new
        assert recovered, "the rerun's tables differ from those of an undisturbed run"
        shutil.rmtree(copy)
    return statuses


def test_kill_during_a_later_load(later_load: Scenario, tmp_path: Path) -> None:
    statuses = disturb(later_load, tmp_path, signal.SIGKILL, KILLS)
    assert statuses.keys() - {0} == {-signal.SIGKILL}


def test_kill_during_the_load_that_creates_the_file(program: Path, tmp_path: Path) -> None:
    first_load = rehearse(program, tmp_path, first_load=True)
    statuses = disturb(first_load, tmp_path, signal.SIGKILL, KILLS // 3)
    assert statuses.keys() - {0} == {-signal.SIGKILL}


def test_ctrl_c_during_a_load(later_load: Scenario, tmp_path: Path) -> None:
    statuses = disturb(later_load, tmp_path, signal.SIGINT, KILLS // 3)
    # Before the program has its handler the signal itself ends it, which a shell shows as 130.
    assert statuses.keys() <= {0, 130, -signal.SIGINT}
    assert statuses.keys() != {0}


def test_ctrl_c_while_waiting_on_standard_input(warehouse: Warehouse) -> None:
    warehouse.load([{"id": -1, "tags": ["kept"]}])
    before = warehouse.snapshot()
    into = ("--into", warehouse.destination, "--table", "t", "--mode", "replace")
    with start(warehouse, "load", "-", *into) as load:
        load.feed()
        assert not load.ends_within(0.2)
        load.process.send_signal(signal.SIGINT)
        # The input stays open, so only the signal can end the wait.
        assert load.process.wait(TIMEOUT_SECONDS) == 130
    assert warehouse.snapshot() == before
    assert warehouse.work_files() == []


def test_ctrl_c_while_waiting_for_the_lock(warehouse: Warehouse) -> None:
    warehouse.load([{"id": -1}])
    before = warehouse.snapshot()
    into = ("--into", warehouse.destination, "--table", "t", "--lock-timeout", "3600")
    with start(warehouse, "load", "-", *into) as load:
        load.feed()
        with duckdb.connect(warehouse.destination):
            load.end_input()
            assert not load.ends_within(0.5)
            load.process.send_signal(signal.SIGINT)
            assert load.finish().status == 130
    assert warehouse.snapshot() == before
