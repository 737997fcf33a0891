"""The SQL that a DuckDB user would write for each workload, knowing the data in advance."""

from pathlib import Path

import events

# As long as Stowline's, and made the cheapest way: from the row's own key, with no hash and no
# row_number(), which would keep DuckDB to one thread.
LOAD_ID = "'1790812800.0000000000' AS _dlt_load_id"
SALE_ID = "'Qk7' || lpad(sale_id::VARCHAR, 9, '0') AS _dlt_id"

SQL_TYPES = {"text": "VARCHAR", "bigint": "BIGINT", "double": "DOUBLE", "bool": "BOOLEAN"}


def _script(*names: str) -> str:
    folder = Path(__file__).with_name("sql")
    return "\n".join((folder / f"{name}.sql").read_text(encoding="utf-8") for name in names)


def create_orders() -> str:
    return _script("stage_orders", "create_orders")


def merge_orders() -> str:
    return _script("stage_orders", "find_keys", "delete_orders", "insert_orders")


def replace_days() -> str:
    return _script("stage_orders", "find_days", "delete_orders", "insert_orders")


def import_sales(file: str, with_ids: bool) -> str:
    columns = f"*, {LOAD_ID}, {SALE_ID}" if with_ids else "*"
    return f"CREATE TABLE sales AS SELECT {columns} FROM '{file}'"


def create_events() -> str:
    types = {
        "event_id": "VARCHAR",
        "event": "VARCHAR",
        "sent_at": "TIMESTAMPTZ",
        "user_id": "BIGINT",
    }
    selected = list(types)
    members: dict[str, list[str]] = {}
    for field in events.FIELDS:
        read_as = "VARCHAR" if field.drift in ("fraction", "word") else SQL_TYPES[field.type]
        members.setdefault(field.parent, []).append(f"{field.name} {read_as}")
        selected += _event_columns(field)
    types |= {parent: f"STRUCT({', '.join(fields)})" for parent, fields in members.items()}
    selected += [LOAD_ID, "event_id[:12] AS _dlt_id"]
    source = f"read_ndjson('events.jsonl', columns = {types})"
    return f"CREATE TABLE events AS SELECT {', '.join(selected)} FROM {source}"


def _event_columns(field: events.Field) -> list[str]:
    """A field's column, and a variant column for the values that do not fit it."""
    value, column = f"{field.parent}.{field.name}", field.column
    typed = f"TRY_CAST({value} AS {SQL_TYPES[field.type]})"
    if field.drift == "fraction":
        return [
            f"if('.' IN {value}, NULL, {typed}) AS {column}",
            f"if('.' IN {value}, {value}::DOUBLE, NULL) AS {column}__v_double",
        ]
    if field.drift == "word":
        return [f"{typed} AS {column}", f"if({typed} IS NULL, {value}, NULL) AS {column}__v_text"]
    return [f"{value} AS {column}"]
