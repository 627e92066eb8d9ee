"""Splits delimited text into cells, and decides what its quotation marks mean.

Tables and CSV corpora are both read by this module. The text is UTF-8, and every line ends in LF.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.io.decoding import with_line_feeds
from ngramlab.lazy import Bools, Ints
from ngramlab.native.compiling import kernel
from ngramlab.native.strings import from_buffers

_QUOTE, _BACKSLASH, _SPACE, _TAB, _LINE_FEED = b'"\\ \t\n'
#: Stands for a separator or a quote that the file does not use: this byte is never in UTF-8.
_UNUSED = 0xFF
#: What R and Python leave without quotes when they quote all text: numbers, dates and constants.
_NEVER_QUOTED = r"^(?:[-+0-9.,:eE ]*|NA|NaN|-?Inf|TRUE|FALSE)$"
_TITLE = re.compile(rb'(?:[^"\t\n ]* [^"\t\n]*\t*\n|\t*\n){0,20}')
_QUOTED_HEADER = re.compile(rb'"[^"\t\n]*"(?:\t"[^"\t\n]+")+\n')


@dataclass(frozen=True)
class Dialect:
    """How a file separates and quotes its cells."""

    #: A space stands for any run of spaces. ``None`` makes each row one cell.
    separator: str | None = "\t"
    #: What precedes a quotation mark inside a quoted cell: a second mark or, from R's write.table,
    #: a backslash. ``None`` if cells are not quoted, so that the marks are text.
    escape: Literal['"', "\\"] | None = None


@dataclass(frozen=True)
class Cells:
    """The cells of the complete rows at the start of some text, in one flat array."""

    #: Each cell's text, without the quotes around it and the spaces before it.
    text: pa.Array
    is_quoted: Bools
    #: Row ``i`` has the cells from ``starts[i]`` up to ``starts[i + 1]``.
    starts: Ints
    #: How many lines come before each row; the last entry is for the end.
    lines: Ints
    #: Each row's number of cells, up to the last one that is not blank. An empty row has 0.
    widths: Ints
    #: How many bytes the rows take. Any further ones belong to a row with an unclosed quote.
    size: int
    #: How many lines come before the first cell that goes on after its closing quote, or -1.
    misquoted_line: int

    def column(self, rows: Ints, position: int) -> pa.Array:
        """Return these rows' cells at a position from 0. A row that is too short gives ""."""
        index = self.starts[rows] + position
        is_absent = index >= self.starts[rows + 1]
        index[is_absent] = 0
        cells = self.text.take(pa.array(index, mask=is_absent)).fill_null("")
        is_bare = ~self.is_quoted[index]
        # R writes the word as "NA", and a missing value as NA.
        is_missing = np.asarray(pc.equal(cells, "NA")) & is_bare
        if is_missing.any() and self._has_needless_quotes() and _holds_no_text(cells, is_bare):
            return pc.if_else(is_missing, None, cells)
        return cells

    def _has_needless_quotes(self) -> bool:
        quoted = self.text.take(np.flatnonzero(self.is_quoted)[:1000])
        return not _all_match(quoted, r'^$|[",;\t\n]')


def split_cells(data: bytes, dialect: Dialect) -> Cells:
    r"""Split lines into cells.

    >>> split_cells(b'a,"b, ""c"" d"\n', Dialect(",", '"')).text.to_pylist()
    ['a', 'b, "c" d']
    """
    if data and not data.endswith(b"\n"):
        raise ValueError("the last line must end in a line feed")
    separator = ord(dialect.separator) if dialect.separator else _UNUSED
    quote, escape = (_QUOTE, ord(dialect.escape)) if dialect.escape else (_UNUSED, _UNUSED)
    source = np.frombuffer(data, np.uint8)
    most_rows = np.count_nonzero(source == _LINE_FEED)
    most_cells = most_rows + np.count_nonzero(source == separator)
    text = np.empty(len(source), np.uint8)
    ends, is_quoted = np.zeros(most_cells + 1, np.int64), np.zeros(most_cells + 1, np.bool_)
    starts, lines, widths = (np.zeros(most_rows + 1, np.int64) for _ in range(3))
    rows, size, misquoted_line = _split(
        source, separator, quote, escape, text, ends, is_quoted, starts, lines, widths
    )
    cells = starts[rows]
    return Cells(
        from_buffers(ends[: cells + 1], text),
        is_quoted[:cells],
        starts[: rows + 1],
        lines[: rows + 1],
        widths[:rows],
        size,
        misquoted_line,
    )


@kernel
def _split(
    data: Ints,
    separator: int,
    quote: int,
    escape: int,
    text: Ints,
    ends: Ints,
    is_quoted: Bools,
    starts: Ints,
    lines: Ints,
    widths: Ints,
) -> tuple[int, int, int]:
    """Copy each cell's text into ``text``, note where it ends, and fill the arrays of ``Cells``.

    Returns the number of complete rows, ``Cells.size`` and ``Cells.misquoted_line``. The data's
    final line feed stops every inner loop, so none of them checks for the end.
    """
    i = copied = cells = rows = line = size = 0
    misquoted_line = -1
    while i < len(data):
        while data[i] == _SPACE:
            i += 1
        if data[i] == quote:
            is_quoted[cells] = True
            opening_line = line
            i += 1
            while True:
                if i == len(data) - 1:
                    return rows, size, misquoted_line
                if data[i] == escape and data[i + 1] == quote:
                    # R does not escape backslashes, so before a tab, \" ends a cell such as "\".
                    if escape != _BACKSLASH or data[i + 2] != _TAB:
                        i += 1
                elif data[i] == quote:
                    break
                line += data[i] == _LINE_FEED
                text[copied] = data[i]
                copied += 1
                i += 1
            i += 1
            while data[i] == _SPACE and separator != _SPACE:
                i += 1
            if data[i] != separator and data[i] != _LINE_FEED and misquoted_line < 0:
                misquoted_line = opening_line
        while data[i] != separator and data[i] != _LINE_FEED:
            text[copied] = data[i]
            copied += 1
            i += 1
        for at in range(ends[cells], copied):
            if text[at] != _SPACE and text[at] != _TAB:
                widths[rows] = cells + 1 - starts[rows]
                break
        cells += 1
        ends[cells] = copied
        i += 1
        if data[i - 1] == _LINE_FEED:
            rows += 1
            line += 1
            starts[rows], lines[rows], size = cells, line, i
    return rows, size, misquoted_line


def find_dialect(
    data: bytes,
    separator: str | None,
    quoting: bool | None = None,
    *,
    is_csv: bool = False,
    is_whole: bool = True,
) -> Dialect:
    """Decide whether quotation marks enclose cells, unless ``quoting`` says, and how they do.

    With commas and semicolons they always do. ``is_csv`` says that a spreadsheet may have saved
    the file, and ``is_whole`` that ``data`` reach its end.
    """
    if quoting is False:
        return Dialect(separator)
    dialect = Dialect(separator, '"')
    if b'"' not in data:
        return dialect if quoting or separator in (",", ";") else Dialect(separator)

    def is_well_formed(cells: Cells) -> bool:
        return cells.misquoted_line < 0 and (cells.size == len(data) or not is_whole)

    if b'\\"' in data and not is_well_formed(split_cells(data, dialect)):
        from_r = replace(dialect, escape="\\")
        dialect = from_r if is_well_formed(split_cells(data, from_r)) else dialect
    if quoting or separator in (",", ";"):
        return dialect
    title = _TITLE.match(data)
    data = data[title.end() if title else 0 :]
    if _QUOTED_HEADER.match(data):
        return dialect
    cells = split_cells(data, dialect)
    is_quoted = is_well_formed(cells) and _quoted_by_a_program(cells, data, separator, is_csv)
    return dialect if is_quoted else Dialect(separator)


def _quoted_by_a_program(cells: Cells, data: bytes, separator: str | None, is_csv: bool) -> bool:
    """Tell whether quotes stand as R puts them (around all text) or Excel (only where needed)."""
    quoted = cells.text.filter(cells.is_quoted)
    if _any_match(cells.text.filter(~cells.is_quoted), '"'):
        return False
    if _any_match(quoted, r"\n") and _joins_rows(cells, data, separator, is_csv):
        return False
    # A spreadsheet quotes commas whatever the separator. In other files, "Yes," is a token.
    needing_quotes = ['"', r"\n", re.escape(separator or "\t"), *(",;" if is_csv else "")]
    if cells.widths.max(initial=0) <= 1:
        needing_quotes.append("^$")  # pandas writes an empty row so.
    only_where_needed = _all_match(quoted, "|".join(needing_quotes))
    return only_where_needed or _holds_no_text(cells.text, ~cells.is_quoted)


def _joins_rows(cells: Cells, data: bytes, separator: str | None, is_csv: bool) -> bool:
    """Tell whether a quoted cell of several lines is really several rows.

    That happens where one word begins with a quotation mark, and a later row's word ends with one.
    """
    quoted = cells.text.filter(cells.is_quoted)
    if _any_match(quoted, r"^[\t\n]"):
        return True
    if cells.widths.max() <= 1:  # Only running text, which has spaces, goes on over lines.
        return not is_csv or _any_match(quoted, r"^[^ ]*\n[^ ]*$")
    lines = split_cells(data, Dialect(separator))
    return len(np.unique(np.diff(lines.starts)[lines.widths > 0])) == 1


def tabs_are_quoted(text: str, *, is_csv: bool = False) -> bool:
    r"""Tell whether the quotation marks in a table with tabs enclose cells, or are text.

    >>> tabs_are_quoted('"word"\t"n"\n"a"\t1\n'), tabs_are_quoted('word\tn\n"a"\t1\n')
    (True, False)
    """
    data = with_line_feeds(text.encode()) + b"\n"
    return find_dialect(data, "\t", is_csv=is_csv or "\r" in text).escape is not None


def _holds_no_text(cells: pa.Array, chosen: Bools) -> bool:
    return _all_match(cells.filter(chosen), _NEVER_QUOTED)


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def _any_match(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())
