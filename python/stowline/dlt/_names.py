"""dlt's spelling of dataset, table and schema names. The program names the columns."""

import re

_SIGNS = {"+": "x", "*": "x", "@": "a", "|": "l", "-": "_"}
_WORD_START = re.compile(r"(?<=[^_])(?=[A-Z][a-z])|(?<=[a-z0-9])(?=[A-Z])")


def snake_case(name: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"a name must be text that is not empty, not {name!r}")
    signless = "".join(_SIGNS.get(letter, letter) for letter in name.strip())
    words = _WORD_START.sub("_", re.sub(r"[^A-Za-z0-9_]+", "_", signless)).lower()
    ended = words.rstrip("_").ljust(len(words), "x")
    return re.sub(r"_+", "_", re.sub(r"^(?=\d)", "_", ended))


def snake_case_path(name: str) -> str:
    """A table's or column's name, in which a double underscore stays."""
    parts = [part for part in name.split("__") if part.strip()] if isinstance(name, str) else []
    return "__".join(map(snake_case, parts or [name]))
