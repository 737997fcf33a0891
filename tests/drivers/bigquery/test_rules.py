"""What BigQuery would refuse, change or drop in silence is found before any table is touched."""

import json
import random
from datetime import date, datetime, timedelta, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.messages import project_path
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    DAY_1,
    OFFLINE,
    PARTITIONED,
    RECREATE,
    client_settings,
    fields,
    order,
    queries,
    resource,
    table_path,
    writes,
)

pytestmark = pytest.mark.slow

DRY = ["--dry-run"]
AS_IS = {"layout": "as-is", "format": "parquet"}
DOC = {"columns": {"doc": {"data_type": "json"}}}
MERGE = {"primary_key": "id", "write_disposition": "merge"}
DAY_MS = 86_400_000


def refusal(warehouse: Warehouse, content, options=None, **more) -> str:
    result = warehouse.load(content, options, status=None, **more)
    assert result.status != 0, result.stdout
    return result.report["error"]["message"]


def warnings(warehouse: Warehouse, content, options=None, **more) -> str:
    return "\n".join(warehouse.load(content, options, **more).report["warnings"])


def parquet(record: dict) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist([record]), sink)
    return sink.getvalue().to_pybytes()


def create(warehouse: Warehouse, table: str, columns: list[dict], **more) -> None:
    reference = {"projectId": warehouse.backend.project, "datasetId": warehouse.dataset}
    body = {"tableReference": reference | {"tableId": table}, "schema": {"fields": columns}}
    warehouse.backend.call("POST", table_path(warehouse, "").rstrip("/"), body | more)


def in_new_dataset(warehouse: Warehouse, **settings) -> None:
    warehouse.dataset = "shop"
    warehouse.backend.create_dataset("shop", **settings)


def test_json_numbers_that_keep_their_value_are_loaded(bigquery: Warehouse) -> None:
    kept = (
        '{"z": [[{"at": 67.174118}, 22.770092]], "read_back": 67.17411800000001, "zero": -0,'
        ' "ends": [-9223372036854775808, 18446744073709551615], "whole": 100000000000000000000,'
        ' "powers": [1E23, 5e-324, 0e999, 0.00000000000000000012500],'
        ' "1e999": "\\\\", "text": "\\" 0.12345678901234567890123"}'
    )
    twice = '{"in": {"a": 1}, "a": {"b": 1, "c": {"b": 3}, "\\u0062": 2}}'
    lines = [f'{{"doc": {doc}}}\n' for doc in (kept, "9007199254740993", twice)]

    said = warnings(bigquery, "".join(lines), DOC)

    assert 't.doc has the key "b" twice' in said
    stored = [row["doc"] for row in bigquery.tables()["t"].rows]
    first_wins = {"in": {"a": 1}, "a": {"b": 1, "c": {"b": 3}}}
    assert stored == [json.loads(kept), 9007199254740993, first_wins]
    assert list(stored[0]) == sorted(stored[0])


def test_a_json_number_that_would_change_is_refused_before_the_upload(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    for number in ("18446744073709551617", "-9223372036854775809", "1e400", "1E-400", "4e-324"):
        said = refusal(bigquery, f'{{"doc": ["\\\\", {{"a": [{number}]}}]}}', DOC, flags=OFFLINE)
        assert number in said and "t.doc" in said

    lines = '{"lines": [{"doc": {"n": 1.5}}]}\n' * 5000
    last = '{"lines": [{"doc": {"n": 0.10000000000000001}}]}\n'
    said = refusal(bigquery, lines + last, {"nested_hints": {"lines": DOC}})
    assert "0.10000000000000001" in said and "t__lines.doc" in said
    assert writes(proxy) == []


@pytest.mark.parametrize("unit", ["hour", "day", "month", "year"])
def test_a_partition_expires_counting_from_its_end(bigquery: Warehouse, unit: str) -> None:
    now = datetime.now(timezone.utc)
    cut_off = datetime(now.year - 2, 1, 1, tzinfo=timezone.utc)
    age = now - cut_off - timedelta(minutes=30)
    in_new_dataset(bigquery, defaultPartitionExpirationMs=str(age // timedelta(milliseconds=1)))
    hints = {"columns": {"at": {"partition": unit}}}
    kept, expired = ({"at": at.isoformat()} for at in (cut_off, cut_off - timedelta(seconds=1)))

    bigquery.load([kept, {"at": None}], hints, flags=DRY)
    said = refusal(bigquery, [kept, expired], hints, flags=DRY)

    assert "1 expired partition," in said and "the dataset's default" in said
    assert f"at is before {cut_off.year}-01-01 00:00:00" in said


def test_rows_for_expired_partitions_need_the_setting(bigquery: Warehouse, proxy: Proxy) -> None:
    today = datetime.now(timezone.utc).date()
    fresh, old, older = (str(today - timedelta(days)) for days in (1, 40, 50))
    options = PARTITIONED | {"propagate": ["day"]}
    orders = [order(1, fresh, "a"), order(2, old, "b"), order(3, older, "c")]
    said = refusal(bigquery, orders, options | {"partition_expiration_days": 45}, flags=OFFLINE)
    assert "t has rows for 1 expired partition," in said

    bigquery.load([order(0, fresh, "z")], options)
    expiry = {"timePartitioning": {"field": "day", "type": "DAY", "expirationMs": str(30 * DAY_MS)}}
    proxy.call("PATCH", table_path(bigquery, "t__lines"), expiry)
    before = len(proxy.log)
    assert "2 expired" in refusal(bigquery, orders, options | RECREATE, flags=DRY)
    bigquery.load(orders, options | {"partition_expiration_days": 60}, flags=DRY)
    for mode in ("atomic", "free"):
        bigquery.backend.settings["commit"] = mode
        assert "t__lines has rows for 2 expired partitions" in refusal(bigquery, orders, options)
    assert writes(proxy, before) == []

    client_settings(bigquery)["allow_expired_partitions"] = True
    assert "2 expired partitions" in warnings(bigquery, orders, options)
    assert sorted(row["sku"] for row in bigquery.tables()["t__lines"].rows) == ["a", "z"]


def test_the_expiry_of_a_dataset_that_the_load_makes(bigquery: Warehouse, proxy: Proxy) -> None:
    proxy.is_sandbox, bigquery.dataset = True, "shop"
    bigquery.backend.settings["commit"] = "free"

    assert "expiry of 60 days" in refusal(bigquery, [order(1, "2001-01-01")], PARTITIONED)
    assert bigquery.tables() == {}


def test_a_deleted_row_may_lie_in_an_expired_partition(bigquery: Warehouse) -> None:
    columns = {"columns": PARTITIONED["columns"] | {"gone": {"hard_delete": True}}}
    records = [order(1, "2001-01-01", gone=True), order(2, str(date.today()), gone=False)]
    in_new_dataset(bigquery, defaultPartitionExpirationMs=str(30 * DAY_MS))

    bigquery.load(records, MERGE | columns, flags=DRY)
    assert "expired" in refusal(bigquery, records, PARTITIONED, flags=DRY)


def test_a_table_has_at_most_10_000_partitions(bigquery: Warehouse) -> None:
    def ranges(end: int) -> dict:
        return {"columns": {"n": {"partition": {"start": -10, "end": end, "interval": 2}}}}

    bigquery.load([{"n": 1}], ranges(19_990), flags=OFFLINE)
    said = refusal(bigquery, [{"n": 1}], ranges(19_991), flags=OFFLINE)
    assert "10001 ranges" in said and "interval 3 or more" in said

    by_day = {"timePartitioning": {"field": "day", "type": "DAY"}}
    create(bigquery, "t", [{"name": "day", "type": "DATE"}], **by_day)
    days = (
        "SELECT DATE_ADD(DATE '1990-01-01', INTERVAL n DAY) FROM UNNEST(GENERATE_ARRAY(0, 9999)) n"
    )
    bigquery.sql(f"INSERT INTO t (day) {days}")
    said = refusal(bigquery, [{"day": DAY_1}], PARTITIONED)
    assert "10001 partitions" in said and "set partition_expiration_days" in said


@pytest.mark.parametrize("shape", ["long", "wide"])
def test_uploaded_pages_are_small(bigquery: Warehouse, proxy: Proxy, shape: str) -> None:
    """The proxy judges the sizes. The texts compress well, which keeps the upload quick."""
    if shape == "long":
        sizes = [1000] * 40_000 + [300_000] * 100
        random.Random(1).shuffle(sizes)
        columns = {"text": [f"{n:x<{size}}" for n, size in enumerate(sizes)]}
    else:
        columns = {f"c{n}": pa.nulls(900, pa.int64()) for n in range(199)}
        columns["text"] = [f"{n:x<1000}" for n in range(900)]
    pq.write_table(pa.table(columns), bigquery.folder / "rows.parquet")

    bigquery.run("run", bigquery.write_pipeline({"t": {"input": "rows.parquet", **AS_IS}}))

    expected = [len(columns["text"]), sum(map(len, columns["text"]))]
    assert bigquery.sql("SELECT COUNT(DISTINCT text), SUM(LENGTH(text)) FROM t") == [expected]


def test_names_are_held_to_the_allow_list(bigquery: Warehouse) -> None:
    for record, sign in [({"price €": 1}, "€"), ({"s": {"°C": 1}}, "°"), ({"a🙂": 1}, "🙂")]:
        assert f'and not "{sign}"' in refusal(bigquery, parquet(record), AS_IS, flags=OFFLINE)
    assert "no table named" in refusal(
        bigquery, parquet({"a": 1}), AS_IS, table="t$1", flags=OFFLINE
    )

    names = ["größe e\u0301", "1 列–②", "a&%=+:'<>#|‿"]
    bigquery.load(parquet(dict.fromkeys(names, 1)), AS_IS)
    assert list(fields(bigquery)) == names


def test_collated_keys_refuse_a_merge_and_stay_collated(bigquery: Warehouse) -> None:
    create(bigquery, "t", [{"name": "id", "type": "STRING", "collation": "und:ci"}])
    bigquery.load([{"id": "ABC", "n": 1}])

    said = refusal(bigquery, [{"id": "abc"}], MERGE)
    assert "t.id" in said and "und:ci" in said
    bigquery.load([{"id": "abc", "n": 1}], MERGE | {"primary_key": "n"}, flags=DRY)

    bigquery.backend.settings["commit"] = "free"
    bigquery.load([{"id": "abc", "m": 1}], {"write_disposition": "replace"})
    assert fields(bigquery)["id"]["collation"] == "und:ci"


def test_a_dataset_s_collation_reaches_keys_and_links(bigquery: Warehouse) -> None:
    in_new_dataset(bigquery, defaultCollation="und:ci")
    nested = [order(1, DAY_1, "a")]

    assert "the dataset's default collation" in refusal(bigquery, [{"id": "abc"}], MERGE)
    assert "another parent" in refusal(bigquery, nested, MERGE)
    assert "Row ids differ by case" in warnings(bigquery, nested)
    scope = {"disposition": "merge", "destination_scope": "id = 1"}
    assert "another parent" in refusal(bigquery, nested, {"write_disposition": scope}, flags=DRY)


def test_keys_are_compared_under_the_collation_of_their_staging(bigquery: Warehouse) -> None:
    bigquery.backend.create_dataset("stage", defaultCollation="und:ci")
    client_settings(bigquery)["staging_dataset_name_layout"] = "stage"

    assert "collation of stage" in refusal(bigquery, [{"id": "abc"}], MERGE)


def test_a_list_that_may_not_be_null_is_recreated(bigquery: Warehouse, proxy: Proxy) -> None:
    create(bigquery, "t", [{"name": "n", "type": "INT64"}])
    options = AS_IS | RECREATE | {"columns": {"tags": {"nullable": False}}}

    bigquery.load(parquet({"tags": [1, 2]}), options)

    assert bigquery.tables()["t"].rows == [{"tags": [1, 2]}]


def test_a_table_partitioned_by_ingestion_time(bigquery: Warehouse) -> None:
    for table in ("t", "other"):
        bigquery.sql(f"CREATE TABLE {table} (day DATE) PARTITION BY _PARTITIONDATE")
    bigquery.sql(f"INSERT INTO t (day) VALUES ('{DAY_1}')")

    said = warnings(bigquery, [{"day": DAY_1}], PARTITIONED, flags=DRY)
    assert "ingestion time" in said
    bigquery.sql(said.partition("run: ")[2].partition(";")[0])
    assert bigquery.sql("SELECT COUNT(partition_time) FROM t_repartitioned") == [[1]]

    bigquery.load([{"n": 1}], RECREATE, table="other")
    assert "timePartitioning" not in resource(bigquery, "other")


def test_a_twin_in_another_case_is_pointed_out(bigquery: Warehouse, proxy: Proxy) -> None:
    for table in ("A", "Orders"):
        create(bigquery, table, [{"name": "n", "type": "INT64"}])
    proxy.page_size = 1

    said = warnings(bigquery, [{"n": 1}], table="Orders", flags=DRY)
    assert 'orders is a new table beside "Orders"' in said

    before = len(proxy.log)
    assert warnings(bigquery, parquet({"n": 1}), AS_IS, table="Orders", flags=DRY) == ""
    assert "tables.list" not in [each.kind for each in proxy.log[before:]]


def test_a_dataset_that_ignores_case_keeps_one_set_of_receipts(bigquery: Warehouse) -> None:
    in_new_dataset(bigquery, isCaseInsensitive=True)
    bigquery.load(parquet({"n": 1}), AS_IS, table="Orders", trx_id="first")

    assert "stored as Orders" in refusal(bigquery, [{"n": 1}], table="Orders", trx_id="first")


def test_a_project_may_have_a_domain(bigquery: Warehouse, proxy: Proxy) -> None:
    project = bigquery.backend.project = "eu.example.com:proj"
    bigquery.load([{"n": 1}], table=f"`{project}.shop.t`")

    assert [row["n"] for row in bigquery.backend.read_table("shop", "t").rows] == [1]
    assert f"`{project}`.`shop`.`t`" in queries(proxy)[-1]
    paths = {each.request.path for each in proxy.log}
    assert f"{project_path('eu.example.com%3Aproj')}/jobs" in paths
    for wrong in ("example.com:", "user:password", "a.com:b:proj", "a.com/x:proj"):
        bigquery.backend.project = wrong
        assert "no project id" in refusal(bigquery, [{"n": 1}], flags=OFFLINE)
