"""Generate product analytics events as JSON Lines: wide, sparse, unordered and drifting.

An event has about 30 of some 500 fields: a common envelope, most of the properties of its kind, and
a few experiments. The same options always give the same bytes.
"""

import argparse
import itertools
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

COUNT = 100_000

SUBJECTS = """
    account album banner cart channel checkout comment coupon course download feed filter form
    invite invoice lesson listing map message offer page payment plan player poll product
    profile referral report review route search share shipment survey team ticket trial upload
    video
""".split()  # noqa: SIM905
PROPERTIES = {
    "id": "text",
    "name": "text",
    "category": "text",
    "source": "text",
    "position": "bigint",
    "count": "bigint",
    "duration_ms": "bigint",
    "value": "double",
    "score": "double",
    "is_new": "bool",
    "is_shared": "bool",
}
CONTEXT = {
    "app_version": ("4.1.0", "4.2.0", "4.2.1", "4.3.0"),
    "os": ("android", "ios", "linux", "macos", "windows"),
    "locale": ("de-DE", "en-GB", "en-US", "es-MX", "ja-JP", "pt-BR"),
    "city": ("Accra", "Asunción", "Denver", "Dublin", "Malmö", "大阪"),
    "screen_width": (360, 390, 414, 768, 1280, 1920),
    "network": ("cellular", "ethernet", "wifi"),
    "logged_in": (True, False),
}
EXPERIMENTS = 60
WORDS = ("amber", "basic", "classic", "daily", "early", "family", "gold", "home", "instant")

# A property, and what a faulty release sends in its place.
DRIFTS = {
    "count": "digits",
    "duration_ms": "fraction",
    "position": "word",
    "is_new": "word",
    "value": "integer",
    "id": "integer",
}
# The share of a drifting field's values that have the other type, by the end of the file.
FINAL_DRIFT = 0.3


@dataclass(frozen=True)
class Field:
    parent: str
    name: str
    type: str
    drift: str | None = None

    @property
    def column(self) -> str:
        return f"{self.parent}__{self.name}"


def _properties(number: int, subject: str) -> list[Field]:
    drifting = list(DRIFTS)[number % len(DRIFTS)]
    return [
        Field("properties", f"{subject}_{name}", type_, DRIFTS[name] if name == drifting else None)
        for name, type_ in PROPERTIES.items()
    ]


OWN_FIELDS = {subject: _properties(number, subject) for number, subject in enumerate(SUBJECTS)}
EXPERIMENT_FIELDS = [Field("experiments", f"test_{n:02}", "text") for n in range(EXPERIMENTS)]
CONTEXT_FIELDS = [
    Field("context", name, {str: "text", int: "bigint", bool: "bool"}[type(values[0])])
    for name, values in CONTEXT.items()
]
FIELDS = [*CONTEXT_FIELDS, *itertools.chain(*OWN_FIELDS.values()), *EXPERIMENT_FIELDS]


class Tracker:
    """A seeded source of events. It picks members from encoded pools, which is far quicker."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._usual = {f.name: self._pool(f, f.type) for f in FIELDS}
        self._drifted = {f.name: self._pool(f, f.drift) for f in FIELDS if f.drift}

    def lines(self, count: int) -> Iterator[str]:
        # A few kinds are most of the traffic.
        weights = list(itertools.accumulate(1 / rank for rank in range(1, len(SUBJECTS) + 1)))
        for number in range(count):
            if number < len(SUBJECTS):
                # Each field is first seen with its usual type, which dlt makes the column's.
                subject = SUBJECTS[number]
                yield self._line(number, subject, OWN_FIELDS[subject], drift=0)
                continue
            subject, origin = self._random.choices(SUBJECTS, cum_weights=weights, k=2)
            fields = [field for field in OWN_FIELDS[subject] if self._random.random() < 0.85]
            if origin != subject:
                fields += OWN_FIELDS[origin][:6]
            yield self._line(number, subject, fields, FINAL_DRIFT * number / count)

    def _line(self, number: int, subject: str, properties: list[Field], drift: float) -> str:
        sent = datetime(2026, 10, 1) + timedelta(milliseconds=number * 850)
        members = [
            f'"event_id":"{self._random.getrandbits(128):032x}"',
            f'"event":"{subject}_{self._random.choice(("opened", "changed", "closed"))}"',
            f'"sent_at":"{sent.isoformat(timespec="milliseconds")}Z"',
            f'"user_id":{self._random.randrange(50_000)}',
            '"context":' + self._object(CONTEXT_FIELDS, drift),
            '"properties":' + self._object(properties, drift),
            '"experiments":' + self._object(self._random.sample(EXPERIMENT_FIELDS, 4), drift),
        ]
        return self._shuffled(members) + "\n"

    def _object(self, fields: list[Field], drift: float) -> str:
        members = []
        for field in fields:
            pools = self._drifted if field.drift and self._random.random() < drift else self._usual
            members.append(self._random.choice(pools[field.name]))
        return self._shuffled(members)

    def _shuffled(self, members: list[str]) -> str:
        members.sort(key=lambda _: self._random.random())
        return "{" + ",".join(members) + "}"

    def _pool(self, field: Field, form: str) -> list[str]:
        values: tuple[object, ...]
        if field.parent == "context":
            values = CONTEXT[field.name]
        elif field.parent == "experiments":
            values = ("control", "variant-a", "variant-b")
        else:
            size = 12 if field.name.endswith(("category", "source")) else 400
            values = tuple(self._value(form) for _ in range(size))
        return [f'"{field.name}":{json.dumps(value, ensure_ascii=False)}' for value in values]

    def _value(self, form: str) -> object:
        number = self._random.randrange(1, 20_000)
        return {
            "text": f"{WORDS[number % len(WORDS)]}-{number}",
            "bigint": number,
            "double": number / 100,
            "bool": number % 3 == 0,
            "digits": str(number),
            "fraction": number + 0.25,
            "word": "unknown",
            "integer": number,
        }[form]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--count", type=int, default=COUNT)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with args.output.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(Tracker(args.seed).lines(args.count))


if __name__ == "__main__":
    main()
