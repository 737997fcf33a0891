"""`dlt.resource`, `dlt.transformer`, `dlt.source` and `dlt.defer`."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ParamSpec, TypeVar, overload

from stowline.dlt._unsupported import (
    RefusesTheRest,
    UnsupportedError,
    refuse_arguments,
    refuse_injected,
    refuse_real_dlt,
    refusing_getattr,
)
from stowline.dlt.extract._hints import RESOURCE_HINTS, SOURCE_HINTS, with_changes
from stowline.dlt.extract.incremental import TIncrementalConfig
from stowline.dlt.extract.resource import DltResource
from stowline.dlt.extract.source import DltSource

__getattr__ = refusing_getattr(__name__)

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
Function = Callable[..., Any]


@overload
def resource(
    data: None = None, /, name: str | None = None, **hints: Any
) -> Callable[[Function], DltResource]: ...
@overload
def resource(data: object, /, name: str | None = None, **hints: Any) -> DltResource: ...
def resource(data: Any = None, /, name: str | None = None, **hints: Any) -> Any:
    """Makes a resource of data or a function; with neither, it is a decorator."""
    if data is None:
        return lambda function: resource(function, name, **hints)
    if isinstance(data, DltResource):
        raise UnsupportedError("`dlt.resource` of a resource", "Use with_name and apply_hints")
    return _configured(DltResource(data, name, hints.get("data_from") is not None), **hints)


@overload
def transformer(
    f: None = None, /, data_from: DltResource | None = None, name: str | None = None, **hints: Any
) -> Callable[[Function], DltResource]: ...
@overload
def transformer(
    f: Function, /, data_from: DltResource | None = None, name: str | None = None, **hints: Any
) -> DltResource: ...
def transformer(
    f: Any = None, /, data_from: DltResource | None = None, name: str | None = None, **hints: Any
) -> Any:
    """A resource whose function is called with each item or page of another."""
    if f is None:
        return lambda function: transformer(function, data_from, name, **hints)
    if isinstance(f, DltResource) or not callable(f):
        raise TypeError("transformer takes a function; give its parent as data_from=")
    return _configured(DltResource(f, name, is_transformer=True), data_from=data_from, **hints)


def _configured(
    made: DltResource,
    *,
    selected: bool = True,
    max_table_nesting: int | None = None,
    incremental: TIncrementalConfig | None = None,
    data_from: DltResource | None = None,
    **hints: Any,
) -> DltResource:
    applied = (*RESOURCE_HINTS, "file_format")
    # The last two change no row: resources run one at a time, and dlt itself ignores `standalone`.
    refuse_arguments("a resource", hints, but=(*applied, "parallelized", "standalone"))
    made.selected = selected
    made.max_table_nesting = max_table_nesting
    if incremental is not None:
        made._binding = made._binding.with_incremental(incremental, overrides_arguments=False)
    if data_from is not None:
        made.pipe_data_from(data_from)
    return made.apply_hints(**{name: hints[name] for name in applied if name in hints})


class SourceFactory(RefusesTheRest):
    """A function under `dlt.source`. Each call makes a new source."""

    def __init__(self, function: Function, name: str | None, settings: dict[str, Any]) -> None:
        refuse_real_dlt(function)
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise UnsupportedError("an async function as a source", "Its resources may be async")
        functools.update_wrapper(self, function)
        self.name = name or function.__name__
        self._function = function
        self._settings = settings

    def __call__(self, *args: Any, **kwargs: Any) -> DltSource:
        refuse_injected(inspect.signature(self._function).bind_partial(*args, **kwargs))
        returned = self._function(*args, **kwargs)
        if returned is None:
            raise TypeError(f"source {self.name} must return or yield its resources")
        if not isinstance(returned, DltSource):
            parts = returned if isinstance(returned, (Sequence, Iterator)) else [returned]
            resources = [p if isinstance(p, DltResource) else DltResource(p) for p in parts]
            returned = DltSource(self.name, resources)
        vars(returned).update(self._settings)
        return returned


@overload
def source(
    func: None = None, /, name: str | None = None, **settings: Any
) -> Callable[[Function], SourceFactory]: ...
@overload
def source(func: Function, /, name: str | None = None, **settings: Any) -> SourceFactory: ...
def source(func: Function | None = None, /, name: str | None = None, **settings: Any) -> Any:
    """Marks a function that returns or yields resources.

    `max_table_nesting`, `root_key` and `schema_contract` hold for all of them.
    """
    refuse_arguments("a source", settings, but=(*SOURCE_HINTS, "parallelized"))
    defaults = with_changes({}, **{setting: settings.get(setting) for setting in SOURCE_HINTS})
    if func is None:
        return lambda function: SourceFactory(function, name, defaults)
    return SourceFactory(func, name, defaults)


def defer(f: Callable[Parameters, Result]) -> Callable[Parameters, Callable[[], Result]]:
    """Puts off a call until its result is yielded."""

    @functools.wraps(f)
    def deferred(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Callable[[], Result]:
        return functools.partial(f, *args, **kwargs)

    return deferred
