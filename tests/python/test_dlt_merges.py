"""`stowline.pipeline` leaves the very rows and ids of dlt's merges, where they are odd too."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pytest
from drivers.bigquery.scenario import client_flags
from harness.duckdb_backend import DuckDbBackend
from harness.trees import assert_same_rows
from harness.warehouse import Warehouse

import stowline

Json = dict[str, Any]


def item(key: int, tags: str, **more: Any) -> Json:
    parts = [{"tag": tag, "sizes": [1, 2][: 1 + (tag < "n")]} for tag in tags]
    return {"Key": key, "a": 1, "b": 23, "ok": True, "parts": parts, **more}


DAYS = [
    [item(1, "ab", note="x"), item(2, "c", a=2), item(3, "d"), item(4, "e", a=12, b=3, ok=False)],
    # 5 is deleted and was never stored; (12, 3) and (1, 23) are one merge key to dlt.
    [item(1, "x"), item(2, "cde", a=2, ok=False), item(5, "f", gone=True), item(6, "", gone=False)],
    [item(1, "ab", note="x"), item(2, "", gone=True), item(5, "g", a=12, b=3), item(6, "")],
]
GONE = {"gone": {"data_type": "bool", "hard_delete": True}}
KEY = {"primary_key": "Key"}


def twice(rows: list[Json]) -> list[Json]:
    """Each key again, with a better `seq`, another merge key and the opposite `ok`."""
    better = [row | {"seq": 2, "a": row["a"] + 1, "ok": not row["ok"]} for row in rows]
    return [row | {"seq": 1} for row in rows] + better


def with_ids(rows: list[Json]) -> list[Json]:
    return [row | {"_dlt_id": f"é{row['Key']}", "_dlt_load_id": "theirs"} for row in rows]


def with_nested_ids(rows: list[Json]) -> list[Json]:
    return [
        row | {"parts": [part | {"_dlt_id": f"{row['Key']}{part['tag']}"} for part in row["parts"]]}
        for row in rows
    ]


def typed(rows: list[Json]) -> list[Json]:
    more = {"on": date(2026, 3, 1), "at": datetime(2026, 3, 1, tzinfo=UTC), "sum": Decimal("1.50")}
    return [row | more | {"in": {"Name": 'Å"\t', "rate": 1e-7}} for row in rows]


def as_frame(rows: list[Json]) -> Any:
    columns = {"key": "Key", "a": "a", "gone": "gone"}
    types = pa.schema([("key", pa.int64()), ("a", pa.int64()), ("gone", pa.bool_())])
    return pa.table({to: [row.get(name) for row in rows] for to, name in columns.items()}, types)


SORTED = {"columns": GONE | {"seq": {"dedup_sort": "desc"}}}
# The strategy, its options, the resource's other hints, and what is done to each day's records.
TABLES: dict[str, tuple[str, Json, Json, Callable[[list[Json]], Any]]] = {
    "losers": ("delete-insert", {}, KEY | SORTED | {"merge_key": "a"}, twice),
    "filtered": ("delete-insert", {"source_filter": "ok"}, KEY | SORTED, twice),
    "scoped": ("delete-insert", {"destination_scope": "a = 1"}, KEY, twice),
    "keyless": ("delete-insert", {}, {"columns": GONE}, list),
    "own": ("delete-insert", {}, {"primary_key": "_dlt_id"}, with_ids),
    "as_it_comes": ("delete-insert", {"deduplicated": True}, KEY, twice),
    "own_below": ("upsert", {}, KEY, with_nested_ids),
    "upserted": ("upsert", {"source_filter": "ok"}, KEY | {"columns": GONE}, list),
    "marked": ("upsert", {}, {"primary_key": ["on", "in__name", "sum", "Key"]}, typed),
    "first": ("insert-only", {}, KEY | {"columns": GONE}, twice),
    "synced": (
        "cdc",
        {"skip_unchanged_rows": True},
        KEY | {"columns": GONE, "merge_key": ["a", "b"]},
        list,
    ),
    "history": ("scd2", {"active_record_timestamp": "9999-12-31"}, {}, typed),
    "partial": ("scd2", {"source_filter": "ok"}, {"merge_key": ["a", "b"]}, twice),
    "revised": ("scd2", {"row_version_column_name": "a"}, {}, list),
    "frame": ("upsert", {}, {"primary_key": "key", "columns": GONE}, as_frame),
}
LINKS = ("_dlt_id", "_dlt_parent_id", "_dlt_root_id")
RANDOM_IDS = ("losers", "filtered", "scoped", "keyless", "as_it_comes", "revised")


@pytest.fixture
def dlt(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[Any]:
    monkeypatch.setenv("RUNTIME__DLTHUB_TELEMETRY", "false")
    monkeypatch.setenv("DLT_DATA_DIR", str(tmp_path / "dlt"))
    import dlt

    yield dlt


def pipeline_in(folder: Path, dlt: Any, factory: Any) -> Any:
    folder.mkdir(exist_ok=True)
    destination = dlt.destinations.duckdb(str(folder / "w.duckdb"))
    return factory("p", destination=destination, dataset_name="d", pipelines_dir=str(folder))


def resources(dlt: Any, rows: list[Json], names: Iterable[str]) -> list[Any]:
    return [
        dlt.resource(
            change(rows),
            name=table,
            write_disposition={"disposition": "merge", "strategy": how, **options},
            **hints,
        )
        for table, (how, options, hints, change) in TABLES.items()
        if table in names
    ]


def contents(folder: Path) -> dict[str, list[str]]:
    """Each table's rows, with a load's number for its id and its time, and no random id."""
    with duckdb.connect(folder / "w.duckdb") as database:
        database.execute("USE d")
        loads = database.sql("SELECT load_id FROM _dlt_loads ORDER BY 1").fetchall()
        numbers: dict[Any, int] = {}
        for number, (load,) in enumerate(loads):
            numbers[load] = numbers[datetime.fromtimestamp(float(load), UTC)] = number
        tables = {}
        for (name,) in database.sql("SHOW TABLES").fetchall():
            if name.startswith("_"):
                continue
            hidden = LINKS if name.startswith(RANDOM_IDS) else ()
            tables[name] = sorted(
                str(sorted((k, numbers.get(v, v)) for k, v in row.items() if k not in hidden))
                for row in pa.table(database.table(name)).to_pylist()
            )
        return tables


@pytest.mark.slow
def test_every_strategy_leaves_dlts_rows_and_ids(dlt: Any, tmp_path: Path) -> None:
    for day, rows in enumerate(DAYS):
        for name, factory in {"theirs": dlt.pipeline, "ours": stowline.pipeline}.items():
            pipeline = pipeline_in(tmp_path / name, dlt, factory)
            pipeline.run(resources(dlt, rows, TABLES))
            if day == 0:
                with duckdb.connect(tmp_path / name / "w.duckdb") as database:
                    database.execute("ALTER TABLE d.upserted ADD COLUMN mine TEXT DEFAULT 'new'")
                    database.execute("UPDATE d.upserted SET mine = 'kept'")
        assert pipeline.declined == {}
        assert contents(tmp_path / "ours") == contents(tmp_path / "theirs")


@pytest.mark.skipif(not os.environ.get("STOWLINE_ALL_CASES"), reason="make test-slow runs it")
@pytest.mark.parametrize("table", ["filtered", "upserted", "first", "synced", "partial", "frame"])
def test_bigquery_gets_the_same_rows(dlt: Any, bigquery: Warehouse, table: str) -> None:
    pipeline = pipeline_in(bigquery.folder, dlt, dlt.pipeline)
    working = Path(pipeline.working_dir)
    for rows in DAYS:
        (load,) = pipeline.extract(resources(dlt, rows, [table])).loads_ids
        extracted = working / "normalize" / "extracted" / load
        bigquery.run(
            "dlt-normalize", extracted, "--schema", extracted / "schema.json", "--out", load
        )
        pipeline.normalize()
        normalized = working / "load" / "normalized" / load
        bigquery.run(
            *("dlt-load", load, "--schema", normalized / "schema.json"),
            *("--package-state", normalized / "load_package_state.json"),
            *("--into", bigquery.destination, "--dataset", "d", *client_flags(bigquery)),
        )
        pipeline.load()
    ours = bigquery.backend.read("d")
    hidden = LINKS if table in RANDOM_IDS else ()
    for name, theirs in DuckDbBackend(bigquery.folder / "w.duckdb").read("d").items():
        if name.startswith(table):
            assert_same_rows(
                [{k: v for k, v in row.items() if k not in hidden} for row in ours[name].rows],
                [{k: v for k, v in row.items() if k not in hidden} for row in theirs.rows],
            )


def test_what_dlt_leaves_to_chance_is_left_to_dlt(dlt: Any, tmp_path: Path) -> None:
    def declined(rows: list[Json]) -> str:
        pipeline = pipeline_in(tmp_path, dlt, stowline.pipeline)
        upsert = {"disposition": "merge", "strategy": "upsert"}
        with warnings.catch_warnings(action="ignore"):
            pipeline.run(rows, table_name="t", write_disposition=upsert, primary_key="k")
        return " ".join(pipeline.declined.values())

    assert declined([{"k": 1}]) == ""
    assert declined([{"k": 2}, {"k": 2}]) == ""
    assert "more than once" in declined([{"k": 1}, {"k": 1}])


def test_a_refresh_forgets_the_keys_that_a_merge_would_delete(dlt: Any, tmp_path: Path) -> None:
    for rows, refresh in (([item(5, "a")], None), ([item(5, "b", gone=True)], "drop_data")):
        pipeline = pipeline_in(tmp_path, dlt, stowline.pipeline)
        pipeline.run(resources(dlt, rows, ["upserted"]), refresh=refresh)
        assert pipeline.declined == {}
    tables = contents(tmp_path)
    assert (len(tables["upserted"]), tables["upserted__parts"]) == (1, [])


def test_an_empty_job_ends_every_version(dlt: Any, tmp_path: Path) -> None:
    scd2 = {"disposition": "merge", "strategy": "scd2"}
    for rows in ([{"k": 1, "tags": [1]}], dlt.mark.materialize_table_schema()):
        pipeline = pipeline_in(tmp_path, dlt, stowline.pipeline)
        pipeline.run(dlt.resource(iter([rows]), name="t", write_disposition=scd2))
        assert pipeline.declined == {}
    (row,) = contents(tmp_path)["t"]
    assert "('_dlt_valid_from', 0), ('_dlt_valid_to', 1)" in row


def test_a_hint_holds_if_python_takes_it_for_true(dlt: Any, tmp_path: Path) -> None:
    skipping = {"disposition": "merge", "strategy": "upsert", "skip_unchanged_rows": 1}
    for name, factory in {"theirs": dlt.pipeline, "ours": stowline.pipeline}.items():
        pipeline = pipeline_in(tmp_path / name, dlt, factory)
        for a in 1, 2:
            rows = [{"Key": 1, "a": 1}, {"Key": 2, "a": a}]
            pipeline.run(dlt.resource(rows, name="t", write_disposition=skipping, **KEY))
    assert pipeline.declined == {}
    assert contents(tmp_path / "ours") == contents(tmp_path / "theirs")
