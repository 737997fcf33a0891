"""JSON that keeps dates, decimals and bytes, in the form of dlt's stored state.

A typed value is a string that starts with a private-use letter.
"""

import base64
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

_PLAIN_TEXT = "\uf025"
_READERS: dict[str, Callable[[str], object]] = {
    _PLAIN_TEXT: str,
    "\uf026": Decimal,
    "\uf027": lambda text: datetime.fromisoformat(text.replace("Z", "+00:00")),
    "\uf028": date.fromisoformat,
    "\uf029": UUID,
    "\uf02b": base64.b64decode,
    "\uf02d": time.fromisoformat,
}


def dumps(value: object) -> str:
    return json.dumps(_marked(value), separators=(",", ":"))


def loads(text: str | bytes) -> Any:
    return _unmarked(json.loads(text))


def _marked(value: object) -> object:
    match value:
        case str():
            return _PLAIN_TEXT + value if value[:1] in _READERS else value
        case None | int() | float():
            return value
        case Mapping() if all(isinstance(key, str) for key in value):
            return {key: _marked(item) for key, item in value.items()}
        case list() | tuple():
            return [_marked(item) for item in value]
        case Decimal():
            return f"\uf026{value}"
        case datetime():
            return "\uf027" + datetime.isoformat(value)
        case date():
            return "\uf028" + value.isoformat()
        case UUID():
            return f"\uf029{value}"
        case bytes():
            return "\uf02b" + base64.b64encode(value).decode()
        case time():
            return "\uf02d" + value.isoformat()
    raise TypeError(
        f"a {type(value).__name__} cannot be stored. State and placeholders take text, numbers, "
        "dates, times, decimals, UUIDs and bytes, in lists and in dicts with text keys"
    )


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unmarked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unmarked(item) for item in value]
    if isinstance(value, str) and value[:1] in _READERS:
        return _READERS[value[0]](value[1:])
    return value
