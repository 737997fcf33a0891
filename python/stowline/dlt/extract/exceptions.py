"""Errors of the extract step."""

from stowline.dlt._unsupported import refusing_getattr

__getattr__ = refusing_getattr(__name__)


class ResourceExtractionError(Exception):
    """A resource or one of its steps raised the exception in `__cause__`."""

    def __init__(self, pipe_name: str, reason: str) -> None:
        super().__init__(pipe_name, reason)
        self.pipe_name = pipe_name

    def __str__(self) -> str:
        return f"resource {self.pipe_name} failed: {self.args[1]}"


class ResourcesNotFoundError(LookupError):
    """A source was asked for a resource that it lacks."""
