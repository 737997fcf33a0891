"""What an ELF file asks of the dynamic loader, as the toolchain's readelf reports it."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

Version = tuple[int, ...]

TOOLS = Path(sys.prefix, "bin")

# Versions that glibc defines without a number, and the release that brought each.
NAMED_VERSIONS = {"ABI_DT_RELR": "2.36"}


class BundleError(Exception):
    """The program cannot be made self-contained. The message says why."""


@dataclass(frozen=True)
class Elf:
    needed: list[str]
    # DT_RPATH only. DT_RUNPATH would yield to a user's LD_LIBRARY_PATH.
    rpath: str
    glibc: Version
    has_debug_info: bool


def read_elf(file: Path) -> Elf:
    flags = ["--wide", "--dynamic", "--version-info", "--sections"]
    text = subprocess.check_output(
        [TOOLS / "readelf", *flags, file], text=True, env={"LC_ALL": "C"}
    )
    rpath = re.search(r"\(RPATH\).*\[(.*)\]", text)
    versions = [_glibc_version(name, file) for name in re.findall(r"Name: GLIBC_(\S+)", text)]
    return Elf(
        needed=re.findall(r"\(NEEDED\).*\[(.*)\]", text),
        rpath=rpath[1] if rpath else "",
        glibc=max(versions, default=()),
        has_debug_info=" .debug_info " in text,
    )


def _glibc_version(name: str, file: Path) -> Version:
    number = NAMED_VERSIONS.get(name, name)
    if not re.fullmatch(r"[0-9.]+", number):
        raise BundleError(f"{file} needs GLIBC_{name}, which no manylinux tag promises")
    return tuple(map(int, number.split(".")))
