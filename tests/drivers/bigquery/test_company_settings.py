"""Labels, reservations, keys, a staging dataset, and who the program is to Google."""

import json
import socket
from collections.abc import Iterator

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.accounts import bearer_token
from drivers.bigquery.encryption import OF_JOB, key_in
from drivers.bigquery.messages import Reply, Request
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    MODES,
    RECREATE,
    STAGING,
    client_flags,
    client_settings,
    job_target,
    resource,
    stored_trees,
)
from drivers.bigquery.server import Listener

pytestmark = pytest.mark.slow

KEY = "projects/vault/locations/us/keyRings/ring/cryptoKeys/loads"
OWN_KEY = "projects/vault/locations/us/keyRings/ring/cryptoKeys/own"
RESERVATION = "projects/admin/locations/US/reservations/etl"
ROBOT = "robot@stowline-test.iam.invalid"


def made_tables(proxy: Proxy, since: int = 0) -> list[dict]:
    made = (each for each in proxy.log[since:] if each.kind == "tables.insert")
    return [each.request.json() for each in made if each.status == 200]


@pytest.mark.parametrize("mode", MODES)
def test_every_job_and_table_has_the_settings(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    bigquery.backend.settings["commit"] = mode
    bigquery.backend.create_dataset("shop", location="EU")
    bigquery.dataset = "shop"
    client_settings(bigquery).update(
        job_labels={"team": "data", "year": 2026, "urgent": None},
        reservation=RESERVATION,
        kms_key=KEY,
        staging_dataset_name_layout="%s_staging",
    )
    bigquery.load([{"id": 1}])
    before = len(proxy.log)
    merge = {"write_disposition": "merge", "primary_key": "id"}
    bigquery.load([{"id": 2}], merge if mode == "atomic" else {})
    assert not [each for each in proxy.log[before:] if each.request.path.endswith("/shop_staging")]
    assert stored_trees(bigquery) == [{"id": 1}, {"id": 2}]
    assert bigquery.load([{"n": 3}], RECREATE).report["warnings"] == []
    assert stored_trees(bigquery) == [{"n": 3}]

    sent = [each.job["configuration"] for each in proxy.log if each.job]
    assert all(job["labels"] == {"team": "data", "year": "2026", "urgent": ""} for job in sent)
    assert {job["reservation"] for job in sent} == {RESERVATION}
    writers = [job[kind] for job in sent for kind in ("load", "copy") if kind in job]
    assert {key_in(each, OF_JOB) for each in writers + stored_results(sent)} == {KEY}
    assert {key_in(table) for table in made_tables(proxy)} == {KEY}
    assert {key_in(resource(bigquery, name)) for name in bigquery.backend.table_names("shop")} == {
        KEY
    }
    places = [table["tableReference"] for table in made_tables(proxy)]
    assert {each["datasetId"] for each in places if STAGING in each["tableId"]} == {"shop_staging"}
    assert bigquery.backend.table_names("shop_staging") == []


def stored_results(jobs: list[dict]) -> list[dict]:
    """The queries whose result BigQuery stores."""
    queries = [job["query"] for job in jobs if "query" in job and not job.get("dryRun")]
    return [query for query in queries if query["query"].startswith("SELECT")]


def test_flags_reach_a_query_and_a_resumed_load(bigquery: Warehouse, proxy: Proxy) -> None:
    flags = [*client_flags(bigquery), "--job-labels", "team=data,stage=", "--kms-key", KEY]
    bigquery.run("query", bigquery.destination, "WITH a AS (SELECT 1 AS n) SELECT n FROM a", *flags)
    assert key_in(proxy.jobs[-1].configuration["query"], OF_JOB) == KEY

    bigquery.write("t.jsonl", [{"id": 1}])
    flags += ["--staging-dataset-name-layout=scratch", "--allow-expired-partitions"]
    proxy.faults.fail("503", onward=True)
    load = ["load", "t.jsonl", "--into", bigquery.destination, *flags]
    bigquery.run(*load, "--retry-timeout=0.05", status=3)
    proxy.faults.heal()
    bigquery.run("resume")
    assert {json.dumps(job.configuration["labels"]) for job in proxy.jobs} == {
        '{"stage": "", "team": "data"}'
    }
    assert key_in(resource(bigquery)) == KEY
    assert f"`scratch`.`{STAGING}" in proxy.jobs[-1].sql

    client_settings(bigquery).update(kms_key=KEY, staging_dataset_name_layout="scratch")
    offline = bigquery.load([{"id": 1}], RECREATE, flags=["--dry-run", "--offline"]).stdout
    assert f"kms_key_name = '{KEY}'" in offline
    assert f"`scratch`.`{STAGING}" in offline


@pytest.mark.parametrize("mode", MODES)
def test_a_stored_table_keeps_its_key_and_says_so(
    bigquery: Warehouse, proxy: Proxy, mode: str
) -> None:
    bigquery.backend.settings["commit"] = mode
    bigquery.load([{"id": 1, "lines": [{"n": 1}]}])
    own = {"encryptionConfiguration": {"kmsKeyName": f"{OWN_KEY}/cryptoKeyVersions/3"}}
    proxy.call("PATCH", f"/bigquery/v2/projects/{proxy.project}/datasets/main/tables/t", own)
    client_settings(bigquery)["kms_key"] = KEY
    before = len(proxy.log)
    keyless, other = bigquery.load([{"id": 2, "lines": [{"n": 2}]}]).report["warnings"]
    assert "protect t__lines:" in keyless
    assert "protect t:" in other
    assert OWN_KEY in other
    staging = [t for t in made_tables(proxy, before) if STAGING in t["tableReference"]["tableId"]]
    assert {t["schema"]["fields"][0]["name"]: key_in(t) for t in staging} == {
        "id": OWN_KEY,
        "n": KEY,
    }
    assert [key_in(resource(bigquery, name)) for name in ("t", "t__lines")] == [OWN_KEY, None]

    del client_settings(bigquery)["kms_key"]
    bigquery.load([{"id": 3}], RECREATE)
    assert key_in(resource(bigquery)) == OWN_KEY


def test_a_run_without_the_settings_finishes_a_free_load_that_had_them(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.backend.settings["commit"] = "free"
    plain = dict(client_settings(bigquery))
    client_settings(bigquery).update(kms_key=KEY, staging_dataset_name_layout="scratch")
    bigquery.load([{"id": 1, "lines": [{"n": 1}]}])
    client_settings(bigquery)["retry_timeout"] = 0.05
    proxy.faults.fail("503", match=lambda each: bool(job_target(each, "copy")), onward=True)
    bigquery.load([{"id": 2, "lines": [{"n": 2}]}], {"write_disposition": "replace"}, status=3)
    proxy.faults.heal()
    bigquery.run("discard", "--all")
    assert len(bigquery.backend.table_names("scratch")) == 2

    bigquery.backend.settings["bigquery"] = plain
    bigquery.load([{"id": 3}])
    assert stored_trees(bigquery) == [{"id": 2, "t__lines": [{"n": 2}]}, {"id": 3}]
    assert [key_in(resource(bigquery, name)) for name in ("t", "t__lines")] == [KEY, KEY]
    assert bigquery.backend.table_names("scratch") == []


def test_a_staging_dataset_takes_the_default_key_and_must_share_the_location(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    default = {"defaultEncryptionConfiguration": {"kmsKeyName": KEY}}
    bigquery.backend.create_dataset("shop", location="EU", **default)
    bigquery.backend.create_dataset("scratch", location="US")
    bigquery.dataset = "shop"
    client_settings(bigquery)["staging_dataset_name_layout"] = "scratch"
    assert "scratch is in US, but shop is in EU" in bigquery.load([{"id": 1}], status=2).stderr
    assert [key_in(table) for table in made_tables(proxy)] == [KEY]
    assert bigquery.backend.table_names("scratch") == bigquery.backend.table_names("shop") == []


def test_bad_settings_are_refused_before_any_call(bigquery: Warehouse, proxy: Proxy) -> None:
    good = dict(client_settings(bigquery), iam_endpoint=proxy.url)
    for name, value in [
        ("job_labels", {"Team": "data"}),
        ("job_labels", {"team": "a,b=c"}),
        ("job_labels", "1st=a"),
        ("job_labels", "a=1,a=2"),
        ("job_labels", {"a": "é" * 64}),
        ("job_labels", {f"k{n}": "" for n in range(65)}),
        ("job_labels", ["a"]),
        ("kms_key", "hush"),
        ("kms_key", f"{KEY}/cryptoKeyVersions/1"),
        ("reservation", "projects//locations/US/reservations/etl"),
        ("impersonate_service_account", "hush/../a@b"),
        ("iam_endpoint", proxy.url.replace("//", "//me:hush@")),
        ("staging_dataset_name_layout", "%s_%s"),
        ("staging_dataset_name_layout", "a.b"),
        ("allow_expired_partitions", "perhaps"),
    ]:
        bigquery.backend.settings["bigquery"] = good | {name: value}
        error = bigquery.load([{"id": 1}], status=2).stderr
        assert name in error
        assert "hush" not in error
    assert proxy.log == []


def test_it_acts_as_another_account(bigquery: Warehouse, proxy: Proxy) -> None:
    key = json.loads(proxy.key_file.read_text()) | {"quota_project_id": "the-callers"}
    proxy.key_file.write_text(json.dumps(key))
    bigquery.env.pop("GOOGLE_CLOUD_QUOTA_PROJECT", None)
    client_settings(bigquery).update(impersonate_service_account=ROBOT, iam_endpoint=proxy.url)
    refused = bigquery.load([{"id": 1}], status=3)
    assert "roles/iam.serviceAccountTokenCreator" in refused.stderr
    assert {each.kind for each in proxy.log} == {"generateAccessToken"}
    assert bearer_token(proxy.log[-1].request) not in refused.stdout + refused.stderr

    proxy.account.may_act_as.add(ROBOT)
    before = len(proxy.log)
    for fault, nth in (("503", 1), ("401", 2)):
        proxy.faults.fail(fault, nth, match=lambda each: each.kind == "generateAccessToken")
    proxy.faults.fail("401", match=lambda each: each.is_transaction)
    bigquery.run("resume")
    assert stored_trees(bigquery) == [{"id": 1}]
    asks = [each for each in proxy.log[before:] if each.kind == "generateAccessToken"]
    calls = [each.request for each in proxy.log[before:] if each not in asks]
    assert {proxy.account.acting_as.get(bearer_token(call)) for call in calls} == {ROBOT}
    assert 4 <= len(asks) <= 5
    assert {each.request.headers["x-goog-user-project"] for each in asks} == {"the-callers"}
    assert not [call for call in calls if "x-goog-user-project" in call.headers]


@pytest.fixture
def keyless(bigquery: Warehouse) -> Iterator[Warehouse]:
    """It has no key, and its metadata server is a port of the test's own that takes no call."""
    del client_settings(bigquery)["credentials"]
    kept = (name for name in bigquery.env if not name.lower().endswith("_proxy"))
    bigquery.env = {name: bigquery.env[name] for name in kept if not name.startswith("GOOGLE_")}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        bigquery.env["HOME"] = str(bigquery.folder)
        bigquery.env["GCE_METADATA_ROOT"] = f"127.0.0.1:{deaf.getsockname()[1]}"
        yield bigquery


def test_a_metadata_server_is_asked_again_only_if_it_answers(
    keyless: Warehouse, proxy: Proxy
) -> None:
    query = ["query", keyless.destination, "SELECT 1", *client_flags(keyless)]
    # A call that was given up after retries would say first what it was for.
    assert keyless.run(*query, status=3).stderr.startswith("error: no Google access token")

    failures = [503, 500, 429]

    def answer(request: Request) -> Reply:
        if not request.path.endswith("/token"):
            return Reply(404)
        return Reply(failures.pop()) if failures else proxy.account.new_token()

    server = Listener(answer)
    try:
        keyless.env["GCE_METADATA_ROOT"] = server.url.removeprefix("http://")
        keyless.run(*query)
    finally:
        server.stop()
    assert not failures
