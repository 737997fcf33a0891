"""Draws small tables, as text and as HTML. Whatever the cells hold stays text."""

from __future__ import annotations

import html
from collections.abc import Sequence
from decimal import Decimal

_WIDEST_CELL = 60


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _cell(value: object) -> str:
    text = "NULL" if value is None else printable(str(value)[: _WIDEST_CELL + 1])
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def text_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    columns = []
    for index, heading in enumerate(headings):
        values = [row[index] for row in rows]
        cells = [printable(heading), *map(_cell, values)]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        is_numeric = any(type(value) in (int, float, Decimal) for value in values)
        columns.append([cell.rjust(width) if is_numeric else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def html_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", [_cell(value) for value in row]) for row in rows)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"


def html_paragraph(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"
