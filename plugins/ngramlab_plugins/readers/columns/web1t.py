"""Google's Web 1T n-grams."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

import ngramlab
from ngramlab_plugins.readers.columns.base import counts_in
from ngramlab_plugins.readers.columns.shards import ShardedCounts, words_in
from ngramlab_plugins.readers.columns.spelt import EndMarker, StartMarker, UnknownMarker


class Web1T(ShardedCounts):
    """Google's Web 1T. A line has an n-gram, a tab and a count. Each order has its own folder."""

    name: ClassVar[str] = "web1t"

    start: StartMarker = "<S>"
    end: EndMarker = "</S>"
    unknown: UnknownMarker = "<UNK>"

    def describe(self) -> str:
        return (
            f"{self.described_counts(self.order)} in the format of Web 1T{self.described_unknown()}"
        )

    def is_counts(self, source: ngramlab.Source) -> bool:
        # `vocab_cs` is `vocab` again, sorted by count.
        return source.name not in ("vocab_cs", "total") and not source.name.endswith(".idx")

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Counts]:
        if (top := self.first_rows(piece.source)) is None:
            return
        length = self.order_of(top)
        for rows in self.rows(piece):
            rows.require(2, "an n-gram and its count", "put spaces between the words, not tabs.")
            yield from self.counts_from(words_in(rows), length, counts_in(rows, 1).take)
