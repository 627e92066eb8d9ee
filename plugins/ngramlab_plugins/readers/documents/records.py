"""The bases of readers whose documents are records: JSON objects, or the rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from pydantic import Field

import ngramlab
from ngramlab import did_you_mean
from ngramlab.lazy import np, pa, pc
from ngramlab.native.strings import as_strings, composed
from ngramlab_plugins.readers.documents.conditions import (
    distinct_values,
    field_text,
)
from ngramlab_plugins.readers.documents.where import Blame, SelectingReader

#: The field or column in which a record has its own id.
ID_FIELD = "id"


class RecordReader(SelectingReader):
    """The base of readers of rows or objects, each a document with its text in one field."""

    field: str = Field(default="text", description="The field or column that holds the text.")

    def selected_texts(
        self,
        texts: pa.Array,
        columns: Mapping[str, pa.Array],
        blame: Blame,
        ids: pa.Array | None = None,
    ) -> ngramlab.Texts:
        """Make a batch of the texts that `where` keeps. ``columns`` has the ``needed_fields``.

        The others stay as empty documents, so that later ones keep their numbers.
        """
        keep = np.ones(len(texts), bool)
        for name in self.where:
            keep &= self.meets(name, columns[name], blame)
        if self.where:
            texts = pc.if_else(keep, as_strings(texts), None)
        fields = {name: _column_as_text(columns[name]) for name in self._asked}
        return replace(
            ngramlab.Texts.of(texts, ids),
            unselected=int(np.count_nonzero(~keep)),
            fields=pa.table(fields) if fields else None,
        )

    def no_such_column(self, name: str, known: Iterable[str]) -> tuple[str, str]:
        """Return the cause and the fix for a field that is missing."""
        cause, names = f"there is no `{name}` here", list(known)
        if name != self.field:
            fix = did_you_mean(name, names)
            return cause, f"change `where`; {fix}" if name in self.where else fix
        nearest = get_close_matches(name.lower(), names, n=1)
        setting = self.changed(field=nearest[0] if nearest else "NAME")
        template = "name the field of the text with {}; {}"
        return cause, ngramlab.Advice(template, setting, did_you_mean(name, names))


class TableReader(RecordReader):
    """The base of readers of tables, whose header names the fields of all their documents."""

    def require_fields(self, names: Sequence[str], sources: list[ngramlab.Source]) -> None:
        if names and sources:  # Reading the first batch checks the header.
            next(self.read(ngramlab.Piece(sources[0])), None)


def flattened(table: pa.Table) -> pa.Table:
    """Turn nested fields into columns with dotted names."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _column_as_text(column: pa.Array) -> pa.Array:
    if column.type in (pa.string(), pa.large_string()) or pa.types.is_integer(column.type):
        texts = composed(pc.utf8_trim_whitespace(as_strings(column)))
        return pc.if_else(pc.equal(texts, ""), None, texts)
    values, rows = distinct_values(column)
    return as_strings([field_text(value) for value in values]).take(rows)
