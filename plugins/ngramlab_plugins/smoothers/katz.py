"""Katz smoothing: backing off without interpolation."""

from __future__ import annotations

from typing import ClassVar

import ngramlab
from ngramlab.lazy import Floats, np

#: Larger counts are taken to be reliable as they are.
_LARGEST_DISCOUNTED = 5


class Katz(ngramlab.Smoother):
    """Gives unseen words what Good-Turing discounting takes from the seen ones (Katz 1987)."""

    name: ClassVar[str] = "katz"
    interpolates: ClassVar[bool] = False

    def describe(self) -> str:
        return f"Katz back-off with Good-Turing discounts for counts up to {_LARGEST_DISCOUNTED}"

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        tokens, context = level.context_tokens, level.context
        if level.length == 1:
            # Unigrams are not discounted. Any unseen words share one extra count equally.
            unseen = level.vocabulary_size - level.context_types
            extra = unseen > 0
            total = tokens + extra
            backoff = extra / total * level.vocabulary_size / np.maximum(unseen, 1)
            return ngramlab.Split(level.count / total[0] - backoff[0] * level.lower, backoff)
        factor = _good_turing(level.counts_of_counts).take(level.count.astype(np.intp), mode="clip")
        has_unseen = level.context_types < level.vocabulary_size
        kept = np.where(has_unseen[context], factor, 1) * level.count
        freed = level.sum_by_context(level.count - kept)
        # Where discounting frees nothing, the unseen words get one extra count.
        extra = has_unseen & (freed == 0)
        total = tokens + extra
        unseen_mass = np.where(has_unseen, 1 - level.sum_by_context(level.lower), 1)
        backoff = (freed + extra) / total / unseen_mass
        # The recursion adds the shorter context's share to every word, so seen ones give it back.
        return ngramlab.Split(kept / total[context] - backoff[context] * level.lower, backoff)


def _good_turing(times: Floats) -> Floats:
    """Return the factor by which each count is multiplied. The last holds for all larger counts.

    ``times[r]`` is the number of n-grams with the count r.
    """
    r = np.arange(_LARGEST_DISCOUNTED + 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        reliable = r[-1] * times[r[-1]] / times[1]
        factor = ((r + 1) * times[r + 1] / (r * times[r]) - reliable) / (1 - reliable)
    return np.where((factor > 0) & (factor <= 1) & (r <= _LARGEST_DISCOUNTED), factor, 1)
