"""The reader of CSV and TSV corpora, in which each row is a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field, field_validator

import ngramlab
from ngramlab import invalid, prose, read_blocks
from ngramlab.io.tables import Separator
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.conditions import comparable
from ngramlab_plugins.readers.documents.records import (
    ID_FIELD,
    TableReader,
)

if TYPE_CHECKING:
    from ngramlab.io.tables import Table

_COLUMN_NAME = re.compile(r'"[^"]*"|[\w.]*')


class Csv(TableReader, EncodedReader):
    """A table with commas, semicolons or tabs, in which each row below the header is a document."""

    name: ClassVar[str] = "csv"
    aliases: ClassVar[tuple[str, ...]] = ("tsv",)
    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv")

    separator: Separator | None = Field(
        default=None,
        description="Between cells: one sign, or `tab`. Default: a comma, semicolon or tab.",
    )
    quoting: bool | None = Field(
        default=None,
        description="Whether quotation marks enclose cells. Default: yes. In a table with tabs, "
        "only if they follow the rules of CSV; otherwise they are part of the text.",
    )

    @field_validator("separator")
    @classmethod
    def _is_no_space(cls, separator: str | None) -> str | None:
        if separator == " ":
            raise invalid("spaces cannot separate cells of running text", "save it with tabs.")
        return separator

    @classmethod
    def recognises(cls, head: str) -> bool:
        """Recognise a table by a header with several columns, one of which is `text`."""
        names = re.split("[,;\t]", head.partition("\n")[0].lower())
        has_text = len(names) > 1 and ("text" in names or '"text"' in names)
        return has_text and all(map(_COLUMN_NAME.fullmatch, names))

    def describe_format(self) -> str:
        return f"the column {prose.quoted(self.field)} of CSV tables, with each row as a document"

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        from ngramlab.io.tables import HEAD_BYTES, stream_delimited

        blocks = (block.data for block in read_blocks(piece, self.encoding, HEAD_BYTES))
        tables = stream_delimited(blocks, piece.source, self.field, self.separator, self.quoting)
        return map(self._texts, tables)

    def _texts(self, table: Table) -> ngramlab.Texts:
        columns = {
            name: table.arrow.column(self._position(table, name)).chunk(0)
            for name in (self.field, *self.needed_fields)
        }
        names = [*map(comparable, table.names)]
        ids = table.text(names.index(ID_FIELD) + 1) if ID_FIELD in names else None
        return self.selected_texts(columns[self.field], columns, table.error, ids)

    def _position(self, table: Table, name: str) -> int:
        """Return the place of the column that a setting names, counted from 0."""
        names = [*map(comparable, table.names)]
        if (count := names.count(comparable(name))) == 1:
            return names.index(comparable(name))
        cause, fix = self.no_such_column(name, [known[:30] for known in table.names[:30] if known])
        if count:
            cause, fix = f"{count} columns are named `{name}`", "rename all but one."
        elif len(names) == 1:
            template = "{} If the table has several columns, give what separates them, as in {}."
            fix = ngramlab.Advice(template, fix, self.changed(separator="|"))
        raise ngramlab.InputError(cause, file=table.file, line=table.header_line, fix=fix)
