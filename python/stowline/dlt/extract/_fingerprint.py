"""Fingerprints of the records that tie with a cursor.

They equal dlt's, so that a pipeline which dlt began does not load those records again.
"""

import base64
import dataclasses
import hashlib
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def fingerprint(identity: object) -> str:
    return _digest(_encode(identity), 9)


def is_among(identity: object, fingerprints: frozenset[str]) -> bool:
    return bool(fingerprints) and (
        fingerprint(identity) in fingerprints
        or _digest(_encode_as_before_1_29(identity), 15) in fingerprints
    )


def _digest(text: str, size: int) -> str:
    digest = hashlib.shake_128(text.encode(errors="surrogatepass")).digest(size)
    return base64.b64encode(digest).decode()


def _encoder(spell_moment: Callable[[datetime], object]) -> Callable[[object], str]:
    def plain(value: Any) -> object:
        if isinstance(value, datetime):
            return spell_moment(value)
        if isinstance(value, (date, time)):
            return value.isoformat()
        if isinstance(value, (Decimal, UUID)):
            return str(value)
        if isinstance(value, (bytes, bytearray)):
            return base64.b64encode(value).decode()
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, Mapping):
            return dict(value)
        if dataclasses.is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        for conversion in ("model_dump", "tolist"):
            if hasattr(value, conversion):
                return getattr(value, conversion)()
        raise TypeError(
            f"incremental cannot compare records that hold a {type(value).__name__}. "
            "Convert the value, or give a primary_key"
        )

    return json.JSONEncoder(
        sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=plain
    ).encode


def _microseconds(moment: datetime) -> int:
    zoned = moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    # The plain subtraction, as pendulum's own loses microseconds.
    return datetime.__sub__(zoned, _EPOCH) // timedelta(microseconds=1)


_encode = _encoder(_microseconds)
_encode_as_before_1_29 = _encoder(lambda moment: moment.isoformat().replace("+00:00", "Z"))
