"""A predictor's result: its words in order of frequency, each with a count and a value."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ngramlab.lazy import Floats, Ints, np, pa, pc
from ngramlab.native.strings import as_strings

BATCH_WORDS = 1 << 18


class Vocabulary(Protocol):
    """Looks up words by id: their forms, annotations, and how often they are capitalised."""

    def forms(self, ids: Ints) -> pa.Array: ...

    def annotations(self, ids: Ints) -> pa.Table | None: ...

    def capitals(self, ids: Ints) -> Floats | None: ...


class Columns(Protocol):
    """Arrays with a row for each word, by falling count and then by code points."""

    @property
    def ids(self) -> Ints: ...

    @property
    def count(self) -> Ints: ...

    @property
    def unigram_bits(self) -> Floats: ...

    @property
    def context_bits(self) -> Floats:
        """The predictor's values, whatever their unit."""

    @property
    def tokens(self) -> int | None:
        """The size of the text that the counts come from, if it is known."""


@dataclass(frozen=True)
class ColumnsInMemory:
    """The columns of a predictor that is no n-gram model. The engine's own stay on disk."""

    ids: Ints
    count: Ints
    unigram_bits: Floats
    context_bits: Floats
    tokens: int | None


@dataclass(frozen=True)
class CrossValidation:
    """Functions that give the data for checking how reliable cross-validated values are.

    Each takes the row numbers of some words.
    """

    #: Returns the values of the same model at order 1: frequency, cross-validated in the same way.
    unigram_values: Callable[[Ints], Floats]
    #: Returns the words' counts and values without each fold's tokens, in the shape (folds, words).
    without_each_fold: Callable[[Ints], tuple[Ints, Floats]]
    #: Returns the values of the same model on shuffled text, which is counted only then. ``None``
    #: for a corpus of counts.
    shuffled_values: Callable[[Ints], Floats] | None = None


@dataclass(frozen=True)
class WordValues:
    """A predictor's values for a list of words. The methods of ``CorpusView`` make them.

    The columns may be mapped from disk, so take them in ``slices`` and keep none.
    """

    vocabulary: Vocabulary
    columns: Columns
    warnings: Sequence[str] = ()
    cross_validation: CrossValidation | None = None

    def __len__(self) -> int:
        return len(self.columns.ids)

    def forms(self, rows: slice | Ints) -> pa.Array:
        """Return the words of these rows."""
        return as_strings(self.vocabulary.forms(self.columns.ids[rows]))

    def slices(self) -> Iterator[slice]:
        """Cut the rows into batches that are small enough to hold in memory."""
        return (slice(start, start + BATCH_WORDS) for start in range(0, len(self), BATCH_WORDS))

    def rows_of(self, words: pa.Array) -> Ints:
        """Return the row of each of some distinct words, or -1 for a word that has none."""
        rows = np.full(len(words), -1)
        for part in self.slices():
            places = pc.index_in(self.forms(part), words)
            rows[np.asarray(places.drop_null())] = part.start + np.flatnonzero(places.is_valid())
        return rows

    def has_words_of(self, other: WordValues) -> bool:
        """Tell whether both have the same words and counts, and so can share a sample."""
        ours, theirs = self.columns, other.columns
        return (
            self.vocabulary is other.vocabulary
            and len(self) == len(other)
            and all(
                np.array_equal(ours.ids[part], theirs.ids[part])
                and np.array_equal(ours.count[part], theirs.count[part])
                for part in self.slices()
            )
        )
