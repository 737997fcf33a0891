"""A path also reaches what is no field to a reader: a map's entries, and JSON held in a string."""

import json

import pyarrow as pa
import pytest
from harness.arrow_files import arrow_file, parquet
from test_hidden_fields import EMAIL, KEY, PHONE, hashed, leaks, pack_and_commit

INSIDE = {"exclude": ["m.phone"], "columns": {"m.email": {"hash": True}}}
TEXTS = pa.map_(pa.string(), pa.string())


@pytest.fixture(autouse=True)
def keyed(warehouse):
    warehouse.env["STOWLINE_HASH_KEY"] = KEY


def maps(type, *values):
    return parquet(pa.table({"id": range(len(values)), "m": pa.array(values, type)}))


def entries(warehouse):
    rows = "t JOIN t__m m ON m._dlt_parent_id = t._dlt_id"
    return warehouse.sql(f"SELECT id, _dlt_list_idx, key, value FROM {rows} ORDER BY 1, 2")


@pytest.mark.parametrize("text", [pa.string(), pa.large_string()], ids=str)
def test_a_map_loses_the_entries_that_a_path_names(warehouse, text):
    person = [("Phone", PHONE), ("city", "Oslo"), ("email", EMAIL)]
    content = maps(pa.map_(text, text), person, None, [("phone", PHONE)], [("email", None)])
    assert not leaks(warehouse, pack_and_commit(warehouse, content, INSIDE, "input.parquet"))
    assert entries(warehouse) == [
        [0, 0, "city", "Oslo"],
        [0, 1, "email", hashed(EMAIL)],
        [3, 0, "email", None],
    ]


@pytest.mark.parametrize(
    "options",
    [{"layout": "as-is"}, {"max_table_nesting": 0}, {}],
    ids=["as-is", "json column", "tables"],
)
def test_a_map_is_reached_inside_lists_and_structs(warehouse, options):
    type = pa.list_(pa.struct([("tags", TEXTS)]))
    content = maps(type, [{"tags": [("phone", PHONE), ("city", "Oslo")]}, None], None)
    options = options | {"exclude": ["m.tags.phone"]}
    assert not leaks(warehouse, pack_and_commit(warehouse, content, options, "input.parquet"))
    assert "Oslo" in str(warehouse.snapshot())


def test_the_maps_of_a_batch_that_is_cut_into_chunks_keep_their_rows(warehouse):
    rows = 20_000
    values = [[("phone", PHONE), ("n", str(n))] if n % 7 else None for n in range(rows)]
    table = pa.table({"id": range(rows), "m": pa.array(values, TEXTS)})
    with pa.ipc.new_file(warehouse.folder / "input.arrow", table.schema) as file:
        file.write_table(table)
    words = ["--table=t", "--exclude=m.phone", "--memory=16MB", "--into", warehouse.destination]
    warehouse.run("load", "input.arrow", *words)
    assert entries(warehouse) == [[n, 0, "n", str(n)] for n in range(rows) if n % 7]


def test_a_maps_values_are_hashed_once(warehouse):
    hints = {"m.value": {"hash": True}, "m.email": {"hash": True}}
    warehouse.load(maps(TEXTS, [("email", EMAIL)]), {"columns": hints}, file="input.parquet")
    assert entries(warehouse) == [[0, 0, "email", hashed(EMAIL)]]


@pytest.mark.parametrize(
    ("type", "value", "options"),
    [
        (pa.int64(), 7, {"columns": {"m.home": {"hash": True}}}),
        (pa.struct([("phone", pa.string())]), {"phone": PHONE}, {"exclude": ["m.home.phone"]}),
    ],
    ids=["hashed number", "part of a struct"],
)
def test_what_would_change_the_type_of_one_entry_is_refused(warehouse, type, value, options):
    content = maps(pa.map_(pa.string(), type), [("home", value)])
    said = warehouse.load(content, options, file="input.parquet", status=1)
    assert "m.value" in said.stderr and not leaks(warehouse, said)


MESSAGE = {"email": EMAIL, "phone": PHONE, "n": 1}
VEILED = {"email": hashed(EMAIL), "n": 1}


@pytest.mark.parametrize("file", ["input.jsonl", "input.csv", "input.parquet"])
def test_json_in_a_string_is_veiled_and_stays_text(warehouse, file):
    texts = [json.dumps(MESSAGE), '{"n":  2}', "[urgent] call back"]
    cells = [text.replace('"', '""') for text in texts]
    content = {
        "input.jsonl": [{"id": n, "m": text} for n, text in enumerate(texts)],
        "input.csv": "id,m\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells)),
        "input.parquet": maps(pa.string(), *texts),
    }[file]
    assert not leaks(warehouse, pack_and_commit(warehouse, content, INSIDE, file))
    [[veiled], *others] = warehouse.sql("SELECT m FROM t ORDER BY id")
    assert json.loads(veiled) == VEILED
    assert others == [[text] for text in texts[1:]]


def test_json_in_a_string_is_veiled_inside_a_json_column(warehouse):
    twice = json.dumps({"again": json.dumps({"phone": PHONE, "n": 1})})
    options = {"columns": {"m": {"data_type": "json"}}, "exclude": ["m.body.again.phone"]}
    assert not leaks(warehouse, warehouse.load([{"m": {"body": twice}}], options))
    assert warehouse.trees() == [{"m": {"body": r'{"again":"{\"n\":1}"}'}}]


def test_json_in_a_string_is_veiled_inside_a_struct_that_is_kept_as_it_is(warehouse):
    content = maps(pa.struct([("body", pa.string())]), {"body": json.dumps({"phone": PHONE})})
    options = {"layout": "as-is", "exclude": ["m.body.phone"]}
    assert not leaks(warehouse, pack_and_commit(warehouse, content, options, "input.parquet"))


def test_a_key_of_bytes_is_matched_as_text(warehouse):
    content = maps(pa.map_(pa.binary(), pa.string()), [(b"phone", PHONE), (b"\xff", "Oslo")])
    assert not leaks(warehouse, warehouse.load(content, INSIDE, file="input.parquet"))
    assert warehouse.sql("SELECT value FROM t__m") == [["Oslo"]]


def test_a_struct_that_is_kept_as_it_is_keeps_the_types_of_what_is_not_hidden(warehouse):
    person = {"phone": PHONE, "email": EMAIL, "share": 0.5, "n": 7, "ids": [5, None]}
    content = parquet(pa.table({"m": [person, None], "all": [[{"phone": PHONE}], []]}))
    hints = INSIDE["columns"] | {"m.ids.value": {"hash": True}}
    options = {"layout": "as-is", "exclude": ["*.phone"], "columns": hints}
    assert not leaks(warehouse, pack_and_commit(warehouse, content, options, "input.parquet"))
    picked = "m.email, typeof(m.share), typeof(m.n), m.ids[1], m.ids[2]"
    assert warehouse.sql(f"SELECT {picked} FROM t WHERE m IS NOT NULL") == [
        [hashed(EMAIL), "DOUBLE", "BIGINT", hashed("5"), None]
    ]


def test_a_stored_struct_is_refreshed_without_a_member(warehouse):
    content = parquet(pa.table({"m": [{"phone": PHONE, "n": 7}]}))
    warehouse.load(content, {"layout": "as-is"}, file="input.parquet")
    options = {"layout": "as-is", "exclude": ["m.phone"], "refresh": True}
    warehouse.load(content, options, file="input.parquet")
    assert warehouse.sql("SELECT m.phone, m.n FROM t") == [[None, 7]]


def test_a_wildcard_that_matches_a_key_and_the_value_hashes_once(warehouse):
    content = maps(TEXTS, [("k", json.dumps({"email": EMAIL}))])
    warehouse.load(content, {"columns": {"m.*.email": {"hash": True}}}, file="input.parquet")
    assert json.loads(entries(warehouse)[0][3]) == {"email": hashed(EMAIL)}


@pytest.mark.parametrize("text", [pa.string_view(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_a_map_of_any_layout_of_text_is_veiled(warehouse, text):
    keys = pa.array(["email", "x", "phone"] * 100, pa.string_view())
    values = pa.array([str(n // 3) for n in range(300)], text)
    table = pa.table({"id": [0], "m": pa.MapArray.from_arrays([0, 300], keys, values)})
    warehouse.load(arrow_file(table), INSIDE, file="input.arrow")
    assert [row[3] for row in entries(warehouse)] == [
        value for n in range(100) for value in (hashed(str(n)), str(n))
    ]


def test_a_wildcard_changes_no_type_of_what_is_kept_as_it_is(warehouse):
    options = {"layout": "as-is", "exclude": ["*.phone"]}
    warehouse.load(maps(pa.list_(pa.string()), ["a"]), options, file="input.parquet")
    assert warehouse.sql("SELECT typeof(m), m[1] FROM t") == [["VARCHAR[]", "a"]]
