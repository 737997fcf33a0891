"""BigQuery's table settings, as hints."""

from collections.abc import Sequence
from typing import Any

from stowline.dlt._unsupported import UnsupportedError, refuse_arguments, refusing_getattr
from stowline.dlt.extract import DltResource, DltSource
from stowline.dlt.extract._hints import key_columns, with_changes

__all__ = ["bigquery_adapter"]
__getattr__ = refusing_getattr(__name__)


def bigquery_adapter(
    data: Any,
    partition: str | None = None,
    cluster: str | Sequence[str] | None = None,
    *,
    table_description: str | None = None,
    **unsupported: object,
) -> DltResource:
    """Sets a resource's partition column, cluster columns and description."""
    refuse_arguments("bigquery_adapter", unsupported)
    if isinstance(data, DltSource):
        raise UnsupportedError("a source in `bigquery_adapter`", "Give it one of its resources")
    resource = data
    if not isinstance(data, DltResource):
        resource = DltResource(data, getattr(data, "__name__", "content"))
    columns: dict[str, dict[str, bool]] = {name: {"cluster": True} for name in key_columns(cluster)}
    if partition is not None:
        columns.setdefault(partition, {})["partition"] = True
    resource._hints = with_changes(
        resource._hints, columns=columns or None, description=table_description
    )
    return resource  # type: ignore[no-any-return]
