"""A column that cannot be read is no obstacle once `exclude` or `select` leaves it out."""

import duckdb
import pyarrow as pa
import pytest
from harness.arrow_files import arrow_file, arrow_stream

LEFT_OUT = [{"exclude": ["span"]}, {"select": ["id", "m.n"]}]


@pytest.mark.parametrize("options", LEFT_OUT, ids=str)
def test_a_parquet_interval(warehouse, options):
    file = warehouse.folder / "made.parquet"
    duckdb.sql("SELECT 1 id, INTERVAL 3 DAY span, {'n': 2} m").write_parquet(str(file))
    assert "INTERVAL" in warehouse.load(file.read_bytes(), file="in.parquet", status=1).stderr
    warehouse.load(file.read_bytes(), options, file="in.parquet")
    assert warehouse.trees() == [{"id": 1, "m__n": 2}]


@pytest.mark.parametrize("write", [arrow_file, arrow_stream])
def test_an_arrow_interval(warehouse, write):
    span = pa.array([(1, 2, 3)], pa.month_day_nano_interval())
    content = write(pa.table({"span": span, "id": [1], "m": [{"n": 2}]}))
    warehouse.load(content, LEFT_OUT[0], file="in.arrow")
    assert warehouse.trees() == [{"id": 1, "m__n": 2}]


def test_rows_stay_when_every_column_is_left_out(warehouse):
    file = warehouse.folder / "made.parquet"
    duckdb.sql("SELECT * FROM range(3) t(id)").write_parquet(str(file))
    warehouse.load(file.read_bytes(), {"exclude": ["id"]}, file="in.parquet")
    assert warehouse.sql("SELECT count(*) FROM t") == [[3]]
