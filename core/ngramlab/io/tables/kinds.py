"""The kinds of table that the API writes, so that an earlier one may be overwritten."""

import re
from functools import partial
from os import PathLike
from pathlib import Path

from ngramlab.io.output import OutputKind, check_output
from ngramlab.io.tables.writing import check_table_path


def table_kind(name: str, *columns: str) -> OutputKind:
    """Describe a kind of table by some columns that it always has.

    A file's ending cannot tell an earlier result from the user's corpus or stimuli. Its header can.
    """
    return OutputKind(name, partial(_has_columns, set(columns)))


def check_table(output: str | PathLike[str] | None, kind: OutputKind, inputs: object = ()) -> None:
    """Apply the rule for outputs to a table, if one is asked for. Its name must tell its format."""
    if output is not None:
        check_output(output, kind, inputs)
        check_table_path(Path(output))


def _has_columns(columns: set[str], file: Path) -> bool:
    try:
        return columns <= set(_header(file))
    except Exception:  # A file that cannot be read, for whatever reason, is not one of ours.
        return False


def _header(file: Path) -> list[str]:
    if file.suffix.lower() == ".parquet":
        from pyarrow.parquet import read_schema

        return list(read_schema(file).names)
    if file.suffix.lower() == ".xlsx":
        from python_calamine import CalamineWorkbook

        with CalamineWorkbook.from_path(file) as book:
            (sheet,) = book.sheet_names  # A second sheet is the user's own work.
            return list(map(str, book.get_sheet_by_name(sheet).to_python(nrows=1)[0]))
    with file.open(encoding="utf-8-sig") as text:
        return re.split(r'["\t,\n]+', text.readline(1 << 20))
