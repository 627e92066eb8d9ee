"""Presents a block to a smoother as a ``Level``, and checks and combines its answer."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ngramlab.compiled import kernel, read_only
from ngramlab.corpus.markers import START_ID
from ngramlab.interfaces.smoother import Level, Smoother
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.model.blocks import Block
from ngramlab.model.levels import Levels

_TOLERANCE = 1e-6


class Grouped:
    """A block with each row's context and each context's totals, which all smoothers share."""

    def __init__(self, block: Block) -> None:
        self.block = block
        # Zeros that are never written take no memory, and the unigrams may be 100 million.
        self.context = np.zeros(len(block.count), np.intp)
        self.tokens = np.empty(len(block.contexts))
        self._has_unseen = _group(block.starts, block.count, self.context, self.tokens)

    @cached_property
    def types(self) -> Floats:
        return np.diff(self.block.starts).astype(np.float64)

    def shown(self, single_start: bool) -> tuple[Bools, Bools] | None:
        """Return the contexts and rows that a smoother sees, or ``None`` for all."""
        contexts = self.tokens > 0
        if single_start and self.block.length > 2:
            contexts &= (self.block.contexts[:, -2] != START_ID) | (
                self.block.contexts[:, -1] != START_ID
            )
        if not self._has_unseen and contexts.all():
            return None
        return contexts, contexts[self.context] & (self.block.count > 0)

    def only(self, contexts: Bools, rows: Bools) -> "Grouped":
        block = self.block
        starts = np.append(
            0, np.cumsum(np.bincount(self.context[rows], minlength=len(contexts))[contexts])
        )
        continuation = None if block.continuation is None else block.continuation[rows]
        return Grouped(
            Block(
                block.contexts[contexts], starts, block.word[rows], block.count[rows], continuation
            )
        )


@dataclass(frozen=True)
class Splitter:
    smoother: Smoother
    levels: Levels
    vocabulary_size: int
    warnings: set[str] = field(default_factory=set)

    def apply(self, grouped: Grouped, lower: Floats, is_top: bool) -> tuple[Floats, Floats]:
        """Return a probability per row and a back-off per context.

        What the smoother is not shown backs off: unseen rows by their context's weight, and unseen
        contexts entirely.
        """
        if (shown := grouped.shown(self.smoother.single_start)) is None:
            return self._split(grouped, lower, is_top)
        contexts, rows = shown
        backoff = np.ones(len(contexts))
        if not contexts.any():
            return lower, backoff
        seen, backoff[contexts] = self._split(grouped.only(contexts, rows), lower[rows], is_top)
        probability = backoff[grouped.context] * lower
        probability[rows] = seen
        return probability, backoff

    def _split(self, grouped: Grouped, lower: Floats, is_top: bool) -> tuple[Floats, Floats]:
        block, smoother = grouped.block, self.smoother
        plain, adjusted = (
            self.levels.counts_of_counts(
                block.length, continuation=c, single_start=smoother.single_start
            )
            for c in (False, not is_top)
        )
        continuation = block.count if is_top or block.continuation is None else block.continuation
        level = Level(
            length=block.length,
            is_top=is_top,
            vocabulary_size=self.vocabulary_size,
            count=read_only(block.count),
            context=read_only(grouped.context),
            lower=read_only(lower),
            context_tokens=read_only(grouped.tokens),
            context_types=read_only(grouped.types),
            continuation_count=read_only(continuation),
            counts_of_counts=plain,
            continuation_counts_of_counts=adjusted,
            warnings=self.warnings,
        )
        with smoother.blamed():
            own, backoff = smoother.split(level)
            own = self._one_for_each(own, len(block.count), "`own` masses", "rows")
            backoff = self._one_for_each(
                backoff, len(block.contexts), "`backoff` weights", "contexts"
            )
        probability, mass = np.empty(len(own)), np.empty(len(backoff))
        wrong = _combine(
            own,
            backoff,
            lower if block.length > 1 else np.array(lower[:1]),
            grouped.context,
            probability,
            mass,
        )
        where = f"for {block.length}-grams"
        if wrong:
            raise smoother.fault(f"gave a probability {where} that is not a number from 0 to 1")
        if not backoff.min() >= 0 or (not smoother.backs_off and backoff.any()):
            rule = (
                "may not be negative"
                if smoother.backs_off
                else "must be 0, as `backs_off` is false"
            )
            raise smoother.fault(f"gave an impossible back-off weight {where}: it {rule}")
        # Katz's back-off can be large, and rounding errors grow with it.
        worst = mass.min() if 1 - mass.min() > mass.max() - 1 else mass.max()
        if not abs(worst - 1) <= _TOLERANCE * (1 + backoff.max()):
            raise smoother.fault(f"gave probabilities {where} that sum to {worst:.6g}, not 1")
        return probability, backoff

    def _one_for_each(self, values: Floats | float, size: int, what: str, items: str) -> Floats:
        if np.ndim(values) == 0:
            return np.full(size, values, np.float64)
        if np.shape(values) != (size,):
            raise self.smoother.fault(f"returned {np.size(values):,} {what} for {size:,} {items}")
        return np.require(values, np.float64, ["C", "W"])


@kernel
def _group(starts: Array, count: Floats, context: Array, tokens: Floats) -> bool:
    """Fill in ``context`` (zeros at first) and ``tokens``; tell whether some count is 0.

    It runs over rows and not contexts, most of which are too short for a loop to pay.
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


@kernel
def _combine(
    own: Floats, backoff: Floats, lower: Floats, context: Array, probability: Floats, mass: Floats
) -> bool:
    """Apply the recursion, and find the ``mass`` of each context; tell if any is impossible.

    ``lower`` may be one value for all rows.
    """
    wrong, step, total = False, np.uint64(len(lower) > 1), 0.0
    for i in range(len(own)):
        c = np.uint64(context[i])
        value = own[i] + backoff[c] * lower[np.uint64(i) * step]
        wrong |= not ((value >= 0) & (value <= 1 + _TOLERANCE))
        probability[i] = min(value, 1.0)
        total += own[i]
        mass[c] = total
    for k in range(len(mass) - 1, 0, -1):
        mass[k] += backoff[k] - mass[k - 1]
    mass[0] += backoff[0]
    return wrong
