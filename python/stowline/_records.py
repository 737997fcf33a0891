"""Turns records into lines of JSON."""

from __future__ import annotations

import json
import marshal
import secrets
from typing import Any

from stowline._values import Simplifier, Unloadable, is_named_tuple

# Well past the program's own limit, whose message is the better one, and short of Python's.
_DEEPEST = 200
_SCALARS = frozenset({str, int, float, bool, type(None)})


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
        self._encode = json.JSONEncoder(
            ensure_ascii=False,
            check_circular=False,
            separators=(",", ":"),
            default=self._default,
        ).encode

    def encode(self, record: object) -> bytes:
        try:
            line = self._encode(record).encode()
            if b"[" not in line or not _holds_named_tuple(record):
                return line
        except (Unloadable, TypeError, ValueError, RecursionError):
            pass
        return self._encode(self._plain(record, 0)).encode()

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
        text: str = json.loads(self._encode(plain)) if isinstance(plain, str) else json.dumps(plain)
        return text[len(self.mark) + 1 :] if text.startswith(self.mark) else text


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
        json.dumps(scalar, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:
        raise FieldError(
            f"the text holds a lone surrogate, {error.object[error.start]!a}, which is not "
            "Unicode. Mend the text, or give it as bytes"
        ) from None
    except ValueError:
        raise FieldError("the integer has more digits than Python writes. Give bytes") from None
    return scalar
