"""The recursion that all smoothers share: P(w|h) = own(hw) + backoff(h) P(w|h').

With Witten-Bell's split, this is the paper's equations A7 to A9.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramlab.interfaces.smoother import Smoother
from ngramlab.lazy import Array, Floats
from ngramlab.model.arithmetic import pick
from ngramlab.model.blocks import Block
from ngramlab.model.levels import Levels
from ngramlab.model.splitting import Grouped, Splitter
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, beside
from ngramlab.storage.tasks import Job

_NONE = np.empty(0)


@dataclass(frozen=True)
class Fit:
    """A smoother with its unigram level, on which the longer levels build."""

    splitter: Splitter
    #: Holds a probability per id: ``inner`` under longer levels, and ``top`` as a model of its own.
    unigrams: Path
    #: What the smoother said of ``top``. The rest is in the splitter's warnings.
    top_warnings: list[str]

    @property
    def vectors(self) -> list[tuple[Path, str]]:
        """What a sweep to a top level reads for every word."""
        is_read = self.splitter.smoother.backs_off and self.splitter.levels.order > 1
        return [(self.unigrams, "inner")] if is_read else []


class Estimate(NamedTuple):
    """A block with, for each fit in turn, a probability per row and a back-off per context."""

    block: Block
    grouped: Grouped
    probabilities: list[Floats]
    backoffs: list[Floats]


def fit(
    job: Job, name: str, levels: Levels, smoother: Smoother, *, reserve_unknown: bool = False
) -> Fit:
    """Estimate the unigrams. Ids that were not seen get what an unknown word would."""
    outcomes = levels.types + (reserve_unknown or smoother.reserves_unknown)
    splitter = Splitter(smoother, levels, outcomes)

    def estimate_unigrams(stem: Path) -> dict[str, list[str]]:
        count = levels.word_totals("count")
        seen, ids = count > 0, len(count)
        count, continuation = count[seen], levels.word_totals("continuation")[seen]
        only_context = np.empty((1, 0), np.uint32), np.array([0, len(count)])
        grouped = Grouped(Block(*only_context, np.empty(0, np.uint32), count, continuation))
        uniform = np.broadcast_to(1 / outcomes, len(count))
        said = {}
        with ArrayWriter(beside(stem, "unigrams")) as writer:
            for role in ("top", "inner")[: levels.order]:
                own = replace(splitter, warnings=set())
                probability, backoff = own.apply(grouped, uniform, is_top=role == "top")
                by_id = np.full(ids, backoff[0] / outcomes)
                by_id[seen] = probability
                writer[role], said[role] = by_id, sorted(own.warnings)
                del probability, by_id
        return said

    said = job.step(name, estimate_unigrams)
    splitter.warnings.update(said.get("inner", ()))
    return Fit(splitter, beside(job.folder / name, "unigrams"), said["top"])


def sweep(
    levels: Levels, fits: Sequence[Fit], partition: int, only_top: int | None = None
) -> Iterator[Estimate]:
    """Estimate a partition from its bigrams up, each block before those that back off to it.

    The blocks of any one length come in order of their contexts. With ``only_top``, that length
    is the top level and the only one yielded.
    """
    top = only_top or levels.order
    # A smoother that does not back off has no use for the levels below the top.
    deep = [fit.splitter.smoother.backs_off or not only_top for fit in fits]
    unigrams = [
        ArrayFile(fit.unigrams).shared("inner") if d else _NONE
        for fit, d in zip(fits, deep, strict=True)
    ]
    longer = {n: _Queue(levels.blocks(partition, n)) for n in range(3, top + 1)}
    rows_done = dict.fromkeys(range(2, top + 1), 0)

    def descend(block: Block, lowers: list[Floats]) -> Iterator[Estimate]:
        grouped, is_top = Grouped(block), block.length == top
        split = [
            fit.splitter.apply(grouped, lower, is_top) if is_top or is_deep else (_NONE, _NONE)
            for fit, lower, is_deep in zip(fits, lowers, deep, strict=True)
        ]
        estimate = Estimate(block, grouped, [p for p, _ in split], [b for _, b in split])
        del lowers
        if is_top or not only_top:
            yield estimate
        if not is_top:
            first = rows_done[block.length]
            rows_done[block.length] += len(block.word)
            for child in longer[block.length + 1].linked_below(rows_done[block.length]):
                assert child.link is not None
                yield from descend(
                    child, [_lower(p, child.link, first) for p in estimate.probabilities]
                )

    for bigrams in levels.blocks(partition, 2):
        yield from descend(bigrams, [_lower(unigram, bigrams.word, 0) for unigram in unigrams])


def _lower(probabilities: Floats, rows: Array, first: int) -> Floats:
    return pick(probabilities, rows, first) if len(probabilities) else np.zeros(len(rows))


class _Queue:
    """A level's blocks, cut where the blocks of the level below end."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks = blocks
        self._next = next(blocks, None)

    def linked_below(self, row: int) -> Iterator[Block]:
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
