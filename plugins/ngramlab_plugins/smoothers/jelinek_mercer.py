"""Jelinek-Mercer smoothing: linear interpolation at fixed weights."""

from typing import Annotated, ClassVar

from pydantic import Field

import ngramlab
from ngramlab import prose

Weight = Annotated[float, Field(ge=0, lt=1)]


class JelinekMercer(ngramlab.Smoother):
    """Mixes each level with the next shorter one at fixed weights (Jelinek & Mercer 1980)."""

    name: ClassVar[str] = "jelinek-mercer"
    weight: Weight | Annotated[tuple[Weight, ...], Field(min_length=1)] = Field(
        default=0.5,
        description="The weight of an n-gram's relative frequency; the rest goes to the shorter "
        "context. Give one number, or a list that starts with the unigrams' and whose last also "
        "holds for longer n-grams. Tune it on held-out text.",
    )

    def describe(self) -> str:
        weights = self._weights()
        shown = prose.listed(f"{weight:.10g}" for weight in weights)
        if len(weights) == 1:
            return f"Jelinek-Mercer smoothing with a weight of {shown} on each relative frequency"
        return (
            f"Jelinek-Mercer smoothing with weights of {shown} on the relative frequencies, from "
            "the unigrams up (the last also for any longer n-grams)"
        )

    def split(self, level: ngramlab.Level) -> ngramlab.Split:
        weight = self._weights()[: level.length][-1]
        own = level.count * (weight / level.context_tokens)[level.context]
        return ngramlab.Split(own, 1 - weight)

    def _weights(self) -> tuple[float, ...]:
        return self.weight if isinstance(self.weight, tuple) else (self.weight,)
