"""A typed view of a load's JSON report."""

from __future__ import annotations

import dataclasses
import html
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from stowline._display import html_paragraph, html_table, printable, text_table

Status = Literal["loaded", "already_applied", "planned", "skipped"]
_Entry = TypeVar("_Entry", "RootResult", "TableResult", "SchemaChange")

_CHANGES = {
    "create_table": "New tables",
    "drop_table": "Dropped tables",
    "add_column": "New columns",
    "widen_column": "Widened columns",
    "relax_column": "Columns made nullable",
}
_MOST_NAMES = 12


@dataclass(frozen=True)
class RootResult:
    """What a load did with the records of one root table."""

    dataset: str
    name: str
    status: Status
    write: str
    counts: dict[str, int]
    partitions_replaced: list[str | None]
    placeholders: dict[str, Any]
    cursor: str | None
    null_fields: list[str]
    assumed: list[str]


@dataclass(frozen=True)
class TableResult:
    """The rows written to one table, root or nested."""

    dataset: str
    name: str
    root: str
    rows_staged: int
    rows_inserted: int
    rows_deleted: int
    rows_updated: int


@dataclass(frozen=True)
class SchemaChange:
    change: str
    dataset: str
    table: str
    column: str | None
    type: str | None


def _entries(kind: type[_Entry], entries: list[dict[str, Any]]) -> list[_Entry]:
    names = [field.name for field in dataclasses.fields(kind)]
    return [kind(*(entry[name] for name in names)) for entry in entries]


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")


class LoadResult:
    """The outcome of a load. `report` has all of it, as the command line's `--json` prints it."""

    def __init__(self, report: dict[str, Any]) -> None:
        self.report = report
        self.status: Status = report["status"]
        self.load_id: str | None = report["load_id"]
        self.trx_id: str | None = report["trx_id"]
        self.destination: str | None = report["destination"]
        self.seconds: float = report["seconds"]
        self.roots = _entries(RootResult, report["roots"])
        self.tables = _entries(TableResult, report["tables"])
        self.schema_changes = _entries(SchemaChange, report["schema_changes"])
        self.sql: list[str] = [statement["sql"] for statement in report["statements"]]
        self.warnings: list[str] = report["warnings"]

    @classmethod
    def _skipped(cls, trx_id: str | None) -> LoadResult:
        """For a run that had no table to write, and so never started the program."""
        unknown = dict.fromkeys(("load_id", "destination", "package", "bill"))
        lists = ("roots", "tables", "schema_changes", "statements", "warnings")
        report = {"report_version": 1, "status": "skipped", "trx_id": trx_id, "seconds": 0.0}
        return cls({**report, **unknown, **{name: [] for name in lists}})

    def __repr__(self) -> str:
        parts = [printable(self._headline())]
        if self.tables:
            parts.append(text_table(*self._row_counts()))
        return "\n".join([*parts, *map(printable, self._notes())])

    def _repr_html_(self) -> str:
        parts = [html_paragraph(self._headline())]
        if self.tables:
            parts.append(html_table(*self._row_counts()))
        parts += map(html_paragraph, self._notes())
        if self.sql:
            sql = html.escape(";\n".join(self.sql))
            parts.append(f"<details><summary>SQL</summary><pre>{sql}</pre></details>")
        return "".join(parts)

    def _headline(self) -> str:
        if self.status == "already_applied":
            return "Already applied: nothing was written."
        if self.status == "skipped":
            return "No table had a frame: nothing was written."
        records = sum(root.counts.get("records_read", 0) for root in self.roots)
        amount = f"{records:,} record{'' if records == 1 else 's'}"
        if self.status == "planned":
            return f"Planned {amount}: nothing was written."
        return f"Loaded {amount} into {self.destination} in {self.seconds:.1f} s."

    def _row_counts(self) -> tuple[list[str], list[list[object]]]:
        counts = ["staged"] if self.status == "planned" else ["deleted", "inserted"]
        if any(table.rows_updated for table in self.tables):
            counts.append("updated")
        rows = [
            [f"{table.dataset}.{table.name}", *(getattr(table, f"rows_{n}") for n in counts)]
            for table in self.tables
        ]
        return ["table", *counts], rows

    def _notes(self) -> list[str]:
        notes = []
        for root in self.roots:
            facts = {
                "skipped": "already applied" if root.status != self.status else None,
                "partitions replaced": _listed([p or "NULL" for p in root.partitions_replaced]),
                "cursor": root.cursor,
                "always null, so no column": _listed(root.null_fields),
                **{name: count for name, count in root.counts.items() if name != "records_read"},
            }
            notes += [f"{root.name}: {name}: {fact}" for name, fact in facts.items() if fact]
            notes += [f"{root.name}: assumed: {assumption}" for assumption in root.assumed]
        for change, title in _CHANGES.items():
            if names := [
                f"{entry.table}.{entry.column}" if entry.column else entry.table
                for entry in self.schema_changes
                if entry.change == change
            ]:
                notes.append(f"{title}: {_listed(names)}")
        if bill := self.report["bill"]:
            title = "Estimated bill" if bill["is_estimate"] else "Bill"
            floor = "at least " if bill["is_lower_bound"] else ""
            notes.append(f"{title}: {floor}{bill['bytes']:,} bytes, ${bill['dollars']:.4f}")
        return notes + [f"Warning: {warning}" for warning in self.warnings]
