"""Runs read-only SQL through the program."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from stowline._address import handed_over
from stowline._arrow import optional_library
from stowline._child import Child
from stowline._display import html_paragraph, html_table, text_table
from stowline._options import QUERY_OPTIONS, argument, flags
from stowline._typed_text import reader_for
from stowline.errors import UsageError

Row = tuple[Any, ...]

_SHOWN_ROWS = 20


def query(
    into: str | os.PathLike[str],
    sql: str,
    *,
    format: Literal["typed", "arrow"] = "typed",
    **options: object,
) -> QueryResult:
    """Runs one statement that only reads. `options` are the flags of `stowline query`.

    The result is fetched at once: as rows, or with `format="arrow"` for `df()` and `arrow()`.
    Reading it in the other form runs the statement a second time.
    """
    if format not in ("typed", "arrow"):
        raise UsageError(f"format takes 'typed' or 'arrow', not {format!r}")
    result = QueryResult(into, sql, **options)
    result._output(format)
    return result


def _required(library: str, method: str) -> Any:
    module = optional_library(library)
    if module is None:
        raise UsageError(f"{method} needs {library}: pip install {library}")
    return module


class QueryResult:
    """The rows of a query, as tuples of Python values. `query` makes it."""

    def __init__(self, into: str | os.PathLike[str], sql: str, **options: object) -> None:
        # After `--`, a statement that starts with a comment is not taken for a flag.
        self._words = [*flags(options, QUERY_OPTIONS), "--"]
        address, self._variables = handed_over(into)
        self._words += [address, argument("sql", sql)]
        self._outputs: dict[str, bytes] = {}

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return [column["name"] for column in self._header]

    def __iter__(self) -> Iterator[Row]:
        """All the rows, from the first, whatever has been fetched."""
        return self._rows()

    def fetchone(self) -> Row | None:
        """The next row, or None after the last."""
        return next(self._unfetched, None)

    def fetchall(self) -> list[Row]:
        """The rows that `fetchone` has not given."""
        return list(self._unfetched)

    def arrow(self) -> Any:
        """All the rows as a `pyarrow.Table`."""
        arrow = _required("pyarrow", "arrow()")
        return arrow.ipc.open_stream(self._output("arrow")).read_all()

    def df(self) -> Any:
        """All the rows as a `pandas.DataFrame`. Integers beside nulls keep every digit."""
        arrow, pandas = _required("pyarrow", "df()"), _required("pandas", "df()")
        table = self.arrow()
        frame = table.to_pandas()
        for index, column in enumerate(table.columns):
            if arrow.types.is_integer(column.type) and column.null_count:
                exact = (
                    pandas.UInt64Dtype() if column.type == arrow.uint64() else pandas.Int64Dtype()
                )
                frame.isetitem(index, exact.__from_arrow__(column))
        return frame

    def __repr__(self) -> str:
        names, rows, rest = self._preview()
        return text_table(names, rows) + (f"\n{rest}" if rest else "")

    def _repr_html_(self) -> str:
        names, rows, rest = self._preview()
        return html_table(names, rows) + (html_paragraph(rest) if rest else "")

    def _preview(self) -> tuple[list[str], list[Row], str]:
        if list(self._outputs) == ["arrow"]:
            # Showing a result must not run, and pay for, the statement again.
            table = self.arrow()
            names, count = table.column_names, table.num_rows
            cells = (column.to_pylist() for column in table.slice(0, _SHOWN_ROWS).columns)
            rows = list(zip(*cells, strict=True))
        else:
            names, count = self.columns, self._output("typed").count(b"\n") - 1
            rows = list(islice(self, _SHOWN_ROWS))
        return names, rows, f"... {count:,} rows in all" if count > len(rows) else ""

    @cached_property
    def _header(self) -> list[dict[str, str]]:
        return list(json.loads(io.BytesIO(self._output("typed")).readline()))

    @cached_property
    def _unfetched(self) -> Iterator[Row]:
        return iter(self)

    def _rows(self, *, parse_json: bool = True) -> Iterator[Row]:
        types = [column["type"] for column in self._header]
        readers = [reader_for(name) if parse_json or name != "json" else str for name in types]
        for line in islice(io.BytesIO(self._output("typed")), 1, None):
            cells = zip(readers, json.loads(line), strict=True)
            yield tuple(None if text is None else read(text) for read, text in cells)

    def _output(self, format: str) -> bytes:
        if format not in self._outputs:
            child = Child(["query", "--json", f"--format={format}", *self._words], self._variables)
            self._outputs[format] = bytes(child.run())
        return self._outputs[format]
