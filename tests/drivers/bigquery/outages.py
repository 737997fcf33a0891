"""A load that an outage stops at a chosen exchange, and tests by which to choose one."""

import shutil

from harness.warehouse import Warehouse

from drivers.bigquery.faults import Exchange, Match
from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import BY_DAY, NEW, STAGING, client_settings, job_target


def stages_rows(exchange: Exchange) -> bool:
    return job_target(exchange, "load").startswith(STAGING)


def copies_to(table: str) -> Match:
    return lambda exchange: job_target(exchange, "copy").partition("$")[0] == table


def appends_to(table: str) -> Match:
    return lambda exchange: job_target(exchange, "load") == table


def is_transaction(exchange: Exchange) -> bool:
    return exchange.is_transaction


def load_into_outage(
    bigquery: Warehouse, proxy: Proxy, begins: Match, takes_effect: bool, options: dict = BY_DAY
) -> None:
    """BigQuery goes down at an exchange, or just after it, and the work folder is then lost."""
    has_begun = False

    def is_down(exchange: Exchange) -> bool:
        nonlocal has_begun
        has_begun = has_begun or begins(exchange)
        return has_begun

    proxy.faults.fail("503", match=is_down, onward=True)
    if takes_effect:
        proxy.faults.fail("drop", match=begins)
    client_settings(bigquery)["retry_timeout"] = 0.05
    assert bigquery.load(NEW, options, trx_id="new", status=3).report["status"] == "failed"
    del client_settings(bigquery)["retry_timeout"]
    proxy.faults.heal()
    shutil.rmtree(bigquery.state_home)
