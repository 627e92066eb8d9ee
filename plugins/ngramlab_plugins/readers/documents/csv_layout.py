"""How to cut a table of running text, judged by its first lines."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ngramlab.tables import find_layout
from ngramlab_plugins.readers.documents.csv_cells import QUOTE, UNUSED, Rows, cut_rows

_BACKSLASH, _TAB, _LINE_FEED = b"\\\t\n"
_HEADER_BYTES = 1 << 14


@dataclass(frozen=True)
class Layout:
    """How to read the rows below the header."""

    names: tuple[str, ...]
    #: The offset of the first byte after the header.
    body: int
    separator: int
    quote: int = QUOTE
    escape: int = QUOTE
    #: Whether a Markdown code fence opens above the header, so that its end is no row.
    is_fenced: bool = False

    def cut(self, data: bytes) -> Rows:
        return cut_rows(data, self.separator, self.quote, self.escape)


def layout_of(head: bytes, field: str, separator: str | None, quoting: bool | None) -> Layout:
    """Find the header as in any table. Quoting is judged here, as ``head`` may end in a cell."""
    text = head[:_HEADER_BYTES].decode(errors="ignore").replace("\r", " ")
    found = find_layout(text, [field], separator=separator, quoting=quoting is not False)
    *above, rows = head.split(b"\n", found.skip)
    is_quoted = bool(above) and b'"' in above[-1]
    names = found.names
    if above and not is_quoted and len(names) > above[-1].count(found.separator.encode()) + 1:
        names = names[1:]  # R's row names come with quotes; this is a separator in unquoted text.
    has_columns = separator or len(names) > 1
    layout = Layout(
        names,
        len(head) - len(rows),
        ord(found.separator) if has_columns else UNUSED,
        is_fenced=any(line.startswith(b"```") for line in above),
    )

    unquoted = replace(layout, quote=UNUSED, escape=UNUSED)
    if quoting is None and layout.separator == _TAB and not is_quoted:
        quoting = _quotes_enclose_cells(rows, layout, unquoted)
    if quoting is False:
        return unquoted
    escaped = replace(layout, escape=_BACKSLASH)  # As R's write.table has it.
    is_escaped = b'\\"' in rows and layout.cut(rows).fault >= 0 > escaped.cut(rows).fault
    return escaped if is_escaped else layout


def _quotes_enclose_cells(rows: bytes, quoted: Layout, unquoted: Layout) -> bool:
    """Tell whether the quotes in tab-separated text are a CSV writer's, and not words."""
    data = np.frombuffer(b"\n" + rows, np.uint8)
    quotes = np.flatnonzero(data == QUOTE)
    outside = np.append(data[quotes[::2] - 1], data[quotes[1::2] + 1])
    if not np.isin(outside, [_TAB, QUOTE, _LINE_FEED]).all():
        return False
    # A quotation that spans rows must not make one cell of them.
    widths = np.diff(unquoted.cut(rows).firsts)
    joins_rows = len(quoted.cut(rows).firsts) <= len(widths)
    return not (joins_rows and (widths == len(quoted.names)).all())
