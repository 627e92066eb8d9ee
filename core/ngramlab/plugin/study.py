"""The input of an analysis: its words, with their outcomes and every model's values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import Field

from ngramlab import prose
from ngramlab.lazy import Floats, Ints, pa
from ngramlab.plugin.lists import Distinct
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.predictor import CorpusOutline, Evidence
from ngramlab.plugin.word_values import CrossValidation
from ngramlab.settings import Settings

if TYPE_CHECKING:
    from ngramlab.io.tables import Table
    from ngramlab.plugin.words import Outcome
    from ngramlab.stimuli import Regions

MAX_REPLICATIONS = 1_000_000
#: Stands for a word's unigram bits wherever an analysis takes the name of a model.
FREQUENCY = "frequency"

#: Why a corpus's in-sample values have no cross-validated twin.
Unchecked = Literal["too few documents", "counts in one fold", "copies across folds"]


class Statistics(Settings):
    """The statistics with which predictors are compared."""

    partial: Annotated[
        tuple[Literal["ranks-first", "semi-partial", "raw-residuals"], ...], Distinct
    ] = Field(
        default=("ranks-first",), description="The kind of partial correlation, or a list of kinds."
    )
    replications: int = Field(
        default=10_000,
        ge=0,
        le=MAX_REPLICATIONS,
        description="Bootstrap samples. A verdict needs 2 / (1 - level) of them: 200 at 0.99.",
    )
    level: float = Field(
        default=0.99, gt=0, lt=1, description="The intervals' confidence level, such as 0.95."
    )
    cross_check: bool = Field(
        default=True,
        description="If every n-gram model scores the text that it was fitted to, add a "
        "cross-validated model and base the answer on it.",
    )


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """The description of a model (a named predictor of the spec), for analyses and reports."""

    name: str
    #: What sentences call its values, such as "surprisal in context".
    label: str
    unit: str = ""
    #: Whether its values fall with surprisal, and so are negated to be compared.
    falls: bool = False
    evidence: Evidence = "direct"
    #: Completes "The model gave each word ...".
    description: str = ""
    #: Its settings, if it is an n-gram model.
    ngram: NgramSettings | None = None
    #: The key in the spec's `models`, if lists there made several models.
    grid: str | None = None
    #: The value that it has for each setting that a grid can vary.
    options: Mapping[str, str] = field(default_factory=dict)
    #: Whether the run added it as a cross-check.
    is_added: bool = False


@dataclass(frozen=True, kw_only=True)
class OutcomeInfo:
    """The description of an outcome, for analyses and reports."""

    #: Its name in tables, distinct within the analysis.
    label: str
    #: What sentences call it, such as "length in characters".
    description: str
    unit: str = ""
    #: How its values were obtained, such as "counted from the spelling"; it may be empty.
    source: str = ""
    #: Whether it falls with surprisal; ``None`` if nobody has said, and it is taken to rise.
    falls: bool | None = None
    #: How the user can say so, as the end of an error's advice.
    how_to_set_direction: str = ""


@dataclass(frozen=True, kw_only=True)
class CorpusInfo:
    """A corpus of a run, which may be one group of a corpus of the spec."""

    name: str
    #: For a group, the spec's corpus, the field of its `group_by`, and the group's value as text.
    parent: str | None = None
    field: str | None = None
    group: str | None = None
    #: For a range of numbers, such as years, the first and the last that it includes.
    range: tuple[float, float] | None = None


class Contexts(NamedTuple):
    """The tokens that most often stand next to a word, with how often, the commonest first."""

    before: Sequence[tuple[str, int]] = ()
    after: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True, kw_only=True)
class Sample:
    """The words that pass an analysis's filters in one size of one corpus, the most frequent first.

    Models that differ in their words or counts, as truncated ones do, have samples of their own.
    """

    corpus: str
    size: str
    words: pa.Array
    counts: Ints
    #: The size of the text that the counts come from, if it is known.
    tokens: int | None
    #: By label, with the study's ``other_outcomes``; NaN where a word has no value.
    outcomes: Mapping[str, Floats]
    #: The models to be tested on these words.
    models: tuple[str, ...]
    #: Returns any model's values for these words; NaN where it has none.
    values: Callable[[str], Floats]
    #: Returns the words' unigram bits under one of ``models``: their frequency as a predictor.
    unigram_bits: Callable[[str], Floats]
    #: For those of ``models`` that are cross-validated. Its rows are those of this sample.
    cross_validation: Mapping[str, CrossValidation] = field(default_factory=dict)
    #: Returns the contexts of a few words, in one pass over the text. ``None`` without a text.
    contexts: Callable[[pa.Array], Sequence[Contexts]] | None = None

    def __len__(self) -> int:
        return len(self.words)

    def top(self, words: int | None) -> Self:
        """Return the sample of the ``words`` most frequent words. ``None`` keeps all."""
        return replace(
            self,
            words=self.words[:words],
            counts=self.counts[:words],
            outcomes={label: values[:words] for label, values in self.outcomes.items()},
            values=lambda model: self.values(model)[:words],
            unigram_bits=lambda model: self.unigram_bits(model)[:words],
        )


@dataclass(frozen=True, kw_only=True)
class TextScorer:
    """Scores an analysis's own texts, such as stimuli, with the models of one corpus size."""

    corpus: str
    size: str
    outline: CorpusOutline
    #: The size of the corpus, if there is one.
    tokens: int | None
    #: The models to be tested.
    models: tuple[str, ...]
    #: Returns the bits of each region under any language model of the study; NaN if it has none.
    surprisals: Callable[[str, Regions], Floats]
    #: Returns the bits without context of each region's words, less the punctuation around them.
    frequency_bits: Callable[[Regions], Floats]
    #: Returns for each region the number of its tokens that the corpus lacks.
    unknown_tokens: Callable[[Regions], Ints]
    #: Returns an outcome's value for each of some words as they were written.
    measure: Callable[[Outcome, pa.Array], Floats]


@dataclass(frozen=True, kw_only=True)
class Study:
    """The whole input of one analysis in a run."""

    #: The spec's name, and the analysis's own.
    experiment: str
    name: str
    #: In the spec's order of corpora and sizes.
    samples: Sequence[Sample]
    #: By name: the models to be tested, and the analysis's ``other_models``. With ``scorers``,
    #: all the models of its corpora.
    models: Mapping[str, ModelInfo]
    outcomes: Mapping[str, OutcomeInfo]
    statistics: Statistics
    seed: int
    workers: int
    #: Whether the run has other analyses, from which sentences must tell this one apart.
    has_siblings: bool = False
    #: By corpus, why it has no cross-validated twin for its in-sample models.
    unchecked: Mapping[str, Unchecked] = field(default_factory=dict)
    #: By name. It may be empty.
    corpora: Mapping[str, CorpusInfo] = field(default_factory=dict)
    #: By label, the analysis's ``other_outcomes`` in their order.
    other_outcomes: Mapping[str, OutcomeInfo] = field(default_factory=dict)
    #: In place of ``samples``, for an analysis that takes no words.
    scorers: Sequence[TextScorer] = ()
    #: The user's table, where a command runs the analysis on one, without a spec.
    table: Table | None = None

    def subject(self, outcome: str) -> str:
        """Name an outcome for a sentence, with this analysis if there are several."""
        description = self.outcomes[outcome].description
        if self.has_siblings:
            return f"{description} in the analysis {prose.quoted(self.name)}"
        return description
