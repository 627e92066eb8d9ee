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

_ROUNDING = 1e-15


class _Inbox:
    """The products sent to one partition, looked up by ascending contexts."""

    def __init__(self, levels: Levels, partition: int, length: int, runs: Sequence[Path]) -> None:
        table = levels.table
        self._layout = Layout(length, table.layout.ids)
        self._chunks = merged(
            [runs], self._layout, table.spans[partition], 4 * table.budget.block_rows
        )
        self._chunk = next(self._chunks, None)

    def multiply(self, contexts: Array, values: Floats) -> Floats:
        """Multiply a value for each context by its product, in place."""
        done = 0
        if self._chunk is None:
            return values
        keys = np.empty((len(contexts), self._layout.width), np.uint64)
        self._layout.pack(list(contexts.T), keys)
        while self._chunk is not None and done < len(keys):
            asked, used = _join(keys[done:], self._chunk, values[done:])
            done += asked
            self._chunk = (
                self._chunk[used:] if used < len(self._chunk) else next(self._chunks, None)
            )
        return values


@dataclass(frozen=True)
class ContextFactors:
    """What turns C(h)/N into one fit's P(h)."""

    #: ``None`` if all factors are 1, as they are without smoothing.
    first_word: Path | None
    runs: Sequence[Path]

    @property
    def vectors(self) -> list[tuple[Path, str]]:
        return [(self.first_word, "factor")] if self.first_word else []


class ContextProbabilities:
    """Gives P(h) for the top level of one partition, block after block."""

    def __init__(self, levels: Levels, partition: int, factors: ContextFactors) -> None:
        self._tokens = levels.tokens
        self._first_word = [ArrayFile(path).shared(name) for path, name in factors.vectors]
        self._inbox = _Inbox(levels, partition, levels.order - 1, factors.runs)

    def of(self, estimate: Estimate) -> Floats:
        contexts = estimate.block.contexts
        probability = estimate.grouped.tokens / self._tokens
        for factor in self._first_word:
            probability *= pick(factor, np.ascontiguousarray(contexts[:, -1]))
        return self._inbox.multiply(contexts, probability)


def _first_word_factor(levels: Levels, fit: Fit, stem: Path) -> str | None:
    count, factor = levels.word_totals("count"), ArrayFile(fit.unigrams)["top"]
    factor *= levels.tokens
    np.divide(factor, count, out=factor, where=count > 0)
    factor[count == 0] = 1
    if factor.max() - 1 < _ROUNDING and 1 - factor.min() < _ROUNDING:
        return None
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
            codec=None,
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
                product *= inbox.multiply(block.contexts, np.ones(len(block.contexts)))[
                    grouped.context
                ]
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
        sent = job.run(
            "Weighing contexts",
            f"{name}-round{length}",
            tasks,
            weights=levels.work(length),
            at_once=at_once,
            shared=[vector for fit in fits for vector in fit.vectors],
        )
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
    firsts = [
        job.step(f"{name}-first{i}", partial(_first_word_factor, levels, fit))
        for i, fit in enumerate(fits)
    ]
    return [
        ContextFactors(first and job.folder / first, runs)
        for first, runs in zip(firsts, received, strict=True)
    ]


@kernel
def _join(keys: Array, rows: Array, values: Floats) -> tuple[int, int]:
    """Multiply by the values of the rows that have these keys, until either side runs out."""
    i = j = 0
    while i < len(keys) and j < len(rows):
        word = 0
        while word < keys.shape[1] and keys[i, word] == rows[j, word]:
            word += 1
        if word == keys.shape[1]:
            values[i] *= np.uint64(rows[j, word]).view(np.float64)
            i, j = i + 1, j + 1
        elif keys[i, word] < rows[j, word]:
            i += 1
        else:
            j += 1
    return i, j
