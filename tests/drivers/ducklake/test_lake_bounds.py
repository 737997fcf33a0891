"""A filter finds every stored value, although DuckDB skips a whole table by its columns' bounds."""

import pytest

from drivers.ducklake.lakes import BY_DAY

# Rising values. As text, the numbers would have another order.
VALUES = {
    "bigint": [-10, 9, 10],
    "double": [-10.5, 9.5, 10.5],
    "decimal": ["-10.5", "9.5", "10.5"],
    "bool": [False, True, True],
    "text": ["a", "it's", "é"],
    "date": ["1969-01-01", "2026-01-01", "2026-01-02"],
    "time": ["01:00:00", "09:00:00", "10:00:00.5"],
    "timestamp": ["1969-01-01T00:00:00Z", "2026-01-01T00:00:00Z", "2026-01-01T00:00:00.5Z"],
}
TYPED = {"day": {"partition": True}} | {f"a_{kind}": {"data_type": kind} for kind in VALUES}


def day_of(day, rank=None):
    """More rows than DuckLake would keep in its catalog."""
    values = {} if rank is None else {f"a_{kind}": VALUES[kind][rank] for kind in VALUES}
    return [{"id": day * 100 + n, "day": f"2026-10-0{day}"} | values for n in range(12)]


def assert_filters_find_everything(lake):
    for column in TYPED:
        counts = f"SELECT {column}::VARCHAR, count(*) FROM t WHERE id > 0 GROUP BY 1"
        stored = {value: count for value, count in lake.sql(counts) if value is not None}
        assert len(stored) > 1
        literals = [value.replace("'", "''") for value in stored]
        found = ", ".join(f"(SELECT count(*) FROM t WHERE {column} = '{v}')" for v in literals)
        assert lake.sql(f"SELECT {found}") == [list(stored.values())], column


@pytest.mark.parametrize("writer", ["stowline", "duckdb"])
def test_a_first_file_of_nulls_hides_no_rows_after_the_next_load(lake, writer):
    options = {"columns": TYPED}
    if writer == "duckdb":
        # DuckDB's INSERT writes a table that has a column with a default.
        lake.load(day_of(1), options)
        lake.sql(
            "CREATE OR REPLACE TABLE t AS FROM t LIMIT 0; ALTER TABLE t ADD n INT DEFAULT 1; "
            "ALTER TABLE t SET PARTITIONED BY (day)"
        )
    lake.load(day_of(1) + day_of(2, 0) + day_of(3, 1) + day_of(4, 2), options)
    lake.load(day_of(5, 1), options)
    assert_filters_find_everything(lake)


def test_the_next_writer_may_be_another_program(any_lake):
    any_lake.load(day_of(1) + day_of(2, 0) + day_of(3, 1) + day_of(4, 2), {"columns": TYPED})
    any_lake.sql("INSERT INTO t FROM t WHERE id = 300")
    assert_filters_find_everything(any_lake)


def test_bounds_that_were_lost_before_a_load_do_not_double_a_day(any_lake):
    any_lake.load([{"day": "2026-10-09"}], BY_DAY)
    any_lake.sql(
        "CREATE OR REPLACE TABLE t AS FROM t LIMIT 0; ALTER TABLE t SET PARTITIONED BY (day); "
        "BEGIN; INSERT INTO t SELECT NULL, 'x', 'a' || range FROM range(20); "
        "INSERT INTO t SELECT '2026-10-02', 'x', 'b' || range FROM range(20); COMMIT"
    )
    any_lake.load([{"day": "2026-10-01"}], BY_DAY)
    any_lake.load([{"day": "2026-10-02"}], BY_DAY)
    by_day = any_lake.sql("SELECT day, count(*) FROM t GROUP BY 1 ORDER BY 1")
    assert by_day == [["2026-10-01", 1], ["2026-10-02", 1], [None, 20]]


@pytest.mark.parametrize(("old", "new"), [(7, None), (None, 7)])
def test_a_small_table_that_is_written_again_keeps_its_bounds(lake, old, new):
    options = {"columns": {"k": {"data_type": "bigint"}}}
    lake.load([{"n": 1, "k": old}], options)
    lake.load([{"n": 1.5, "k": new}], options | {"type_conflict": "widen"})
    lake.load([{"n": 2.5, "k": 8}], options)
    assert lake.sql("SELECT count(*) FROM t WHERE k = 7") == [[1]]


@pytest.mark.parametrize("count", [3, 30], ids=["few enough for the catalog", "more"])
def test_text_with_a_nul_at_both_bounds_hides_no_rows(lake, count):
    lake.load([{"s": "x"}])
    lake.sql("CREATE OR REPLACE TABLE t AS FROM t LIMIT 0; ALTER TABLE t ADD n INT DEFAULT 1")
    lake.load([{"s": "a\0"}, {"s": "c\0"}] + [{"s": "b"}] * count)
    lake.load([{"s": "z"}])
    assert lake.sql("SELECT count(*) FROM t WHERE s = 'b'") == [[count]]
