"""Pipeline files as Windows saves them, and their merge keys."""

import pytest

PIPELINE = """\
# Größen
destination: warehouse.duckdb
tables:
  t:
    input: data\\März\\*.csv
    rejects: data\\bad.jsonl
    description: >-
      Größe
      in €
    rename:
      Größe: size
"""


@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [
        ("utf-8-sig", "\r\n"),
        ("utf-16", "\r\n"),
        ("utf-16-be", "\n"),
        ("cp1252", "\r\n"),
        ("utf-8", "\r"),
    ],
)
def test_encodings_line_ends_and_backslashes(warehouse, encoding, line_end):
    warehouse.write("data/März/a.csv", "id,Größe\n1,XL\n2\n")
    warehouse.write("p.yaml", PIPELINE.replace("\n", line_end).encode(encoding))
    warehouse.run("run", "p.yaml")
    assert warehouse.trees() == [{"id": 1, "size": "XL"}]
    comment = "SELECT comment FROM duckdb_tables() WHERE table_name = 't'"
    assert warehouse.sql(comment) == [["Größe in €"]]
    assert '"line":3' in (warehouse.folder / "data" / "bad.jsonl").read_text()


def test_a_fault_is_named_by_its_line(warehouse):
    text = PIPELINE.replace("rejects", "rejcts").replace("\n", "\r\n")
    warehouse.write("p.yaml", text.encode("utf-16"))
    assert "p.yaml, line 6" in warehouse.run("run", "p.yaml", status=2).stderr


MERGES = """\
destination: warehouse.duckdb
tables:
  a: &a {input: a.jsonl, rename: {x: first}, file_column: file}
  b: &b {<<: *a, rename: {x: second}}
  c: {<<: *b, file_column: source}
"""


def test_a_merged_mapping_may_merge_another(warehouse):
    warehouse.write("a.jsonl", '{"x": 1}')
    warehouse.write("p.yaml", MERGES)
    warehouse.run("run", "p.yaml")
    assert warehouse.trees("c") == [{"second": 1, "source": "a.jsonl"}]


def test_a_mapping_that_merges_itself_is_refused(warehouse):
    warehouse.write("a.jsonl", '{"x": 1}')
    warehouse.write(
        "p.yaml", "destination: warehouse.duckdb\ntables: {t: &t {<<: *t, input: a.jsonl}}"
    )
    assert "into itself" in warehouse.run("run", "p.yaml", status=2).stderr


def test_merged_keys_count_where_they_decide_a_values_form(warehouse):
    warehouse.write("a.jsonl", '{"n": 15}')
    warehouse.write(
        "p.yaml",
        """\
destination: warehouse.duckdb
tables:
  a: {input: a.jsonl, columns: {n: {partition: &range {start: 0, end: 100, interval: 10}}}}
  b:
    input: a.jsonl
    columns: {n: {partition: {<<: *range, interval: 5}}}
    write_disposition: {strategy: replace-partitions}
""",
    )
    assert warehouse.run("run", "p.yaml", "--json").report["roots"][1]["partitions_replaced"] == [
        "15"
    ]
    write = "{<<: {disposition: append}, strategy: upsert}"
    table = f"{{input: a.jsonl, primary_key: n, write_disposition: {write}}}"
    warehouse.write("p.yaml", f"destination: warehouse.duckdb\ntables: {{c: {table}}}")
    assert "strategy" in warehouse.run("run", "p.yaml", status=2).stderr
