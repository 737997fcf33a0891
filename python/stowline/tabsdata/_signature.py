"""Checks that a subscriber's function fits its inputs and its slots."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable
from typing import Any, TypeAlias

from stowline.tabsdata._errors import ApiException

# A frame of polars, pandas or pyarrow, or None. None of those need be installed to name it.
TableFrameSpec: TypeAlias = Any
TableFramesSpec: TypeAlias = list[Any] | None


def name_of(function: Callable[..., object]) -> str:
    return getattr(function, "__name__", "the function")


def takes_context(function: Callable[..., object], inputs: int) -> bool:
    """Whether a last parameter `ctx` follows those for the inputs."""
    parameters = list(inspect.signature(function).parameters.values())
    has_context = len(parameters) == inputs + 1 and parameters[-1].name == "ctx"
    frames = parameters[:-1] if has_context else parameters
    if len(frames) != inputs or any(
        each.kind not in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) for each in frames
    ):
        raise ApiException(
            f"{name_of(function)} must take one plain parameter for each of its {inputs} "
            "input_tables, and may take ctx after them"
        )
    return has_context


def check_return_annotation(function: Callable[..., object], slots: int) -> None:
    try:
        returned = typing.get_type_hints(function).get("return")
    except (NameError, TypeError):
        # It names a type that only a type checker sees. What it returns is still counted.
        return
    if returned is None:
        return
    members = typing.get_args(returned)
    is_tuple = returned is tuple or typing.get_origin(returned) is tuple
    if (len(members) != slots or ... in members) if is_tuple else slots != 1:
        wanted = ", ".join(["TableFrameSpec"] * slots)
        raise ApiException(
            f"the destination has {slots} slots, so {name_of(function)} must be annotated "
            f"to return tuple[{wanted}]"
        )
