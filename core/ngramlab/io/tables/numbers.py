"""Parses numbers with a decimal point or comma, and with or without marks between thousands.

A column such as `1.234`, which has two readings, is refused unless the rest of the table tells.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.lazy import Floats, np, pa, pc

Decimal = Literal[".", ","]
#: Makes the error for a row, from its cause and its fix.
Blame = Callable[[int, str, str], InputError]

_MISSING = ("", "na", "nan", "n/a", "#n/a", "#nv", "<na>", "null", "none", "-", "–", "—", ".")
#: What a spreadsheet saves for a formula that failed, in any language: #DIV/0!, #WERT!, Err:502.
_FORMULA_ERROR = r"^(?:#[^a-z#!?]{3,12}[!?]|#N/[AD]|Err:5[0-9][0-9])$"
#: What may stand between groups of three digits, apart from a point or a comma.
_SPACERS = " '’\u00a0\u202f\u2009"
_OTHER: dict[Decimal, Decimal] = {".": ",", ",": "."}


def _pattern(decimal: Decimal) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{_OTHER[decimal]}{_SPACERS}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"^[-+−]?(?:{digits}|(?i:inf|infinity))$"


_NUMBER = {decimal: _pattern(decimal) for decimal in _OTHER}


def is_missing(cell: str) -> bool:
    """Tell whether a cell, in a column of numbers, stands for no value."""
    return cell.strip().lower() in _MISSING or bool(re.match(_FORMULA_ERROR, cell.strip()))


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with either decimal mark."""
    return bool(decimal_marks([cell]))


def decimal_marks(cells: list[str]) -> set[Decimal]:
    """Return the decimal marks under which all these cells are numbers.

    >>> decimal_marks(["1,5", "1.234"])
    {','}
    """
    return {d for d in _NUMBER if all(re.match(_NUMBER[d], cell.strip()) for cell in cells)}


def parse_numbers(
    cells: pa.Array,
    blame: Blame,
    decimal: Decimal | None,
    settle: Callable[[pa.Array], Decimal | None],
) -> Floats:
    """Turn a column of text into numbers, with NaN for missing values.

    Without a ``decimal`` mark, it takes the one that fits all cells. If both do, it asks
    ``settle``, which returns ``None`` if it cannot tell.
    """
    cells = pc.utf8_trim_whitespace(cells)
    missing = pc.is_in(pc.ascii_lower(cells), pa.array(_MISSING, cells.type))
    if any(pc.any(pc.starts_with(cells, start)).as_py() for start in ("#", "Err:")):
        missing = pc.or_(missing, pc.match_substring_regex(cells, _FORMULA_ERROR))
    cells = pc.if_else(missing, None, cells)
    # A few cells usually tell the mark, and spare the rest a second look.
    likely = {decimal} if decimal else decimal_marks(cells[:100].drop_null().to_pylist())
    first_misfit = {}  # For each mark, the first row that is no number with it, or -1.
    for mark in likely if len(likely) == 1 else _NUMBER:
        first_misfit[mark] = pc.index(pc.match_substring_regex(cells, _NUMBER[mark]), False).as_py()
    fitting = [mark for mark, row in first_misfit.items() if row < 0]
    if not fitting:
        row = max(first_misfit.values())
        cell = cells[row].as_py()
        if is_number(cell):
            other = "`decimal` says" if decimal else "the numbers above it"
            advice = Advice("write all numbers alike, and check {}.", Setting("decimal"))
            raise blame(row, f"`{cell}` has another decimal mark than {other}", advice)
        fix = (
            "correct the cell (a missing value is empty or NA), delete the row if it holds units "
            "or notes, or choose a column of numbers."
        )
        raise blame(row, f"`{cell[:60]}` is not a number", fix)
    if len(fitting) == 1:
        return _as_floats(cells, fitting[0])
    row = pc.index(pc.match_substring_regex(cells, "[.,]"), True).as_py()
    if row < 0:  # No cell has either mark.
        return _as_floats(cells, ".")
    if (decimal := settle(cells)) is None:
        cause = f"`{cells[row].as_py()}` may have a decimal mark or a thousands mark"
        fix = Advice(
            "set {} or {}, or save the numbers without thousands marks.",
            Setting("decimal", "."),
            Setting("decimal", ","),
        )
        raise blame(row, cause, fix)
    return _as_floats(cells, decimal)


def _as_floats(cells: pa.Array, decimal: Decimal) -> Floats:
    if pc.any(pc.match_substring_regex(cells, f"[{_OTHER[decimal]}{_SPACERS}−]")).as_py():
        cells = pc.replace_substring_regex(cells, f"[{_OTHER[decimal]}{_SPACERS}]", "")
        cells = pc.replace_substring(cells, "−", "-")
    if decimal == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return floats(cells)


def floats(values: pa.Array | pa.ChunkedArray) -> Floats:
    """Return Arrow numbers as a writable numpy array, with NaN for null."""
    return np.array(values.cast(pa.float64(), safe=False).fill_null(np.nan), np.float64)
