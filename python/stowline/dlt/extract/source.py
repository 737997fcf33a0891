"""A source: named resources that load together."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

from stowline.dlt._unsupported import (
    RefusesTheRest,
    UnsupportedAttributeError,
    UnsupportedError,
    refuse_real_dlt,
    refusing_getattr,
)
from stowline.dlt.common.schema.typing import TSchemaContract
from stowline.dlt.extract._flow import records_of
from stowline.dlt.extract._hints import SOURCE_HINTS
from stowline.dlt.extract.exceptions import ResourcesNotFoundError
from stowline.dlt.extract.resource import DltResource

__getattr__ = refusing_getattr(__name__)


class DltResourceDict(dict[str, DltResource], RefusesTheRest):
    """A source's own copies of its resources, by name."""

    def __init__(self, source_name: str) -> None:
        super().__init__()
        self.source_name = source_name

    @property
    def selected(self) -> dict[str, DltResource]:
        return {name: resource for name, resource in self.items() if resource.selected}

    def select(self, *resource_names: str) -> dict[str, DltResource]:
        if missing := [name for name in resource_names if name not in self]:
            raise ResourcesNotFoundError(
                f"source {self.source_name} has no resource {', '.join(missing)}; "
                f"it has {', '.join(self)}"
            )
        for name, resource in self.items():
            resource.selected = name in resource_names
        return self.selected

    def add(self, *resources: DltResource) -> None:
        refuse_real_dlt(*resources)
        for resource in resources:
            if resource.name in self:
                raise ValueError(
                    f"source {self.source_name} has two resources named {resource.name}. "
                    "Rename one with with_name"
                )
            self[resource.name] = resource

    def __setitem__(self, name: str, resource: DltResource) -> None:
        refuse_real_dlt(resource)
        if name != resource.name:
            raise ValueError(f"resource {resource.name} cannot be filed as {name}; use with_name")
        own = copy.copy(resource)
        own.source_name = self.source_name
        super().__setitem__(name, own)
        copies = {each._identity: each for each in self.values()}
        for each in self.values():
            if each._parent:
                each._parent = copies.get(each._parent._identity, each._parent)


class DltSource:
    """Made by a function under `dlt.source`. Its resources are also its attributes."""

    def __init__(self, name: str, resources: Iterable[DltResource]) -> None:
        self.name = name
        self.max_table_nesting: int | None = None
        self.root_key: bool | None = None
        self.schema_contract: TSchemaContract | None = None
        self.resources = DltResourceDict(name)
        self.resources.add(*resources)

    @property
    def selected_resources(self) -> dict[str, DltResource]:
        return self.resources.selected

    def clone(self, with_name: str | None = None) -> "DltSource":
        clone = DltSource(with_name or self.name, self.resources.values())
        vars(clone).update(self._defaults())
        return clone

    def with_resources(self, *resource_names: str) -> "DltSource":
        """A copy that loads only these. Their parents still run."""
        clone = self.clone()
        clone.resources.select(*resource_names)
        return clone

    def add_limit(
        self, max_items: int | None = None, max_time: float | None = None, count_rows: bool = False
    ) -> "DltSource":
        """Limits each selected resource that is no transformer."""
        for resource in self.selected_resources.values():
            if not resource.is_transformer:
                resource.add_limit(max_items, max_time, count_rows)
        return self

    def parallelize(self) -> "DltSource":
        """Resources run one at a time, which gives the same rows."""
        return self

    def __iter__(self) -> Iterator[Any]:
        return records_of(self.selected_resources.values(), self.resources.values())

    def __getattr__(self, name: str) -> DltResource:
        resources: dict[str, DltResource] = vars(self).get("resources", {})
        if name not in resources:
            raise UnsupportedAttributeError(
                f"`DltSource.{name}`", f"Nor is it one of the resources: {', '.join(resources)}"
            )
        return resources[name]

    def __setattr__(self, name: str, value: object) -> None:
        refuse_real_dlt(value)
        if isinstance(value, DltResource):
            self.resources[name] = value
        elif name == "schema":
            raise UnsupportedError("`DltSource.schema`")
        else:
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"<source {self.name}: {', '.join(self.resources)}>"

    def _defaults(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SOURCE_HINTS}
