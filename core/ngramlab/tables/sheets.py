"""Reads a table from a workbook of Excel or LibreOffice."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import BinaryIO

from ngramlab.errors import InputError, did_you_mean
from ngramlab.lazy import pa
from ngramlab.tables.layout import BLANKS, HEAD_ROWS, Row, find_header, has_names
from ngramlab.tables.table import Table


def parse_workbook(
    data: BinaryIO,
    file: str,
    sheet: str | None,
    columns: Sequence[str],
    header: bool | None,
    usual_names: Collection[str],
) -> Table:
    """Read the named sheet, or else the one that holds a table with these columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(data)
        if sheet is None:
            titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        elif not (titles := [t for t in book.sheet_names if t.lower() == sheet.lower()]):
            fix = did_you_mean(sheet, book.sheet_names)
            raise InputError(f"there is no sheet `{sheet}`", file=file, fix=fix)
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        grids = {title: each.to_python(skip_empty_area=False) for title, each in sheets.items()}
    except CalamineError as error:
        fix = "save it again as .xlsx or .csv, without a password."
        raise InputError(f"this is not a readable workbook ({error})", file=file, fix=fix) from None
    tables = {
        title: table
        for title, grid in grids.items()
        if (table := _parse_sheet(grid, file, columns, header, usual_names)) is not None
    }
    if not tables:
        raise InputError("the workbook is empty", file=file, fix="check that it was saved.")
    fitting = [title for title, table in tables.items() if has_names(table.names, columns)]
    if len(fitting) > 1:  # A sheet of notes has no usual header.
        fitting = [title for title in fitting if tables[title].find(usual_names)] or fitting
    if len(fitting) > 1:
        cause = f"the table may be on any of the sheets {', '.join(fitting)}"
        raise InputError(cause, file=file, fix="set `sheet`, or save that sheet alone.")
    return tables[fitting[0]] if fitting else max(tables.values(), key=len)


def _parse_sheet(
    grid: Sequence[Sequence[object]],
    file: str,
    columns: Sequence[str],
    header: bool | None,
    usual_names: Collection[str],
) -> Table | None:
    lines = [line for line, row in enumerate(grid, 1) if not all(map(_is_blank, row))]
    if not lines:
        return None
    margin = next(at for at in range(len(grid[0])) if not all(_is_blank(row[at]) for row in grid))
    head = [Row(list(map(_shown, grid[n - 1][margin:])), n, n) for n in lines[:HEAD_ROWS]]
    layout = find_header(head, columns, header, usual_names)
    lines = [line for line in lines if line > layout.skip]
    arrays = [_column([grid[line - 1][at] for line in lines]) for at in range(margin, len(grid[0]))]
    arrow = pa.Table.from_arrays(arrays, names=list(layout.names))
    return Table(arrow, file, lines.__getitem__, layout.header_line)


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip(BLANKS)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, float):
        return str(value)
    # Among cells of text, 1.125 would no longer be known to have a decimal point.
    shown = str(value).removesuffix(".0")
    return f"{shown}0" if shown[-4:-3] == "." else shown


def _column(values: list[object]) -> pa.Array:
    filled = [value for value in values if not _is_blank(value)]
    numbers = [float(v) for v in filled if isinstance(v, int | float) and not isinstance(v, bool)]
    if not numbers or len(numbers) < len(filled):
        return pa.array(list(map(_shown, values)), pa.large_string())
    column = pa.array([None if _is_blank(value) else value for value in values], pa.float64())
    is_whole = all(number.is_integer() and abs(number) < 2**53 for number in numbers)
    return column.cast(pa.int64()) if is_whole else column
