"""The first pass over a table: derives its shorter n-grams, and totals what spans all partitions.

A level is all the n-grams of one length.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.estimation.blocks import FOLD_COLUMNS, Block, BlockWriter, FoldCounts, read_blocks
from ngramlab.estimation.shortening import Shortener
from ngramlab.estimation.table import NgramTable
from ngramlab.estimation.word_sums import WordSums, total
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.native.compiling import kernel
from ngramlab.plugin.ngram_settings import FREQUENT
from ngramlab.plugin.smoother import LARGEST_COUNT_OF_COUNTS
from ngramlab.runtime.arrays import ArrayFile, ArrayWriter, task_file
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.tasks import Job

#: The top level is written to disk, like the others, if it has at most so many blocks. That saves
#: merging it again, but takes four times the disk of its runs.
STORED_TOP_BLOCKS = 2048
#: A histogram has a bin for each count up to ``FREQUENT``, and one for all larger counts.
_BINS = FREQUENT + 2
#: The memory that a row of the largest context takes on its way through a sweep.
_BYTES_PER_ROW = 130


def stores_top_level(rows: float, budget: Budget) -> bool:
    """Tell whether a table of so many rows is small enough for its top level to be stored."""
    return rows <= STORED_TOP_BLOCKS * budget.block_rows


@dataclass(frozen=True)
class Levels:
    """A table together with all its shorter n-grams and its totals, ready to be estimated."""

    table: NgramTable
    #: For each partition, the files with the blocks of each length from 2 up.
    block_files: Sequence[Sequence[Path]]
    #: The file with the totals of each word.
    word_file: Path
    #: N and K, both with END.
    tokens: int
    types: int
    #: How many n-grams have each count. The axes are: the whole table, and then the table without
    #: each of its ``folds``; the length; plain or continuation count; whether the context has
    #: several STARTs; and the count.
    histograms: Floats
    #: The rows of the largest block, which a context with many followers may make large.
    largest_block: int
    #: The n-grams in each partition, by length.
    partition_rows: Floats

    @property
    def order(self) -> int:
        return self.table.order

    @property
    def partitions(self) -> range:
        """The partitions that have anything to estimate. Unigrams belong to none."""
        return range(len(self.table.spans) if self.order > 1 else 0)

    def work(self, top: int) -> list[int]:
        """Return, for each partition, the number of its n-grams of up to ``top`` words."""
        return [int(self.partition_rows[i, : top + 1].sum()) for i in self.partitions]

    def word_totals(
        self, name: Literal["count", "continuation", "held_out"], without: int | None = None
    ) -> Floats:
        """Return a total for every word id, optionally without one of the table's ``folds``."""
        totals = ArrayFile(self.word_file)[name]
        if without is not None:
            fold = self.fold_words(without)
            totals[fold.rows] -= getattr(fold, name)
        return totals

    def fold_words(self, fold: int) -> FoldCounts:
        """Return what one of the table's ``folds`` adds to the word totals. Its rows are ids."""
        file = ArrayFile(self.word_file)
        return FoldCounts(*(file[f"{fold}.{name}"] for name in FOLD_COLUMNS))

    def counts_of_counts(
        self, length: int, *, continuation: bool, single_start: bool, without: int | None = None
    ) -> Floats:
        """Return how many n-grams of a length have each small count, as smoothers are told it."""
        histograms = self.histograms[0 if without is None else 1 + without]
        kinds = histograms[length, int(continuation), : 1 if single_start else 2]
        times: Floats = kinds.sum(axis=0)[: LARGEST_COUNT_OF_COUNTS + 1]
        times[0] = 0
        return times

    def ngram_types(self, more_than: int = 0) -> int:
        """Count the table's distinct n-grams that occur more than so many times."""
        return int(self.histograms[0, self.order, 0, :, more_than + 1 :].sum())

    def sweep_bytes(self, vectors: int) -> int:
        """Return the memory of a task that sweeps a partition and keeps so many sums per word."""
        return self.table.layout.ids * (8 + 8 * vectors) + _BYTES_PER_ROW * self.largest_block

    def blocks(self, partition: int, length: int) -> Iterator[Block]:
        """Yield a partition's n-grams of one length, from 2 up to the order."""
        if length - 2 < len(files := self.block_files[partition]):
            return read_blocks(files[length - 2])
        top = self.table.blocks(self.table.spans[partition])
        return _with_links(top, self.table) if length > 2 else top


def _with_links(blocks: Iterator[Block], table: NgramTable) -> Iterator[Block]:
    """Find the links of the top level again, by deriving the next level and discarding it."""
    shortener = Shortener(table.order - 1, replace(table, folds=()))
    for block in blocks:
        yield shortener.absorb(block)
        shortener.take()


def derive_levels(job: Job, table: NgramTable, name: str = "gather") -> Levels:
    """Make a table's levels. ``name`` begins the names of their tasks and files."""
    ids = table.layout.ids
    tasks = [partial(_gather_partition, table, span) for span in range(len(table.spans))]
    at_once = job.budget.at_once(ids * (8 * table.order + 8 + 16 * len(table.folds)))
    parts = [_Gathered(*part) for part in job.run("Summing counts", name, tasks, at_once=at_once)]
    sums = job.paths([part.word_sums for part in parts])
    totals = _Totals(*job.step(f"{name}-totals", partial(_total_words, table, sums)))
    for path in sums:
        job.remove(path.name)
    by_partition = np.array([part.histograms for part in parts])
    histograms = by_partition.sum(axis=0)
    histograms[:, 1] = totals.histograms
    histograms[1:] += histograms[0]
    return Levels(
        table,
        block_files=[job.paths(part.block_files) for part in parts],
        word_file=job.folder / totals.word_file,
        tokens=totals.tokens,
        types=totals.types,
        histograms=histograms,
        largest_block=max(part.largest_block for part in parts),
        partition_rows=by_partition[:, 0, :, 0].sum(axis=(2, 3)),
    )


class _Gathered(NamedTuple):
    """The result of the first pass over one partition."""

    block_files: list[str]
    word_sums: str
    #: As in ``Levels``, but for each fold only the change that leaving it out makes.
    histograms: list[object]
    largest_block: int


class _Totals(NamedTuple):
    """The result of adding up the partitions' word sums."""

    word_file: str
    tokens: int
    types: int
    #: Those of the unigrams, otherwise as in ``_Gathered``.
    histograms: list[object]


class _Gatherer:
    """Takes a partition's blocks, and passes each through all the lower levels."""

    def __init__(self, table: NgramTable, writers: dict[int, BlockWriter]) -> None:
        self._writers = writers
        self._shorteners = {n: Shortener(n - 1, table) for n in range(table.order, 2, -1)}
        self.word_sums = WordSums(table.layout.ids)
        self.histograms = np.zeros((1 + len(table.folds), table.order + 1, 2, 2, _BINS))
        self.largest_block = 0

    def add(self, block: Block | None) -> None:
        if block is None:
            return
        length = block.length
        self.largest_block = max(self.largest_block, len(block.word))
        if block.held_out is not None:
            self.word_sums.add(block.word, {"held_out": block.held_out})
        if length <= 2:
            self._add_to_unigrams(block)
        else:
            block = self._shorteners[length].absorb(block)
        if length > 1:
            _add_to_histograms(block, self.histograms[:, length])
        if length in self._writers:
            self._writers[length].add(block)
        if length > 2:
            self.add(self._shorteners[length].take())

    def finish(self) -> None:
        for shortener in self._shorteners.values():
            self.add(shortener.take(is_last=True))

    def _add_to_unigrams(self, block: Block) -> None:
        seen = np.minimum(block.count, 1)
        self.word_sums.add(block.word, {"count": block.count, "continuation": seen})
        for number, fold in enumerate(block.folds):
            in_no_other = fold.count == block.count.take(fold.rows)
            sums = {f"{number}.count": fold.count, f"{number}.continuation": in_no_other}
            self.word_sums.add(block.word.take(fold.rows), sums)


def _gather_partition(table: NgramTable, partition: int, prefix: Path) -> _Gathered:
    stores_top = stores_top_level(table.rows, table.budget)
    files = {length: task_file(prefix, length) for length in range(2, table.order + stores_top)}
    with ExitStack() as stack:
        writers = {n: BlockWriter(stack.enter_context(ArrayWriter(files[n]))) for n in files}
        gatherer = _Gatherer(table, writers)
        for block in table.blocks(table.spans[partition]):
            gatherer.add(block)
        gatherer.finish()
    return _Gathered(
        [file.name for file in files.values()],
        gatherer.word_sums.save(prefix),
        gatherer.histograms.tolist(),
        gatherer.largest_block,
    )


def _total_words(table: NgramTable, word_sums: list[Path], prefix: Path) -> _Totals:
    """Add up the partitions' sums for each word, and check that a model can be fitted."""
    summed = partial(total, word_sums, ids=table.layout.ids)
    count, continuation = summed("count"), summed("continuation")
    tokens, types = int(count.sum()), int(np.count_nonzero(count))
    if tokens == count[END_ID]:
        cause = f"no {table.order}-gram of words occurs {table.min_count:,} times or more"
        raise InputError(
            cause, fix=Advice("lower {}, or use a larger corpus.", Setting("min_count"))
        )
    if tokens >= 2**53:
        raise InputError(f"the counts add up to {tokens:,}, beyond the limit of 2^53")
    folds = []
    with ArrayWriter(task_file(prefix, "words")) as writer:
        writer["count"], writer["continuation"] = count, continuation
        if table.held_out:
            writer["held_out"] = summed("held_out")
        for number in range(len(table.folds)):
            in_fold = summed(f"{number}.count")
            ids = np.flatnonzero(in_fold).astype(np.uint32)
            folds.append(FoldCounts(ids, in_fold[ids], summed(f"{number}.continuation")[ids]))
            for name in FOLD_COLUMNS:
                writer[f"{number}.{name}"] = getattr(folds[-1], name)
    histograms = np.zeros((1 + len(folds), 2, 2, _BINS))
    _add_to_histograms(replace(unigram_block(count, continuation), folds=folds), histograms)
    return _Totals(writer.path.name, tokens, types, histograms.tolist())


def unigram_block(count: Floats, continuation: Floats) -> Block:
    """Return a block whose one context is empty. Its ``word`` column is left out."""
    starts = np.array([0, len(count)])
    return Block(np.empty((1, 0), np.uint32), starts, np.empty(0, np.uint32), count, continuation)


def _add_to_histograms(block: Block, histograms: Floats) -> None:
    """Enter a block in the histograms of its length: first whole, then each fold's change."""
    several_starts = block.for_each_row(block.has_several_starts()) if block.folds else None
    for kind, name in enumerate(("count", "continuation")):
        if (counts := getattr(block, name)) is not None:
            _histogram(block.contexts, block.starts, counts, histograms[0, kind])
            for fold, change in zip(block.folds, histograms[1:, kind], strict=True):
                assert several_starts is not None
                _histogram_change(counts, several_starts, fold.rows, getattr(fold, name), change)


@kernel
def _histogram(contexts: Array, starts: Array, counts: Floats, histograms: Floats) -> None:
    """Add 1 to the bin of each count: in ``histograms[1]`` after several STARTs, else in [0]."""
    lanes = np.zeros((4, _BINS), np.int64)
    for i in range(len(counts)):
        # Most counts are 1, so with a single histogram each step would wait for the one before.
        lanes[i & 3, np.uint64(np.int64(min(counts[i], _BINS - 1.0)))] += 1
    for lane in range(4):
        for count in range(_BINS):
            histograms[0, count] += lanes[lane, count]
    for c in range(len(contexts) if contexts.shape[1] > 1 else 0):
        if contexts[c, -2] == START_ID and contexts[c, -1] == START_ID:
            for i in range(starts[c], starts[c + 1]):
                count = int(min(counts[i], _BINS - 1.0))
                histograms[0, count] -= 1
                histograms[1, count] += 1


@kernel
def _histogram_change(
    counts: Floats, several_starts: Bools, rows: Array, removed: Floats, histograms: Floats
) -> None:
    """Move each of the rows from the bin of its count to that of its count less ``removed``."""
    for i in range(len(rows)):
        count, kind = counts[rows[i]], np.uint64(several_starts[rows[i]])
        histograms[kind, np.uint64(np.int64(min(count, _BINS - 1.0)))] -= 1
        histograms[kind, np.uint64(np.int64(min(count - removed[i], _BINS - 1.0)))] += 1
