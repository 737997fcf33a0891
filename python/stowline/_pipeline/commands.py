"""The program's two commands for dlt's packages."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import dlt
from dlt.common.runtime import signals

from stowline._address import handed_over
from stowline._child import Child
from stowline._options import RUN_OPTIONS, flags
from stowline._pipeline.warehouses import Target

_RUN_SETTINGS = "threads", "memory", "work_dir"


def normalize(
    extracted: Path, schema: Path, out: Path, config: Any, longest_name: int | None
) -> Any:
    """`config` is that of dlt's normalize step."""
    words = ["dlt-normalize", str(extracted), f"--schema={schema}", f"--out={out}"]
    if config.parquet_normalizer.add_dlt_id:
        words.append("--add-dlt-id")
    if not config.destination_capabilities.supports_naive_datetime:
        words.append("--zoned-timestamps")
    if longest_name:
        words.append(f"--longest-name={longest_name}")
    return _answer(Child([*words, "--json", *_configured(_RUN_SETTINGS)]), lambda: None)


def load(
    package: Path,
    schema: Path,
    state: Path,
    target: Target,
    sql: Any,
    own_settings: Iterable[str],
    before_commit: Callable[[], None],
) -> Any:
    """`sql` is dlt's SQL client, which has the names of the datasets."""
    address, variables = handed_over(target.address)
    words = ["dlt-load", str(package), f"--schema={schema}", f"--package-state={state}"]
    words += [f"--into={address}", f"--dataset={sql.dataset_name}"]
    words += [f"--staging-dataset={sql.staging_dataset_name}", *flags(target.settings, RUN_OPTIONS)]
    words += ["--ask", "--json", *_configured([*_RUN_SETTINGS, *own_settings])]
    return _answer(Child(words, {**variables, **target.variables}), before_commit)


def _configured(names: Iterable[str]) -> list[str]:
    settings = {name: dlt.config.get(f"stowline.{name}", str) for name in names}
    return flags({name: value for name, value in settings.items() if value}, RUN_OPTIONS)


def _answer(child: Child, before_commit: Callable[[], None]) -> Any:
    # During its steps dlt turns the first Ctrl-C or SIGTERM into a flag.
    return json.loads(child.attend(signals.was_signal_received, before_commit))
