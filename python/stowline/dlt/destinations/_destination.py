"""What the pipeline needs of a destination."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

from stowline.dlt._unsupported import RefusesTheRest


class Destination(ABC, RefusesTheRest):
    destination_name: str
    _has_credentials: bool
    """False if dlt would look for them in its configuration."""
    _empty_list: ClassVar[str]
    """What follows IN when there are no values. With `(NULL)`, NOT IN would keep no row either."""

    @property
    def destination_type(self) -> str:
        return f"dlt.destinations.{type(self).__name__}"

    @abstractmethod
    def _address(self, pipeline_name: str, working_dir: Path) -> str:
        """The program's `DEST`."""

    @abstractmethod
    def _settings(self) -> AbstractContextManager[dict[str, Any]]:
        """The program's flags, which hold for as long as the block lasts."""

    @abstractmethod
    def _identifier(self, name: str) -> str: ...

    @abstractmethod
    def _text(self, text: str) -> str: ...

    @abstractmethod
    def _bytes(self, data: bytes) -> str: ...

    def __repr__(self) -> str:
        return f"<destination {self.destination_name}>"
