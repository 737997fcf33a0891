"""Stowline loads nested data into DuckDB or BigQuery, exactly once."""

from stowline._query import QueryResult, query
from stowline._result import LoadResult

__all__ = ["LoadResult", "QueryResult", "query"]
