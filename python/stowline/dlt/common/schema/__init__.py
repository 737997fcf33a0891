"""The tables of a dataset, as the warehouse has them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from stowline.dlt._unsupported import RefusesTheRest, refusing_getattr
from stowline.dlt.common.schema.typing import TTableSchema, TTableSchemaColumns

__all__ = ["Schema"]
__getattr__ = refusing_getattr(__name__)


class Schema(RefusesTheRest):
    """A snapshot for reading: changing it changes no table."""

    def __init__(self, name: str, described: Sequence[Mapping[str, Any]]) -> None:
        self.name = name
        self.tables: dict[str, TTableSchema] = {table["name"]: _table(table) for table in described}

    def get_table(self, table_name: str) -> TTableSchema:
        if table_name not in self.tables:
            raise KeyError(f"no table {table_name!r}; the dataset has {sorted(self.tables)}")
        return self.tables[table_name]

    def get_table_columns(
        self, table_name: str, include_incomplete: bool = False
    ) -> TTableSchemaColumns:
        """The columns by name. All are complete, as each exists in the warehouse."""
        return self.get_table(table_name)["columns"]

    def data_tables(
        self, seen_data_only: bool = False, include_incomplete: bool = False
    ) -> list[TTableSchema]:
        """The tables that are not bookkeeping. A table exists only once it has seen data."""
        return [
            table
            for name, table in self.tables.items()
            if not name.startswith(("_dlt", "_stowline"))
        ]

    def data_table_names(
        self, seen_data_only: bool = False, include_incomplete: bool = False
    ) -> list[str]:
        return [table["name"] for table in self.data_tables()]

    def __repr__(self) -> str:
        return f"<Schema {self.name}: {', '.join(self.data_table_names())}>"


def _table(described: Mapping[str, Any]) -> TTableSchema:
    columns: dict[str, Any] = {}
    for stored in described["columns"]:
        name = stored["name"]
        column = {"name": name, **_type_hints(stored["type"]), "nullable": stored["nullable"]}
        flags = {
            "primary_key": name in (described["primary_key"] or ()),
            "merge_key": name in (described["merge_key"] or ()),
            "partition": name == described["partition_column"],
            "description": stored["description"],
        }
        columns[name] = column | {hint: value for hint, value in flags.items() if value}
    table: TTableSchema = {"name": described["name"], "columns": columns}
    if described["parents"]:
        table["parent"] = described["parents"][0]
    if described["description"]:
        table["description"] = described["description"]
    return table


def _type_hints(described: str) -> dict[str, object]:
    """Splits a type such as `decimal(9,2)` or `bigint(32 bits)` into dlt's hints."""
    if described == "timestamp without zone":
        return {"data_type": "timestamp", "timezone": False}
    sized = re.fullmatch(r"(\w+)\((\d+)(?: bits|, ?(\d+))\)", described)
    if not sized:
        return {"data_type": described}
    name, precision, scale = sized.groups()
    return {"data_type": name, "precision": int(precision)} | (
        {"scale": int(scale)} if scale else {}
    )
