"""The one reader of tables, which takes them as Excel, R or a text editor saves them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ngramlab import progress
from ngramlab.errors import InputError
from ngramlab.io.decoding import OFFICE_MARKS, read_utf8
from ngramlab.io.memory import check_fits, read_whole
from ngramlab.io.names import is_hidden, natural_key
from ngramlab.io.sources import Source, find_sources
from ngramlab.io.tables.header import HeaderHints
from ngramlab.io.tables.json_lines import is_json, parse_json_lines
from ngramlab.io.tables.numbers import Decimal
from ngramlab.io.tables.sheets import parse_workbook
from ngramlab.io.tables.table import Column, Table
from ngramlab.lazy import pa

_PARQUET = b"PAR1"


def read_table(
    path: Path | str | Source,
    *,
    columns: Sequence[Column] = (),
    code_page: str = "cp1252",
    encoding: str | None = None,
    separator: str | None = None,
    decimal: Decimal | None = None,
    quoting: bool | None = None,
    sheet: str | None = None,
    header: bool | None = True,
    usual_names: Collection[str] = (),
) -> Table:
    """Read CSV, TSV, JSON Lines, a workbook, or Parquet (a file or a data set's folder).

    The table must have the ``columns``. What is ``None`` is found from the file: ``header=None``
    takes the first row for a header if it has text above numbers or one of the ``usual_names``.
    Text that is not Unicode is in the language's ``code_page``, or in a related one.
    """
    hints = HeaderHints([name for name in columns if isinstance(name, str)], header, usual_names)
    if not isinstance(path, Source) and Path(path).is_dir() and _parquet_files(Path(path)):
        table = _read_parquet(Path(path), str(path))
    elif is_text(source := one_source(path)):
        data = read_utf8(source, code_page, encoding)
        if is_json(data):
            table = parse_json_lines(data, str(source))
        else:
            from ngramlab.io.tables.delimited import parse_delimited  # It loads numba.

            table = parse_delimited(data, source, hints, separator, quoting)
    elif (data := read_whole(source, is_text=False)).startswith(_PARQUET):
        table = _read_parquet(pa.BufferReader(data), str(source))
    else:
        table = parse_workbook(data, str(source), sheet, hints)
    for column in columns:
        table.index(column)
    # A header that has no usual name, or stands above a bare list, could be the first word instead.
    is_plain = len(table.names) > 1 and table.find(usual_names)
    if header is None and table.header_line and not hints.columns and not is_plain:
        text = f"Taking line {table.header_line} of {table.file} for a header."
        progress.note_few(f"{text} If it is data, set `header: false`.", "header")
    return replace(table, decimal=decimal)


def read_whole_text(source: Source, code_page: str = "cp1252", encoding: str | None = None) -> str:
    """Read a whole text file that is no table, choosing its encoding as for a table."""
    return read_utf8(source, code_page, encoding).decode()


def one_source(path: Path | str | Source) -> Source:
    """Return the single file that a path, a glob or an archive stands for."""
    if isinstance(path, Source):
        return path
    sources = find_sources([Path(path)])
    if len(sources) != 1:
        cause = f"this stands for {len(sources)} files" if sources else "there is no such file"
        raise InputError(cause, file=path, fix="give the path of one file.")
    return sources[0]


def is_text(source: Source) -> bool:
    """Tell text from Parquet and workbooks by content, since exports are often misnamed."""
    with source.open() as file:
        return file.read(4) not in (_PARQUET, *OFFICE_MARKS)


def _parquet_files(folder: Path) -> list[Path]:
    """List the parts of a data set in the order of its rows: part 2 before part 10."""
    found = [file for file in folder.rglob("*.parquet") if file.is_file()]
    shown = [file for file in found if not any(map(is_hidden, file.relative_to(folder).parts))]
    return sorted(shown, key=lambda file: natural_key(file.as_posix()))


def _read_parquet(source: Path | pa.BufferReader, file: str) -> Table:
    from pyarrow import parquet

    try:
        # A results folder holds a report and figures too.
        parts = list(map(str, _parquet_files(source))) if isinstance(source, Path) else [source]
        footers = [parquet.read_metadata(part) for part in parts]
        groups = [each.row_group(at) for each in footers for at in range(each.num_row_groups)]
        size = sum(group.total_byte_size for group in groups)
        # Unlike text, most cells are numbers that are never copied, so a row counts as one cell.
        check_fits(file, size, sum(group.num_rows for group in groups))
        if isinstance(source, Path):
            arrow = parquet.read_table(parts, partitioning="hive")
        else:  # This way does not import pandas.
            arrow = parquet.ParquetFile(source).read()
        arrow.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = f"this is not readable Parquet ({str(error).splitlines()[0]})"
        raise InputError(cause, file=file, fix="check that it is complete.") from None
    return Table(arrow, file)
