"""Whatever fails, and whoever else is loading, a load lands exactly once.

STOWLINE_ALL_FAULTS=1 tries every fault on every exchange, each in a load of its own. The default
gives each exchange one fault, and STOWLINE_FAULT_SEED deals them out differently.
"""

import base64
import itertools
import os
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable

import pytest
from harness.backend import Row
from harness.warehouse import Warehouse

from drivers.bigquery.faults import FAULTS, Exchange, Match
from drivers.bigquery.outages import (
    appends_to,
    copies_to,
    is_transaction,
    load_into_outage,
    stages_rows,
)
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    BOOK,
    BY_DAY,
    CHUNK,
    DAY_1,
    DAY_2,
    DAY_3,
    MODES,
    NEW,
    NEW_DATASET,
    OLD,
    PARTITIONED,
    assert_orders,
    begins_entry,
    client_settings,
    job_target,
    order,
    receipts,
    resource,
    staging_tables,
    start_load,
    stored_trees,
    table_path,
)

pytestmark = pytest.mark.slow

ALL_FAULTS = os.environ.get("STOWLINE_ALL_FAULTS") == "1"
SEED = int(os.environ.get("STOWLINE_FAULT_SEED", "1"))
# Too random to compress into one chunk, so the root's upload is resumable and the lines' is not.
PADDING = base64.b64encode(random.Random(0).randbytes(CHUNK + 50_000)).decode()
VARYING = re.compile(r"\d{10}_[0-9a-f]{12}|(?<=_)[0-9a-f]{32}_\d+|(?<=%24)\d\d+|(?<=datasets/)\w+")
# A signature, and which of the exchanges that have it.
Call = tuple[str, int]


@pytest.fixture(params=MODES)
def mode(request: pytest.FixtureRequest, bigquery: Warehouse) -> str:
    bigquery.backend.settings["commit"] = request.param
    return request.param


def signature(exchange: Exchange) -> str:
    """What an exchange is for. Its number would not do, since tables are handled in parallel."""
    request = exchange.request
    subject = request.headers.get("content-range", "").partition("-")[0]
    if exchange.kind in ("jobs.insert", "jobs.upload"):
        subject = (exchange.job or request.json())["jobReference"].get("jobId", "dry run")
    elif exchange.kind == "tables.insert":
        subject = request.json()["tableReference"]["tableId"]
    return VARYING.sub("*", f"{exchange.kind} {request.path} {subject}")


def numbered(log: list[Exchange]) -> dict[Call, Exchange]:
    seen: Counter[str] = Counter()
    found = {}
    for exchange in log:
        name = signature(exchange)
        seen[name] += 1
        found[name, seen[name]] = exchange
    return dict(sorted(found.items()))


class Dealer:
    """Gives each exchange the least used of the faults that it can suffer."""

    def __init__(self) -> None:
        self.used: Counter[str] = Counter()
        self._random = random.Random(SEED)

    def deal(self, exchange: Exchange) -> str:
        fitting = [fault for fault in FAULTS if exchange.can_suffer(fault)]
        self._random.shuffle(fitting)
        # Few exchanges can suffer these, so they are not left to chance.
        rare = [
            f for f in ("conflict", "partial", "job_error") if f in fitting and not self.used[f]
        ]
        fault = rare[0] if rare else min(fitting, key=self.used.__getitem__)
        self.used[fault] += 1
        return fault


def use_every_kind_of_exchange(bigquery: Warehouse) -> None:
    client_settings(bigquery)["upload_chunk_size"] = CHUNK
    # Only a token that was issued can expire.
    bigquery.env["GOOGLE_CLOUD_CPP_EXPERIMENTAL_DISABLE_SELF_SIGNED_JWT"] = "1"


def orders_of(trx_id: str) -> list[Row]:
    return [order(4, DAY_2, trx_id, "b", note=PADDING), order(5, DAY_3, note=trx_id)]


def load_once(bigquery: Warehouse, proxy: Proxy, trx_id: str, kept: list[Row]) -> list[Exchange]:
    """Loads, checks that it landed exactly once, and gives the exchanges."""
    exchanges, jobs = len(proxy.log), len(proxy.jobs)
    report = bigquery.load(orders_of(trx_id), BY_DAY, trx_id=trx_id).report
    assert report["status"] == "loaded"
    assert_orders(bigquery, [*kept, *orders_of(trx_id)])
    assert receipts(bigquery).count(trx_id) == 1
    # Replacing a day twice leaves the same rows, so only the jobs can show it.
    effects = Counter(
        job.configuration[job.kind].get("destinationTable", {}).get("tableId", "transaction")
        for job in proxy.jobs[jobs:]
        if not job.error
    )
    assert {name for name, times in effects.items() if times > 1} <= {"_stowline_tables", BOOK}
    return proxy.log[exchanges:]


def trials(exchanges: dict[Call, Exchange]) -> list[dict[Call, str]]:
    """The faults of each load.

    Loads are slow, so by default one takes several faults. They go to different kinds of call,
    since a fault changes the later calls of its own kind.
    """
    if ALL_FAULTS:
        return [{call: f} for call, each in exchanges.items() for f in FAULTS if each.can_suffer(f)]
    dealer, by_kind = Dealer(), defaultdict(list)
    for call, exchange in exchanges.items():
        by_kind[exchange.kind].append((call, dealer.deal(exchange)))
    return [dict(filter(None, hand)) for hand in itertools.zip_longest(*by_kind.values())]


def fail_each_in_turn(proxy: Proxy, load: Callable[[], list[Exchange]]) -> set[str]:
    """Gives the kinds of fault that were tried."""
    exchanges, tried = numbered(load()), Counter()
    for trial in trials(exchanges):
        for (name, nth), fault in trial.items():
            proxy.faults.fail(fault, nth, lambda each, name=name: signature(each) == name)
        try:
            assert {c: each.fault for c, each in numbered(load()).items() if each.fault} == trial
        except AssertionError as error:
            raise AssertionError(f"with the faults {trial}") from error
        proxy.faults.heal()
        tried.update(trial.values())
    print(f"{tried.total()} faults on {len(exchanges)} exchanges: {dict(tried)}")
    return set(tried)


def test_each_exchange_fails_in_turn(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    use_every_kind_of_exchange(bigquery)
    bigquery.load([*OLD[:2], order(3, DAY_3, "old", note="old")], BY_DAY)
    ids = (f"trx-{number}" for number in itertools.count())
    tried = fail_each_in_turn(proxy, lambda: load_once(bigquery, proxy, next(ids), OLD[:1]))
    assert tried == set(FAULTS) - ({"conflict"} if mode == "free" else set())


@pytest.mark.parametrize("fault", ["drop", "503"])
def test_a_first_load_has_each_call_fail_once(
    bigquery: Warehouse, proxy: Proxy, mode: str, fault: str
) -> None:
    """A first load also makes the dataset and the tables, where a lost reply leads to a 409."""
    use_every_kind_of_exchange(bigquery)
    bigquery.dataset = NEW_DATASET
    seen = set()

    def is_new(exchange: Exchange) -> bool:
        before = len(seen)
        seen.add(signature(exchange))
        return len(seen) > before

    proxy.faults.fail(fault, match=is_new, onward=True)
    failed = {each.kind for each in load_once(bigquery, proxy, "first", []) if each.fault}
    assert {"token", "datasets.insert", "tables.insert", "upload.chunk", "jobs.get"} <= failed


# Outages


@pytest.mark.parametrize(
    ("begins", "takes_effect", "has_landed"),
    [(stages_rows, True, False), (is_transaction, False, False), (is_transaction, True, True)],
    ids=["in staging", "before the transaction", "after the transaction"],
)
def test_an_outage_leaves_an_atomic_load_whole_or_absent(
    bigquery: Warehouse, proxy: Proxy, begins: Match, takes_effect: bool, has_landed: bool
) -> None:
    bigquery.load(OLD, BY_DAY, trx_id="old")
    load_into_outage(bigquery, proxy, begins, takes_effect)
    assert_orders(bigquery, [OLD[0], *NEW] if has_landed else OLD)
    assert staging_tables(bigquery)
    for name in staging_tables(bigquery):
        assert int(resource(bigquery, name)["expirationTime"]) > time.time() * 1000

    report = bigquery.load(NEW, BY_DAY, trx_id="new").report
    assert report["status"] == ("already_applied" if has_landed else "loaded")
    assert_orders(bigquery, [OLD[0], *NEW])
    assert receipts(bigquery) == ["new", "old"]


@pytest.fixture
def free(free: Warehouse) -> Warehouse:
    """Here it has had one load already."""
    free.load(OLD, BY_DAY, trx_id="old")
    return free


def test_an_outage_in_staging_touches_no_table_of_a_free_load(
    free: Warehouse, proxy: Proxy
) -> None:
    load_into_outage(free, proxy, stages_rows, takes_effect=True)
    assert_orders(free, OLD)
    free.load(NEW, BY_DAY, trx_id="new")
    assert_orders(free, [OLD[0], *NEW])
    assert receipts(free) == ["new", "old"]


@pytest.mark.parametrize(
    ("begins", "takes_effect", "options"),
    [
        pytest.param(begins_entry, True, BY_DAY, id="after the journal"),
        pytest.param(copies_to("t"), True, BY_DAY, id="between two days"),
        pytest.param(copies_to("t__lines"), True, PARTITIONED, id="within an append"),
        pytest.param(appends_to("_stowline_receipts"), False, PARTITIONED, id="at the receipt"),
    ],
)
def test_a_rerun_finishes_a_free_load_from_the_same_staging(
    free: Warehouse, proxy: Proxy, begins: Match, takes_effect: bool, options: dict
) -> None:
    load_into_outage(free, proxy, begins, takes_effect, options)
    assert receipts(free) == ["old"]
    before = len(proxy.log)
    free.load(NEW, options, trx_id="new")
    assert not any(map(stages_rows, proxy.log[before:]))
    assert_orders(free, [*(OLD[:1] if options is BY_DAY else OLD), *NEW])
    assert receipts(free) == ["new", "old"]
    assert len(free.backend.read_table(free.dataset, "_dlt_loads").rows) == 2
    assert not staging_tables(free)


def test_another_load_first_finishes_a_free_one(free: Warehouse, proxy: Proxy) -> None:
    load_into_outage(free, proxy, copies_to("t"), takes_effect=True)
    free.backend.settings["commit"] = "atomic"
    later = [order(6, DAY_3, "later")]
    assert "halfway" in " ".join(free.load(later, BY_DAY, trx_id="later").report["warnings"])
    assert_orders(free, [OLD[0], NEW[0], *later])
    assert receipts(free) == ["later", "new", "old"]


def test_expired_staging_is_refused_until_the_table_is_replaced(
    free: Warehouse, proxy: Proxy
) -> None:
    load_into_outage(free, proxy, copies_to("t"), takes_effect=True)
    proxy.call("DELETE", table_path(free, staging_tables(free)[0]))
    before = free.snapshot()
    assert "expired" in free.load(NEW, BY_DAY, trx_id="new", status=1).stderr
    assert free.snapshot() == before

    free.load(NEW, PARTITIONED | {"write_disposition": "replace"})
    free.load(OLD[:1], BY_DAY)
    assert_orders(free, [OLD[0], *NEW])


def test_the_tally_of_a_free_load_lands_last(bigquery: Warehouse, proxy: Proxy) -> None:
    bigquery.backend.settings["commit"] = "free"
    hold = proxy.faults.hold(match=appends_to(f"{BOOK}$0"))
    with start_load(bigquery, OLD, BY_DAY, "old") as running:
        hold.wait()
        assert_orders(bigquery, OLD)
        assert receipts(bigquery) == ["old"]
        jobs = len(proxy.jobs)
        hold.release()
        assert running.finish().status == 0
    assert len(proxy.jobs) == jobs + 1


# Races


def commits(exchange: Exchange) -> bool:
    return exchange.is_transaction or begins_entry(exchange)


@pytest.mark.parametrize("is_first", [True, False], ids=["new dataset", "existing table"])
def test_two_appends_with_one_trx_id_land_once(
    bigquery: Warehouse, proxy: Proxy, mode: str, is_first: bool
) -> None:
    """Both have looked for the receipt, and found none."""
    bigquery.dataset = NEW_DATASET
    old = [] if is_first else OLD
    if old:
        bigquery.load(old)
    hold = proxy.faults.hold(match=commits)
    with start_load(bigquery, NEW, {}, "new") as slower:
        hold.wait()
        assert bigquery.load(NEW, trx_id="new").report["status"] == "loaded"
        hold.release()
        result = slower.finish()
    assert (result.status, result.report["status"]) == (0, "already_applied"), result.stderr
    assert_orders(bigquery, old + NEW, lines_have_day=False)
    assert receipts(bigquery).count("new") == 1
    assert not staging_tables(bigquery)


def test_two_open_transactions_that_only_insert_still_conflict(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    first = proxy.faults.hold(match=is_transaction, at="running")
    # The rival's first try has been aborted by the time it makes another.
    retry = proxy.faults.hold(nth=3, match=is_transaction)
    with start_load(bigquery, NEW, {}, "new") as one:
        first.wait()
        with start_load(bigquery, NEW, {}, "new") as other:
            retry.wait()
            first.release()
            assert one.finish().report["status"] == "loaded"
            retry.release()
            assert other.finish().report["status"] == "already_applied"
    assert any("concurrent update" in str(job.error) for job in proxy.jobs)
    assert_orders(bigquery, NEW, lines_have_day=False)
    assert receipts(bigquery) == ["new"]


def test_a_free_append_that_its_rival_finishes_lands_once(free: Warehouse, proxy: Proxy) -> None:
    hold = proxy.faults.hold(match=copies_to("t"))
    with start_load(free, NEW, PARTITIONED, "new") as slower:
        hold.wait()
        free.load(NEW, PARTITIONED, trx_id="new")
        hold.release()
        assert slower.finish().status == 0
    assert_orders(free, OLD + NEW)
    assert receipts(free) == ["new", "old"]


def test_a_stalled_free_load_does_not_delete_a_later_loads_rows(
    free: Warehouse, proxy: Proxy
) -> None:
    # It stalls ahead of its delete of the third day's lines, which has no job id to stop it.
    hold = proxy.faults.hold(match=lambda each: job_target(each, "copy").startswith("t__lines$"))
    later = [order(6, DAY_3, "later")]
    with start_load(free, NEW, BY_DAY, "new") as slower:
        hold.wait()
        free.load(later, BY_DAY, trx_id="later")
        hold.release()
        assert slower.finish().status == 0
    assert_orders(free, [OLD[0], NEW[0], *later])


def test_an_atomic_load_sees_a_free_one_that_began_after_its_plan(
    free: Warehouse, proxy: Proxy
) -> None:
    hold = proxy.faults.hold(match=is_transaction)
    free.backend.settings["commit"] = "atomic"
    with start_load(free, NEW, PARTITIONED, "new") as slower:
        hold.wait()
        free.backend.settings["commit"] = "free"
        load_into_outage(free, proxy, copies_to("t"), takes_effect=False, options=PARTITIONED)
        hold.release()
        assert slower.finish().status == 0
    assert_orders(free, OLD + NEW)
    assert receipts(free) == ["new", "old"]


def test_racing_appends_with_different_ids_both_land(
    bigquery: Warehouse, proxy: Proxy, mode: str
) -> None:
    hold = proxy.faults.hold(match=commits)
    with start_load(bigquery, NEW, {}, "new") as slower:
        hold.wait()
        bigquery.load(OLD, trx_id="old")
        hold.release()
        assert slower.finish().report["status"] == "loaded"
    assert_orders(bigquery, OLD + NEW, lines_have_day=False)
    assert receipts(bigquery) == ["new", "old"]


def test_a_load_replans_when_a_key_moved_after_its_look_up(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    merge = PARTITIONED | {"primary_key": "id", "write_disposition": "merge"}
    bigquery.load([order(1, DAY_1, "first")], merge)
    hold = proxy.faults.hold(match=is_transaction)
    with start_load(bigquery, [order(1, DAY_3, "last")], merge, "last") as slower:
        hold.wait()
        bigquery.load([order(1, DAY_2, "between")], merge)
        hold.release()
        assert slower.finish().report["status"] == "loaded"
    (tree,) = stored_trees(bigquery)
    assert (tree["day"], [line["sku"] for line in tree["t__lines"]]) == (DAY_3, ["last"])


def test_a_load_replans_when_the_cursor_moved_after_it_was_read(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    options = {"incremental": {"cursor_path": "n"}}
    records = [{"n": n} for n in range(4)]
    bigquery.load(records[:1], options)
    hold = proxy.faults.hold(match=is_transaction)
    with start_load(bigquery, records, options, "all") as slower:
        hold.wait()
        bigquery.load(records[:3], options)
        hold.release()
        assert slower.finish().report["roots"][0]["cursor"] == "3"
    assert stored_trees(bigquery) == records
