"""Builds a tree from n-grams that come in any order, within the memory budget.

All are sorted on disk by one key: the context from its last word back, padded to the longest
length, and then the word. That is the order in which a walk of the tree meets them. A pruned
model may have an n-gram without its context, or a context without its shorter forms.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ngramlab import progress
from ngramlab.corpus.markers import START_ID
from ngramlab.lazy import Array, Floats
from ngramlab.lm.cells import packed
from ngramlab.lm.tree_builder import Contexts, TreeBuilder
from ngramlab.runtime.budget import Budget
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import Partition, merged, merged_in_task
from ngramlab.sorting.runs import Sorter

#: Sorting adds the values of equal keys, so these lowest bits of a value count its occurrences.
_COUNT_BITS = 12
_COUNT_MASK = np.uint64((1 << _COUNT_BITS) - 1)


class RepeatedError(Exception):
    """An n-gram was given twice. The argument is its ids."""


def sorted_rows(
    sorter: Sorter, prefix: Path, layout: KeyLayout, budget: Budget, whole_columns: int | None
) -> Iterator[Array]:
    """Finish a sorter whose files begin with ``prefix``, yield its rows, and delete its files."""
    names = sorter.finish()
    if len(names) > budget.fan_in(layout.width):
        names = merged_in_task(prefix, names, layout, budget)
    paths = [prefix.with_name(name) for name in names]
    yield from merged([paths], layout, Partition(0, layout.ids), budget.block_rows, whole_columns)
    for path in paths:
        path.unlink()


class NgramSorter:
    """Takes n-grams with ``add``, and then gives their tree's cells with ``build``.

    In a key each id is one higher, so that 0 can pad a context, and as the word can mark the
    context's back-off weight.
    """

    def __init__(self, order: int, ids: int, budget: Budget, folder: Path) -> None:
        self._order, self._ids, self._budget = order, ids, budget
        self._layout, self._prefix = KeyLayout(order, ids + 1), folder / "ngrams"
        most_bytes = budget.sort_bytes // 2
        self._sorter = Sorter(self._prefix, self._layout, budget, most_bytes=most_bytes)
        self._added = 0

    def add(self, ids: Array, probability: Floats, backoff: Floats) -> None:
        """Take n-grams of one length, a row of ``ids`` for each. Of 1-grams, only ``backoff``."""
        length = ids.shape[1]
        # Some tools list `<s> <s>`, which a history with one START never reaches.
        reached = (ids[:, 1:] != START_ID).all(axis=1)
        if length > 1:
            some = slice(None) if reached.all() else reached
            self._add(ids[some, :-1], ids[some, -1] + np.uint32(1), probability[some])
        if length < self._order:
            weighted = reached & (backoff != 1)
            self._add(ids[weighted], np.zeros(weighted.sum(), np.uint32), backoff[weighted])

    def _add(self, contexts: Array, word: Array, numbers: Floats) -> None:
        padding = [np.zeros(len(word), np.uint32)] * (self._order - 1 - contexts.shape[1])
        key = [*(column + np.uint32(1) for column in contexts.T[::-1]), *padding, word]
        self._sorter.add(key, packed(numbers, np.ones(len(word), np.uint64), _COUNT_BITS))
        self._added += len(word)

    def build(self, write: Callable[[Array], object], ids: int | None = None) -> Array:
        """Pass the cells after the first to ``write``, and return the roots.

        ``ids`` is the number of word ids, if it has turned out smaller than was first given.
        """
        ids, depths = ids or self._ids, self._order - 1
        builder, last = TreeBuilder(self._order, ids, write), np.zeros(depths, np.uint32)
        with progress.stage("Building the model", self._added) as advance:
            for rows in sorted_rows(self._sorter, self._prefix, self._layout, self._budget, depths):
                *columns, word = self._layout.unpack(rows)
                keys = np.stack(columns, axis=1)
                if len(repeated := np.flatnonzero(rows[:, -1] & _COUNT_MASK != 1)):
                    key = [*keys[repeated[0], ::-1].tolist(), int(word[repeated[0]])]
                    raise RepeatedError([id_ - 1 for id_ in key if id_])
                numbers = (rows[:, -1] & ~_COUNT_MASK).view(np.float64)
                for block in _blocks(keys, word, numbers, last):
                    builder.add(block)
                last = keys[-1]
                advance(len(rows))
        return builder.finish_tree()


def _blocks(keys: Array, word: Array, numbers: Floats, last: Array) -> Iterator[Contexts]:
    """Turn sorted rows into blocks of contexts, depth first. ``last`` is the context before them.

    A row opens a context of each length from where it differs from the row above, up to its own.
    """
    length, shared = np.zeros((2, len(keys)), np.uint8)
    as_above = np.ones(len(keys), np.bool_)
    as_last, within_last = as_above.copy(), [len(keys)]
    for column, before in zip(keys.T, last, strict=True):
        as_above &= column == np.append(before, column[:-1])
        as_last &= column == before
        length += column != 0
        shared += as_above
        within_last.append(int(np.count_nonzero(as_last)))
    # The first rows extend contexts of earlier blocks, and must come before those are closed.
    for start, stop in pairwise(sorted({0, *within_last})):
        some = slice(start, stop)
        for n in range(1, keys.shape[1] + 1):
            opens = (shared[some] < n) & (length[some] >= n)
            if not opens.any():
                continue
            own = np.flatnonzero(length[some] == n)
            context, is_row = (np.cumsum(opens) - 1)[own], word[some][own] != 0
            backoff = np.ones(np.count_nonzero(opens))
            backoff[context[~is_row]] = numbers[some][own[~is_row]]
            starts = np.append(0, np.cumsum(np.bincount(context[is_row], minlength=len(backoff))))
            rows, contexts = own[is_row], keys[some][opens, :n] - np.uint32(1)
            words = word[some][rows] - np.uint32(1)
            yield Contexts(contexts, starts, words, numbers[some][rows], backoff)
