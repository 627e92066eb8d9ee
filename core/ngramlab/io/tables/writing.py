"""Writes a table in the format that its file name asks for, a batch at a time."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ngramlab.errors import InputError
from ngramlab.io.output import STANDARD_OUTPUT, check_writable, replacing
from ngramlab.io.tables.formulas import protect
from ngramlab.lazy import pa, pc
from ngramlab.native.strings import as_strings, buffers

MAX_EXCEL_ROWS = 1_048_576
MAX_EXCEL_COLUMNS = 16_384
MAX_EXCEL_CHARACTERS = 32_767
#: Excel rounds a number to 15 digits, so a longer whole number, such as an id, is written as text.
_MAX_EXCEL_INTEGER = 10**15 - 1
_BATCH_ROWS = 1 << 18


def check_table_path(path: Path | str) -> None:
    """Raise ``InputError`` before any work is done if ``write_table`` could not write there."""
    if str(path) == STANDARD_OUTPUT:
        return
    if Path(path).suffix.lower() not in _WRITERS:
        raise InputError(
            "the name does not tell which kind of table to write",
            file=path,
            fix="end it in .parquet or .tsv, or for a spreadsheet in .csv or .xlsx.",
        )
    check_writable(path)


def write_table(path: Path | str, batches: pa.Table | pa.RecordBatchReader) -> None:
    """Write .parquet, .tsv, .csv or .xlsx. ``-`` is TSV on standard output."""
    check_table_path(path)
    if isinstance(batches, pa.Table):
        batches = batches.to_reader(_BATCH_ROWS)
    if Path(path).suffix.lower() != ".parquet":
        _refuse_nested(batches.schema)
    if str(path) == STANDARD_OUTPUT:
        _print(batches)
        return
    with replacing(path) as draft:
        _WRITERS[Path(path).suffix.lower()](draft, batches)


def _refuse_nested(schema: pa.Schema) -> None:
    for field in schema:
        if pa.types.is_nested(field.type):
            cause = f"the column `{field.name}` holds lists or objects, which do not fit in a cell"
            raise InputError(cause, fix="write the table as .parquet.")


def _without_negative_zero(column: pa.Array) -> pa.Array:
    return pc.add(column, pa.scalar(0, column.type)) if _is_real(column) else column


def _is_real(column: pa.Array) -> bool:
    return column.type in (pa.float32(), pa.float64())


def _write_parquet(path: Path, batches: pa.RecordBatchReader) -> None:
    from pyarrow.parquet import ParquetWriter

    schema = batches.schema
    # Words and surprisals hardly repeat, so looking for a dictionary of them is time lost.
    repeating = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    codecs = {f.name: "none" if pa.types.is_floating(f.type) else "snappy" for f in schema}
    with ParquetWriter(
        path, schema, use_dictionary=repeating, compression=codecs, write_statistics=False
    ) as writer:
        for batch in batches:
            columns = [_without_negative_zero(column) for column in batch.columns]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))


def _joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Concatenate columns and constant strings, row by row."""
    texts = [
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, between)
    ]
    return pc.binary_join_element_wise(*texts)


def _lines(
    batches: pa.RecordBatchReader, separator: str, escape: Callable[[pa.Array], pa.Array], nan: str
) -> Iterator[memoryview]:
    """Yield the header and then each batch as delimited text. ``escape`` is applied to strings."""

    def cells(column: pa.Array) -> pa.Array:
        text = as_strings(_without_negative_zero(column))
        if pa.types.is_boolean(column.type):  # R takes only capitals for truth values.
            return pc.ascii_upper(text)
        if not _is_real(column):
            return text if pa.types.is_integer(column.type) else escape(text)
        # 2.0 and not 2, so that R and pandas see the same type whatever the values.
        whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        if pc.any(whole).as_py():
            text = pc.if_else(whole, _joined(text, ".0"), text)
        # 1.1250 and not 1.125, which is a thousand times as much in German.
        from_point = pc.subtract(pc.binary_length(text), pc.find_substring(text, "."))
        has_three_decimals = pc.and_(pc.equal(from_point, 4), pc.match_substring(text, "."))
        if pc.any(has_three_decimals).as_py():
            text = pc.if_else(has_three_decimals, _joined(text, "0"), text)
        return pc.if_else(pc.is_nan(column), nan, text)

    def encode(columns: list[pa.Array]) -> memoryview:
        rows = _joined(*(cells(column).fill_null("") for column in columns), between=separator)
        offsets, data = buffers(_joined(rows, "\n"))
        return data[offsets[0] : offsets[-1]].data

    yield encode([as_strings([name]) for name in batches.schema.names])
    for batch in batches:
        yield encode(batch.columns)


def _unquoted(cells: pa.Array) -> pa.Array:
    """Return the cells as they are, or refuse one that TSV cannot hold."""
    offsets, data = buffers(cells)
    if data[offsets[0] : offsets[-1]].min(initial=ord(" ")) >= ord(" "):
        return cells  # No control character at all, which is much quicker to see.
    breaking = cells.filter(pc.match_substring_regex(cells, r"[\t\n\r]"))
    if len(breaking):
        raise InputError(
            f"{breaking[0].as_py()[:80]!r} holds a tab or a line break, which TSV cannot",
            fix="write the table as .parquet, .csv or .xlsx.",
        )
    return cells


def _quoted(cells: pa.Array) -> pa.Array:
    return _joined('"', pc.replace_substring(protect(cells), '"', '""'), '"')


def _tsv_lines(batches: pa.RecordBatchReader) -> Iterator[memoryview]:
    return _lines(batches, "\t", _unquoted, nan="NaN")


def _print(batches: pa.RecordBatchReader) -> None:
    sys.stdout.flush()
    for lines in _tsv_lines(batches):
        if hasattr(sys.stdout, "buffer"):  # UTF-8 whatever the locale.
            sys.stdout.buffer.write(lines)
        else:  # A notebook.
            sys.stdout.write(str(lines, "utf-8"))
    sys.stdout.flush()


def _write_tsv(path: Path, batches: pa.RecordBatchReader) -> None:
    with path.open("wb") as file:
        file.writelines(_tsv_lines(batches))


def _write_csv(path: Path, batches: pa.RecordBatchReader) -> None:
    with path.open("wb") as file:
        file.write("\ufeff".encode())  # Without it Excel assumes an old code page.
        file.writelines(_lines(batches, ",", _quoted, nan=""))


def _too_large_for_excel(limit: int, what: str) -> InputError:
    return InputError(
        f"the table has more than the {limit:,} {what} that Excel can hold",
        fix="write it as .parquet or .tsv.",
    )


def _write_xlsx(path: Path, batches: pa.RecordBatchReader) -> None:
    from xlsxwriter import Workbook

    if len(batches.schema) > MAX_EXCEL_COLUMNS:
        raise _too_large_for_excel(MAX_EXCEL_COLUMNS, "columns")
    held, rows = [], 1  # Writing is slow, so a table that is too long is refused first.
    for batch in batches:
        held.append(batch)
        if (rows := rows + len(batch)) > MAX_EXCEL_ROWS:
            raise _too_large_for_excel(MAX_EXCEL_ROWS, "rows")
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row, values in enumerate(_rows(batches.schema.names, held)):
            for column, value in enumerate(values):
                _write_cell(sheet, row, column, value)


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int) and abs(value) <= _MAX_EXCEL_INTEGER:
        sheet.write_number(row, column, value)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, column, value + 0.0)  # Adding 0.0 turns -0.0 into 0.0.
    else:
        _write_text(sheet, row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if len(text) > MAX_EXCEL_CHARACTERS:
        raise _too_large_for_excel(MAX_EXCEL_CHARACTERS, "characters in a cell")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _rows(names: list[str], batches: list[pa.RecordBatch]) -> Iterator[tuple[object, ...]]:
    yield tuple(names)
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


_WRITERS = {
    ".parquet": _write_parquet,
    ".tsv": _write_tsv,
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
}
