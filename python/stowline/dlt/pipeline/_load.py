"""One run: sends each resource's items to their tables, and commits them together."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stowline._arrow import is_arrow
from stowline._result import LoadResult
from stowline._session import Session
from stowline._table import Table
from stowline.dlt._names import snake_case_path
from stowline.dlt._unsupported import UnsupportedError
from stowline.dlt._warehouse import Warehouse
from stowline.dlt.extract import DltResource, DltSource
from stowline.dlt.extract._flow import Flow
from stowline.dlt.extract._hints import KEYS, Hints, disposition_of, table_options
from stowline.dlt.extract._items import TableMark
from stowline.dlt.extract.exceptions import ResourceExtractionError
from stowline.dlt.pipeline import _typed_json
from stowline.dlt.pipeline._state import STATE_TABLE_PREFIX, State
from stowline.errors import StowlineError


@dataclass(frozen=True)
class _OpenTable:
    table: Table
    resource: DltResource
    options: Hints


class Load:
    """`extract` each source, then `commit`. A table is opened when its first item comes."""

    def __init__(self, session: Session, warehouse: Warehouse, state: State) -> None:
        self.state = state
        self.placeholders: dict[str, dict[str, Any]] = {}
        self._session = session
        self._warehouse = warehouse
        self._tables: dict[str, _OpenTable] = {}
        self._routes: list[_Route] = []

    def extract(self, source: DltSource) -> None:
        flow = Flow(self.state.of_source)
        try:
            with flow.current():
                for resource in source.selected_resources.values():
                    self._routes.append(_Route(self, resource, source._defaults()))
                    flow.add(resource, source.resources.values(), self._routes[-1].send)
                with closing(flow.run()) as steps:
                    for _ in steps:
                        pass
        except Exception as error:
            if isinstance(error, StowlineError) or flow.resource is None:
                raise
            reason = f"{type(error).__name__}: {error}"
            raise ResourceExtractionError(flow.resource.name, reason) from error

    def commit(self) -> LoadResult | None:
        for route in self._routes:
            route.empty_what_it_replaces()
        for name, opened in self._tables.items():
            if given := opened.options["write_disposition"].get("extra_placeholders"):
                values = {key: _evaluated(value, opened, name) for key, value in given.items()}
                # Fails now, not after the commit, if `get_load_package_state` cannot keep them.
                _typed_json.dumps(values)
                opened.table.set_placeholders(values)
                self.placeholders[name] = values
        has_state = self.state.send()
        return self._session.commit() if self._tables or has_state else None

    def table(self, name: str, resource: DltResource, hints: Hints, is_frame: bool) -> Table:
        options = table_options(hints)
        if name not in self._tables:
            if name.startswith(STATE_TABLE_PREFIX):
                raise ValueError(f"{name} cannot name a table, as such names hold pipelines' state")
            table = self._session.open_table(name, self._as_sent(name, options, hints, is_frame))
            self._tables[name] = _OpenTable(table, resource, options)
        opened = self._tables[name]
        first = opened.options
        if differing := [key for key in first | options if first.get(key) != options.get(key)]:
            raise UnsupportedError(
                f"two values of `{differing[0]}` for table {name} in one run (from resources "
                f"{opened.resource.name} and {resource.name})",
                "Make them equal, or load them in separate runs",
            )
        return opened.table

    def has_table(self, name: str) -> bool:
        return name in self._tables

    @cached_property
    def stored_tables(self) -> dict[str, dict[str, Any]]:
        return {table["name"]: table for table in self._warehouse.tables()}

    def _as_sent(self, name: str, options: Hints, hints: Hints, is_frame: bool) -> Hints:
        write = dict(options["write_disposition"])
        sent = options | {"write_disposition": write}
        if "extra_placeholders" in write:
            write["extra_placeholders"] = dict.fromkeys(write["extra_placeholders"])
        if is_frame:
            # dlt does not unfold a frame's lists and structs.
            sent["max_table_nesting"] = 0
        if write.get("disposition") == "merge" and not any(k in hints or k in sent for k in KEYS):
            # dlt remembers keys from run to run, so a merge that names none must not append.
            stored = self.stored_tables.get(name, {})
            sent |= {key: stored[key] for key in KEYS if stored.get(key)}
        return sent


def _evaluated(value: Any, opened: _OpenTable, table_name: str) -> Any:
    if callable(value):
        try:
            value = value(opened.resource, table_name)
        except Exception as error:
            reason = f"a placeholder's function raised {type(error).__name__}: {error}"
            raise ResourceExtractionError(opened.resource.name, reason) from error
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return list(value) if is_list else value


class _Route:
    """From one resource to the tables that its hints, marks and function name."""

    def __init__(self, load: Load, resource: DltResource, defaults: Hints) -> None:
        self._load = load
        self._resource = resource
        self._defaults = {name: value for name, value in defaults.items() if value is not None}
        self._tables: dict[str, Table] = {}
        self._filled: set[str] = set()
        self._known_hints = resource._hints

    def send(self, item: Any, mark: TableMark | None) -> None:
        resource = self._resource
        if mark and mark.hints:
            resource.apply_hints(**mark.hints, create_table_variant=bool(mark.table_name))
            self._tables.pop(mark.table_name or "", None)
        if resource._hints is not self._known_hints:
            self._known_hints = resource._hints
            self._tables.clear()
        name = resource._hints.get("table_name") or resource.name
        if callable(name):
            for record in item if isinstance(item, list) else [item]:
                self._send_to(name(record), record)
        elif not isinstance(item, list) or item:
            self._send_to((mark and mark.table_name) or name, item)

    def empty_what_it_replaces(self) -> None:
        """A table that a `replace` resource has filled before is emptied if it gets no rows."""
        resource, load = self._resource, self._load
        if not self._is_replaced(""):
            return
        own = set() if callable(resource.table_name) else {snake_case_path(resource.table_name)}
        if own and self._filled == own:
            return
        owner = f"{load.state.schema_of(resource.source_name)}.{resource.name}"
        earlier = load.state.document().get("replaced_tables", {}).get(owner, [])
        for name in sorted(own.union(earlier)):
            if not load.has_table(name) and name in load.stored_tables:
                load.table(name, resource, self._hints(""), is_frame=False)
        replaced = {table.name for name, table in self._tables.items() if self._is_replaced(name)}
        if others := sorted((replaced - own).union(earlier)):
            load.state.document().setdefault("replaced_tables", {})[owner] = others

    def _send_to(self, name: str, item: Any) -> None:
        table = self._tables.get(name)
        if table is None:
            hints = self._hints(name)
            if disposition_of(hints).get("disposition") == "skip":
                return
            is_frame = is_arrow(item[0] if isinstance(item, list) and item else item)
            table = self._load.table(snake_case_path(name), self._resource, hints, is_frame)
            self._tables[name] = table
            self._filled.add(table.name)
        table.send(item)

    def _hints(self, table_name: str) -> Hints:
        return self._defaults | self._resource._variants.get(table_name, self._resource._hints)

    def _is_replaced(self, table_name: str) -> bool:
        return disposition_of(self._hints(table_name)).get("disposition") == "replace"
