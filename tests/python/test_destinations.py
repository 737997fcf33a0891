"""What Python asks the program about warehouses, and how an address reaches the program."""

import traceback

import pytest

import stowline
import stowline.dlt as dlt
from stowline.dlt._warehouse import Warehouse

SECRETS = [
    "nosuch://ann:hunter2@127.0.0.1/shop",
    "nosuch://127.0.0.1/shop?password=hunter2",
    "nosuch://127.0.0.1/shop?password=a@hunter2",
    "nosuch://ann:hunter2?x@127.0.0.1/shop",
]


@pytest.fixture
def calls(program, tmp_path, monkeypatch):
    """Gives the command lines that the program has had. It also has a setting `flavour`."""
    log, wrapper = tmp_path / "calls", tmp_path / "wrapper"
    wrapper.write_text(
        f"""#!/bin/sh
echo "$*" >> '{log}'
[ "$1" = warehouses ] || exec '{program}' "$@"
'{program}' "$@" | sed s/quota_project/flavour/
"""
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("STOWLINE", str(wrapper))
    return lambda: log.read_text().splitlines()


def test_a_plain_call_does_not_ask_for_the_settings(calls):
    stowline.load([{"n": 1}], "a.duckdb", "t", dataset="d", mode="replace")
    assert stowline.query("a.duckdb", "FROM t SELECT n", dataset="d").fetchall() == [(1,)]
    assert [call.split()[0] for call in calls()] == ["stream", "query"]


def test_the_keywords_are_the_programs_and_are_asked_for_once(calls):
    with pytest.raises(stowline.UsageError, match="nearest known one is flavour"):
        stowline.query("a.duckdb", "SELECT 1", flavor="x")
    with pytest.raises(stowline.UsageError, match="unknown option commit"):
        stowline.query("a.duckdb", "SELECT 1", commit="free")
    with pytest.raises(stowline.StowlineError):
        stowline.load([{"n": 1}], "a.duckdb", "t", flavour="x")
    assert calls() == ["warehouses --json", "stream --into=a.duckdb --flavour=x"]


@pytest.mark.parametrize("address", SECRETS)
def test_a_password_reaches_no_command_line_and_no_error(calls, address):
    warehouse = Warehouse(dlt.destinations.duckdb(), address, "d")
    for call in (
        lambda: stowline.load([{"n": 1}], address, "t"),
        lambda: stowline.query(address, "SELECT 1"),
        warehouse.tables,
    ):
        with pytest.raises(stowline.UsageError, match="nosuch:// destinations") as refusal:
            call()
        assert "hunter2" not in "".join(traceback.format_exception(refusal.value))
    assert "hunter2" not in f"{calls()} {warehouse!r}"


@pytest.mark.parametrize("address", SECRETS)
def test_dlt_refuses_an_address_without_showing_its_password(address):
    for call in (dlt.destinations.duckdb, lambda url: dlt.pipeline("p", destination=url)):
        with pytest.raises(dlt.UnsupportedError) as refusal:
            call(address)
        assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("into", ["./a:b@c.duckdb", "env:SHOP"])
def test_a_destination_that_goes_through_the_environment_is_loaded(into, monkeypatch):
    monkeypatch.setenv("SHOP", "./a:b@c.duckdb")
    assert stowline.load([{"n": 1}], into, "t").destination.endswith("/a:b@c.duckdb")
    assert stowline.query(into, "SELECT n FROM t").fetchall() == [(1,)]


def test_a_mapping_and_a_switch_become_flags(calls):
    labels = {"team": "data", "year": 2026, "urgent": None}
    options = {"job_labels": labels, "allow_expired_partitions": True, "dry_run": True}
    stowline.load([{"n": 1}], "bigquery://my-project", "t", offline=True, **options)
    assert "--job-labels=team=data,year=2026,urgent= --allow-expired-partitions " in calls()[-1]
    for wrong in ({"job_labels": {"a": "b,c=d"}}, {"allow_expired_partitions": "yes"}):
        with pytest.raises(stowline.UsageError, match=next(iter(wrong))):
            stowline.load([{"n": 1}], "a.duckdb", "t", **wrong)
    assert len(calls()) == 2
