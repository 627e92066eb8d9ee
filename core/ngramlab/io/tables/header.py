"""Finds the header among the first rows of a text table or a sheet.

Rows above the header are skipped only if they are clearly a title, so that no data are lost.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ngramlab.io.tables.numbers import is_missing, is_number
from ngramlab.io.tables.table import BLANKS, name_key

#: How many rows are looked at to find the separator and the header.
SAMPLE_ROWS = 200
_ROWS_COMPARED = 30


@dataclass(frozen=True)
class SampleRow:
    """One of a table's first rows that are not empty. It spans ``line`` to ``last_line``."""

    cells: list[str]
    line: int
    last_line: int

    @property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return [cell for cell in self.cells if cell.strip(BLANKS)]

    @property
    def width(self) -> int:
        """The number of cells, up to the last one that is not blank."""
        return max(at for at, cell in enumerate(self.cells, 1) if cell.strip(BLANKS))


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its data begin."""

    #: A name for each column; "" for R's row names, and for all columns if there is no header.
    names: tuple[str, ...] = ()
    #: The header's line, counted from 1, if there is a header.
    line: int | None = None
    #: How many lines the title and the header take.
    lines_above_data: int = 0


@dataclass(frozen=True)
class HeaderHints:
    """What the caller knows about a table's header."""

    #: Names that the table must have.
    columns: Sequence[str] = ()
    #: Whether there is a header. If that is not known, a row is one if it has the ``columns``,
    #: one of the ``usual_names``, or text above numbers.
    is_present: bool | None = True
    usual_names: Collection[str] = ()

    def are_in(self, names: Sequence[str]) -> bool:
        """Tell whether these names include all the ``columns``."""
        return set(map(name_key, self.columns)) <= set(map(name_key, names))


def find_header(rows: list[SampleRow], hints: HeaderHints, *, row_names: bool = False) -> Header:
    """Find the header, or else the first row of data. ``row_names`` allows for those of R."""
    if not rows:
        return Header()
    at = None if hints.is_present is False else _header_index(rows, hints, row_names)
    if at is not None:
        names = [cell.strip() for cell in rows[at].cells]
        if row_names and _has_row_names(rows, at):
            names.insert(0, "")
        return Header(tuple(names), rows[at].line, rows[at].last_line)
    # With no header to mark the table's start, a title must show every sign of being one.
    first = next((at for at in range(1, len(rows)) if all(_signs_of_title(rows, at))), 0)
    width = max(len(row.cells) for row in rows[first:])
    return Header(("",) * width, None, rows[first].line - 1)


def _header_index(rows: list[SampleRow], hints: HeaderHints, row_names: bool) -> int | None:
    """Choose the header by the columns asked for, else by usual names, else by numbers below it."""

    def may_be_header(at: int, is_named: bool = False) -> bool:
        """Allow the first row, or a later one with two signs for it, one of them in the layout."""
        if at == 0:
            return True
        is_narrower, is_apart, is_phrase = _signs_of_title(rows, at)
        is_sure = is_named or _has_text_above_numbers(rows, at, row_names)
        return (is_narrower or is_apart) and is_narrower + is_apart + is_phrase + is_sure >= 2

    def widest(indices: list[int]) -> int:
        """Choose the wider of the first two rows: a title may hold a column's name too."""
        later = [at for at in indices[1:2] if not _has_number(rows[at])]
        return max([indices[0], *later], key=lambda at: rows[at].width)

    if hints.columns:
        named = [at for at, row in enumerate(rows) if hints.are_in(row.cells)]
        if named := [at for at in named if may_be_header(at, is_named=True)]:
            return widest(named)
    possible = [at for at in range(min(len(rows), _ROWS_COMPARED)) if may_be_header(at)]
    above_numbers = [at for at in possible if _has_text_above_numbers(rows, at, row_names)]
    keys = set(map(name_key, hints.usual_names))
    if usual := [
        at
        for at in possible
        if keys.intersection(map(name_key, rows[at].cells))
        and (at in above_numbers or not _has_number(rows[at]))
    ]:
        return widest(usual)
    if above_numbers := [at for at in above_numbers if not _has_number(rows[at])]:
        return widest(above_numbers)
    if hints.is_present:
        return next((at for at in possible[1:] if all(_signs_of_title(rows, at))), 0)
    return None


def _signs_of_title(rows: list[SampleRow], at: int) -> tuple[bool, bool, bool]:
    """Return three signs that the rows above ``rows[at]`` are a title.

    They have fewer cells than it; an empty line follows them; the first cell has several words.
    """
    is_narrower = all(row.width < rows[at].width for row in rows[:at])
    # Where all rows stand apart, as after some conversions of line ends, that means nothing.
    gaps = [below.line > row.last_line + 1 for row, below in pairwise(rows)]
    is_apart = gaps[at - 1] and (is_narrower or len(gaps) == 1 or not all(gaps))
    return is_narrower, is_apart, " " in rows[0].filled[0].strip()


def _has_number(row: SampleRow) -> bool:
    return any(map(is_number, row.cells))


def _has_text_above_numbers(rows: list[SampleRow], at: int, row_names: bool) -> bool:
    """Tell whether a row has a name in a column of numbers, which begin only below it."""

    def column(chosen: list[SampleRow], position: int) -> list[str]:
        cells = (row.cells[position] for row in chosen if position < len(row.cells))
        return [cell for cell in cells if not is_missing(cell)]

    shift = int(row_names and _has_row_names(rows, at))
    for position, cell in enumerate(rows[at].cells, shift):
        if cell.strip()[:1].isalpha() and not (is_number(cell) or is_missing(cell)):
            below = column(rows[at + 1 : at + _ROWS_COMPARED], position)
            if 2 * sum(map(is_number, below)) > len(below):
                return not any(map(is_number, column(rows[1:at], position)))
    return False


def _has_row_names(rows: list[SampleRow], at: int) -> bool:
    """Tell whether rows begin with a name that has no header cell, as from R's write.table."""
    below = rows[at + 1 : at + _ROWS_COMPARED]
    width = len(rows[at].cells) + 1
    if not (
        all(len(row.cells) == width and row.cells[0].strip() for row in below)
        and any(row.width == width for row in below)
        and len({row.cells[0] for row in below}) == len(below)
    ):
        return False
    if below[0].cells[0].isdecimal():
        return True
    # `Haus,1,5` under `word,rt` is more likely a decimal comma than a row name.
    has_split_numbers = all(cell.isdecimal() for row in below for cell in row.cells[-2:])
    return width > 2 and _has_number(below[0]) and not has_split_numbers
