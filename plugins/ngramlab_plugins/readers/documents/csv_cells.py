"""The compiled loop that cuts CSV into cells."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

import ngramlab
from ngramlab.lazy import Ints, pa
from ngramlab.strings import from_buffers

#: Stands for a separator, a quote or an escape that the file does not use: it is never in UTF-8.
UNUSED = 0xFF
QUOTE, _SPACE, _LINE_FEED = b'" \n'


class Rows(NamedTuple):
    """The whole rows at the start of some data. Both arrays have an extra entry for the end."""

    cells: pa.Array
    #: Each row's first cell.
    firsts: Ints
    #: Each row's first byte in the data.
    offsets: Ints
    #: The offset of a character that follows a closing quote within its cell, or -1.
    fault: int


def cut_rows(data: bytes, separator: int, quote: int, escape: int) -> Rows:
    """Cut LF-terminated lines into unquoted cells. ``escape`` precedes a quote within a cell."""
    source = np.frombuffer(data, np.uint8)
    lines = np.count_nonzero(source == _LINE_FEED)
    text = np.empty(len(source), np.uint8)
    cell_ends = np.zeros(lines + np.count_nonzero(source == separator) + 1, np.int64)
    firsts, offsets = np.zeros((2, lines + 1), np.int64)
    rows, fault = _cut(source, separator, quote, escape, text, cell_ends, firsts, offsets)
    cells = from_buffers(cell_ends[: firsts[rows] + 1], text)
    return Rows(cells, firsts[: rows + 1], offsets[: rows + 1], fault)


@ngramlab.kernel
def _cut(
    data: Ints,
    separator: int,
    quote: int,
    escape: int,
    text: Ints,
    cell_ends: Ints,
    firsts: Ints,
    offsets: Ints,
) -> tuple[int, int]:
    """Fill the last four arrays. The final line feed stops every inner loop."""
    i = filled = cells = rows = 0
    while i < len(data):
        while data[i] == _SPACE:
            i += 1
        if data[i] == quote:
            i += 1
            while True:
                if i == len(data) - 1:
                    return rows, -1
                if data[i] == escape and data[i + 1] == quote:
                    i += 1
                elif data[i] == quote:
                    break
                text[filled] = data[i]
                filled += 1
                i += 1
            i += 1
            while data[i] == _SPACE:
                i += 1
            if data[i] != separator and data[i] != _LINE_FEED:
                return rows, i
        while data[i] != separator and data[i] != _LINE_FEED:
            text[filled] = data[i]
            filled += 1
            i += 1
        cells += 1
        cell_ends[cells] = filled
        if data[i] == _LINE_FEED:
            rows += 1
            firsts[rows], offsets[rows] = cells, i + 1
        i += 1
    return rows, -1
