"""`dlt.sources.incremental`: what a resource declares, and what it reads while it runs."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from stowline.dlt._unsupported import (
    RefusesTheRest,
    UnsupportedError,
    refuse_arguments,
    refuse_real_dlt,
    refusing_getattr,
)

__getattr__ = refusing_getattr(__name__)

TCursorValue = TypeVar("TCursorValue")

_BY_NAME = {"min": min, "max": max}
_CHOICES = {
    "row_order": (None, "asc", "desc"),
    "on_cursor_value_missing": ("raise", "include", "exclude"),
    "range_start": ("closed", "open"),
    "range_end": ("closed", "open"),
}


class Incremental(RefusesTheRest, Generic[TCursorValue]):
    """Lets through the records that earlier runs have not loaded.

    `start_value` is where this run starts, and `last_value` follows the records as they pass.
    """

    EMPTY: ClassVar["Incremental[Any]"]
    """Removes a resource's cursor, when given to `apply_hints`."""

    def __init__(
        self,
        cursor_path: str | None = None,
        initial_value: TCursorValue | None = None,
        last_value_func: Callable[[Sequence[Any]], Any] | str = max,
        primary_key: str | Sequence[str] | None = None,
        end_value: TCursorValue | None = None,
        row_order: str | None = None,
        allow_external_schedulers: bool | None = None,
        on_cursor_value_missing: str = "raise",
        lag: float | None = None,
        range_start: str = "closed",
        range_end: str = "open",
    ) -> None:
        refuse_arguments("incremental", {"allow_external_schedulers": allow_external_schedulers})
        refuse_real_dlt(cursor_path, initial_value, primary_key, end_value, lag)
        if cursor_path and re.search(r"""[][*'"|()]|\.\.""", cursor_path) and cursor_path != "$":
            raise UnsupportedError(
                f"the JSONPath `{cursor_path}` as cursor_path", "Name a field, or a dotted path"
            )
        if callable(primary_key):
            raise UnsupportedError("a function as the `primary_key` of incremental")
        if not callable(last_value_func) and last_value_func not in ("min", "max"):
            raise ValueError(f"last_value_func is min, max or a function, not {last_value_func!r}")
        self.cursor_path = cursor_path
        self.initial_value = initial_value
        self.last_value_func: Callable[[Sequence[Any]], Any] = (
            last_value_func if callable(last_value_func) else _BY_NAME[last_value_func]
        )
        self.primary_key = primary_key
        self.end_value = end_value
        self.row_order = row_order
        self.on_cursor_value_missing = on_cursor_value_missing
        self.lag = lag
        self.range_start = range_start
        self.range_end = range_end
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} is one of {choices}, not {getattr(self, name)!r}")
        self.start_value = initial_value
        self.last_value = initial_value
        self.start_out_of_range = False
        self.end_out_of_range = False

    def merge(self, other: "Incremental[TCursorValue]") -> "Incremental[TCursorValue]":
        """A copy, with the arguments of `other` that are not the defaults."""
        merged = copy.copy(self)
        unset = vars(Incremental())
        vars(merged).update({k: v for k, v in vars(other).items() if v != unset.get(k)})
        return merged

    def __repr__(self) -> str:
        return f"<incremental {self.cursor_path}: last_value={self.last_value!r}>"


Incremental.EMPTY = Incremental()

TIncrementalConfig = Incremental[Any] | Mapping[str, Any]
