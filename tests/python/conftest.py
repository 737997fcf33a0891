"""Fixtures for the tests of the Python package."""

from pathlib import Path

import pytest

import stowline


@pytest.fixture(autouse=True)
def isolated(program, tmp_path, monkeypatch):
    """The package, here and in child processes, runs the program under test in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STOWLINE", str(program))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PYTHONPATH", str(Path(stowline.__file__).parent.parent))


@pytest.fixture
def on_bigquery(bigquery, monkeypatch):
    """The arguments that send a load or a query to the stand-in."""
    for name in ("GOOGLE_APPLICATION_CREDENTIALS", "no_proxy"):
        monkeypatch.setenv(name, bigquery.env[name])
    return {"into": bigquery.destination, **bigquery.backend.settings["bigquery"]}


@pytest.fixture(params=["duckdb", "bigquery"])
def each_warehouse(request):
    """An empty warehouse of each kind, and the arguments that reach it."""
    if request.param == "bigquery":
        return request.getfixturevalue("bigquery"), request.getfixturevalue("on_bigquery")
    warehouse = request.getfixturevalue("warehouse")
    return warehouse, {"into": warehouse.destination}
