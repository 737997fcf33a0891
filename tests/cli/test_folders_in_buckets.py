"""A path or a pattern names the same files on a disk and in a bucket."""

import json

import pytest
from harness.object_server import BUCKET


@pytest.fixture(params=["disk", "s3", "gs"])
def load(request, warehouse, store):
    """Loads a pattern from files that each hold their own name."""

    def run(names, pattern, status=0):
        for name in names:
            record = json.dumps({"name": name})
            warehouse.write(name, record)
            store.objects[name] = record.encode()
        start = "" if request.param == "disk" else f"{request.param}://{BUCKET}/"
        flags = ["--table", "t", "--into", warehouse.destination]
        return warehouse.run("load", start + pattern, *flags, status=status)

    return run


@pytest.mark.parametrize(
    ("marker", "name", "data", "pattern"),
    [
        ("_delta_log/0.json", "Delta", "day=1/h=2/a.json", "day=1/h=2"),
        (".hoodie/x", "Hudi", "day=1/a.json", "day=1/*.json"),
        ("metadata/00001-ab.metadata.json", "Iceberg", "data/a.json", "data/"),
    ],
)
def test_a_part_of_a_table_format_is_refused(load, marker, name, data, pattern):
    refused = load([f"sales/{marker}", f"sales/{data}"], f"sales/{pattern}", status=1)
    assert f"sales: this is a table in the {name} format" in refused.stderr


NAMES = ["in/a.json", "in/data/k=1/b.json", "in/[x]/c.json", "in/x/d.json", "in/metadata/e.txt"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("in/data/k=1", [1]),
        ("in/[x]", [2]),
        ("in/[x]/*.json", [2]),
        ("*/[x]/*.json", [2]),
        ("in/[xy]", [3]),
        ("in/*/", [1, 2, 3, 4]),
        ("in/**/*.json", [0, 1, 2, 3]),
    ],
)
def test_patterns(warehouse, load, pattern, expected):
    load(NAMES, pattern)
    assert {row["name"] for row in warehouse.trees()} == {NAMES[i] for i in expected}
