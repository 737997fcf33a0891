"""Refusals, by name, of the parts of dlt that are not here."""

from collections.abc import Callable, Collection, Mapping
from inspect import BoundArguments
from typing import TYPE_CHECKING, Any, NoReturn

from stowline._real_dlt import real_dlt_name
from stowline.errors import UsageError

_CONFIGURED = "ConfigValueSentinel"


class UnsupportedError(UsageError, NotImplementedError):
    """A feature of dlt that `stowline.dlt` does not have."""

    def __init__(self, feature: str, advice: str = "") -> None:
        super().__init__(feature)
        self._advice = advice or "With dlt installed, stowline.pipeline takes any dlt program"

    def __str__(self) -> str:
        return f"stowline.dlt does not support {self.args[0]}. {self._advice}"


class UnsupportedAttributeError(UnsupportedError, AttributeError):
    """Also an AttributeError, so that `hasattr`, `copy` and notebooks can probe an object."""


def refuse_arguments(
    function: str, arguments: Mapping[str, object], but: Collection[str] = ()
) -> None:
    """Refuses each argument that is switched on. In dlt, None and False ask for nothing."""
    for name, value in arguments.items():
        if name not in but and value is not None and value is not False:
            raise UnsupportedError(f"the argument `{name}` of {function}")


def refuse_real_dlt(*values: object) -> None:
    """Refuses the objects of dlt itself, which this package can neither run nor resolve."""
    for name in filter(None, map(real_dlt_name, values)):
        if name == _CONFIGURED:
            raise UnsupportedError("`dlt.secrets.value` and `dlt.config.value`", "Give the value")
        raise UnsupportedError(
            f"a `{name}` of the dlt package itself",
            "Write `import stowline.dlt as dlt` in the module that makes it, too",
        )


def refuse_injected(arguments: BoundArguments) -> None:
    """Refuses the arguments of a user's function that dlt itself would have filled in."""
    arguments.apply_defaults()
    for value in (*arguments.args, *arguments.kwargs.values()):
        if real_dlt_name(value) in (_CONFIGURED, "Incremental"):
            refuse_real_dlt(value)


def refusing_getattr(module: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`."""

    def refuse(name: str) -> NoReturn:
        raise UnsupportedAttributeError(f"`{module.removeprefix('stowline.')}.{name}`")

    return refuse


def refused_property(name: str) -> Any:
    """For an attribute that dlt programs assign, which would otherwise be taken in silence."""

    def refuse(owner: object, value: object = None) -> NoReturn:
        raise UnsupportedAttributeError(f"`{type(owner).__name__}.{name}`")

    return property(refuse, refuse)


class RefusesTheRest:
    """The base of a class that has only some of its namesake's attributes."""

    # Hidden from type checkers, which would otherwise accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise UnsupportedAttributeError(f"`{type(self).__name__}.{name}`")
