"""How `query` spells the values of a DuckDB file."""

import json

import pytest


@pytest.mark.parametrize("digits", [31, 32, 38])
def test_a_decimal_with_no_whole_digits_is_a_json_number(warehouse, digits):
    warehouse.load([{"id": 1}])
    sql = f"SELECT 0.5::DECIMAL({digits}, {digits}) AS half"
    said = warehouse.run("query", warehouse.destination, sql, "--format=jsonl").stdout
    assert json.loads(said) == {"half": 0.5}
