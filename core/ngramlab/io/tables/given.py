"""Reads a table that the user gives as a file or as a data frame, and selects its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.errors import InputError, did_you_mean
from ngramlab.io.tables.settings import TableFormat
from ngramlab.io.tables.table import Column, Table

if TYPE_CHECKING:
    from ngramlab.plugin.language import Language


def read_rows(
    given: Any,
    saved_as: TableFormat,
    columns: Sequence[Column | None],
    language: Language,
    where: Mapping[str, str] | None = None,
) -> Table:
    """Read a table, and keep the rows with the values of ``where``. No row left is an error."""
    if isinstance(given, str | PathLike):
        needed = [*columns, *(where or ())]
        table = saved_as.read_file(Path(given), needed, code_page=language.code_page)
    else:
        table = _from_memory(given)
    if where:
        table = _rows_where(table, where)
    if not len(table):
        raise InputError("the table has no rows", file=table.file, fix="check that it was saved.")
    return table


def _from_memory(given: Any) -> Table:
    try:
        return Table(pa.table(given), "the table")
    except (TypeError, ValueError) as error:
        fix = "give a path, an Arrow table, a data frame or a mapping of equally long columns."
        raise InputError(f"this is not a table: {error}", fix=fix) from None


def _rows_where(table: Table, where: Mapping[str, str]) -> Table:
    """Keep the rows that have these values in these columns, with their lines."""
    rows = np.arange(len(table))
    for column, given in where.items():
        cells, value = table.text(column).take(rows), str(given)
        if value.lower() in ("true", "false"):  # R, pandas and Parquet each have their own case.
            cells, value = pc.ascii_lower(cells), value.lower()
        rows = rows[np.asarray(pc.equal(cells, value).fill_null(False))]
        if not len(rows):
            fix = did_you_mean(value, cells.drop_null().unique()[:30].to_pylist())
            raise InputError(f"no row has `{given}` in `{column}`", file=table.file, fix=fix)
    line_of = table.line_of
    lines = None if line_of is None else lambda row: line_of(int(rows[row]))
    return replace(table, arrow=table.arrow.take(rows), line_of=lines)
