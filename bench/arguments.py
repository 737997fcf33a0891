"""The benchmark's command line."""

import argparse
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CHART = PROJECT / "docs" / "benchmark.svg"


def _count(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def _scale(text: str) -> float:
    if not 0 < (number := float(text)) <= 1000:
        raise argparse.ArgumentTypeError("must be above 0, and at most 1000")
    return number


def _file(text: str) -> Path:
    if not (path := Path(text)).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {text}")
    return path.resolve()


def _names(text: str) -> list[str]:
    return text.split(",")


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--measures", type=_names, metavar="A,B", help="names or patterns; default: all")
    add("--contenders", type=_names, metavar="A,B", help="names or patterns, as in 'sql,stow*'")
    add("--list", action="store_true", help="print the measures and their contenders")
    add("--rounds", type=_count, default=3, help="default: %(default)s")
    add("--dlt-rounds", type=_count, default=1, help="default: %(default)s")
    add("--large-rounds", type=_count, default=1, help="for ten times the orders; default: 1")
    add("--scale", type=_scale, default=1.0, help="multiplies the number of records")
    add(
        "--check",
        choices=["first", "every", "none"],
        default="first",
        help="the rounds whose outputs are compared; default: %(default)s",
    )
    add("--prepare", action="store_true", help="only make the inputs and the full warehouses")
    add("--keep-states", action="store_true", help="use full warehouses that an older build made")
    add("--cli", type=Path, default=PROJECT / "build/bin/stowline", help="the stowline program")
    add("--cache", type=Path, default=PROJECT / "build/bench", help="default: build/bench")
    add("--json", type=Path, metavar="FILE", help="default: results.json in the cache")
    add(
        "--chart",
        type=Path,
        nargs="?",
        const=CHART,
        metavar="FILE",
        help="draw the chart, by default as docs/benchmark.svg",
    )
    add("--report", type=_file, nargs="+", metavar="FILE", help="show saved results; run nothing")
    add("--input", type=_file, metavar="FILE", help="your own JSON Lines, for the measure 'orders'")
    add("--sql", type=_file, metavar="FILE", help="your own SQL, which reads 'orders.jsonl'")
    return parser
