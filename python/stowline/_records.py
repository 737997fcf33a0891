"""Turns records into lines of JSON."""

from __future__ import annotations

import json
import marshal
import secrets
from collections.abc import Callable, Iterable, Sequence
from typing import Any, cast

from stowline._quick_json import quick_writer
from stowline._values import Simplifier, Unloadable, is_named_tuple

# Well past the program's own limit, whose message is the better one, and short of Python's.
_DEEPEST = 200
_QUICK_CREDIT = 16
_SCALARS = frozenset({str, int, float, bool, type(None)})

_Writer = Callable[[object, int], Iterable[str]]


class FieldError(Exception):
    """A value that cannot be sent, and the keys and positions that lead to it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.path: list[str | int] = []

    def place(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path[:20])
        return ascii("".join(steps).removeprefix("."))[1:-1]


class RecordEncoder:
    """Uses the standard library's C encoder, and rewrites only the records that defeat it."""

    def __init__(self) -> None:
        # Random, so that no string in the data can pass for a typed value.
        self.mark = "~" + secrets.token_urlsafe(9)
        self._simplify = Simplifier(self.mark)
        self._pieces = _json_writer(self._default)
        self._quick = quick_writer(self._simplify)
        self._quick_credit = _QUICK_CREDIT

    def encode(self, record: object) -> bytes:
        if type(record) is not dict and is_named_tuple(record):
            record = self._simplify(record)
        return self.try_encode([record]) or self._encode(self._plain(record, 0)).encode()

    def try_encode(self, records: Sequence[object]) -> bytes | None:
        """A line for each record, or None if one of them needs `encode`."""
        if self._quick and (lines := self._quick(records)):
            self._quick_credit = min(self._quick_credit + 1, _QUICK_CREDIT)
            return lines
        # Data that mostly defeats the quick writer is not worth two tries.
        self._quick_credit -= 1
        if self._quick_credit < 0:
            self._quick = None
        pieces, join = self._pieces, "".join
        try:
            lines = b"\n".join([join(pieces(record, 0)).encode() for record in records])
            return None if b"[" in lines and _holds_named_tuple(records) else lines
        except (Unloadable, TypeError, ValueError, RecursionError):
            return None

    def _encode(self, plain: object) -> str:
        return "".join(self._pieces(plain, 0))

    def _default(self, value: object) -> object:
        simpler = self._simplify(value)
        if type(simpler) is not str and _holds_named_tuple(simpler):
            raise TypeError
        return simpler

    def _plain(self, value: Any, depth: int) -> object:
        """The value in JSON's own types, or else a FieldError."""
        if depth > _DEEPEST:
            raise FieldError(f"it holds itself, or is nested more than {_DEEPEST} deep")
        if value is None or isinstance(value, str | int | float):
            return _checked(value)
        if isinstance(value, dict):
            return self._plain_fields(value, depth)
        if isinstance(value, list | tuple) and not is_named_tuple(value):
            return [self._inside(index, item, depth) for index, item in enumerate(value)]
        try:
            simpler = self._simplify(value)
        except Unloadable as error:
            raise FieldError(str(error)) from None
        return self._plain(simpler, depth + 1)

    def _plain_fields(self, fields: dict[Any, Any], depth: int) -> dict[str, object]:
        plain: dict[str, object] = {}
        for key, value in fields.items():
            name = self._name(key, depth)
            if name in plain:
                raise FieldError(f"two of its keys are both written {name!r}. Rename one")
            plain[name] = self._inside(name, value, depth)
        return plain

    def _inside(self, step: str | int, value: object, depth: int) -> object:
        try:
            return self._plain(value, depth + 1)
        except FieldError as error:
            error.path.insert(0, step)
            raise

    def _name(self, key: object, depth: int) -> str:
        try:
            plain = self._plain(key, depth + 1)
        except FieldError as error:
            raise FieldError(f"in a key, {error}") from None
        if isinstance(plain, list | dict) or isinstance(key, bytes):
            raise FieldError(f"a key of type {type(key).__name__} cannot name a column. Use text")
        text = str.__str__(plain) if isinstance(plain, str) else json.dumps(plain)
        return text[len(self.mark) + 1 :] if text.startswith(self.mark) else text


def _json_writer(default: Callable[[object], object]) -> _Writer:
    """`JSONEncoder.encode` would set up the C encoder anew for every record."""
    make = getattr(json.encoder, "c_make_encoder", None)
    if make is None:
        encoder = json.JSONEncoder(ensure_ascii=False, default=default)
        return lambda value, _depth: encoder.iterencode(value)
    # No check for cycles, no indent, no sorting and no skipping of keys; NaN is allowed.
    quote = json.encoder.encode_basestring
    return cast(_Writer, make(None, default, quote, None, ":", ",", False, False, True))


def _holds_named_tuple(value: Any) -> bool:
    """The C encoder writes one as a list, without its names, and calls no hook."""
    try:
        # The quickest proof that a value is made of plain built-in types alone.
        marshal.dumps(value)
    except ValueError:
        return _search_for_named_tuple(value)
    return False


def _search_for_named_tuple(value: Any) -> bool:
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list | tuple):
        return False
    elif type(value) is not list and is_named_tuple(value):
        return True
    for item in value:  # noqa: SIM110 (any() over a generator takes twice as long)
        if type(item) not in _SCALARS and _search_for_named_tuple(item):
            return True
    return False


def _checked(scalar: object) -> object:
    try:
        if isinstance(scalar, str):
            scalar.encode()
        elif isinstance(scalar, int):
            int.__repr__(scalar)
    except UnicodeEncodeError as error:
        raise FieldError(
            f"the text holds a lone surrogate, {error.object[error.start]!a}, which is not "
            "Unicode. Mend the text, or give it as bytes"
        ) from None
    except ValueError:
        raise FieldError("the integer has more digits than Python writes. Give bytes") from None
    return scalar
