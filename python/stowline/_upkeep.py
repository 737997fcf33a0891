"""`status`, `show`, `cursor` and `drop`, as those commands. `options` are their flags."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Mapping
from typing import Any

from stowline._address import handed_over
from stowline._child import Child
from stowline._options import UPKEEP_OPTIONS, Keywords, argument, flags

Into = str | os.PathLike[str]


def status(into: Into, **options: object) -> dict[str, Any]:
    """The warehouse's `datasets` and past `loads`, and this machine's `pending` packages."""
    return report_of(["status"], into, [], options)


def show(into: Into, load_id: str, **options: object) -> list[dict[str, Any]]:
    """What the load with this id or trx id did, for each of its root tables."""
    return list(report_of(["show"], into, [argument("load_id", load_id)], options)["loads"])


def cursor(
    into: Into,
    table: str,
    *,
    set: object = None,
    column: str | None = None,
    reset: bool = False,
    **options: object,
) -> dict[str, str]:
    """A root table's cursors, by column, once `set` has moved one or `reset` has forgotten them."""
    words = ["cursor", *(["--reset"] if reset else [])]
    if set is not None:
        value = set.isoformat() if isinstance(set, datetime.date) else set
        words.append(f"--set={argument('set', value)}")
    if column is not None:
        words.append(f"--column={argument('column', column)}")
    return dict(report_of(words, into, [argument("table", table)], options)["cursors"])


def drop(into: Into, *tables: str, dry_run: bool = False, **options: object) -> dict[str, int]:
    """Removes root tables with their nested tables and bookkeeping, and gives each table's rows.

    It does not ask. With `dry_run` it only lists them.
    """
    names = [argument("table", table) for table in tables]
    words = ["drop", "--dry-run" if dry_run else "--yes"]
    return dict(report_of(words, into, names, options)["dropped"])


def report_of(
    command: list[str],
    into: Into,
    names: list[str],
    options: Mapping[str, object],
    known: Keywords = UPKEEP_OPTIONS,
) -> dict[str, Any]:
    """What `stowline COMMAND --json OPTIONS INTO NAMES` prints."""
    address, variables = handed_over(into)
    words = [*command, "--json", *flags(options, known), "--", address, *names]
    return dict(json.loads(Child(words, variables).run()))
