"""Finds a CSV file's header, separator and quoting, as Excel, R or a script wrote them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from re import finditer

import numpy as np

from ngramlab_plugins.readers.documents.csv_cells import QUOTE, UNUSED, Rows, cut_rows
from ngramlab_plugins.readers.documents.where import plain

#: The quote and its escape.
_QUOTING = {"double": (QUOTE, QUOTE), "backslash": (QUOTE, ord("\\")), "none": (UNUSED, UNUSED)}
_LINES_SEARCHED = 100


@dataclass(frozen=True)
class Layout:
    """How to read the rows below the header."""

    separator: int
    quoting: str
    names: list[str]
    #: The offset of the first byte after the header.
    body: int

    def cut(self, data: bytes) -> Rows:
        return cut_rows(data, self.separator, *_QUOTING[self.quoting])


def possible_headers(head: bytes, separator: str | None, quoting: str | None) -> Iterator[Layout]:
    """Read each of the first lines as a header, with the separator that gives most columns first."""
    for line in islice(finditer(rb"[^\n]*\n", head), _LINES_SEARCHED):
        layouts = []
        for byte in (separator or "\t;,|").encode():
            layout = Layout(byte, quoting or "double", [], line.end())
            names = [name.strip() for name in layout.cut(line[0]).cells.to_pylist()]
            layouts.append(replace(layout, names=names))
        layouts.sort(key=lambda layout: -len(layout.names))
        if len(layouts[0].names) == 1 and not separator:
            yield replace(layouts[0], separator=UNUSED)
        else:
            yield from (layout for layout in layouts if len(layout.names) > (not separator))


def find_layout(
    head: bytes, field: str, separator: str | None, quoting: str | None
) -> Layout | None:
    """Take the first line that names ``field`` for the header, and let the rows tell the rest."""
    headers = possible_headers(head, separator, quoting)
    matches = (h for h in headers if plain(field) in map(plain, h.names))
    if (layout := next(matches, None)) is None:
        return None
    if len(layout.names) == 1:  # It may be a title that happens to be the column's name.
        below = next(matches, None)
        if below and head[layout.body : below.body].strip(b"\t;,| \n").count(b"\n") == 0:
            layout = below
    header = head[head.rfind(b"\n", 0, layout.body - 1) + 1 : layout.body]
    rows = head[layout.body :]
    if not quoting:
        layout = replace(layout, quoting=_quoting(layout, header, rows))
    # R's write.table gives the column of row names no heading.
    widths = np.diff(layout.cut(rows).firsts)
    if (
        header.startswith(b'"')
        and rows.startswith(b'"')
        and set(widths) - {1} == {len(layout.names) + 1}
    ):
        return replace(layout, names=["", *layout.names])
    return layout


def _quoting(layout: Layout, header: bytes, rows: bytes) -> str:
    # In tab-separated text, quotes are ordinary characters unless they are used as in CSV.
    if layout.separator == ord("\t") and b'"' not in header and not _is_quoted(layout, rows):
        return "none"
    escapes = b'\\"' in rows and replace(layout, quoting="backslash").cut(rows).fault < 0
    return "backslash" if escapes and layout.cut(rows).fault >= 0 else "double"


def _is_quoted(layout: Layout, rows: bytes) -> bool:
    """Tell whether every quote is one that a CSV writer could have put there."""
    data = np.frombuffer(b"\n" + rows, np.uint8)
    quotes = np.flatnonzero(data == QUOTE)
    outside = np.append(data[quotes[::2] - 1], data[quotes[1::2] + 1])
    return bool(np.isin(outside, [layout.separator, QUOTE, ord("\n")]).all())
