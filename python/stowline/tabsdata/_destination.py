"""`BigQueryDest` and `MergeCfg`: their rules, and the table options that they stand for."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from stowline.tabsdata._errors import BigQueryValidateException
from stowline.tabsdata._names import column_name, table_name

_ENGINE = "bigquery.schema_evolution_engine"
_LOGGING_LEVEL = "bigquery.logging_level"


def _require(condition: object, complaint: str, code: str = "BIGQUERY_3") -> None:
    if not condition:
        raise BigQueryValidateException(complaint, code)


@dataclass(frozen=True, kw_only=True)
class MergeCfg:
    """`on` lists the key columns. `op_column` holds each row's op: i, u, d, l or t."""

    on: list[str]
    op_column: str

    def __post_init__(self) -> None:
        self.validate()

    def validate(self) -> None:
        is_filled = isinstance(self.on, list) and self.on
        _require(is_filled, "on takes a list of at least one key column", "BIGQUERY_11")
        _require(
            self._op().lower() not in map(str.lower, self._keys()),
            f"op_column {self.op_column} cannot be one of the keys in on",
            "BIGQUERY_11",
        )

    def _keys(self) -> list[str]:
        return [column_name(key, "on") for key in self.on]

    def _op(self) -> str:
        return column_name(self.op_column, "op_column")


@dataclass(frozen=True)
class BigQueryDest:
    """Where a subscriber writes: one slot for each of `tables`. It contacts nothing when made."""

    tables: list[str]
    if_table_exists: Literal["append", "replace", "merge"] = "append"
    schema_evolution: Literal["update", "strict"] = "strict"
    merge_cfg: list[MergeCfg] | None = None
    watermark_column: str | None = None
    dest_cfg: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        self.validate()

    def validate(self) -> None:
        """Raises `BigQueryValidateException` for the first rule that is broken."""
        self._validate_fields()
        self._validate_dest_cfg()
        merges, configs = self.if_table_exists == "merge", self.merge_cfg
        _require(
            configs is not None or not merges,
            'if_table_exists="merge" requires merge_cfg',
            "BIGQUERY_12",
        )
        _require(
            configs is None or merges,
            f'merge_cfg goes with if_table_exists="merge", not with "{self.if_table_exists}"',
            "BIGQUERY_13",
        )
        _require(
            configs is None or len(configs) == len(self.tables),
            f"merge_cfg takes one entry for each table, in the same order: "
            f"there are {len(configs or [])} for {len(self.tables)}",
            "BIGQUERY_14",
        )
        self._validate_watermark()
        engine = self._setting(_ENGINE)
        _require(
            not merges or engine == "iceberg" or (not engine and self.schema_evolution == "strict"),
            f'if_table_exists="merge" requires dest_cfg={{"{_ENGINE}": "iceberg"}}, '
            'or else no engine and schema_evolution="strict"',
            "BIGQUERY_22",
        )

    def _validate_fields(self) -> None:
        _require(
            isinstance(self.tables, list) and self.tables,
            "tables takes a list of at least one name",
        )
        names = [table_name(table) for table in self.tables]
        for index, name in enumerate(names):
            _require(name not in names[:index], f"tables lists {name} twice", "CONN_37")
        _require(
            self.if_table_exists in ("append", "replace", "merge"),
            f'if_table_exists takes "append", "replace" or "merge", not {self.if_table_exists!r}',
        )
        _require(
            self.schema_evolution in ("update", "strict"),
            f'schema_evolution takes "update" or "strict", not {self.schema_evolution!r}',
        )
        configs = [] if self.merge_cfg is None else self.merge_cfg
        _require(
            isinstance(configs, list) and all(isinstance(each, MergeCfg) for each in configs),
            "merge_cfg takes a list of MergeCfg, even for a single table",
        )
        for config in configs:
            config.validate()
        self._watermark()

    def _validate_dest_cfg(self) -> None:
        settings = {} if self.dest_cfg is None else self.dest_cfg
        _require(isinstance(settings, Mapping), "dest_cfg takes a mapping")
        for key in settings:
            _require(
                key in (_ENGINE, _LOGGING_LEVEL),
                f"dest_cfg has no key {key!r}; it takes {_ENGINE} and {_LOGGING_LEVEL}",
            )
        engine, level = self._setting(_ENGINE), self._logging_level()
        _require(
            engine in (None, "native", "iceberg"),
            f'{_ENGINE} takes "native" or "iceberg", not {engine!r}',
            "BIGQUERY_21",
        )
        _require(
            level is None or type(level) is int,
            f"{_LOGGING_LEVEL} takes a level of the logging module, "
            f"not {self._setting(_LOGGING_LEVEL)!r}",
        )

    def _validate_watermark(self) -> None:
        if (watermark := self._watermark()) is None:
            return
        _require(
            self.if_table_exists != "replace",
            'watermark_column does not go with if_table_exists="replace", '
            "whose rerun leaves the same rows anyway",
            "BIGQUERY_24",
        )
        for config in self.merge_cfg or []:
            _require(
                watermark not in map(str.lower, config._keys()),
                f"watermark_column {watermark} cannot be one of the keys in on",
                "SQL_COMMON_7",
            )
            _require(
                watermark != config._op().lower(),
                f"watermark_column {watermark} cannot be the op_column",
                "SQL_COMMON_8",
            )

    def _setting(self, key: str) -> Any:
        return (self.dest_cfg or {}).get(key)

    def _logging_level(self) -> Any:
        level = self._setting(_LOGGING_LEVEL)
        return logging.getLevelName(level.upper()) if isinstance(level, str) else level

    def _watermark(self) -> str | None:
        if self.watermark_column is None:
            return None
        return column_name(self.watermark_column, "watermark_column").lower()

    def _table_options(self, slot: int) -> dict[str, object]:
        options: dict[str, object] = {"layout": "as-is", "watermark_column": self._watermark()}
        if self.if_table_exists == "replace":
            # The table takes the frame's schema, so no rule of evolution applies.
            return options | {"write_disposition": {"disposition": "replace", "recreate": True}}
        options["schema_evolution"] = self.schema_evolution
        if self.schema_evolution == "update":
            options["evolution_engine"] = self._setting(_ENGINE) or "native"
        if self.merge_cfg:
            config = self.merge_cfg[slot]
            options["primary_key"] = config._keys()
            options["write_disposition"] = {"strategy": "changes", "op_column": config._op()}
        return options
