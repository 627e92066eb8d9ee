"""The reader of Parquet corpora. Workers share a file by its row groups."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import ngramlab
from ngramlab import check_utf8, prose
from ngramlab.lazy import pa
from ngramlab_plugins.readers.documents.conditions import comparable
from ngramlab_plugins.readers.documents.records import (
    ID_FIELD,
    TableReader,
    flattened,
)

_BATCH_BYTES = 2 << 20
_MAX_BATCH_ROWS = 1 << 14
#: Parquet is read from its end, so a file in an archive is held in memory.
MAX_PACKED_BYTES = 512 << 20


class Parquet(TableReader):
    """A Parquet table in which each row is a document."""

    name: ClassVar[str] = "parquet"
    suffixes: ClassVar[tuple[str, ...]] = (".parquet", ".pq")

    def describe_format(self) -> str:
        column = prose.quoted(self.field)
        return f"the column {column} of Parquet tables, with each row as a document"

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        if source.member or source.size <= size:
            return [ngramlab.Piece(source)]
        with _opened(source) as file:
            pieces, start, filled = [], 0, 0
            for group in range(file.num_row_groups):
                if filled >= size:
                    pieces.append(ngramlab.Piece(source, start, group))
                    start, filled = group, 0
                filled += file.metadata.row_group(group).total_byte_size
        return [*pieces, ngramlab.Piece(source, start)]

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        with _opened(piece.source) as file:
            names = self._columns(file.schema_arrow, piece.source)
            groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)[: piece.stop]]
            row = sum(group.num_rows for group in groups[: piece.start])
            for index, group in enumerate(groups[piece.start :], piece.start):
                rows = _BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
                size = min(max(rows, 1), _MAX_BATCH_ROWS)
                end = row + group.num_rows
                wanted = list(dict.fromkeys(names.values()))
                for batch in file.iter_batches(size, [index], wanted, use_threads=False):
                    yield self._texts(flattened(pa.Table.from_batches([batch])), names, piece, row)
                    row += len(batch)
                if row != end:
                    raise OSError("rows are missing")

    def _columns(self, schema: pa.Schema, source: ngramlab.Source) -> dict[str, str]:
        """Find the column for each name in the settings, and that of the ids if there is one."""
        known = flattened(pa.Table.from_batches([], schema)).column_names
        ids = [column for column in known if comparable(column) == ID_FIELD]
        columns = {ID_FIELD: ids[0]} if len(ids) == 1 else {}
        for name in (self.field, *self.needed_fields):
            alike = [c for c in known if c == name] or [
                c for c in known if comparable(c) == comparable(name)
            ]
            if len(alike) != 1:
                cause, fix = self.no_such_column(name, known)
                cause = f"{len(alike)} columns are named `{name}`" if alike else cause
                raise ngramlab.InputError(cause, file=source, fix=fix)
            columns[name] = alike[0]
        return columns

    def _texts(
        self, table: pa.Table, names: dict[str, str], piece: ngramlab.Piece, rows_before: int
    ) -> ngramlab.Texts:
        def blame(row: int, cause: str, fix: str) -> ngramlab.InputError:
            cause = f"row {rows_before + row + 1}: {cause}"
            return ngramlab.InputError(cause, file=piece.source, fix=fix)

        columns = {name: _decoded(table[column].combine_chunks()) for name, column in names.items()}
        texts = columns[self.field]
        if not _holds_text(texts.type):
            cause = f"`{self.field}` is not text but {texts.type}"
            raise blame(0, cause, self.advice("name a column of text with {}.", field="NAME"))
        ids = columns.get(ID_FIELD)
        if ids is not None and not _holds_ids(ids.type):
            ids = None
        batch = self.selected_texts(texts, columns, blame, ids)
        check_utf8(batch.data)
        return batch


def _holds_text(kind: pa.DataType) -> bool:
    is_nested = kind.num_fields > 0
    return not is_nested and any(name in str(kind) for name in ("string", "binary", "null"))


def _holds_ids(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string()) or bool(pa.types.is_integer(kind))


def _decoded(column: pa.Array) -> pa.Array:
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    return column.cast(pa.large_string()) if pa.types.is_string_view(column.type) else column


@contextmanager
def _opened(source: ngramlab.Source) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    with source.open() as file:
        data = None if file.seekable() else file.read(MAX_PACKED_BYTES + 1)
    if data and len(data) > MAX_PACKED_BYTES:
        cause = f"a packed Parquet file may have at most {MAX_PACKED_BYTES >> 20} MB"
        raise ngramlab.InputError(cause, file=source, fix="unpack it.")
    try:
        with (
            pa.OSFile(str(source.path)) if data is None else pa.BufferReader(data) as stored,
            ParquetFile(
                stored, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
            ) as parquet,
        ):
            yield parquet
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = f"this is not a whole, sound Parquet file ({str(error).strip()[:200]})"
        raise ngramlab.InputError(cause, file=source, fix="write or download it again.") from error
