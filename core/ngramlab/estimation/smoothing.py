"""Applies a smoother to a block: passes it a ``Level``, and checks and uses its result."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ngramlab.estimation.grouped_block import GroupedBlock, Lower, Seen
from ngramlab.estimation.levels import Levels
from ngramlab.estimation.pruning import Pruning, redistribute
from ngramlab.estimation.without_fold import estimate_without_fold
from ngramlab.lazy import Array, Floats
from ngramlab.native.compiling import kernel, read_only
from ngramlab.plugin.smoother import Level, Smoother

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Estimator:
    """Applies one smoother to the blocks of a table, and collects its warnings."""

    smoother: Smoother
    levels: Levels
    vocabulary_size: int
    #: For cross-validation, the one of the table's ``folds`` that the model must not see.
    without: int | None = None
    pruning: Pruning | None = None
    warnings: set[str] = field(default_factory=set)

    def estimate(self, grouped: GroupedBlock, lower: Lower, is_top: bool) -> tuple[Floats, Floats]:
        """Return a probability for each row and a back-off weight for each context.

        With a fold left out, only the contexts that occur in that fold are estimated, as no others
        are needed to score it. The values for the others are undefined.
        """
        if self.without is not None:
            split = partial(self._split, length=grouped.block.length, is_top=is_top)
            single_start = self.smoother.single_start
            return estimate_without_fold(
                grouped, self.without, lower, split, single_start=single_start
            )
        of_rows = lower.of_rows()
        estimated = self.apply(grouped, of_rows, is_top)
        if self.pruning is None:
            return estimated
        kept, interpolates = grouped.kept(self.pruning), self.smoother.interpolates
        return redistribute(kept, grouped.context, of_rows, *estimated, interpolates=interpolates)

    def apply(self, grouped: GroupedBlock, lower: Floats, is_top: bool) -> tuple[Floats, Floats]:
        """Estimate a block from its counts as they stand, given P(w|h') for each row.

        What the smoother is not shown backs off: unseen rows by their context's weight, and unseen
        contexts entirely.
        """
        length = grouped.block.length
        if (shown := grouped.shown(self.smoother.single_start)) is None:
            return self._split(Seen.of(grouped, lower), length, is_top)
        contexts, rows = shown
        backoff = np.ones(len(contexts))
        if not contexts.any():
            return lower, backoff
        seen = Seen.of(grouped.only(contexts, rows), lower[rows])
        of_seen, backoff[contexts] = self._split(seen, length, is_top)
        probability = backoff[grouped.context] * lower
        probability[rows] = of_seen
        return probability, backoff

    def _split(self, seen: Seen, length: int, is_top: bool) -> tuple[Floats, Floats]:
        """Ask the smoother, apply the recursion, and check that the result is a distribution."""
        smoother, level = self.smoother, self._level(seen, length, is_top)
        with smoother.blamed():
            own, backoff = smoother.split(level)
            own = self._one_for_each(own, len(seen.count), "`own` masses", "rows")
            backoff = self._one_for_each(backoff, len(seen.tokens), "`backoff` weights", "contexts")
        probability, mass = np.empty(len(own)), np.empty(len(backoff))
        lower = seen.lower if length > 1 else np.array(seen.lower[:1])
        where = f"for {length}-grams"
        if _combine(own, backoff, lower, seen.context, probability, mass):
            raise smoother.fault(f"gave a probability {where} that is not a number from 0 to 1")
        if not backoff.min() >= 0 or (not smoother.backs_off and backoff.any()):
            rule = (
                "may not be negative"
                if smoother.backs_off
                else "must be 0, as `backs_off` is false"
            )
            raise smoother.fault(f"gave an impossible back-off weight {where}: it {rule}")
        # Katz's back-off can be large, and rounding errors grow with it.
        worst = max(mass.min(), mass.max(), key=lambda total: abs(total - 1))
        if not abs(worst - 1) <= _TOLERANCE * (1 + backoff.max()):
            raise smoother.fault(f"gave probabilities {where} that sum to {worst:.6g}, not 1")
        return probability, backoff

    def _level(self, seen: Seen, length: int, is_top: bool) -> Level:
        single_start = self.smoother.single_start
        plain, adjusted = (
            self.levels.counts_of_counts(
                length, continuation=c, single_start=single_start, without=self.without
            )
            for c in (False, not is_top)
        )
        continuation = seen.count if is_top or seen.continuation is None else seen.continuation
        return Level(
            length=length,
            is_top=is_top,
            vocabulary_size=self.vocabulary_size,
            count=read_only(seen.count),
            context=read_only(seen.context),
            lower=read_only(seen.lower),
            context_tokens=read_only(seen.tokens),
            context_types=read_only(seen.types),
            continuation_count=read_only(continuation),
            counts_of_counts=plain,
            continuation_counts_of_counts=adjusted,
            warnings=self.warnings,
        )

    def _one_for_each(self, values: Floats | float, size: int, what: str, items: str) -> Floats:
        """Turn a part of the smoother's answer into an array of the right size, or blame it."""
        if np.ndim(values) == 0:
            return np.full(size, values, np.float64)
        if np.shape(values) != (size,):
            raise self.smoother.fault(f"returned {np.size(values):,} {what} for {size:,} {items}")
        return np.require(values, np.float64, ["C", "W"])


@kernel
def _combine(
    own: Floats, backoff: Floats, lower: Floats, context: Array, probability: Floats, mass: Floats
) -> bool:
    """Compute ``probability = own + backoff[context] * lower``; tell if any is not from 0 to 1.

    ``mass`` receives each context's total: its rows' own masses plus its back-off weight.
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
