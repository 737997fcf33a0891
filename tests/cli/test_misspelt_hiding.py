"""A slip in what is to be hidden lets the plain value in, so the load warns of it."""

import pyarrow as pa
import pytest
from harness.arrow_files import parquet

USER = {"id": 1, "email": "e", "home": {"phone": "p", "city": "c"}, "kin": [{"phone": "p"}]}
HASHED = {"hash": True}


def warnings_of(warehouse, options, content=(USER,), file="input.jsonl"):
    warehouse.env["STOWLINE_HASH_KEY"] = "a key for tests"
    return warehouse.load(content, options, file=file).report["warnings"]


@pytest.mark.parametrize(
    ("options", "rule", "field"),
    [
        ({"exclude": ["emial"]}, "exclude names emial", "email"),
        ({"exclude": ["Email"]}, "exclude names Email", "email"),
        ({"exclude": "email,fax"}, "exclude names email,fax", "email"),
        ({"exclude": ["kin.phone", "phone"]}, "exclude names phone", "home.phone"),
        ({"exclude": ["*.email"]}, "exclude names *.email", "email"),
        ({"exclude": ["kin.phnoe"]}, "exclude names kin.phnoe", "kin.phone"),
        ({"columns": {"home.phnoe": HASHED}}, "hash names home.phnoe", "home.phone"),
        ({"nested_hints": {"kin": {"columns": {"fone": HASHED}}}}, "names kin.fone", "kin.phone"),
    ],
)
def test_a_path_that_just_misses_a_field_is_warned_of(warehouse, options, rule, field):
    [warning] = warnings_of(warehouse, options)
    assert rule in warning.replace('"', "")
    assert warning.replace('"', "").endswith(f"the nearest field is {field}")


@pytest.mark.parametrize(
    ("file", "content"),
    [("input.csv", "id,email\n1,e\n"), ("input.parquet", parquet(pa.Table.from_pylist([USER])))],
    ids=["csv", "parquet"],
)
def test_every_format_warns_alike(warehouse, file, content):
    [warning] = warnings_of(warehouse, {"exclude": ["emial"]}, content, file)
    assert "emial" in warning
    assert not warnings_of(warehouse, {"exclude": ["email", "emial"]}, content, file)


def test_a_misspelt_hash_of_a_plain_name_is_warned_of_once(warehouse):
    hints = dict.fromkeys(("emial", "home", "kin"), HASHED)
    [warning] = warnings_of(warehouse, {"columns": hints})
    assert "emial" in warning and "the nearest field is email" in warning


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": ["passport"]},
        {"exclude": ["home.passport"]},
        {"exclude": ["line1"]},
        {"exclude": ["line1", "l*1"]},
        {"columns": {"work.line1": HASHED}},
        {"columns": {"work.line1": HASHED, "work": {"data_type": "json"}}},
        {"columns": {"work.line1": HASHED}, "rename": {"work.line1": "first"}},
    ],
    ids=str,
)
def test_a_path_that_is_met_or_near_no_field_is_not(warehouse, options):
    lines = {"line1": "a", "line2": "b"}
    assert not warnings_of(warehouse, options, [{"home": None, "work": lines, **lines}])
