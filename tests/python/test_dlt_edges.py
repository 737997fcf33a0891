"""Arguments of `stowline.dlt` that are empty, missing or of no known size."""

import polars
import pyarrow
import pytest

import stowline.dlt as dlt


def test_no_value_is_in_an_empty_list(each_pipeline):
    pipeline, _ = each_pipeline
    pipeline.run([{"name": "a"}, {"name": "b"}], table_name="t")

    names = pipeline.dataset()["t"].select("name").order_by("name")
    assert names.where("name", "in", []).fetchall() == []
    assert names.where("name", "not_in", []).fetchall() == [("a",), ("b",)]
    with pipeline.sql_client() as client:
        assert client.execute_sql("SELECT COUNT(*) FROM t WHERE name NOT IN %s", ()) == [(2,)]


@pytest.mark.parametrize("wrong", [None, 1, "latest"])
def test_a_last_value_func_that_is_none_of_the_known_is_refused(wrong):
    with pytest.raises(ValueError, match="last_value_func is min, max or a function"):
        dlt.sources.incremental("n", last_value_func=wrong)


@pytest.mark.parametrize(
    ("make", "passed"),
    [
        (lambda: pyarrow.table({"n": [1, 2]}), 2),
        (lambda: [pyarrow.table({"n": [1, 2]})], 2),
        (lambda: [{"n": 1, "m": 2}], 3),
        # As in dlt, a frame that does not know its length counts as one row.
        (lambda: polars.LazyFrame({"n": [1, 2]}), 3),
    ],
)
def test_a_limit_counts_the_rows_of_any_item(make, passed):
    resource = dlt.resource((make() for _ in range(5)), name="t")
    assert len(list(resource.add_limit(3, count_rows=True))) == passed
