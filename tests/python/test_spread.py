"""A load on an executor's workers leaves the tables that one process leaves."""

import json
import os
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from drivers.ducklake.lakes import BY_DAY, orders, orphans
from harness.object_server import BUCKET
from harness.trees import canonical

import stowline

DRIVER_DID_MORE = "the driver"
WAYS_TO_WRITE = [
    BY_DAY,
    pytest.param({}, marks=pytest.mark.slow),
    pytest.param({"write_disposition": "replace"}, marks=pytest.mark.slow),
]


def exports(round_number):
    """Files whose columns differ, so that no worker can know the schema."""
    return {
        "a.jsonl": orders(1, 3000, price=round_number),
        "b.jsonl": orders(2 + round_number, 20, price=1.5, user={"name": "x"}),
        "c.jsonl": orders(None, 5, price="free", tags=[[1], [2]]),
        "d.jsonl": orders(1, 15, price=None),
    }


def write_exports(warehouse, round_number=0):
    for name, records in exports(round_number).items():
        warehouse.write(f"in/{name}", records)
    return warehouse.folder / "in"


def contents(warehouse, root):
    """The rows and the types, with the root's name taken out."""
    tables = warehouse.tables().items()
    types = {name[1:]: table.types for name, table in tables if name.startswith(root)}
    rows = [canonical(row).replace(f'"{root}__', '"') for row in warehouse.trees(root)]
    return types, sorted(canonical(json.loads(row)) for row in rows)


def assert_as_one_process(warehouse, options, rounds=2, **spread):
    for number in range(rounds):
        folder = write_exports(warehouse, number)
        stowline.load(folder, table="o", **options)
        result = stowline.load(folder, table="s", **options, **spread)
    assert contents(warehouse, "s") == contents(warehouse, "o")
    return [warning for warning in result.warnings if DRIVER_DID_MORE in warning]


def into(lake):
    return {"into": lake.destination, **lake.backend.settings}


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as executor:
        yield executor


@pytest.mark.parametrize("options", WAYS_TO_WRITE)
def test_workers_write_a_lakes_files(lake, pool, options):
    assert not assert_as_one_process(lake, into(lake) | options, executor=pool)
    assert not orphans(lake) and not lake.work_files()


@pytest.mark.parametrize("name", ["lake", "warehouse", "postgres"])
@pytest.mark.slow
def test_other_loads_are_packed_by_workers_and_say_so(request, name, pool):
    warehouse = request.getfixturevalue(name)
    merge = {"write_disposition": "merge", "primary_key": "n"}
    [warning] = assert_as_one_process(warehouse, into(warehouse) | merge, executor=pool)
    assert "the driver did the rest" in warning


class Twice:
    """Runs each task twice, and answers with the first result and the second in turn."""

    def __init__(self):
        self.count = 0

    def submit(self, function, *arguments):
        self.count += 1
        future = Future()
        future.set_result([function(*arguments), function(*arguments)][self.count % 2])
        return future


@pytest.mark.slow
def test_a_task_that_runs_twice_changes_nothing(lake):
    assert not assert_as_one_process(lake, into(lake) | BY_DAY, executor=Twice(), workers=3)
    assert not orphans(lake)


def test_a_bad_record_is_placed_and_nothing_is_left(lake, pool):
    folder = write_exports(lake)
    lake.write("in/e.jsonl", '{"n": 1}\n{"n": \n')
    with pytest.raises(stowline.DataError, match=r"e\.jsonl, line 2"):
        stowline.load(folder, table="t", executor=pool, shared="shared", **into(lake))
    assert not list(Path("shared").iterdir()) and not lake.work_files()
    for _ in range(2):
        stowline.load(folder, table="t", executor=pool, rejects="bad.jsonl", **into(lake))
    assert json.loads(Path("bad.jsonl").read_text())["line"] == 2


def test_records_cannot_be_spread(lake, pool):
    with pytest.raises(stowline.UsageError, match="files"):
        stowline.load([{"n": 1}], table="t", executor=pool, **into(lake))


@pytest.fixture
def in_reach(store, warehouse, monkeypatch):
    """The bucket, which this process and its children can now reach."""
    for name in os.environ.keys() - warehouse.env.keys():
        monkeypatch.delenv(name)
    for name in warehouse.env.keys() - {"STOWLINE", "PYTHONPATH", "PYTEST_CURRENT_TEST"}:
        monkeypatch.setenv(name, warehouse.env[name])
    return store


def test_a_dask_cluster_loads_from_bucket_to_bucket_though_a_worker_dies(lake, in_reach):
    lake.backend.keep_files_in(in_reach)
    for name, records in exports(0).items():
        in_reach.objects[f"in/{name}"] = lake.write(name, records).read_bytes()
    source, options = f"s3://{BUCKET}/in/", into(lake) | BY_DAY
    stowline.load(source, table="o", **options)

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": lake.folder}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as dask,
    ):
        doomed, lock = list(dask.run(os.getpid).values()), threading.Lock()

        def kill_workers_at_their_first_final_file(name, _content):
            with lock:
                while name.startswith("lake/main/s") and doomed:
                    os.kill(doomed.pop(), signal.SIGKILL)

        in_reach.on_write = kill_workers_at_their_first_final_file
        shared = f"s3://{BUCKET}/shared"
        result = stowline.load(source, table="s", executor=dask, shared=shared, **options)
    assert not doomed and not [line for line in result.warnings if DRIVER_DID_MORE in line]
    assert contents(lake, "s") == contents(lake, "o")
    assert not [name for name in in_reach.objects if name.startswith("shared/stowline-")]


@pytest.mark.parametrize("options", WAYS_TO_WRITE)
def test_bigquery_loads_what_workers_put_in_its_bucket(
    bigquery, on_bigquery, proxy, in_reach, pool, options
):
    in_reach.on_write = lambda name, data: data and proxy.buckets.write(BUCKET, name, data)
    folder = bigquery.folder / "in"
    for day in (1, 2):
        bigquery.write(f"in/{day}.jsonl", orders(day, 3, price=day / 2 if day == 1 else day))
    spread = {"executor": pool, "shared": f"gs://{BUCKET}/shared"}
    for _ in range(2):
        result = stowline.load(folder, table="t", **spread, **options, **on_bigquery)
    assert not [line for line in result.warnings if DRIVER_DID_MORE in line]
    prices = sorted((row["price"], len(row["t__lines"])) for row in bigquery.trees())
    assert prices == sorted([(0.5, 1), (2, 1)] * (3 if options else 6))
    assert any("_stowline_export_" in uri for uri in proxy.buckets.uploaded)
