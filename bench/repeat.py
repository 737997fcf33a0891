"""Repeat generated orders, each copy a year later, so that it has days and order ids of its own."""

import argparse
from pathlib import Path

from orders import Shape

# The columns that hold the year. In all others the copies are the same.
DATED_COLUMNS = ("order_id", "event_day", "created_at")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("orders", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    args = parser.parse_args()
    first_year = Shape.first_day.year
    with args.output.open("wb") as output:
        for year in range(first_year, first_year + args.copies):
            with args.orders.open("rb") as orders:
                while block := orders.read(1 << 22) + orders.readline():
                    output.write(block.replace(b'"%d-' % first_year, b'"%d-' % year))


if __name__ == "__main__":
    main()
