"""The count files of Koplenig, Kupietz & Wolfer's study of word length in DeReKo."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Self

from pydantic import Field

import ngramlab
from ngramlab_plugins.readers.columns.base import counts_in
from ngramlab_plugins.readers.columns.folds import FoldReader, consecutive


class Dereko(FoldReader):
    """Rows of word ids and a count, with a key file that names the ids. Each file is a fold."""

    name: ClassVar[str] = "dereko"

    key_path: ngramlab.InputPath = Field(
        alias="key", description="The table of words and their ids, in either column order."
    )
    order: int | None = Field(
        default=None, ge=1, description="The number of ids in a row. Default: as in the first row."
    )

    def select(self, sources: list[ngramlab.Source]) -> list[ngramlab.Source]:
        keys = {(key.path.resolve(), key.member) for key in self._keys()}
        return [s for s in super().select(sources) if (s.path.resolve(), s.member) not in keys]

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        columns = self.key_columns or self.columns_of(self._keys()[0])
        order = self.order or (self._order_of(sources[0]) if sources else None)
        for source in sources:
            self.first_row(source).require((order or 0) + 1, f"{order} word ids and a count")
        return self.model_copy(update={"key_columns": columns, "order": order})

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Counts]:
        order = self.order or self._order_of(piece.source)
        for rows, line in self.numbered_rows(piece):
            rows.require(order + 1, f"{order} word ids and a count")
            ids = rows.integers(
                range(order), "a word id", "check that the reader is the right one."
            )
            yield from consecutive(rows, line, ids, counts_in(rows, order))

    def key(self) -> Iterator[ngramlab.Key]:
        return self.read_key(self._keys())

    def _keys(self) -> list[ngramlab.Source]:
        """Return the key's file, which may lie in a folder or an archive among the folds."""
        found = ngramlab.find_sources([self.key_path])
        keys = [source for source in found if len(found) == 1 or "key" in source.name]
        if len(keys) != 1:
            raise ngramlab.InputError(
                "this does not stand for one key file", file=self.key_path, fix="name the file."
            )
        return keys

    def _order_of(self, source: ngramlab.Source) -> int:
        row = self.first_row(source)
        if row.widths[0] == 1:
            row.require(4, "3 word ids and a count")
        return int(row.widths[0]) - 1
