"""Finds a table's separator and header in its first lines."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ngramlab.tables.numbers import is_missing, is_number
from ngramlab.tables.quoting import double_escaped_quotes, tabs_are_quoted

#: How much of a file ``find_layout`` looks at.
HEAD_CHARACTERS = 1 << 20
HEAD_ROWS = 200
BLANKS = " \t"
_SEPARATORS = ("\t", ";", ",")


@dataclass(frozen=True)
class Row:
    """A row that is not empty. It spans ``line`` to ``last_line``, counted from 1."""

    cells: list[str]
    line: int
    last_line: int
    #: Whether it was cut at the commas of a file without quotes, which may be decimal commas.
    at_bare_commas: bool = False

    @property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.strip(BLANKS)]


@dataclass(frozen=True)
class Layout:
    """How to read the rows of a table."""

    #: A name per column; "" for R's row names, and for all columns if there is no header.
    names: tuple[str, ...]
    #: The lines before the first row of data: any title, and the header.
    skip: int
    #: The header's line, if there is one.
    header_line: int | None
    separator: str = "\t"
    quoted: bool = False


def name_key(name: str) -> str:
    """Reduce a column's name to what matters: not its case, nor spaces against underscores."""
    return re.sub(r"[\s_.-]+", " ", unicodedata.normalize("NFC", name).lower()).strip()


def split_rows(text: str, separator: str, quoted: bool) -> Iterator[Row]:
    """Yield the rows that are not empty. A space as the separator stands for any run of them."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    line, bare = 1, separator == "," and '"' not in text
    for cells in reader:
        if "".join(cells).strip(BLANKS):
            yield Row(cells, line, reader.line_num, bare)
        line = reader.line_num + 1


def find_layout(
    text: str,
    columns: Sequence[str] = (),
    *,
    separator: str | None = None,
    quoting: bool | None = None,
    header: bool | None = True,
    usual_names: Collection[str] = (),
    is_csv: bool = False,
) -> Layout:
    r"""Work out the layout from a file's text, or from as many of its first lines as are at hand.

    ``columns`` help to find the header; the caller checks that ``names`` has them. With
    ``header=None`` the first row is a header if it has one of the ``usual_names``, or text above
    numbers.

    >>> find_layout("Results, 2020\n\nWord;RT\nHaus;1,5\n", ["word"])
    Layout(names=('Word', 'RT'), skip=3, header_line=3, separator=';', quoted=True)
    """
    if hint := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):  # Excel's own way to say it.
        separator, text = separator or hint[1], text[hint.end() :]
    head = text[:HEAD_CHARACTERS]
    quoted, rows = {}, {}
    for each in [separator] if separator else [*_SEPARATORS, " "]:
        if quoting is not None:
            quoted[each] = quoting
        elif each == "\t":
            quoted[each] = tabs_are_quoted(text, is_csv=is_csv)
        else:
            quoted[each] = each in ",;" or head.lstrip().startswith('"')
        cells = double_escaped_quotes(head, each) if quoted[each] else head
        rows[each] = list(islice(split_rows(cells, each, quoted[each]), HEAD_ROWS))

    ranked = sorted(rows, key=lambda each: _fit(rows[each], each), reverse=True)
    layouts = [
        replace(
            find_header(rows[each], columns, header, usual_names),
            separator=each,
            quoted=quoted[each],
        )
        for each in ranked
    ]
    return next((layout for layout in layouts if has_names(layout.names, columns)), layouts[0])


def has_names(names: Sequence[str], wanted: Sequence[str]) -> bool:
    return set(map(name_key, wanted)) <= set(map(name_key, names))


def _fit(rows: list[Row], separator: str) -> tuple[int, int]:
    """Score a separator by the rows that it splits, and by those that it splits alike."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    split, alike = widths.total(), max(widths.values(), default=0)
    if separator == " ":
        # Spaces also part the words of a phrase, so they need numbers beside them to count.
        tidy = [row for row in rows if len(row.filled) > 1 and _has_number_at_an_end(row)]
        return (0, 1) if 2 * len(tidy) >= len(rows) > 0 else (-1, 0)
    if 2 * split >= len(rows) and split >= min(2, len(rows)):
        return split, alike
    return (0, 0) if separator == "\t" else (-1, 0)


def _has_number_at_an_end(row: Row) -> bool:
    return is_number(row.cells[row.filled[-1]]) or row.cells[row.filled[0]].isdecimal()


def find_header(
    rows: list[Row], columns: Sequence[str], header: bool | None, usual_names: Collection[str]
) -> Layout:
    """Find the header, or else the first row of data, among a table's first rows."""
    if not rows:
        return Layout((), 0, None)
    if columns and header is not False:
        named = [at for at, row in enumerate(rows) if has_names(row.cells, columns)]
        # A title may begin with a column's name too, but has fewer cells.
        if named:
            return _headed(rows, max(named[:2], key=lambda at: _header_rank(rows, at, named[0])))
    first = _first_of_table(rows)
    if header is not False and (at := _usual_header(rows, first, usual_names)) is not None:
        return _headed(rows, at)
    if header or (header is None and _heads_numbers(rows, first)):
        return _headed(rows, first)
    # With no header above them, short rows are data, unless they read like a title.
    start = next(at for at, row in enumerate(rows) if at == first or not _is_phrase(row))
    if len(rows[first].cells) == 1:
        start = 0
    return Layout(("",) * max(len(row.cells) for row in rows[first:]), rows[start].line - 1, None)


def _usual_header(rows: list[Row], first: int, usual_names: Collection[str]) -> int | None:
    """Find a row with a usual name: the table's first, or one below a title of any shape."""
    keys = set(map(name_key, usual_names))
    for at, row in enumerate(rows[first : first + 10], first):
        if _no_numbers(row) and keys.intersection(map(name_key, row.cells)):
            is_apart = _is_title(rows[0]) and row.line > rows[at - 1].last_line + 1
            if is_apart or all(map(_is_title, rows[first:at])):
                return at
    return None


def _is_title(row: Row) -> bool:
    return " " in row.cells[row.filled[0]].strip()


def _header_rank(rows: list[Row], at: int, first: int) -> bool:
    return at == _first_of_table(rows) and (at == first or _heads_numbers(rows, at))


def _is_phrase(row: Row) -> bool:
    return " " in " ".join(row.cells).strip()


def _no_numbers(row: Row) -> bool:
    return not any(map(is_number, row.cells))


def _heads_numbers(rows: list[Row], at: int) -> bool:
    """Tell whether a row has text in a column that otherwise holds numbers."""
    shift = _has_row_names(rows, at)
    for column, cell in enumerate(rows[at].cells, shift):
        below = [row.cells[column] for row in rows[at + 1 : at + 30] if column < len(row.cells)]
        numeric = [is_number(value) for value in below if not is_missing(value)]
        if not (is_number(cell) or is_missing(cell)) and 2 * sum(numeric) > len(numeric):
            return True
    return False


def _has_row_names(rows: list[Row], at: int) -> bool:
    """R's write.table gives each row a distinct name, and the header no cell for it."""
    below = rows[at + 1 : at + 30]
    width = len(rows[at].cells) + 1
    return (
        bool(below)
        and not rows[at].at_bare_commas
        and all(len(row.cells) == width and row.filled[0] == 0 for row in below)
        and any(row.filled[-1] == width - 1 for row in below)
        and len({row.cells[0] for row in below}) == len(below)
        and (below[0].cells[0].isdecimal() or (width > 2 and not _no_numbers(below[0])))
        and (below[0].cells[0].isdecimal() or not _ends_in_split_number(below))
    )


def _ends_in_split_number(rows: list[Row]) -> bool:
    """``Haus,1,5`` under ``word,rt`` is more likely a decimal comma than a row name."""
    return all(row.cells[-1].isdecimal() and row.cells[-2].isdecimal() for row in rows)


def _first_of_table(rows: list[Row]) -> int:
    """Pass over a title: rows that are narrower than the table, or stand apart from it."""
    extents = Counter(row.filled[-1] + 1 for row in reversed(rows))
    usual = extents.most_common(1)[0][0]
    for at, row in enumerate(rows[:-1]):
        if usual == 1 and len(row.filled) == 1:
            is_title = _is_phrase(row) and not _is_phrase(rows[-1])
        elif row.filled[-1] + 1 < usual:
            is_title = not (
                _has_row_names(rows, at) and not (len(row.cells) == 1 and _is_phrase(row))
            )
        else:
            apart = rows[at + 1].line > row.last_line + 1
            is_title = apart and _no_numbers(rows[at + 1]) and _heads_numbers(rows, at + 1)
        if not is_title:
            return at
    return len(rows) - 1


def _headed(rows: list[Row], at: int) -> Layout:
    names = [""] * _has_row_names(rows, at) + [cell.strip() for cell in rows[at].cells]
    return Layout(tuple(names), rows[at].last_line, rows[at].line)
