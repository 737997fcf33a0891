"""What a resource may yield, and how it becomes records or pages of them."""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sized
from dataclasses import dataclass
from functools import cache
from typing import Any

from stowline._arrow import is_arrow
from stowline.dlt._unsupported import refuse_real_dlt

# Takes a record, a page or a frame, with its mark or None.
Push = Callable[[Any, Any], None]


@dataclass(frozen=True)
class TableMark:
    """Where an item goes, and perhaps hints for its resource or for that table alone."""

    table_name: str | None = None
    hints: dict[str, Any] | None = None


class MarkedItem:
    """No dataclass: inside a page, where a mark means nothing, one would load as a record."""

    def __init__(self, meta: TableMark, data: Any) -> None:
        self.meta = meta
        self.data = data


def row_count(item: Any) -> int:
    """As in dlt, a frame that does not know its length, such as a lazy one, counts as one row."""
    if isinstance(item, list):
        return sum(map(row_count, item)) if item and is_arrow(item[0]) else len(item)
    return len(item) if is_arrow(item) and isinstance(item, Sized) else 1


def resolving(downstream: Push) -> Push:
    """Unwraps marks, generators, deferred calls and coroutines, and drops None."""

    def push(item: Any, meta: Any) -> None:
        if type(item) is not dict:
            refuse_real_dlt(item)
        if isinstance(item, (dict, list)):
            downstream(item, meta)
        elif isinstance(item, MarkedItem):
            push(item.data, item.meta)
        elif isinstance(item, (Iterator, AsyncIterator)):
            for each in iterate(item):
                push(each, meta)
        elif inspect.isawaitable(item):
            push(_wait_for(item), meta)
        elif callable(item):
            push(item(), meta)
        elif item is not None:
            downstream(item, meta)

    return push


def iterate(data: Any) -> Iterator[Any]:
    return _iterate_async(aiter(data)) if hasattr(data, "__aiter__") else iter(data)


def _iterate_async(items: AsyncIterator[Any]) -> Iterator[Any]:
    end = object()
    try:
        while (item := _wait_for(anext(items, end))) is not end:
            yield item
    finally:
        if inspect.isasyncgen(items):
            _wait_for(items.aclose())


def _wait_for(awaitable: Awaitable[Any]) -> Any:
    async def result() -> Any:
        return await awaitable

    return asyncio.run_coroutine_threadsafe(result(), _event_loop()).result()


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """A loop on a thread of its own, as a notebook's thread is already running one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="stowline.dlt", daemon=True).start()
    return loop
