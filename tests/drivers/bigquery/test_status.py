"""`stowline status` finds every dataset of a project that has been loaded into."""

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import client_flags, writes


def load_into(warehouse: Warehouse, dataset: str, rows: int) -> None:
    warehouse.dataset = dataset
    warehouse.load([{"id": number} for number in range(rows)])


def rows_by_dataset(warehouse: Warehouse) -> dict[str, list[int]]:
    result = warehouse.run("status", warehouse.destination, "--json", *client_flags(warehouse))
    datasets = result.report["datasets"]
    assert [each["problem"] for each in datasets if each.get("problem")] == []
    return {each["name"]: [table["rows"] for table in each["tables"]] for each in datasets}


@pytest.mark.parametrize("page_size", [None, 1])
def test_two_datasets_are_listed(bigquery: Warehouse, proxy: Proxy, page_size: int | None) -> None:
    bigquery.backend.create_dataset("of_others")
    load_into(bigquery, "main", 1)
    load_into(bigquery, "shop", 2)
    proxy.page_size, before = page_size, len(proxy.log)
    assert rows_by_dataset(bigquery) == {"main": [1], "shop": [2]}
    assert sum(each.kind == "datasets.list" for each in proxy.log) == (3 if page_size else 1)
    assert writes(proxy, before) == []


def test_a_hidden_dataset_is_listed_and_bigquerys_own_are_not_read(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    key = "0123456789abcdef0123456789abcdef01234567"
    for name in (f"_{key}", f"_script{key}"):
        bigquery.backend.create_dataset(name)
    load_into(bigquery, "_raw", 1)
    load_into(bigquery, "shop", 2)
    assert rows_by_dataset(bigquery) == {"_raw": [1], "shop": [2]}
    assert not any(key in each.request.path for each in proxy.log)


def test_datasets_may_be_in_different_locations(bigquery: Warehouse) -> None:
    for name, location in [("europe", "EU"), ("states", "US")]:
        bigquery.backend.create_dataset(name, location=location)
        load_into(bigquery, name, 1)
    assert rows_by_dataset(bigquery) == {"europe": [1], "states": [1]}
