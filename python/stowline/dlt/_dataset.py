"""`pipeline.dataset()`: tables and queries, for reading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from stowline._query import Row
from stowline.dlt._unsupported import (
    RefusesTheRest,
    UnsupportedAttributeError,
    UnsupportedError,
    refuse_arguments,
)
from stowline.dlt._warehouse import Warehouse
from stowline.dlt.common.schema import Schema

_OPERATORS = {
    **{"eq": "=", "ne": "<>", "gt": ">", "lt": "<", "gte": ">=", "lte": "<="},
    **{"in": "IN", "not_in": "NOT IN"},
}
_NULL_TESTS = {"eq": "IS NULL", "ne": "IS NOT NULL"}
_NO_VALUE: Any = object()


@dataclass(frozen=True, repr=False)
class Relation(RefusesTheRest):
    """A table or query. Each method that fetches runs it anew; JSON comes as text."""

    _warehouse: Warehouse
    _origin: str
    _is_table: bool
    _selected: tuple[str, ...] = ()
    _conditions: tuple[str, ...] = ()
    _order: tuple[str, ...] = ()
    _limit: int | None = None

    def select(self, *columns: str) -> "Relation":
        return replace(self, _selected=tuple(map(self._warehouse.identifier, columns)))

    def __getitem__(self, columns: str | Sequence[str]) -> "Relation":
        return self.select(*([columns] if isinstance(columns, str) else columns))

    def where(
        self, column_or_expr: str, operator: str | None = None, value: Any = _NO_VALUE
    ) -> "Relation":
        """Keeps the rows that meet an SQL condition, or a column, an operator and a value."""
        if not isinstance(column_or_expr, str):
            raise UnsupportedError(f"a {type(column_or_expr).__name__} in `where`", "Give SQL")
        if operator is None and value is _NO_VALUE:
            condition = f"({column_or_expr}\n)"
        elif operator not in _OPERATORS or value is _NO_VALUE:
            raise ValueError(f"where needs a value, and one of the operators {list(_OPERATORS)}")
        else:
            test = f"{_OPERATORS[operator]} {self._warehouse.literal(value)}"
            test = _NULL_TESTS.get(operator, test) if value is None else test
            condition = f"{self._warehouse.identifier(column_or_expr)} {test}"
        return replace(self, _conditions=(*self._conditions, condition))

    filter = where

    def order_by(self, column_name: str, direction: str = "asc") -> "Relation":
        if direction not in ("asc", "desc"):
            raise ValueError(f"direction is asc or desc, not {direction!r}")
        term = f"{self._warehouse.identifier(column_name)} {direction.upper()}"
        return replace(self, _order=(*self._order, term))

    def limit(self, limit: int) -> "Relation":
        return replace(self, _limit=int(limit))

    def head(self, limit: int = 5) -> "Relation":
        return self.limit(limit)

    def max(self) -> "Relation":
        return self._aggregate("MAX")

    def min(self) -> "Relation":
        return self._aggregate("MIN")

    @property
    def columns(self) -> list[str]:
        return self._warehouse.query(self.limit(0).to_sql()).columns

    def to_sql(self) -> str:
        is_changed = self._selected or self._conditions or self._order or self._limit is not None
        if not self._is_table and not is_changed:
            return self._origin
        statement = self._origin.rstrip().rstrip(";")
        origin = self._origin if self._is_table else f"({statement}\n) AS _query"
        parts = [f"SELECT {', '.join(self._selected) or '*'} FROM {origin}"]
        parts += [f"WHERE {' AND '.join(self._conditions)}"] if self._conditions else []
        parts += [f"ORDER BY {', '.join(self._order)}"] if self._order else []
        parts += [f"LIMIT {self._limit}"] if self._limit is not None else []
        return " ".join(parts)

    def fetchall(self) -> list[Row]:
        return list(self._rows())

    def fetchmany(self, chunk_size: int) -> list[Row]:
        return list(islice(self._rows(), chunk_size))

    def fetchone(self) -> Row | None:
        return next(self._rows(), None)

    def fetchscalar(self) -> Any:
        rows = self.fetchmany(2)
        if len(rows) > 1 or (rows and len(rows[0]) != 1):
            raise ValueError("fetchscalar needs a result of one column and at most one row")
        return rows[0][0] if rows else None

    def iter_fetch(self, chunk_size: int) -> Iterator[list[Row]]:
        rows = self._rows()
        while chunk := list(islice(rows, chunk_size)):
            yield chunk

    def arrow(self, chunk_size: int | None = None) -> Any:
        table = self._warehouse.query(self.to_sql(), "arrow").arrow()
        return table.slice(0, chunk_size)

    def df(self, chunk_size: int | None = None) -> Any:
        frame = self._warehouse.query(self.to_sql(), "arrow").df()
        return frame if chunk_size is None else frame.iloc[:chunk_size]

    def iter_arrow(self, chunk_size: int) -> Iterator[Any]:
        table = self.arrow()
        return (table.slice(start, chunk_size) for start in range(0, len(table), chunk_size))

    def iter_df(self, chunk_size: int) -> Iterator[Any]:
        frame = self.df()
        for start in range(0, len(frame), chunk_size):
            yield frame.iloc[start : start + chunk_size].reset_index(drop=True)

    def __repr__(self) -> str:
        return f"<Relation {self.to_sql()}>"

    def _rows(self) -> Iterator[Row]:
        return self._warehouse.query(self.to_sql())._rows(parse_json=False)

    def _aggregate(self, function: str) -> "Relation":
        if len(self._selected) != 1:
            raise ValueError(f"{function.lower()}() needs exactly one selected column")
        sql = f"SELECT {function}({self._selected[0]}) FROM ({self.to_sql()}) AS _query"
        return Relation(self._warehouse, sql, False)


class Dataset:
    """Its tables are its attributes and items, and calling it makes a query."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self.dataset_name = warehouse.dataset

    @property
    def schema(self) -> Schema:
        return Schema(self.dataset_name, self._warehouse.tables())

    @property
    def tables(self) -> list[str]:
        return self.schema.data_table_names()

    def query(self, query: str, **unsupported: object) -> Relation:
        """SQL in the destination's dialect, in which a table needs no dataset's name."""
        refuse_arguments("Dataset.query", unsupported)
        if not isinstance(query, str):
            raise UnsupportedError(f"a {type(query).__name__} as a query", "Give SQL text")
        return Relation(self._warehouse, query, False)

    __call__ = query

    def table(self, table_name: str, **unsupported: object) -> Relation:
        refuse_arguments("Dataset.table", unsupported)
        return Relation(self._warehouse, self._warehouse.table(table_name), True)

    __getitem__ = table

    def row_counts(
        self, *, table_names: Sequence[str] | None = None, **unsupported: object
    ) -> Relation:
        """`table_name` and `row_count` for these tables, or else for all that hold data."""
        refuse_arguments("Dataset.row_counts", unsupported)
        counts = [
            f"SELECT {self._warehouse.literal(name)} AS table_name, COUNT(*) AS row_count "
            f"FROM {self._warehouse.table(name)}"
            for name in table_names or self.tables
        ]
        if not counts:
            raise ValueError(f"dataset {self.dataset_name} has no tables to count")
        return self.query(" UNION ALL ".join(counts))

    def __getattr__(self, name: str) -> Relation:
        if name == "_dlt_loads":
            return self.table(name)
        # Notebooks probe for many such names, and each look-up would start the program.
        known = [] if name.startswith("_") else self.tables
        if name not in known:
            raise UnsupportedAttributeError(
                f"`Dataset.{name}`", f"Nor is it one of the tables: {', '.join(known)}"
            )
        return self.table(name)

    def __repr__(self) -> str:
        return f"<Dataset {self.dataset_name} in {self._warehouse.address}>"
