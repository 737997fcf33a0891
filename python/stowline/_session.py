"""One load, sent to the program through the pipe that docs/pipe.md describes."""

from __future__ import annotations

import json
import logging
import os
import struct
from collections.abc import Iterator, Mapping
from types import TracebackType
from typing import Any

from stowline._arrow import ipc_streams, is_arrow
from stowline._child import Child
from stowline._options import RUN_OPTIONS, argument, flags, options_json
from stowline._records import FieldError, RecordEncoder
from stowline._result import LoadResult
from stowline._typed_text import reader_for
from stowline._values import is_named_tuple
from stowline.errors import DataError, ProgramError, UsageError

_FRAME_BYTES = 1 << 20
_LARGEST_PAYLOAD = 1 << 30
# Over all tables, so that a load of many does not hold a frame for each.
_MOST_BUFFERED_BYTES = 16 << 20

_log = logging.getLogger("stowline")


class Session:
    """A load of any number of tables, which writes nothing unless `commit` is reached.

    Use it in a `with` block, and from one thread at a time.
    """

    def __init__(self, into: str | os.PathLike[str], **run_options: object) -> None:
        words = ["stream", f"--into={argument('into', into)}", *flags(run_options, RUN_OPTIONS)]
        self._encoder = RecordEncoder()
        self._tables: list[Table] = []
        self._buffered = 0
        self._child = Child(words)
        self._is_open = True
        self._write(b"O", json.dumps({"version": 1, "type_mark": self._encoder.mark}).encode())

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
        self._write(b"T", options_json({"name": name, "options": options}))
        try:
            answer = self._child.read_answer()
        except BaseException:
            self.abort()
            raise
        self._tables.append(Table(self, name, answer))
        return self._tables[-1]

    def commit(self) -> LoadResult:
        for table in self._tables:
            table._flush()
        self._write(b"C")
        self._is_open = False
        try:
            result = LoadResult(json.loads(self._child.finish()))
        except ProgramError as error:
            raise ProgramError(
                f"{error}. The commit had been asked for, so the load landed whole or not at "
                "all: `stowline status` tells which",
                returncode=error.returncode,
            ) from None
        except (KeyboardInterrupt, SystemExit):
            self.abort()
            self._say_how_it_ended()
            raise
        finally:
            self.abort()
        for warning in result.warnings:
            _log.warning("%s", warning)
        return result

    def abort(self) -> None:
        """Ends the load with nothing written. After `commit` it does nothing."""
        self._is_open = False
        self._child.stop()

    def _say_how_it_ended(self) -> None:
        report = self._child.report()
        if report is None:
            _log.warning("the commit was interrupted; `stowline status` tells whether it landed")
        elif "error" in report:
            _log.warning("%s", report["error"]["message"])
        elif report["status"] == "loaded":
            _log.warning("the interruption came too late: load %s has landed", report["load_id"])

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


class Table:
    """A root table of a load. `cursor` is its stored incremental cursor, or None."""

    def __init__(self, session: Session, name: str, answer: dict[str, Any]) -> None:
        self.name = name
        self.already_applied: bool = answer["already_applied"]
        cursor = answer["cursor"]
        self.cursor: Any = reader_for(cursor["type"])(cursor["value"]) if cursor else None
        self.records_sent = 0
        # Otherwise a record that is no object gets the field name `value`.
        self.takes_objects_only = False
        self._session = session
        self._encode = session._encoder.encode
        self._number = struct.pack("<I", answer["table"])
        self._lines: list[bytes] = []
        self._buffered = 0

    def send(self, item: Any) -> None:
        """Takes a record, a page of records, or an Arrow object, as it is at this moment."""
        if self.already_applied:
            return
        if type(item) is dict:
            self._add(item)
        elif (
            isinstance(item, list | tuple | Iterator)
            and not is_arrow(item)
            and not is_named_tuple(item)
        ):
            for record in item:
                if type(record) is not dict and is_arrow(record):
                    self._send_arrow(record)
                else:
                    self._add(record)
        elif is_arrow(item):
            self._send_arrow(item)
        else:
            self._add(item)

    def set_placeholders(self, values: Mapping[str, object]) -> None:
        """Gives `extra_placeholders` the values that were not known when the table was opened."""
        self._session._write(b"P", self._number, options_json(values))

    def _add(self, record: object) -> None:
        try:
            line = self._encode(record)
        except FieldError as error:
            field = f"field {error.place()}: " if error.path else ""
            raise self._refusal(f"{field}{error}") from None
        if not line.startswith(b"{"):
            if self.takes_objects_only:
                raise self._refusal(
                    f"a value of type {type(record).__name__} is no record. "
                    "Give dicts, dataclasses, named tuples or models, singly or in lists"
                )
            line = b'{"value":%b}' % line
        if len(line) > _LARGEST_PAYLOAD - 2 * _FRAME_BYTES:
            raise self._refusal("it is far above the limit of 128 MiB. Send its parts as records")
        self.records_sent += 1
        self._lines.append(line)
        self._buffered += len(line)
        self._session._buffered += len(line)
        if self._buffered >= _FRAME_BYTES:
            self._flush()
        elif self._session._buffered >= _MOST_BUFFERED_BYTES:
            max(self._session._tables, key=lambda table: table._buffered)._flush()

    def _send_arrow(self, source: object) -> None:
        self._flush()
        for rows, stream in ipc_streams(source):
            if len(stream) > _LARGEST_PAYLOAD - len(self._number):
                raise self._refusal("this row or one near it is far above the limit of 128 MiB")
            self._session._write(b"A", self._number, stream)
            self.records_sent += rows

    def _flush(self) -> None:
        if self._lines:
            lines, self._lines = self._lines, []
            self._session._buffered -= self._buffered
            self._buffered = 0
            self._session._write(b"J", self._number, b"\n".join([*lines, b""]))

    def _refusal(self, reason: str) -> DataError:
        number = self.records_sent + 1
        return DataError(f"table {self.name}, record {number}: {reason}", record=number)
