"""A resource's hints, and the table options that they stand for."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from stowline.dlt._unsupported import UnsupportedError, refuse_arguments, refuse_real_dlt

Hints = dict[str, Any]

KEYS = ("primary_key", "merge_key")
# What a resource, `apply_hints` and a mark can all set.
RESOURCE_HINTS = (
    "table_name",
    "write_disposition",
    "columns",
    *KEYS,
    "schema_contract",
    "nested_hints",
)
# What a source sets for each of its resources that does not set it itself.
SOURCE_HINTS = ("max_table_nesting", "root_key", "schema_contract")

_COLUMN_HINTS = {
    *("data_type", "nullable", "precision", "scale", "timezone", "partition", "cluster"),
    *("dedup_sort", "hard_delete", "description", "policy_tags", "name", *KEYS),
}
_TABLE_HINTS = (
    *("max_table_nesting", "root_key", "description"),
    *("table_labels", "table_expiration_datetime", "partition_expiration_days"),
)
_MOMENTS = ("boundary_timestamp", "active_record_timestamp")
_DISPOSITION_HINTS = {
    *("disposition", "strategy", "destination_scope", "source_filter", "extra_placeholders"),
    *("validity_column_names", "row_version_column_name", *_MOMENTS),
}
_FILE_FORMATS = (None, "preferred", "jsonl", "typed-jsonl", "parquet", "csv", "insert_values")
# The options for each contract, by the entities that it freezes.
_CONTRACTS: dict[frozenset[str], Hints] = {
    frozenset(): {},
    frozenset({"data_type"}): {"type_conflict": "fail"},
    frozenset({"columns", "data_type"}): {"schema_evolution": "strict"},
}


def with_changes(hints: Hints, **changes: Any) -> Hints:
    """New hints. None leaves a hint alone, an empty value removes it, and columns add up."""
    refuse_real_dlt(*changes.values())
    changed = dict(hints)
    for name, value in changes.items():
        if value is None:
            continue
        if callable(value) and name != "table_name":
            kind = "a model or class" if isinstance(value, type) else "a function"
            raise UnsupportedError(f"{kind} as the hint `{name}`", "Give the hint as plain data")
        if name == "columns" and value:
            value = _merged_columns(hints.get(name, {}), value)
        changed[name] = value
    # So that a hint is refused on the line that gives it.
    table_options(changed)
    return changed


def check_file_format(name: str | None) -> None:
    """The format of the files in between has no bearing on the tables, so any known one will do."""
    if name not in _FILE_FORMATS:
        raise UnsupportedError(f"the file format `{name}`")


def key_columns(key: str | Sequence[str] | None) -> list[str]:
    return [key] if key and isinstance(key, str) else list(key or ())


def disposition_of(hints: Hints) -> Hints:
    given = hints.get("write_disposition") or "append"
    if isinstance(given, str):
        return {"disposition": given}
    refuse_arguments("write_disposition", given, but=_DISPOSITION_HINTS)
    return {
        name: value.isoformat() if name in _MOMENTS and isinstance(value, date) else value
        for name, value in given.items()
        if name in _DISPOSITION_HINTS and value is not None
    }


def table_options(hints: Hints) -> Hints:
    """The program's options. Its own checks of their values are not repeated here."""
    columns = hints.get("columns") or {}
    options: Hints = {"compat": "dlt", "write_disposition": disposition_of(hints)}
    for name in KEYS:
        flagged = [column for column, hint in columns.items() if hint.get(name)]
        if key := key_columns(hints.get(name, flagged)):
            options[name] = key
    if columns:
        options["columns"] = _column_options(columns)
    if nested := hints.get("nested_hints"):
        options["nested_hints"] = {
            ".".join(key_columns(path)): _nested_options(given) for path, given in nested.items()
        }
    for name in _TABLE_HINTS:
        if hints.get(name) is not None:
            options[name] = hints[name]
    return options | _contract_options(hints.get("schema_contract") or "evolve")


def _merged_columns(known: Hints, given: object) -> Hints:
    if isinstance(given, Sequence) and all(isinstance(c, Mapping) and "name" in c for c in given):
        given = {column["name"]: column for column in given}
    if not isinstance(given, Mapping) or not all(isinstance(c, Mapping) for c in given.values()):
        raise UnsupportedError(
            f"this {type(given).__name__} as `columns`",
            "Give a dict of hints by column, or a list of hints that each have a name",
        )
    return known | {
        name: {**known.get(name, {}), **column, "name": name} for name, column in given.items()
    }


def _column_options(columns: Hints) -> Hints:
    options: Hints = {}
    for name, column in columns.items():
        for hint, value in column.items():
            if value and hint not in _COLUMN_HINTS:
                raise UnsupportedError(f"the hint `{hint}` of column `{name}`")
            if value is not None and hint in _COLUMN_HINTS and hint not in ("name", *KEYS):
                options.setdefault(name, {})[hint] = value
        if column.get("data_type") == "wei":
            raise UnsupportedError(f"the data type `wei` of column `{name}`", "Use decimal or text")
    return options


def _nested_options(given: Mapping[str, Any]) -> Hints:
    known = ("columns", "write_disposition")
    refuse_arguments("nested hints", given, but=known)
    hints = with_changes({}, **{name: given.get(name) for name in known})
    options = table_options(hints)
    refuse_arguments("a nested table's columns", {name: options.get(name) for name in KEYS})
    return {name: options[name] for name in known if hints.get(name)}


def _contract_options(contract: str | Mapping[str, str]) -> Hints:
    if isinstance(contract, str):
        modes = dict.fromkeys(("tables", "columns", "data_type"), contract)
    else:
        modes = dict(contract)
    frozen = frozenset(entity for entity, mode in modes.items() if mode != "evolve")
    if frozen not in _CONTRACTS or any(modes[entity] != "freeze" for entity in frozen):
        raise UnsupportedError(
            f"the `schema_contract` {contract!r}",
            "It can freeze data_type, or columns and data_type together",
        )
    return _CONTRACTS[frozen]
