"""The ``Table`` that readers return, which gives its columns as text, words or numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ngramlab.errors import Advice, InputError, Setting, did_you_mean
from ngramlab.io.tables.numbers import (
    Decimal,
    decimal_marks,
    floats,
    is_missing,
    is_number,
    parse_numbers,
)
from ngramlab.lazy import Floats, np, pa, pc
from ngramlab.native.strings import as_strings

if TYPE_CHECKING:
    from ngramlab.plugin.language import Language

#: A name in any letter case, or a position counted from 1.
Column = str | int
#: The white space that is ignored around a cell.
BLANKS = " \t"
_ROWS_NORMALISED = 20_000
_LABELS_OF_TOTALS = re.compile(
    r"(?i)(?:(?:grand )?total|sum|summe|gesamt|(?:gesamt)?ergebnis|mean|average|mittelwert) ?:?"
)


def name_key(name: str) -> str:
    """Reduce a column's name to what matters: not its case, nor spaces against underscores."""
    return re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFC", name).lower()).strip()


@dataclass(frozen=True)
class Table:
    """A user's table in memory: every row below the header, apart from empty ones."""

    #: The user's rows and columns as they were. The cells of a text file are strings, or null
    #: for R's missing values.
    arrow: pa.Table
    file: str
    #: Gives the line of the file for a row counted from 0; ``None`` in Parquet, which has none.
    line_of: Callable[[int], int] | None = None
    header_line: int | None = None
    separator: str | None = None
    decimal: Decimal | None = None

    def __len__(self) -> int:
        return len(self.arrow)

    @property
    def names(self) -> list[str]:
        """The header's cells. A column without a name has ""."""
        return list(self.arrow.column_names)

    def find(self, names: Iterable[str]) -> str | None:
        """Return the header's spelling of the first of these names that it has.

        As in ``index``, a column that is spelt exactly so comes before one that is only similar.
        """
        exact = set(self.names)
        similar = {name_key(name): name for name in self.names}
        for name in names:
            if name in exact:
                return name
            if name_key(name) in similar:
                return similar[name_key(name)]
        return None

    def text_columns(self) -> list[int]:
        """Return the positions, counted from 1, of the columns that hold mainly text."""
        return [
            position
            for position, column in enumerate(self.arrow.slice(0, 1000).columns, 1)
            if 2 * sum(map(_is_word, cells := column.to_pylist())) > sum(map(bool, cells))
        ]

    def index(self, column: Column) -> int:
        """Return a column's place in ``arrow``, or raise the error that says which there are."""
        names = self.names
        if isinstance(column, int):
            found = [column - 1] if 1 <= column <= len(names) else []
        else:
            found = [at for at, name in enumerate(names) if name == column] or [
                at for at, name in enumerate(names) if name_key(name) == name_key(column)
            ]
        if len(found) == 1:
            return found[0]
        if found:
            cause = f"{len(found)} columns are called `{column}`"
            fix = f"rename one, or give its position ({' or '.join(str(at + 1) for at in found)})."
        elif isinstance(column, int):
            cause = f"there is no column {column}: the table has {len(names)}"
            fix = Advice("count the columns from 1, and check {}.", Setting("separator"))
        elif any(names):
            cause = f"there is no column `{column}`"
            fix = did_you_mean(column, {name[:40].lower() for name in names[:50] if name})
        else:
            cause = f"there is no column `{column}`, as the table has no header"
            fix = "add a header, or give the column's position, counted from 1."
        raise InputError(cause, file=self.file, line=self.header_line, fix=fix)

    def text(self, column: Column) -> pa.Array:
        """Return strings without the spaces around them. An empty cell is null; `NA` is a word."""
        cells = self.arrow.column(self.index(column))
        try:
            return _empty_as_null(pc.ascii_trim(as_strings(cells), BLANKS))
        except pa.ArrowException:
            cause = f"the column `{column}` holds {cells.type}, and not text or numbers"
            raise InputError(cause, file=self.file, fix="choose another column.") from None

    def words(self, column: Column, language: Language) -> pa.Array:
        """Return a column as words are compared: in NFC and lower case. An empty cell is null.

        A last row of totals is refused, as its label would pass for a word with those values.
        """
        self.refuse_totals(column)
        # Where files were joined, each one's byte-order mark is left before its first word.
        cells = pc.utf8_trim(pc.utf8_trim_whitespace(self.text(column)), "\ufeff\u200b")
        cells = _empty_as_null(cells)
        # Normalising takes many times the text's size in memory, so it is done in parts.
        starts = range(0, max(len(cells), 1), _ROWS_NORMALISED)
        parts = [language.normalize(cells.slice(start, _ROWS_NORMALISED)) for start in starts]
        return pa.concat_arrays(parts)

    def numbers(self, column: Column) -> Floats:
        """Return a column as numbers, with NaN for missing values. Any other cell is an error."""
        cells = self.arrow.column(self.index(column))
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            return floats(cells)

        def blame(row: int, cause: str, fix: str) -> InputError:
            name = self.names[self.index(column)] or column
            return self.error(row, f"in the column `{name}`, {cause}", fix)

        return parse_numbers(self.text(column), blame, self.decimal, self._settle_decimal)

    def error(self, row: int, cause: str, fix: str | None = None) -> InputError:
        """Make the error for a row, counted from 0, with its file and line."""
        if self.line_of is None:
            return InputError(f"row {row + 1}: {cause}", file=self.file, fix=fix)
        return InputError(cause, file=self.file, line=self.line_of(int(row)), fix=fix)

    def refuse_totals(self, column: Column) -> None:
        """Refuse a last row that is called `Total` or the like, and holds a sum or a mean."""
        label = self.text(column)[-1].as_py() if len(self) > 2 else None
        if not label or not _LABELS_OF_TOTALS.fullmatch(label):
            return
        for position in range(1, len(self.names) + 1):
            try:
                numbers = self.numbers(position)
            except InputError:
                continue
            above = numbers[:-1][np.isfinite(numbers[:-1])]
            varies = len(above) > 1 and above.min() < above.max()
            if varies and np.isclose(numbers[-1], [above.sum(), above.mean()], 1e-4, 0).any():
                cause = f"`{label}` may be a word, or the sum or mean of the rows above it"
                fix = "delete the row or, if it is a word, move it up."
                raise self.error(len(self) - 1, cause, fix)

    def _settle_decimal(self, cells: pa.Array) -> Decimal | None:
        """Decide on numbers such as 1.234 by the table's other columns, or by its separator."""
        found_marks: set[Decimal] = set()
        for other in self.arrow.slice(0, 200).columns:
            sample = [c for c in other.to_pylist() if isinstance(c, str) and not is_missing(c)]
            if len(marks := decimal_marks(sample)) == 1:
                found_marks |= marks
        if len(found_marks) == 1:
            mark = found_marks.pop()
            return None if _looks_grouped(cells, mark) else mark
        # Where commas part the cells the decimal mark is a point, and semicolons go with commas.
        usual: Decimal = "," if self.separator == ";" else "."
        if found_marks or self.separator not in (",", ";"):
            return None
        return usual if pc.all(pc.match_substring(cells, usual)).as_py() else None


def _looks_grouped(cells: pa.Array, mark: Decimal) -> bool:
    """Tell whether the mark parts thousands in this column, though it is decimal in the others.

    No program writes decimals as both `1,200` and `900`, so those are counts pasted from elsewhere.
    """
    padded, whole = (pc.match_substring_regex(cells, p) for p in (rf"[{mark}]\d\d0$", r"^\d+$"))
    return bool(pc.any(padded).as_py() and pc.any(whole).as_py())


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and not (is_missing(cell) or is_number(cell))


def _empty_as_null(cells: pa.Array) -> pa.Array:
    empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(empty, None, cells) if pc.any(empty).as_py() else cells
