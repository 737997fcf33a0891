"""Fixtures for the black-box tests, which run the built program as a user would."""

import os
from pathlib import Path

import pytest

# Before the import, so that a failed check inside the harness shows its values.
pytest.register_assert_rewrite("harness")

from harness.duckdb_backend import DuckDbBackend  # noqa: E402
from harness.warehouse import Warehouse  # noqa: E402


@pytest.fixture(scope="session")
def program() -> Path:
    """The program under test: `$STOWLINE`, or else the one in the build folder."""
    built = Path(__file__).parent.parent / "build" / "bin" / "stowline"
    path = Path(os.environ.get("STOWLINE", built)).resolve()
    if not path.is_file():
        pytest.fail(f"{path} is missing: run make, or set STOWLINE", pytrace=False)
    return path


@pytest.fixture
def warehouse(program: Path, tmp_path: Path) -> Warehouse:
    """An empty DuckDB warehouse in a folder of its own."""
    return Warehouse(program, tmp_path, DuckDbBackend(tmp_path / "warehouse.duckdb"))
