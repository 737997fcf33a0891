"""A pipeline's state: cursors and whatever its resources keep. It commits with their rows.

It is one row of the table `_dlt_state_<pipeline>`, whose text starts with a rising number. That
text is the table's incremental cursor, so the program hands it back when the table is opened.
"""

import base64
import zlib
from typing import Any

from stowline._result import LoadResult
from stowline._session import Session, Table
from stowline.dlt._names import snake_case
from stowline.dlt._warehouse import Warehouse
from stowline.dlt.pipeline import _typed_json
from stowline.errors import DataError

STATE_TABLE_PREFIX = "_dlt_state_"

_FORMAT_VERSION = 1
_OPTIONS = {
    "write_disposition": "merge",
    "primary_key": "pipeline_name",
    "columns": {name: {"data_type": "text"} for name in ("pipeline_name", "state")},
    "incremental": {"cursor_path": "state"},
}


def default_schema_name(pipeline_name: str) -> str:
    return snake_case(pipeline_name.removesuffix("_pipeline") or pipeline_name)


def without_state(result: LoadResult) -> LoadResult:
    """For showing, since a resource may keep a token in its state."""
    lists = {"roots": "name", "tables": "name", "schema_changes": "table"}
    return LoadResult(
        result.report
        | {
            field: [e for e in result.report[field] if not e[key].startswith(STATE_TABLE_PREFIX)]
            for field, key in lists.items()
        }
    )


class State:
    """Read when it is first asked for, so a pipeline that keeps none has no such table."""

    def __init__(
        self, session: Session, warehouse: Warehouse, pipeline_name: str, schema_name: str
    ) -> None:
        """`schema_name` becomes the default schema's, unless the stored state has one."""
        self._schema_name = schema_name
        self._session = session
        self._warehouse = warehouse
        self._pipeline_name = pipeline_name
        self._table: Table | None = None
        self._revision = 0
        self._document: dict[str, Any] = {}
        self._stored_text = ""

    def document(self) -> dict[str, Any]:
        if self._table is None:
            name = STATE_TABLE_PREFIX + snake_case(self._pipeline_name).lstrip("_")
            self._table = self._session.open_table(name, _OPTIONS)
            if self._table.cursor is None:
                self._document = self._left_by_dlt()
            else:
                revision, _, self._stored_text = self._table.cursor.partition(" ")
                self._revision = int(revision)
                self._document = _typed_json.loads(self._stored_text)
            if (version := self._document["format_version"]) != _FORMAT_VERSION:
                raise DataError(f"{name} has format {version}, which needs a newer Stowline")
        return self._document

    def schema_of(self, source_name: str | None) -> str:
        """As in dlt, a resource that runs outside a source counts as one of the default schema."""
        return source_name or str(self.document()["default_schema_name"])

    def of_source(self, source_name: str | None) -> dict[str, Any]:
        sources = self.document()["sources"]
        state: dict[str, Any] = sources.setdefault(self.schema_of(source_name), {})
        return state

    def send(self) -> bool:
        """Adds the state to the load, if it has changed."""
        if self._table is None or (text := _typed_json.dumps(self._document)) == self._stored_text:
            return False
        state = f"{self._revision + 1:012d} {text}"
        self._table.send({"pipeline_name": self._pipeline_name, "state": state})
        return True

    def _left_by_dlt(self) -> dict[str, Any]:
        """Goes on from dlt's last complete load of this pipeline, if there was one."""
        warehouse = self._warehouse
        rows = warehouse.rows_if_present(
            f"SELECT s.state FROM {warehouse.table('_dlt_pipeline_state')} AS s "
            f"JOIN {warehouse.table('_dlt_loads')} AS l ON l.load_id = s._dlt_load_id "
            f"WHERE s.pipeline_name = {warehouse.literal(self._pipeline_name)} AND l.status = 0 "
            "ORDER BY l.load_id DESC LIMIT 1"
        )
        left = _typed_json.loads(zlib.decompress(base64.b64decode(rows[0][0]))) if rows else {}
        return {
            "format_version": _FORMAT_VERSION,
            "default_schema_name": left.get("default_schema_name") or self._schema_name,
            "sources": left.get("sources", {}),
        }
