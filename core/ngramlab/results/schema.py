"""The one description of a run's results. The tables, run.json, terminal and report all show it.

Apart from ``AnalysisResult.words``, nothing here grows with the corpus.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ngramlab.plugin.findings import Answer, Findings
from ngramlab.plugin.study import ModelInfo, OutcomeInfo


@dataclass(frozen=True, kw_only=True)
class SizeFacts:
    """The totals of one size of a corpus. A total that is unknown is None."""

    corpus: str
    name: str
    folds: int  # how many it has, counted from the first
    tokens: int  # without markers
    share: float  # of the whole corpus's tokens, 0 to 1
    documents: int | None = None
    copies: int | None = None  # documents that repeat an earlier one
    word_types: int | None = None
    frequent_word_types: int | None = None  # those with a count above `FREQUENT`
    # By order, before any truncation: all n-gram types, and the frequent ones.
    ngram_types: Mapping[int, int] = field(default_factory=dict)
    frequent_ngram_types: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class CorpusFacts:
    """One corpus of a run: how it was read, and how large it is."""

    name: str
    language: str  # its name in English, such as "German"; empty if none was set
    counts_lemmas: bool = False  # whether each token was replaced by its lemma
    reading: Sequence[str] = ()  # sentences for the methods paragraph
    folds: int = 1
    sizes: Sequence[SizeFacts] = ()  # none where the models bring their own words
    parent: str | None = None  # if it is a group, what the spec calls the whole corpus
    file_warnings: Sequence[str] = ()  # from reading and dividing the whole corpus's files
    warnings: Sequence[str] = ()  # about this corpus or group alone
    wrong_settings: Sequence[str] = ()  # signs that the spec does not suit it
    # By size and model.
    model_warnings: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)

    @property
    def largest(self) -> SizeFacts:
        """The size with the most tokens."""
        return max(self.sizes, key=lambda size: size.tokens)


@dataclass(frozen=True, kw_only=True)
class FilterStep:
    """What one filter did to the words that the filters before it let through."""

    name: str
    removed: int
    dropped: tuple[str, ...] = ()  # the most frequent of those, about ten
    # Of the most frequent words that it was given, how many it kept and how many there were.
    kept_of_commonest: tuple[int, int] = (0, 0)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """How an analysis chose its words. Models that share their word counts share a selection."""

    corpus: str
    size: str
    models: tuple[str, ...]
    candidates: int  # word types that the filters could have been given
    examined: int  # those they were given, by falling frequency, until the largest top was full
    steps: tuple[FilterStep, ...]  # in the spec's order; the rest of `examined` passed
    kept: tuple[str, ...]  # the most frequent words that passed, about ten
    # By outcome: of the sample's most frequent words, how many have a value and how many there are.
    known_of_commonest: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def passed(self) -> int:
        """The number of words that passed all the filters."""
        return self.examined - sum(step.removed for step in self.steps)


@dataclass(frozen=True, kw_only=True)
class Bins:
    """The outcome's mean in bins of a predictor that hold about equally many words."""

    predictor: tuple[float, ...]  # each bin's mean
    outcome: tuple[float, ...]
    error: tuple[float, ...]  # the standard error of `outcome`
    words: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class SampleFacts:
    """A summary of the words of the largest top, for one outcome, size and model."""

    corpus: str
    outcome: str
    size: str
    model: str
    words: int  # those with an outcome, unigram bits and the model's value
    without_outcome: int  # passed the filters, but lack one of those
    zero_bit_share: float  # of `words`, those with a value of 0 bits
    scores: Mapping[str, float]  # Petrini et al.'s eta, Psi and Omega, and Kendall's tau
    unigram_bins: Bins
    context_bins: Bins


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How closely two models' values agree, on the analysed words that both have."""

    corpus: str
    size: str
    first: str
    second: str
    words: int
    rho: float  # Spearman's
    mean_gap: float  # the mean absolute difference; NaN between values of different units
    largest_gap: float


@dataclass(frozen=True, kw_only=True)
class WordList:
    """The analysed words of a corpus's largest size, for readers to look up."""

    corpus: str
    size: str
    words: pa.Array
    counts: pa.Array
    unigram_bits: pa.Array
    outcomes: Mapping[str, pa.Array]
    values: Mapping[str, pa.Array]  # by model, for the analysis's main ones


@dataclass(frozen=True, kw_only=True)
class AnalysisResult:
    """One analysis: its plugin's findings, and the core's summaries of its words."""

    name: str
    findings: Findings
    outcomes: Mapping[str, OutcomeInfo]
    filters: Sequence[str]  # each one's description
    tops: Sequence[int | None]
    corpora: Sequence[str] = ()  # the names of those that it was run on
    selections: Sequence[Selection] = ()
    samples: Sequence[SampleFacts] = ()
    agreements: Sequence[Agreement] = ()
    words: Sequence[WordList] = ()


@dataclass(frozen=True, kw_only=True)
class Caveat:
    """A warning that affects how far the results can be trusted."""

    text: str  # whole sentences, as plain text
    wrong_setting: bool = False  # a sign that the spec is wrong: it comes before the answer


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """A whole run."""

    name: str
    version: str  # ngramlab's
    spec: Mapping[str, Any]  # as in JSON, with its defaults filled in
    spec_yaml: str  # as the user wrote it
    corpora: Sequence[CorpusFacts]
    models: Mapping[str, ModelInfo]
    analyses: Sequence[AnalysisResult]
    warnings: Sequence[Caveat] = ()

    @property
    def counted_corpora(self) -> list[CorpusFacts]:
        """The corpora that were read. A run whose models all come from files may have none."""
        return [corpus for corpus in self.corpora if corpus.sizes]

    @property
    def has_several_sizes(self) -> bool:
        """Whether any corpus was analysed at more than one size."""
        return any(len(corpus.sizes) > 1 for corpus in self.corpora)

    @property
    def answers(self) -> list[Answer]:
        """The answers of all the analyses."""
        return [answer for analysis in self.analyses for answer in analysis.findings.answers]

    @property
    def tables(self) -> dict[str, pa.Table]:
        """The analyses' tables, with those of one name joined. Each says its `analysis`."""
        return _joined({own.name: own.findings.tables for own in self.analyses})

    @property
    def row_tables(self) -> dict[str, pa.Table]:
        """The analyses' tables with a row for each word or token, joined in the same way."""
        return _joined({own.name: own.findings.row_tables for own in self.analyses})

    def main_selections(self, analysis: AnalysisResult) -> list[Selection]:
        """Return an analysis's selection of words in each corpus at its largest size."""
        tokens = {(s.corpus, s.name): s.tokens for corpus in self.corpora for s in corpus.sizes}
        largest: dict[str, Selection] = {}
        for selection in sorted(
            analysis.selections, key=lambda own: -tokens.get((own.corpus, own.size), 0)
        ):
            largest.setdefault(selection.corpus, selection)
        return [largest[corpus.name] for corpus in self.corpora if corpus.name in largest]


def _joined(by_analysis: Mapping[str, Mapping[str, pa.Table]]) -> dict[str, pa.Table]:
    parts: dict[str, list[pa.Table]] = {}
    for analysis, tables in by_analysis.items():
        for name, table in tables.items():
            if "analysis" not in table.column_names:
                table = table.add_column(0, "analysis", pa.repeat(analysis, len(table)))
            parts.setdefault(name, []).append(table)
    return {name: _stacked(own) for name, own in parts.items()}


def _stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """Put tables one below the other. A column that is text in one becomes text in all."""
    text = pa.large_string()
    fields = [own for table in tables for own in table.schema]
    text_somewhere = {own.name for own in fields if own.type in (text, pa.string())}
    clashing = {own.name for own in fields if own.type != pa.string()} & text_somewhere
    schemas = (
        pa.schema(f.with_type(text) if f.name in clashing else f for f in table.schema)
        for table in tables
    )
    alike = [table.cast(schema) for table, schema in zip(tables, schemas, strict=True)]
    return pa.concat_tables(alike, promote_options="permissive")
