"""What a run found: everything that the figures, the page and the summary are made from.

Nothing here grows with the corpus. `ngramlab.report.describe` reduces the analysed words to
`SampleFacts` and `Agreement`; the rest is copied from the spec and the corpus's totals.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

# One `plain` row for each analysis, outcome, size, model and top, and one `partial` row for each
# partial variant. Rows are in the spec's order, tops ascending. Undefined numbers are NaN or null.
CORRELATIONS = pa.schema(
    [
        ("experiment", pa.string()),
        ("analysis", pa.string()),
        ("outcome", pa.string()),  # the outcome's label, unique within its analysis
        ("size", pa.string()),
        ("model", pa.string()),
        ("top", pa.int64()),  # words asked for; null for all that pass the filters
        ("words", pa.int64()),  # words correlated: M
        ("coverage", pa.float64()),  # their share of the tokens, 0 to 1; null if unknown
        ("kind", pa.string()),  # plain or partial
        ("rho_unigram", pa.float64()),
        ("rho_context", pa.float64()),
        ("difference", pa.float64()),  # rho_context - rho_unigram
        ("low", pa.float64()),  # the difference's interval
        ("high", pa.float64()),
        ("verdict", pa.string()),  # context, frequency, undecided or undefined
        ("rho_unigram_low", pa.float64()),
        ("rho_unigram_high", pa.float64()),
        ("rho_context_low", pa.float64()),
        ("rho_context_high", pa.float64()),
        ("weighting", pa.string()),  # null for values from a file
        ("partial", pa.string()),  # the variant; null in plain rows
        # With these, a table read back from a run's folder can be drawn on its own.
        ("level", pa.float64()),  # of the intervals, such as 0.99
        ("order", pa.int64()),  # the model's; null for values from a file
        ("shuffled", pa.bool_()),  # a control, which is never evidence
        ("held_out", pa.int64()),  # folds; above 0, a control if the analysis has other evidence
        ("min_count", pa.int64()),  # above 1, coverage is of the tokens left after truncation
        ("note", pa.string()),  # why a number is undefined, or replicates dropped; else null
    ]
)


@dataclass(frozen=True, kw_only=True)
class SizeFacts:
    """One size of the corpus. A total that is unknown is None."""

    name: str
    folds: int  # the first so many
    tokens: int  # without markers
    share: float  # its real share of the whole corpus's tokens, 0 to 1
    documents: int | None = None
    word_types: int | None = None
    frequent_word_types: int | None = None  # those with a count above `spec.model.FREQUENT`
    # By order, before any truncation: all n-gram types, and the frequent ones.
    ngram_types: Mapping[int, int] = field(default_factory=dict)
    frequent_ngram_types: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ModelFacts:
    """One model, after grids are expanded. With `values`, the n-gram settings mean nothing."""

    name: str  # as in the correlations' `model` column
    order: int = 3
    smoothing: str = "ml"  # the smoother's name
    smoothing_settings: Mapping[str, Any] = field(default_factory=dict)  # its fields, as in JSON
    weighting: str = "empirical"
    min_count: int = 1
    direction: str = "forward"
    measure: str = "surprisal"
    shuffled: bool = False
    held_out: int = 0
    values: str | None = None  # the name of the file that its values were read from
    grid: str | None = None  # the key in the spec's `models`, if lists there made several models


@dataclass(frozen=True, kw_only=True)
class FilterStep:
    """What one filter did to the words that the filters before it let through."""

    name: str
    removed: int
    dropped: tuple[str, ...] = ()  # the most frequent of those, about ten


@dataclass(frozen=True, kw_only=True)
class Selection:
    """How an analysis chose its words. Models that share their word counts share a selection."""

    analysis: str
    size: str
    models: tuple[str, ...]
    candidates: int  # word types that the filters could have been given
    examined: int  # those they were given, by falling frequency, until the largest top was full
    steps: tuple[FilterStep, ...]  # in the spec's order; the rest of `examined` passed
    kept: tuple[str, ...]  # the most frequent words that passed, about ten


@dataclass(frozen=True, kw_only=True)
class Bins:
    """The outcome's mean in bins of a predictor that hold about equally many words."""

    predictor: tuple[float, ...]  # each bin's mean, in bits
    outcome: tuple[float, ...]
    error: tuple[float, ...]  # the standard error of `outcome`
    words: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SampleFacts:
    """The words of the largest top, for one analysis, outcome, size and model."""

    analysis: str
    outcome: str
    size: str
    model: str
    words: int  # with an outcome and both predictors
    without_outcome: int  # passed the filters, but were dropped for lack of one of those
    negated: bool  # the outcome falls with surprisal, so the correlations are of its negative
    zero_bit_share: float  # of `words`, those with 0 bits in context
    scores: Mapping[str, float]  # Petrini et al.'s eta, Psi and Omega, and Kendall's tau
    unigram_bins: Bins
    context_bins: Bins
    head: pa.Table  # the most frequent: word, count, outcome, unigram_bits, context_bits


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How closely two models' context bits agree, on the analysed words that both have."""

    analysis: str
    size: str
    first: str
    second: str
    words: int
    rho: float  # Spearman's
    mean_gap: float  # the mean absolute difference, in bits
    largest_gap: float


@dataclass(frozen=True, kw_only=True)
class Caveat:
    """A warning. The report adds its own on 0-bit words and on shuffled controls."""

    text: str  # whole sentences, as plain text
    wrong_setting: bool = False  # a sign that the spec is wrong: it comes before the answer


@dataclass(frozen=True, kw_only=True)
class Findings:
    """A whole run."""

    name: str
    version: str  # ngramlab's
    # The resolved spec as in JSON, defaults filled in. The methods paragraph reads `corpus`,
    # `analyses.*.filters`, `statistics` and `seed`; a component is a name or has a `type`.
    spec: Mapping[str, Any]
    spec_yaml: str
    correlations: pa.Table  # of the schema CORRELATIONS
    sizes: tuple[SizeFacts, ...]  # empty if there is no corpus, only values from files
    models: tuple[ModelFacts, ...]
    selections: tuple[Selection, ...] = ()
    samples: tuple[SampleFacts, ...] = ()
    agreements: tuple[Agreement, ...] = ()  # one size, the largest, is enough
    warnings: tuple[Caveat, ...] = ()
