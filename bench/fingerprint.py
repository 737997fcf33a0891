"""Print, as JSON, the columns, row count and checksum of each data table in a DuckDB file.

Loaders choose their own row ids and row order, so neither counts. A row's hash covers its values,
its place in its list and its parent's hash: a row under the wrong parent changes the checksum.
"""

import argparse
import json
from pathlib import Path

import duckdb

BOOKKEEPING = ("_dlt", "_stowline")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def comparable(column: str) -> str:
    """One spelling for `unitPrice` and `unit_price`, as hand-written SQL may keep the source's."""
    return column.replace("_", "").lower()


def parent_of(table: str, tables: list[str]) -> str | None:
    return max((other for other in tables if table.startswith(other + "__")), key=len, default=None)


def hash_rows(
    db: duckdb.DuckDBPyConnection, table: str, parent: str | None, copied: list[str]
) -> list[str]:
    """Fill the temporary table `hashed <table>`, and return the columns whose values it covers."""
    columns = [c for c in db.table(quote(table)).columns if not c.startswith(BOOKKEEPING)]
    source = f"{quote(table)} AS own"
    context = []
    if parent is not None:
        columns = [c for c in columns if c not in copied]
        source += (
            f" LEFT JOIN {quote('hashed ' + parent)} AS above ON own._dlt_parent_id = above._dlt_id"
        )
        context = ["above._dlt_hash", "own._dlt_list_idx"]
    columns.sort(key=comparable)
    terms = [f"{term}::VARCHAR" for term in context + [f"own.{quote(c)}" for c in columns]]
    row_hash = f"hash([{', '.join(terms)}]::VARCHAR)"
    if parent is not None:
        # The other contenders lack a copied column, so it shows only where it is wrong.
        for column in map(quote, copied):
            row_hash = f"if(own.{column} IS NOT DISTINCT FROM above.{column}, {row_hash}, 0)"
    kept = ", ".join(f"own.{quote(c)}" for c in ["_dlt_id", *copied])
    db.execute(
        f"CREATE TEMP TABLE {quote('hashed ' + table)} AS"
        f" SELECT {kept}, {row_hash} AS _dlt_hash FROM {source}"
    )
    return columns


def fingerprint(database: Path, copied: list[str]) -> dict[str, dict[str, object]]:
    result: dict[str, dict[str, object]] = {}
    with duckdb.connect(database, read_only=True) as db:
        db.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        names = [name for (name,) in db.execute("SHOW TABLES").fetchall()]
        # A parent's name is a prefix of its children's, so sorting puts it before them.
        tables = sorted(name for name in names if not name.startswith(BOOKKEEPING))
        for table in tables:
            columns = hash_rows(db, table, parent_of(table, tables), copied)
            [(rows, checksum)] = db.execute(
                f"SELECT count(*), sum(_dlt_hash) FROM {quote('hashed ' + table)}"
            ).fetchall()
            result[table] = {
                "columns": [comparable(c) for c in columns],
                "rows": rows,
                "checksum": checksum,
            }
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("copied", nargs="*", help="root columns that the nested tables repeat")
    args = parser.parse_args()
    print(json.dumps(fingerprint(args.database, args.copied)))


if __name__ == "__main__":
    main()
