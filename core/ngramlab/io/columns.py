"""Splits text into rows and fields, for formats that have a row per line and no quoting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from ngramlab.errors import InputError
from ngramlab.lazy import Bools, Ints, np, pa
from ngramlab.native.strings import as_strings, buffers

if TYPE_CHECKING:
    from ngramlab.io.blocks import Block

_LINE_FEED = ord("\n")
#: Pairs of a first and a last column.
Spans = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Rows:
    """The lines of a block, cut into fields by compiled code that does not hold the GIL.

    Blank lines, blank fields at the end of a line and spaces around a field are left out. Columns
    count from 0, or from -1 at the end of each row. A reader of words and their counts is::

        for block in ngramlab.read_blocks(piece):
            rows = ngramlab.Rows.of(block)
            rows.require(2, "a word and its count")
            words, counts = rows.strings(0), rows.integers(1, "the count")
    """

    block: Block
    #: The number of fields in each row.
    widths: Ints
    #: Each row's line in the block, from 0.
    lines: Ints
    #: The number of lines in the block, the blank ones included.
    line_count: int
    # Field i is `_data[_starts[i]:_stops[i]]`, and `_first` has each row's first field.
    _first: Ints
    _data: Ints
    _starts: Ints
    _stops: Ints

    @classmethod
    def of(cls, block: Block, separators: str = "\t", *, runs: bool = False) -> Self:
        """Cut a block at each of the ASCII ``separators``; with ``runs``, several count as one."""
        return cls._cut(block, np.frombuffer(block.data, np.uint8), separators, runs)

    @classmethod
    def _cut(cls, block: Block, data: Ints, separators: str, runs: bool) -> Self:
        from ngramlab.io.columns_kernels import cut, mark

        if len(data) and data[-1] != _LINE_FEED:
            data = np.append(data, np.uint8(_LINE_FEED))
        data.flags.writeable = False  # So that the kernels see one type.
        # A bit for each byte, set at line feeds and separators. Counting the bits sizes the arrays.
        marks = np.zeros(len(data) // 64 + 1, np.uint64)
        counts = []
        for byte in ("\n" + separators).encode("ascii"):
            mark(data, byte, marks)
            counts.append(int(np.bitwise_count(marks).sum()))
        starts, stops = np.empty((2, counts[-1]), np.int32)
        first, widths, lines = np.empty((3, counts[0]), np.int32)
        n = cut(data, marks, runs, starts, stops, first, widths, lines)
        return cls(block, widths[:n], lines[:n], counts[0], first[:n], data, starts, stops)

    def __len__(self) -> int:
        return len(self.widths)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        """Choose rows by a mask, by their indices or by a slice."""
        if isinstance(rows, np.ndarray) and rows.dtype == np.bool_:
            rows = np.flatnonzero(rows.reshape(len(self)))  # Several times as fast as a mask.
        return replace(
            self, widths=self.widths[rows], lines=self.lines[rows], _first=self._first[rows]
        )

    def initials(self) -> Ints:
        """Return each row's first byte, which tells comments and tags apart cheaply."""
        initials: Ints = self._data.take(self._starts.take(self._first))
        return initials

    def sizes(self, column: int) -> Ints:
        """Return the bytes in each row's field, with any spaces around it; 0 if there is none."""
        fields = self._first + np.minimum(column, self.widths - 1)
        sizes: Ints = self._stops.take(fields) - self._starts.take(fields)
        sizes[column >= self.widths] = 0
        return sizes

    def strings(self, columns: int | Sequence[int]) -> pa.Array:
        """Return the columns' text, row by row. It is empty where a row has no such column."""
        return self._strings([(c, c) for c in ([columns] if isinstance(columns, int) else columns)])

    def rest(self, column: int) -> pa.Array:
        """Return each row's text from this column on, with the separators."""
        return self._strings([(column, -1)])

    def encoded(self, columns: Sequence[int]) -> tuple[Ints, pa.Array]:
        """Return the columns' text as indices of shape (rows, columns), and the distinct strings.

        Working on the few distinct strings costs much less than working on ``strings``.
        """
        ids, distinct = self._numbered([(column, column) for column in columns])
        return ids.reshape(len(self), len(columns)), distinct

    def distinct(self, first: int, last: int) -> tuple[Ints, Self]:
        """Group the rows that are equal in all columns from ``first`` to ``last``.

        Return each row's group number, and the first row of each group.
        """
        ids, kinds = self._numbered([(first, last)])
        examples = np.empty(len(kinds), np.intp)
        # Of several assignments to one place the last stays, so they are made backwards.
        examples[ids[::-1]] = np.arange(len(ids) - 1, -1, -1)
        return ids, self[examples]

    def _bounds(self, spans: Spans, *, in_pairs: bool) -> Ints:
        """Return the byte offsets of each row's spans.

        They come as start, stop, start, stop if ``in_pairs``, and else as all starts, all stops.
        """
        from ngramlab.io.columns_kernels import locate

        count = len(self) * len(spans)
        bounds, strides = np.empty(2 * count, np.int64), (2, 1) if in_pairs else (1, count)
        locate(*self._arrays(), np.array(spans, np.int64).reshape(-1, 2), bounds, *strides)
        return bounds

    def _strings(self, spans: Spans, *, ended: bool = False) -> pa.Array:
        from ngramlab.native.slices import strings_from_slices

        return strings_from_slices(
            self._data, *np.split(self._bounds(spans, in_pairs=False), 2), ended=ended
        )

    def _numbered(self, spans: Spans) -> tuple[Ints, pa.Array]:
        from ngramlab.native.interning import Interner

        distinct = Interner(len(self) // 4)
        ids = distinct.number_slices(self._data, self._bounds(spans, in_pairs=True), step=2)
        return ids.astype(np.intp), distinct.strings()

    def try_integers(self, columns: int | Sequence[int]) -> tuple[Ints, Bools]:
        """Return the values as ``integers`` does, and for which rows they are all valid."""
        from ngramlab.io.columns_kernels import parse

        chosen = np.array(columns, np.int64, ndmin=1)
        values, valid = np.empty((len(self), len(chosen)), np.int64), np.ones(len(self), np.bool_)
        parse(*self._arrays(), chosen, values, valid)
        return (values[:, 0] if isinstance(columns, int) else values), valid

    def integers(self, columns: int | Sequence[int], what: str, fix: str | None = None) -> Ints:
        """Return int64 values: a vector for one column, and (rows, columns) for a sequence."""
        values, valid = self.try_integers(columns)
        self.check(valid, f"{what} is not a whole number of at most 18 digits", fix)
        return values

    def split(
        self, texts: pa.Array | tuple[int, int], separators: str, *, runs: bool = False
    ) -> Self:
        """Cut a text per row into fields of its own. Errors still name the file's lines.

        The texts are strings, or the rows' own from a first to a last column.
        """
        from ngramlab.native.slices import strings_from_slices

        if isinstance(texts, tuple):
            lines = self._strings([texts], ended=True)
        else:
            offsets, data = buffers(as_strings(texts))
            lines = strings_from_slices(data, offsets[:-1], offsets[1:], ended=True)
        parts = self._cut(self.block, buffers(lines)[1], separators, runs)
        if not len(parts) == parts.line_count == len(self):
            self.check(np.diff(buffers(lines)[0]) > 1, "a column is empty")
            self.check(np.bincount(parts.lines, minlength=len(self)) == 1, "a column has no values")
        return replace(parts, lines=self.lines, line_count=self.line_count)

    def regroup(self, width: int) -> Self:
        """Make a row of every ``width`` fields, for lines that list several records."""
        self.check(self.widths % width == 0, f"the values do not come in groups of {width}")
        groups = self.widths // width
        owners = np.repeat(np.arange(len(self)), groups)
        shifts = self._first - width * (groups.cumsum() - groups)
        first = (shifts[owners] + np.arange(0, width * len(owners), width)).astype(np.int32)
        lines = self.lines[owners]
        return replace(self, widths=np.full_like(first, width), lines=lines, _first=first)

    def require(self, width: int, what: str, fix: str | None = None) -> None:
        """Raise ``InputError`` unless every row has ``width`` fields, which ``what`` lists."""
        right = self.widths == width
        if not right.all():
            row = int(right.argmin())
            found = int(self.widths[row])
            cause = f"expected {width} columns ({what}), but the line has {found}"
            if found == 1 and width > 1:
                fix = "separate the columns by tabs, not by spaces, commas or semicolons."
            raise self.error(row, cause, fix)

    def check(self, right: Bools, cause: str, fix: str | None = None) -> None:
        """Raise ``InputError`` for the first row that is not right."""
        if not right.all():
            raise self.error(int(right.argmin()), cause, fix)

    def check_filled(self, texts: pa.Array, what: str) -> None:
        """Raise ``InputError`` if a text is empty. ``texts`` holds equally many for each row."""
        filled = np.diff(buffers(as_strings(texts))[0]) > 0
        if not filled.all():
            raise self.error(int(filled.argmin()) * len(self) // len(texts), f"{what} is empty")

    def error(self, row: int, cause: str, fix: str | None = None) -> InputError:
        """Make the error that names a row's file and line."""
        line = self.lines[row]
        breaks = np.flatnonzero(np.frombuffer(self.block.data, np.uint8) == _LINE_FEED)
        return self.block.error(cause, offset=int(breaks[line - 1]) + 1 if line else 0, fix=fix)

    def _arrays(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        first, widths = np.ascontiguousarray(self._first), np.ascontiguousarray(self.widths)
        return self._data, self._starts, self._stops, first, widths
