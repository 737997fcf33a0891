"""A pipeline's own folder: its last arguments, and its loads' placeholders. No load needs it."""

import logging
import os
import re
from pathlib import Path
from typing import Any

from stowline.dlt.pipeline import _typed_json


def default_pipelines_dir() -> Path:
    state_home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state_home) / "stowline" / "pipelines"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def arguments(self) -> dict[str, Any]:
        return self._read(self.path / "arguments.json") or {}

    def package_state(self, load_id: str) -> dict[str, Any]:
        is_id = re.fullmatch(r"[\d.]+", load_id)
        state = self._read(self.path / "package_states" / f"{load_id}.json") if is_id else None
        if state is None:
            raise LookupError(f"{self.path} has no record of the load {load_id!r}")
        return state

    def remember(self, arguments: dict[str, Any], package_states: dict[str, Any]) -> None:
        try:
            self._write(self.path / "arguments.json", arguments)
            for load_id, state in package_states.items():
                self._write(self.path / "package_states" / f"{load_id}.json", state)
        except OSError as error:
            # To raise would say that the load failed, and invite a second one.
            logging.getLogger("stowline").warning("the load is committed, but %s", error)

    def _read(self, file: Path) -> dict[str, Any] | None:
        return _typed_json.loads(file.read_bytes()) if file.is_file() else None

    def _write(self, file: Path, content: object) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}.tmp")
        draft.write_text(_typed_json.dumps(content), "ascii")
        draft.replace(file)
