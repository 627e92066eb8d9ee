"""The first sweep: derives every shorter level of a table, and gathers what is global."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.errors import InputError
from ngramlab.interfaces.smoother import MAX_TALLIED_COUNT
from ngramlab.lazy import Array, Floats
from ngramlab.model.blocks import Block, Spool, spooled
from ngramlab.model.shortening import Shortener
from ngramlab.model.table import Table
from ngramlab.spec.model import FREQUENT
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, beside
from ngramlab.storage.tally import Tally, total
from ngramlab.storage.tasks import Job

#: Spooling the top level saves merging it again, but takes four times the disk of its runs.
SPOOLED_TOP_BLOCKS = 2048
_BINS = FREQUENT + 2
#: The memory that a row of the largest context takes on its way through a sweep.
_BYTES_PER_ROW = 130


@dataclass(frozen=True)
class Levels:
    """A table with all its levels."""

    table: Table
    folder: Path
    #: N and K, both with END.
    tokens: int
    types: int
    #: How many n-grams have each count, by length, plain or continuation count, and whether
    #: their context has several STARTs.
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
        """Those that have anything to estimate. Unigrams belong to none."""
        return range(len(self.table.spans) if self.order > 1 else 0)

    def work(self, top: int) -> list[int]:
        """Return the rows that a sweep up to this length goes through in each partition."""
        return [int(self.partition_rows[i, : top + 1].sum()) for i in self.partitions]

    def word_totals(self, name: str) -> Floats:
        """Return ``count``, ``continuation`` or ``asked`` for every id."""
        return ArrayFile(self.folder / "totals.words")[name]

    def counts_of_counts(self, length: int, *, continuation: bool, single_start: bool) -> Floats:
        kinds = self.histograms[length, int(continuation), : 1 if single_start else 2]
        tallied: Floats = kinds.sum(axis=0)[: MAX_TALLIED_COUNT + 1]
        tallied[0] = 0
        return tallied

    def ngram_types(self, more_than: int = 0) -> int:
        return int(self.histograms[self.order, 0, :, more_than + 1 :].sum())

    def sweep_bytes(self, vectors: int) -> int:
        """Return what one task holds, with this many float64 vectors of its own."""
        return self.table.layout.ids * (8 + 8 * vectors) + _BYTES_PER_ROW * self.largest_block

    def blocks(self, partition: int, length: int) -> Iterator[Block]:
        table = self.table
        if length < self.order or _spools_top(table):
            return spooled(beside(self.folder / f"gather-{partition}", length))
        top = table.blocks(table.spans[partition])
        return _linked(top, table) if length > 2 else top


def _spools_top(table: Table) -> bool:
    return table.rows <= SPOOLED_TOP_BLOCKS * table.budget.block_rows


def _linked(blocks: Iterator[Block], table: Table) -> Iterator[Block]:
    shortener = Shortener(table.order - 1, table)
    for block in blocks:
        yield shortener.absorb(block)
        shortener.take()


class _Gatherer:
    def __init__(self, table: Table, spools: dict[int, Spool]) -> None:
        self._spools = spools
        self._shorteners = {n: Shortener(n - 1, table) for n in range(table.order, 2, -1)}
        self.tally = Tally(table.layout.ids)
        self.histograms = np.zeros((table.order + 1, 2, 2, _BINS))
        self.largest_block = 0

    def add(self, block: Block | None) -> None:
        if block is None:
            return
        length = block.length
        self.largest_block = max(self.largest_block, len(block.word))
        if block.asked is not None:
            self.tally.add(block.word, {"asked": block.asked})
        if length <= 2:
            seen = np.minimum(block.count, 1)
            self.tally.add(block.word, {"count": block.count, "continuation": seen})
        else:
            block = self._shorteners[length].absorb(block)
        if length > 1:
            for kind, counts in enumerate((block.count, block.continuation)):
                if counts is not None:
                    _tally_counts(
                        block.contexts, block.starts, counts, self.histograms[length, kind]
                    )
        if length in self._spools:
            self._spools[length].add(block)
        if length > 2:
            self.add(self._shorteners[length].take())

    def finish(self) -> None:
        for shortener in self._shorteners.values():
            self.add(shortener.take(is_last=True))


def _gather_partition(table: Table, partition: int, stem: Path) -> dict[str, Any]:
    with ExitStack() as stack:
        lengths = range(2, table.order + _spools_top(table))
        spools = {n: Spool(stack.enter_context(ArrayWriter(beside(stem, n)))) for n in lengths}
        gatherer = _Gatherer(table, spools)
        for block in table.blocks(table.spans[partition]):
            gatherer.add(block)
        gatherer.finish()
    return {
        "tally": gatherer.tally.save(stem),
        "histograms": gatherer.histograms.tolist(),
        "largest_block": gatherer.largest_block,
    }


def _add_up(table: Table, tallies: list[Path], stem: Path) -> dict[str, Any]:
    histograms = np.zeros((2, 2, _BINS))
    with ArrayWriter(beside(stem, "words")) as writer:
        if table.asked:
            writer["asked"] = total(tallies, "asked", table.layout.ids)
        for kind, name in ((1, "continuation"), (0, "count")):
            writer[name] = counts = total(tallies, name, table.layout.ids)
            one_context = np.empty((1, 0), np.uint32), np.array([0, len(counts)])
            _tally_counts(*one_context, counts, histograms[kind])
    tokens, types = int(counts.sum()), int(np.count_nonzero(counts))
    if tokens == counts[END_ID]:
        cause = f"no {table.order}-gram of words occurs {table.min_count:,} times or more"
        raise InputError(cause, fix="lower `min_count`, or use a larger corpus.")
    if tokens >= 2**53:
        raise InputError(f"the counts add up to {tokens:,}, beyond the limit of 2^53")
    return {"tokens": tokens, "types": types, "histograms": histograms.tolist()}


def gather(job: Job, table: Table) -> Levels:
    ids = table.layout.ids
    tasks = [partial(_gather_partition, table, i) for i in range(len(table.spans))]
    at_once = job.budget.at_once(ids * (8 * table.order + 8))
    parts = job.run("Summing counts", "gather", tasks, at_once=at_once)
    totals = job.step("totals", partial(_add_up, table, job.paths([p["tally"] for p in parts])))
    job.remove("gather-*.tally")
    by_partition = np.array([part["histograms"] for part in parts])
    histograms, rows = by_partition.sum(axis=0), by_partition[:, :, 0].sum(axis=(2, 3))
    histograms[1] = totals["histograms"]
    largest = max(part["largest_block"] for part in parts)
    return Levels(table, job.folder, totals["tokens"], totals["types"], histograms, largest, rows)


@kernel
def _tally_counts(contexts: Array, starts: Array, counts: Floats, histograms: Floats) -> None:
    """Tally the counts, apart for contexts that have two STARTs or more."""
    whole = np.zeros((4, _BINS), np.int64)
    for i in range(len(counts)):
        # Four tallies in turn, as most counts are 1 and one would make each step wait for the last.
        whole[i & 3, np.uint64(np.int64(min(counts[i], _BINS - 1.0)))] += 1
    for lane in range(4):
        for count in range(_BINS):
            histograms[0, count] += whole[lane, count]
    for c in range(len(contexts) if contexts.shape[1] > 1 else 0):
        if contexts[c, -2] == START_ID and contexts[c, -1] == START_ID:
            for i in range(starts[c], starts[c + 1]):
                count = int(min(counts[i], _BINS - 1.0))
                histograms[0, count] -= 1
                histograms[1, count] += 1
