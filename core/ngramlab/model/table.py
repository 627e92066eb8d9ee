"""The table that a model is fitted to: the sum of some folds, less its rare rows."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.counts.rows import CountedFolds, key_columns
from ngramlab.lazy import Array, Floats
from ngramlab.model.blocks import Block
from ngramlab.storage.budget import Budget
from ngramlab.storage.keys import Layout
from ngramlab.storage.merging import Span, balanced_spans, count_rows, merged, narrowed
from ngramlab.storage.runs import Sorter
from ngramlab.storage.sorting import unrolled
from ngramlab.storage.tasks import Job

_BLOCKS_PER_PARTITION = 32
_BLOCKS_WORTH_A_TASK = 1


@dataclass(frozen=True)
class Table:
    """Partitioned by the last context word, so all but the unigrams are local to a partition."""

    layout: Layout
    runs: Sequence[Path]
    #: Runs of n-grams whose probability is wanted whether or not they were seen.
    asked: Sequence[Path]
    min_count: int
    #: Whether every context is itself a row of the next lower level, as in whole texts.
    closed: bool
    rows: int
    spans: Sequence[Span]
    budget: Budget

    @classmethod
    def of(
        cls, job: Job, counts: CountedFolds, folds: int, min_count: int = 1, held_out: int = 0
    ) -> Self:
        """Take the first ``folds`` folds, of which the last ``held_out`` are only asked about."""
        layout, budget = counts.layout, job.budget
        runs = narrowed(job, "fitted", counts.runs(0, folds - held_out), layout)
        asked = narrowed(job, "held-out", counts.runs(folds - held_out, folds), layout)
        rows = count_rows([*runs, *asked])
        blocks = -(-rows // budget.block_rows)
        # Each partition keeps sums for every word, which only enough rows make up for.
        parts = min(
            blocks // _BLOCKS_PER_PARTITION, 2 * rows // layout.ids, max(16, 4 * budget.workers)
        )
        parts = max(parts, min(budget.workers, blocks // _BLOCKS_WORTH_A_TASK), 1)
        if parts > budget.workers:
            parts -= parts % budget.workers
        spans = balanced_spans(runs, layout, parts)
        return cls(
            layout, runs, asked, min_count, counts.complete and min_count == 1, rows, spans, budget
        )

    @property
    def order(self) -> int:
        return self.layout.columns

    def blocks(self, span: Span) -> Iterator[Block]:
        rows, depth = self.budget.block_rows, self.order - 1
        groups = [self.runs, self.asked] if self.asked else [self.runs]
        mask = self.layout.prefix_mask(depth)
        last_word = self.layout.prefix_mask(self.order) & ~mask
        for chunk in merged(groups, self.layout, span, 4 * rows, depth or None):
            while len(chunk):
                stop = min(rows, len(chunk))
                if depth:
                    context = (chunk[stop - 1, : len(mask)] | last_word).tolist()
                    stop = bisect_right(chunk, context, stop, key=lambda r: r[: len(mask)].tolist())
                block = self._unpack(chunk[:stop], mask)
                if len(block.word):
                    yield block
                chunk = chunk[stop:]

    def _unpack(self, rows: Array, mask: Array) -> Block:
        firsts, starts = np.empty(len(rows), np.int64), np.empty(len(rows) + 1, np.int64)
        word, values = np.empty(len(rows), np.uint32), np.empty((2, len(rows)))
        ids = self.layout.places, self.layout.mask
        kept, count = _split_rows(
            rows, mask, *ids, self.min_count, firsts, starts, word, values, unrolled(len(mask))
        )
        contexts = np.empty((count, self.order - 1), np.uint32)
        _read_contexts(rows, firsts, *ids, contexts)
        asked = values[1, :kept] if self.asked else None
        return Block(contexts, starts[: count + 1], word[:kept], values[0, :kept], asked=asked)

    def with_contexts_as_rows(self, job: Job) -> Self:
        """Give each context, and each of its beginnings, a row: with count 0 if it had none.

        A row that begins with START is padded with more of them. The others are padded with END,
        which no real context holds.
        """
        if self.closed or self.order < 3:
            return self
        tasks = [partial(_ask_for_contexts, self, span) for span in self.spans]
        names = [name for some in job.run("Listing contexts", "close", tasks) for name in some]
        asked = narrowed(job, "contexts", job.paths(names), self.layout)
        return replace(self, asked=asked, closed=True)


def _ask_for_contexts(table: Table, span: Span, stem: Path) -> list[str]:
    sorter = Sorter(
        stem, table.layout, table.budget, valued=False, most_bytes=table.budget.merge_bytes
    )
    for block in table.blocks(span):
        context = block.contexts.T[::-1]
        for length in range(2, table.order):
            words = list(context[:length, context[length - 1] != START_ID])
            padding = np.where(words[0] == START_ID, START_ID, END_ID)
            sorter.add(key_columns([padding] * (table.order - length) + words))
    return sorter.finish()


@kernel
def _split_rows(
    rows: Array,
    context_mask: Array,
    places: Array,
    id_mask: np.uint64,
    min_count: int,
    firsts: Array,
    starts: Array,
    word: Array,
    values: Floats,
    key: tuple[int, ...],
) -> tuple[int, int]:
    """Fill in the columns of a block, and in ``firsts`` a source row for each context."""
    width, shift = len(key), places[-1, 1]
    kept, contexts, above = np.uint64(0), np.uint64(0), np.uint64(0)
    for i in range(len(rows)):
        count = np.int64(rows[i, width]) * (np.int64(rows[i, width]) >= min_count)
        asked = np.int64(rows[i, width + 1]) if rows.shape[1] > width + 1 else 0
        if count == 0 and asked == 0:
            continue
        is_new = kept == 0
        for j in range(width):
            is_new |= (rows[i, j] ^ rows[above, j]) & context_mask[j] != 0
        firsts[contexts], starts[contexts] = i, kept
        contexts += np.uint64(is_new)
        word[kept] = (rows[i, width - 1] >> shift) & id_mask
        values[0, kept], values[1, kept] = count, asked
        kept, above = kept + np.uint64(1), np.uint64(i)
    starts[contexts] = kept
    return int(np.int64(kept)), int(np.int64(contexts))


@kernel
def _read_contexts(
    rows: Array, firsts: Array, places: Array, id_mask: np.uint64, contexts: Array
) -> None:
    for column in range(contexts.shape[1]):
        word, shift = places[column, 0], places[column, 1]
        for c in range(len(contexts)):
            contexts[c, column] = (rows[np.uint64(firsts[c]), word] >> shift) & id_mask
