"""What a load costs is known beforehand, can be capped, and is reported."""

import re
from datetime import date, timedelta
from typing import Any

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    BY_DAY,
    DAY_1,
    DAY_2,
    DAY_3,
    MODES,
    NEW_DATASET,
    OFFLINE,
    PARTITIONED,
    REPLACE_PARTITIONS,
    assert_orders,
    client_flags,
    order,
    queries,
    stored_trees,
    writes,
)
from drivers.bigquery.syntax import Syntax

MINIMUM = 10 * 2**20
OLD = [order(1, DAY_1, "a"), order(2, DAY_2, "b"), order(3, DAY_3, "c")]
MERGE = PARTITIONED | {"primary_key": "id", "write_disposition": "merge"}
DEEP_ORDERS = [
    {"order_id": n, "event_day": day, "lines": [{"parts": [{"serials": [{"serial": "s"}]}]}]}
    for n, day in enumerate([DAY_1, DAY_2])
]
DEEP_TABLES = ["orders", "orders__lines", "orders__lines__parts", "orders__lines__parts__serials"]


def statements(report: dict[str, Any], action: str) -> list[dict[str, Any]]:
    """Those on data tables."""
    chosen = [each for each in report["statements"] if each["action"] == action]
    return [each for each in chosen if not each["table"].startswith("_")]


def day_deletes(dataset: str) -> list[str]:
    days = "('2026-10-01', '2026-10-02')"
    return sorted(f"DELETE FROM {dataset}.`{t}` WHERE event_day IN {days};" for t in DEEP_TABLES)


def test_replacing_days_is_planned_with_no_account(
    bigquery: Warehouse, proxy: Proxy, syntax: Syntax
) -> None:
    bigquery.write("orders.jsonl", DEEP_ORDERS)
    # A named key that is missing is an error with no fallback, so any use of an account fails.
    bigquery.env["GOOGLE_APPLICATION_CREDENTIALS"] = str(bigquery.folder / "missing.json")
    command = "load orders.jsonl --into bigquery://my-project --dataset shop"
    command += " --replace-partitions event_day --dry-run --offline"
    bigquery.run(*command.split(), *client_flags(bigquery))
    assert proxy.log == []

    result = bigquery.run(*command.split())
    lines = result.stdout.splitlines()
    assert lines.count("BEGIN TRANSACTION;") == lines.count("COMMIT TRANSACTION;") == 1
    deletes = [n for n, line in enumerate(lines) if line.startswith("DELETE")]
    assert sorted(lines[n] for n in deletes) == day_deletes("`my-project`.`shop`")
    assert lines.index("BEGIN TRANSACTION;") < deletes[0]
    assert deletes[-1] < lines.index("COMMIT TRANSACTION;")
    assert all(lines[n - 1].startswith("-- free: ") for n in deletes)
    assert "_dlt_root_id" not in result.stdout
    assert re.search(r"would bill about \d+ MiB, \$0\.\d+", result.stdout)
    script = lines[lines.index("SQL:") + 1 : lines.index("COMMIT TRANSACTION;") + 1]
    assert syntax.error_in("\n".join(script)) is None
    assert bigquery.work_files() == []


@pytest.mark.parametrize(
    ("columns", "value", "cost", "why"),
    [
        ({"day": {"partition": True}}, DAY_1, "free", "DATE"),
        ({"day": {"partition": True}, "id": {"cluster": True}}, DAY_1, "pruned", "clustered"),
        ({"day": {"partition": "month"}}, DAY_1, "pruned", "DATE"),
        ({"day": {"partition": True}}, f"{DAY_1}T08:00:00Z", "pruned", "DATE"),
        ({"day": {"partition": "hour"}}, f"{DAY_1}T08:00:00Z", "pruned", "DATE"),
        ({"day": {"partition": {"start": 0, "end": 9, "interval": 1}}}, 3, "pruned", "DATE"),
        ({"day": {"partition": True, "data_type": "date"}}, None, "pruned", "null"),
    ],
    ids=["days", "clustered", "months", "timestamp days", "hours", "integers", "null"],
)
def test_only_days_of_a_date_column_on_an_unclustered_table_are_free(
    bigquery: Warehouse, columns: dict[str, Any], value: Any, cost: str, why: str
) -> None:
    options = {"columns": columns} | REPLACE_PARTITIONS
    report = bigquery.load([order(1, value)], options, flags=OFFLINE).report
    (delete,), (insert,) = statements(report, "delete"), statements(report, "insert")
    assert (delete["cost"], delete["bytes_estimated"] == 0) == (cost, cost == "free")
    assert why in delete["reason"]
    condition = re.sub(r"'[^']*'", "", delete["sql"].partition(" WHERE ")[2])
    assert set(re.findall(r"\b[a-z_]+\b", condition)) == {"day"}
    assert not re.search(r"SELECT|\w\(", condition)
    assert (insert["cost"], insert["bytes_estimated"]) == ("billed", MINIMUM)


def test_days_of_an_unpartitioned_table_are_a_full_scan(bigquery: Warehouse) -> None:
    bigquery.load([order(1, DAY_1)])
    result = bigquery.load([order(2, DAY_1)], BY_DAY, flags=["--dry-run"])
    (delete,) = statements(result.report, "delete")
    assert delete["cost"] == "scan"
    assert "not partitioned" in delete["reason"]


def test_a_scope_on_every_table_gives_free_deletes(bigquery: Warehouse, proxy: Proxy) -> None:
    """The form of dlt's example of replacing daily partitions."""
    columns = {"event_day": {"data_type": "date", "partition": True, "nullable": False}}
    scope = {"disposition": "merge", "strategy": "delete-insert"}
    scope["destination_scope"] = "event_day IN {days}"
    nested = {"columns": columns, "write_disposition": scope}
    options = {
        "columns": columns,
        "write_disposition": scope | {"extra_placeholders": {"days": {"distinct": "event_day"}}},
        "nested_hints": dict.fromkeys(["lines", "lines.parts", "lines.parts.serials"], nested),
        "propagate": ["event_day"],
        "root_key": False,
        "require_partition_filter": True,
    }
    bigquery.load([*DEEP_ORDERS, DEEP_ORDERS[0] | {"event_day": DAY_3}], options, table="orders")
    report = bigquery.load(DEEP_ORDERS, options, table="orders").report
    deletes = statements(report, "delete")
    assert sorted(each["sql"] for each in deletes) == day_deletes(f"`{proxy.project}`.`main`")
    assert {(each["cost"], each["bytes_billed"]) for each in deletes} == {("free", 0)}
    assert not any("_dlt_root_id" in sql for sql in queries(proxy))
    assert {name: len(t.rows) for name, t in bigquery.tables().items()} == dict.fromkeys(
        DEEP_TABLES, 3
    )


@pytest.mark.parametrize("strategy", ["delete-insert", "upsert", "replace-partitions"])
def test_a_merge_by_key_touches_only_the_partitions_of_its_keys(
    bigquery: Warehouse, proxy: Proxy, strategy: str
) -> None:
    options = MERGE | {"write_disposition": {"strategy": strategy}, "propagate": ["day"]}
    options["nested_hints"] = {"lines": PARTITIONED}
    options["require_partition_filter"] = True
    bigquery.load([each | {"wide": "x"} for each in OLD], options)
    before = len(proxy.log)
    moved = order(1, "2026-10-04", "moved", wide="y")
    report = bigquery.load([moved], options).report
    assert_orders(bigquery, [moved, *(each | {"wide": "x"} for each in OLD[1:])])

    look_up, transaction = queries(proxy, before)
    assert look_up.startswith("SELECT DISTINCT")
    assert not re.search(r"wide|_dlt_|\*", look_up)
    assert DAY_2 not in transaction and DAY_3 not in transaction
    changes = statements(report, "delete") + statements(report, "update")
    assert {each["table"] for each in changes if DAY_1 in each["sql"]} == {"t", "t__lines"}
    assert {each["cost"] for each in changes} <= {"pruned", "free"}


@pytest.mark.parametrize("mode", MODES)
def test_a_dry_run_writes_and_bills_nothing(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    bigquery.backend.settings["commit"] = mode
    bigquery.dataset = NEW_DATASET
    options = MERGE if mode == "atomic" else BY_DAY
    assert bigquery.load(OLD, options, flags=["--dry-run"]).report["status"] == "planned"
    assert writes(proxy) == []

    bigquery.load(OLD, options)
    before = len(proxy.log)
    report = bigquery.load([order(1, DAY_2, "z", new=1)], options, flags=["--dry-run"]).report
    assert writes(proxy, before) == []
    assert all(each["cost"] and each["bytes_billed"] is None for each in report["statements"])
    bill = report["bill"]
    assert bill["is_estimate"] and not bill["is_lower_bound"]
    assert bill["bytes"] == sum(each["bytes_estimated"] for each in report["statements"])
    assert bill["dollars"] == pytest.approx(bill["bytes"] / 2**40 * 6.25)
    assert (bill["bytes"] == 0) == (mode == "free")
    assert any(each.sql for each in proxy.log[before:]) == (mode == "atomic")


def test_staged_bytes_are_logical_sizes_found_locally(bigquery: Warehouse) -> None:
    # Parquet shrinks these rows to almost nothing, and BigQuery bills them in full.
    records = [{"text": "x" * 2**20}] * 12
    (insert,) = statements(bigquery.load(records, flags=OFFLINE).report, "insert")
    assert insert["bytes_estimated"] == 13 * 2**20


def test_stored_bytes_come_from_a_dry_run_and_are_pruned(bigquery: Warehouse) -> None:
    options = {"columns": {"day": {"partition": "month"}}} | REPLACE_PARTITIONS
    bigquery.load([order(1, DAY_1, note="x")], options)
    bigquery.sql(f"UPDATE t SET note = REPEAT('x', {12 * 2**20}) WHERE TRUE")
    for day, size in ((DAY_2, 13 * 2**20), ("2026-11-01", MINIMUM)):
        report = bigquery.load([order(2, day)], options, flags=["--dry-run"]).report
        assert statements(report, "delete")[0]["bytes_estimated"] == size
    assert bigquery.load([order(2, DAY_2)], options, flags=OFFLINE).report["bill"]["is_lower_bound"]


def billed_by_jobs(proxy: Proxy, since: int) -> int:
    jobs = [job for job in proxy.jobs[since:] if job.kind == "query"]
    return sum(int(job.statistics["query"]["totalBytesBilled"]) for job in jobs)


def test_the_cap_covers_look_ups_and_the_report_gives_the_bill(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.load(OLD, MERGE)
    new = [order(1, DAY_2, "z")]
    planned = bigquery.load(new, MERGE, flags=["--dry-run"]).report
    estimate = planned["bill"]["bytes"]
    assert statements(planned, "select")[0]["bytes_estimated"] >= MINIMUM

    before, snapshot = len(proxy.log), bigquery.snapshot()
    refused = bigquery.load(new, MERGE, flags=["--max-bytes-billed", "1MB"], status=1)
    assert "--max-bytes-billed" in refused.stderr
    assert writes(proxy, before) == []
    widened = [new[0] | {"added": 1}]
    bigquery.load(widened, MERGE, flags=["--max-bytes-billed", str(estimate - 1)], status=1)
    assert bigquery.snapshot() == snapshot

    jobs = len(proxy.jobs)
    report = bigquery.load(new, MERGE, flags=["--max-bytes-billed", str(estimate)]).report
    assert 0 < report["bill"]["bytes"] == billed_by_jobs(proxy, jobs) <= estimate
    assert report["bill"]["bytes"] == sum(s["bytes_billed"] or 0 for s in report["statements"])
    assert not report["bill"]["is_estimate"]
    for job in proxy.jobs[jobs:]:
        assert not job.sql or int(job.configuration["query"]["maximumBytesBilled"]) <= estimate


def test_a_cap_of_zero_lets_only_a_free_load_through(bigquery: Warehouse, proxy: Proxy) -> None:
    cap = ["--max-bytes-billed", "0"]
    bigquery.load(OLD, BY_DAY, flags=cap, status=1)
    assert writes(proxy) == []
    bigquery.backend.settings["commit"] = "free"
    bigquery.load(OLD, BY_DAY, flags=cap)
    assert_orders(bigquery, OLD)


def test_the_summary_gives_the_bytes_billed(bigquery: Warehouse, proxy: Proxy) -> None:
    bigquery.write("t.jsonl", OLD)
    result = bigquery.run(
        "load", "t.jsonl", "--into", bigquery.destination, *client_flags(bigquery)
    )
    assert f"BigQuery billed {billed_by_jobs(proxy, 0) // 2**20} MiB, $" in result.stderr


def days(count: int) -> list[dict[str, Any]]:
    return [{"day": str(date(2000, 1, 1) + timedelta(n))} for n in range(count)]


LONG_SCOPE = {"strategy": "delete-insert", "destination_scope": "tag IN {tags}"}
LONG_SCOPE["extra_placeholders"] = {"tags": {"distinct": "tag"}}


@pytest.mark.parametrize(
    ("records", "options", "limit"),
    [
        ([{f"list{n}": [1] for n in range(100)}], {}, "allows 100"),
        (days(4_001), BY_DAY, "4,000"),
        (days(4_001), PARTITIONED, "4,000"),
        ([{"tag": f"{n:02000}"} for n in range(600)], {"write_disposition": LONG_SCOPE}, "1 MB"),
    ],
    ids=["tables", "partitions replaced", "partitions appended to", "SQL"],
)
def test_more_than_a_transaction_allows_is_refused_beforehand(
    bigquery: Warehouse, proxy: Proxy, records: list[Any], options: dict[str, Any], limit: str
) -> None:
    assert limit in bigquery.load(records, options, flags=OFFLINE, status=1).stderr
    assert limit in bigquery.load(records, options, status=1).stderr
    assert writes(proxy) == []


def test_as_many_partitions_as_allowed_are_planned(bigquery: Warehouse) -> None:
    assert bigquery.load(days(4_000), BY_DAY, flags=OFFLINE).report["status"] == "planned"


def test_bookkeeping_reads_no_data_table(bigquery: Warehouse, proxy: Proxy) -> None:
    options = PARTITIONED | {"incremental": {"cursor_path": "id"}}
    bigquery.load(OLD[:2], options, trx_id="one")
    bigquery.load(OLD, options, trx_id="two")
    before = len(proxy.log)
    assert bigquery.load(OLD, options, trx_id="two").report["status"] == "already_applied"
    bigquery.run("status", bigquery.destination, *client_flags(bigquery))
    assert writes(proxy, before) == []
    assert len(stored_trees(bigquery)) == 3

    for sql in queries(proxy):
        assert "INFORMATION_SCHEMA" not in sql
        assert not re.search(r"(FROM|JOIN|UPDATE|MERGE|USING) \S+\.`t(__lines)?`", sql)
    listed = {each.request.path.split("/")[-2] for each in proxy.log if "data.list" in each.kind}
    assert listed and all(name.startswith(("_stowline", "_dlt")) for name in listed)


def test_a_dry_run_prices_the_count_for_max_deleted(bigquery: Warehouse) -> None:
    bigquery.load(OLD, MERGE)
    plain, guarded = (
        bigquery.load(OLD, MERGE | limit, flags=["--dry-run"]).report
        for limit in ({}, {"max_deleted": 0})
    )
    assert len(guarded["statements"]) > len(plain["statements"])
    assert "counts rows for max_deleted" in str(guarded["statements"])
    assert guarded["bill"]["bytes"] >= plain["bill"]["bytes"] + MINIMUM
