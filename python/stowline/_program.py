"""Finds the `stowline` program."""

from __future__ import annotations

import os
from pathlib import Path

from stowline.errors import ProgramError


def find_program() -> Path:
    """`$STOWLINE`, else the program in the wheel, else the one built in the checkout."""
    if named := os.environ.get("STOWLINE"):
        if not Path(named).is_file():
            raise ProgramError(f"STOWLINE names {named}, which is not a file; mend or unset it")
        return Path(named).absolute()
    package = Path(__file__).resolve().parent
    places = [package / "_bundle/bin/stowline", package.parent.parent / "build/bin/stowline"]
    for place in places:
        if place.is_file():
            return place
    raise ProgramError(
        f"the stowline program is neither at {places[0]} nor at {places[1]}. "
        "Install the wheel, run make in the checkout, or set STOWLINE to the program's path"
    )
