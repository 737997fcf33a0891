"""A pipeline's state: cursors and whatever its resources keep.

The program stores its text with the run's rows, unless another run has changed it in between.
"""

import base64
import zlib
from typing import Any

from stowline._session import Session
from stowline.dlt._names import snake_case
from stowline.dlt.pipeline import _typed_json
from stowline.errors import DataError

STATE_TABLE_PREFIX = "_dlt_state_"

_FORMAT_VERSION = 1


def default_schema_name(pipeline_name: str) -> str:
    return snake_case(pipeline_name.removesuffix("_pipeline") or pipeline_name)


class State:
    """Read when it is first asked for, so a pipeline that keeps none has no such table."""

    def __init__(self, session: Session, pipeline_name: str, schema_name: str) -> None:
        """`schema_name` becomes the default schema's, unless the stored state has one."""
        self._schema_name = schema_name
        self._session = session
        self._pipeline_name = pipeline_name
        self._document: dict[str, Any] | None = None
        self._stored_text: str | None = None

    def document(self) -> dict[str, Any]:
        if self._document is None:
            self._document = self._read()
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
        if self._document is None:
            return False
        text = _typed_json.dumps(self._document)
        if text != self._stored_text:
            self._session.replace_state(text)
        return text != self._stored_text

    def _read(self) -> dict[str, Any]:
        key = snake_case(self._pipeline_name).lstrip("_")
        self._stored_text, by_dlt = self._session.read_state(self._pipeline_name, key)
        if self._stored_text is None:
            left = _typed_json.loads(zlib.decompress(base64.b64decode(by_dlt))) if by_dlt else {}
            return {
                "format_version": _FORMAT_VERSION,
                "pipeline_name": self._pipeline_name,
                "default_schema_name": left.get("default_schema_name") or self._schema_name,
                "sources": left.get("sources", {}),
            }
        document: dict[str, Any] = _typed_json.loads(self._stored_text)
        if (version := document["format_version"]) != _FORMAT_VERSION:
            raise DataError(
                f"{STATE_TABLE_PREFIX}{key} has format {version}, which needs a newer Stowline"
            )
        owner = document.setdefault("pipeline_name", self._pipeline_name)
        if owner != self._pipeline_name:
            raise DataError(
                f"{STATE_TABLE_PREFIX}{key} holds the state of the pipeline {owner!r}, whose name "
                f"gives the same table as {self._pipeline_name!r}. Rename one of the two"
            )
        return document
