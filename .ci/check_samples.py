"""Load the public sample files under `--compat dlt`, and compare the counts with dlt's."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import duckdb

ROOT_TABLE = "sample"


class Counts(NamedTuple):
    records: int
    tables: int
    rows: int


class Sample(NamedTuple):
    file: str
    options: list[str]
    expected: Counts


# The counts are what dlt 1.26 makes, as listed in the README beside the samples.
SAMPLES = [
    Sample("worldcup-2018.json", ["--records-path", "matches"], Counts(64, 7, 507)),
    Sample("fhir-patients.ndjson", [], Counts(13, 17, 463)),
]


def rows_by_table(database: Path) -> dict[str, int]:
    with duckdb.connect(database, read_only=True) as db:
        return {
            table: db.table(table).shape[0]
            for (table,) in db.execute("SHOW TABLES").fetchall()
            if not table.startswith(("_dlt", "_stowline"))
        }


def find_fault(cli: Path, samples: Path, sample: Sample) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "warehouse.duckdb")
        command = [str(cli.resolve()), "load", str(samples / sample.file), *sample.options]
        command += ["--into", str(database), "--table", ROOT_TABLE, "--compat", "dlt"]
        command += ["--work-dir", str(Path(scratch, "work"))]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return f"exit status {done.returncode}: {done.stderr.strip()}"
        rows = rows_by_table(database)
    found = Counts(rows.get(ROOT_TABLE, 0), len(rows), sum(rows.values()))
    if found != sample.expected:
        return f"expected {sample.expected}, found {found}: {rows}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True, help="the stowline program")
    parser.add_argument("samples", type=Path, help="the folder that holds the sample files")
    args = parser.parse_args()
    status = 0
    for sample in SAMPLES:
        if fault := find_fault(args.cli, args.samples, sample):
            print(f"FAIL {sample.file}: {fault}")
            status = 1
        else:
            print(f"ok   {sample.file}: {sample.expected}")
    return status


if __name__ == "__main__":
    sys.exit(main())
