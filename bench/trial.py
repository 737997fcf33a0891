"""One measured run of one contender, in a process and a folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contenders import DATABASE, Contender
from workloads import Workload

# What fingerprint.py prints: for each table, its columns, rows and checksum.
Tables = dict[str, dict[str, Any]]

RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class TrialError(Exception):
    """The contender failed, or left no tables that can be read."""


@dataclass(frozen=True)
class Trial:
    seconds: float
    peak_rss_bytes: int
    file_bytes: int
    tables: Tables


def run_trial(workload: Workload, contender: Contender, scratch: Path) -> Trial:
    with tempfile.TemporaryDirectory(dir=scratch, prefix="trial-") as name:
        folder = Path(name)
        (folder / workload.input_name).symlink_to(workload.input.resolve())
        seconds, peak_rss_bytes = _measure(contender, folder)
        # The pattern takes in a write-ahead log that was left behind.
        file_bytes = sum(path.stat().st_size for path in folder.glob(DATABASE + "*"))
        return Trial(seconds, peak_rss_bytes, file_bytes, _read_tables(contender, folder))


def _measure(contender: Contender, folder: Path) -> tuple[float, int]:
    log = folder / "output.log"
    with log.open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            contender.command,
            cwd=folder,
            # DuckDB casts a zoneless timestamp through the machine's zone.
            env={**os.environ, "TZ": "UTC"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        said = log.read_text(errors="replace")
        raise TrialError(f"{contender.name} ended with status {process.returncode}:\n{said}")
    return seconds, usage.ru_maxrss * RSS_UNIT_BYTES


def _read_tables(contender: Contender, folder: Path) -> Tables:
    # On Linux a child's peak RSS starts from its parent's. Opening the database in this process
    # would therefore raise the figure of every later trial.
    script = Path(__file__).with_name("fingerprint.py")
    command = [sys.executable, str(script), str(folder / DATABASE), *contender.copied_columns]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise TrialError(f"the output of {contender.name} cannot be read:\n{done.stderr}")
    tables: Tables = json.loads(done.stdout)
    if not any(table["rows"] for table in tables.values()):
        raise TrialError(f"{contender.name} loaded no rows")
    return tables
