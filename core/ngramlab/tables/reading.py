"""The one reader of tables, which takes them as Excel, R or a text editor saves them."""

from __future__ import annotations

import io
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ngramlab.errors import InputError
from ngramlab.files.decoding import OFFICE_MARKS
from ngramlab.files.names import is_hidden
from ngramlab.files.sources import Source, find_sources
from ngramlab.lazy import pa
from ngramlab.tables.decoding import read_text
from ngramlab.tables.delimited import parse_delimited
from ngramlab.tables.layout import find_layout
from ngramlab.tables.margins import without_fence, without_summary, without_units
from ngramlab.tables.numbers import Decimal
from ngramlab.tables.sheets import parse_workbook
from ngramlab.tables.table import Column, Table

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
    """Read CSV, TSV, a workbook, or Parquet (a file or a data set's folder).

    The table must have the ``columns``. What is ``None`` is found from the file: ``header=None``
    takes the first row for a header if it has text above numbers or one of the ``usual_names``.
    ``code_page`` is the encoding of text that is not Unicode.
    """
    named = [column for column in columns if isinstance(column, str)]
    if not isinstance(path, Source) and Path(path).is_dir() and _parquet_files(Path(path)):
        table = _read_parquet(Path(path), str(path))
    elif is_text(source := one_source(path)):
        text = without_fence(read_text(source, code_page, encoding))
        layout = find_layout(
            text,
            named,
            separator=separator,
            quoting=quoting,
            header=header,
            usual_names=usual_names,
            is_csv=source.name.endswith(".csv"),
        )
        if not layout.names:
            raise InputError("the file is empty", file=source, fix="check that it was saved.")
        table = parse_delimited(text, layout, str(source))
    else:
        with source.open() as file:
            data = file.read()
        if data.startswith(_PARQUET):
            table = _read_parquet(pa.BufferReader(data), str(source))
        else:
            table = parse_workbook(io.BytesIO(data), str(source), sheet, named, header, usual_names)
    for column in columns:
        table.index(column)
    return without_summary(without_units(replace(table, decimal=decimal)))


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
    found = [file for file in folder.rglob("*.parquet") if file.is_file()]
    shown = [file for file in found if not any(map(is_hidden, file.relative_to(folder).parts))]
    return sorted(shown)


def _read_parquet(source: Path | pa.BufferReader, file: str) -> Table:
    from pyarrow import parquet

    try:
        if isinstance(source, Path):
            # A results folder holds a report and figures too.
            files = [str(file) for file in _parquet_files(source)]
            arrow = parquet.read_table(files, partitioning="hive")
        else:  # This way does not import pandas.
            arrow = parquet.ParquetFile(source).read()
        arrow.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = f"this is not readable Parquet ({str(error).splitlines()[0]})"
        raise InputError(cause, file=file, fix="check that it is complete.") from None
    return Table(arrow, file)
