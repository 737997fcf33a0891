"""Generate orders as JSON Lines: each has lines, each line parts, each part serials.

An order fills about 20 rows in four tables. The same options always give the same bytes.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

Document = dict[str, object]

STATUSES = ("new", "paid", "packed", "shipped", "returned")
# Accents, another script and escaped quotes keep a parser off its ASCII-only path.
CITIES = ("Dublin", "Malmö", "Asunción", "Zagreb", "Denver", "大阪", "Accra", "Lima")
NOTE = 'ring the bell marked "B12"'
# Drawn from with equal chances, so most orders have three lines.
LINE_COUNTS = (1, 2, 3, 3, 3, 3, 4)


@dataclass(frozen=True)
class Shape:
    days: int = 20
    per_day: int = 10_000
    first_day: date = date(2026, 10, 1)
    max_lines: int = max(LINE_COUNTS)
    seed: int = 1


class Shop:
    """A seeded source of orders."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._random = random.Random(shape.seed)

    def orders(self) -> Iterator[Document]:
        for elapsed in range(self._shape.days):
            day = self._shape.first_day + timedelta(days=elapsed)
            yield from (self._order(day, sequence) for sequence in range(self._shape.per_day))

    def _order(self, day: date, sequence: int) -> Document:
        created = datetime.combine(day, time.min) + timedelta(seconds=self._below(24 * 60 * 60))
        line_count = min(self._random.choice(LINE_COUNTS), self._shape.max_lines)
        return {
            "order_id": f"{day.isoformat()}-{sequence}",
            "event_day": day.isoformat(),
            "createdAt": created.isoformat() + "Z",
            "status": self._random.choice(STATUSES),
            "gift": self._below(10) == 0,
            "note": NOTE if self._below(5) == 0 else None,
            "customer": self._customer(),
            "lines": [self._line(position) for position in range(line_count)],
        }

    def _customer(self) -> Document:
        account = self._below(100_000)
        address = {"city": self._random.choice(CITIES), "zip": self._digits(100_000)}
        return {"id": account, "email": f"user{account}@example.org", "address": address}

    def _line(self, position: int) -> Document:
        return {
            "line": position,
            "sku": "SKU-" + self._digits(20_000),
            "quantity": 1 + self._below(9),
            "unitPrice": self._random.randint(100, 50_000) / 100,
            "parts": [self._part() for _ in self._one_to_three()],
        }

    def _part(self) -> Document:
        serials = ["SN" + self._random.randbytes(5).hex().upper() for _ in self._one_to_three()]
        return {
            "part": self._below(5_000),
            "weight": self._random.randint(10, 40_000) / 1_000,
            "serials": [{"serial": serial} for serial in serials],
        }

    def _below(self, limit: int) -> int:
        return self._random.randrange(limit)

    def _digits(self, limit: int) -> str:
        return str(self._below(limit)).zfill(5)

    def _one_to_three(self) -> range:
        return range(1 + self._below(3))


def write(shape: Shape, path: Path) -> None:
    """Write the orders to `path`, which appears only once it is whole."""
    encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(encoder.encode(order) + "\n" for order in Shop(shape).orders())
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--days", type=int, default=Shape.days)
    parser.add_argument("--per-day", type=int, default=Shape.per_day)
    parser.add_argument("--first-day", type=date.fromisoformat, default=Shape.first_day)
    parser.add_argument("--max-lines", type=int, default=Shape.max_lines)
    parser.add_argument("--seed", type=int, default=Shape.seed)
    args = parser.parse_args()
    write(Shape(args.days, args.per_day, args.first_day, args.max_lines, args.seed), args.output)


if __name__ == "__main__":
    main()
