"""One table of a load: gathers its records into frames."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from stowline._arrow import ipc_streams, is_arrow
from stowline._options import options_json
from stowline._records import FieldError, RecordEncoder
from stowline._typed_text import reader_for
from stowline._values import is_named_tuple
from stowline.errors import DataError

_FRAME_BYTES = 1 << 20
_LARGEST_PAYLOAD = 1 << 30
_LARGEST_LINES = _LARGEST_PAYLOAD - 2 * _FRAME_BYTES
_RECORDS_AT_ONCE = 128
# Over all tables, so that a load of many does not hold a frame for each.
_MOST_BUFFERED_BYTES = 16 << 20


class Outbox:
    """What the tables of one load share. `write` sends a frame: its letter, and then its parts."""

    def __init__(self, write: Callable[..., None]) -> None:
        self.write = write
        self.encoder = RecordEncoder()
        self.tables: list[Table] = []
        self.buffered = 0


class Table:
    """A root table of a load. `cursor` is its stored incremental cursor, or None."""

    def __init__(self, outbox: Outbox, name: str, answer: dict[str, Any]) -> None:
        self.name = name
        self.already_applied: bool = answer["already_applied"]
        cursor = answer["cursor"]
        self.cursor: Any = reader_for(cursor["type"])(cursor["value"]) if cursor else None
        self.records_sent = 0
        # Otherwise a record that is no object gets the field name `value`.
        self.takes_objects_only = False
        self._hides_fields: bool = answer.get("hides_fields", False)
        self._outbox = outbox
        self._encoder = outbox.encoder
        self._number = struct.pack("<I", answer["table"])
        self._lines: list[bytes] = []
        self._buffered = 0

    def send(self, item: Any) -> None:
        """Takes a record, a page of records, or an Arrow object, as it is at this moment."""
        if self.already_applied:
            return
        if type(item) is dict:
            self._add(item)
        elif is_arrow(item):
            self._send_arrow(item)
        elif isinstance(item, list):
            for start in range(0, len(item), _RECORDS_AT_ONCE):
                self._add_together(item[start : start + _RECORDS_AT_ONCE])
        elif isinstance(item, tuple | Iterator) and not is_named_tuple(item):
            self._add_in_turn(item)
        else:
            self._add(item)

    def set_placeholders(self, values: Mapping[str, object]) -> None:
        """Gives `extra_placeholders` the values that were not known when the table was opened."""
        self._outbox.write(b"P", self._number, options_json(values))

    def _add_together(self, records: list[object]) -> None:
        are_dicts = set(map(type, records)) == {dict}
        lines = self._encoder.try_encode(records) if are_dicts else None
        if lines is None or len(lines) > _LARGEST_LINES:
            self._add_in_turn(records)
        else:
            self._buffer(lines, len(records))

    def _add_in_turn(self, records: Iterable[object]) -> None:
        for record in records:
            if type(record) is not dict and is_arrow(record):
                self._send_arrow(record)
            else:
                self._add(record)

    def _add(self, record: object) -> None:
        try:
            line = self._encoder.encode(record)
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
        if len(line) > _LARGEST_LINES:
            raise self._refusal("it is far above the limit of 128 MiB. Send its parts as records")
        self._buffer(line, 1)

    def _buffer(self, lines: bytes, count: int) -> None:
        self.records_sent += count
        self._lines.append(lines)
        self._buffered += len(lines)
        self._outbox.buffered += len(lines)
        if self._buffered >= _FRAME_BYTES:
            self._flush()
        elif self._outbox.buffered >= _MOST_BUFFERED_BYTES:
            max(self._outbox.tables, key=lambda table: table._buffered)._flush()

    def _send_arrow(self, source: object) -> None:
        self._flush()
        for rows, stream in ipc_streams(source, hides_fields=self._hides_fields):
            if len(stream) > _LARGEST_PAYLOAD - len(self._number):
                raise self._refusal("this row or one near it is far above the limit of 128 MiB")
            self._outbox.write(b"A", self._number, stream)
            self.records_sent += rows

    def _flush(self) -> None:
        if self._lines:
            lines, self._lines = self._lines, []
            self._outbox.buffered -= self._buffered
            self._buffered = 0
            self._outbox.write(b"J", self._number, b"\n".join([*lines, b""]))

    def _refusal(self, reason: str) -> DataError:
        number = self.records_sent + 1
        return DataError(f"table {self.name}, record {number}: {reason}", record=number)
