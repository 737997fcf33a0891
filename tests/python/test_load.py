"""`stowline.load`: the forms of data, the options and the result."""

import dataclasses
import gzip
import logging
import pickle
from collections import namedtuple
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pydantic
import pytest

import stowline
from stowline._session import Session

DAY_1, DAY_2 = date(2026, 10, 1), date(2026, 10, 2)
Pair = namedtuple("Pair", "id name")


@dataclasses.dataclass
class Plain:
    id: int


class Model(pydantic.BaseModel):
    id: int


def ids(warehouse, table="t"):
    return sorted(row["id"] for row in warehouse.tables()[table].rows)


def test_records_and_pages_mix(warehouse):
    def items():
        yield {"id": 1, "lines": [{"sku": "A"}]}
        yield [{"id": 2}, Plain(3)]
        yield []
        yield (Model(id=4), Pair(5, "e"))
        yield Pair(6, "f")
        yield ({"id": n} for n in (7, 8))

    result = stowline.load(items(), into=warehouse.destination, table="t")
    assert ids(warehouse) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert result.status == "loaded"
    assert result.roots[0].counts == {"records_read": 8}
    assert {table.name: table.rows_inserted for table in result.tables} == {"t": 8, "t__lines": 1}
    assert result.load_id == result.report["load_id"] == warehouse.sql("FROM _dlt_loads")[0][0]


@pytest.mark.parametrize("record", [{"id": 1}, Model(id=1), Pair(1, "a")], ids=type)
def test_a_single_record_is_not_iterated(warehouse, record):
    stowline.load(record, warehouse.destination, "t")
    assert ids(warehouse) == [1]


def test_a_record_is_taken_as_it_was_when_yielded(warehouse):
    def reusing():
        record = {"tags": []}
        for n in range(3):
            record["id"] = n
            record["tags"][:] = [n]
            yield record

    stowline.load(reusing(), warehouse.destination, "t")
    joined = "SELECT id, value FROM t JOIN t__tags g ON g._dlt_parent_id = t._dlt_id ORDER BY 1"
    assert warehouse.sql(joined) == [[0, 0], [1, 1], [2, 2]]


def test_order_holds_across_frames(warehouse):
    records = ({"id": n % 10, "n": n, "pad": "x" * 1000} for n in range(3000))
    stowline.load(records, warehouse.destination, "t", mode="merge", primary_key="id")
    assert warehouse.sql("SELECT count(*), min(n) FROM t") == [[10, 2990]]


def test_paths(warehouse):
    warehouse.write("in/Day.One.jsonl.gz", gzip.compress(b'{"id": 1}\n'))
    warehouse.write("in/b.jsonl", [{"id": 2}])
    warehouse.write("in/c.jsonl", [{"id": 3}])
    into = Path(warehouse.destination)
    stowline.load(Path("in/Day.One.jsonl.gz"), into)
    stowline.load(["in/*.jsonl", Path("in/Day.One.jsonl.gz")], into, "listed")
    stowline.load(Path("in").glob("*.jsonl"), into, "globbed")
    assert ids(warehouse, "day_one") == [1]
    assert ids(warehouse, "listed") == [1, 2, 3]
    assert ids(warehouse, "globbed") == [2, 3]


def test_a_refusal_of_a_file_gives_its_place(warehouse):
    warehouse.write("t.jsonl", '{"id": 1}\n{"id": }\n')
    with pytest.raises(stowline.DataError, match="line 2") as refusal:
        stowline.load("t.jsonl", warehouse.destination)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (Path(copy.file).name, copy.line, str(copy)) == ("t.jsonl", 2, str(refusal.value))


def test_a_refusal_of_a_record_counts_from_the_first_frame(warehouse):
    records = [{"id": n, "pad": "x" * 1000} for n in range(1500)] + [{"id": "many"}]
    columns = {"id": {"data_type": "bigint"}}
    with pytest.raises(stowline.DataError, match="record 1501") as refusal:
        stowline.load(records, warehouse.destination, "t", columns=columns, type_conflict="fail")
    assert refusal.value.record == 1501
    assert warehouse.tables() == {}


def test_replace_partitions(each_warehouse):
    warehouse, to = each_warehouse
    old = [
        {"id": 1, "day": DAY_1, "lines": [{"n": 1}]},
        {"id": 2, "day": DAY_2, "lines": [{"n": 2}]},
    ]
    stowline.load(old, table="t", replace_partitions="day", **to)
    new = [{"id": 3, "day": DAY_2, "lines": [{"n": 3}]}]
    result = stowline.load(new, table="t", replace_partitions="day", **to)
    assert result.roots[0].partitions_replaced == ["2026-10-02"]
    assert ids(warehouse) == [1, 3]
    rows = stowline.query(sql="SELECT day, n FROM t__lines ORDER BY n", **to)
    assert rows.fetchall() == [(DAY_1, 1), (DAY_2, 3)]


def test_options_take_python_values(warehouse):
    into = warehouse.destination
    records = [{"id": 1, "day": DAY_1}, {"id": 2, "day": DAY_2}]
    stowline.load(records, into, "t", replace_partitions="day")
    stowline.load([], into, "t", replace_partitions="day", partitions=(DAY_1,))
    assert ids(warehouse) == [2]

    prices = [{"id": n, "price": Decimal(f"{n}.10"), "raw": bytes([n])} for n in (1, 2, 3)]
    write = {
        "strategy": "delete-insert",
        "source_filter": "price >= {least} AND raw NOT IN {skipped}",
        "extra_placeholders": {"least": Decimal("2.10"), "skipped": {b"\x03"}},
    }
    stowline.load(prices, into, "prices", write_disposition=write)
    assert ids(warehouse, "prices") == [2]

    moment = datetime(2026, 1, 1, tzinfo=timezone.utc)
    write = {"strategy": "scd2", "boundary_timestamp": moment}
    stowline.load([{"id": 1}], into, "history", write_disposition=write)
    assert warehouse.sql("SELECT _dlt_valid_from FROM history") == [["2026-01-01T00:00:00Z"]]


def test_an_applied_trx_id_leaves_the_generator_unread(warehouse):
    stowline.load([{"id": 1}], warehouse.destination, "t", trx_id="--monday")
    records = iter([{"id": 2}])
    result = stowline.load(records, warehouse.destination, "t", trx_id="--monday")
    assert (result.status, result.trx_id) == ("already_applied", "--monday")
    assert repr(result).startswith("Already applied")
    assert list(records) == [{"id": 2}]
    assert ids(warehouse) == [1]


def test_a_dry_run_writes_nothing(warehouse):
    result = stowline.load([{"id": 1}], warehouse.destination, "t", dry_run=True, dataset="shop")
    assert result.status == "planned"
    assert any(sql.startswith("CREATE TABLE") and "shop" in sql for sql in result.sql)
    assert repr(result).startswith("Planned 1 record:")
    assert not Path(warehouse.destination).exists()


def test_the_result_prints_well_and_keeps_names_as_text(warehouse):
    records = [{"id": 1, "<script>\x1b": None, "lines": [{"n": 1}, {"n": 2}]}]
    result = stowline.load(records, "<b>.duckdb", "t")
    lines = repr(result).splitlines()
    assert lines[0].startswith("Loaded 1 record into ")
    assert lines[1:5] == [
        "table          deleted  inserted",
        "-------------  -------  --------",
        "main.t               0         1",
        "main.t__lines        0         2",
    ]
    assert "New tables: t, t__lines" in lines
    assert "\x1b" not in repr(result)
    page = result._repr_html_()
    assert "<td>main.t__lines</td>" in page
    assert "&lt;b&gt;.duckdb" in page
    assert "<b>" not in page and "<script>" not in page


def test_warnings_are_logged(warehouse, caplog):
    write = {"strategy": "delete-insert", "destination_scope": "id = 2"}
    with caplog.at_level(logging.WARNING, "stowline"):
        result = stowline.load(
            [{"id": 1}], warehouse.destination, "t", compat="dlt", write_disposition=write
        )
    assert result.warnings
    assert caplog.messages == result.warnings


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([{}], {"table": None}, "name the table"),
        ("*.jsonl", {"table": None}, "name the table"),
        ([{}], {"table": 7}, "table takes a name"),
        ("-", {}, "standard input"),
        (["a.jsonl", {}], {}, "mixes paths"),
        (b"{}", {}, "Give the file's path"),
        (lambda: [], {}, "Call it"),
        (None, {}, "NoneType"),
        ([], {"primary_kye": "id"}, "nearest known one is primary_key"),
        ([], {"datset": "d"}, "nearest known one is dataset"),
        ([], {"mode": "upend"}, "append, replace, merge"),
        ([], {"trx_id": ""}, "trx_id cannot be empty"),
        ([], {"threads": 0}, "threads"),
        ([], {"dry_run": "no"}, "True or False"),
        ([], {"credentials": {"private_key": "secret"}}, "or a number, not a dict$"),
        ([], {"columns": {"a": {"description": object()}}}, "description: .* type object"),
        ([], {"replace_partitions": "day", "mode": "append"}, "leave out mode"),
    ],
)
def test_bad_usage(warehouse, data, options, message):
    with pytest.raises(stowline.UsageError, match=message):
        stowline.load(data, warehouse.destination, **{"table": "t"} | options)
    assert warehouse.tables() == {}


@pytest.mark.parametrize("data", [[1], [(1, "a")], [None], [[[{"id": 1}]]]], ids=repr)
def test_what_has_no_field_names_is_no_record(warehouse, data):
    with pytest.raises(stowline.DataError, match=r"record 1: a value of type \w+ is no record"):
        stowline.load(data, warehouse.destination, "t")


def test_a_failed_destination_is_typed(warehouse):
    warehouse.write("broken.duckdb", "not a database")
    with pytest.raises(stowline.DestinationError, match="cannot open"):
        stowline.load([{"id": 1}], "broken.duckdb", "t")


def test_a_session_gives_cursors_and_takes_late_placeholders(warehouse):
    incremental = {"incremental": {"cursor_path": "day", "initial_value": DAY_2}}
    scoped = {
        "write_disposition": {
            "strategy": "delete-insert",
            "destination_scope": "day IN {days}",
            "extra_placeholders": {"days": None},
        }
    }
    for number, cursor in enumerate([None, DAY_2]):
        with Session(warehouse.destination) as session:
            events, days = (
                session.open_table("events", incremental),
                session.open_table("t", scoped),
            )
            assert events.cursor == cursor
            days.send({"id": number, "day": DAY_1})
            events.send([{"id": 1, "day": DAY_1}, {"id": 2, "day": DAY_2}])
            days.set_placeholders({"days": [DAY_1]})
            session.commit()
    assert ids(warehouse, "events") == [2]
    assert ids(warehouse) == [1]


@pytest.mark.parametrize(
    "key", ['{"private_key": "c2VjcmV0"}', "-----BEGIN PRIVATE KEY-----c2VjcmV0", "c2VjcmV0" * 300]
)
def test_a_key_in_place_of_its_path_stays_off_the_command_line(key, monkeypatch):
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: pytest.fail("the program started"))
    with pytest.raises(stowline.UsageError, match="not the key itself") as refusal:
        stowline.load([{"id": 1}], "bigquery://test-project", "t", credentials=key)
    assert "c2VjcmV0" not in str(refusal.value)
