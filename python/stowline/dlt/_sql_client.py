"""`pipeline.sql_client()`, for reading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

from stowline._query import Row
from stowline.dlt._dataset import Relation
from stowline.dlt._names import snake_case_path
from stowline.dlt._unsupported import RefusesTheRest, UnsupportedError
from stowline.dlt._warehouse import Warehouse

# Only for a clearer message: the program refuses every statement that writes.
_WRITE = re.compile(r"\s*(insert|update|delete|merge|create|drop|alter|truncate)\b", re.IGNORECASE)


class SqlCursor(RefusesTheRest):
    """The result of a query, which has run by the time that it is read."""

    def __init__(self, warehouse: Warehouse, sql: str) -> None:
        self._relation = Relation(warehouse, sql, False)
        self._result = warehouse.query(sql)

    @property
    def description(self) -> list[Row]:
        return [(name, *[None] * 6) for name in self._result.columns]

    def fetchall(self) -> list[Row]:
        return list(self._rows)

    def fetchmany(self, chunk_size: int = 1) -> list[Row]:
        return list(islice(self._rows, chunk_size))

    def fetchone(self) -> Row | None:
        return next(self._rows, None)

    def df(self) -> Any:
        return self._relation.df()

    def arrow(self) -> Any:
        return self._relation.arrow()

    @cached_property
    def _rows(self) -> Iterator[Row]:
        return self._result._rows(parse_json=False)


class SqlClient(RefusesTheRest):
    """Holds no connection: each statement is one call of the program."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self.dataset_name = warehouse.dataset

    def __enter__(self) -> "SqlClient":
        return self

    def __exit__(self, *exception: object) -> None:
        return None

    def execute_sql(self, sql: str, *args: Any, **kwargs: Any) -> list[Row]:
        """The rows of a query, whose `%s` or `%(name)s` stand for the arguments."""
        with self.execute_query(sql, *args, **kwargs) as cursor:
            return cursor.fetchall()

    @contextmanager
    def execute_query(self, query: str, *args: Any, **kwargs: Any) -> Iterator[SqlCursor]:
        if write := _WRITE.match(query):
            raise UnsupportedError(f"{write[1].upper()} through `sql_client`", "It only reads")
        yield SqlCursor(self._warehouse, self._filled(query, args, kwargs))

    def fully_qualified_dataset_name(self) -> str:
        return self._warehouse.identifier(self.dataset_name)

    def make_qualified_table_name(self, table_name: str) -> str:
        return self._warehouse.table(snake_case_path(table_name))

    def escape_column_name(self, column_name: str) -> str:
        return self._warehouse.identifier(column_name)

    def _filled(self, sql: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
        if not args and not kwargs:
            return sql
        unused = list(args)

        def fill(found: re.Match[str]) -> str:
            if found["name"]:
                return self._warehouse.literal(kwargs[found["name"]])
            if found[0] != "%s":
                return found[0]
            if not unused:
                raise ValueError("the query has more %s than arguments")
            return self._warehouse.literal(unused.pop(0))

        # Quoted text and comments are passed over: a value put there could end them.
        skipped = r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/"""
        filled = re.sub(rf"{skipped}|%s|%\((?P<name>\w+)\)s", fill, sql, flags=re.DOTALL)
        if unused:
            raise ValueError("the query has fewer %s than arguments")
        return filled
