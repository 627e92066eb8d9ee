"""Cuts the text of a CSV or TSV file into cells."""

from __future__ import annotations

import io
import re
from functools import partial, reduce
from itertools import islice

from ngramlab.errors import InputError
from ngramlab.lazy import pa, pc
from ngramlab.tables.formulas import restore
from ngramlab.tables.layout import BLANKS, HEAD_CHARACTERS, Layout, Row, split_rows
from ngramlab.tables.numbers import is_number
from ngramlab.tables.quoting import check_quotes, double_escaped_quotes
from ngramlab.tables.table import Table


def parse_delimited(text: str, layout: Layout, file: str) -> Table:
    """Read the rows below the header."""
    above = islice(io.StringIO(text[:HEAD_CHARACTERS], newline=""), layout.skip)
    # Empty lines in place of the title and the header keep the line numbers true.
    body = "\n" * layout.skip + text[sum(map(len, above)) :]
    if layout.quoted:
        body = double_escaped_quotes(body, layout.separator)
        check_quotes(body, layout.separator, file)
    columns = _regular_columns(body, layout) or _irregular_columns(body, layout, file)
    if layout.separator in ",;" or layout.quoted:
        columns = [restore(column) for column in columns]
    arrow = pa.Table.from_arrays(columns, names=list(layout.names))
    return Table(arrow, file, partial(_line_of, body, layout), layout.header_line, layout.separator)


def _line_of(body: str, layout: Layout, row: int) -> int:
    return next(islice(split_rows(body, layout.separator, layout.quoted), row, None)).line


def _regular_columns(body: str, layout: Layout) -> list[pa.ChunkedArray] | None:
    """Read at Arrow's speed, which needs rows of one length and no space before a quote."""
    from pyarrow import csv

    separator = layout.separator
    if separator == " " or (
        layout.quoted and any(f'{c} "' in body for c in (separator, "\n", " "))
    ):
        return None
    names = [str(at) for at in range(len(layout.names))]
    try:
        table = csv.read_csv(
            pa.py_buffer(f"\n{body}".encode()),
            csv.ReadOptions(column_names=names, block_size=1 << 22),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=layout.quoted and '"',
                newlines_in_values=layout.quoted,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    blank = [pc.equal(pc.ascii_trim(column, BLANKS), "") for column in table.columns[:1]]
    if pc.any(blank[0]).as_py():
        blank = [pc.equal(pc.ascii_trim(column, BLANKS), "") for column in table.columns]
        table = table.filter(pc.invert(reduce(pc.and_, blank)))
    return list(table.columns)


def _irregular_columns(body: str, layout: Layout, file: str) -> list[pa.ChunkedArray]:
    width = len(layout.names)
    columns: list[list[str]] = [[] for _ in range(width)]
    row = None
    for row in split_rows(body, layout.separator, layout.quoted):
        cells = row.cells if len(row.cells) == width else _fitted(row, layout, file)
        for column, cell in zip(columns, cells, strict=True):
            column.append(cell)
    if row and 1 < len(row.cells) < width and not body.endswith(("\n", "\r")):
        cause, fix = "the file ends in the middle of a row", "check that the file is complete."
        raise InputError(cause, file=file, line=row.line, fix=fix)
    return [pa.chunked_array([column], pa.large_string()) for column in columns]


def _fitted(row: Row, layout: Layout, file: str) -> list[str]:
    """Add or drop empty cells at the end, which editors do too. Refuse other differences."""
    width = len(layout.names)
    parts = re.split(r"[\t;, ]+", row.cells[0].strip())
    is_unsplit = len(row.cells) == 1 and len(parts) == width and any(map(is_number, parts))
    if row.filled[-1] < width and not is_unsplit:
        return (row.cells + [""] * width)[:width]
    raise InputError(
        f"the table has {width} column{'s' * (width != 1)}, but this row has {row.filled[-1] + 1}",
        file=file,
        line=row.line,
        excerpt=layout.separator.join(row.cells),
        fix="use one separator throughout, and put quotes around a cell that holds it, such as a "
        "number with a decimal comma; or set `separator`.",
    )
