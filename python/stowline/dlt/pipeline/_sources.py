"""Turns whatever `run` is given into sources."""

import copy
from collections.abc import Sequence
from typing import Any

from stowline.dlt.extract import DltResource, DltSource
from stowline.dlt.extract.decorators import SourceFactory

_LOADABLE = (DltResource, DltSource, SourceFactory)


def sources_of(data: Any, hints: dict[str, Any]) -> list[DltSource]:
    """Copies, in which `hints` override those of every resource."""
    is_several = isinstance(data, Sequence) and len(data) > 0 and isinstance(data[0], _LOADABLE)
    sources: list[DltSource] = []
    loose: list[DltSource] = []
    for part in data if is_several else [data]:
        if isinstance(part, SourceFactory):
            sources.append(part())
        elif isinstance(part, DltSource):
            sources.append(part.clone())
        else:
            if not isinstance(part, DltResource):
                name = hints["table_name"]
                part = DltResource(part, "data" if callable(name) else name)
            # Together, so that they share their parents, unless a name is taken.
            if not loose or part.name in loose[-1].resources:
                loose.append(DltSource("", []))
            loose[-1].resources.add(part)
    for source in sources + loose:
        for resource in source.resources.values():
            _override(resource, hints)
    return sources + loose


def _override(resource: DltResource, hints: dict[str, Any]) -> None:
    """Parents too: under `replace` their cursors must start again, or rows would be lost."""
    resource.apply_hints(**hints)
    if resource._parent:
        resource._parent = copy.copy(resource._parent)
        _override(resource._parent, hints)
