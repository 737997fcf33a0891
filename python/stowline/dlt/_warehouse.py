"""One dataset of a destination: the calls of the program that load and read it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from stowline._options import QUERY_OPTIONS
from stowline._query import QueryResult, query
from stowline._session import Session
from stowline._upkeep import report_of
from stowline.dlt.destinations._destination import Destination


@dataclass(frozen=True)
class Warehouse:
    destination: Destination
    address: str = field(repr=False)
    dataset: str
    work_dir: Path | None = None

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self._options() as options, Session(self.address, **options) as session:
            yield session

    def query(self, sql: str, format: Literal["typed", "arrow"] = "typed") -> QueryResult:
        with self._options() as options:
            return query(self.address, sql, format=format, **options)

    def tables(self) -> list[dict[str, Any]]:
        """The tables, as `stowline schema --json` describes them."""
        if self._is_missing_file():
            return []
        with self._options() as options:
            return list(report_of(["schema"], self.address, [], options, QUERY_OPTIONS)["tables"])

    def identifier(self, name: str) -> str:
        return self.destination._identifier(name)

    def table(self, name: str) -> str:
        return f"{self.identifier(self.dataset)}.{self.identifier(name)}"

    def literal(self, value: object) -> str:
        """A value in SQL. Text becomes a date, a time or a timestamp where a column asks for it."""
        if value is None or isinstance(value, bool):
            return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
        if isinstance(value, int | float | Decimal) and math.isfinite(value):
            # In parentheses, so that a minus before it cannot make a comment.
            return f"({value})" if str(value).startswith("-") else str(value)
        if isinstance(value, str):
            return self.destination._text(value)
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(timezone.utc)
        if isinstance(value, date | time | UUID):
            return self.destination._text(str(value))
        if isinstance(value, bytes):
            return self.destination._bytes(value)
        if isinstance(value, list | tuple | set):
            members = ", ".join(map(self.literal, value))
            return f"({members})" if members else self.destination._empty_list
        raise TypeError(f"{value!r} has no form in SQL")

    @contextmanager
    def _options(self) -> Iterator[dict[str, Any]]:
        with self.destination._settings() as settings:
            yield settings | {"dataset": self.dataset, "work_dir": self.work_dir}

    def _is_missing_file(self) -> bool:
        return "://" not in self.address and not Path(self.address).exists()
