"""Run SQL on a DuckDB database: the process in which a baseline is measured."""

import argparse
from pathlib import Path

import duckdb


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("sql", type=Path)
    args = parser.parse_args()
    # Closing checkpoints the database, so the time covers a finished file.
    with duckdb.connect(args.database) as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(args.sql.read_text(encoding="utf-8"))


if __name__ == "__main__":
    main()
