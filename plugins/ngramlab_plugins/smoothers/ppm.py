"""Prediction by partial matching: static, blended, and without exclusions.

Method C is Witten-Bell smoothing.
"""

from typing import ClassVar

import ngramlab
from ngramlab_plugins.smoothers.discounting import discounted


class PpmA(ngramlab.Smoother):
    """PPM, method A: each context keeps one extra count for backing off (Cleary & Witten 1984)."""

    name: ClassVar[str] = "ppm-a"

    def describe(self) -> str:
        return "PPM-A smoothing without exclusions"

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        events = level.context_tokens + 1
        return ngramlab.Split(level.count / events[level.context], 1 / events)


class PpmD(ngramlab.Smoother):
    """PPM, method D: absolute discounting with a discount of 0.5 (Howard 1993)."""

    name: ClassVar[str] = "ppm-d"

    def describe(self) -> str:
        return "PPM-D smoothing without exclusions"

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        return discounted(level, level.count, level.context_tokens, 0.5)
