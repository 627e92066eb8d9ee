"""Which of two predictors correlates better with an outcome, and how sure that is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ngramlab.lazy import Floats
from ngramlab.progress import Advance

PARTIALS = ("ranks-first", "semi-partial", "raw-residuals")
Verdict = Literal["context", "frequency", "undecided", "undefined"]


@dataclass(frozen=True)
class Comparison:
    """Two correlations with one outcome, and their difference. What is undefined is NaN."""

    kind: Literal["plain", "partial"]
    partial: str | None
    words: int  #: Rows that entered.
    dropped: int  #: Rows left out for a missing value.
    rho_unigram: float
    rho_context: float
    difference: float  #: ``rho_context - rho_unigram``
    low: float
    high: float
    rho_unigram_low: float
    rho_unigram_high: float
    rho_context_low: float
    rho_context_high: float
    verdict: Verdict
    reason: str | None  #: Why the verdict is ``undefined``.
    undefined_replicates: int


def compare_predictors(
    outcome: Floats,
    models: Mapping[str, tuple[Floats, Floats]],
    *,
    partials: Sequence[str],
    replications: int,
    level: float,
    seed: int,
    workers: int,
    advance: Advance = lambda n: None,
) -> dict[str, list[Comparison]]:
    """Return, per model, the plain comparison and then one for each of ``partials``.

    A model is its (baseline, predictor), such as unigram bits and context bits. The amounts passed
    to ``advance`` add up to ``replications``. With no replications there are no intervals, and the
    verdict is ``undefined``.
    """
    raise NotImplementedError
