"""Where a pipeline loads: `duckdb` or `bigquery`."""

from stowline.dlt._unsupported import refusing_getattr
from stowline.dlt.destinations._bigquery import bigquery
from stowline.dlt.destinations._duckdb import duckdb

__all__ = ["bigquery", "duckdb"]
__getattr__ = refusing_getattr(__name__)
