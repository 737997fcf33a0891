"""The generator of dicts that dlt and Stowline's Python package are both given."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

# dlt does some work for each item that is yielded, so it is fastest with pages.
PAGE_SIZE = 1000


def read_pages(path: Path) -> Iterator[list[dict[str, Any]]]:
    with path.open("rb") as file:
        while page := [orjson.loads(line) for line in itertools.islice(file, PAGE_SIZE)]:
            yield page
