"""How n-grams are keyed, and which rows are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.lazy import Array
from ngramlab.storage.keys import Layout
from ngramlab.storage.merging import Span, merged
from ngramlab.storage.runs import Sorter

#: N-grams as an array of ids for each position, in reading order.
Columns = Sequence[Array]


def key_columns(ngrams: Columns) -> list[Array]:
    """Turn ``u v w`` into the key ``v u w``: the context from its last word back, then the word.

    A context's rows then lie together, and so do all the contexts that back off to the same one.
    Applied to a key, it gives back the reading order.
    """
    return [*reversed(ngrams[:-1]), ngrams[-1]]


def add_valid_rows(sorter: Sorter, ngrams: Columns, counts: Array, order: int = 0) -> None:
    """Add the rows that occur, that do not predict START and that have no END in their context.

    With an ``order``, only that many last words of each are kept.
    """
    kept = (counts > 0) & (ngrams[-1] != START_ID)
    for column in ngrams[:-1]:
        kept &= column != END_ID
    if len(ngrams) > 1:  # Empty documents are skipped, as they are in text.
        kept &= (ngrams[-2] != START_ID) | (ngrams[-1] != END_ID)
    if not kept.all():
        ngrams, counts = [column[kept] for column in ngrams], counts[kept]
    sorter.add(key_columns(ngrams[-order:]), np.asarray(counts, np.int64))


@dataclass(frozen=True)
class CountedFolds:
    """The n-grams of one order. A key may be in several runs; its count is the sum."""

    key: str
    build: str
    layout: Layout
    folds: list[list[Path]]
    complete: bool

    @property
    def order(self) -> int:
        return self.layout.columns

    def runs(self, start: int, stop: int) -> list[Path]:
        return [path for fold in self.folds[start:stop] for path in fold]


def read_ngrams(
    paths: Sequence[Path], layout: Layout, rows: int
) -> Iterator[tuple[Columns, Array]]:
    """Yield the distinct n-grams of some runs, with their counts."""
    for chunk in merged([paths], layout, Span(0, layout.ids), rows):
        yield key_columns(layout.unpack(chunk)), chunk[:, -1].astype(np.int64)


def by_fold(folds: int, owners: Sequence[int], names: Sequence[list[str]]) -> list[list[str]]:
    """Collect the runs that tasks returned under the folds that they worked on."""
    collected: list[list[str]] = [[] for _ in range(folds)]
    for fold, some in zip(owners, names, strict=True):
        collected[fold] += some
    return collected
