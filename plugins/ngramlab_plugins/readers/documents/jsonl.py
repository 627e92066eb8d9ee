"""The reader of JSON Lines.

Arrow parses the blocks whose records are all alike. Python reads the others line by line, which is
slower but can say on which line a fault is.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import ngramlab
from ngramlab import Block, check_utf8, prose, read_blocks, split_lines
from ngramlab.lazy import np, pa
from ngramlab_plugins.readers.documents.base import EncodedReader, texts_of
from ngramlab_plugins.readers.documents.plain import line_ends
from ngramlab_plugins.readers.documents.records import (
    ID_FIELD,
    RecordReader,
    flattened,
)
from ngramlab_plugins.readers.documents.where import blame_in

_ABSENT = object()
_DECODER = json.JSONDecoder(strict=False)
_FORMAT_FIX = 'write one object a line, such as {"text": "..."}, and no array around them.'


class JsonLines(RecordReader, EncodedReader):
    """One JSON object a line, each a document. `meta.year` names a field inside another."""

    name: ClassVar[str] = "jsonl"
    suffixes: ClassVar[tuple[str, ...]] = (".jsonl", ".ndjson", ".json")

    @classmethod
    def recognises(cls, head: str) -> bool:
        return re.match(r'\s*\{\s*"[^"\n]*"\s*:', head) is not None

    def describe_format(self) -> str:
        field = prose.quoted(self.field)
        return f"the field {field} of JSON Lines files, with each line as a document"

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_lines(source, size)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        for block in read_blocks(piece, self.encoding):
            yield self._read_with_arrow(block) or self._read_by_line(block)

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[list[str]]:
        needed = self.needed_fields
        for block in read_blocks(ngramlab.Piece(source), self.encoding):
            for _, record in _records(block):
                yield [*record, *(n for n in needed if _look_up(record, n) is not _ABSENT)]

    def _read_with_arrow(self, block: Block) -> ngramlab.Texts | None:
        """Read a block with Arrow; ``None`` if a line lacks its text or differs in its types."""
        from pyarrow.json import ParseOptions, ReadOptions, read_json

        starts = np.append(0, line_ends(block.data)[:-1])
        if (np.frombuffer(block.data, np.uint8)[starts] != ord("{")).any():
            return None
        first = next(_records(block))[1]
        types = {name: type(_look_up(first, name)) for name in self.needed_fields}
        types[self.field] = str
        has_ids = (id_type := type(first.get(ID_FIELD))) in (str, int, type(None))
        if has_ids:
            types.setdefault(ID_FIELD, id_type)
        try:
            table = read_json(
                pa.BufferReader(block.data),
                ReadOptions(use_threads=False, block_size=len(block.data) + 1),
                ParseOptions(pa.schema(_arrow_fields(types)), unexpected_field_behavior="ignore"),
            )
            table = flattened(table)
            columns = {name: table[name].chunk(0) for name in types}
        except (pa.ArrowException, KeyError):
            return None
        # Arrow gives null for a null, a missing field and a field with a dot in its own name.
        doubtful = (columns[name] for name in types if name == self.field or "." in name)
        if len(table) != len(starts) or any(column.null_count for column in doubtful):
            return None
        texts = self.selected_texts(
            columns[self.field],
            columns,
            lambda row, cause, fix: block.error(cause, offset=starts[row], fix=fix),
            columns[ID_FIELD] if has_ids else None,
        )
        try:
            check_utf8(texts.data)  # Some versions of Arrow let half a surrogate pair through.
        except UnicodeDecodeError:
            return None
        return texts

    def _read_by_line(self, block: Block) -> ngramlab.Texts:
        blame = blame_in(block)
        documents, ids, metadata, unselected = [], [], [], 0
        needed = self.needed_fields
        for offset, record in _records(block):
            text = _look_up(record, self.field)
            if text is _ABSENT:
                raise blame(offset, *self.no_such_column(self.field, record))
            if not isinstance(text, str | None):
                fix = self.advice("name a field that is, with {}.", field="NAME")
                raise blame(offset, f"`{self.field}` is not text", fix)
            if needed:
                metadata.append({name: _look_up(record, name, None) for name in needed})
                if not self.keeps(metadata[-1], offset, blame):
                    text, unselected = None, unselected + 1
            documents.append(_whole_characters(text or ""))
            given = record.get(ID_FIELD)
            is_id = type(given) in (str, int)
            ids.append(_whole_characters(str(given)).decode() if is_id else None)
        fields = self.field_table(metadata)
        return replace(texts_of(documents, ids), unselected=unselected, fields=fields)


def _whole_characters(text: str) -> bytes:
    """Encode as UTF-8, without the half of an emoji that is left where a text was cut short."""
    return text.encode(errors="ignore")


def _records(block: Block) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the offset and the object of each line that is not blank."""
    start = 0
    while end := block.data.find(b"\n", start) + 1:
        if line := block.data[start:end].strip():
            try:
                record = _DECODER.decode(line.decode())
            except (ValueError, RecursionError) as error:
                cause = (
                    f"this line is not valid JSON ({getattr(error, 'msg', 'too large or deep')})"
                )
                raise block.error(cause, offset=start, fix=_FORMAT_FIX) from None
            if not isinstance(record, dict):
                raise block.error("this line is not a JSON object", offset=start, fix=_FORMAT_FIX)
            yield start, record
        start = end


def _look_up(record: Any, name: str, default: object = _ABSENT) -> object:
    if name in record:
        return record[name]
    outer, _, inner = name.partition(".")
    nested = record.get(outer)
    return _look_up(nested, inner, default) if isinstance(nested, dict) else default


def _arrow_fields(types: dict[str, type]) -> list[pa.Field]:
    """Describe dotted names and their Python types to Arrow."""
    known = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), list: pa.list_(pa.string())}
    fields = []
    nested: dict[str, dict[str, type]] = {}
    for name, kind in types.items():
        outer, dot, inner = name.partition(".")
        if dot:
            nested.setdefault(outer, {})[inner] = kind
        else:
            fields.append(pa.field(name, known.get(kind, pa.string())))
    return fields + [
        pa.field(name, pa.struct(_arrow_fields(inner))) for name, inner in nested.items()
    ]
