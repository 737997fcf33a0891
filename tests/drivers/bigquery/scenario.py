"""Orders with nested lines, and the questions that tests ask about how they were loaded."""

import contextlib
from collections.abc import Iterator
from typing import Any

from background import Background, start
from harness.backend import Row
from harness.trees import assert_same_rows, build_trees
from harness.warehouse import Warehouse

from drivers.bigquery.faults import Exchange
from drivers.bigquery.messages import Json, TableName
from drivers.bigquery.proxy import Proxy

MODES = ("atomic", "free")
DAY_1, DAY_2, DAY_3 = "2026-10-01", "2026-10-02", "2026-10-03"
PARTITIONED = {"columns": {"day": {"partition": True}}}
REPLACE_PARTITIONS = {"write_disposition": {"strategy": "replace-partitions"}}
BY_DAY = PARTITIONED | REPLACE_PARTITIONS
REPLACE = {"write_disposition": "replace"}
RECREATE = {"write_disposition": {"disposition": "replace", "recreate": True}}
OFFLINE = ["--dry-run", "--offline"]
# The emulator always has the default dataset, `main`.
NEW_DATASET = "shop"
CHUNK = 256 * 1024
BOOK = "_stowline_root_t"
STAGING = "_stowline_staging_"


def order(number: int, day: str | None, *skus: str, **fields: Any) -> Row:
    lines = {"lines": [{"sku": sku} for sku in skus]} if skus else {}
    return {"id": number, "day": day, **lines, **fields}


# Replacing the days of NEW keeps only the first of OLD, and leaves the third day with no lines.
OLD = [order(1, DAY_1, "kept"), order(2, DAY_2, "old", "older"), order(3, DAY_3, "old")]
NEW = [order(4, DAY_2, "new", "newer"), order(5, DAY_3)]


def assert_orders(warehouse: Warehouse, orders: list[Row], lines_have_day: bool = True) -> None:
    """The table `t` and its lines hold just these orders, with no orphan."""
    trees = []
    for each in orders:
        tree = {name: value for name, value in each.items() if name != "lines"}
        if "lines" in each:
            copied = {"day": each["day"]} if lines_have_day else {}
            tree["t__lines"] = [line | copied for line in each["lines"]]
        trees.append(tree)
    assert_same_rows(stored_trees(warehouse), trees)


def stored_trees(warehouse: Warehouse) -> list[Row]:
    """As `Warehouse.trees`, which is slower because it reads the bookkeeping too."""
    backend, dataset = warehouse.backend, warehouse.dataset
    names = [name for name in backend.table_names(dataset) if not name.startswith("_")]
    return build_trees({name: backend.read_table(dataset, name) for name in names}, "t")


def receipts(warehouse: Warehouse) -> list[str]:
    """The trx id of each receipt."""
    table = warehouse.backend.read_table(warehouse.dataset, "_stowline_receipts")
    return sorted(row["trx_id"] for row in table.rows)


def staging_tables(warehouse: Warehouse) -> list[str]:
    return [n for n in warehouse.backend.table_names(warehouse.dataset) if n.startswith(STAGING)]


def resource(warehouse: Warehouse, table: str = "t") -> Json:
    return warehouse.backend.table(warehouse.dataset, table)


def fields(warehouse: Warehouse, table: str = "t") -> dict[str, Json]:
    return {field["name"]: field for field in resource(warehouse, table)["schema"]["fields"]}


def table_path(warehouse: Warehouse, table: str) -> str:
    return TableName(warehouse.backend.project, warehouse.dataset, table).path


def client_settings(warehouse: Warehouse) -> Json:
    return warehouse.backend.settings["bigquery"]


def client_flags(warehouse: Warehouse) -> list[str]:
    """The client's settings, for a command that takes no pipeline file."""
    return [f"--{k.replace('_', '-')}={v}" for k, v in client_settings(warehouse).items()]


def queries(proxy: Proxy, since: int = 0) -> list[str]:
    """The SQL that was run, dry runs aside, after the first `since` exchanges."""
    return [each.sql for each in proxy.log[since:] if each.starts_job and each.sql]


def job_target(exchange: Exchange, kind: str) -> str:
    """The table that a load or copy job writes, or nothing if the exchange starts no such job."""
    settings = (exchange.job or {}).get("configuration", {}).get(kind)
    return settings["destinationTable"]["tableId"] if settings else ""


def begins_entry(exchange: Exchange) -> bool:
    """Whether it is the job by which a free load takes its turn."""
    job_id = (exchange.job or {}).get("jobReference", {}).get("jobId", "")
    return job_id.startswith("stowline_book_")


def writes(proxy: Proxy, since: int = 0) -> list[Exchange]:
    """The exchanges that can change or bill anything."""
    return [
        each
        for each in proxy.log[since:]
        if each.request.method != "GET"
        and each.kind != "token"
        and (each.kind != "jobs.insert" or each.starts_job)
    ]


@contextlib.contextmanager
def start_load(
    warehouse: Warehouse, records: list[Row], options: Json, trx_id: str
) -> Iterator[Background]:
    """A load of `t` beside the test, with a work folder of its own, as on another machine."""
    warehouse.write("rival.jsonl", records)
    pipeline = warehouse.write_pipeline({"t": {"input": "rival.jsonl", **options}}, "rival.json")
    flags = ["--json", "--trx-id", trx_id, "--work-dir", "rival-work"]
    with start(warehouse, "run", pipeline, *flags) as running:
        yield running
