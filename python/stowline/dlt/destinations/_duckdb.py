"""A DuckDB file as the destination."""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from stowline.dlt._unsupported import UnsupportedError, refuse_arguments, refuse_real_dlt
from stowline.dlt.destinations._destination import Destination


class duckdb(Destination):
    """`credentials` is the file's path. By default it is named after the pipeline."""

    _empty_list = "[]"

    def __init__(
        self,
        credentials: str | os.PathLike[str] | None = None,
        *,
        destination_name: str | None = None,
        **unsupported: object,
    ) -> None:
        refuse_arguments("destinations.duckdb", unsupported)
        refuse_real_dlt(credentials)
        if not isinstance(credentials, str | os.PathLike | None):
            raise UnsupportedError(
                f"a {type(credentials).__name__} as the `credentials` of duckdb",
                "Give the file's path: another process writes it",
            )
        self._path = os.fspath(credentials or "").removeprefix("duckdb:///")
        for special in (":memory:", ":external:", "md:", "ducklake:"):
            if self._path.startswith(special):
                raise UnsupportedError(f"the DuckDB database `{special}`", "Give a file's path")
        if "://" in self._path:
            # Taken for a path, it would be quoted in errors with its password.
            raise UnsupportedError("a URL as the `credentials` of duckdb", "Give a file's path")
        self._own_name = destination_name
        self.destination_name = destination_name or "duckdb"
        self._has_credentials = bool(credentials)

    def _address(self, pipeline_name: str, working_dir: Path) -> str:
        default = f"{self._own_name or pipeline_name}.duckdb"
        if self._path == ":pipeline:":
            return str(working_dir / default)
        return str(Path(self._path or default).absolute())

    def _settings(self) -> AbstractContextManager[dict[str, Any]]:
        return nullcontext({})

    def _identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def _text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def _bytes(self, data: bytes) -> str:
        return f"unhex('{data.hex()}')"
