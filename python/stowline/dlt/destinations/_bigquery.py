"""BigQuery as the destination."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from stowline._address import key_file
from stowline._warehouses import setting_names
from stowline.dlt._unsupported import UnsupportedError, refuse_arguments, refuse_real_dlt
from stowline.dlt.destinations._destination import Destination
from stowline.errors import UsageError


class bigquery(Destination):
    """`credentials` is a service account's key: its file's path, its JSON text or a dict.

    Without it, Application Default Credentials are used. `settings` are Stowline's own.
    """

    _empty_list = "UNNEST([])"

    def __init__(
        self,
        credentials: str | os.PathLike[str] | Mapping[str, str] | None = None,
        location: str | None = None,
        *,
        project_id: str | None = None,
        destination_name: str | None = None,
        **settings: object,
    ) -> None:
        refuse_real_dlt(credentials, location, project_id)
        known = [*setting_names("bigquery"), "max_bytes_billed"] if settings else []
        refuse_arguments("destinations.bigquery", settings, but=known)
        self._flags = {k: v for k, v in settings.items() if k in known} | {"location": location}
        self._key: dict[str, str] | None = None
        self._key_file: str | None = None
        if isinstance(credentials, Mapping):
            self._key = {"type": "service_account", **credentials}
        elif isinstance(credentials, str) and credentials.lstrip().startswith("{"):
            self._key = _parsed_key(credentials, "the credentials")
        elif isinstance(credentials, str | os.PathLike):
            self._key_file = os.fspath(credentials)
        elif credentials is not None:
            raise UnsupportedError(
                f"a {type(credentials).__name__} as the `credentials` of bigquery",
                "Give a key file's path, or the key as a dict",
            )
        self._project = project_id
        self.destination_name = destination_name or "bigquery"
        self._has_credentials = credentials is not None

    def _address(self, pipeline_name: str, working_dir: Path) -> str:
        project = self._project or self._project_of_key() or os.environ.get("GOOGLE_CLOUD_PROJECT")
        if not project:
            raise UsageError(
                "BigQuery's project is not known: use destinations.bigquery(project_id=...), "
                "or set GOOGLE_CLOUD_PROJECT"
            )
        return f"bigquery://{project}"

    def _project_of_key(self) -> str | None:
        key = self._key or {}
        path = self._key_file or os.environ.get("GOOGLE_APPLICATION_CREDENTIALS")
        if path and not key:
            try:
                key = _parsed_key(Path(path).read_text("utf-8", "replace"), "the key file")
            except OSError as error:
                # The path is not shown, in case it is a mangled key.
                raise UsageError(f"cannot read BigQuery's key file: {error.strerror}") from None
        return key.get("project_id")

    @contextmanager
    def _settings(self) -> Iterator[dict[str, Any]]:
        with nullcontext(self._key_file) if self._key is None else key_file(self._key) as path:
            yield self._flags | {"credentials": path}

    def _identifier(self, name: str) -> str:
        return _quoted(name, "`")

    def _text(self, text: str) -> str:
        return _quoted(text, "'")

    def _bytes(self, data: bytes) -> str:
        return f"FROM_HEX('{data.hex()}')"


def _parsed_key(text: str, origin: str) -> dict[str, str]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        raise UsageError(f"{origin} of bigquery must be a key in JSON") from None


def _quoted(text: str, quote: str) -> str:
    escapes = {code: f"\\x{code:02x}" for code in range(0x20)}
    escapes |= {ord(letter): "\\" + letter for letter in (quote, "\\")}
    return quote + text.translate(escapes) + quote
