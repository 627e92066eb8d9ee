"""The results of one dataset's regressions, from which answers, tables and figures are made."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import ngramlab
from ngramlab.lazy import Floats, pa
from ngramlab.stats.regression import Gain
from ngramlab_plugins.analyses.regression.dataset import Place, term_name

#: The kinds of evidence on which an answer should not rest, the worst first.
DOUBTFUL: tuple[ngramlab.Evidence, ...] = ("control", "weak", "in-sample")


class ModelGain(NamedTuple):
    """A model's gain in fit over the controls, over the other predictors too, or over a rival."""

    kind: Literal["gain", "unique", "difference"]
    model: str
    against: str
    gain: Gain
    evidence: ngramlab.Evidence = "direct"
    r_squared: float = math.nan
    perplexity: float = math.nan


class Term(NamedTuple):
    """A coefficient. Its numbers are NaN if its column was left out."""

    model: str
    variable: str
    lag: int
    role: Literal["intercept", "control", "predictor"]
    estimate: float = math.nan
    error: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    standardizer: float = math.nan

    @property
    def name(self) -> str:
        """The name of its column."""
        return term_name(self.variable, self.lag)


class UnfittedTerm(NamedTuple):
    """A column that was left out of the regression."""

    variable: str
    lag: int
    reason: Literal["constant", "collinear"]


class Residual(NamedTuple):
    """A word with a large residual."""

    model: str
    word: str
    tokens: int
    observed: float
    residual: float
    contexts: ngramlab.Contexts


class Curve(NamedTuple):
    """The outcome in bins of a predictor: as it is, and less the part of the other columns."""

    model: str
    unit: str
    predictor: Floats
    #: Each holds the bins' means, and their standard errors.
    raw: tuple[Floats, Floats]
    adjusted: tuple[Floats, Floats]


@dataclass
class Fit:
    """The results of one dataset."""

    place: Place
    noun: str
    outcome: str
    outcome_label: str
    outcome_unit: str
    #: By name, what sentences call each control.
    controls: dict[str, str]
    #: What sentences call each predictor.
    predictors: list[str]
    lags: int
    unfitted: list[UnfittedTerm]
    rows: int
    #: The rows that lacked a value.
    left_out: int
    has_random_folds: bool
    #: The independent units on which intervals rest, and how many there are.
    cluster_kind: Literal["rows", "items", "blocks"] = "rows"
    clusters: int = 0
    comparisons: list[ModelGain] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    residuals: list[Residual] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    #: Clauses on what could not be fitted.
    problems: list[str] = field(default_factory=list)
    saved_rows: pa.Table | None = None

    @property
    def gains(self) -> list[ModelGain]:
        """The comparisons that are not between two rivals."""
        return [own for own in self.comparisons if own.kind != "difference"]


def deciding(gains: Sequence[ModelGain]) -> list[ModelGain]:
    """Choose the models on which an answer rests: in-sample ones only if there are no others."""
    for kinds in (("cross-validated", "held-out", "direct"), ("in-sample",)):
        if found := [own for own in gains if own.evidence in kinds]:
            return found
    return []
