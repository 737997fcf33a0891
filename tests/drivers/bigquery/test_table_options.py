"""Labels, expiry, policy tags and geography columns."""

import struct
from datetime import UTC, datetime, timedelta

import pytest
from harness.warehouse import Warehouse

from drivers.bigquery.proxy import Proxy
from drivers.bigquery.scenario import (
    MODES,
    RECREATE,
    REPLACE,
    client_settings,
    fields,
    order,
    resource,
    table_path,
)

pytestmark = pytest.mark.slow

TODAY = datetime.now(UTC).date()
DAY_MS = 24 * 3600 * 1000
TAXONOMY = "projects/shop-data/locations/us/taxonomies/1/policyTags/"
SECRET, PRIVATE = TAXONOMY + "11", TAXONOMY + "12"
UPSERT = {"write_disposition": {"strategy": "upsert"}, "primary_key": "id"}
GEOGRAPHY = {"columns": {"at": {"data_type": "geography"}}}


def governance(warehouse: Warehouse, table: str) -> tuple:
    stored = resource(warehouse, table)
    lifetime = int(stored["timePartitioning"].get("expirationMs") or 0) / DAY_MS
    return stored.get("labels"), stored.get("expirationTime"), lifetime


def tags(warehouse: Warehouse, table: str = "t") -> dict[str, str]:
    stored = fields(warehouse, table).items()
    return {name: f["policyTags"]["names"][0] for name, f in stored if "policyTags" in f}


def patches(proxy: Proxy, since: int) -> list[str]:
    return [each.request.path for each in proxy.log[since:] if each.kind == "tables.patch"]


def statements(result) -> str:
    return "\n".join(statement["sql"] for statement in result.report["statements"])


def places(warehouse: Warehouse, table: str = "t") -> list:
    return [row[0] for row in warehouse.sql(f"SELECT `at` FROM {table} ORDER BY id")]


@pytest.mark.parametrize("mode", MODES)
def test_labels_and_expiry_are_set_updated_and_kept(
    bigquery: Warehouse, proxy: Proxy, mode: str
) -> None:
    bigquery.backend.settings["commit"] = mode
    orders = [order(1, str(TODAY), "a")]
    layout = {"columns": {"day": {"partition": True}}, "propagate": ["day"]}
    options = layout | {
        "table_labels": {"team": "shop", "tier": 1},
        "table_expiration_datetime": "2100-01-01",
        "partition_expiration_days": 30,
    }
    bigquery.load(orders, options)
    for table in ("t", "t__lines"):
        assert governance(bigquery, table) == ({"team": "shop", "tier": "1"}, "4102444800000", 30)

    proxy.call("PATCH", table_path(bigquery, "t"), {"labels": {"owner": "ann"}})
    since = len(proxy.log)
    bigquery.load(orders, options)
    assert patches(proxy, since) == []

    options |= {
        "table_labels": {"tier": "2"},
        "table_expiration_datetime": "2100-01-01T02:00:00+01:00",
        "partition_expiration_days": 60,
    }
    planned = statements(bigquery.load(orders, options, flags=["--dry-run"]))
    assert "('tier', '2')" in planned and "partition_expiration_days = 60" in planned
    assert "expiration_timestamp = TIMESTAMP '2100-01-01 01:00:00+00:00'" in planned
    labels = {"team": "shop", "tier": "2", "owner": "ann"}
    bigquery.load(orders, options | REPLACE)
    assert governance(bigquery, "t") == (labels, "4102448400000", 60)

    # Only the longer expiry lets this day stay.
    old = [order(2, str(TODAY - timedelta(days=80)), "b")]
    anew = layout | RECREATE | {"partition_expiration_days": 90}
    assert "('owner', 'ann')" in statements(bigquery.load(old, anew, flags=["--dry-run"]))
    bigquery.load(old, anew)
    assert governance(bigquery, "t") == (labels, "4102448400000", 90)
    assert bigquery.sql("SELECT id FROM t") == [[2]]


def test_expiry_that_cannot_hold_is_refused_or_warned_of(bigquery: Warehouse) -> None:
    orders, days = [order(1, str(TODAY), "a")], {"partition_expiration_days": 7}
    assert "partitioned on a date" in bigquery.load(orders, days, status=2).stderr
    past = {"table_expiration_datetime": "2020-01-01"}
    assert "has passed" in bigquery.load(orders, past, status=2).stderr
    by_day = days | {"columns": {"day": {"partition": True}}}
    (warning,) = bigquery.load(orders, by_day, flags=["--dry-run"]).report["warnings"]
    assert "t__lines is not partitioned as t is" in warning


@pytest.mark.parametrize("mode", MODES)
def test_policy_tags_follow_the_data(bigquery: Warehouse, proxy: Proxy, mode: str) -> None:
    bigquery.backend.settings["commit"] = mode
    person = {"id": 1, "pin": 7, "note": "n", "home": {"city": "Oslo"}, "cards": [{"no": "4"}]}
    options = {
        "columns": {
            "pin": {"policy_tags": SECRET},
            "home": {"policy_tags": [PRIVATE]},
            "pinn": {"policy_tags": SECRET},
        },
        "nested_hints": {"cards": {"columns": {"no": {"policy_tags": PRIVATE}}}},
        "propagate": ["pin"],
    }
    assert SECRET in statements(bigquery.load([person], options, flags=["--dry-run"]))
    if mode == "free":
        assert "Fine-Grained Reader" in bigquery.load([person], options, status=3).stderr
        assert bigquery.tables() == {}
        proxy.readable_tags.update((SECRET, PRIVATE))
    warnings = " ".join(bigquery.load([person], options).report["warnings"])
    assert 'policy_tags is set on "pinn"' in warnings
    assert ("staging_dataset_name_layout" in warnings) == (mode == "atomic")
    assert tags(bigquery) == {"pin": SECRET, "home__city": PRIVATE}
    assert tags(bigquery, "t__cards") == {"pin": SECRET, "no": PRIVATE}

    # With no hints, the stored tags stay, and reach the new variants.
    bigquery.load([person | {"pin": "none"}], REPLACE)
    assert tags(bigquery) == {"pin": SECRET, "pin__v_text": SECRET, "home__city": PRIVATE}
    assert tags(bigquery, "t__cards") == {"pin": SECRET, "pin__v_text": SECRET, "no": PRIVATE}

    anew = RECREATE | {"columns": {"note": {"policy_tags": SECRET}}}
    assert PRIVATE in statements(bigquery.load([person], anew, flags=["--dry-run"]))
    if mode == "atomic":
        assert "Fine-Grained Reader" in bigquery.load([person], anew, status=3).stderr
        assert bigquery.sql("SELECT pin__v_text FROM t") == [["none"]]
        proxy.readable_tags.update((SECRET, PRIVATE))
        client_settings(bigquery)["staging_dataset_name_layout"] = "%s_staging"
    assert "staging" not in " ".join(bigquery.load([person], anew).report["warnings"])
    assert tags(bigquery) == {"pin": SECRET, "note": SECRET, "home__city": PRIVATE}


def test_a_merge_needs_no_role_for_the_tagged_columns_it_only_writes(
    bigquery: Warehouse, proxy: Proxy
) -> None:
    bigquery.sql("CREATE TABLE t (id INT64, pin INT64)")
    schema = list(fields(bigquery).values())
    schema[1]["policyTags"] = {"names": [SECRET]}
    proxy.call("PATCH", table_path(bigquery, "t"), {"schema": {"fields": schema}})
    bigquery.load([{"id": 1, "pin": 7}])
    merge = {"write_disposition": "merge", "primary_key": "id"}
    planned = bigquery.load([{"id": 1, "pin": 8}], merge, flags=["--dry-run"])
    assert planned.report["bill"]["is_lower_bound"]
    assert not bigquery.load([{"id": 1, "pin": 8}], merge).report["bill"]["is_lower_bound"]
    assert bigquery.sql("SELECT id, pin FROM t") == [[1, 8]]

    denied = bigquery.load([{"id": 1, "pin": 8}], merge | {"primary_key": "pin"}, status=3)
    assert "policy tag" in denied.stderr


def test_geography_takes_wkt_geojson_and_wkb(bigquery: Warehouse) -> None:
    line = {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}
    wkb = "0101000000" + struct.pack("<dd", 5, 6).hex()
    values = ["POINT(1 2)", line, wkb, None]
    bigquery.load([{"id": n, "at": value} for n, value in enumerate(values)], GEOGRAPHY)
    assert fields(bigquery)["at"]["type"] == "GEOGRAPHY"
    assert places(bigquery) == ["POINT(1 2)", "LINESTRING(1 2, 3 4)", "POINT(5 6)", None]

    point = {"type": "Point", "coordinates": [7, 8]}
    bigquery.load([{"id": 0, "at": point}], UPSERT)
    assert places(bigquery)[:2] == ["POINT(7 8)", "LINESTRING(1 2, 3 4)"]
    bigquery.load([{"id": 0, "at": line}], GEOGRAPHY | RECREATE)
    assert places(bigquery) == ["LINESTRING(1 2, 3 4)"]


def test_geography_refuses_what_it_cannot_hold(bigquery: Warehouse) -> None:
    good = {"id": 1, "at": "POINT(1 2)"}
    bigquery.load([good], GEOGRAPHY)
    for bad in ("Oslo", "POINT(1 2", "", 5, {"type": "Feature", "geometry": None}):
        message = bigquery.load([good, {"id": 2, "at": bad}], status=1).stderr
        assert "input.jsonl, line 2" in message and "t.at (geography)" in message
    off_the_globe = [good, {"id": 2, "at": "POINT(10 120)"}]
    for options in ({}, GEOGRAPHY | RECREATE):
        assert "t.at: POINT(10 120)" in bigquery.load(off_the_globe, options, status=1).stderr
    keyed = UPSERT | {"primary_key": "at"}
    assert "no key column" in bigquery.load([good], keyed, status=2).stderr

    bigquery.backend.settings["commit"] = "free"
    assert 'geography column "at"' in bigquery.load([good], GEOGRAPHY, status=2).stderr
    assert "geography column at" in bigquery.load([good], status=1).stderr
    bigquery.load([{"id": 2, "at": None}])
    assert places(bigquery) == ["POINT(1 2)", None]
