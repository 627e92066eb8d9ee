"""P(h) for the paper's weighting, which needs values to cross between partitions.

    P(h) = C(h)/N * product over j of P_j(h_j | h_1..h_j-1) / ML(h_j | h_1..h_j-1)

The factor for j = 1 is a vector. Any longer ``u v`` is a row in partition u but a context in
partition v, so each level sends its running product to the next as sorted runs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.lazy import Array, Floats
from ngramlab.model.arithmetic import pick
from ngramlab.model.levels import Levels
from ngramlab.model.recursion import Estimate, Fit, sweep
from ngramlab.storage.arrays import ArrayFile, beside, save
from ngramlab.storage.keys import Layout
from ngramlab.storage.merging import merged, narrowed
from ngramlab.storage.runs import Sorter
from ngramlab.storage.tasks import Job


class _Inbox:
    """The products sent to one partition, looked up by ascending contexts. The default is 1."""

    def __init__(self, levels: Levels, partition: int, length: int, runs: Sequence[Path]) -> None:
        table = levels.table
        self._layout = Layout(length, table.layout.ids)
        self._chunks = merged(
            [runs], self._layout, table.spans[partition], 4 * table.budget.block_rows
        )
        self._chunk = next(self._chunks, None)

    def products(self, contexts: Array) -> Floats:
        found, done = np.ones(len(contexts)), 0
        if self._chunk is None:
            return found
        keys = np.empty((len(contexts), self._layout.width), np.uint64)
        self._layout.pack(list(contexts.T), keys)
        while self._chunk is not None and done < len(keys):
            asked, used = _join(keys[done:], self._chunk, found[done:].view(np.uint64))
            done += asked
            self._chunk = (
                self._chunk[used:] if used < len(self._chunk) else next(self._chunks, None)
            )
        return found


@dataclass(frozen=True)
class ContextFactors:
    """What turns C(h)/N into one fit's P(h)."""

    first_word: Path
    runs: Sequence[Path]


class ContextProbabilities:
    """Gives P(h) for the top level of one partition, block after block."""

    def __init__(self, levels: Levels, partition: int, factors: ContextFactors) -> None:
        self._tokens = levels.tokens
        self._first_word = ArrayFile(factors.first_word).shared("factor")
        self._inbox = _Inbox(levels, partition, levels.order - 1, factors.runs)

    def of(self, estimate: Estimate) -> Floats:
        contexts = estimate.block.contexts
        factor: Floats = pick(
            self._first_word, np.ascontiguousarray(contexts[:, -1])
        ) * self._inbox.products(contexts)
        return factor * estimate.grouped.tokens / self._tokens


def _first_word_factor(levels: Levels, fit: Fit, stem: Path) -> str:
    count, factor = levels.word_totals("count"), ArrayFile(fit.unigrams)["top"]
    factor *= levels.tokens
    np.divide(factor, count, out=factor, where=count > 0)
    factor[count == 0] = 1
    return save(beside(stem, "factor"), factor=factor).name


def _send(
    levels: Levels,
    fits: Sequence[Fit],
    length: int,
    received: Sequence[Sequence[Path]],
    partition: int,
    stem: Path,
) -> list[list[str]]:
    budget, layout = levels.table.budget, Layout(length, levels.table.layout.ids)
    inboxes = [_Inbox(levels, partition, length - 1, runs) for runs in received]
    # Rows come in order of their contexts, so sorting by their word alone is enough.
    outboxes = [
        Sorter(
            beside(stem, i),
            layout,
            budget,
            most_bytes=budget.merge_bytes // len(fits),
            unsorted_columns=1,
            level=None,
        )
        for i in range(len(fits))
    ]
    for block, grouped, probabilities, _ in sweep(levels, fits, partition, only_top=length):
        seen = block.count > 0
        likelihood = block.count / pick(np.maximum(grouped.tokens, 1), grouped.context)
        for probability, inbox, outbox in zip(probabilities, inboxes, outboxes, strict=True):
            product = np.divide(
                probability, likelihood, out=np.ones(len(seen)), where=seen.all() or seen
            )
            if length > 2:
                product *= inbox.products(block.contexts)[grouped.context]
            # An unsmoothed model has nothing to send.
            if (product != 1).any():
                outbox.add(
                    [
                        block.word,
                        *(np.repeat(ids, np.diff(block.starts)) for ids in block.contexts.T),
                    ],
                    product,
                )
    return [outbox.finish() for outbox in outboxes]


def context_factors(
    job: Job, name: str, levels: Levels, fits: Sequence[Fit]
) -> list[ContextFactors]:
    """Run the exchange, a round for each level between the unigrams and the top."""
    received: list[list[Path]] = [[] for _ in fits]
    ids = levels.table.layout.ids
    at_once = job.budget.at_once(levels.sweep_bytes(0), 8 * ids * len(fits))
    for length in range(2, levels.order if fits else 0):
        tasks = [partial(_send, levels, fits, length, received, i) for i in levels.partitions]
        sent = job.run("Weighing contexts", f"{name}-round{length}", tasks, at_once=at_once)
        received = [
            narrowed(
                job,
                f"{name}-round{length}-fit{i}",
                job.paths([n for part in sent for n in part[i]]),
                Layout(length, ids),
            )
            for i in range(len(fits))
        ]
        job.remove(f"{name}-round{length - 1}-*")
    return [
        ContextFactors(
            job.folder / job.step(f"{name}-first{i}", partial(_first_word_factor, levels, fit)),
            runs,
        )
        for i, (fit, runs) in enumerate(zip(fits, received, strict=True))
    ]


@kernel
def _join(keys: Array, rows: Array, found: Array) -> tuple[int, int]:
    """Copy the values of the rows that have these keys, until either side runs out."""
    i = j = 0
    while i < len(keys) and j < len(rows):
        word = 0
        while word < keys.shape[1] and keys[i, word] == rows[j, word]:
            word += 1
        if word == keys.shape[1]:
            found[i] = rows[j, word]
            i, j = i + 1, j + 1
        elif keys[i, word] < rows[j, word]:
            i += 1
        else:
            j += 1
    return i, j
