"""dlt's destinations that the program has a driver for. A new driver adds one to `_WAREHOUSES`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import dlt
from dlt.common.storages import WithLocalFiles

from stowline._address import key_file
from stowline._pipeline import allowed
from stowline._pipeline.declines import Declined

_BIGQUERY_SETTINGS = {
    "batch_size",
    "file_upload_timeout",
    "http_timeout",
    "location",
    "project_id",
    "retry_deadline",
}
_ACCOUNT_KEY = "project_id", "private_key", "private_key_id", "client_email", "token_uri"
_USER_KEY = "client_id", "client_secret", "refresh_token", "token_uri"


@dataclass(frozen=True)
class Target:
    """How the program reaches a destination: `--into`, its other flags, and its environment."""

    address: str
    settings: Mapping[str, object] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Warehouse:
    # From dlt's resolved configuration and its destination object. It may raise `Declined`.
    target: Callable[[Any, Any], AbstractContextManager[Target]]
    # The program's own settings, which dlt's configuration may hold under `stowline`.
    own_settings: tuple[str, ...]
    # A query for the `table_name` of each table in the dataset of one of dlt's SQL clients.
    list_tables: Callable[[Any], str]
    # Whether a commit can still land after the process that sent it has died.
    commits_remotely: bool


@contextmanager
def _duckdb_target(config: Any, _destination: Any) -> Iterator[Target]:
    credentials = config.credentials
    if credentials.external_conn():
        raise Declined("the destination is an open DuckDB connection")
    allowed.require_defaults(credentials, but={"database", "conn_pool"})
    _require_usual(config, WithLocalFiles.__annotations__)
    file = Path(credentials.database)
    if not file.is_absolute():
        raise Declined("the DuckDB database is not a file")
    if _is_open_here(file):
        raise Declined(f"this process has {file.name} open, so no other can write to it")
    yield Target(str(file))


def _is_open_here(file: Path) -> bool:
    # To open the file and test its lock would release this process's own lock on it.
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if descriptor.samefile(file):
                return True
    return False


def _duckdb_tables(sql: Any) -> str:
    name = sql.capabilities.escape_literal(sql.dataset_name)
    return (
        "SELECT table_name FROM duckdb_tables()"
        f" WHERE database_name = current_database() AND lower(schema_name) = lower({name})"
    )


@contextmanager
def _bigquery_target(config: Any, destination: Any) -> Iterator[Target]:
    _require_usual(config, _BIGQUERY_SETTINGS)
    credentials = config.credentials
    address = f"bigquery://{config.project_id or credentials.project_id}"
    settings = {"location": config.location}
    key = _google_key(credentials, destination.config_params.get("credentials"))
    if key is None:
        yield Target(address, settings)
        return
    with key_file({name: value for name, value in key.items() if value}) as path:
        # Google's library takes a user's refresh token only as its default credentials.
        yield Target(address, settings, {"GOOGLE_APPLICATION_CREDENTIALS": path})


def _google_key(credentials: Any, given: Any) -> dict[str, Any] | None:
    """The credentials as a key file has them, or None if they are the machine's default ones."""
    if credentials.has_default_credentials():
        # dlt keeps an object of Google's library in the same place as the ones that it found.
        if given is None or isinstance(given, dict | str):
            return None
    elif isinstance(getattr(credentials, "private_key", None), str):
        return {"type": "service_account", **{name: credentials[name] for name in _ACCOUNT_KEY}}
    elif getattr(credentials, "refresh_token", None):
        return {"type": "authorized_user", **{name: credentials[name] for name in _USER_KEY}}
    raise Declined("the credentials are a token or an object that only this process can use")


def _bigquery_tables(sql: Any) -> str:
    return f"SELECT table_name FROM {sql.fully_qualified_dataset_name()}.INFORMATION_SCHEMA.TABLES"


@contextmanager
def _postgres_target(config: Any, _destination: Any) -> Iterator[Target]:
    # dlt always fills in csv_format, which shapes only the job files that it writes itself.
    _require_usual(config, ("csv_format",))
    credentials = config.credentials
    # dlt's server would read a timestamp that has no zone in this one.
    if credentials.session_timezone not in (None, "UTC"):
        raise Declined("the destination sets session_timezone")
    yield Target(_postgres_address(credentials))


def _postgres_address(credentials: Any) -> str:
    """dlt's own URL has a + for a space, which libpq takes as it stands."""
    login = ":".join(
        quote(part, safe="") for part in (credentials.username, credentials.password) if part
    )
    query = {"host": credentials.host, "port": credentials.port, **credentials.get_query()}
    given = {name: value for name, value in query.items() if value}
    database = quote(credentials.database, safe="")
    return f"postgresql://{login}@/{database}?{urlencode(given, quote_via=quote)}"


def _postgres_tables(sql: Any) -> str:
    name = sql.capabilities.escape_literal(sql.dataset_name)
    return f"SELECT tablename AS table_name FROM pg_tables WHERE schemaname = lower({name})"


def _require_usual(config: Any, also_allowed: Any) -> None:
    if config.replace_strategy not in (None, "truncate-and-insert"):
        raise Declined(f"the replace strategy is {config.replace_strategy}")
    known = {*allowed.DESTINATION_SETTINGS, "replace_strategy", *also_allowed}
    allowed.require_defaults(config, but=known)


_WAREHOUSES: dict[type, Warehouse] = {
    dlt.destinations.duckdb: Warehouse(
        target=_duckdb_target,
        own_settings=("lock_timeout",),
        list_tables=_duckdb_tables,
        commits_remotely=False,
    ),
    dlt.destinations.bigquery: Warehouse(
        target=_bigquery_target,
        own_settings=("lock_timeout", "endpoint", "ca_file"),
        list_tables=_bigquery_tables,
        commits_remotely=True,
    ),
    dlt.destinations.postgres: Warehouse(
        target=_postgres_target,
        own_settings=("lock_timeout",),
        list_tables=_postgres_tables,
        commits_remotely=True,
    ),
}


def find_warehouse(destination: Any) -> Warehouse | None:
    return _WAREHOUSES.get(type(destination))


def require_warehouse(destination: Any, staging: Any) -> Warehouse:
    if (warehouse := find_warehouse(destination)) is None:
        raise Declined(f"Stowline has no driver for {destination.destination_type}")
    if staging is not None:
        raise Declined("the pipeline has a staging destination")
    allowed.require_usual_capabilities(destination.caps_params)
    return warehouse
