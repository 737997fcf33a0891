"""`commit: free` writes by load and copy jobs alone. Both modes' staging is tested here too."""

import base64
import random
from typing import Any

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    BOOK,
    BY_DAY,
    CHUNK,
    DAY_1,
    DAY_2,
    DAY_3,
    MODES,
    NEW,
    OLD,
    PARTITIONED,
    RECREATE,
    REPLACE,
    REPLACE_PARTITIONS,
    STAGING,
    assert_orders,
    client_settings,
    fields,
    job_target,
    order,
    queries,
    receipts,
    resource,
    staging_tables,
    start_load,
    stored_trees,
    table_path,
    writes,
)


def load_for_nothing(
    free: Warehouse, proxy: Proxy, records: list[Any], options: dict[str, Any]
) -> dict[str, tuple[int, int]]:
    """Gives the rows deleted and inserted in each table."""
    before = len(proxy.log)
    report = free.load(records, options).report
    assert queries(proxy, before) == []
    assert report["bill"]["bytes"] == 0
    assert not staging_tables(free)
    return {t["name"]: (t["rows_deleted"], t["rows_inserted"]) for t in report["tables"]}


def test_append_adds_rows_and_columns(free: Warehouse, proxy: Proxy) -> None:
    load_for_nothing(free, proxy, [*OLD, order(6, DAY_1, early=True)], {})
    new = [order(4, DAY_2, "e", late=1.5)]
    assert load_for_nothing(free, proxy, new, {}) == {"t": (0, 1), "t__lines": (0, 1)}
    assert_orders(free, [*OLD, order(6, DAY_1, early=True), *new], lines_have_day=False)


def test_every_table_is_staged_before_a_target_is_touched(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD, BY_DAY)
    before = len(proxy.log)
    free.load([order(4, DAY_2, "e", added=1), order(5, DAY_3)], BY_DAY)
    log = writes(proxy, before)
    staged = [each.number for each in log if job_target(each, "load").startswith(STAGING)]
    touched = [e.number for e in log if job_target(e, "copy") or "/tables/t" in e.request.path]
    assert len(staged) == 2
    assert max(staged) < min(touched)


@pytest.mark.parametrize("mode", MODES)
def test_replace_keeps_the_metadata(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    bigquery.backend.settings["commit"] = mode
    columns = {
        "day": {"partition": True},
        "id": {"description": "The number", "nullable": False, "cluster": True},
    }
    described = {"columns": columns, "description": "Orders", "require_partition_filter": True}
    bigquery.load([*OLD, order(6, DAY_1, rare=1)], described)
    proxy.call("PATCH", table_path(bigquery, "t"), {"labels": {"team": "shop"}})
    before = resource(bigquery)
    assert before["description"] == "Orders"
    assert before["requirePartitionFilter"] is True
    assert fields(bigquery)["id"]["description"] == "The number"

    bigquery.load([order(5, DAY_3)], REPLACE)
    assert_orders(bigquery, [order(5, DAY_3)])
    after = resource(bigquery)
    kept = ["description", "labels", "requirePartitionFilter", "timePartitioning", "clustering"]
    for name in [*kept, "schema", "expirationTime"]:
        assert after.get(name) == before.get(name), name
    assert mode == "atomic" or queries(proxy) == []


def test_replace_with_no_records_empties_the_tables(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD)
    assert load_for_nothing(free, proxy, [], REPLACE) == {"t": (3, 0), "t__lines": (4, 0)}
    assert stored_trees(free) == []


def test_recreate_takes_the_columns_and_tables_of_the_load(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD)
    load_for_nothing(free, proxy, [{"id": "now text", "tags": [1]}], RECREATE)
    assert stored_trees(free) == [{"id": "now text", "t__tags": [{"value": 1}]}]
    assert set(free.tables()) == {"t", "t__tags"}
    assert "day" not in fields(free)
    assert not resource(free).get("expirationTime")


def test_days_are_replaced_even_where_a_nested_table_has_no_rows(
    free: Warehouse, proxy: Proxy
) -> None:
    guarded = BY_DAY | {"require_partition_filter": True}
    load_for_nothing(free, proxy, OLD, guarded)
    assert load_for_nothing(free, proxy, NEW, guarded) == {"t": (2, 2), "t__lines": (3, 2)}
    assert_orders(free, [OLD[0], *NEW])
    load_for_nothing(free, proxy, [order(6, DAY_1)], guarded)
    assert_orders(free, [order(6, DAY_1), *NEW])


def test_a_listed_day_with_no_rows_is_emptied(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD, BY_DAY)
    listed = {"strategy": "replace-partitions", "partitions": [DAY_1, DAY_2]}
    load_for_nothing(free, proxy, [], PARTITIONED | {"write_disposition": listed})
    assert_orders(free, OLD[2:])


@pytest.mark.parametrize(
    ("rule", "before", "inside", "after", "new"),
    [
        ("hour", *(f"{DAY_1}T{t}Z" for t in ("07:59:59", "08:00:00", "09:00:00", "08:59:59"))),
        ("month", "2026-09-30", "2026-10-31", "2026-11-01", "2026-10-05"),
        ("year", "2025-12-31", "2026-01-01", "2027-01-01", "2026-10-05"),
        ({"start": -25, "end": 25, "interval": 10}, -16, -15, -5, -6),
    ],
    ids=["hour", "month", "year", "range"],
)
def test_other_partitions_are_replaced(
    free: Warehouse, proxy: Proxy, rule: Any, before: Any, inside: Any, after: Any, new: Any
) -> None:
    options = {"columns": {"day": {"partition": rule}}} | REPLACE_PARTITIONS
    old = [order(1, before, "a"), order(2, inside, "b"), order(3, after, "c")]
    load_for_nothing(free, proxy, old, options)
    load_for_nothing(free, proxy, [order(4, new)], options)
    assert_orders(free, [old[0], old[2], order(4, new)])


def test_the_watermark_probe_is_the_only_query(free: Warehouse, proxy: Proxy) -> None:
    options = BY_DAY | {"watermark_column": "batch", "require_partition_filter": True}
    free.load(OLD, options, trx_id="one")
    report = free.load(NEW, options, trx_id="two").report
    (probe,) = queries(proxy)
    assert probe.startswith("SELECT batch FROM")
    assert report["bill"]["bytes"] == 10 * 2**20

    proxy.call("DELETE", table_path(free, "_stowline_receipts"))
    proxy.call("DELETE", table_path(free, BOOK))
    assert free.load(NEW, options, trx_id="two").report["status"] == "already_applied"


def test_moved_keys_can_be_kept(free: Warehouse, proxy: Proxy) -> None:
    keep = {"strategy": "replace-partitions", "moved_keys": "keep"}
    options = PARTITIONED | {"primary_key": "id", "write_disposition": keep}
    load_for_nothing(free, proxy, [order(1, DAY_1, "a")], options)
    load_for_nothing(free, proxy, [order(1, DAY_2, "b")], options)
    assert_orders(free, [order(1, DAY_1, "a"), order(1, DAY_2, "b")])


def strategy(name: str) -> dict[str, Any]:
    return {"primary_key": "id", "write_disposition": {"strategy": name}}


REFUSALS = {
    "null partition": ([order(4, DAY_1), order(5, None)], BY_DAY),
    "before 1960": ([order(4, "1959-12-31")], BY_DAY),
    "JSON column extra": (
        [order(4, DAY_1, extra={"a": 1})],
        {"columns": {"extra": {"data_type": "json"}}},
    ),
    "moved keys": (NEW, BY_DAY | {"primary_key": "id"}),
    "cursor": (NEW, {"incremental": {"cursor_path": "id"}}),
    "widening": ([order(4.5, DAY_1)], {"type_conflict": "widen"}),
    "new partitioning": (NEW, RECREATE | {"columns": {"day": {"partition": "month"}}}),
    **{name: (NEW, strategy(name)) for name in ("delete-insert", "upsert", "insert-only", "scd2")},
}


def test_what_needs_sql_is_refused_by_name(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD, BY_DAY)
    before = len(proxy.log)
    for name, (records, options) in REFUSALS.items():
        result = free.load(records, options, status=None)
        assert result.status in (1, 2), f"{name}: {result.stderr}"
        assert name in result.stderr
        assert "commit: atomic" in result.stderr
        assert writes(proxy, before) == [], name


def test_days_of_an_unpartitioned_table_are_refused(free: Warehouse) -> None:
    free.load(OLD)
    before = free.snapshot()
    assert "commit: atomic" in free.load(NEW, BY_DAY, status=1).stderr
    assert free.snapshot() == before


# Staging


def test_a_default_partition_expiry_does_not_empty_staging(free: Warehouse, proxy: Proxy) -> None:
    free.load(OLD, BY_DAY)
    # Set afterwards, so that only the staging tables inherit it.
    dataset = table_path(free, "t").partition("/tables")[0]
    proxy.call("PATCH", dataset, {"defaultPartitionExpirationMs": str(24 * 3600 * 1000)})
    ancient = [order(4, "2001-01-01", "e")]
    for mode in MODES:
        free.backend.settings["commit"] = mode
        free.load(ancient, BY_DAY)
        assert_orders(free, OLD + ancient)


@pytest.mark.parametrize("mode", MODES)
def test_short_staging_is_caught_before_any_delete(
    bigquery: Warehouse, proxy: Proxy, mode: str
) -> None:
    bigquery.backend.settings["commit"] = mode
    bigquery.load(OLD, BY_DAY, trx_id="old")
    hold = proxy.faults.hold(match=lambda e: job_target(e, "load").startswith(STAGING), at="after")
    with start_load(bigquery, [order(4, DAY_2), order(5, DAY_3)], BY_DAY, "new") as running:
        hold.wait()
        (staging,) = staging_tables(bigquery)
        bigquery.sql(f"DELETE FROM {staging} WHERE id = 5")
        proxy.jobs[-1].statistics["load"]["outputRows"] = "1"
        hold.release()
        result = running.finish()
    assert result.status == 3
    assert "staging" in result.stderr
    assert_orders(bigquery, OLD)
    assert receipts(bigquery) == ["old"]


def large_orders() -> list[dict[str, Any]]:
    """Three chunks' worth, however it is compressed."""
    noise = base64.b64encode(random.Random(0).randbytes(2 * CHUNK + 50_000)).decode()
    return [order(1, DAY_1, "a", note=noise)]


@pytest.mark.parametrize("mode", MODES)
def test_staging_through_a_bucket(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    bigquery.backend.settings["commit"] = mode
    client_settings(bigquery).update(staging="gs://shop/some folder", upload_chunk_size=CHUNK)
    proxy.faults.fail("drop", match=lambda each: each.kind == "objects.upload")
    proxy.faults.fail("partial", match=lambda each: each.kind == "upload.chunk")
    bigquery.load(large_orders(), BY_DAY)
    assert_orders(bigquery, large_orders())
    loads = [job.configuration["load"] for job in proxy.jobs if job.kind == "load"]
    staged = [load for load in loads if load["destinationTable"]["tableId"].startswith(STAGING)]
    assert len(staged) == 2
    assert all(load["sourceUris"][0].startswith("gs://shop/some folder/") for load in staged)
    assert proxy.buckets.objects == []


def test_a_resumable_upload_goes_on_from_what_was_stored(free: Warehouse, proxy: Proxy) -> None:
    client_settings(free)["upload_chunk_size"] = CHUNK
    proxy.faults.fail("partial", match=lambda each: each.kind == "upload.chunk")
    proxy.faults.fail("drop", nth=2, match=lambda each: each.kind == "upload.chunk")
    free.load(large_orders(), BY_DAY)
    assert_orders(free, large_orders())
    ranges = [e.request.headers["content-range"] for e in proxy.log if e.kind == "upload.chunk"]
    starts = [int(text.removeprefix("bytes ").partition("-")[0]) for text in ranges]
    # libcurl itself sends a request again when a kept connection closes without a reply.
    assert list(dict.fromkeys(starts))[:3] == [0, CHUNK // 2, CHUNK // 2 + CHUNK]


def test_a_lost_upload_session_starts_again(free: Warehouse, proxy: Proxy) -> None:
    client_settings(free)["upload_chunk_size"] = CHUNK
    hold = proxy.faults.hold(nth=2, match=lambda each: each.kind == "upload.chunk")
    with start_load(free, large_orders(), BY_DAY, "large") as running:
        hold.wait()
        proxy.uploads.sessions.clear()
        hold.release()
        assert running.finish().status == 0
    assert_orders(free, large_orders())
