"""Run a command, and measure its time and the memory of its whole process tree."""

import os
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# A sample walks the processes' page tables, so frequent ones would slow what they measure.
SAMPLE_SECONDS = 0.25


class CommandError(Exception):
    """A command failed. The message holds its output."""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Usage:
    log = folder / "output.log"
    with log.open("wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            # DuckDB casts a zoneless timestamp through the machine's zone.
            env={**os.environ, "TZ": "UTC", **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        sampler = _TreeSampler(process.pid)
        sampler.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        sampler.stop()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        said = log.read_text(errors="replace")
        raise CommandError(f"{' '.join(command)} ended with status {process.returncode}:\n{said}")
    # The kernel knows the exact peak of the largest process, but not of several together.
    peak_bytes = max(usage.ru_maxrss * 1024, sampler.peak_bytes)
    return Usage(seconds, usage.ru_utime + usage.ru_stime, peak_bytes)


class _TreeSampler(threading.Thread):
    def __init__(self, root: int) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0
        self._root = root
        self._ended = threading.Event()

    def run(self) -> None:
        while not self._ended.wait(SAMPLE_SECONDS):
            if len(tree := _tree(self._root)) > 1:
                self.peak_bytes = max(self.peak_bytes, sum(map(_proportional_bytes, tree)))

    def stop(self) -> None:
        self._ended.set()
        self.join()


def _read(pid: int, name: str) -> bytes:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:
        # The process has ended since it was listed.
        return b""


def _tree(root: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for pid in (int(path.name) for path in Path("/proc").iterdir() if path.name.isdigit()):
        if fields := _read(pid, "stat").rpartition(b")")[2].split():
            children.setdefault(int(fields[1]), []).append(pid)
    tree = [root]
    for pid in tree:
        tree += children.get(pid, [])
    return tree


def _proportional_bytes(pid: int) -> int:
    """Resident memory, with the pages that forked workers share divided among them."""
    lines = _read(pid, "smaps_rollup").splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(b"Pss:"))
