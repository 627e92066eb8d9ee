"""Predictors, which give each word a value, and the view of a corpus that they are given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeVar

from pydantic import Field, ValidationError

from ngramlab import prose
from ngramlab.errors import InputError
from ngramlab.lazy import Floats, Ints, pa
from ngramlab.plugin.component import Component
from ngramlab.plugin.language import Language
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.registry import installed
from ngramlab.plugin.word_values import WordValues

if TYPE_CHECKING:
    from ngramlab.lm.model import NgramModel
    from ngramlab.plugin.corpus_data import DocumentCounts, Passages
    from ngramlab.resources import Resources

Loaded = TypeVar("Loaded")

#: What a predictor's values are worth as evidence. `in-sample` values come from a model that has
#: seen the text it scores, `held-out` and `cross-validated` ones from a model that has not, and
#: `direct` ones from no model of this corpus. `weak` values never decide an answer, and a
#: `control` is no evidence at all.
Evidence = Literal["cross-validated", "held-out", "direct", "in-sample", "weak", "control"]


@dataclass(frozen=True)
class CorpusOutline:
    """The facts about a corpus that are known before it is counted."""

    language: Language
    lowercase: bool
    #: False for a spec whose predictors all bring their own words.
    exists: bool
    #: False for count files and count stores, which have no documents.
    has_text: bool
    _loaded: dict[Any, Any] = field(default_factory=dict, repr=False)

    def normalize(self, forms: pa.Array) -> pa.Array:
        """Bring words into the form in which this corpus counts them."""
        with self.language.blamed():
            return self.language.normalize(forms, lowercase=self.lowercase)

    def load(self, read: Callable[[CorpusOutline], Loaded]) -> Loaded:
        """Return ``read(self)``, which is called only once a run. Use it to load a large file."""
        if read not in self._loaded:
            self._loaded[read] = read(self)
        loaded: Loaded = self._loaded[read]
        return loaded


class CorpusView(ABC):
    """A predictor's access to a counted corpus, at one of its sizes.

    A word's number is its place in ``words``. A method that needs what the corpus lacks, such as
    documents where it has only counts, raises ``InputError``.
    """

    outline: CorpusOutline
    #: The memory and the workers that the run may use.
    resources: Resources

    @property
    @abstractmethod
    def words(self) -> pa.Array:
        """All the word types, the most frequent first."""

    @property
    @abstractmethod
    def counts(self) -> Ints:
        """The number of tokens of each word."""

    @property
    @abstractmethod
    def documents(self) -> int:
        """The number of documents."""

    @abstractmethod
    def document_counts(self) -> Iterator[DocumentCounts]:
        """Yield, in blocks, how often each word occurs in each document that has it."""

    @abstractmethod
    def passages(self, max_tokens: int | None = None) -> Iterator[tuple[Passages, Ints]]:
        """Yield the texts as they were written, with the number of each token's word.

        With ``max_tokens`` they are a sample that is drawn by the spec's seed. Long documents
        are drawn in stretches of a few hundred tokens, so that many of them take part.
        """

    @abstractmethod
    def mean_surprisals(
        self, model: LanguageModel, *, max_tokens: int | None = None, min_tokens: int = 1
    ) -> WordValues:
        """Average a model's surprisals over each word's tokens in the ``passages``.

        Each stretch of a sample is scored after some of the text before it. A word with fewer than
        ``min_tokens`` scored tokens gets NaN. The work is cached, and resumed if it is interrupted.
        """

    @abstractmethod
    def ngram_values(self, settings: NgramSettings) -> WordValues:
        """Return each word's mean surprisal under an n-gram model of this corpus."""

    @abstractmethod
    def ngram_model(self, settings: NgramSettings) -> NgramModel:
        """Return an n-gram model of this corpus, with which to score other text."""

    @abstractmethod
    def aligned(self, values: WordValues) -> Floats:
        """Return the value of each of this corpus's ``words``; NaN where there is none."""

    @abstractmethod
    def own_words(
        self,
        words: pa.Array,
        values: Floats,
        *,
        counts: Ints | None = None,
        unigram_bits: Floats | None = None,
        tokens: int | None = None,
    ) -> WordValues:
        """Make the result of a predictor that has its own list of distinct, normalised words.

        Without ``counts`` the corpus supplies them, and words that it lacks are left out.
        ``tokens`` is the size of the text that given counts come from.
        """


class Predictor(Component):
    """Gives each word of a corpus a value that may explain an outcome, such as its surprisal."""

    kind: ClassVar[str] = "predictor"
    #: Settings that a spec may give as a list to run every combination, each with a pattern by
    #: which a model's name shows its value, such as ``{"order": "{}-gram"}``.
    grid: ClassVar[Mapping[str, str]] = {}
    corpora: tuple[str, ...] | None = Field(
        default=None, min_length=1, description="Names from the spec's `corpora`. Default: all."
    )

    @classmethod
    def default_type(cls, settings: Mapping[str, Any]) -> str:
        return "values" if "values" in settings else "ngram"

    @abstractmethod
    def values(self, corpus: CorpusView) -> Floats | WordValues:
        """Return a value for each of ``corpus.words``; NaN leaves a word out.

        The result of ``corpus.ngram_values`` or ``corpus.own_words`` will do as well.
        """

    @property
    def label(self) -> str:
        """What verdicts and figures call the values. If empty, they use the model's name."""
        return self.name

    @property
    def unit(self) -> str:
        """What the values count, such as `bits`; empty if they have no unit."""
        return ""

    @property
    def falls_with_surprisal(self) -> bool:
        """Whether rarer or less expected words get smaller values, as with frequencies."""
        return False

    @property
    def evidence(self) -> Evidence:
        """How a run's answer may use these values."""
        return "direct"

    def describe(self) -> str:
        """Complete the sentence "The model ‘name’ gave each word ..."."""
        settings = self.described_settings(without=["corpora"])
        return f"its value under the predictor {prose.quoted(self.name)}{settings}"

    def check(self, corpus: CorpusOutline) -> None:
        """Raise ``InputError`` for any fault that shows before counting, such as a bad file."""

    def seconds_needed(self, tokens: float, resources: Resources) -> float | None:
        """Estimate how long ``values`` takes for a corpus of this size, if that may be long."""
        return None

    @property
    def needs_corpus(self) -> bool:
        """False for a predictor that can bring its own words and counts."""
        return True

    def ngram_models(self) -> Sequence[NgramSettings]:
        """Name the n-gram models that ``values`` will ask for, so that they share one pass."""
        return ()

    def cross_validated_twin(self) -> Predictor | None:
        """Return the predictor with which a run checks these values, if they are in-sample."""
        return None

    def at_sizes(self, sizes: Sequence[str]) -> Sequence[str]:
        """Choose the corpus sizes at which it has values. ``sizes`` has the smallest first."""
        return sizes


class LanguageModel(Predictor):
    """Gives each token of a text its surprisal. A word's value is the mean over its tokens."""

    #: With this, `PREFIX:NAME` stands wherever a model file does. ``from_name`` makes the model.
    prefix: ClassVar[str | None] = None
    #: About how many of a corpus's tokens it is given at once. Each batch's result is saved, so a
    #: slow model takes few.
    batch_tokens: ClassVar[int] = 1 << 20
    #: False for a model that is not fitted to the study's corpus, and so scores texts without one.
    needs_corpus_to_score: ClassVar[bool] = True
    #: True for a model that reads capitals and punctuation from the texts, and not their tokens.
    reads_writing: ClassVar[bool] = False
    #: Ends the sentence that counts the tokens to which it gives NaN.
    why_left_out: ClassVar[str] = "to which the model gave no value"

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Make the model that `PREFIX:NAME` stands for. By default NAME is its setting `model`."""
        return cls.model_validate({"model": name})

    @abstractmethod
    def surprisals(self, passages: Passages, corpus: CorpusView) -> Floats:
        """Return the bits of each token, given the text around it; NaN leaves a token out.

        Each text is scored on its own. ``corpus`` is the study's, for a model that is fitted to it.
        """

    def values(self, corpus: CorpusView) -> Floats | WordValues:
        return corpus.mean_surprisals(self)

    def fingerprint(self) -> str:
        """Identify what its values depend on besides its settings, such as a download's revision.

        Cached surprisals are made again when this changes. Files in the settings are covered.
        """
        return ""

    @property
    def label(self) -> str:
        return f"surprisal under {self.name}"

    @property
    def unit(self) -> str:
        return "bits"

    def describe(self) -> str:
        settings = self.described_settings(without=["corpora"])
        return f"its mean surprisal under the language model {prose.quoted(self.name)}{settings}"

    def describe_surprisal(self) -> str:
        """Complete the sentence "Each token was given ...", where no means are taken."""
        return self.describe().replace("its mean surprisal", "its surprisal", 1)


def prefixed_model(text: str) -> LanguageModel | None:
    """Return the model that `PREFIX:NAME` stands for, or ``None`` if no plugin has that prefix."""
    prefix, colon, name = text.partition(":")
    if not colon:
        return None
    for offered in installed().components(Predictor.kind):
        if issubclass(offered, LanguageModel) and offered.prefix == prefix.lower():
            if not name:
                raise InputError(f"`{text}` names no model", fix=f"write {text}NAME.")
            try:
                return offered.from_name(name)
            except ValidationError as error:
                first = error.errors()[0]
                raise InputError(first["msg"], fix=first.get("ctx", {}).get("fix")) from None
    return None
