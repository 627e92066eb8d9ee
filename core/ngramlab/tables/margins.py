"""What people put around a table's data: a code fence, a row of units, a row of totals."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from ngramlab.errors import InputError
from ngramlab.lazy import np
from ngramlab.tables.numbers import is_missing, is_number
from ngramlab.tables.table import Table

_FENCE = re.compile(r"(?<![^\r\n]) *(?:`{3,}|~{3,}) *\w* *(?![^\r\n])")
_UNIT_LABEL = re.compile(r"\(.+\)|\[.+\]|units?:?", re.IGNORECASE)
_SUMMARIES = {"total", "sum", "summe", "gesamt", "ergebnis", "mean", "average", "mittelwert"}


def without_fence(text: str) -> str:
    r"""Empty the lines of a Markdown code fence, and those of any prose around it.

    >>> without_fence("My list:\n```text\nHaus\n```\n")
    '\n\nHaus\n\n'
    """
    fences = list(_FENCE.finditer(text)) if "```" in text or "~~~" in text else []
    if len(fences) != 2:
        return text
    start, stop = fences[0].end(), fences[1].start()
    outside = f"{text[: fences[0].start()]}\n{text[fences[1].end() :]}"
    # Beside other words, the fences are words too.
    if any(line.strip() and " " not in line.strip() for line in outside.splitlines()):
        return text
    above, below = (re.sub(r"[^\r\n]+", "", part) for part in (text[:start], text[stop:]))
    return above + text[start:stop] + below


def without_units(table: Table) -> Table:
    """Drop a row below the header that has no data, but text such as `ms` above numbers."""
    line_of = table.line_of
    if line_of is None or table.header_line is None or len(table) < 2:
        return table
    units: list[str] = []
    labels: list[str] = []
    for column in table.arrow.slice(0, 30).columns:
        first, *rest = ("" if cell is None else str(cell).strip() for cell in column.to_pylist())
        numeric = [is_number(cell) for cell in rest if not is_missing(cell)]
        if first:
            (units if numeric and all(numeric) else labels).append(first)
    if not (units and all(map(_is_unit, units)) and all(map(_UNIT_LABEL.fullmatch, labels))):
        return table
    if labels and all(map(is_missing, units)):  # A word in brackets that has no values.
        return table
    return replace(table, arrow=table.arrow.slice(1), line_of=lambda row: line_of(row + 1))


def _is_unit(cell: str) -> bool:
    """Take `ms`, `1/s` and `-`, but no value, such as `12`, `12 ms` or `NA`."""
    is_value = is_number(cell) or is_missing(cell) or (cell[0].isdigit() and "/" not in cell)
    return cell == "-" or not is_value


def without_summary(table: Table) -> Table:
    """Drop a spreadsheet's last row of sums or means, whose label is also a real word."""
    last = [
        str(column[-1]).strip(" :").lower() for column in table.arrow.columns if len(column) > 2
    ]
    for column in range(1, len(last) + 1) if _SUMMARIES.intersection(last) else ():
        with suppress(InputError):
            numbers = table.numbers(column)
            above = numbers[:-1][np.isfinite(numbers[:-1])]
            varies = len(above) > 1 and above.min() < above.max()
            if varies and np.isclose(numbers[-1], [above.sum(), above.mean()], 1e-4, 0).any():
                return replace(table, arrow=table.arrow.slice(0, len(table) - 1))
    return table
