"""The loaders that the benchmark can run, each as a command line."""

import sys
from dataclasses import dataclass
from pathlib import Path

# Every command runs in a folder of its own, and leaves its tables in this file there.
DATABASE = "warehouse.duckdb"


@dataclass(frozen=True)
class Contender:
    name: str
    command: tuple[str, ...]
    # Root columns that this contender repeats in nested tables, where the others do not.
    copied_columns: tuple[str, ...] = ()


def hand_written_sql(sql: Path) -> Contender:
    runner = Path(__file__).resolve().with_name("run_sql.py")
    return Contender("DuckDB SQL", (sys.executable, str(runner), str(sql.resolve()), DATABASE))


def stowline_append(cli: Path, input_name: str) -> Contender:
    return Contender("stowline append", _stowline_load(cli, input_name))


def stowline_replace_partitions(cli: Path, input_name: str, column: str) -> Contender:
    command = (*_stowline_load(cli, input_name), "--replace-partitions", column)
    return Contender("stowline replace-partitions", command, copied_columns=(column,))


def _stowline_load(cli: Path, input_name: str) -> tuple[str, ...]:
    return (str(cli.resolve()), "load", input_name, "--into", DATABASE, "--work-dir", "work")
