"""The base of readers for published counts that come in many files, each of one order."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Self

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Bools, Ints, np, pa
from ngramlab_plugins.readers.columns.spelt import SpeltCounts


class ShardedCounts(SpeltCounts):
    """A published collection in many files of one order each, cut off at a frequency of 40."""

    def first_rows(self, source: ngramlab.Source) -> Rows | None:
        """Return a few rows, quickly: there may be thousands of files."""
        return self.head(source, 1 << 12)

    def order_of(self, head: Rows) -> int:
        """Tell a file's n-gram length from its first rows."""
        return int(words_in(head[:1]).widths[0])

    @abstractmethod
    def is_counts(self, source: ngramlab.Source) -> bool:
        """Tell the count files from the indexes and totals that come with them."""

    def select(self, sources: list[ngramlab.Source]) -> list[ngramlab.Source]:
        lengths = self._lengths([s for s in super().select(sources) if self.is_counts(s)])
        settled = self.with_orders({length: source for source, length in lengths.items()})
        order = settled.order or 0
        return [
            source
            for source, length in lengths.items()
            if length == order or (settled.rebuild_starts and 1 < length < order)
        ]

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        lengths = self._lengths(sources)
        orders = {length: source for source, length in lengths.items()}
        settled = self.with_orders(orders)
        if settled.order in orders and (head := self.head(orders[settled.order])):
            self.check_markers(head)
        return settled.noting_gaps([s for s in lengths if lengths[s] == settled.order])

    def _lengths(self, sources: list[ngramlab.Source]) -> dict[ngramlab.Source, int]:
        heads = ((source, self.first_rows(source)) for source in sources)
        return {source: self.order_of(head) for source, head in heads if head}

    def counts_from(
        self, words: Rows, length: int, counts_of: Callable[[Ints], Ints]
    ) -> Iterator[ngramlab.Counts]:
        """Yield the batch for rows whose fields are the words of an n-gram.

        ``counts_of`` returns the counts of the rows with given indices. It is asked only for the
        rows that are kept, as adding up a row's years is costly.
        """
        words.check(
            words.widths == length,
            f"this is not a {length}-gram, as the file's first row is",
            ngramlab.Advice(
                "for files that mix orders, use {}.", ngramlab.Setting("reader", "srilm")
            ),
        )
        if len(chosen := self.needed_rows(words, length)) < len(words):
            words = words[chosen]
        ids, forms = words.encoded(range(length))
        if (duplicates := self.are_duplicates(forms)).any():
            kept = np.flatnonzero(~reduce(np.logical_or, duplicates.take(ids).T))
            words, chosen, ids = words[kept], chosen[kept], ids.take(kept, axis=0)
        if len(chosen):
            yield from self.ngrams(words, ids, forms, counts_of(chosen))

    def are_duplicates(self, forms: pa.Array) -> Bools:
        """Tell which forms mark their row as a duplicate: it counts the same text as another."""
        return np.zeros(len(forms), np.bool_)

    def warnings(self) -> list[str]:
        cut_off = (
            f"The published `{self.name}` counts leave out n-grams seen fewer than 40 times. Rare "
            "contexts are missing, so the values are those of a truncated model, and word counts "
            "are sums of the remaining n-grams."
        )
        return [cut_off, *super().warnings()]


def words_in(rows: Rows, texts: pa.Array | None = None) -> Rows:
    """Cut a text for each row, by default its first column, at the spaces."""
    return rows.split((0, 0) if texts is None else texts, " ", runs=True)
