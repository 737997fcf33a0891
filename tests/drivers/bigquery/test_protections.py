"""What a replaced table keeps of its protections, and projects with no billing account."""

import datetime

from harness.warehouse import Warehouse

from drivers.bigquery.catalog import ROW_POLICIES
from drivers.bigquery.encryption import key_in
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    BY_DAY,
    NEW_DATASET,
    PARTITIONED,
    RECREATE,
    REPLACE,
    order,
    resource,
    stored_trees,
    table_path,
    writes,
)

KEY = "projects/vault/locations/us/keyRings/ring/cryptoKeys/own"
POLICY = {ROW_POLICIES: [{"filterPredicate": "id > 1"}]}


def test_a_free_replace_keeps_the_key_and_the_constraints(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.backend.settings["commit"] = "free"
    bigquery.load([{"id": 1}])
    constraints = {"primaryKey": {"columns": ["id"]}}
    protections = {"encryptionConfiguration": {"kmsKeyName": KEY}, "tableConstraints": constraints}
    proxy.call("PATCH", table_path(bigquery, "t"), protections)
    assert bigquery.load([{"id": 2}], REPLACE).report["warnings"] == []
    assert stored_trees(bigquery) == [{"id": 2}]
    assert key_in(resource(bigquery)) == KEY
    assert resource(bigquery)["tableConstraints"] == constraints


def test_row_policies_are_never_dropped_in_silence(bigquery: Warehouse, proxy: Proxy) -> None:
    settings = bigquery.backend.settings
    settings["commit"] = "free"
    rows = [{"id": 1, "lines": [{"n": 1}]}]
    bigquery.load(rows)
    proxy.call("PATCH", table_path(bigquery, "t__lines"), POLICY)
    before = len(proxy.log)
    assert "row access policies of t__lines" in bigquery.load(rows, REPLACE, status=1).stderr
    assert writes(proxy, before) == []

    for mode in ("free", "atomic"):
        settings["commit"] = mode
        (warning,) = bigquery.load(rows, RECREATE, flags=["--dry-run"]).report["warnings"]
        assert "recreate drops the row access policies of t__lines," in warning

    settings["commit"], proxy.may_list_row_policies = "free", False
    (warning,) = bigquery.load(rows, REPLACE).report["warnings"]
    assert "bigquery.rowAccessPolicies.list" in warning
    assert ROW_POLICIES not in resource(bigquery, "t__lines")


def test_a_sandbox_takes_free_loads_and_points_to_them(bigquery: Warehouse, proxy: Proxy) -> None:
    proxy.is_sandbox, bigquery.dataset = True, NEW_DATASET
    today = datetime.datetime.now(datetime.UTC).date().isoformat()

    def refuse_atomic(options: dict) -> None:
        bigquery.backend.settings["commit"] = "atomic"
        before = len(proxy.jobs)
        assert "Use --commit free" in bigquery.load([order(0, today)], options, status=2).stderr
        assert len(proxy.jobs) == before
        bigquery.run("discard", "--all")

    refuse_atomic(PARTITIONED)
    bigquery.backend.settings["commit"] = "free"
    for number, options in enumerate([PARTITIONED, BY_DAY, PARTITIONED | REPLACE], 1):
        (warning,) = bigquery.load([order(number, today)], options).report["warnings"]
        assert "Receipts lapse" in warning
        assert stored_trees(bigquery) == [order(number, today)]
    refuse_atomic(RECREATE)
    assert stored_trees(bigquery) == [order(3, today)]


def test_a_transaction_that_no_account_pays_for_is_plainly_refused(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    """The dataset is older than the loss of the account, so only the transaction finds out."""
    proxy.is_sandbox = True
    result = bigquery.load([{"id": 1}], status=2)
    assert "Use --commit free" in result.stderr
    assert result.report["status"] == "invalid"
