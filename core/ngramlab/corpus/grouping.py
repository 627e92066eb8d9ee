"""Selects a text's documents by a table of metadata, and divides them into groups by a field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.documents import DocumentIndex, field_label
from ngramlab.corpus.groups import ID, Group, group_by_value, named_documents
from ngramlab.errors import InputError
from ngramlab.io.sources import Source
from ngramlab.io.streams import COMPRESSED
from ngramlab.io.tables import Table
from ngramlab.lazy import Bools, Ints
from ngramlab.native.strings import as_strings, composed
from ngramlab.plugin.reader import FILE_FIELD, Reader
from ngramlab.spec.study_corpus import StudyCorpus

#: A key may be a file's name with up to so many of its folders.
_MOST_FOLDERS = 3


@dataclass(frozen=True)
class Grouping:
    """How a corpus's documents are selected and grouped once they have been read."""

    spec: StudyCorpus
    #: The table of its `metadata`.
    table: Table | None

    @classmethod
    def of(cls, spec: StudyCorpus) -> Grouping:
        """Read the corpus's metadata, if it has any."""
        if spec.metadata is None:
            return cls(spec, None)
        path, key = spec.metadata.path, spec.metadata.key
        table = spec.metadata.read_file(path, [key], code_page=spec.language.code_page)
        return cls(spec, table)

    def _is_column(self, name: str) -> bool:
        return self.table is not None and self.table.find([name]) is not None

    @property
    def conditions(self) -> list[str]:
        """The conditions of the reader's `where` that are on columns of the metadata."""
        stated = self.spec.reader.conditions if self.spec.reader else ()
        return [name for name in stated if self._is_column(name)]

    @property
    def is_needed(self) -> bool:
        """Whether there is anything to select or to group."""
        return bool(self.spec.group_by or self.conditions)

    @property
    def uses_metadata(self) -> bool:
        """Whether a column of the metadata is used. Documents without a row are then left out."""
        return bool(self._columns)

    @property
    def _columns(self) -> list[str]:
        """The columns of the metadata that are used."""
        by = self.spec.group_by
        return [*self.conditions, *([by.field] if by and self._is_column(by.field) else [])]

    def reader_with_fields(self, reader: Reader, sources: list[Source]) -> Reader:
        """Have the reader give the fields that are needed. It refuses those that it lacks."""
        by, metadata = self.spec.group_by, self.spec.metadata
        names = [by.field] if by and not self._is_column(by.field) else []
        names += [metadata.field] if metadata and metadata.field and self.uses_metadata else []
        if not (names := [name for name in dict.fromkeys(names) if name not in (FILE_FIELD, ID)]):
            return reader
        try:
            with reader.blamed():
                return reader.with_fields(names, sources)
        except InputError:
            if self.table is not None and by and names == [by.field]:
                self.table.index(by.field)  # It was meant as a column, which this error lists.
            raise

    def divide(self, index: DocumentIndex, fields: Sequence[str]) -> tuple[list[Group], list[str]]:
        """Return the groups, and warnings that name all the documents which are in none."""
        documents, warnings = index.with_fields(fields), list[str]()
        is_used = np.ones(len(documents), np.bool_)
        row = np.zeros(0, np.int64)
        if self.table is not None and self.uses_metadata:
            row = self._rows_in_table(self.table, documents, index)
            is_used = row >= 0
            if not is_used.all():
                lacking = named_documents(documents, ~is_used)
                name = PurePosixPath(self.table.file.replace("\\", "/")).name
                warnings.append(f"Left out, as {name} has no row for them: {lacking}.")
            is_used &= self._meets_conditions(self.table)[row]
            if not is_used.any():
                cause = "no document meets the conditions of `where`"
                raise InputError(cause, fix="compare them with the values in the `metadata`.")

        tokens = np.asarray(documents["tokens"])
        if (by := self.spec.group_by) is None:
            rows = np.flatnonzero(is_used)
            return [Group(None, None, rows, len(rows), int(tokens[rows].sum()))], warnings
        if self.table is not None and self._is_column(by.field):
            values = composed(self.table.text(by.field)).take(pa.array(row, mask=row < 0))
        else:
            values = _field(documents, index, by.field)
        groups, more = group_by_value(by, values, is_used, documents)
        return groups, [*warnings, *more]

    def _meets_conditions(self, table: Table) -> Bools:
        """Tell for each row of the metadata whether `where` selects it."""
        meets = np.ones(len(table), np.bool_)
        if reader := self.spec.reader:
            for name in self.conditions:
                meets &= reader.meets(name, table.text(name), table.error)
        return meets

    def _rows_in_table(self, table: Table, documents: pa.Table, index: DocumentIndex) -> Ints:
        """Return each document's row in the metadata, or -1."""
        assert self.spec.metadata is not None
        key, field = self.spec.metadata.key, self.spec.metadata.field
        keys = _comparable(table.text(key))
        if keys.null_count == len(keys):
            fix = "fill it in, or choose another column as `key`."
            raise InputError(f"the column `{key}` is empty", file=table.file, fix=fix)
        self._refuse_contradictions(table, keys)
        by_name = field in (None, FILE_FIELD)
        ways = []
        if field is None:  # A chapter, such as `novel#3`, may take the row of its novel.
            ways = [documents[ID], pc.replace_substring_regex(documents[ID], r"#\d+$", "")]
        elif not by_name:
            ways = [_field(documents, index, field)]
        found = [_rows_of(as_strings(way), keys) for way in ways]
        if by_name and index.sources:
            file = np.asarray(documents["source"])
            found += [_rows_of(names, keys)[file] for names in _spellings_of_files(index)]
        # One way serves all: else a document that the table lacks might match by chance in another.
        best: Ints = max(found, key=lambda rows: len(np.unique(rows[rows >= 0])))
        if (best < 0).all():
            theirs = keys.drop_null()[0].as_py()
            ours = (ways[0] if ways else _field(documents, index, FILE_FIELD))[0].as_py()
            raise InputError(
                f"no row is about any of the documents: the column `{key}` has values such as "
                f"`{theirs}`, but the first document is `{ours}`",
                file=table.file,
                fix="as `key`, name the column with the documents' ids or their files' names; or, "
                "as `field`, the documents' field that the column matches.",
            )
        return best

    def _refuse_contradictions(self, table: Table, keys: pa.Array) -> None:
        """Refuse two rows that have one key, unless they agree in the columns that are used."""
        first = _rows_of(keys, keys)
        for name in self._columns:
            cells = table.text(name).fill_null("")
            of_first = cells.take(np.maximum(first, 0))
            differs = np.asarray(pc.not_equal(cells, of_first)) & (first >= 0)
            if differs.any():
                row = int(differs.argmax())
                cause = f"`{keys[row]}` has a row already, with another `{name}`"
                raise table.error(row, cause, "delete one, or choose another column as `key`.")


def _comparable(keys: pa.Array) -> pa.Array:
    """Spell keys alike, whether they come from Windows, macOS or elsewhere."""
    return composed(pc.replace_substring(pc.utf8_trim_whitespace(keys), "\\", "/"))


def _rows_of(names: pa.Array, keys: pa.Array) -> Ints:
    found = pc.index_in(_comparable(names), keys, skip_nulls=True)
    return np.asarray(found.fill_null(-1), np.int64)


def _spellings_of_files(index: DocumentIndex) -> Iterator[pa.Array]:
    """Yield the files' names in each way that a table may have them: with folders, or endings."""

    def without_compression(name: str) -> str:
        return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name

    paths = [PurePosixPath(path.replace("\\", "/")).parts for path in index.paths]
    for depth in range(1, _MOST_FOLDERS + 2):
        names = ["/".join(parts[-depth:]) for parts in paths]
        unpacked = [*map(without_compression, names)]
        stems = [name.removesuffix(PurePosixPath(name).suffix) for name in unpacked]
        yield from map(as_strings, (names, unpacked, stems))


def _field(documents: pa.Table, index: DocumentIndex, name: str) -> pa.Array:
    if name == FILE_FIELD:
        return index.file_names.take(documents["source"].combine_chunks())
    return as_strings(documents[ID if name == ID else field_label(name)])
