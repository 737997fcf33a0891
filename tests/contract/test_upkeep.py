"""Dropping, refreshing, moving a cursor and looking back work in every warehouse."""

import pytest

from contract.adapters import only_where

BY_TIME = {"incremental": {"cursor_path": "n"}}
ORDERS = [{"n": n, "lines": [{"sku": "a"}, {"sku": "b"}]} for n in (1, 2, 3)]


def upkeep(adapter, command, *words, status=0):
    warehouse = adapter.warehouse
    return warehouse.run(
        command, warehouse.destination, *words, *adapter.flags(), "--json", status=status
    )


@only_where("runs_sql")
def test_a_dropped_table_is_forgotten_and_its_neighbour_is_not(adapter):
    warehouse = adapter.warehouse
    for table in ("t", "other"):
        warehouse.load(ORDERS, BY_TIME, table=table, trx_id="monday")
    before = warehouse.snapshot()
    assert "--yes" in upkeep(adapter, "drop", "t", status=2).stderr
    assert "other" in upkeep(adapter, "drop", "t", "others", "--yes", status=2).stderr
    assert warehouse.snapshot() == before

    dropped = upkeep(adapter, "drop", "t", "--yes").report["dropped"]
    assert dropped == {"main.t": 3, "main.t__lines": 6}
    assert set(warehouse.tables()) == {"other", "other__lines"}
    for table in ("t", "other"):
        warehouse.load(ORDERS, BY_TIME, table=table, trx_id="monday")
        assert adapter.rows(table, "n") == [(1,), (2,), (3,)]


@only_where("runs_sql")
def test_a_cursor_moves_and_status_and_show_tell_of_it(adapter):
    warehouse = adapter.warehouse
    first = warehouse.load(ORDERS, BY_TIME, trx_id="monday").report["load_id"]
    assert upkeep(adapter, "cursor", "t").report["cursors"] == {"n": "3"}
    assert "bigint" in upkeep(adapter, "cursor", "t", "--set=soon", status=2).stderr
    assert upkeep(adapter, "cursor", "t", "--set=2").report["cursors"] == {"n": "2"}

    [dataset] = upkeep(adapter, "status").report["datasets"]
    [table] = dataset["tables"]
    assert (dataset["name"], table["name"], table["rows"]) == ("main", "t", 3)
    assert (table["last_load"]["load_id"], table["cursors"]) == (first, {"n": "2"})
    [shown] = upkeep(adapter, "show", "monday").report["loads"]
    assert upkeep(adapter, "show", first).report["loads"] == [shown]
    assert shown["details"]["inputs"] == ["input.jsonl"]
    assert shown["details"]["rows_staged"] == {"t": 3, "t__lines": 6}
    assert len(shown["details"]["schema_changes"]) == 2

    warehouse.load(ORDERS, BY_TIME)
    assert adapter.rows("t", "n") == [(1,), (2,), (2,), (3,), (3,)]
    assert upkeep(adapter, "cursor", "t", "--reset").report["cursors"] == {}


@only_where("runs_sql")
def test_status_lists_every_dataset(adapter):
    warehouse = adapter.warehouse
    for warehouse.dataset in ("shop", "main"):
        warehouse.load(ORDERS)
    datasets = upkeep(adapter, "status").report["datasets"]
    assert [dataset["name"] for dataset in datasets] == ["main", "shop"]


@only_where("runs_sql")
def test_a_refresh_forgets_the_cursor_and_replaces_the_rows(adapter):
    warehouse = adapter.warehouse
    warehouse.load(ORDERS, BY_TIME)
    [root] = warehouse.load([{"n": 1}], BY_TIME, flags=["--refresh"]).report["roots"]
    assert root["refresh"]
    assert (adapter.rows("t", "n"), adapter.rows("t__lines", "sku")) == ([(1,)], [])
    warehouse.load([{"n": 1}, *ORDERS[1:]], BY_TIME)
    assert adapter.rows("t", "n") == [(1,), (2,), (3,)]


@only_where("runs_sql")
@pytest.mark.slow
def test_a_refresh_reads_the_loaded_files_again(adapter):
    for flags in ([], ["--refresh"], []):
        adapter.warehouse.load(ORDERS, {"new_files_only": True}, flags=flags)
        assert adapter.rows("t", "n") == [(1,), (2,), (3,)]


@only_where("runs_sql")
@pytest.mark.parametrize(
    "options",
    [
        {"write_disposition": "replace"},
        pytest.param({"write_disposition": "merge", "merge_key": "day"}, marks=pytest.mark.slow),
        {
            "columns": {"day": {"partition": True}},
            "write_disposition": {"disposition": "merge", "strategy": "replace-partitions"},
        },
    ],
    ids=["replace", "merge_key", "partitions"],
)
def test_a_half_empty_export_is_refused_before_anything_changes(adapter, options):
    warehouse = adapter.warehouse
    day = [{"day": "2026-10-01", "n": n} for n in range(10)]
    options = options | {"max_deleted": "20%"}
    warehouse.load(day, options)
    before = warehouse.snapshot()
    said = warehouse.load([row | {"new": 1} for row in day[:7]], options, status=1).stderr
    assert "loses 3 of the 10" in said
    assert warehouse.snapshot() == before
    warehouse.load(day[:8], options)
    assert len(adapter.rows("t", "n")) == 8


def test_a_rejected_record_does_not_move_the_cursor_and_is_kept_once(warehouse):
    options = BY_TIME | {"type_conflict": "reject", "rejects": "bad.jsonl"}
    warehouse.load([{"n": 1, "id": 1}], options)
    for file in ("input.jsonl", "./input.jsonl", str(warehouse.folder / "input.jsonl")):
        warehouse.load([{"n": 2, "id": 2}, {"n": 99, "id": "x"}], options, file=file)
    warehouse.load([{"n": 3, "id": 3}], options)
    assert warehouse.sql("SELECT id FROM t ORDER BY n") == [[1], [2], [3]]
    assert len((warehouse.folder / "bad.jsonl").read_text().splitlines()) == 1


def test_a_refresh_cannot_be_held_to_some_partitions(warehouse):
    write = {"strategy": "replace-partitions", "only_partitions": ["2026-10-01"]}
    options = {"columns": {"day": {"partition": True}}, "write_disposition": write}
    said = warehouse.load([{"day": "2026-10-01"}], options, flags=["--refresh"], status=2)
    assert "only_partitions" in said.stderr
