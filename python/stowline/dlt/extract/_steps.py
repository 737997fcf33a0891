"""The steps of a resource. Each is given the step after it, and returns its own entrance."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stowline.dlt.extract._items import Push, resolving, row_count

Step = Callable[[Push], Push]
ItemFunction = Callable[..., Any]


def map_step(function: ItemFunction) -> Step:
    call = _taking_meta(function)

    def step(downstream: Push) -> Push:
        resolve = resolving(downstream)

        def push(item: Any, meta: Any) -> None:
            if isinstance(item, list):
                downstream([call(record, meta) for record in item], meta)
            else:
                resolve(call(item, meta), meta)

        return push

    return step


def yield_map_step(function: ItemFunction) -> Step:
    call = _taking_meta(function)

    def step(downstream: Push) -> Push:
        resolve = resolving(downstream)

        def push(item: Any, meta: Any) -> None:
            for record in item if isinstance(item, list) else [item]:
                resolve(iter(call(record, meta)), meta)

        return push

    return step


def filter_step(function: ItemFunction) -> Step:
    call = _taking_meta(function)

    def step(downstream: Push) -> Push:
        def push(item: Any, meta: Any) -> None:
            if not isinstance(item, list):
                if call(item, meta):
                    downstream(item, meta)
            elif (kept := [record for record in item if call(record, meta)]) or not item:
                downstream(kept, meta)

        return push

    return step


@dataclass(frozen=True)
class Limit:
    max_items: int | None
    max_time: float | None
    count_rows: bool

    def step(self, downstream: Push, stop: Callable[[], None]) -> Push:
        """Passes whole items, up to and including the one that reaches the limit."""
        started = time.monotonic()
        count = 0
        is_reached = self.max_items == 0

        def push(item: Any, meta: Any) -> None:
            nonlocal count, is_reached
            if not is_reached:
                count += row_count(item) if self.count_rows else 1
                is_late = bool(self.max_time and time.monotonic() - started > self.max_time)
                is_reached = is_late or (self.max_items is not None and 0 < self.max_items <= count)
                downstream(item, meta)
            if is_reached:
                stop()

        return push


def _taking_meta(function: ItemFunction) -> Callable[[Any, Any], Any]:
    """A step's function may take the item's mark as its second parameter."""
    if not callable(function):
        raise TypeError(f"a step must be a function, not {type(function).__name__}")
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        parameters = []
    for second in parameters[1:2]:
        is_wanted = second.name == "meta" or second.default is second.empty
        if is_wanted and second.kind in (second.POSITIONAL_ONLY, second.POSITIONAL_OR_KEYWORD):
            return function
    return lambda item, meta: function(item)
