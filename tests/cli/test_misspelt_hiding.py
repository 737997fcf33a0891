"""A slip in what is to be hidden lets the plain value in, so the load warns of it."""

import json

import pyarrow as pa
import pytest
from harness.arrow_files import parquet

HOME = {"phone": "p", "city": "c"}
USER = {"id": 1, "email": "e", "home": HOME, "kin": [{"phone": "p"}]}
HASHED = {"hash": True}
AS_JSON = {"data_type": "json"}


def warnings_of(warehouse, options, content=(USER,), file="input.jsonl"):
    warehouse.env["STOWLINE_HASH_KEY"] = "a key for tests"
    return warehouse.load(content, options, file=file).report["warnings"]


def warning(option, path, field):
    return f'{option} names "{path}", which matches no field; the nearest field is "{field}"'


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("emial", "email"),
        ("email,fax", "email"),
        ("city", "home.city"),
        ("*.email", "email"),
        ("*.*.city", "home.city"),
        ("kin.phnoe", "kin.phone"),
        ("home__ctiy", "home.city"),
        ("*.ctiy", "home.city"),
        ("hoem.*", "home"),
    ],
)
def test_a_path_that_just_misses_a_field_is_warned_of(warehouse, path, field):
    assert warnings_of(warehouse, {"exclude": path}) == [warning("exclude", path, field)]
    assert warnings_of(warehouse, {"columns": {path: HASHED}}) == [warning("hash", path, field)]


WHOLE = {
    "json column": ({"columns": {"home": AS_JSON}}, [USER], "input.jsonl"),
    "string": ({}, [{"home": json.dumps(HOME)}], "input.jsonl"),
    "renamed": ({"rename": {"home.city": "town"}}, [USER], "input.jsonl"),
    "csv": ({}, 'id,home\n1,"{""city"": ""c""}"\n', "input.csv"),
    "struct": ({"layout": "as-is"}, parquet(pa.Table.from_pylist([USER])), "input.parquet"),
    "map": (
        {},
        parquet(pa.table({"home": pa.array([HOME], pa.map_(pa.string(), pa.string()))})),
        "input.parquet",
    ),
}


@pytest.mark.parametrize(("options", "content", "file"), WHOLE.values(), ids=WHOLE)
def test_so_is_one_whose_field_gets_no_column_of_its_name(warehouse, options, content, file):
    said = warnings_of(warehouse, options | {"exclude": "home.ctiy"}, content, file)
    assert said == [warning("exclude", "home.ctiy", "home.city")]


def test_so_is_one_below_a_key_with_a_dot(warehouse):
    records = [{"sites": {"example.org": HOME}}]
    said = warnings_of(warehouse, {"exclude": "sites.*.ctiy"}, records)
    assert said == [warning("exclude", "sites.*.ctiy", "sites.example.org.city")]


def test_so_is_a_nested_hint(warehouse):
    said = warnings_of(warehouse, {"nested_hints": {"kin": {"columns": {"phon": HASHED}}}})
    assert said == [warning("hash", "kin.phon", "kin.phone")]


def test_a_hash_of_a_name_that_is_near_none_is_warned_of_by_pack(warehouse):
    warehouse.env["STOWLINE_HASH_KEY"] = "a key for tests"
    words = [warehouse.write("t.jsonl", [USER]), "--option=columns: {correo: {hash: true}}"]
    said = warehouse.run("pack", *words, "--out=package").stderr
    assert 'hash names "correo", which matches no field' in said


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": ["passport", "work.passport", "home.line1", "kin.line1"]},
        {"exclude": ["line1", "l*1"]},
        {"exclude": ["work", "work.line1"]},
        {"exclude": ["work.line1"], "select": ["line1"]},
        {"exclude": ["*.*.email"], "columns": {"email": HASHED}},
        {"exclude": ["line1"], "columns": {"line1": HASHED}},
        {"exclude": ["work"], "columns": {"work__line1": HASHED}},
        {"columns": {"Line1": HASHED}},
        {"columns": {"work__line1": HASHED, "work": AS_JSON}},
        {"columns": {"first": HASHED}, "rename": {"work.line1": "first"}},
        {"columns": {"home": HASHED}},
    ],
    ids=str,
)
def test_a_path_that_is_met_or_near_no_plain_field_is_not(warehouse, options):
    lines = {"line1": "a", "line2": "b"}
    record = {"email": "e", "home": None, "kin": [], "work": lines, **lines}
    assert not warnings_of(warehouse, options, [record])


def test_a_load_of_no_records_has_no_misses(warehouse):
    assert not warnings_of(warehouse, {"columns": {"email": HASHED}}, "[]", "input.json")


def test_packages_that_are_committed_together_warn_once(warehouse):
    for name in "ab":
        file = warehouse.write(f"{name}.jsonl", [USER])
        warehouse.run("pack", file, "--table=t", "--exclude=emial", f"--out={name}")
    report = warehouse.run("commit", "a", "b", "--into", warehouse.destination, "--json").report
    assert report["warnings"] == [warning("exclude", "emial", "email")]
