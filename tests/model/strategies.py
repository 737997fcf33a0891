"""What each way to write does to a table, on whole documents and with no SQL.

A table is a list of documents. A document holds its nested rows, so the model cannot have an
orphan. It knows only the options that `model.loads` produces, where the primary key is `id`.
"""

from typing import Any

Json = dict[str, Any]
Table = list[Json]


def apply(stored: Table, records: Table, options: Json) -> Table:
    """The table after a load. The arguments are left unchanged."""
    write = options["write_disposition"]
    if write["disposition"] == "append":
        return stored + records
    if write["disposition"] == "replace":
        return list(records)
    return MERGES[write["strategy"]](stored, records, options)


def taking_part(records: Table, options: Json) -> Table:
    """The records left after deduplication and then `source_filter`."""
    if "primary_key" in options:
        order = options["columns"].get("v", {}).get("dedup_sort")
        sign = {"desc": 1, "asc": -1, None: 0}[order]
        winners: dict[int, Json] = {}
        for record in records:
            rival = winners.get(record["id"])
            if rival is None or sign * record["v"] >= sign * rival["v"]:
                winners[record["id"]] = record
        records = list(winners.values())
    if "source_filter" in options["write_disposition"]:
        records = [record for record in records if record["v"] % 3 != 0]
    return records


def alive(records: Table, options: Json) -> Table:
    if "gone" not in options["columns"]:
        return records
    return [record for record in records if not record.get("gone")]


def without(rows: Table, column: str, loaded: Table) -> Table:
    values = {record.get(column) for record in loaded}
    return [row for row in rows if row.get(column) not in values]


def delete_insert(stored: Table, records: Table, options: Json) -> Table:
    records = taking_part(records, options)
    if "destination_scope" in options["write_disposition"]:
        return without(stored, "shop", records) + alive(records, options)
    for key in ("primary_key", "merge_key"):
        if key in options:
            stored = without(stored, options[key], records)
    return stored + alive(records, options)


def insert_only(stored: Table, records: Table, options: Json) -> Table:
    return stored + without(taking_part(records, options), "id", stored)


def cdc(stored: Table, records: Table, options: Json) -> Table:
    if not records:
        return stored
    records = taking_part(records, options)
    limited = "merge_key" in options or "destination_scope" in options["write_disposition"]
    untouched = without(without(stored, "shop", records), "id", records) if limited else []
    return untouched + alive(records, options)


def replace_partitions(stored: Table, records: Table, options: Json) -> Table:
    write = options["write_disposition"]
    records = taking_part(records, options)
    listed = [{"day": day} for day in write.get("partitions", [])]
    stored = without(stored, "day", records + listed)
    if "primary_key" in options and write.get("moved_keys") != "keep":
        stored = without(stored, "id", records)
    return stored + records


def net_op(first: str, last: str, *, after_reset: bool, upsert: bool) -> str | None:
    if after_reset:
        return None if last == "d" else "i"
    if upsert:
        return "d" if last == "d" else "upsert"
    if first == "i":
        return None if last == "d" else "i"
    return "d" if last == "d" else "u"


def changes(stored: Table, records: Table, options: Json) -> Table:
    loaded_columns = {c for record in records for c, v in record.items() if v is not None}
    markers = [at for at, record in enumerate(records) if record["op"].lower() in ("l", "t")]
    if markers:
        stored, records = [], records[markers[-1] + 1 :]
    feeds: dict[int, Table] = {}
    for record in records:
        feeds.setdefault(record["id"], []).append(record)
    for key, feed in feeds.items():
        op = net_op(
            feed[0]["op"].lower(),
            feed[-1]["op"].lower(),
            after_reset=bool(markers),
            upsert=options["write_disposition"].get("upsert", False),
        )
        new = {column: value for column, value in feed[-1].items() if column != "op"}
        matches = [row for row in stored if row["id"] == key]
        others = [row for row in stored if row["id"] != key]
        if op == "d":
            stored = others
        elif op in ("u", "upsert") and matches:
            stored = others + [lacking(row, loaded_columns) | new for row in matches]
        elif op in ("i", "upsert") and not matches:
            stored = [*stored, new]
    return stored


def lacking(row: Json, loaded_columns: set[str]) -> Json:
    """The root columns of a stored row that an update leaves, because its load lacks them."""
    return {c: v for c, v in row.items() if c not in loaded_columns and not isinstance(v, list)}


def scd2(stored: Table, records: Table, options: Json) -> Table:
    if not records:
        return stored
    boundary = options["write_disposition"]["boundary_timestamp"]
    records = taking_part(records, options)
    keys = {record["id"] for record in records}
    result, active = [], []
    for row in stored:
        content = {c: v for c, v in row.items() if c != "_dlt_valid_from"}
        if "_dlt_valid_to" in row:
            result.append(row)
        elif content in records or ("merge_key" in options and row["id"] not in keys):
            result.append(row)
            active.append(content)
        else:
            result.append(row | {"_dlt_valid_to": boundary})
    for record in records:
        if record not in active:
            result.append(record | {"_dlt_valid_from": boundary})
            active.append(record)
    return result


MERGES = {
    "delete-insert": delete_insert,
    # Seen from outside, an upsert is a delete-insert by primary key.
    "upsert": delete_insert,
    "insert-only": insert_only,
    "cdc": cdc,
    "replace-partitions": replace_partitions,
    "changes": changes,
    "scd2": scd2,
}
