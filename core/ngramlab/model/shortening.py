"""Derives the n-grams that are one word shorter from a stream of blocks."""

from dataclasses import replace

import numpy as np

from ngramlab.compiled import AHEAD, kernel, mask_if, prefetch, with_room
from ngramlab.corpus.markers import START_ID
from ngramlab.lazy import Array, Floats
from ngramlab.model.blocks import Block
from ngramlab.model.table import Table


class Shortener:
    """Sums blocks over their first word. It holds one unfinished context and a block at most.

    So the partition of a word as common as the comma need never be in memory at once.
    """

    def __init__(self, length: int, table: Table) -> None:
        self._block_rows = table.budget.block_rows
        #: For each word, the number of rows up to and including its latest one.
        self._slots = np.zeros(
            table.layout.ids, np.uint32 if table.rows * table.order < 2**32 else np.int64
        )
        self._contexts = np.empty((0, length - 1), np.uint32)
        self._starts = np.zeros(1, np.int64)
        self._word, self._sums = np.empty(0, np.uint32), np.empty((0, 2))
        self._held_contexts = self._held_rows = self._given_rows = 0

    def absorb(self, block: Block) -> Block:
        """Add a block of longer n-grams, and return it with its ``link``."""
        if self._held_rows + len(block.word) > len(self._word):
            self._keep_from(0, 2 * (self._held_rows + len(block.word)))
        link = np.empty(len(block.word), self._slots.dtype)
        self._held_contexts, self._held_rows = _absorb(
            *(block.contexts, block.starts, block.word, block.count, link, self._slots),
            *(self._contexts, self._starts, self._word, self._sums),
            *(self._held_contexts, self._held_rows, self._given_rows),
        )
        return replace(block, link=link)

    def take(self, *, is_last: bool = False) -> Block | None:
        """Hand over the finished contexts, once they make a block."""
        done = self._held_contexts - (not is_last)
        if done < 1 or (not is_last and self._starts[done] < self._block_rows):
            return None
        contexts, starts = self._contexts[:done], self._starts[: done + 1]
        word, (count, continuation) = self._word[: starts[-1]], self._sums[: starts[-1]].T.copy()
        # Nothing but START precedes START, so Kneser-Ney keeps the plain count there.
        if (opens := contexts[:, -1] == START_ID).any():
            np.copyto(continuation, count, where=np.repeat(opens, np.diff(starts)))
        self._keep_from(done, self._held_rows - len(word) + 3 * self._block_rows)
        return Block(contexts, starts, word, count, continuation)

    def _keep_from(self, context: int, capacity: int) -> None:
        first = int(self._starts[context])
        self._contexts = with_room(self._contexts[context : self._held_contexts], capacity)
        self._starts = with_room(
            self._starts[context : self._held_contexts + 1] - first, capacity + 1
        )
        self._word = with_room(self._word[first : self._held_rows], capacity)
        self._sums = with_room(self._sums[first : self._held_rows], capacity)
        self._held_contexts -= context
        self._held_rows -= first
        self._given_rows += first


@kernel
def _absorb(
    contexts: Array,
    starts: Array,
    word: Array,
    count: Floats,
    link: Array,
    slots: Array,
    short_contexts: Array,
    short_starts: Array,
    short_word: Array,
    sums: Floats,
    held_contexts: int,
    held_rows: int,
    given_rows: int,
) -> tuple[int, int]:
    """Add each row to that of its suffix: its count, and 1 for having been seen."""
    rows, given, one, c = np.uint64(held_rows), np.uint64(given_rows), np.uint64(1), 0
    last = np.uint64(len(word) - 1)
    while c < len(contexts):
        stop = c
        while stop < len(contexts) and held_contexts > 0:
            same = True
            for j in range(short_contexts.shape[1]):
                same &= contexts[stop, j] == short_contexts[held_contexts - 1, j]
            if not same:
                break
            stop += 1
        if stop == c:
            for j in range(short_contexts.shape[1]):
                short_contexts[held_contexts, j] = contexts[c, j]
            short_starts[held_contexts] = rows
            held_contexts += 1
            continue
        first = np.uint64(short_starts[held_contexts - 1]) + given
        for i in range(np.uint64(starts[c]), np.uint64(starts[stop])):
            prefetch(slots, np.int64(word[min(i + np.uint64(AHEAD), last)]))
            # The next free row is made ready each time, which spares a branch.
            short_word[rows], sums[rows, 0], sums[rows, 1] = word[i], 0.0, 0.0
            latest = np.uint64(slots[word[i]])
            is_new = mask_if(latest <= first)
            rows -= is_new
            latest ^= (latest ^ (rows + given)) & is_new
            slots[word[i]], link[i] = latest, latest - one
            row = latest - one - given
            sums[row, 0] += count[i]
            sums[row, 1] += count[i] > 0
        c = stop
    short_starts[held_contexts] = rows
    return held_contexts, int(np.int64(rows))
