"""A resource's function with its arguments, among which there may be an incremental."""

import copy
import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from stowline.dlt.extract.incremental import Incremental, TIncrementalConfig


@dataclass(frozen=True)
class Binding:
    data: Any
    takes_item: bool
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    is_bound: bool = False
    declared_incremental: Incremental[Any] | None = None
    applied_incremental: Incremental[Any] | None = None

    def with_arguments(
        self, name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> "Binding":
        if self.is_bound or not callable(self.data):
            raise TypeError(f"resource {name} already has its data or arguments; call it only once")
        bound = replace(self, args=args, kwargs=kwargs, is_bound=True)
        bound.check(name)
        return bound

    def with_incremental(self, given: TIncrementalConfig, overrides_arguments: bool) -> "Binding":
        incremental = given if isinstance(given, Incremental) else Incremental(**given)
        if overrides_arguments:
            return replace(self, applied_incremental=incremental)
        return replace(self, declared_incremental=incremental)

    def check(self, name: str) -> None:
        if callable(self.data):
            try:
                self._arguments(None, None)
            except TypeError as error:
                raise TypeError(f"resource {name}{self._signature}: {error}") from None

    def makes_resource(self) -> bool:
        """Whether the function says that it returns a resource, and so must be called at once."""
        returns = str(self._signature.return_annotation)
        return not self.takes_item and bool(re.search(r"\bDltResource('>)?$", returns))

    @cached_property
    def incremental(self) -> Incremental[Any] | None:
        """The parameter's default, then the decorator's, the call's and that of `apply_hints`."""
        layers = [self.declared_incremental]
        if parameter := self._cursor_parameter:
            layers.insert(0, copy.copy(parameter.default))
            given = self._signature.bind_partial(*self._positional(None), **self.kwargs).arguments
            if isinstance(value := given.get(parameter.name), Incremental):
                layers.append(value)
            elif parameter.name in given and isinstance(layers[0], Incremental):
                layers[0].initial_value = value
            elif value is not None:
                layers.append(Incremental(initial_value=value))
        if applied := self.applied_incremental:
            if applied is Incremental.EMPTY:
                return None
            layers = [applied] if applied.cursor_path else [*layers, applied]
        present = [layer for layer in layers if isinstance(layer, Incremental)]
        return reduce(Incremental.merge, present) if present else None

    def call(self, item: Any = None, meta: Any = None) -> Any:
        if not callable(self.data):
            return self.data
        if self._is_plain:
            return self.data(*self._positional(item), **self.kwargs)
        bound = self._arguments(item, meta)
        return self.data(*bound.args, **bound.kwargs)

    def _positional(self, item: Any) -> tuple[Any, ...]:
        return (item, *self.args) if self.takes_item else self.args

    def _arguments(self, item: Any, meta: Any) -> inspect.BoundArguments:
        bound = self._signature.bind_partial(*self._positional(item), **self.kwargs)
        if self._cursor_parameter:
            bound.arguments[self._cursor_parameter.name] = self.incremental
        if self._takes_meta:
            bound.arguments["meta"] = meta
        bound.apply_defaults()
        return self._signature.bind(*bound.args, **bound.kwargs)

    @cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.data) if callable(self.data) else inspect.Signature()

    @cached_property
    def _takes_meta(self) -> bool:
        return self.takes_item and "meta" in list(self._signature.parameters)[1:]

    @cached_property
    def _is_plain(self) -> bool:
        return not self._cursor_parameter and not self._takes_meta

    @cached_property
    def _cursor_parameter(self) -> inspect.Parameter | None:
        for parameter in self._signature.parameters.values():
            # By its text, since an annotation may be a string that cannot be evaluated here.
            is_annotated = re.search(r"\b[Ii]ncremental\b(?!\.)", str(parameter.annotation))
            if is_annotated or isinstance(parameter.default, Incremental):
                return parameter
        return None
