"""A path also reaches what is no field to a reader: a map's entries, and JSON held in a string."""

import json

import pyarrow as pa
import pytest
from harness.arrow_files import parquet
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
