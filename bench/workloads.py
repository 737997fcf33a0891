"""The jobs that the benchmark times: an input, and the contenders that load it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import contenders
import orders


@dataclass(frozen=True)
class Workload:
    name: str
    input: Path
    # The name under which the contenders find the input in their working folder.
    input_name: str
    # The first is the baseline: ratios and outputs are compared with it.
    contenders: tuple[contenders.Contender, ...]


def load_orders(data: Path, sql: Path, cli: Path) -> Workload:
    input_name = "orders.jsonl"
    return Workload(
        "orders",
        data,
        input_name,
        (
            contenders.hand_written_sql(sql),
            contenders.stowline_append(cli, input_name),
            contenders.stowline_replace_partitions(cli, input_name, "event_day"),
        ),
    )


def cached_orders(shape: orders.Shape, cache: Path) -> Path:
    # The generator's source is part of the key, so that editing it never leaves stale data in use.
    key = hashlib.sha256(Path(orders.__file__).read_bytes() + repr(shape).encode()).hexdigest()
    path = cache / f"orders-{shape.days}x{shape.per_day}-{key[:8]}.jsonl"
    if not path.exists():
        print(f"Generating {path}", flush=True)
        orders.write(shape, path)
    return path
