"""What `exclude` leaves out or `hash` hides is in nothing that a load writes or prints."""

import hmac
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness.arrow_files import parquet

KEY = "a key for tests"
PLAIN = "qzplain"
EMAIL, PHONE = f"{PLAIN}@example.org", f"{PLAIN}-0100"
HIDING = {"exclude": ["phone", "*.phone"], "columns": {"email": {"hash": True}}}
PERSON = {"id": 1, "email": EMAIL, "phone": PHONE}
NESTED = PERSON | {"kin": [{"n": 1, "phone": PHONE}], "work": {"n": 2, "phone": PHONE}}


def hashed(text):
    return hmac.new(KEY.encode(), text.encode(), "sha256").hexdigest()


@pytest.fixture
def keyed(warehouse):
    warehouse.env["STOWLINE_HASH_KEY"] = KEY
    return warehouse


def leaks(warehouse, *results):
    """Where the plain text or the key can be found, but for the input."""
    places = {f"output {n}": result.stdout + result.stderr for n, result in enumerate(results)}
    for file in warehouse.folder.rglob("*"):
        if file.is_file() and not file.name.startswith("input."):
            places[file] = str(content := file.read_bytes())
            if content.startswith(b"PAR1"):
                places[file] += str(pq.read_table(file).to_pylist())
    places["tables"] = str(warehouse.snapshot())
    return [place for place, text in places.items() if PLAIN in text.lower() or KEY in text]


def pack_and_commit(warehouse, content, options, file):
    """The package stays, so that it can be searched."""
    warehouse.write(file, content)
    words = [file, "--table=t", "--out=package", f"--option={json.dumps(options)}", "--json"]
    packed = warehouse.run("pack", *words)
    assert not leaks(warehouse, packed)
    return warehouse.run("commit", "package", "--into", warehouse.destination, "--json")


@pytest.mark.parametrize("as_json", [[], ["kin", "work"]], ids=["tables", "json columns"])
@pytest.mark.parametrize("file", ["input.jsonl", "input.parquet"])
def test_nested_fields_are_hidden(keyed, file, as_json):
    records = [NESTED, {"id": 2, "email": None}]
    content = records if file == "input.jsonl" else parquet(pa.Table.from_pylist(records))
    columns = HIDING["columns"] | {name: {"data_type": "json"} for name in as_json}
    assert not leaks(keyed, pack_and_commit(keyed, content, HIDING | {"columns": columns}, file))
    assert keyed.sql("SELECT email FROM t ORDER BY id") == [[hashed(EMAIL)], [None]]
    kin = "SELECT (kin->>'$[0].n')::INT FROM t WHERE id = 1" if as_json else "SELECT n FROM t__kin"
    assert keyed.sql(kin) == [[1]]


def test_a_field_is_hashed_inside_a_json_column(keyed):
    columns = {"work": {"data_type": "json"}, "work.email": {"hash": True}}
    said = keyed.load([{"work": {"email": EMAIL, "n": 1}}], {"columns": columns})
    assert not leaks(keyed, said)
    assert keyed.trees() == [{"work": {"email": hashed(EMAIL), "n": 1}}]


BROKEN = {
    "cut": ("input.jsonl", json.dumps(PERSON)[:-2]),
    "unquoted": ("input.jsonl", f'{{"id": 1, "email": {EMAIL}}}'),
    "bad escape": ("input.jsonl", f'{{"id": 1, "email": "{EMAIL}\\x"}}'),
    "no object": ("input.jsonl", json.dumps(EMAIL)),
    "long row": ("input.csv", f"1,{EMAIL},{PHONE},more"),
    "short row": ("input.csv", f"{EMAIL},{PHONE}"),
    "open quote": ("input.csv", f'1,"{EMAIL},{PHONE}'),
}


@pytest.mark.parametrize("rejects", [{}, {"rejects": "bad.jsonl"}], ids=["refused", "rejected"])
@pytest.mark.parametrize(("file", "line"), BROKEN.values(), ids=BROKEN)
def test_a_broken_record_is_placed_and_not_quoted(keyed, file, line, rejects):
    good = json.dumps(PERSON) + "\n"
    before = good * 9 if file == "input.jsonl" else "id,email,phone\n" + f"1,{EMAIL},{PHONE}\n" * 8
    options = HIDING | rejects | {"columns": HIDING["columns"] | {"id": {"data_type": "bigint"}}}
    said = keyed.load(f"{before}{line}\n", options, file=file, status=None)
    assert not leaks(keyed, said)
    if said.status == 0:
        assert json.loads((keyed.folder / "bad.jsonl").read_text())["line"] == 10
    else:
        assert said.status == 1 and "line 10" in said.stderr


def test_a_record_rejected_for_its_type_hides_its_fields(keyed):
    options = HIDING | {"type_conflict": "reject", "rejects": "bad.jsonl"}
    keyed.load([NESTED], options)
    assert not leaks(keyed, keyed.load([NESTED | {"id": "one"}, NESTED | {"id": 2}], options))
    assert [row["id"] for row in keyed.trees()] in ([1, 2], [2, 1])
    assert len((keyed.folder / "bad.jsonl").read_text().splitlines()) == 1


def test_a_hashed_key_merges_and_is_not_quoted(keyed):
    options = HIDING | {"write_disposition": {"disposition": "merge", "strategy": "upsert"}}
    options["primary_key"] = "email"
    said = [keyed.load([PERSON | {"id": n}], options) for n in (1, 2)]
    assert not leaks(keyed, *said, keyed.load([PERSON | {"id": 2}] * 2, options))
    assert keyed.trees() == [{"id": 2, "email": hashed(EMAIL)}]


def test_a_hash_needs_a_key(warehouse):
    warehouse.env.pop("STOWLINE_HASH_KEY", None)
    assert "STOWLINE_HASH_KEY" in warehouse.load([PERSON], HIDING, status=2).stderr
    assert not warehouse.work_files()


def test_the_file_column_cannot_be_hashed(keyed):
    options = {"file_column": "source", "columns": {"source": {"hash": True}}}
    assert "file_column" in keyed.load([PERSON], options, status=2).stdout


def test_a_path_may_have_many_stars(warehouse):
    record = {"a" * 60: 1, "a" * 59 + "b": 2}
    warehouse.load([record], {"exclude": "*a" * 25 + "b"})
    assert warehouse.trees() == [{"a" * 60: 1}]


def test_every_mention_of_exclude_counts(warehouse):
    warehouse.write("input.jsonl", [NESTED])
    mentions = ["--option=exclude: [email]", "--option=exclude: phone", "--exclude=kin,work"]
    said = warehouse.run("load", "input.jsonl", "--into", warehouse.destination, *mentions)
    assert not leaks(warehouse, said)


def test_a_connection_string_names_no_file(warehouse):
    warehouse.write("input.jsonl", [{"id": 1}])
    address = f"host=127.0.0.1 user=me password={PLAIN}"
    said = warehouse.run("load", "input.jsonl", "--into", address, "--json", status=2)
    assert "URL" in said.stderr and not leaks(warehouse, said)


def test_a_hashed_folder_is_warned_of(keyed):
    keyed.write("in/email=a/input.jsonl", [{"id": 1, "phone": PHONE}])
    words = ["in", "--table=t", f"--option={json.dumps(HIDING)}", "--json"]
    [warning] = keyed.run("load", *words, "--into", keyed.destination).report["warnings"]
    assert '"email"' in warning and "paths" in warning
    assert keyed.trees() == [{"id": 1, "email": hashed("a")}]


@pytest.mark.parametrize("file", ["input.jsonl", "input.parquet"])
@pytest.mark.parametrize(
    "options",
    [
        {"rename": {"work.phone": "line"}, "exclude": ["line"]},
        {"rename": {"work.phone": "line"}, "columns": {"line": {"hash": True}}},
        {"rename": {"work.n": "m"}, "select": ["m"]},
        {"exclude": ["work__phone"]},
    ],
    ids=str,
)
def test_a_path_may_be_spelled_as_its_column(keyed, options, file):
    records = [{"work": NESTED["work"]}]
    content = records if file == "input.jsonl" else parquet(pa.Table.from_pylist(records))
    assert not leaks(keyed, keyed.load(content, options, file=file))
    assert 2 in keyed.trees()[0].values()


@pytest.mark.parametrize("file", ["input.jsonl", "input.parquet"])
def test_the_values_of_a_list_are_excluded_by_their_column(warehouse, file):
    records = [{"id": 1, "tags": [PHONE]}]
    content = records if file == "input.jsonl" else parquet(pa.Table.from_pylist(records))
    assert not leaks(warehouse, warehouse.load(content, {"exclude": ["tags.value"]}, file=file))
    assert "value" not in warehouse.tables()["t__tags"].types


def test_spaces_around_a_flags_paths_do_not_count(warehouse):
    warehouse.write("input.jsonl", [PERSON])
    words = ["input.jsonl", "--exclude=email , phone", "--into", warehouse.destination]
    assert not leaks(warehouse, warehouse.run("load", *words))


def test_an_empty_selection_is_refused(warehouse):
    assert "select" in warehouse.load([PERSON], {"select": []}, status=2).stderr


def test_the_title_of_a_csv_file_is_not_quoted(warehouse):
    content = f"Report for {EMAIL}\n\nid,phone\n1,{PHONE}\n2,b\n"
    assert not leaks(warehouse, pack_and_commit(warehouse, content, {"select": "id"}, "input.csv"))


def test_a_stored_column_that_is_not_text_is_not_hashed(keyed):
    keyed.load([{"ssn": 123}])
    said = keyed.load([{"ssn": 123}], {"columns": {"ssn": {"hash": True}}}, status=1).stderr
    assert "stored as bigint" in said and "recreate" in said


def test_a_selection_keeps_the_nulls_that_it_goes_through(warehouse):
    items = [{"x": 1, "y": 1}, None, {"x": 2}]
    options = {"select": ["a.x", "b.x"], "columns": {"b": {"data_type": "json"}}}
    warehouse.load([{"a": items, "b": items}], options)
    assert warehouse.sql("SELECT x FROM t__a ORDER BY _dlt_list_idx") == [[1], [None], [2]]
    assert warehouse.trees()[0]["b"] == [{"x": 1}, None, {"x": 2}]
