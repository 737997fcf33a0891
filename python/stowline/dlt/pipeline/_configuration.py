"""Notices settings that dlt would read and that would be passed over here."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from stowline.dlt._unsupported import UnsupportedError
from stowline.dlt.destinations._destination import Destination

# The sections that decide which rows go where. Others, such as `runtime`, tune dlt itself.
_SECTIONS = ("sources", "schema", "data_item_normalizer", "parquet_normalizer", "json_normalizer")
_SETTINGS = ("dataset_name", "dataset_name_layout", "dev_mode", "refresh")
_TOML_LINE = re.compile(r"^\s*(?:\[+([\w.\"' -]+)\]|([\w.\"'-]+)\s*=)", re.MULTILINE)


def refuse_configuration(pipeline_name: str, destination: Destination) -> None:
    names = (destination.destination_name.lower(), type(destination).__name__, "credentials")
    for path, origin in _settings():
        if path[0] == "pipelines":
            path = path[1:]
        if path[:1] == [pipeline_name.lower()]:
            path = path[1:]
        if len(path) > 1 and path[0] == "normalize":
            path = path[1:]
        if len(path) > 1 and path[0] == "destination":
            is_overridden = "credentials" in path and destination._has_credentials
            is_used = path[1] in names and not is_overridden
        elif len(path) == 1:
            # An environment variable of so plain a name is as likely to be another program's.
            is_used = path[0] in _SETTINGS and origin.endswith(".toml")
        else:
            is_used = bool(path) and path[0] in _SECTIONS
        if is_used:
            raise UnsupportedError(
                f"dlt's configuration: `{'.'.join(path)}` is set in {origin}",
                "Pass the value as an argument, and remove the setting",
            )


def _settings() -> Iterator[tuple[list[str], str]]:
    """The names of the settings, never their values, and where each is."""
    for variable in os.environ:
        yield variable.lower().split("__"), f"the environment variable {variable}"
    folder = Path(os.environ.get("DLT_PROJECT_DIR", ".")) / ".dlt"
    for file in (folder / "config.toml", folder / "secrets.toml"):
        text = file.read_text("utf-8", "replace") if file.is_file() else ""
        section = ""
        for header, key in _TOML_LINE.findall(re.sub(r"(?s)(\"\"\"|''').*?\1", "", text)):
            section = f"{header}." if header else section
            if key:
                yield re.sub(r"[\"' ]", "", section + key).lower().split("."), str(file)
