"""Frames of pyarrow, polars and pandas go as Arrow."""

import sys
import traceback
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import stowline
from stowline._arrow import ipc_streams

ORDERS = pa.table(
    {
        "orderId": [1, 2],
        "day": [date(2026, 10, 1), None],
        "at": [datetime(2026, 10, 1, 8, tzinfo=timezone.utc), None],
        "code": ["007", "2026-10-01"],
        "lines": [[{"price": Decimal("1.10")}], []],
    }
)


class OnlyTheInterface:
    def __arrow_c_stream__(self, requested_schema=None):
        return ORDERS.__arrow_c_stream__(requested_schema)


def without(monkeypatch, *libraries):
    for library in libraries:
        monkeypatch.setitem(sys.modules, library, None)


def assert_orders(warehouse):
    assert warehouse.sql('SELECT order_id, day, "at", code FROM t ORDER BY 1') == [
        [1, "2026-10-01", "2026-10-01T08:00:00Z", "007"],
        [2, None, None, "2026-10-01"],
    ]
    assert warehouse.sql("SELECT price = 1.10 FROM t__lines") == [[True]]


SOURCES = {
    "table": lambda: ORDERS,
    "reader": ORDERS.to_reader,
    "polars": lambda: pl.from_arrow(ORDERS),
    "lazy": lambda: pl.from_arrow(ORDERS).lazy(),
    "pandas": ORDERS.to_pandas,
    "interface": OnlyTheInterface,
    "iterable": lambda: iter([ORDERS.to_batches()[0][:1], [pl.from_arrow(ORDERS[1:])]]),
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_kind_of_frame(warehouse, source):
    stowline.load(SOURCES[source](), warehouse.destination, "t")
    assert_orders(warehouse)


def test_polars_stands_in_for_pyarrow(warehouse, monkeypatch):
    with monkeypatch.context() as patch:
        without(patch, "pyarrow")
        stowline.load(OnlyTheInterface(), warehouse.destination, "t")
        without(patch, "polars")
        with pytest.raises(stowline.UsageError, match="pip install pyarrow"):
            stowline.load(OnlyTheInterface(), warehouse.destination, "t")
    assert_orders(warehouse)


def test_frames_and_records_keep_their_order(warehouse):
    items = [{"id": 1, "v": "a"}, pa.table({"id": [1, 2], "v": ["b", "b"]}), {"id": 2, "v": "c"}]
    stowline.load(items, warehouse.destination, "t", strategy="upsert", primary_key="id")
    assert warehouse.sql("SELECT id, v FROM t ORDER BY id") == [[1, "b"], [2, "c"]]


@pytest.mark.parametrize("kind", ["plain", "dictionary", "view", "polars"])
def test_a_large_frame_is_cut_and_each_value_is_sent_once(kind):
    texts = pa.array([f"{n:01000}" for n in range(12_000)])
    frame = {
        "plain": lambda: pa.table({"s": texts}),
        "dictionary": lambda: pa.table({"s": texts.dictionary_encode()}),
        "view": lambda: pa.table({"s": texts.cast(pa.string_view())}),
        "polars": lambda: pl.DataFrame({"s": texts}),
    }[kind]()
    streams = [stream for _, stream in ipc_streams(frame)]
    assert max(map(len, streams)) < 7 << 20
    assert sum(map(len, streams)) < texts.nbytes * 1.1
    sent = pa.concat_tables(pa.ipc.open_stream(stream).read_all() for stream in streams)
    assert sent["s"].to_pylist() == texts.to_pylist()


@pytest.mark.parametrize("convert", [pa.table, pl.from_arrow], ids=["pyarrow", "polars"])
def test_an_empty_frame_makes_its_table_as_is(warehouse, convert):
    stowline.load(convert(ORDERS[:0]), warehouse.destination, "t", layout="as-is")
    table = warehouse.tables()["t"]
    assert (list(table.types), table.rows) == (ORDERS.column_names, [])


def test_durations_are_microseconds_and_the_result_says_so(warehouse):
    frames = [
        pa.table({"took": pa.array([timedelta(seconds=2)], pa.duration(u))}) for u in ("s", "ns")
    ]
    result = stowline.load(frames, warehouse.destination, "t")
    assert warehouse.sql("SELECT took FROM t") == [[2_000_000]] * 2
    assert "microseconds" in repr(result)


def test_a_pandas_index_is_not_lost(warehouse):
    frame = pd.DataFrame({"id": [5, 6], "kind": pd.Categorical(["a", "b"])})
    frames = {
        "named": frame.set_index("id"),
        "doubled": frame.set_index(["id", "kind"], drop=False),
        "labelled": frame.set_axis(["x", "y"]),
    }
    for name, each in frames.items():
        stowline.load(each, warehouse.destination, name, layout="as-is")
    with pytest.warns(UserWarning, match="index of integers has no name"):
        stowline.load(frame[frame.id > 5], warehouse.destination, "filtered", layout="as-is")
    rows = [{"id": 5, "kind": "a"}, {"id": 6, "kind": "b"}]
    assert {name: table.rows for name, table in warehouse.tables().items()} == {
        "named": rows,
        "doubled": rows,
        "labelled": [{"index": "x"} | rows[0], {"index": "y"} | rows[1]],
        "filtered": rows[1:],
    }


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"mixed": [1, "a"]}), "column mixed"),
        (pd.DataFrame({"id": [1]}, index=pd.Index([2], name="id")), "id, already exists"),
        (pa.chunked_array([[1]]), "ChunkedArray is no Arrow table"),
        (pl.DataFrame({"o": pl.Series([object()], dtype=pl.Object)}), "column o holds Python"),
        (pd.DataFrame({"p": pd.period_range("2026", periods=1, freq="Y")}), "p holds periods"),
    ],
    ids=["mixed", "clash", "column", "objects", "periods"],
)
def test_what_is_no_table_is_refused(warehouse, frame, message):
    with pytest.raises(stowline.DataError, match=message):
        stowline.load(frame, warehouse.destination, "t")


def test_an_exception_behind_a_reader_is_itself(warehouse):
    def batches():
        yield from ORDERS.to_batches()
        raise ZeroDivisionError

    reader = pa.RecordBatchReader.from_batches(ORDERS.schema, batches())
    with pytest.raises(ZeroDivisionError):
        stowline.load(reader, warehouse.destination, "t")
    assert warehouse.tables() == {}


def test_a_hidden_value_that_arrow_cannot_convert_is_not_quoted(tmp_path):
    frame = pd.DataFrame({"id": [1, 2], "phone": [5, "qzplain"]})
    with pytest.raises(stowline.DataError, match="column phone") as refusal:
        stowline.load(frame, tmp_path / "w.duckdb", "t", exclude=["phone"])
    assert "qzplain" not in "".join(traceback.format_exception(refusal.value))
