"""Jobs that fail for good or late, and free loads that meet another paying project."""

import json
import re
from datetime import date, timedelta
from urllib.parse import unquote

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.faults import Exchange, Match
from drivers.bigquery.messages import project_path
from drivers.bigquery.outages import copies_to, is_transaction, load_into_outage
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    BOOK,
    BY_DAY,
    DAY_1,
    DAY_2,
    NEW,
    OFFLINE,
    OLD,
    PARTITIONED,
    RECREATE,
    assert_orders,
    begins_entry,
    job_target,
    order,
    receipts,
    resource,
    staging_tables,
    start_load,
    stored_trees,
)

pytestmark = pytest.mark.slow

MIB = 2**20


def load_under_another_project(free: Warehouse, trx_id: str, status: int) -> str:
    """Gives its messages."""
    free.write("other.jsonl", NEW)
    table = {f"{free.backend.project}.{free.dataset}.t": {"input": "other.jsonl", **PARTITIONED}}
    pipeline = json.loads(free.write_pipeline(table, "other.json").read_text())
    free.write("other.json", json.dumps(pipeline | {"destination": "bigquery://other-project"}))
    return free.run("run", "other.json", "--trx-id", trx_id, status=status).stderr


def test_another_project_does_not_repeat_the_jobs_of_a_stopped_free_load(
    free: Warehouse, proxy: Proxy
) -> None:
    free.load(OLD, BY_DAY)
    load_into_outage(free, proxy, copies_to("t"), takes_effect=True, options=PARTITIONED)
    assert f"bigquery://{proxy.project}" in load_under_another_project(free, "new", status=1)
    free.load(NEW, PARTITIONED, trx_id="new")
    assert_orders(free, OLD + NEW)


def test_free_loads_of_two_projects_do_not_both_get_the_turn(free: Warehouse, proxy: Proxy) -> None:
    hold = proxy.faults.hold(
        match=lambda each: begins_entry(each) or job_target(each, "load") == "_stowline_journal"
    )
    with start_load(free, NEW, PARTITIONED, "new") as first:
        hold.wait()
        assert proxy.project in load_under_another_project(free, "new", status=1)
        hold.release()
        assert first.finish().status == 0
    assert_orders(free, NEW, lines_have_day=False)


def test_an_entry_of_the_first_release_is_finished_only_by_its_own_project(
    free: Warehouse, proxy: Proxy
) -> None:
    free.load(OLD, BY_DAY, trx_id="old")
    load_into_outage(free, proxy, copies_to("t"), takes_effect=True, options=PARTITIONED)
    ((load_id, text),) = free.sql(f"SELECT load_id, operations FROM {BOOK} WHERE operations != ''")
    operations = {key: json.loads(text)[key] for key in ("tables", "records", "staging")}
    later = re.compile(f"{BOOK}|_stowline_history")
    operations["records"] = [r for r in operations["records"] if not later.search(r["table"])]
    free.sql(f"DROP TABLE {BOOK}")
    free.sql(
        f"UPDATE _stowline_journal SET load_id = '{load_id}', receipts_before = 1,"
        f" operations = '{json.dumps(operations)}', format_version = 1, turn = 7 WHERE TRUE"
    )
    assert "another paying project" in free.load(NEW, PARTITIONED, trx_id="new", status=1).stderr

    (missing,) = [e for e in proxy.log if e.kind == "jobs.get" and e.status == 404]
    job = {
        "jobReference": {"jobId": unquote(missing.request.path.rpartition("/")[2])},
        "configuration": {"query": {"query": "SELECT 1", "useLegacySql": False}},
    }
    proxy.call("POST", f"{project_path(proxy.project)}/jobs", job)
    assert free.load(NEW, PARTITIONED, trx_id="new").report["status"] == "already_applied"
    assert_orders(free, OLD + NEW)


def test_partitions_are_copied_side_by_side_and_within_the_rate(
    free: Warehouse, proxy: Proxy
) -> None:
    days = [order(n, str(date(2026, 10, 1) + timedelta(n))) for n in range(5)]
    free.load(days[:1], BY_DAY)
    proxy.partition_changes.most, proxy.partition_changes.seconds = 3, 1
    first = proxy.faults.hold(match=copies_to("t"), at="running")
    last = proxy.faults.hold(nth=len(days), match=copies_to("t"))
    last.release()
    with start_load(free, days, BY_DAY, "days") as running:
        first.wait()
        last.wait()
        first.release()
        assert running.finish().status == 0
    assert_orders(free, days)


def fills_a_new_table(exchange: Exchange) -> bool:
    return "SELECT" in exchange.sql and exchange.starts_job and not exchange.is_transaction


def test_recreate_builds_every_new_table_before_it_touches_an_old_one(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.load(OLD, BY_DAY | {"description": "Old"})
    by_month = RECREATE | {"columns": {"day": {"partition": "month"}}}
    proxy.faults.fail("refused", nth=2, match=fills_a_new_table)
    assert "Quota exceeded" in bigquery.load(NEW, by_month, status=3).stderr
    assert_orders(bigquery, OLD)
    assert not staging_tables(bigquery)

    bigquery.load(NEW, by_month)
    assert_orders(bigquery, NEW, lines_have_day=False)
    assert resource(bigquery)["timePartitioning"]["type"] == "MONTH"
    assert not resource(bigquery).get("expirationTime")


@pytest.mark.parametrize("stalls_at", [fills_a_new_table, copies_to("t")], ids=["filling", "copy"])
def test_a_recreate_that_was_overtaken_leaves_the_later_rows(
    bigquery: Warehouse, proxy: Proxy, stalls_at: Match
) -> None:
    bigquery.load([order(1, DAY_1)])
    hold = proxy.faults.hold(match=stalls_at)
    with start_load(bigquery, [order(2, DAY_1)], RECREATE | PARTITIONED, "same") as slower:
        hold.wait()
        bigquery.load([order(2, DAY_1)], RECREATE | PARTITIONED, trx_id="same")
        bigquery.load([order(3, DAY_2)])
        hold.release()
        assert slower.finish().report["status"] == "already_applied"
    assert_orders(bigquery, [order(2, DAY_1), order(3, DAY_2)])


def test_a_recreate_that_fails_after_its_copies_is_no_refusal_and_leaves_no_cursor(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    cursor = {"incremental": {"cursor_path": "id"}}
    bigquery.load([{"id": 1}, {"id": 2}], cursor)
    proxy.faults.fail("late_conflict", match=is_transaction, onward=True)
    result = bigquery.load([{"id": 0}], RECREATE, flags=["--max-bytes-billed", "35MiB"], status=3)
    assert "already be written" in result.stderr
    proxy.faults.heal()
    bigquery.load([{"id": 1}, {"id": 2}], cursor)
    assert sorted(row["id"] for row in stored_trees(bigquery)) == [0, 1, 2]


def test_a_free_replace_clears_a_cursor_and_gets_past_an_entry_whose_table_is_gone(
    free: Warehouse, proxy: Proxy
) -> None:
    cursor, replace = {"incremental": {"cursor_path": "id"}}, {"write_disposition": "replace"}
    free.backend.settings["commit"] = "atomic"
    free.load(OLD, cursor)
    free.backend.settings["commit"] = "free"
    load_into_outage(free, proxy, copies_to("t"), takes_effect=False, options={})
    free.sql("DROP TABLE t")
    assert "Replace the table" in free.load(NEW, status=1).stderr
    free.load([order(-1, DAY_1)], replace)
    free.backend.settings["commit"] = "atomic"
    free.load(OLD[:1], cursor)
    assert sorted(row["id"] for row in free.tables()["t"].rows) == [-1, 1]


def test_the_cap_is_a_total_over_the_tries_of_a_job(bigquery: Warehouse, proxy: Proxy) -> None:
    bigquery.load([order(1, DAY_1)])
    jobs, cap = len(proxy.jobs), 70 * MIB
    proxy.faults.fail("late_conflict", match=is_transaction, onward=True)
    bigquery.backend.settings["bigquery"]["retry_timeout"] = 2
    result = bigquery.load([order(2, DAY_1)], flags=["--max-bytes-billed", str(cap)], status=None)
    tries = [job for job in proxy.jobs[jobs:] if job.sql]
    assert sum(int(job.statistics["query"]["totalBytesBilled"]) for job in tries) <= cap
    caps = [int(job.configuration["query"]["maximumBytesBilled"]) for job in tries]
    assert caps == [70 * MIB, 50 * MIB, 30 * MIB]
    assert (result.status, "--max-bytes-billed" in result.stderr) == (1, True)
    assert len(stored_trees(bigquery)) == 1


def test_an_internal_error_after_the_commit_is_settled_by_the_receipt(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.backend.settings["bigquery"]["retry_timeout"] = 0
    proxy.faults.fail("late_error", match=is_transaction)
    assert bigquery.load([order(1, DAY_1)], trx_id="one").report["status"] == "loaded"
    assert receipts(bigquery) == ["one"]


@pytest.mark.parametrize(
    "options",
    [
        RECREATE,
        PARTITIONED
        | {"primary_key": "id", "write_disposition": "merge", "require_partition_filter": True},
    ],
    ids=["recreate", "key look-up"],
)
def test_offline_prints_what_a_dry_run_of_stored_tables_does(
    bigquery: Warehouse, options: dict
) -> None:
    def planned(*flags: str) -> list[str]:
        statements = bigquery.load(OLD, options, flags=flags).report["statements"]
        return [each["sql"] for each in statements if each["table"] or "BEGIN" in each["sql"]]

    bigquery.load(OLD, options)
    assert planned(*OFFLINE) == planned("--dry-run")
