"""With orjson installed or not, the program must get the same bytes."""

import collections
import dataclasses
import datetime as dt
import enum
import random
import struct
import uuid
from decimal import Decimal

import numpy as np
import pytest

from stowline._quick_json import quick_writer
from stowline._records import RecordEncoder

Point = collections.namedtuple("Point", "x y")


class Size(enum.IntEnum):
    SMALL = 1


@dataclasses.dataclass
class Box:
    weight: float
    _hidden: int = 1


AWKWARD = [
    *(None, True, 0, -(2**63), 2**64, 10**30, "", 'é\n\x00\x1f\x7f"\\/\u2028😀', b"\x00"),
    *(0.0, -0.0, 1e-4, 9e-5, 1e-7, 5e-324, 1e15, 1e16, 1.5e300),
    *(float("nan"), -float("nan"), float("inf"), -float("inf")),
    *(np.float32("nan"), np.float64("inf"), np.float32(0.1), np.int8(3), np.array([np.nan])),
    *(Decimal("1.10"), Decimal("NaN"), uuid.UUID(int=5), Size.SMALL, Box(float("nan")), Box(1)),
    *(dt.date(2026, 1, 2), dt.datetime(2026, 1, 2, 3), dt.time(4, 5)),
    *(Point(1, 2), (1, 2), {float("inf")}, {1: 2}, collections.OrderedDict(a=None)),
]


def test_both_encoders_write_the_same():
    standard = RecordEncoder()
    standard._quick = None
    quick = quick_writer(standard._simplify)
    chance = random.Random(1)
    any_floats = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(2000)]
    usual_floats = [chance.random() * 10 ** chance.randint(-8, 20) for _ in range(2000)]
    taken = 0
    for value in AWKWARD + any_floats + usual_floats:
        record = {"value": value, "inside": [{"value": value}]}
        if written := quick([record]):
            assert written == standard.encode(record)
            taken += 1
    assert taken > 2000


def test_ctrl_c_is_not_taken_for_a_value_that_cannot_be_written():
    def interrupted(_value):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        quick_writer(interrupted)([{"day": dt.date(2026, 1, 2)}])
