"""Names for annotations."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, TypeAlias

from stowline.dlt._unsupported import refusing_getattr

TDataItem: TypeAlias = Any
TDataItems: TypeAlias = Any
TColumnNames: TypeAlias = str | Sequence[str]
TAnyDateTime: TypeAlias = datetime | date | str
DictStrAny: TypeAlias = dict[str, Any]
StrAny: TypeAlias = Mapping[str, Any]

__getattr__ = refusing_getattr(__name__)
