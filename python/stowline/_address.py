"""Keeps a warehouse's password or key off command lines and disks."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO

from stowline._options import argument

_VARIABLE = "STOWLINE_DESTINATION"


def handed_over(into: object) -> tuple[str, dict[str, str]]:
    """The word for the command line, which any user can read, and the variables that it needs."""
    address = argument("into", into)
    if address.startswith("env:") or not re.search("[:=@]", address):
        return address, {}
    return f"env:{_VARIABLE}", {_VARIABLE: address}


@contextmanager
def key_file(key: Mapping[str, object]) -> Iterator[str]:
    """A path at which a `Child` finds the key as JSON, for as long as the block lasts.

    The file has no name, so that a killed process leaves no key behind.
    """
    with _nameless_file() as file:
        json.dump(key, file)
        file.flush()
        yield f"/proc/self/fd/{file.fileno()}"


def _nameless_file() -> IO[str]:
    # Some builds of Python lack it.
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("key"), "w")
    return tempfile.TemporaryFile("w")
