"""Reads the values that the program prints: cursors, and the cells of a query's rows."""

from __future__ import annotations

import datetime as dt
import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

_FRACTION = re.compile(r"\.(\d+)")


def _iso(parse: Callable[[str], object]) -> Callable[[str], object]:
    def read(text: str) -> object:
        try:
            # Python 3.10 reads only fractions of three or six digits.
            return parse(_FRACTION.sub(lambda digits: f".{digits[1]:0<6.6}", text))
        except ValueError:
            # A warehouse holds days that Python does not, such as `infinity`.
            return text

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    "bigint": int,
    "double": float,
    "decimal": Decimal,
    "bool": lambda text: text == "true",
    "date": _iso(dt.date.fromisoformat),
    "time": _iso(dt.time.fromisoformat),
    "timestamp": _iso(dt.datetime.fromisoformat),
    "binary": bytes.fromhex,
    "json": json.loads,
}


def reader_for(type_name: str) -> Callable[[str], Any]:
    return _READERS.get(type_name, str)
