"""Random loads, drawn from small pools so that keys, days and whole records meet again."""

import random
from collections import Counter
from dataclasses import dataclass

from model.strategies import Json, Table

DAYS = ["2026-03-01", "2026-03-02", "2026-03-03", "2026-04-01"]
SHOPS = ["north", "south", "o'hare"]
KEYS = range(1, 11)
SCOPE = {
    "destination_scope": "shop IN {shops}",
    "extra_placeholders": {"shops": {"distinct": "shop"}},
}


@dataclass(frozen=True)
class Layout:
    """What stays fixed for a table over a sequence of loads."""

    partitioned: bool
    root_key: bool | None
    depth: int

    def ways(self) -> list[str]:
        ways = ["append", "replace", "insert-only"]
        # Without a root key, only first-level tables can follow a row that is deleted by key.
        if self.root_key is not False or self.depth == 1:
            ways += ["delete-insert", "delete-insert", "upsert", "cdc", "changes", "changes"]
        if self.partitioned:
            ways += ["replace-partitions", "replace-partitions"]
        return ways

    def options(self, write: Json) -> Json:
        day = {"data_type": "date"} | ({"partition": True} if self.partitioned else {})
        options: Json = {"columns": {"day": day}, "write_disposition": write}
        return options | ({} if self.root_key is None else {"root_key": self.root_key})


def nested(rng: random.Random, depth: int) -> Json:
    """Lists down to `depth`: `a` and `b` hold objects, `c` and `tags` scalars."""

    def some(most: int) -> range:
        return range(rng.randint(0, most))

    def second() -> Json:
        return {"m": rng.randrange(99), "c": [rng.randrange(99) for _ in some(2)]}

    def first() -> Json:
        return {"n": rng.randrange(99)} | ({"b": [second() for _ in some(2)]} if depth > 1 else {})

    return {"a": [first() for _ in some(3)], "tags": [rng.choice("xyz") for _ in some(1)]}


def documents(rng: random.Random, layout: Layout, keys: list[int], count: int) -> Table:
    with_note = rng.random() < 0.5
    records = []
    for at in range(count):
        # The first day is never null, so it is plain that the load has the column.
        day = rng.choice([*DAYS, None] if at else DAYS)
        record: Json = {"id": rng.choice(keys), "day": day, "shop": rng.choice(SHOPS)}
        record["v"] = rng.randrange(1, 6)
        if with_note and rng.random() < 0.7:
            record["note"] = rng.choice(["rush", "gift"])
        records.append(record | nested(rng, layout.depth))
    return records


def mixed_load(rng: random.Random, layout: Layout, way: str, stored: Table) -> tuple[Table, Json]:
    """Records and options for one load of any way to write but scd2."""
    keys = list(KEYS)
    if way in ("upsert", "cdc", "changes"):
        # What an update does to a key that appends have stored twice is not specified.
        copies = Counter(row["id"] for row in stored)
        keys = [key for key in keys if copies[key] < 2] or [max(copies) + 1]
    count = 0 if rng.random() < 0.05 else rng.randint(2, 9)
    records = documents(rng, layout, keys, count)
    if way in ("append", "replace"):
        return records, layout.options({"disposition": way})

    write: Json = {"disposition": "merge", "strategy": way}
    options = layout.options(write) | {"primary_key": "id"}
    if way == "changes":
        write |= {"op_column": "op", "upsert": rng.random() < 0.5}
        return change_feed(rng, records, upsert=write["upsert"]), options
    if way == "replace-partitions":
        vary_partitions(rng, options)
    elif way != "insert-only":
        vary_deletes(rng, options, records)
    if "primary_key" in options and way != "insert-only" and rng.random() < 0.4:
        options["columns"]["v"] = {"dedup_sort": rng.choice(["asc", "desc"])}
    return records, options


def change_feed(rng: random.Random, records: Table, *, upsert: bool) -> Table:
    feed = [record | {"op": rng.choice("iuUdcr" if upsert else "iIuud")} for record in records]
    if rng.random() < 0.15:
        feed.insert(rng.randint(0, len(feed)), {"op": rng.choice("lt")})
    return feed


def vary_partitions(rng: random.Random, options: Json) -> None:
    write = options["write_disposition"]
    if rng.random() < 0.4:
        del options["primary_key"]
    elif rng.random() < 0.3:
        write["moved_keys"] = "keep"
    if rng.random() < 0.3:
        write["partitions"] = [rng.choice(DAYS)]


def vary_deletes(rng: random.Random, options: Json, records: Table) -> None:
    write = options["write_disposition"]
    limit = None if write["strategy"] == "upsert" else rng.choice([None, "merge_key", "scope"])
    if limit == "merge_key":
        options["merge_key"] = "shop"
    elif limit == "scope":
        write |= SCOPE
    if write["strategy"] == "delete-insert" and rng.random() < 0.25:
        del options["primary_key"]
    elif rng.random() < 0.35:
        options["columns"]["gone"] = {"data_type": "bool", "hard_delete": True}
        for record in records:
            record["gone"] = rng.choice([True, False, None])
    if rng.random() < 0.3:
        write["source_filter"] = "v % 3 <> 0"


def history_load(
    rng: random.Random, layout: Layout, versions: Table, number: int
) -> tuple[Table, Json]:
    """An scd2 load that samples `versions`, so that records stay, go and come back."""
    boundary = f"{2030 + number}-01-01T00:00:00Z"
    write = {"disposition": "merge", "strategy": "scd2", "boundary_timestamp": boundary}
    if rng.random() < 0.2:
        write["source_filter"] = "v % 3 <> 0"
    options = layout.options(write) | ({"merge_key": "id"} if rng.random() < 0.5 else {})
    return rng.choices(versions, k=rng.randint(2, 8)), options
