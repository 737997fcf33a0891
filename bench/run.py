"""Time Stowline beside hand-written DuckDB SQL, and check that they make the same tables.

The contenders take turns, each loading into a fresh DuckDB file. Times are for the whole process.
The exit status is 1 if a contender fails or the outputs disagree.
"""

import argparse
import os
import sys
from importlib.metadata import version
from pathlib import Path

import orders
import report
import workloads
from trial import TrialError, run_trial

PROJECT = Path(__file__).resolve().parent.parent
SCRATCH = PROJECT / "build" / "bench"


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def existing_file(text: str) -> Path:
    if not (path := Path(text)).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {text}")
    return path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=positive, default=5, help="default: %(default)s")
    parser.add_argument("--days", type=positive, help=f"default: {orders.Shape.days}")
    parser.add_argument("--per-day", type=positive, help=f"default: {orders.Shape.per_day}")
    parser.add_argument(
        "--input",
        type=existing_file,
        metavar="FILE",
        help="JSON Lines with an event_day field, in place of generated orders",
    )
    parser.add_argument(
        "--sql",
        type=existing_file,
        metavar="FILE",
        default=str(PROJECT / "bench" / "orders.sql"),
        help="the baseline: it reads 'orders.jsonl', and makes `orders` and its nested tables",
    )
    parser.add_argument(
        "--cli",
        type=existing_file,
        metavar="FILE",
        default=str(PROJECT / "build" / "bin" / "stowline"),
        help="the stowline program",
    )
    args = parser.parse_args()
    if args.input and (args.days or args.per_day):
        parser.error("--days and --per-day size the generated orders, which --input replaces")
    return args


def take_turns(workload: workloads.Workload, rounds: int) -> report.Results:
    entrants = workload.contenders
    results: report.Results = {contender.name: [] for contender in entrants}
    for number in range(rounds):
        # Rotating the order spreads the cost of a cold cache, or of a rival's pending writes.
        first = number % len(entrants)
        for contender in entrants[first:] + entrants[:first]:
            trial = run_trial(workload, contender, SCRATCH)
            results[contender.name].append(trial)
            print(f"  round {number + 1}: {contender.name}, {trial.seconds:.2f} s", flush=True)
    return results


def benchmark(workload: workloads.Workload, rounds: int) -> bool:
    """Print the workload's figures, and return whether all outputs agree."""
    print(f"{workload.name}: {workload.input.stat().st_size / 1e6:.1f} MB", flush=True)
    results = take_turns(workload, rounds)
    print("", *report.figures(results), "", sep="\n", flush=True)
    if faults := list(report.disagreements(results)):
        print("The outputs disagree:", *faults, sep="\n  ", file=sys.stderr)
        return False
    tables = results[workload.contenders[0].name][0].tables
    rows = sum(table["rows"] for table in tables.values())
    print(f"All outputs agree: {rows:,} rows in {len(tables)} tables.")
    return True


def main() -> int:
    args = parse_arguments()
    SCRATCH.mkdir(parents=True, exist_ok=True)
    shape = orders.Shape(args.days or orders.Shape.days, args.per_day or orders.Shape.per_day)
    data = args.input or workloads.cached_orders(shape, SCRATCH)
    print(f"{os.cpu_count()} cores; the SQL runs on DuckDB {version('duckdb')}")
    try:
        return 0 if benchmark(workloads.load_orders(data, args.sql, args.cli), args.rounds) else 1
    except TrialError as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
