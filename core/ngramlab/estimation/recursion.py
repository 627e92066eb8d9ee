"""The recursion that all smoothers share: P(w|h) = own(hw) + backoff(h) P(w|h').

``fit`` estimates the unigrams, and ``sweep`` all the longer n-grams of a partition. With
Witten-Bell smoothing, this is the paper's equations A7 to A9.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramlab.estimation.blocks import Block
from ngramlab.estimation.grouped_block import GroupedBlock, Lower
from ngramlab.estimation.levels import Levels, unigram_block
from ngramlab.estimation.pruning import Pruning
from ngramlab.estimation.smoothing import Estimator
from ngramlab.lazy import Floats
from ngramlab.plugin.smoother import Smoother
from ngramlab.runtime.arrays import ArrayFile, ArrayWriter, task_file
from ngramlab.runtime.tasks import Job

_NONE = np.empty(0)


@dataclass(frozen=True)
class Fit:
    """A smoother with its estimated unigrams, on which a sweep builds the longer n-grams."""

    estimator: Estimator
    #: A file with two probabilities for each id, which differ for some smoothers: ``inner`` is what
    #: bigrams back off to, and ``top`` is that of a unigram model.
    unigrams: Path
    #: The smoother's warnings about ``top``. All its others are in ``splitter.warnings``.
    top_warnings: list[str]

    def unigram_model(self) -> Floats:
        """Return each id's probability under the smoother fitted as a model of order 1."""
        return ArrayFile(self.unigrams)["top"]

    @property
    def vectors(self) -> list[tuple[Path, str]]:
        """The file and name of each array over all ids that a sweep reads. Threads share them."""
        is_read = self.estimator.smoother.backs_off and self.estimator.levels.order > 1
        return [(self.unigrams, "inner")] if is_read else []


class Estimate(NamedTuple):
    """An estimated block: for each fit in turn, its rows' probabilities and contexts' back-offs."""

    block: Block
    grouped: GroupedBlock
    probabilities: list[Floats]
    backoffs: list[Floats]


class _FittedUnigrams(NamedTuple):
    """The result of estimating the unigrams."""

    file: str
    top_warnings: list[str]
    inner_warnings: list[str]


def fit(
    job: Job,
    name: str,
    levels: Levels,
    smoother: Smoother,
    *,
    reserve_unknown: bool | None = None,
    without: int | None = None,
    pruning: Pruning | None = None,
) -> Fit:
    """Estimate the unigrams. Ids that were not seen get what an unknown word would.

    ``reserve_unknown`` adds an outcome for unknown words; by default the smoother decides that.
    ``without`` is one of the table's ``folds`` to leave out. The words that only it has still count
    among the outcomes.
    """
    reserves = smoother.reserves_unknown if reserve_unknown is None else reserve_unknown
    estimator = Estimator(smoother, levels, levels.types + reserves, without, pruning)
    fitted = _FittedUnigrams(*job.step(name, partial(_estimate_unigrams, estimator)))
    estimator.warnings.update(fitted.inner_warnings)
    return Fit(estimator, job.folder / fitted.file, fitted.top_warnings)


def _estimate_unigrams(estimator: Estimator, prefix: Path) -> _FittedUnigrams:
    levels, without, outcomes = estimator.levels, estimator.without, estimator.vocabulary_size
    count = levels.word_totals("count", without)
    seen, ids = count > 0, len(count)
    count = count[seen]
    grouped = GroupedBlock(unigram_block(count, levels.word_totals("continuation", without)[seen]))
    uniform = np.broadcast_to(1 / outcomes, len(count))
    warnings: dict[str, set[str]] = {"top": set(), "inner": set()}
    roles = ["inner"] if levels.order > 1 else []
    if without is None or levels.order == 1:
        roles.insert(0, "top")
    with ArrayWriter(task_file(prefix, "unigrams")) as writer:
        for role in roles:
            own = replace(estimator, warnings=warnings[role])
            probability, backoff = own.apply(grouped, uniform, is_top=role == "top")
            by_id = np.full(ids, backoff[0] / outcomes)
            by_id[seen] = probability
            if estimator.pruning:
                by_id = estimator.pruning.unigrams(by_id, seen, outcomes)
            writer[role] = by_id
            del probability, by_id
    return _FittedUnigrams(writer.path.name, sorted(warnings["top"]), sorted(warnings["inner"]))


def sweep(
    levels: Levels, fits: Sequence[Fit], partition: int, only_top: int | None = None
) -> Iterator[Estimate]:
    """Estimate a partition from its bigrams up, each block before those that back off to it.

    The blocks of any one length come in order of their contexts. With ``only_top``, that length
    is the top level and the only one yielded.
    """
    top = only_top or levels.order
    # A smoother that does not back off has no use for the levels below the top.
    uses_lower = [fit.estimator.smoother.backs_off or not only_top for fit in fits]
    unigrams = [
        ArrayFile(fit.unigrams).shared("inner") if used else _NONE
        for fit, used in zip(fits, uses_lower, strict=True)
    ]
    longer = {n: _BlockQueue(levels.blocks(partition, n)) for n in range(3, top + 1)}
    rows_done = dict.fromkeys(range(2, top + 1), 0)

    def descend(block: Block, lowers: list[Lower]) -> Iterator[Estimate]:
        grouped, is_top = GroupedBlock(block), block.length == top
        results = [
            fit.estimator.estimate(grouped, lower, is_top) if is_top or used else (_NONE, _NONE)
            for fit, lower, used in zip(fits, lowers, uses_lower, strict=True)
        ]
        estimate = Estimate(block, grouped, [p for p, _ in results], [b for _, b in results])
        if is_top or not only_top:
            yield estimate
        if not is_top:
            first = rows_done[block.length]
            rows_done[block.length] += len(block.word)
            for child in longer[block.length + 1].linked_below(rows_done[block.length]):
                assert child.link is not None
                yield from descend(
                    child, [Lower(p, child.link, first) for p in estimate.probabilities]
                )

    for bigrams in levels.blocks(partition, 2):
        yield from descend(bigrams, [Lower(unigram, bigrams.word, 0) for unigram in unigrams])


class _BlockQueue:
    """The blocks of one level, handed out in portions that back off to one block of the next."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks = blocks
        self._next = next(blocks, None)

    def linked_below(self, row: int) -> Iterator[Block]:
        """Yield the remaining n-grams whose ``link`` is below ``row``."""
        while (block := self._next) is not None:
            assert block.link is not None
            if block.link[-1] < row:
                self._next = next(self._blocks, None)
                yield block
                continue
            inside = int(np.count_nonzero(block.link[block.starts[:-1]] < row))
            self._next = block.part(inside, len(block.contexts))
            if inside:
                yield block.part(0, inside)
            return
