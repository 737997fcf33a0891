"""Plays every case in tests/cases."""

from pathlib import Path

import pytest
from harness.cases import Case, play, read_cases
from harness.warehouse import Warehouse

CASES = [
    pytest.param(case, id=f"{file.stem}: {case['name']}")
    for file in sorted((Path(__file__).parent / "cases").glob("*.yaml"))
    for case in read_cases(file)
]


@pytest.mark.parametrize("case", CASES)
def test_case(case: Case, warehouse: Warehouse) -> None:
    play(case, warehouse)
