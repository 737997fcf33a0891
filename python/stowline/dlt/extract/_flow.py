"""Runs resources: each item goes through its resource's steps, to its table and transformers."""

from __future__ import annotations

import copy
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from stowline._arrow import is_arrow
from stowline.dlt._unsupported import UnsupportedError, refuse_real_dlt
from stowline.dlt.extract._binding import Binding
from stowline.dlt.extract._cursor import Cursor
from stowline.dlt.extract._hints import Hints, disposition_of
from stowline.dlt.extract._items import Push, iterate, resolving
from stowline.dlt.extract._steps import Limit, Step
from stowline.dlt.extract.incremental import Incremental

# Gives the state of a source, by its name; None stands for resources outside any source.
SourceState = Callable[[str | None], dict[str, Any]]

running_flow: ContextVar[Flow | None] = ContextVar("running_flow", default=None)


class Runnable(Protocol):
    """What a flow needs of a resource."""

    name: str
    source_name: str | None
    is_transformer: bool
    _identity: object
    _parent: Any
    _binding: Binding
    _hints: Hints
    _steps: tuple[Step, ...]
    _steps_after_cursor: tuple[Step, ...]
    _limit: Limit | None

    @property
    def incremental(self) -> Incremental[Any] | None: ...


class Flow:
    """One run of some resources. A parent runs once, however many transformers it feeds."""

    def __init__(self, source_state: SourceState) -> None:
        self.source_state = source_state
        self.resource: Runnable | None = None
        """The resource whose code is running, or that raised."""
        self._nodes: dict[object, _Node] = {}
        self._refreshed: set[tuple[str | None, str]] = set()

    def add(self, resource: Runnable, known: Iterable[Runnable], output: Push) -> None:
        """Sends a resource to `output`. Its parents are looked up among the `known` copies."""
        self._node(resource, {each._identity: each for each in known}).outputs.insert(0, output)

    def resource_state(self, resource: Runnable, name: str | None = None) -> dict[str, Any]:
        """Its own state, which `replace` empties once in a run, or that of its sibling `name`."""
        states = self.source_state(resource.source_name).setdefault("resources", {})
        is_replaced = disposition_of(resource._hints).get("disposition") == "replace"
        owner = resource.source_name, resource.name
        if is_replaced and not name and owner not in self._refreshed:
            self._refreshed.add(owner)
            states.pop(resource.name, None)
        state: dict[str, Any] = states.setdefault(name or resource.name, {})
        return state

    def run(self) -> Generator[None, None, None]:
        """Pauses after each item of a resource that is no transformer.

        Advance it only inside `current`, through which `dlt.current` finds this flow.
        """
        for node in self._nodes.values():
            if not node.resource.is_transformer:
                yield from node.drain()
        for node in self._nodes.values():
            if node.cursor:
                self.resource = node.resource
                node.cursor.save()
        self.resource = None

    @contextmanager
    def current(self) -> Iterator[None]:
        token = running_flow.set(self)
        try:
            yield
        finally:
            running_flow.reset(token)

    def _node(self, resource: Runnable, known: Mapping[object, Runnable]) -> _Node:
        if resource._identity in self._nodes:
            return self._nodes[resource._identity]
        self.resource = resource
        node = self._nodes[resource._identity] = _Node(self, resource)
        if resource.is_transformer:
            if resource._parent is None:
                raise TypeError(
                    f"transformer {resource.name} has no data: give it data_from=, or use |"
                )
            parent = known.get(resource._parent._identity) or copy.copy(resource._parent)
            parent.source_name = resource.source_name
            self._node(parent, known).outputs.append(node.transform)
        return node


class _Node:
    """A resource in a flow, with its steps, cursor and limit chained up to its `outputs`."""

    def __init__(self, flow: Flow, resource: Runnable) -> None:
        self.resource = resource
        self.outputs: list[Push] = []
        self.cursor: Cursor | None = None
        self._flow = flow
        self._is_stopped = False
        resource._binding.check(resource.name)

        push: Push = self._fan_out
        if resource._limit:
            push = resource._limit.step(push, self._stop)
        for step in reversed(resource._steps_after_cursor):
            push = step(push)
        if resource.incremental:
            key = resource._hints.get("primary_key")
            self.cursor = Cursor(resource.incremental, key, lambda: flow.resource_state(resource))
            push = self.cursor.step(push, self._stop)
        for step in reversed(resource._steps):
            push = step(push)
        self._push = resolving(push)

    def drain(self) -> Iterator[None]:
        self._flow.resource = self.resource
        data = self._call(None, None)
        refuse_real_dlt(data)
        if data is None or isinstance(data, (str, bytes, Mapping)):
            raise TypeError(f"the function returned {type(data).__name__}; yield the records")
        if isinstance(data, type(self.resource)):
            raise UnsupportedError(
                f"resource {self.resource.name} returning a resource late",
                "Annotate its function with -> DltResource, and call it",
            )
        items = iterate([data] if is_arrow(data) else data)
        try:
            for item in items:
                self._push(item, None)
                yield
                if self._is_stopped:
                    break
        finally:
            if isinstance(items, Generator):
                items.close()

    def transform(self, item: Any, meta: Any) -> None:
        parent, self._flow.resource = self._flow.resource, self.resource
        self._push(self._call(item, meta), meta)
        self._flow.resource = parent

    def _call(self, item: Any, meta: Any) -> Any:
        if self.cursor:
            self.cursor.show_position()
        return self.resource._binding.call(item, meta)

    def _fan_out(self, item: Any, meta: Any) -> None:
        for output in self.outputs:
            output(item, meta)

    def _stop(self) -> None:
        self._is_stopped = True


def records_of(selected: Iterable[Runnable], known: Iterable[Runnable]) -> Iterator[Any]:
    """The records outside a pipeline, with no stored state."""
    states: dict[str | None, dict[str, Any]] = {}
    flow = Flow(lambda source: states.setdefault(source, {}))
    ready: deque[Any] = deque()
    for resource in selected:
        flow.add(
            resource,
            known,
            lambda item, _: ready.extend(item if isinstance(item, list) else [item]),
        )
    with closing(flow.run()) as steps:
        while True:
            with flow.current():
                if next(steps, flow) is flow:
                    return
            while ready:
                yield ready.popleft()
