"""The stages depend on each other one way only, as src/CMakeLists.txt declares."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src"
PUBLIC = ROOT / "include"


def declared_uses() -> dict[str, list[str]]:
    text = re.sub(r"#.*", "", (SOURCE / "CMakeLists.txt").read_text())
    uses = {}
    for stage, arguments in re.findall(r"stowline_stage\(\s*([\w/]+)([^)]*)\)", text):
        listed = re.search(r"\bUSES\b(.*?)(\bLINKS\b|$)", arguments, re.DOTALL)
        uses[stage] = listed[1].split() if listed else []
    return uses


USES = declared_uses()


def reachable(stage: str) -> set[str]:
    return {stage}.union(*(reachable(used) for used in USES[stage]))


def sources(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.[ch]pp"))


def includes(file: Path) -> list[str]:
    """The project's own headers that a file includes, however the path is bracketed."""
    found = re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', file.read_text(), re.MULTILINE)
    return [path for bracket, path in found if bracket == '"' or (SOURCE / path).is_file()]


def is_public(header: str) -> bool:
    return Path(header).parent == Path("stowline") and (PUBLIC / header).is_file()


def test_every_source_folder_is_a_stage() -> None:
    folders = {file.parent.relative_to(SOURCE).as_posix() for file in SOURCE.rglob("*.[ch]pp")}
    assert folders == set(USES)


def test_stages_form_no_cycle() -> None:
    assert set(TopologicalSorter(USES).static_order()) == set(USES)


@pytest.mark.parametrize("stage", USES)
def test_a_stage_includes_only_what_it_uses(stage: str) -> None:
    allowed = reachable(stage)
    strays = [
        f"{file.name} includes {header}"
        for file in sources(SOURCE / stage)
        for header in includes(file)
        if not is_public(header) and Path(header).parent.as_posix() not in allowed
    ]
    assert not strays


@pytest.mark.parametrize("folder", ["cli", "include/stowline"])
def test_the_outside_sees_only_public_headers(folder: str) -> None:
    files = sources(ROOT / folder)
    own = {file.name for file in files} | {f"{folder}/{file.name}" for file in files}
    strays = [
        f"{file.name} includes {header}"
        for file in files
        for header in includes(file)
        if not is_public(header) and header not in own
    ]
    assert files
    assert not strays
