"""The benchmark's input files, each generated on first use and then kept."""

import hashlib
import subprocess
import sys
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import events
from orders import Shape

HERE = Path(__file__).resolve().parent
SALES_COUNT = 2_000_000


@dataclass(frozen=True)
class Input:
    path: Path
    # What the contenders call it in their working folder. Its stem is the table's name.
    name: str
    records: int
    # The script that writes it, and the arguments that follow the output's path.
    recipe: tuple[str, ...] = ()
    made_from: "Input | None" = None

    def ensure(self) -> Path:
        if not self.path.exists():
            if self.made_from:
                self.made_from.ensure()
            print(f"  generating {self.path}", flush=True)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial = self.path.with_name("partial-" + self.path.name)
            script, *arguments = self.recipe
            subprocess.run([sys.executable, HERE / script, partial, *arguments], check=True)
            partial.replace(self.path)
        return self.path


def own_orders(path: Path) -> Input:
    with path.open("rb") as file:
        return Input(path.resolve(), "orders.jsonl", sum(1 for _ in file))


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scale: float

    def orders(self) -> Input:
        return self._orders("orders", Shape.days, skipped_days=0, seed=1)

    def changed_orders(self) -> Input:
        """As many orders again: half are new versions of stored ones, and half are new."""
        return self._orders("changed-orders", Shape.days, skipped_days=Shape.days // 2, seed=2)

    def two_days(self) -> Input:
        return self._orders("two-days", 2, skipped_days=Shape.days - 2, seed=3)

    def ten_orders(self) -> Input:
        recipe = ("orders.py", "--days=1", "--per-day=10")
        return self._generated("ten-orders", "orders.jsonl", 10, recipe)

    def repeated(self, orders: Input, copies: int) -> Input:
        recipe = ("repeat.py", str(orders.path), f"--copies={copies}")
        label = f"{orders.path.stem}-x{copies}"
        return self._generated(label, orders.name, orders.records * copies, recipe, orders)

    def events(self) -> Input:
        count = max(self._scaled(events.COUNT), len(events.SUBJECTS))
        return self._generated("events", "events.jsonl", count, ("events.py", f"--count={count}"))

    def sales(self, extension: str) -> Input:
        count = self._scaled(SALES_COUNT)
        recipe = ("flat.py", f"--count={count}")
        return self._generated("sales", f"sales.{extension}", count, recipe)

    def _orders(self, label: str, days: int, skipped_days: int, seed: int) -> Input:
        per_day = self._scaled(Shape.per_day)
        recipe = (
            "orders.py",
            f"--days={days}",
            f"--per-day={per_day}",
            f"--first-day={Shape.first_day + timedelta(days=skipped_days)}",
            f"--seed={seed}",
        )
        return self._generated(label, "orders.jsonl", days * per_day, recipe)

    def _scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def _generated(
        self,
        label: str,
        name: str,
        records: int,
        recipe: tuple[str, ...],
        made_from: Input | None = None,
    ) -> Input:
        # The script's source is part of the key, so that editing it never leaves stale data in use.
        key = hashlib.sha256((HERE / recipe[0]).read_bytes() + repr(recipe).encode()).hexdigest()
        path = self.folder / f"{label}-{key[:8]}{Path(name).suffix}"
        return Input(path, name, records, recipe, made_from)
