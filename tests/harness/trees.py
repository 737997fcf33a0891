"""Puts linked tables together again, and checks every link on the way."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from harness.backend import Row, Table

LINK_COLUMNS = {"_dlt_id", "_dlt_parent_id", "_dlt_root_id", "_dlt_list_idx", "_dlt_load_id"}


def build_trees(tables: dict[str, Table], root: str) -> list[Row]:
    """The rows of `root` without link columns, each with its nested rows under their table's name.

    Fails on an orphan, a gap or a repeat in a list's positions, or a wrong `_dlt_root_id`.
    """
    children: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for name, table in tables.items():
        if name.startswith(f"{root}__") and "_dlt_parent_id" in table.types:
            repeated = [i for i, n in Counter(r["_dlt_id"] for r in table.rows).items() if n > 1]
            assert not repeated, f"rows of {name} share a _dlt_id"
            for row in table.rows:
                children[row["_dlt_parent_id"]][name].append(row)
    unclaimed = set(children)

    def tree(name: str, row: Row, root_id: str | None) -> Row:
        # Rows that were appended before the table's first merge have no root id.
        assert row.get("_dlt_root_id", root_id) == root_id, f"wrong _dlt_root_id in {name}"
        node = {column: value for column, value in row.items() if column not in LINK_COLUMNS}
        unclaimed.discard(row.get("_dlt_id", ""))
        for nested, rows in children.get(row.get("_dlt_id", ""), {}).items():
            assert nested.startswith(f"{name}__"), f"a row of {nested} has its parent in {name}"
            rows.sort(key=lambda child: child["_dlt_list_idx"])
            positions = [child["_dlt_list_idx"] for child in rows]
            assert positions == list(range(len(rows))), f"wrong list positions in {nested}"
            node[nested] = [tree(nested, child, root_id) for child in rows]
        return node

    root_rows = tables[root].rows if root in tables else []
    trees = [tree(root, row, row.get("_dlt_id")) for row in root_rows]
    orphans = sorted({name for parent in unclaimed for name in children[parent]})
    assert not orphans, f"rows without a parent in {orphans}"
    return sorted(trees, key=canonical)


def canonical(value: Any) -> str:
    """Text to compare by, since Python holds 1, 1.0 and True to be equal."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def assert_same_rows(got: Iterable[Any], wanted: Iterable[Any]) -> None:
    """Compares rows in any order, and shows only the first few that differ."""
    have, want = Counter(map(canonical, got)), Counter(map(canonical, wanted))
    lines = [f"missing:    {row}" for row in sorted((want - have).elements())[:5]]
    lines += [f"unexpected: {row}" for row in sorted((have - want).elements())[:5]]
    if lines:
        raise AssertionError("\n".join(["the rows differ", *lines]))
