"""The interfaces of lexicons, word filters and outcomes."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

from pydantic import Field

from ngramlab import prose
from ngramlab.errors import InputError, did_you_mean
from ngramlab.lazy import Bools, Floats, Ints, np, pa, pc
from ngramlab.native.strings import Remembered, as_strings
from ngramlab.plugin.component import Component
from ngramlab.plugin.language import Language

Loaded = TypeVar("Loaded")


def _lemmatized(language: Language, forms: pa.Array) -> pa.Array:
    """Ask the language for a list of lemmas for each form, and normalise them."""
    with language.blamed():
        found = language.lemmas(forms).cast(pa.large_list(pa.large_string()))
        found = type(found).from_arrays(found.offsets, language.normalize(found.values))
    if len(found) != len(forms):
        raise language.fault("did not return one list of lemmas for each word")
    return found


def _remembered_lemmas(language: Language) -> Remembered:
    """Lemmatising is slow, and every size of a corpus asks about much the same words."""
    return Remembered(partial(_lemmatized, language))


class Lexicon(Component):
    """Reads data about words, such as their durations."""

    kind: ClassVar[str] = "lexicon"

    @abstractmethod
    def load(self, language: Language) -> pa.Table:
        """Return a column ``word``, distinct and normalised by the language, and one per value.

        The built-in outcomes look for ``duration`` (seconds), ``syllables`` and ``phonemes``.
        A column that could not be read may be all null, with the field metadata ``cause``,
        ``file``, ``line`` and ``fix``: an outcome raises that error only if it needs the column.
        """


@dataclass(frozen=True)
class Words:
    """A batch of a corpus's words, possibly empty. Batches come in order of frequency."""

    #: The words, in NFC and lower case.
    forms: pa.Array
    counts: Ints
    language: Language
    lexicons: Mapping[str, Lexicon] = field(default_factory=dict)
    #: For an annotated corpus, a row per word: ``cardinal`` and, as far as the corpus has them,
    #: ``lemmas`` (normalised, a list) and ``tag`` (its commonest, in Universal Dependencies).
    annotations: pa.Table | None = None
    #: What ``load`` has loaded. All batches of a run share it.
    loaded: dict[Any, Any] = field(default_factory=dict, repr=False)
    #: The share of each word's occurrences that began with a capital; NaN or None if not known.
    capitals: Floats | None = None

    def __len__(self) -> int:
        return len(self.forms)

    def where(self, kept: Bools) -> Self:
        """Return the words for which ``kept`` is true."""
        annotations = None if self.annotations is None else self.annotations.filter(kept)
        capitals = None if self.capitals is None else self.capitals[kept]
        forms, counts = self.forms.filter(kept), self.counts[kept]
        return replace(self, forms=forms, counts=counts, annotations=annotations, capitals=capitals)

    def load(self, read: Callable[[Language], Loaded]) -> Loaded:
        """Call a component's method with the language once a run, to read a word list, say."""
        if read not in self.loaded:
            self.loaded[read] = read(self.language)
        loaded: Loaded = self.loaded[read]
        return loaded

    @property
    def has_lemmas(self) -> bool:
        """Whether the corpus comes with lemmas of its own."""
        return self.annotations is not None and "lemmas" in self.annotations.column_names

    def lemmas(self) -> pa.Array:
        """Return a list of normalised lemmas per word: the corpus's own, or the lemmatiser's."""
        if self.annotations is not None and self.has_lemmas:
            return self.annotations["lemmas"].combine_chunks()
        if not len(self):  # A trial before any counting, which need not load compiled code.
            return _lemmatized(self.language, self.forms)
        return self.load(_remembered_lemmas).of(self.forms)

    def tags(self) -> pa.Array | None:
        """Return each word's commonest tag, null if it has none; None for a corpus without tags."""
        if self.annotations is None or "tag" not in self.annotations.column_names:
            return None
        return as_strings(self.annotations["tag"])

    def is_cardinal(self) -> Bools:
        """Tell which words the corpus's tagger marked as cardinal numbers."""
        if self.annotations is None:
            return np.zeros(len(self), np.bool_)
        return np.asarray(self.annotations["cardinal"], np.bool_)

    def lexicon(self, name: str) -> pa.Table:
        """Return a lexicon of the spec with a row for each of these words, null if it has none."""
        if name not in self.lexicons:
            raise InputError(
                f"the spec has no lexicon `{name}`", fix=did_you_mean(name, self.lexicons)
            )
        with self.lexicons[name].blamed():
            table = self.load(self.lexicons[name].load)
            return table.take(pc.index_in(self.forms, table["word"].cast(self.forms.type)))


class WordFilter(Component):
    """Decides which words enter an analysis. The models always see every word."""

    kind: ClassVar[str] = "filter"
    corpora: tuple[str, ...] | None = Field(
        default=None,
        min_length=1,
        description="The spec's `corpora` to which it applies. Default: all.",
    )

    def applies_to(self, corpus: str) -> bool:
        """Tell whether it is used on one of the spec's corpora, and so on that one's groups."""
        return self.corpora is None or corpus in self.corpora

    def describe(self) -> str:
        """Complete the sentence "We took the word types that ...", in the past tense."""
        return f"passed the filter {super().describe()}"

    @abstractmethod
    def keep(self, words: Words) -> Bools:
        """Return true for each word that takes part.

        It is first called with no words, before any counting, so that bad files are found early.
        """


class Outcome(Component):
    """A number per word that the predictors compete to explain, such as its length."""

    kind: ClassVar[str] = "outcome"
    falls: bool | None = Field(
        default=None,
        description="Whether more surprising words should have smaller values, as with accuracy. "
        "Default: no, and a run stops if the data plainly say otherwise.",
    )

    @abstractmethod
    def measure(self, words: Words) -> Floats:
        """Return each word's value, or NaN where it has none. It too is first given no words."""

    @property
    def label(self) -> str:
        """The short name of this outcome in tables of results."""
        return self.name

    @property
    def unit(self) -> str:
        """What the values count, such as `seconds`; empty if that is not known."""
        return ""

    @property
    def source(self) -> str:
        """How the values were obtained, for the methods: "taken from ...". It may be empty."""
        return ""

    @property
    def falls_with_surprisal(self) -> bool:
        """Whether the hypothesis expects smaller values for more surprising words."""
        return bool(self.falls)

    def describe(self) -> str:
        """Complete "Can ... be predicted better from surprisal than from frequency?"."""
        return prose.printable(self.label)
