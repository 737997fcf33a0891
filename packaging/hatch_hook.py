"""Hatchling's build hook: it puts the program into the wheel, building it first if need be."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# pip isolates a build through these, and they would mislead the toolchain's own Python and pip.
ISOLATION = ("PYTHONPATH", "PYTHONNOUSERSITE", "PIP_BUILD_TRACKER", "PIP_CONSTRAINT")


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="stowline-bundle-")
        if version == "editable":
            # The package finds the program in the checkout.
            self._run("make", "cli")
            return
        staged = Path(os.environ.get("STOWLINE_STAGED") or self._stage())
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + (staged / "platform-tag").read_text()
        build_data["force_include"][str(staged / "bundle")] = "stowline/_bundle"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _stage(self) -> str:
        self._run("make", "cli")
        python = str(Path(self.root, ".toolchain/bin/python"))
        self._run(python, "packaging/dist.py", "--stage-only", "--out", self._scratch.name)
        return self._scratch.name

    def _run(self, *command: str) -> None:
        if sys.platform != "linux":
            raise RuntimeError(f"Stowline builds on Linux only, and this is {platform.system()}")
        if not shutil.which("make"):
            raise RuntimeError("building Stowline needs make: install it, or install the wheel")
        environment = {name: value for name, value in os.environ.items() if name not in ISOLATION}
        environment["STOWLINE_SKIP_DEV_PACKAGES"] = "1"
        subprocess.run(command, cwd=self.root, env=environment, check=True)
