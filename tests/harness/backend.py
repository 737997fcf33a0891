"""What the tests need from a warehouse, so that the same cases can run against any of them."""

from dataclasses import dataclass
from typing import Any, Protocol

Row = dict[str, Any]


@dataclass
class Table:
    """A stored table, in terms that do not depend on the warehouse.

    Types have the names of column hints: text, bigint, double, bool, date, time, timestamp,
    `timestamp without zone`, `decimal(38,9)`, binary and json.

    Rows leave NULL out. Dates, times and timestamps are ISO text (`2026-10-01T08:00:00Z`),
    decimals are text with the column's scale, binary is hex, and json is parsed.
    """

    types: dict[str, str]
    required: set[str]
    rows: list[Row]


class Backend(Protocol):
    # What a pipeline file needs beside the destination.
    settings: dict[str, Any]

    @property
    def destination(self) -> str:
        """What the program takes as DEST."""

    def read(self, dataset: str) -> dict[str, Table]:
        """Every table of a dataset, bookkeeping included. Reading creates nothing."""

    def execute(self, dataset: str, sql: str) -> list[list[Any]]:
        """Runs SQL by hand, with bare names looked up in the dataset, which is made if missing."""
