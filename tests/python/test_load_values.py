"""Python's values keep their meaning, or are refused with their place."""

import dataclasses
import enum
from collections import OrderedDict, deque, namedtuple
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from ipaddress import ip_address
from pathlib import PurePosixPath
from types import MappingProxyType
from uuid import UUID

import numpy as np
import pandas as pd
import pydantic
import pytest

import stowline

Point = namedtuple("Point", "x y")
Colour = enum.Enum("Colour", {"RED": "red"}, type=str)
Level = enum.IntEnum("Level", {"HIGH": 3})
Holiday = enum.Enum("Holiday", {"NEW_YEAR": date(2026, 1, 1)})
NOON = datetime(2026, 10, 5, 12, 0, 0, 500)


@dataclasses.dataclass(slots=True)
class Box:
    inside: object


class Site(pydantic.BaseModel):
    url: pydantic.HttpUrl
    since: date


SCALARS = {
    "date": (date(2026, 10, 5), "date", "2026-10-05"),
    "early": (date(1, 1, 1), "date", "0001-01-01"),
    "naive": (NOON, "timestamp", "2026-10-05T12:00:00.000500Z"),
    "aware": (
        NOON.replace(tzinfo=timezone(timedelta(hours=2))),
        "timestamp",
        "2026-10-05T10:00:00.000500Z",
    ),
    "mean_time": (
        datetime(1880, 1, 1, 12, tzinfo=timezone(timedelta(minutes=53, seconds=28))),
        "timestamp",
        "1880-01-01T11:06:32Z",
    ),
    "time": (time(1, 2, 3, 4), "time", "01:02:03.000004"),
    "decimal": (Decimal("1.10"), "decimal(38,9)", "1.100000000"),
    "exponent": (Decimal("1E+3"), "decimal(38,9)", "1000.000000000"),
    "bytes": (b"\x00\xff", "binary", "00ff"),
    "no_bytes": (b"", "binary", ""),
    "view": (memoryview(b"abcd")[::2], "binary", "6163"),
    "uuid": (UUID(int=1), "text", "00000000-0000-0000-0000-000000000001"),
    "path": (PurePosixPath("/a/b"), "text", "/a/b"),
    "address": (ip_address("192.0.2.1"), "text", "192.0.2.1"),
    "str_enum": (Colour.RED, "text", "red"),
    "int_enum": (Level.HIGH, "bigint", 3),
    "date_enum": (Holiday.NEW_YEAR, "date", "2026-01-01"),
    "big": (2**70, "decimal(38,0)", str(2**70)),
    "huge": (10**50, "text", str(10**50)),
    "text": ('é\x00\n"\u2028😀', "text", 'é\x00\n"\u2028😀'),
    "np_int": (np.uint64(2**63 - 1), "bigint", 2**63 - 1),
    "np_float": (np.float32(0.5), "double", 0.5),
    "np_double": (np.float64(0.1), "double", 0.1),
    "np_bool": (np.True_, "bool", True),
    "np_day": (np.datetime64("2026-10-05"), "date", "2026-10-05"),
    "np_nanos": (
        np.datetime64("2026-10-05T12:00:00.123456000"),
        "timestamp",
        "2026-10-05T12:00:00.123456Z",
    ),
    "pd_moment": (pd.Timestamp("2026-10-05 12:00+01:00"), "timestamp", "2026-10-05T11:00:00Z"),
}


# A key that is a date takes the record off the quick path.
@pytest.mark.parametrize("extra", [{}, {date(2026, 1, 1): None}], ids=["quick", "rewritten"])
def test_scalars(warehouse, extra):
    record = {name: value for name, (value, _, _) in SCALARS.items()}
    stowline.load([record | extra], warehouse.destination, "t")
    table = warehouse.tables()["t"]
    stored = {name: (table.types[name], table.rows[0][name]) for name in SCALARS}
    assert stored == {name: (kind, value) for name, (_, kind, value) in SCALARS.items()}


def test_missing_values_are_null_and_lossy_ones_are_counted(warehouse):
    values = [
        pd.NA,
        pd.NaT,
        np.datetime64("NaT", "s"),
        float("nan"),
        Decimal("NaN"),
        Decimal("-Inf"),
    ]
    records = [{"v": 1}, *({"v": value} for value in values)]
    records[0]["at"] = pd.Timestamp("2026-10-05 12:00:00.123456789")
    result = stowline.load(records, warehouse.destination, "t")
    assert warehouse.sql("SELECT count(*), count(v) FROM t") == [[7, 1]]
    assert result.roots[0].counts == {"records_read": 7, "nan_as_null": 3, "timestamps_cut": 1}


def test_a_decimal_beside_plain_numbers_is_still_one(warehouse):
    stowline.load([{"v": Decimal("1.5")}, {"v": 2}, {"v": 0.25}], warehouse.destination, "t")
    assert warehouse.sql("SELECT sum(v) FROM t") == [["3.750000000"]]


def test_containers(warehouse):
    values = {
        "tuple": ((1, 2), [1, 2]),
        "set": ({"b", "c", "a"}, ["a", "b", "c"]),
        "deque": (deque([1]), [1]),
        "array": (np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4]]),
        "mapping": (MappingProxyType({"a": 1}), {"a": 1}),
        "named": ([{"at": Point(1, 2)}], [{"at": {"x": 1, "y": 2}}]),
        "named in a subclass": (OrderedDict(at=Point({}, {})), {"at": {"x": {}, "y": {}}}),
        "named in a dataclass": (Box([Point(1, 2)]), {"inside": [{"x": 1, "y": 2}]}),
        "model": (
            Site(url="https://example.com/", since=date(2026, 1, 1)),
            {"url": "https://example.com/", "since": "2026-01-01"},
        ),
        "plain keys": ({1: 1, None: 2, Colour.RED: 3}, {"1": 1, "null": 2, "red": 3}),
        "other keys": (
            {date(2026, 1, 2): 1, np.int8(7): 2, Colour.RED: 3, Holiday.NEW_YEAR: 4},
            {"2026-01-02": 1, "7": 2, "red": 3, "2026-01-01": 4},
        ),
    }
    records = [{"name": name, "v": value} for name, (value, _) in values.items()]
    stowline.load(records, warehouse.destination, "t", columns={"v": {"data_type": "json"}})
    stored = {row["name"]: row["v"] for row in warehouse.tables()["t"].rows}
    assert stored == {name: expected for name, (_, expected) in values.items()}


def test_typed_values_reach_nested_tables(warehouse):
    record = {"lines": [Box(Decimal("2.50"))], "days": [date(2026, 1, 1)], "at": Point(b"a", 1)}
    stowline.load([record], warehouse.destination, "t")
    tables = warehouse.tables()
    assert tables["t"].types["at__x"] == "binary"
    assert tables["t__lines"].types["inside"] == "decimal(38,9)"
    assert tables["t__days"].types["value"] == "date"


def endless():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (timedelta(1), r"v: no column type holds a duration \(timedelta\)"),
        (np.timedelta64(1, "ns"), "v: no column type holds a duration"),
        (time(1, tzinfo=timezone.utc), "v: the time 01:00:00.00:00 has a zone"),
        (Fraction(1, 3), "v: .* type Fraction"),
        (np.complex64(1), "v: .* type complex"),
        (pydantic.SecretStr("hunter2"), "v: .* type SecretStr"),
        (Box({"deep": object()}), r"v\.inside\.deep: .* type object"),
        ("a\ud800", r"v: the text holds a lone surrogate, '\\ud800'"),
        ({"a\udc80": 1}, "v: in a key, the text holds a lone surrogate"),
        ({(1, 2): 1}, "v: a key of type tuple"),
        ({date(2026, 1, 1): 1, "2026-01-01": 2}, "v: two of its keys are both written"),
        (10**5000, "v: the integer has more digits"),
        (endless(), r"v\[0\].*: it holds itself"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) and each.isascii() else "",
)
def test_a_refusal_names_the_record_and_the_field(warehouse, value, message):
    pages = [[{"id": 1}], [{"id": 2}, {"lines": [{}, {"v": value}]}]]
    place = r"^table t, record 3: field lines\[1\]\."
    with pytest.raises(stowline.DataError, match=place + message) as refusal:
        stowline.load(pages, warehouse.destination, "t")
    assert refusal.value.record == 3
    assert warehouse.tables() == {}
