"""Cuts frames and other Arrow sources into IPC streams, with whichever library the user has."""

from __future__ import annotations

import importlib
import io
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from stowline.errors import DataError, UsageError

_STREAM_BYTES = 4 << 20
_STREAM_ROWS = 1 << 16

# A number of rows, and a whole IPC stream that holds them.
Stream = tuple[int, memoryview]


def optional_library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def _is_instance(value: object, library: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def is_arrow(value: object) -> bool:
    return (
        hasattr(type(value), "__arrow_c_stream__")
        or _is_instance(value, "polars", "LazyFrame")
        or _is_instance(value, "pandas", "DataFrame")
    )


def ipc_streams(source: Any, *, hides_fields: bool = False) -> Iterator[Stream]:
    """At least one stream, since a frame with no rows still has columns."""
    if _is_instance(source, "polars", "LazyFrame"):
        source = source.collect()
    if _is_instance(source, "polars", "DataFrame"):
        return _by_polars(source)
    if arrow := optional_library("pyarrow"):
        return _by_pyarrow(arrow, _reader(arrow, source, hides_fields))
    polars = optional_library("polars")
    if polars and not _is_instance(source, "pandas", "DataFrame"):
        return _by_polars(polars.DataFrame(source))
    raise UsageError(f"loading a {type(source).__name__} needs pyarrow: pip install pyarrow")


def _by_polars(frame: Any) -> Iterator[Stream]:
    for name, kind in frame.schema.items():
        if kind == sys.modules["polars"].Object:
            # polars would write the objects' addresses in memory.
            raise DataError(f"column {name} holds Python objects. Convert it, or give .to_dicts()")
    # The newest layout keeps strings in shared buffers, which every slice would send whole.
    oldest = sys.modules["polars"].CompatLevel.oldest()
    step = max(1, frame.height * _STREAM_BYTES // max(1, int(frame.estimated_size())))
    for start in range(0, max(1, frame.height), step):
        part, sink = frame.slice(start, step), io.BytesIO()
        part.write_ipc_stream(sink, compat_level=oldest)
        yield part.height, sink.getbuffer()


def _reader(arrow: Any, source: Any, hides_fields: bool) -> Any:
    # Read through the C interface, an exception of the reader's generator would lose its type.
    if isinstance(source, arrow.RecordBatchReader):
        return source
    try:
        if _is_instance(source, "pandas", "DataFrame"):
            source = arrow.Table.from_pandas(_with_index_as_columns(source), preserve_index=False)
        reader = arrow.RecordBatchReader.from_stream(source)
    except (arrow.ArrowException, ValueError, OverflowError) as error:
        # The first part may quote a value, and any others name its column.
        parts = ("a value cannot be converted", *error.args[1:]) if hides_fields else error.args
        message = f"this {type(source).__name__} is no Arrow table: {'; '.join(map(str, parts))}"
        raise DataError(message) from (None if hides_fields else error)
    for field in reader.schema:
        if getattr(field.type, "extension_name", None) == "pandas.period":
            # In Arrow a period is a bare count from 1970.
            raise DataError(f"column {field.name} holds periods. Convert it with .to_timestamp()")
    return reader


def has_bare_index(frame: Any) -> bool:
    """Whether a pandas frame's index only numbers its rows, and so is no part of the data."""
    index = frame.index
    return bool(index.names == [None] and (index.dtype.kind in "iu" or index.empty))


def _with_index_as_columns(frame: Any) -> Any:
    index, pandas = frame.index, sys.modules["pandas"]
    if has_bare_index(frame):
        if not index.equals(pandas.RangeIndex(len(index))):
            warnings.warn(
                "the frame's index of integers has no name, and is not loaded. Name it with "
                ".rename_axis('id') to load it, or drop it with .reset_index(drop=True)",
                stacklevel=2,
            )
        return frame
    # Left by set_index(drop=False): the column has it already.
    doubled = [
        name
        for name in index.names
        if name in frame.columns and index.get_level_values(name).equals(pandas.Index(frame[name]))
    ]
    return frame.drop(columns=doubled).reset_index()


def _by_pyarrow(arrow: Any, reader: Any) -> Iterator[Stream]:
    schema = arrow.schema([_unshared(arrow, field) for field in reader.schema])
    gathered: list[Any] = []
    size, is_first = 0, True
    for batch in reader:
        for start in range(0, batch.num_rows, _STREAM_ROWS):
            part = batch.slice(start, _STREAM_ROWS)
            for piece in _halved(part if part.schema == schema else part.cast(schema)):
                gathered.append(piece)
                size += piece.nbytes
                if size >= _STREAM_BYTES // 2:
                    yield _written(arrow, schema, gathered)
                    gathered, size, is_first = [], 0, False
    if gathered or is_first:
        yield _written(arrow, schema, gathered)


def _halved(batch: Any) -> Iterator[Any]:
    if batch.num_rows == 1 or batch.nbytes <= _STREAM_BYTES:
        yield batch
    else:
        yield from _halved(batch.slice(0, batch.num_rows // 2))
        yield from _halved(batch.slice(batch.num_rows // 2))


def _unshared(arrow: Any, field: Any) -> Any:
    """The field without dictionaries and views, which every slice would send whole."""
    kind = field.type
    if arrow.types.is_dictionary(kind):
        return _unshared(arrow, field.with_type(kind.value_type))
    if arrow.types.is_struct(kind):
        kind = arrow.struct([_unshared(arrow, member) for member in kind])
    elif arrow.types.is_list(kind):
        kind = arrow.list_(_unshared(arrow, kind.value_field))
    elif arrow.types.is_large_list(kind):
        kind = arrow.large_list(_unshared(arrow, kind.value_field))
    elif str(kind) == "string_view":
        kind = arrow.large_string()
    elif str(kind) == "binary_view":
        kind = arrow.large_binary()
    return field.with_type(kind)


def _written(arrow: Any, schema: Any, batches: list[Any]) -> Stream:
    sink = arrow.BufferOutputStream()
    with arrow.ipc.new_stream(sink, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return sum(batch.num_rows for batch in batches), memoryview(sink.getvalue())
