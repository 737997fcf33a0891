"""Parquet and Arrow IPC as input: their types, their nesting and their faults."""

import gzip
import json
import subprocess
import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.arrow_files import arrow_file, arrow_stream, parquet, rows_in_order
from harness.trees import LINK_COLUMNS, assert_same_rows

NOON = datetime(2026, 10, 5, 12, 0, 1)
ID = uuid.UUID("12345678-9abc-def0-1234-56789abcdef0")

# A column's name: its Arrow type, a value, the stored type and the stored value.
SCALARS = {
    "flag": (pa.bool_(), True, "bool", True),
    "i8": (pa.int8(), -128, "tinyint", -128),
    "i16": (pa.int16(), -32768, "smallint", -32768),
    "i32": (pa.int32(), -(2**31), "integer", -(2**31)),
    "i64": (pa.int64(), -(2**63), "bigint", -(2**63)),
    "u8": (pa.uint8(), 255, "smallint", 255),
    "u16": (pa.uint16(), 65535, "integer", 65535),
    "u32": (pa.uint32(), 2**32 - 1, "bigint", 2**32 - 1),
    "u64": (pa.uint64(), 2**64 - 1, "decimal(20,0)", str(2**64 - 1)),
    "f16": (pa.float16(), 1.5, "float", 1.5),
    "f32": (pa.float32(), 0.25, "float", 0.25),
    "f64": (pa.float64(), 0.1, "double", 0.1),
    "d32": (pa.decimal32(5, 2), Decimal("-1.10"), "decimal(5,2)", "-1.10"),
    "d64": (pa.decimal64(15, 3), Decimal("-0.001"), "decimal(15,3)", "-0.001"),
    "d128": (pa.decimal128(38, 0), Decimal("9" * 38), "decimal(38,0)", "9" * 38),
    "d256": (pa.decimal256(30, 10), Decimal("1E-10"), "decimal(30,10)", "0.0000000001"),
    "d76": (pa.decimal256(76, 0), Decimal("7" * 60), "text", "7" * 60),
    "words": (pa.string(), "2026-10-05", "text", "2026-10-05"),
    "large_words": (pa.large_string(), "Größe", "text", "Größe"),
    "view": (pa.string_view(), "longer than twelve bytes", "text", "longer than twelve bytes"),
    "coded": (pa.dictionary(pa.int8(), pa.string()), "007", "text", "007"),
    "bytes": (pa.binary(), b"\x00\xff", "binary", "00ff"),
    "large_bytes": (pa.large_binary(), b"\x01", "binary", "01"),
    "bytes_view": (pa.binary_view(), b"\x02" * 13, "binary", "02" * 13),
    "fixed": (pa.binary(2), b"ab", "binary", "6162"),
    "uuid": (pa.uuid(), ID.bytes, "text", str(ID)),
    "doc": (pa.json_(), '{"a": [1]}', "json", {"a": [1]}),
    "day": (pa.date32(), date(1, 1, 1), "date", "0001-01-01"),
    "day64": (pa.date64(), date(1969, 12, 31), "date", "1969-12-31"),
    "time_s": (pa.time32("s"), time(23, 59, 59), "time", "23:59:59"),
    "time_ms": (pa.time32("ms"), time(1, 2, 3, 4000), "time", "01:02:03.004000"),
    "time_ns": (pa.time64("ns"), time(1, 2, 3, 4), "time", "01:02:03.000004"),
    "local_s": (pa.timestamp("s"), NOON, "timestamp without zone", "2026-10-05T12:00:01"),
    "local_ns": (pa.timestamp("ns"), NOON, "timestamp without zone", "2026-10-05T12:00:01"),
    "zoned": (
        pa.timestamp("ms", "Asia/Tokyo"),
        NOON.replace(tzinfo=timezone.utc),
        "timestamp",
        "2026-10-05T12:00:01Z",
    ),
    "took": (pa.duration("ms"), timedelta(seconds=2), "bigint", 2_000_000),
}

ORDERS = [
    {
        "id": 1,
        "Customer": {"firstName": "Ada", "address": {"city": "London", "codes": [1, 2]}},
        "lines": [{"qty": 2, "tags": ["a", None]}, None, {"qty": None, "tags": []}],
        "grid": [[1, 2], [], None, [3]],
    },
    {"id": 2, "Customer": None, "lines": None, "grid": []},
    {"id": 3, "Customer": {"firstName": None, "address": None}, "lines": [], "grid": [[4]]},
]

ORDINARY = pa.table({"id": [1, 2, 3], "name": ["a", "b", None]})
ORDINARY_ROWS = [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}, {"id": 3}]


def load(warehouse, table, options=None, **more):
    return warehouse.load(arrow_stream(table), options, file="in.arrows", **more)


def types_of(warehouse, table="t"):
    return {n: t for n, t in warehouse.tables()[table].types.items() if n not in LINK_COLUMNS}


def scalars():
    return pa.table({name: pa.array([v, None], kind) for name, (kind, v, *_) in SCALARS.items()})


@pytest.mark.parametrize("write", [parquet, arrow_file])
@pytest.mark.parametrize("layout", [{}, {"layout": "as-is"}], ids=["linked", "as-is"])
def test_every_scalar_type_is_kept(warehouse, write, layout):
    report = warehouse.load(write(scalars()), layout, file="in").report
    assert types_of(warehouse) == {name: entry[2] for name, entry in SCALARS.items()}
    stored = {name: entry[3] for name, entry in SCALARS.items()}
    assert rows_in_order(warehouse, "flag") == [stored, {}]
    assert report["roots"][0]["assumed"] == ['in: the duration "took" is stored as microseconds']


@pytest.mark.parametrize(
    "options",
    [{}, {"max_table_nesting": 1}, {"columns": {"lines": {"data_type": "json"}}}],
    ids=["unfolded", "one level", "json column"],
)
def test_structs_and_lists_give_the_tables_of_the_same_json(warehouse, options):
    def loaded(dataset, content):
        warehouse.dataset = dataset
        warehouse.load(content, options, file="in")
        return {name: table.types for name, table in warehouse.tables().items()}, warehouse.trees()

    json_types, json_rows = loaded("from_json", ORDERS)
    types, rows = loaded("from_parquet", parquet(pa.Table.from_pylist(ORDERS)))
    assert types == json_types
    assert_same_rows(rows, json_rows)
    assert len(rows) == 3


def test_every_layout_of_a_list_is_a_nested_table(warehouse):
    values = [[9, 9], [1, 2], None, [3, 4]]
    kinds = {
        "plain": pa.list_(pa.int64()),
        "large": pa.large_list(pa.int64()),
        "view": pa.list_view(pa.int64()),
        "large_view": pa.large_list_view(pa.int64()),
        "fixed": pa.list_(pa.int64(), 2),
    }
    table = pa.table({name: pa.array(values, kind) for name, kind in kinds.items()})
    load(warehouse, table.slice(1))
    expected = [{f"t__{k}": [{"value": v} for v in row] for k in kinds} for row in values[1::2]]
    assert_same_rows(warehouse.trees(), [*expected, {}])


def test_a_map_is_a_table_of_keys_and_values(warehouse):
    kind = pa.map_(pa.string(), pa.int64())
    warehouse.load(parquet(pa.table({"m": pa.array([[("a", 1), ("b", None)]], kind)})), file="in")
    assert warehouse.trees() == [{"t__m": [{"key": "a", "value": 1}, {"key": "b"}]}]


def test_a_dictionary_may_change_between_batches_and_hold_null(warehouse):
    first = pa.DictionaryArray.from_arrays([1, 0, None], ["a", "b"])
    second = pa.DictionaryArray.from_arrays([0, 1], ["c", None])
    load(warehouse, pa.table({"id": range(5), "c": pa.chunked_array([first, second])}))
    assert [row.get("c") for row in rows_in_order(warehouse)] == ["b", "a", None, "c", None]


def test_nanoseconds_are_cut_and_counted(warehouse):
    ticks = pa.array([1_000_000_001, -1, 2_000], pa.timestamp("ns", "UTC"))
    report = load(warehouse, pa.table({"id": [1, 2, 3], "at": ticks})).report
    assert [row["at"] for row in rows_in_order(warehouse)] == [
        "1970-01-01T00:00:01Z",
        "1969-12-31T23:59:59.999999Z",
        "1970-01-01T00:00:00.000002Z",
    ]
    assert report["roots"][0]["counts"]["timestamps_cut"] == 2


def test_the_old_timestamps_of_spark_reach_past_the_range_of_nanoseconds(warehouse):
    table = pa.table({"at": pa.array([datetime(9999, 12, 31)], pa.timestamp("us"))})
    content = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    warehouse.load(content, file="in.parquet")
    assert warehouse.trees() == [{"at": "9999-12-31T00:00:00"}]


def test_nan_and_infinity_stay_in_a_double_and_are_null_in_json(warehouse):
    values = [float("nan"), float("-inf"), 1.5]
    table = pa.table({"x": values, "whole": [[value] for value in values]})
    report = load(warehouse, table, {"columns": {"whole": {"data_type": "json"}}}).report
    stored = warehouse.sql("SELECT x::VARCHAR, whole::VARCHAR FROM t")
    assert sorted(stored) == [["-inf", "[null]"], ["1.5", "[1.5]"], ["nan", "[null]"]]
    assert report["roots"][0]["counts"]["nan_as_null"] == 2


def test_a_column_of_nulls_is_made_if_it_has_a_type(warehouse):
    table = pa.table({"id": [1], "typed": pa.array([None], pa.date32()), "untyped": pa.nulls(1)})
    result = warehouse.load(parquet(table), file="in.parquet")
    assert types_of(warehouse) == {"id": "bigint", "typed": "date"}
    assert result.report["roots"][0]["null_fields"] == ["t.untyped"]


@pytest.mark.parametrize("write", [parquet, arrow_file, arrow_stream])
def test_a_file_with_no_rows_adds_none(warehouse, write):
    warehouse.write("in/0", write(ORDINARY.slice(0, 0)))
    warehouse.write("in/1", write(ORDINARY))
    warehouse.run("load", "in", "--table", "t", "--into", warehouse.destination)
    result = warehouse.load(write(ORDINARY.slice(0, 0)), file="empty")
    assert result.report["roots"][0]["counts"]["records_read"] == 0
    assert rows_in_order(warehouse) == ORDINARY_ROWS


def test_files_that_differ_get_types_that_hold_them_all(warehouse):
    narrow = {
        "id": pa.array([1], pa.int8()),
        "price": pa.array([Decimal("1.125")], pa.decimal128(4, 3)),
        "x": pa.array([0.5], pa.float32()),
        "old": ["o"],
    }
    wide = {
        "x": [0.1],
        "price": pa.array([Decimal("1000.5")], pa.decimal128(5, 1)),
        "id": [2**40],
    }
    warehouse.write("in/a.parquet", parquet(pa.table(narrow)))
    warehouse.write("in/b.arrow", arrow_file(pa.table(wide)))
    warehouse.write("in/c.jsonl", [{"id": 2, "new": True}])
    warehouse.write("in/_SUCCESS", "")
    warehouse.run("load", "in", "--table", "t", "--into", warehouse.destination)
    assert rows_in_order(warehouse) == [
        {"id": 1, "price": "1.125", "x": 0.5, "old": "o"},
        {"id": 2, "new": True},
        {"id": 2**40, "price": "1000.500", "x": 0.1},
    ]


def test_a_later_value_that_does_not_fit_is_not_rounded(warehouse):
    load(warehouse, pa.table({"id": [1], "p": pa.array([Decimal("1.5")], pa.decimal128(3, 1))}))
    finer = pa.table({"id": [2], "p": pa.array([Decimal("1.25")], pa.decimal128(3, 2))})
    refused = load(warehouse, finer, {"type_conflict": "fail"}, status=1)
    assert "in.arrows, record 1" in refused.stderr
    assert "1.25" in refused.stderr
    load(warehouse, finer, {"type_conflict": "widen"})
    assert rows_in_order(warehouse) == [{"id": 1, "p": "1.50"}, {"id": 2, "p": "1.25"}]


def test_every_way_to_compress_is_read(warehouse):
    codecs = ["snappy", "gzip", "zstd", "lz4", "brotli", "none"]
    files = [parquet(ORDINARY, compression=codec, row_group_size=2) for codec in codecs]
    files += [arrow_file(ORDINARY, "lz4"), arrow_stream(ORDINARY, "zstd")]
    files += [gzip.compress(write(ORDINARY)) for write in (parquet, arrow_file, arrow_stream)]
    files += [pa.compress(parquet(ORDINARY), "zstd", asbytes=True)]
    for number, content in enumerate(files):
        warehouse.write(f"in/{number}", content)
    warehouse.run("load", "in", "--table", "t", "--into", warehouse.destination)
    assert_same_rows(warehouse.trees(), ORDINARY_ROWS * len(files))
    assert not warehouse.work_files()


@pytest.mark.parametrize("write", [parquet, arrow_file, arrow_stream])
def test_standard_input(warehouse, write):
    command = [warehouse.program, "load", "-", "--table", "t", "--into", warehouse.destination]
    subprocess.run(command, input=write(ORDINARY), env=warehouse.env, check=True, timeout=300)
    assert rows_in_order(warehouse) == ORDINARY_ROWS


def test_streams_may_follow_one_another(warehouse):
    warehouse.load(arrow_stream(ORDINARY) + arrow_stream(pa.table({"id": [4]})), file="in")
    assert rows_in_order(warehouse) == [*ORDINARY_ROWS, {"id": 4}]


def flipped_page():
    table = pa.table({"s": ["needle"]})
    content = parquet(table, compression="none", write_page_checksum=True, write_statistics=False)
    return content.replace(b"needle", b"noodle")


DAMAGED = {
    "cut.parquet": lambda: parquet(ORDINARY)[:-20],
    "nothing.parquet": lambda: b"",
    "text.parquet": lambda: b"id,name\n1,a\n",
    "checksum.parquet": flipped_page,
    "cut.arrow": lambda: arrow_file(ORDINARY)[:-20],
    "cut.arrows": lambda: arrow_stream(ORDINARY)[:-20],
    "no-end-mark.arrows": lambda: arrow_stream(ORDINARY)[:-8],
    "not-utf8.arrows": lambda: arrow_stream(pa.table({"s": ["xyz"]})).replace(b"xyz", b"x\xffz"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_refused_even_with_rejects(warehouse, name):
    result = warehouse.load(DAMAGED[name](), {"rejects": "bad.jsonl"}, file=name, status=1)
    assert f"{name}: this cannot be read as" in result.stderr
    assert not warehouse.tables()


@pytest.mark.parametrize(
    "array",
    [
        pa.array([(1, 2, 3)], pa.month_day_nano_interval()),
        pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])]),
    ],
    ids=["interval", "union"],
)
def test_a_type_that_no_column_holds_is_refused_by_name(warehouse, array):
    table = pa.table({"outer": pa.StructArray.from_arrays([array], ["odd"])})
    assert f'"outer.odd" has the Arrow type {array.type}' in load(warehouse, table, status=1).stderr


def test_a_bad_record_is_refused_or_set_aside_with_its_nested_rows(warehouse):
    days = pa.array([0, 5_000_000, 1], pa.int32()).cast(pa.date32())
    table = pa.table({"id": [1, 2, 3], "tags": [["a"], ["b"], ["c"]], "day": days})
    refused = load(warehouse, table, status=1)
    assert 'in.arrows, record 2: the field "day"' in refused.stderr
    load(warehouse, table, {"rejects": "bad.jsonl"})
    assert rows_in_order(warehouse) == [
        {"id": 1, "day": "1970-01-01", "t__tags": [{"value": "a"}]},
        {"id": 3, "day": "1970-01-02", "t__tags": [{"value": "c"}]},
    ]
    rejected = json.loads((warehouse.folder / "bad.jsonl").read_text())
    assert (rejected["file"], rejected["record"]) == ("in.arrows", 2)
    assert json.loads(rejected["text"])["tags"] == ["b"]


def test_options_of_other_formats_are_refused(warehouse):
    assert "records_path" in load(warehouse, ORDINARY, {"records_path": "a"}, status=2).stderr
    assert "csv" in load(warehouse, ORDINARY, {"csv": {"separator": ";"}}, status=2).stderr


def test_a_package_keeps_the_types(warehouse):
    warehouse.write("t.parquet", parquet(scalars()))
    warehouse.run("pack", "t.parquet", "--out", "package")
    (warehouse.folder / "t.parquet").unlink()
    warehouse.run("commit", "package", "--into", warehouse.destination)
    assert types_of(warehouse) == {name: entry[2] for name, entry in SCALARS.items()}
    assert rows_in_order(warehouse, "flag") == [{n: e[3] for n, e in SCALARS.items()}, {}]


def test_many_row_groups_keep_each_row_with_its_list(warehouse):
    count = 40_000
    table = pa.table({"id": range(count), "l": [[i] * (i % 3) for i in range(count)]})
    pq.write_table(table, warehouse.folder / "t.parquet", row_group_size=9_999)
    warehouse.run("load", "t.parquet", "--into", warehouse.destination)
    joined = "SELECT count(*) FROM t JOIN t__l l ON l._dlt_parent_id = t._dlt_id AND value = id"
    assert warehouse.sql(joined) == [[sum(i % 3 for i in range(count))]]
    assert warehouse.sql("SELECT count(*), count(DISTINCT id) FROM t") == [[count, count]]


@pytest.mark.parametrize(
    ("type", "values"),
    [
        (pa.list_(pa.dictionary(pa.int32(), pa.string())), [["a"], ["b"]]),
        (pa.struct([("c", pa.dictionary(pa.int32(), pa.string()))]), [{"c": "a"}, {"c": "b"}]),
        (pa.list_(pa.int64(), 2), [[1, 2], None]),
    ],
    ids=["dictionary in a list", "dictionary in a struct", "null list of a fixed size"],
)
def test_parquet_is_read_whatever_layout_its_writer_had_in_memory(warehouse, type, values):
    at = pa.array([0, 0], pa.timestamp("us", "Europe/Oslo"))
    table = pa.table({"id": [0, 1], "v": pa.array(values, type), "at": at})
    options = {"columns": {"v": {"data_type": "json"}}}
    warehouse.load(parquet(table, row_group_size=1), options, file="in.parquet")
    assert [row.get("v") for row in rows_in_order(warehouse)] == values
