"""Turn the trials of one workload into a table of figures, and a list of disagreements."""

from collections.abc import Iterator
from statistics import median

from trial import Trial

# The trials of each contender, by its name. The baseline comes first.
Results = dict[str, list[Trial]]

MIB = 1024 * 1024


def figures(results: Results) -> Iterator[str]:
    baseline = median(trial.seconds for trial in next(iter(results.values())))
    width = max(map(len, results))
    yield f"{'':{width}}  median s  min s  max s  speed-up  peak RSS MiB  file MiB"
    for name, trials in results.items():
        seconds = [trial.seconds for trial in trials]
        yield (
            f"{name:{width}}  {median(seconds):8.2f}  {min(seconds):5.2f}  {max(seconds):5.2f}"
            f"  {baseline / median(seconds):7.2f}x"
            f"  {max(trial.peak_rss_bytes for trial in trials) / MIB:12.0f}"
            f"  {median(trial.file_bytes for trial in trials) / MIB:8.1f}"
        )


def disagreements(results: Results) -> Iterator[str]:
    """Every way in which a trial's tables differ from those of the baseline's first trial."""
    expected = next(iter(results.values()))[0].tables
    for name, trials in results.items():
        for number, trial in enumerate(trials, 1):
            for table in sorted(expected.keys() | trial.tables.keys()):
                place = f"{name}, round {number}, {table}"
                if table not in trial.tables:
                    yield f"{place}: missing"
                elif table not in expected:
                    yield f"{place}: not in the baseline"
                else:
                    for fact, wanted in expected[table].items():
                        if (found := trial.tables[table][fact]) != wanted:
                            yield f"{place}: {fact} {found}, but the baseline has {wanted}"
