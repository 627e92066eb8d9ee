"""A block in the form in which smoothers are applied to it: by context, with its totals."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ngramlab.estimation.arithmetic import pick
from ngramlab.estimation.blocks import Block
from ngramlab.estimation.pruning import Pruning
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.native.compiling import kernel


class GroupedBlock:
    """A block with each row's context and each context's totals, found once for all smoothers."""

    def __init__(self, block: Block) -> None:
        self.block = block
        # Zeros that are never written take no memory, and the unigrams may be 100 million.
        self.context = np.zeros(len(block.count), np.intp)
        self.tokens = np.empty(len(block.contexts))
        self._has_unseen = _group(block.starts, block.count, self.context, self.tokens)
        self._kept: tuple[Pruning, Bools] | None = None

    @cached_property
    def types(self) -> Floats:
        return np.diff(self.block.starts).astype(np.float64)

    @cached_property
    def several_starts(self) -> Bools:
        return self.block.has_several_starts()

    def kept(self, pruning: Pruning) -> Bools:
        """Tell which rows a pruned model keeps."""
        if self._kept is None or self._kept[0] is not pruning:
            self._kept = pruning, pruning.kept(self.block, self.context)
        return self._kept[1]

    def shown(self, single_start: bool) -> tuple[Bools, Bools] | None:
        """Return which contexts and which rows a smoother sees, or ``None`` if it sees all."""
        contexts = self.tokens > 0
        if single_start:
            contexts &= ~self.several_starts
        if not self._has_unseen and contexts.all():
            return None
        return contexts, contexts[self.context] & (self.block.count > 0)

    def only(self, contexts: Bools, rows: Bools) -> "GroupedBlock":
        """Return the chosen contexts with the chosen rows."""
        block = self.block
        left_out = np.bincount(self.context[~rows], minlength=len(contexts))
        starts = np.append(0, np.cumsum((np.diff(block.starts) - left_out)[contexts]))
        chosen = block.contexts.compress(contexts, axis=0)  # Much faster than indexing a matrix.
        continuation = None if block.continuation is None else block.continuation[rows]
        return GroupedBlock(
            Block(chosen, starts, block.word[rows], block.count[rows], continuation)
        )


class Lower(NamedTuple):
    """The lower-order probabilities P(w|h') of a block's rows: ``probability[links - first]``."""

    #: Empty if the smoother does not back off, and the lower levels were skipped.
    probability: Floats
    links: Array
    first: int

    def of_rows(self) -> Floats:
        if not len(self.probability):
            return np.zeros(len(self.links))
        return pick(self.probability, self.links, self.first)


@dataclass(frozen=True)
class Seen:
    """The columns of a ``Level``: rows that were seen, in contexts that the smoother is shown."""

    count: Floats
    continuation: Floats | None
    context: Array
    lower: Floats
    tokens: Floats
    types: Floats

    @classmethod
    def of(cls, grouped: GroupedBlock, lower: Floats) -> "Seen":
        count, continuation = grouped.block.count, grouped.block.continuation
        return cls(count, continuation, grouped.context, lower, grouped.tokens, grouped.types)


@kernel
def _group(starts: Array, count: Floats, context: Array, tokens: Floats) -> bool:
    """Find each row's ``context`` and each context's ``tokens``; tell whether some count is 0.

    ``context`` must hold zeros. There is one loop over all the rows, as most contexts are too short
    for a loop of their own to pay.
    """
    for c in range(1, len(tokens)):
        context[np.uint64(starts[c])] = 1
    c, total, has_unseen = 0, 0, False
    for i in range(len(count)):
        is_first = context[i]
        c += is_first
        total = (total & (is_first - 1)) + np.int64(count[i])
        tokens[np.uint64(c)] = total
        has_unseen |= count[i] == 0
        if len(tokens) > 1:
            context[i] = c
    return has_unseen
