"""Values stay exact where sources of different types meet, in one load or in one table."""

import json
import uuid
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from harness.arrow_files import arrow_file, parquet, rows_in_order
from harness.trees import LINK_COLUMNS
from test_pipe import COMMIT, MARK, START, frame
from test_pipe import send as send_frames

import stowline

AS_IS = {"layout": "as-is"}
# A table with more rows than this in one load is inserted in bulk.
ROW_GROUP = 122_880


def load(warehouse, *sources, options=None, table="t", flags=(), status=0):
    """One load of several files. A dict of columns is an Arrow file, and a list is JSON records."""
    names = [f"source-{number}" for number in range(len(sources))]
    for name, source in zip(names, sources, strict=True):
        warehouse.write(name, arrow_file(pa.table(source)) if isinstance(source, dict) else source)
    pipeline = warehouse.write_pipeline({table: {"input": names, **(options or {})}})
    return warehouse.run("run", pipeline, "--json", *flags, status=status)


@pytest.fixture
def send(warehouse, monkeypatch):
    """Loads Python's values into `t`, through the pipe."""
    monkeypatch.setenv("STOWLINE", str(warehouse.program))
    monkeypatch.setenv("XDG_STATE_HOME", str(warehouse.state_home))
    return lambda records, **options: stowline.load(records, warehouse.destination, "t", **options)


def send_lines(warehouse, lines):
    """Sends lines as they are, for spellings that the Python package never writes."""
    _, result = send_frames(warehouse, START + frame("J", "\n".join(lines).encode(), 0) + COMMIT)
    assert result.status == 0, result.stdout


def decimals(text, precision, scale):
    kind = pa.decimal128 if precision <= 38 else pa.decimal256
    return pa.array([text and Decimal(text)], kind(precision, scale))


def types_of(warehouse):
    return {row[0]: row[1] for row in warehouse.sql("DESCRIBE t") if row[0] not in LINK_COLUMNS}


def numbers(warehouse, column="x"):
    stored = warehouse.sql(f"SELECT {column} FROM t WHERE {column} IS NOT NULL ORDER BY 1")
    return [Decimal(value) for (value,) in stored]


# Decimals


def test_a_decimal_of_over_38_digits_is_not_rounded_to_its_neighbours_scale(warehouse):
    load(warehouse, {"x": decimals("1.25", 9, 2)}, {"x": decimals("1.23456", 50, 10)})
    assert numbers(warehouse) == [Decimal("1.23456"), Decimal("1.25")]


@pytest.mark.parametrize("rows", [0, 1])
def test_as_is_makes_a_column_of_over_38_digits_that_has_no_value(warehouse, rows):
    load(warehouse, {"id": pa.array([1])[:rows], "x": decimals(None, 50, 2)[:rows]}, options=AS_IS)
    assert types_of(warehouse) == {"id": "BIGINT", "x": "DECIMAL(38,9)"}


@pytest.mark.parametrize("source", ["files", "pipe"])
def test_a_huge_integer_and_a_fraction_share_one_variant(warehouse, send, source):
    load(warehouse, [{"x": 1}])
    if source == "files":
        load(warehouse, [{"x": 10**20}], {"x": decimals("1.5", 9, 2)})
    else:
        send([{"x": 10**20}, {"x": Decimal("1.5")}])
    assert numbers(warehouse) == [1]
    assert numbers(warehouse, "x__v_decimal") == [Decimal("1.5"), 10**20]


def test_a_decimal_may_have_any_exponent(warehouse):
    texts = ["1E+2", "0E+40", "12E-9", "1.0E+20", "123456789012345678901234567890123456E-9"]
    send_lines(warehouse, [json.dumps({"x": f"{MARK}n{text}"}) for text in texts])
    assert types_of(warehouse) == {"x": "DECIMAL(38,9)"}
    assert numbers(warehouse) == sorted(map(Decimal, texts))


@pytest.mark.parametrize(
    ("other", "value"),
    [({"x": pa.array([7], pa.int32())}, 7), ([{"x": 2.5}], 2.5)],
    ids=["int32", "JSON fraction"],
)
def test_a_decimal_beside_other_numbers_is_still_a_decimal(warehouse, other, value):
    load(warehouse, other, {"x": decimals("1.5", 9, 2)})
    assert types_of(warehouse) == {"x": "DECIMAL(38,9)"}
    assert numbers(warehouse) == [1.5, value]


# Hashes of content


def test_a_cursor_knows_a_decimal_however_it_is_spelt(warehouse, send):
    for text in ("1.50", "1.5"):
        send([{"x": Decimal(text)}], incremental={"cursor_path": "x"})
    assert numbers(warehouse) == [Decimal("1.5")]


def test_a_cursor_knows_a_zoneless_timestamp_from_any_source(warehouse):
    cursor = {"incremental": {"cursor_path": "x"}}
    load(warehouse, {"x": [datetime(2026, 1, 1)]}, options=cursor)
    load(warehouse, [{"x": "2026-01-01T00:00:00"}], options=cursor)
    assert warehouse.trees() == [{"x": "2026-01-01T00:00:00"}]


def test_another_scale_is_no_new_version(warehouse):
    scd2 = {"write_disposition": {"strategy": "scd2"}}
    for scale in (2, 3):
        load(warehouse, {"x": decimals("1.5", 9, scale)}, options=scd2)
    assert warehouse.sql("SELECT x, _dlt_valid_to FROM t") == [["1.50", None]]


# Lists and structs, as-is


def test_as_is_lists_keep_their_items_wherever_the_offsets_point(warehouse):
    hidden = pa.array([False, True, False])
    columns = {
        "id": [1, 2, 3],
        "view": pa.ListViewArray.from_arrays([2, 0, 1], [1, 2, 2], [1, 2, 3]),
        "masked": pa.ListArray.from_arrays([0, 2, 3, 4], [1, 2, 3, 4], mask=hidden),
    }
    load(warehouse, columns, options=AS_IS)
    assert warehouse.sql("FROM t ORDER BY id") == [
        [1, [3], [1, 2]],
        [2, [1, 2], None],
        [3, [2, 3], [4]],
    ]


def test_as_is_members_of_a_struct_are_stored_as_columns_would_be(warehouse):
    key = uuid.UUID("f47ac10b-58cc-4372-a567-0e02b2c3d479")
    members = {
        "seconds": pa.array([5], pa.duration("s")),
        "nanos": pa.array([5 * 10**9], pa.duration("ns")),
        "key": pa.array([key.bytes], pa.uuid()),
        "seen": pa.array([1_999], pa.timestamp("ns")),
    }
    struct = pa.StructArray.from_arrays(list(members.values()), list(members))
    report = load(warehouse, {"s": struct}, options=AS_IS).report
    assert warehouse.sql("SELECT s.* FROM t") == [
        [5_000_000, 5_000_000, str(key), "1970-01-01T00:00:00.000001"]
    ]
    assert report["roots"][0]["counts"]["timestamps_cut"] == 1


def test_a_file_of_nulls_leaves_the_types_to_the_others(warehouse):
    nulls = {"id": [1], "l": [None], "d": [None]}
    load(warehouse, nulls, {"id": [2], "l": [[1, 2]], "d": decimals("1.5", 9, 2)}, options=AS_IS)
    assert types_of(warehouse) == {"id": "BIGINT", "l": "BIGINT[]", "d": "DECIMAL(9,2)"}
    assert rows_in_order(warehouse) == [{"id": 1}, {"id": 2, "l": [1, 2], "d": "1.50"}]


def test_empty_lists_and_null_members_fit_any_stored_type(warehouse):
    full = {"id": [1], "l": [[1]], "s": [{"a": 1, "b": 2}]}
    load(warehouse, full, options=AS_IS)
    untyped = {"id": [2], "l": [[]], "s": [{"a": 3, "b": None}]}
    load(warehouse, untyped, {**full, "id": [3]}, options=AS_IS)
    assert warehouse.sql("FROM t ORDER BY id") == [
        [1, [1], {"a": 1, "b": 2}],
        [2, [], {"a": 3, "b": None}],
        [3, [1], {"a": 1, "b": 2}],
    ]


def test_structs_of_several_files_are_joined_by_member(warehouse):
    structs = [{"a": 1}, {"b": 2}, {"B": 3, "a": 4}]
    load(warehouse, *({"id": [n], "s": [s]} for n, s in enumerate(structs)), options=AS_IS)
    assert types_of(warehouse)["s"] == "STRUCT(a BIGINT, b BIGINT)"
    assert warehouse.sql("SELECT s.* FROM t ORDER BY id") == [[1, None], [None, 2], [4, 3]]


@pytest.mark.parametrize(
    ("stored", "other"),
    [(b"abcd", "abcd"), ("abcd", b"abcd"), ("abcd", [1.0, float("nan")])],
    ids=["text as bytes", "bytes as text", "list as text"],
)
def test_as_is_does_not_recode_a_value_of_another_sort(warehouse, stored, other):
    load(warehouse, {"payload": [stored]}, options=AS_IS)
    before = warehouse.snapshot()
    assert "payload" in load(warehouse, {"payload": [other]}, options=AS_IS, status=1).stderr
    assert warehouse.snapshot() == before


def test_a_row_outside_the_scope_is_refused_though_it_starts_with_a_list(warehouse):
    scope = {"write_disposition": {"disposition": "merge", "destination_scope": "k = 2"}}
    refused = load(warehouse, {"l": [[1]], "k": [1]}, options=AS_IS | scope, status=1)
    assert "out_of_scope" in refused.stderr
    assert not warehouse.tables()
    assert not warehouse.work_files()


# Names, as-is


def test_a_table_in_another_case_cannot_slip_past_its_receipt(warehouse):
    once = {"options": AS_IS, "flags": ["--trx-id", "1"]}
    load(warehouse, {"x": [1]}, table="Orders", **once)
    refused = load(warehouse, {"x": [1]}, table="orders", status=2, **once)
    assert "stored as Orders" in refused.stderr
    assert warehouse.sql("FROM orders") == [[1]]


def test_bookkeeping_is_guarded_in_any_case(warehouse):
    recreate = AS_IS | {"write_disposition": {"disposition": "replace", "recreate": True}}
    refused = load(warehouse, {"x": [1]}, options=recreate, table="_Stowline_cursors", status=2)
    assert "cannot name a table" in refused.stderr
    assert warehouse.snapshot() == {}


def test_as_is_two_underscores_do_not_tie_a_column_to_another(warehouse):
    load(warehouse, {"id": [1], "price": [1], "price__unit": ["EUR"]}, options=AS_IS)
    feed = {"primary_key": "id", "write_disposition": {"strategy": "changes", "op_column": "op"}}
    load(warehouse, {"id": [1], "price": [2], "op": ["u"]}, options=AS_IS | feed)
    assert rows_in_order(warehouse) == [{"id": 1, "price": 2, "price__unit": "EUR"}]


def test_as_is_keeps_the_case_of_names_in_options(warehouse):
    options = AS_IS | {"rename": {"Old": "NewName"}, "watermark_column": "TrxId"}
    load(warehouse, {"Old": [1]}, options=options, flags=["--trx-id", "monday"])
    assert warehouse.tables()["t"].rows == [{"NewName": 1, "TrxId": "monday"}]


@pytest.mark.parametrize(
    ("columns", "hints", "status", "words"),
    [
        ({"Price ($)": [1]}, {}, 1, 'no column named "Price ($)"'),
        ({"a.b": [1]}, {}, 1, 'no column named "a.b"'),
        ({"s": [{"a.b": 1}]}, {}, 1, '"a.b"'),
        ({"l": [[[1]]]}, {}, 1, "no lists of lists"),
        ({"l": [[1, None]]}, {}, 1, "no null in a list"),
        ({"l": [[1]]}, {"l": {"cluster": True}}, 2, "cannot cluster"),
    ],
    ids=["sign", "dot", "member", "list of lists", "null item", "cluster"],
)
def test_what_bigquery_cannot_hold_is_refused_beforehand(warehouse, columns, hints, status, words):
    warehouse.write("t.arrow", arrow_file(pa.table(columns)))
    flags = ["--layout", "as-is", "--option", json.dumps({"columns": hints})]
    offline = ["--into", "bigquery://my-project", "--dry-run", "--offline"]
    assert words in warehouse.run("load", "t.arrow", *flags, *offline, status=status).stderr


# Strings


def test_a_string_of_json_is_parsed_for_a_json_column(warehouse):
    columns = {"id": [1, 2, 3], "x": ['{"a": 1}', "[1]", "{broken"]}
    load(warehouse, columns, options={"columns": {"x": {"data_type": "json"}}})
    assert [row["x"] for row in rows_in_order(warehouse)] == [{"a": 1}, [1], "{broken"]


def test_a_cell_that_looks_like_json_stays_text_where_nesting_is_limited(warehouse):
    warehouse.load("id,x\n1,[1]\n", {"max_table_nesting": 0}, file="in.csv")
    assert warehouse.trees() == [{"id": 1, "x": "[1]"}]


def test_strings_of_timestamps_can_be_partitioned(warehouse):
    warehouse.write("t.arrow", arrow_file(pa.table({"ts": ["2026-01-01T10:00:00Z"]})))
    for _ in range(2):
        warehouse.run(
            "load", "t.arrow", "--into", warehouse.destination, "--replace-partitions", "ts"
        )
    assert warehouse.trees() == [{"ts": "2026-01-01T10:00:00Z"}]


# The pipe


def test_a_line_of_the_pipe_may_start_with_spaces(warehouse):
    send_lines(warehouse, [' {"a": 1}', '\t{"a": 2} '])
    assert warehouse.trees() == [{"a": 1}, {"a": 2}]


def test_a_rejected_record_shows_its_typed_values_as_plain_text(warehouse, send):
    rejects = warehouse.folder / "rejects.jsonl"
    clash = {"a_b": date(2026, 1, 1), "aB": 2, "more": [Decimal("1.10"), b"\x00\x01"]}
    send([{"id": 1}, clash], rejects=rejects)
    assert warehouse.trees() == [{"id": 1}]
    rejected = json.loads(rejects.read_text())
    assert json.loads(rejected["text"]) == {"a_b": "2026-01-01", "aB": 2, "more": ["1.10", "AAE="]}


# Tables that are inserted in bulk


def test_a_large_nested_table_keeps_its_rows_and_links_through_a_merge(warehouse):
    def merge(ids, length):
        assert len(ids) * length > ROW_GROUP
        records = [{"id": i, "items": [f"{i}/{n}" for n in range(length)]} for i in ids]
        warehouse.load(records, {"primary_key": "id", "write_disposition": "merge"})

    def check(lengths):
        totals = "SELECT (SELECT count(*) FROM t), count(*), count(DISTINCT _dlt_id) FROM t__items"
        assert warehouse.sql(totals) == [[len(lengths), sum(lengths), sum(lengths)]]
        linked = warehouse.sql(
            "SELECT id, count(DISTINCT _dlt_list_idx) FROM t JOIN t__items"
            " ON _dlt_parent_id = t._dlt_id AND _dlt_root_id = t._dlt_id"
            " WHERE value = id || '/' || _dlt_list_idx GROUP BY id ORDER BY id"
        )
        assert linked == [list(entry) for entry in enumerate(lengths)]

    # In short lists the links seldom repeat, and go in with no dictionary. In long ones they do.
    merge(range(12_500), 10)
    check([10] * 12_500)
    merge(range(12_400, 12_525), 1_000)
    check([10] * 12_400 + [1_000] * 125)


def test_a_nan_is_no_value_of_a_derived_placeholder(warehouse):
    derived = {"least": {"min": "x"}, "all": {"distinct": "x"}}
    write = {"disposition": "merge", "extra_placeholders": derived}
    write["destination_scope"] = "x >= {least} OR x IN {all}"
    content = parquet(pa.table({"x": [float("nan"), 2.0, 1.0]}))
    said = warehouse.load(content, {"write_disposition": write}, file="in.parquet")
    assert said.report["roots"][0]["placeholders"] == {"least": 1, "all": [1, 2]}
