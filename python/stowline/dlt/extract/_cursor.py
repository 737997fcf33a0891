"""Applies an incremental while its resource runs.

It cannot wait for the commit, as a table's own cursor does: limits and transformers must see only
new records, and a resource may fill many tables or none.
"""

import contextlib
import copy
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta, timezone
from typing import Any

from stowline._arrow import has_bare_index, is_arrow, optional_library
from stowline.dlt.extract._fingerprint import fingerprint, is_among
from stowline.dlt.extract._hints import key_columns
from stowline.dlt.extract._items import Push
from stowline.dlt.extract.incremental import Incremental


class Cursor:
    def __init__(
        self, incremental: Incremental[Any], table_key: Any, state: Callable[[], dict[str, Any]]
    ) -> None:
        """Sets where `incremental` starts, from the resource's `state`."""
        path = incremental.cursor_path
        if not path:
            raise ValueError("incremental needs a cursor_path")
        self._path = [name for name in path.split(".") if name != "$"]
        # The user's object only shows the position, since several resources may share it.
        self._shown = incremental
        self._incremental = incremental = copy.copy(incremental)
        self._pick = incremental.last_value_func
        self._key = table_key if incremental.primary_key is None else incremental.primary_key
        self._stored: dict[str, Any] = {}
        if incremental.end_value is None:
            cursors = state().setdefault("incremental", {})
            self._stored = cursors.setdefault(path, {})
        else:
            # A range with an end is a backfill, which neither reads nor moves the stored cursor.
            self._check_range()
        self._stored_value = self._stored.get("last_value")
        incremental.start_value = incremental.last_value = self._start()
        self._tells_ties_apart = (
            incremental.range_start == "closed"
            and incremental.end_value is None
            and not incremental.lag
            and incremental.primary_key not in ((), [])
        )
        self._loaded_ties = frozenset(self._stored.get("unique_hashes") or ())
        self._ties = set(self._loaded_ties)
        self._pending_ties: list[Any] = []

    def step(self, downstream: Push, stop: Callable[[], None]) -> Push:
        incremental = self._incremental

        def push(item: Any, meta: Any) -> None:
            kept = self._new_part(item)
            # Now, as later steps may change the records.
            self._ties.update(fingerprint(self._identity(tie)) for tie in self._pending_ties)
            self._pending_ties.clear()
            self.show_position()
            if kept is not None:
                downstream(kept, meta)
            if (incremental.row_order == "asc" and incremental.end_out_of_range) or (
                incremental.row_order == "desc" and incremental.start_out_of_range
            ):
                stop()

        return push

    def show_position(self) -> None:
        for name in ("start_value", "last_value", "start_out_of_range", "end_out_of_range"):
            setattr(self._shown, name, getattr(self._incremental, name))

    def save(self) -> None:
        value = self._incremental.last_value
        if self._incremental.lag and self._stored_value is not None:
            value = self._pick((value, _comparable(self._stored_value, value)))
        if value is not None:
            ties = sorted(self._ties) if self._tells_ties_apart else []
            self._stored.update(last_value=value, unique_hashes=ties)

    def _check_range(self) -> None:
        first, end = self._incremental.initial_value, self._incremental.end_value
        if first is None or self._pick((end, _comparable(first, end))) != end:
            raise ValueError(f"end_value {end!r} needs an initial_value that is not past it")

    def _start(self) -> Any:
        first, start = self._incremental.initial_value, self._stored_value
        if start is None:
            return first
        if lag := self._incremental.lag:
            if self._pick not in (min, max):
                raise ValueError("lag needs min or max as last_value_func")
            start = _shifted(start, -lag if self._pick is max else lag)
            if first is not None:
                start = self._pick((start, _comparable(first, start)))
        # Code that starts from one of pendulum's datetimes goes on to call their methods.
        if isinstance(start, datetime) and hasattr(first, "instance"):
            return first.instance(start, tz=start.tzinfo)  # type: ignore[union-attr]
        return start

    def _new_part(self, item: Any) -> Any:
        if isinstance(item, list):
            kept = [part for part in map(self._new_part, item) if part is not None]
            return kept if kept or not item else None
        if isinstance(item, dict) or not is_arrow(item):
            return item if self._is_new(item) else None
        return self._new_rows(item.collect() if hasattr(type(item), "collect") else item)

    def _new_rows(self, frame: Any) -> Any:
        arrow = optional_library("pyarrow")
        if arrow is None:
            raise ValueError("incremental needs pyarrow to filter a frame: pip install pyarrow")
        library = type(frame).__module__.partition(".")[0]
        if library == "pandas":
            # A row's number differs from run to run, so it must not tell ties apart.
            table = arrow.Table.from_pandas(frame, preserve_index=not has_bare_index(frame))
        else:
            table = arrow.table(frame)
        judged = table
        if self._path and (self._key or not self._tells_ties_apart):
            needed = {self._path[0], *key_columns(self._key)}
            judged = table.select([name for name in table.column_names if name in needed])
        mask = [self._is_new(row) for rows in judged.to_batches(4096) for row in rows.to_pylist()]
        if not any(mask):
            return None
        # Later steps are given the kind of frame that was yielded.
        if library == "pandas":
            # An index that only counts rows must not turn into one that seems to hold data.
            counts_rows = type(frame.index).__name__ == "RangeIndex" and not frame.index.name
            return frame[mask].reset_index(drop=True) if counts_rows else frame[mask]
        return (frame if library == "polars" else table).filter(mask)

    def _is_new(self, record: Any) -> bool:
        incremental, pick = self._incremental, self._pick
        incremental.start_out_of_range = incremental.end_out_of_range = False
        value = record
        for name in self._path:
            value = _field(value, name)
        if type(value) not in (str, int):
            value = _as_stored(value)
        if value is None:
            if incremental.on_cursor_value_missing == "raise":
                raise ValueError(
                    f"the cursor {incremental.cursor_path} is null or missing in a record. Mend "
                    "it, or set on_cursor_value_missing to include or exclude"
                )
            return incremental.on_cursor_value_missing == "include"
        own = pick((value,))
        if (end := _comparable(incremental.end_value, value)) is not None and (
            pick((value, end)) != end or (own == end and incremental.range_end == "open")
        ):
            incremental.end_out_of_range = True
            return False
        if (start := _comparable(incremental.start_value, value)) is not None:
            if own == start and incremental.range_start == "closed":
                if self._tells_ties_apart and is_among(self._identity(record), self._loaded_ties):
                    return False
            elif pick((value, start)) == start:
                incremental.start_out_of_range = True
                return False
        last = _comparable(incremental.last_value, value)
        incremental.last_value = own if last is None else pick((value, last))
        if incremental.last_value != last:
            self._ties.clear()
            self._pending_ties.clear()
        if self._tells_ties_apart and own == incremental.last_value:
            self._pending_ties.append(record)
        return True

    def _identity(self, record: Any) -> Any:
        if not self._key:
            return record
        names = key_columns(self._key)
        for name in names:
            if isinstance(record, Mapping) and name not in record:
                raise ValueError(f"a record lacks {name}, the primary_key that incremental needs")
        values = [_field(record, name) for name in names]
        return values[0] if isinstance(self._key, str) else values


def _field(record: Any, name: str) -> Any:
    return record.get(name) if isinstance(record, (dict, Mapping)) else getattr(record, name, None)


def _as_stored(value: Any) -> Any:
    """NaN and NaT have no order, and load as null. The state keeps no nanoseconds."""
    if isinstance(value, (float, datetime)) and value != value:
        return None
    return value.replace(nanosecond=0) if getattr(value, "nanosecond", 0) else value


def _comparable(bound: Any, value: Any) -> Any:
    """`bound`, with a zone or without one as `value` is. No zone means UTC."""
    if not isinstance(bound, datetime) or not isinstance(value, datetime):
        return bound
    if value.tzinfo is None and bound.tzinfo is not None:
        return bound.astimezone(timezone.utc).replace(tzinfo=None)
    if value.tzinfo is not None and bound.tzinfo is None:
        return bound.replace(tzinfo=timezone.utc)
    return bound


def _shifted(value: Any, amount: float) -> Any:
    """Moves a datetime by seconds, a date by days, and a number by units, keeping its form."""
    if isinstance(value, datetime):
        return value + timedelta(seconds=amount)
    if isinstance(value, date):
        return value + timedelta(days=amount)
    if isinstance(value, (int, float)):
        return type(value)(value + amount)
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            if len(value) == len("2026-01-31"):
                return _shifted(date.fromisoformat(value), amount).isoformat()
            if len(value) >= (seconds_end := len("2026-01-31T00:00:00")):
                moved = _shifted(datetime.fromisoformat(value[:seconds_end]), amount)
                return moved.isoformat(value[10], "seconds") + value[seconds_end:]
    raise ValueError(f"lag needs a cursor of numbers, dates, datetimes or ISO text, not {value!r}")
