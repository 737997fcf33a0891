"""Load five days of orders, replace two of them, and count each day's rows before and after.

Run it with `make demo`.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# Paths are relative to the project, so that the printed commands can be pasted into a shell there.
PROJECT = Path(__file__).resolve().parent.parent
STOWLINE = "build/bin/stowline"
FOLDER = "build/demo"
WAREHOUSE = f"{FOLDER}/shop.duckdb"

ROWS_BY_DAY = """
  PIVOT (          SELECT event_day, 'orders' AS kind FROM orders
         UNION ALL SELECT event_day, 'lines'   FROM orders__lines
         UNION ALL SELECT event_day, 'parts'   FROM orders__lines__parts
         UNION ALL SELECT event_day, 'serials' FROM orders__lines__parts__serials)
  ON kind IN ('orders', 'lines', 'parts', 'serials') USING count(*)
  ORDER BY event_day"""


def explain(text: str) -> None:
    print(f"\n# {text}", flush=True)


def for_shell(word: str) -> str:
    # shlex would spell each of the SQL's single quotes with five characters.
    return f'"{word}"' if word == ROWS_BY_DAY else shlex.quote(word)


def run(*command: str) -> None:
    print("$", *map(for_shell, command), flush=True)
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(f"The demo stopped: {command[0]} ended with status {status}.")


def generate(file: str, options: str) -> None:
    run("python3", "bench/orders.py", file, *options.split())


def load(file: str) -> None:
    target = ("--into", WAREHOUSE, "--table", "orders")
    run(STOWLINE, "load", file, *target, "--replace-partitions", "event_day")


def main() -> None:
    os.chdir(PROJECT)
    shutil.rmtree(FOLDER, ignore_errors=True)
    # Stowline's default work folder is under this one, so the demo leaves the user's home alone.
    os.environ["XDG_STATE_HOME"] = str(PROJECT / FOLDER / "state")
    five_days, two_days = f"{FOLDER}/five-days.jsonl", f"{FOLDER}/two-days.jsonl"

    explain("Five days of orders. An order has lines, a line has parts, a part has serials.")
    generate(five_days, "--first-day 2026-10-01 --days 5 --per-day 1000")
    load(five_days)

    explain("Before: the rows of each day in the four tables.")
    run(STOWLINE, "query", WAREHOUSE, ROWS_BY_DAY)

    explain("October 2 and 3 arrive again, with fewer orders of one line each.")
    generate(two_days, "--first-day 2026-10-02 --days 2 --per-day 400 --max-lines 1 --seed 2")
    load(two_days)

    explain("After: those two days are replaced in every table, and the other three are untouched.")
    run(STOWLINE, "query", WAREHOUSE, ROWS_BY_DAY)


if __name__ == "__main__":
    main()
