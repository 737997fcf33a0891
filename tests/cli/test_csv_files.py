"""Several CSV files in one load, where one settles what another leaves open."""

import pytest

OPEN = "id\tx\tday\n1\t2.125\t01/02/2026\n"
GERMAN = "id\tx\tday\n2\t0,5\t25/12/2026\n"
AMERICAN = "id\tx\tday\n3\t0.5\t12/25/2026\n"


def load(warehouse, way, *texts):
    files = [warehouse.write(f"{i}.tsv", text) for i, text in enumerate(texts)]
    if way == "load":
        warehouse.run("load", *files, "--table", "t", "--into", warehouse.destination)
        return
    for file in files:
        warehouse.run("pack", file, "--table", "t", "--out", file.stem)
    warehouse.run("commit", *(file.stem for file in files), "--into", warehouse.destination)


@pytest.mark.parametrize("way", ["load", "pack"])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([OPEN, GERMAN], [2125.0, "2026-02-01"]),
        ([AMERICAN, OPEN], [2.125, "2026-01-02"]),
        ([GERMAN, OPEN, AMERICAN], [2.125, "01/02/2026"]),
        ([OPEN, GERMAN.replace("id", "other")], [2.125, "01/02/2026"]),
    ],
)
def test_files_with_one_header_settle_each_other_if_they_agree(warehouse, way, texts, expected):
    load(warehouse, way, *texts)
    assert warehouse.sql("SELECT x, day FROM t WHERE id = 1") == [expected]


def test_the_loads_own_files_come_before_earlier_loads(warehouse):
    load(warehouse, "load", GERMAN)
    load(warehouse, "pack", OPEN, AMERICAN)
    assert warehouse.sql("SELECT x, day FROM t WHERE id = 1") == [[2.125, "2026-01-02"]]


def test_a_word_in_another_file_keeps_a_marker_text(warehouse):
    load(warehouse, "pack", "id\tv\tn\n1\t5\tNA\n2\tNA\tNA\n", "id\tv\tn\n3\tDE\t7\n")
    assert warehouse.sql("SELECT v, n FROM t ORDER BY id") == [["5", None], ["NA", None], ["DE", 7]]


def test_the_word_null_is_text_in_a_flag(warehouse):
    flags = ("--null-values", "NULL,null", "--quoted-empty", "null", "--table", "t")
    file = warehouse.write("a.csv", 'id,s\n1,NULL\n2,null\n3,""\n4,NA\n')
    warehouse.run("load", file, "--into", warehouse.destination, *flags)
    assert warehouse.sql("SELECT s FROM t ORDER BY id") == [[None], [None], [None], ["NA"]]


def test_a_null_marker_in_a_text_hard_delete_column_keeps_its_row(warehouse):
    warehouse.write("a.csv", "id,gone\n1,f\n2,t\n3,NULL\n4,soon\n")
    table = {"write_disposition": "merge", "primary_key": "id", "input": "a.csv"}
    pipeline = warehouse.write_pipeline(
        {"t": {**table, "columns": {"gone": {"hard_delete": True}}}}
    )
    warehouse.run("run", pipeline)
    assert warehouse.sql("SELECT id FROM t ORDER BY id") == [[1], [3]]


def test_a_header_that_names_only_its_last_column_is_not_taken_for_a_title(warehouse):
    file = warehouse.write("a.csv", ",,grade\na,x,good\nb,y,poor\nc,z,good\n")
    arguments = ("load", file, "--table", "t", "--into", warehouse.destination)
    assert "header_line" in warehouse.run(*arguments, status=1).stderr
    warehouse.run(*arguments, "--header-line", "1")
    assert warehouse.sql("SELECT count(grade) FROM t") == [[3]]


def test_a_note_counts_each_file_once(warehouse):
    files = [warehouse.write(name, "a,b\n1,2\n" * 4) for name in ("a.csv", "b.csv")]
    done = warehouse.run("load", *files, "--table", "t", "--into", warehouse.destination)
    assert "a.csv and 1 more: rows that repeat the header" in done.stderr


@pytest.mark.parametrize("cell", ["3", "NA"])
def test_a_null_marker_changes_nothing_for_the_json_beside_it(warehouse, cell):
    warehouse.load([{"id": 1, "qty": 1}], {"compat": "dlt"})
    warehouse.write("a.jsonl", [{"id": 2, "tier": "gold"}, {"id": 3, "tier": None}])
    warehouse.write("b.csv", f"id,qty\n4,{cell}\n")
    options = {"compat": "dlt", "schema_contract": {"columns": "discard_row"}}
    warehouse.run(
        "run", warehouse.write_pipeline({"t": {"input": ["a.jsonl", "b.csv"], **options}})
    )
    assert warehouse.sql("SELECT id FROM t ORDER BY id") == [[1], [4]]
