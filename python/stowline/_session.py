"""One load, sent to the program through the pipe that docs/pipe.md describes."""

from __future__ import annotations

import json
import logging
import os
import struct
from collections.abc import Mapping
from types import TracebackType
from typing import Any

from stowline._address import handed_over
from stowline._child import Child
from stowline._options import RUN_OPTIONS, flags, options_json
from stowline._result import LoadResult
from stowline._table import Outbox, Table
from stowline.errors import ProgramError, UsageError

_log = logging.getLogger("stowline")


class Session:
    """A load of any number of tables, which writes nothing unless `commit` is reached.

    Use it in a `with` block, and from one thread at a time.
    """

    def __init__(self, into: str | os.PathLike[str], **run_options: object) -> None:
        address, variables = handed_over(into)
        words = ["stream", f"--into={address}", *flags(run_options, RUN_OPTIONS)]
        self._outbox = Outbox(self._write)
        self._child = Child(words, variables)
        self._is_open = True
        self._write(
            b"O", json.dumps({"version": 2, "type_mark": self._outbox.encoder.mark}).encode()
        )

    def __enter__(self) -> Session:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.abort()

    def open_table(self, name: str, options: Mapping[str, object]) -> Table:
        """Adds a root table, with the options that it would have in a pipeline file."""
        answer = self._ask(b"T", options_json({"name": name, "options": options}))
        self._outbox.tables.append(Table(self._outbox, name, answer))
        return self._outbox.tables[-1]

    def read_state(self, pipeline: str, key: str) -> tuple[str | None, str | None]:
        """A pipeline's stored state, and the one that dlt left if it never had another."""
        answer = self._ask(b"S", options_json({"pipeline": pipeline, "key": key}))
        return answer["state"], answer["left_by_dlt"]

    def replace_state(self, text: str) -> None:
        """The load then commits only if the stored state is still the one that was read."""
        self._write(b"U", text.encode())

    def commit(self) -> LoadResult:
        for table in self._outbox.tables:
            table._flush()
        self._write(b"C")
        self._is_open = False
        return result_of_commit(self._child)

    def abort(self) -> None:
        """Ends the load with nothing written. After `commit` it does nothing."""
        self._is_open = False
        self._child.stop()

    def _ask(self, letter: bytes, payload: bytes) -> Any:
        self._write(letter, payload)
        try:
            return self._child.read_answer()
        except BaseException:
            self.abort()
            raise

    def _write(self, letter: bytes, *parts: bytes | memoryview) -> None:
        if not self._is_open:
            raise UsageError("this load has ended; start a new one")
        try:
            self._child.write(letter + struct.pack("<I", sum(map(len, parts))))
            for part in parts:
                self._child.write(part)
        except BaseException:
            # Half a frame may be in the pipe, and nothing can follow that.
            self.abort()
            raise


def result_of_commit(child: Child) -> LoadResult:
    """Waits for the end of a program that has all it needs to commit."""
    try:
        result = LoadResult(json.loads(child.run()))
    except ProgramError as error:
        raise ProgramError(
            f"{error}. The commit had been asked for, so the load landed whole or not at "
            "all: `stowline status` tells which",
            returncode=error.returncode,
        ) from None
    except (KeyboardInterrupt, SystemExit):
        say_how_it_ended(child)
        raise
    for warning in result.warnings:
        _log.warning("%s", warning)
    return result


def say_how_it_ended(child: Child) -> None:
    """For a program that was stopped while it may have been committing."""
    report = child.report()
    if report is None:
        _log.warning("the commit was interrupted; `stowline status` tells whether it landed")
    elif "error" in report:
        _log.warning("%s", report["error"]["message"])
    elif report["status"] == "loaded":
        _log.warning("the interruption came too late: load %s has landed", report["load_id"])
