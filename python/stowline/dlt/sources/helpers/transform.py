"""Ready-made steps for `add_map` and `add_filter`."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from stowline.dlt._unsupported import refusing_getattr

__all__ = ["propagate_to_nested", "skip_first", "take_first"]
__getattr__ = refusing_getattr(__name__)

_CONTAINERS = (dict, list, tuple)


def take_first(max_items: int) -> Callable[[Any], bool]:
    """A filter that keeps the first records."""
    seen = itertools.count()
    return lambda record: next(seen) < max_items


def skip_first(max_items: int) -> Callable[[Any], bool]:
    """A filter that drops the first records."""
    seen = itertools.count()
    return lambda record: next(seen) >= max_items


def propagate_to_nested(
    keys: str | Sequence[str], max_nesting: int | None = None
) -> Callable[[Any], Any]:
    """A map that copies a record's `keys` into the objects in its lists, `max_nesting` lists deep.

    An object that has another value for such a key is refused, where dlt would overwrite it.
    The record itself is left as it was, since records may share their lists.
    """
    names = [keys] if isinstance(keys, str) else list(keys)
    levels = math.inf if max_nesting is None else max_nesting

    def propagate(record: Any) -> Any:
        if not isinstance(record, dict):
            return record
        values = {name: record[name] for name in names if name in record}
        return _with_filled_lists(record, values, levels) if values and levels > 0 else record

    return propagate


def _with_filled_lists(
    fields: dict[str, Any], values: dict[str, Any], levels: float
) -> dict[str, Any]:
    filled = fields.copy()
    if levels > 0:
        for name, value in fields.items():
            if isinstance(value, _CONTAINERS):
                if isinstance(value, dict):
                    filled[name] = _with_filled_lists(value, values, levels)
                else:
                    filled[name] = _filled_list(name, value, values, levels - 1)
    return filled


def _filled_list(
    name: str, elements: Sequence[Any], values: dict[str, Any], levels: float
) -> list[Any]:
    filled = []
    for element in elements:
        if isinstance(element, dict):
            element = _with_filled_lists(element, values, levels)
            for key, value in values.items():
                if (own := element.get(key)) is not None and own != value:
                    raise ValueError(
                        f"propagate_to_nested would overwrite {key} = {own!r} in an element of "
                        f"{name} with {value!r}. Rename or remove that field in an earlier step"
                    )
                element[key] = value
        elif levels > 0 and isinstance(element, (list, tuple)):
            element = _filled_list(name, element, values, levels - 1)
        filled.append(element)
    return filled
