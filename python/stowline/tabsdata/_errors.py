"""Tabsdata's exceptions."""

from __future__ import annotations

from stowline.errors import UsageError


class ApiException(UsageError):
    """A subscriber's function, inputs and slots do not fit each other."""


class BigQueryValidateException(UsageError):
    """A destination's settings are wrong. `code` is Tabsdata's, such as `BIGQUERY_12`."""

    def __init__(self, message: str, code: str = "BIGQUERY_3") -> None:
        super().__init__(message)
        self.code = code
