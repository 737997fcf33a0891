"""Marks for yielded items, and hints for nested tables."""

from typing import Any

from stowline.dlt._unsupported import refuse_arguments, refusing_getattr
from stowline.dlt.extract._hints import RESOURCE_HINTS, with_changes
from stowline.dlt.extract._items import MarkedItem, TableMark

__all__ = ["make_hints", "make_nested_hints", "with_hints", "with_table_name"]
__getattr__ = refusing_getattr(__name__)


def with_table_name(item: Any, table_name: str) -> MarkedItem:
    """Sends a record or page to this table, with its resource's hints."""
    return MarkedItem(TableMark(table_name), item)


def with_hints(
    item: Any, hints: dict[str, Any] | None = None, create_table_variant: bool = False
) -> MarkedItem:
    """Applies hints before the item: to its resource, or to the one table that they name."""
    hints = make_hints(**(hints or {}))
    if not create_table_variant:
        return MarkedItem(TableMark(None, hints), item)
    if not isinstance(hints.get("table_name"), str):
        raise ValueError("create_table_variant needs a table_name among the hints")
    return MarkedItem(TableMark(hints["table_name"], hints), item)


def make_hints(table_name: Any = None, **hints: Any) -> dict[str, Any]:
    """Hints for `with_hints`, named as in `dlt.resource`."""
    refuse_arguments("make_hints", hints, but=RESOURCE_HINTS)
    known = {name: value for name, value in hints.items() if name in RESOURCE_HINTS}
    return with_changes({}, table_name=table_name, **known)


def make_nested_hints(
    *, columns: Any = None, write_disposition: Any = None, **unsupported: object
) -> dict[str, Any]:
    """A value for a resource's `nested_hints`."""
    refuse_arguments("make_nested_hints", unsupported)
    return with_changes({}, columns=columns, write_disposition=write_disposition)
