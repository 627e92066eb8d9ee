"""Modified Kneser-Ney smoothing, as in KenLM's lmplz."""

from __future__ import annotations

from typing import ClassVar

import ngramlab
from ngramlab.lazy import Floats, np

_FALLBACK = (0, 0.5, 1, 1.5)


class ModifiedKneserNey(ngramlab.Smoother):
    """Kneser-Ney with three discounts, estimated from the data (Chen & Goodman 1998).

    They apply to counts of 1, of 2, and of 3 or more.
    """

    name: ClassVar[str] = "modified-kneser-ney"
    single_start: ClassVar[bool] = True
    reserves_unknown: ClassVar[bool] = True

    def describe(self) -> str:
        return "interpolated modified Kneser-Ney smoothing"

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        count = level.continuation_count
        total = level.context_tokens if level.is_top else level.sum_by_context(count)
        discount = _discounts(level).take(count.astype(np.intp), mode="clip")
        own = (count - discount) / total[level.context]
        return ngramlab.Split(own, level.sum_by_context(discount) / total)


def _discounts(level: ngramlab.Level) -> Floats:
    """Return the discounts for counts of 0, 1, 2, and 3 or more.

    With n(r) n-grams of the count r, D(r) = r - (r + 1) Y n(r + 1) / n(r), where
    Y = n(1) / (n(1) + 2 n(2)).
    """
    times, r = level.continuation_counts_of_counts, np.arange(1, 4)
    if times[r].all():
        estimated = r - (r + 1) * times[1] / (times[1] + 2 * times[2]) * times[r + 1] / times[r]
        if ((estimated >= 0) & (estimated <= r)).all():
            return np.append(0, estimated)
    which = " for words without context" if level.is_top and level.length == 1 else ""
    level.warn(
        f"Modified Kneser-Ney cannot estimate discounts at order {level.length}{which}, as happens "
        "with small, repetitive or truncated data, and uses 0.5, 1 and 1.5 there."
    )
    return np.array(_FALLBACK)
