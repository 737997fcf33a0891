"""Runs the program beside a test, so that the test can interrupt it or race with it."""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness.warehouse import TIMEOUT_SECONDS, Result, Warehouse

FED_RECORDS = 2_000


class Background:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def feed(self) -> None:
        """Writes more than a pipe holds, so that on return the program is known to be reading."""
        assert self.process.stdin
        for number in range(FED_RECORDS):
            self.process.stdin.write(json.dumps({"id": number, "padding": "x" * 600}) + "\n")
        self.process.stdin.flush()

    def end_input(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        # Otherwise `communicate` would flush the closed pipe.
        self.process.stdin = None

    def ends_within(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        return self.process.returncode is not None

    def finish(self) -> Result:
        """Ends the input, and waits for the program."""
        stdout, stderr = self.process.communicate(timeout=TIMEOUT_SECONDS)
        return Result(self.process.returncode, stdout, stderr)


@contextlib.contextmanager
def start(warehouse: Warehouse, *arguments: str | Path) -> Iterator[Background]:
    """The program, with its standard input open. It does not outlive the block."""
    with subprocess.Popen(
        [warehouse.program, *arguments],
        cwd=warehouse.folder,
        env=warehouse.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            yield Background(process)
        finally:
            process.kill()
