"""An Arrow table as the bytes of each kind of file."""

import pyarrow as pa
import pyarrow.parquet as pq

from harness.backend import Row
from harness.warehouse import Warehouse


def parquet(table: pa.Table, **options: object) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


def arrow_file(table: pa.Table, compression: str | None = None) -> bytes:
    return _ipc(pa.ipc.new_file, table, compression)


def arrow_stream(table: pa.Table, compression: str | None = None) -> bytes:
    return _ipc(pa.ipc.new_stream, table, compression)


def _ipc(open_writer, table: pa.Table, compression: str | None) -> bytes:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression)
    with open_writer(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def rows_in_order(warehouse: Warehouse, key: str = "id") -> list[Row]:
    """The rows of `t` by a column, those without it last, each with any nested rows."""
    root = warehouse.tables()["t"]
    rows = warehouse.trees() if "_dlt_id" in root.types else root.rows
    return sorted(rows, key=lambda row: (key not in row, row.get(key)))
