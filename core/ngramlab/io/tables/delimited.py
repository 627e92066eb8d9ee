"""Reads CSV and TSV into columns: a table all at once, or a corpus a block at a time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from ngramlab import prose
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.blocks import MAX_RECORD_BYTES, too_long
from ngramlab.io.decoding import with_line_feeds
from ngramlab.io.memory import check_fits
from ngramlab.io.sources import Source
from ngramlab.io.tables.cells import Cells, Dialect, find_dialect, split_cells
from ngramlab.io.tables.formulas import restore
from ngramlab.io.tables.header import SAMPLE_ROWS, Header, HeaderHints, SampleRow, find_header
from ngramlab.io.tables.numbers import is_number
from ngramlab.io.tables.table import BLANKS, Table
from ngramlab.lazy import Bools, Ints, pc

#: The separator and the header are looked for in this much of a file.
HEAD_BYTES = 1 << 20
#: A longer cell is no name and no number, so its start is all that the search needs.
_SAMPLED_CHARACTERS = 500
_SEPARATORS = ("\t", ";", ",", " ")
_EXCELS_HINT = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?=\n)')
_FENCE = re.compile(rb"^ *(?:`{3,}|~{3,}) *\w* *$", re.MULTILINE)
_QUOTING_FIX = Advice(
    'write a mark inside quotes twice (""), or set {} if marks are text.', Setting("quoting", False)
)
_WIDTH_FIX = Advice(
    "use one separator throughout, and put quotes around a cell that holds it or a line break, "
    "such as a number with a decimal comma; or set {}.",
    Setting("separator"),
)


@dataclass(frozen=True)
class _Text:
    """Delimited text with LF line ends, and what is known of how it was saved."""

    data: bytes
    source: Source
    separator: str | None
    quoting: bool | None
    is_csv: bool
    #: Whether ``data`` reach the end of the file.
    is_whole: bool = True
    #: Whether the cells are documents, in which spaces and bare commas are ordinary text.
    is_corpus: bool = False

    def dialect(self, separator: str | None) -> Dialect:
        """Decide how the text is quoted, if it has this separator."""
        return find_dialect(
            self.data, separator, self.quoting, is_csv=self.is_csv, is_whole=self.is_whole
        )


def parse_delimited(
    data: bytes, source: Source, hints: HeaderHints, separator: str | None, quoting: bool | None
) -> Table:
    """Read a whole table from UTF-8. A row may lack cells at its end, which count as empty."""
    is_csv = source.name.endswith(".csv") or b"\r" in data  # Excel ends lines with CR LF.
    is_ended = data.endswith((b"\n", b"\r"))
    data = with_line_feeds(data if is_ended else data + b"\n")
    text = _without_wrapping(_Text(data, source, separator, quoting, is_csv))
    dialect, header = _find_layout(text, hints)
    separators = text.data.count((dialect.separator or "\t").encode())
    padded_cells = text.data.count(b"\n") * len(header.names)
    check_fits(source, len(text.data), max(separators, padded_cells))
    body = _Body(_without_title(text.data, header), source, dialect, header)
    body.check_quotes(is_last=True)
    if not header.names:
        raise InputError("the file is empty", file=source, fix="check that it was saved.")
    body.refuse_widths(body.is_too_wide() | body.is_separated_otherwise())
    if not is_ended and len(body.rows) and 1 < body.lengths[-1] < len(header.names):
        cause, fix = "the file ends in the middle of a row", "check that the file is complete."
        raise InputError(cause, file=source, line=int(body.lines[-1]), fix=fix)
    table = body.table()
    if dialect.escape:
        columns = [restore(column) for column in table.arrow.columns]
        return replace(table, arrow=pa.Table.from_arrays(columns, names=table.names))
    return table


def stream_delimited(
    blocks: Iterator[bytes],
    source: Source,
    column: str,
    separator: str | None = None,
    quoting: bool | None = None,
) -> Iterator[Table]:
    """Read a corpus with a header as a series of tables, from blocks of whole lines.

    ``column`` helps to find the header, which must lie in the first block. Copies of the header,
    which joining files leaves among the rows, are left out.
    """
    head, following = next(blocks, b""), next(blocks, b"")
    text = _Text(head, source, separator, quoting, True, is_whole=not following, is_corpus=True)
    text = _without_wrapping(text)
    dialect, header = _find_layout(text, HeaderHints([column]))
    is_quoting_known = b'"' in text.data
    data, lines_before = b"", 0
    waiting: list[bytes] = []
    for block in chain([_without_title(text.data, header), following], blocks, [None]):
        waiting.append(block or b"")
        # A row that goes on in the next block is split again only once its size has doubled.
        if (added := sum(map(len, waiting))) + len(data) > MAX_RECORD_BYTES + HEAD_BYTES:
            raise too_long("row", source, lines_before + 1)
        if block is not None and added < len(data):
            continue
        data, waiting = b"".join([data, *waiting]), []
        if not data:
            continue
        if not is_quoting_known and b'"' in data:
            dialect, is_quoting_known = replace(text, data=data).dialect(dialect.separator), True
        body = _Body(data, source, dialect, header, lines_before)
        body.check_quotes(is_last=block is None)
        if header.names:
            # Spreadsheets pad the header, like any row, with empty cells.
            named = max((at for at, name in enumerate(header.names, 1) if name), default=0)
            body.refuse_widths(body.is_too_wide() | (body.lengths < named))
            body.drop_copies_of_header()
            yield body.table()
        lines_before += int(body.cells.lines[-1])
        data = data[body.cells.size :]


class _Body:
    """The rows below the header that are not empty, in a file or in one block of it."""

    def __init__(
        self, data: bytes, source: Source, dialect: Dialect, header: Header, lines_before: int = 0
    ) -> None:
        self._data, self._source, self._dialect, self._header = data, source, dialect, header
        self._lines_before = lines_before
        self.cells = split_cells(data, dialect)
        self._first_lines = self.cells.lines[:-1] + lines_before + 1
        is_below = self._first_lines > header.lines_above_data
        #: The rows, as indices into ``cells``.
        self.rows: Ints = np.flatnonzero(is_below & (self.cells.widths > 0))

    @property
    def lines(self) -> Ints:
        """The line of the file on which each row begins."""
        return np.asarray(self._first_lines[self.rows])

    @property
    def lengths(self) -> Ints:
        """Each row's number of cells, blank ones included."""
        return np.diff(self.cells.starts)[self.rows]

    def check_quotes(self, *, is_last: bool) -> None:
        """Refuse a quoted cell that is not closed properly, as it swallows the rows after it."""
        if (line := self.cells.misquoted_line) >= 0:
            raise self._error(line, "a cell goes on after its closing quote", _QUOTING_FIX)
        if is_last and self.cells.size < len(self._data):
            line = int(self.cells.lines[-1])
            raise self._error(line, "a quote in this row is never closed", _QUOTING_FIX)

    def is_too_wide(self) -> Bools:
        """Mark the rows with text beyond the last column."""
        return np.asarray(self.cells.widths[self.rows] > len(self._header.names))

    def is_separated_otherwise(self) -> Bools:
        """Mark rows of one cell, such as `Haus 5`, that another separator would make complete."""
        marks = np.zeros(len(self.rows), np.bool_)
        if (width := len(self._header.names)) > 1:
            single = np.flatnonzero(self.lengths == 1)
            cells = pc.utf8_trim_whitespace(self.cells.column(self.rows[single], 0).fill_null(""))
            parts = pc.split_pattern_regex(cells, r"[\t;, ]+")
            for at in np.flatnonzero(np.asarray(pc.list_value_length(parts)) == width):
                marks[single[at]] = any(map(is_number, parts[at].as_py()))
        return marks

    def refuse_widths(self, is_wrong: Bools) -> None:
        """Raise the error for the first marked row, whose cells do not match the columns."""
        if is_wrong.any():
            at, width = int(is_wrong.argmax()), len(self._header.names)
            cause = (
                f"this row has {prose.counted(int(self.lengths[at]), 'cell')}, "
                f"but the table has {prose.counted(width, 'column')}"
            )
            raise self._error(int(self.cells.lines[self.rows[at]]), cause, _WIDTH_FIX)

    def drop_copies_of_header(self) -> None:
        """Leave out the rows that repeat the header exactly."""
        copies = self.rows
        for position, name in enumerate(self._header.names):
            is_same = pc.equal(self.cells.column(copies, position), name).fill_null(False)
            copies = copies[np.asarray(is_same)]
        self.rows = np.setdiff1d(self.rows, copies, assume_unique=True)

    def table(self) -> Table:
        """Return the rows as a table of strings."""
        columns = [
            self.cells.column(self.rows, position) for position in range(len(self._header.names))
        ]
        arrow, lines = pa.Table.from_arrays(columns, names=list(self._header.names)), self.lines
        separator = self._dialect.separator
        return Table(arrow, str(self._source), lines.item, self._header.line, separator)

    def _error(self, lines_above: int, cause: str, fix: str) -> InputError:
        rest = self._data.split(b"\n", lines_above)[-1]
        excerpt = rest[:800].partition(b"\n")[0].decode(errors="ignore")
        line = self._lines_before + lines_above + 1
        return InputError(cause, file=self._source, line=line, excerpt=excerpt, fix=fix)


def _without_wrapping(text: _Text) -> _Text:
    """Empty the lines that wrap a table: Excel's `sep=;`, or a Markdown code fence and its prose.

    They stay as empty lines, so that the others keep their numbers.
    """
    data = text.data
    if text.is_whole and (b"```" in data or b"~~~" in data):
        parts = _FENCE.split(data, 3)
        # Beside words or rows of cells, the fences are data too.
        if len(parts) == 3 and all(map(_is_prose, (parts[0] + parts[2]).split(b"\n"))):
            data = b"\n" * parts[0].count(b"\n") + parts[1]
    if hint := _EXCELS_HINT.match(data):
        return replace(text, data=data[hint.end() :], separator=text.separator or hint[1].decode())
    return replace(text, data=data)


def _without_title(data: bytes, header: Header) -> bytes:
    """Empty the lines of the title, whose quotation marks need not be those of cells."""
    lines = header.line - 1 if header.line else header.lines_above_data
    return b"\n" * lines + data.split(b"\n", lines)[-1] if lines else data


def _is_prose(line: bytes) -> bool:
    return not line.strip() or (b" " in line.strip() and not re.search(rb'["\t]|[,;]\S', line))


def _find_layout(text: _Text, hints: HeaderHints) -> tuple[Dialect, Header]:
    """Choose the separator that splits the first rows best, and gives the columns asked for."""
    end = text.data.find(b"\n", HEAD_BYTES) + 1 or len(text.data)
    head = replace(text, data=text.data[:end], is_whole=text.is_whole and end == len(text.data))
    if end > 2 * HEAD_BYTES and not text.is_corpus:  # One endless line, to be split at spaces too.
        check_fits(text.source, len(text.data), 2 * head.data.count(b" "))
    possible = [each for each in _SEPARATORS if each != " " or not text.is_corpus]
    samples = {}
    for separator in [text.separator] if text.separator else possible:
        if separator in ("\t", text.separator) or separator.encode() in head.data:
            samples[separator] = _sample(split_cells(head.data, head.dialect(separator)))

    def header_with(separator: str) -> Header:
        # Among unquoted commas or running text, an extra cell is no row name but a mistake.
        rows = samples[separator]
        if text.is_corpus:
            row_names = head.data.lstrip().startswith(b'"')
        else:
            row_names = separator != "," or b'"' in head.data
        return find_header(rows, hints, row_names=row_names)

    ranked = sorted(samples, key=lambda each: _separator_score(samples[each], each), reverse=True)
    best = next((each for each in ranked if hints.are_in(header_with(each).names)), ranked[0])
    header = header_with(best)
    if not hints.are_in(header.names) and hints.is_present is not False:
        _refuse_rows_above_header(samples[best], hints, text.source)
    if text.is_corpus and len(header.names) == 1 and not text.separator:
        return text.dialect(None), header
    return text.dialect(best), header


def _refuse_rows_above_header(rows: list[SampleRow], hints: HeaderHints, source: Source) -> None:
    if header := next((row for row in rows if hints.are_in(row.cells)), None):
        raise InputError(
            f"this row stands above the header (line {header.line}), and may be data or a title",
            file=source,
            line=rows[0].line,
            fix="move the header to the top, or put an empty line below the title.",
        )


def _sample(cells: Cells) -> list[SampleRow]:
    """Return the first rows that are not empty."""
    rows = np.flatnonzero(cells.widths)[:SAMPLE_ROWS]
    needed = cells.text[: cells.starts[rows[-1] + 1] if len(rows) else 0]
    text = pc.utf8_slice_codeunits(pc.ascii_ltrim(needed, BLANKS), 0, _SAMPLED_CHARACTERS)
    starts, lines = cells.starts, cells.lines
    return [
        SampleRow(
            text[starts[row] : starts[row + 1]].to_pylist(),
            int(lines[row]) + 1,
            int(lines[row + 1]),
        )
        for row in rows
    ]


def _separator_score(rows: list[SampleRow], separator: str) -> tuple[int, int]:
    """Score a separator: how many rows it splits, and how many of them into equally many cells.

    Where none splits half of the rows, the tab wins with (0, 0), and the table has one column.
    """
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    split, alike = widths.total(), max(widths.values(), default=0)
    if separator == " ":
        # Spaces also part the words of a phrase, so they need numbers beside them to count.
        tidy = [row for row in rows if len(row.filled) > 1 and _has_number_at_an_end(row)]
        return (0, 1) if 2 * len(tidy) >= len(rows) > 0 else (-1, 0)
    if 2 * split >= len(rows) and split >= min(2, len(rows)) > 0:
        return split, alike
    return (0, 0) if separator == "\t" else (-1, 0)


def _has_number_at_an_end(row: SampleRow) -> bool:
    return is_number(row.filled[-1]) or row.filled[0].isdecimal()
