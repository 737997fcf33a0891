"""What a load or a query raises. There is one class for each `kind` of the program's report."""

from __future__ import annotations

from typing import Any


class StowlineError(Exception):
    """The base of all. `file`, `line` and `record` give the place, where it is known."""

    def __init__(
        self,
        message: str,
        *,
        file: str | None = None,
        line: int | None = None,
        record: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file = file
        self.line = line
        self.record = record


class DataError(StowlineError):
    """The data or its schema was refused. No table changed."""


class UsageError(StowlineError, ValueError):
    """An argument or an option is wrong."""


class StorageError(StowlineError):
    """A local file could not be read or written."""


class DestinationError(StowlineError):
    """The warehouse failed. The message says how to resume the package, if one was kept."""


class ConflictError(DestinationError):
    """Another writer was in the way."""


class CommitUnknownError(DestinationError):
    """The commit may or may not have landed. A rerun under the same trx id is safe."""


class Interrupted(StowlineError):
    """A signal sent to the program stopped it. Ctrl-C in Python stays a KeyboardInterrupt."""


class ProgramError(StowlineError):
    """The program is missing, or ended with no report. A signal makes `returncode` negative."""

    def __init__(self, message: str, *, returncode: int | None = None) -> None:
        super().__init__(message)
        self.returncode = returncode


class DeclinedWarning(UserWarning):
    """dlt loads a package of `stowline.pipeline`, which Stowline cannot load just as dlt does."""


_BY_KIND: dict[str, type[StowlineError]] = {
    "data": DataError,
    "usage": UsageError,
    "storage": StorageError,
    "destination": DestinationError,
    "conflict": ConflictError,
    "commit_unknown": CommitUnknownError,
    "interrupted": Interrupted,
}


def _from_report(error: dict[str, Any]) -> StowlineError:
    kind = _BY_KIND.get(error["kind"], StowlineError)
    return kind(error["message"], file=error["file"], line=error["line"], record=error["record"])
