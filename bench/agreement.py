"""Check that the contenders of a workload changed their warehouses in the same way."""

from collections.abc import Iterator

from contenders import Contender
from results import Tables, Trial


def disagreements(contenders: list[Contender], trials: dict[str, list[Trial]]) -> Iterator[str]:
    """Every way in which a checked trial differs from the first."""
    checked = [
        (contender, number, trial.change)
        for contender in contenders
        for number, trial in enumerate(trials.get(contender.name, []), 1)
        if trial.change is not None
    ]
    for contender, number, change in checked:
        first, _, expected = checked[0]
        place = f"{contender.name}, round {number}"
        if not any(table["checksum"] for table in change.values()):
            yield f"{place}: no table changed"
        for difference in _differences(contender, change, first, expected):
            yield f"{place}, against {first.name}: {difference}"


def _differences(own: Contender, found: Tables, other: Contender, wanted: Tables) -> Iterator[str]:
    for name in sorted(found.keys() ^ wanted.keys()):
        yield f"{name} is {'extra' if name in found else 'missing'}"
    for name in sorted(found.keys() & wanted.keys()):
        sums = ["rows"]
        if own.same_types and other.same_types:
            sums.append("checksum")
            if columns := set(found[name]["columns"]) ^ set(wanted[name]["columns"]):
                yield f"{name} differs in the columns {', '.join(sorted(columns))}"
        for fact in sums:
            if found[name][fact] * other.copies != wanted[name][fact] * own.copies:
                expected = wanted[name][fact] * own.copies // other.copies
                yield f"{name} has {fact} {found[name][fact]}, not {expected}"
