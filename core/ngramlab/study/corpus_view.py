"""Implements ``CorpusView``, through which predictors get counts and models from the engine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab import prose
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.lazy import Floats, Ints
from ngramlab.plugin.corpus_data import DocumentCounts, Passages
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.predictor import CorpusOutline, CorpusView, LanguageModel
from ngramlab.plugin.word_values import (
    ColumnsInMemory,
    CrossValidation,
    Vocabulary,
    WordValues,
)
from ngramlab.resources import Resources

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.corpus.inputs import Inputs
    from ngramlab.engine.engine import Engine
    from ngramlab.engine.values import NgramValues
    from ngramlab.lm.model import NgramModel


@dataclass(frozen=True)
class OpenCorpus:
    """A corpus that the engine has read. It is valid for as long as the engine runs."""

    engine: Engine
    corpus: Corpus
    inputs: Inputs


class SizeView(CorpusView):
    """The first ``folds`` folds of a corpus. Without a corpus, only ``own_words`` works."""

    def __init__(
        self,
        outline: CorpusOutline,
        opened: OpenCorpus | None,
        folds: int,
        resources: Resources | None = None,
    ) -> None:
        self.outline, self.folds, self._opened = outline, folds, opened
        self.resources = opened.engine.resources if opened else resources or Resources()
        #: The n-gram models that have been measured, by their settings' ``repr``.
        self.measured: dict[str, tuple[NgramSettings, NgramValues]] = {}
        self._models: dict[str, NgramModel] = {}

    @property
    def opened(self) -> OpenCorpus:
        """The corpus. Raises an error if a predictor needs one and the spec has none."""
        if self._opened is None:
            raise InputError("this model needs a corpus", fix="give the spec a `corpus`.")
        return self._opened

    def measure(self, models: Iterable[NgramSettings]) -> None:
        """Estimate n-gram models together, so that those with the same counts share a pass."""
        wanted = {}
        for model in models:
            wanted[repr(model)] = model
            if model.cross_validated:
                unigram = _as_unigram_model(model)
                wanted[repr(unigram)] = unigram
        if new := {key: own for key, own in wanted.items() if key not in self.measured}:
            found = self.opened.engine.measure(self.opened.corpus, new, folds=self.folds)
            self.measured |= {key: (new[key], values) for key, values in found.items()}

    @cached_property
    def frequencies(self) -> WordValues:
        """All the words with their counts, reusing a model that has been estimated if one fits."""
        whole = (own for own, _ in self.measured.values() if _counts_all_words(own))
        return self.ngram_values(next(whole, NgramSettings(order=1)))

    @cached_property
    def words(self) -> pa.Array:
        return self.frequencies.forms(slice(None))

    @cached_property
    def counts(self) -> Ints:
        counts = np.array(self.frequencies.columns.count, np.int64)
        counts.flags.writeable = False  # All the models share it.
        return counts

    @cached_property
    def documents(self) -> int:
        table = self._with_documents().corpus.document_table()
        return int(np.count_nonzero(np.asarray(table["fold"]) <= self.folds))

    def document_counts(self) -> Iterator[DocumentCounts]:
        for block in self._with_documents().engine.document_counts(self.opened.corpus, self.folds):
            yield replace(block, word=self._row_of_id[block.word])

    def passages(self, max_tokens: int | None = None) -> Iterator[tuple[Passages, Ints]]:
        from ngramlab.corpus.passages import passages

        corpus, inputs = self._with_documents().corpus, self.opened.inputs
        for some, ids in passages(corpus, inputs, self.folds, max_tokens, corpus.seed):
            yield some, self._row_of_id[ids]

    def mean_surprisals(
        self, model: LanguageModel, *, max_tokens: int | None = None, min_tokens: int = 1
    ) -> WordValues:
        from ngramlab.study.surprisal_means import surprisal_sums

        opened, warnings = self._with_documents(), self._check_writing(model)
        sums = surprisal_sums(
            model, self, opened.engine, opened.corpus, opened.inputs, self.folds, max_tokens
        )
        bits, scored, left_out = (column[self.frequencies.columns.ids] for column in sums)
        has_enough = scored >= max(min_tokens, 1)
        if missing := int(left_out.sum()):
            part = prose.part_of(missing, missing + int(scored.sum()), "token")
            warnings.append(f"The means leave out {part}, {model.why_left_out}.")
        means = bits / np.where(has_enough, scored, np.nan)
        return replace(self.with_values(means), warnings=warnings)

    def _check_writing(self, model: LanguageModel) -> list[str]:
        """For a model that reads text as written, refuse or warn if the corpus has only tokens."""
        reader = self.opened.inputs.reader
        if not model.reads_writing or (reader and reader.yields == "texts"):
            return []
        if reader is None:
            raise InputError(
                f"`{model.name}` reads the text as it was written, and of documents from memory "
                "only the tokens are kept",
                fix="save the documents as files, and give their paths.",
            )
        if self.opened.corpus.rules.unit == "lemma":
            raise InputError(
                f"`{model.name}` reads the text as it was written, but gets only lemmas",
                fix=Advice("use {}, or give the corpus as plain text.", Setting("unit", "form")),
            )
        return [
            "The corpus comes as tokens, so the model read it with a space before each, even "
            "before punctuation. Give plain text for the values of the text as it was written."
        ]

    def ngram_values(self, settings: NgramSettings) -> WordValues:
        self.measure([settings])
        _, values = self.measured[repr(settings)]
        found = WordValues(self.opened.corpus, values, values.warnings)
        if not settings.cross_validated:
            return found

        _, unigrams = self.measured[repr(_as_unigram_model(settings))]

        def shuffled_values(rows: Ints) -> Floats:
            control = self.ngram_values(settings.model_copy(update={"shuffled": True}))
            return values_for(found.forms(rows), control)

        checks = CrossValidation(
            lambda rows: unigrams.context_bits[rows],
            values.without_each_fold,
            shuffled_values if self.outline.has_text else None,
        )
        return replace(found, cross_validation=checks)

    def ngram_model(self, settings: NgramSettings) -> NgramModel:
        from ngramlab.lm.training import Training, train_model

        # This model scores other texts, so it needs no cross-validation. Held-out folds stay out.
        folds = self.folds - settings.held_out
        settings = settings.model_copy(update={"cross_validated": False, "held_out": 0})
        if (key := repr((settings, folds))) not in self._models:
            engine, corpus = self.opened.engine, self.opened.corpus
            asked = Training(output=None, unknown=True)
            self._models[key], _ = train_model(engine, corpus, settings, asked, folds)
        return self._models[key]

    def aligned(self, values: WordValues) -> Floats:
        if values.has_words_of(self.frequencies):
            return np.array(values.columns.context_bits)
        return values_for(self.words, values)

    def with_values(self, values: Floats) -> WordValues:
        """Attach a value for each of ``words`` to the words and their counts."""
        counted = self.frequencies.columns
        unigram_bits = np.log2(self.counts.sum() / self.counts)
        columns = ColumnsInMemory(counted.ids, self.counts, unigram_bits, values, counted.tokens)
        return WordValues(self.frequencies.vocabulary, columns)

    def own_words(
        self,
        words: pa.Array,
        values: Floats,
        *,
        counts: Ints | None = None,
        unigram_bits: Floats | None = None,
        tokens: int | None = None,
    ) -> WordValues:
        vocabulary = _OwnWords(words)
        if counts is None or self._opened:
            rows, counted = self.frequencies.rows_of(words), self.frequencies.columns
            vocabulary = _OwnWords(words, self.frequencies.vocabulary, self.word_ids(rows))
            if counts is None:
                counts, tokens = np.where(rows >= 0, counted.count[rows], 0), counted.tokens
        keys = [("count", "descending"), ("word", "ascending")]
        order = np.asarray(pc.sort_indices(pa.table({"count": counts, "word": words}), keys))
        order = order[counts[order] > 0].astype(np.int64)
        if unigram_bits is None:
            sorted_bits = np.log2((tokens or counts.sum()) / counts[order])
        else:
            sorted_bits = unigram_bits[order]
        columns = ColumnsInMemory(order, counts[order], sorted_bits, values[order], tokens)
        return WordValues(vocabulary, columns)

    def word_ids(self, rows: Ints) -> Ints:
        """Turn rows of ``words`` into the engine's word ids. A missing word's -1 stays -1."""
        return np.where(rows >= 0, self.frequencies.columns.ids[rows].astype(np.int64), -1)

    def _with_documents(self) -> OpenCorpus:
        if not self.opened.corpus.has_text:
            cause = "this model needs the documents, but the corpus is counts"
            raise InputError(cause, fix="give the text itself as the corpus.")
        return self.opened

    @cached_property
    def _row_of_id(self) -> Ints:
        """For each of the engine's word ids, the word's place in ``words``."""
        numbers = np.zeros(self.opened.corpus.ids, np.int64)
        numbers[self.frequencies.columns.ids] = np.arange(len(self.frequencies))
        return numbers


def sees_all_text(model: NgramSettings) -> bool:
    """Tell whether a model's words, counts and n-gram types are those of the text as it is."""
    is_altered = model.shuffled or model.scores_unseen_text or model.direction == "backward"
    return model.min_count == 1 and not is_altered


def _counts_all_words(model: NgramSettings) -> bool:
    """Tell whether a model's words and their counts are those of the text as it is."""
    return sees_all_text(model.model_copy(update={"cross_validated": False}))


def _as_unigram_model(model: NgramSettings) -> NgramSettings:
    """Return the same model at order 1. Cross-validated, it shows how noisy such values are."""
    return model.model_copy(update={"order": 1, "direction": "forward", "shuffled": False})


def values_for(words: pa.Array, values: WordValues) -> Floats:
    """Look distinct words up in a predictor's result; NaN where it lacks one."""
    rows = values.rows_of(words)
    found = np.full(len(words), np.nan)
    found[rows >= 0] = values.columns.context_bits[rows[rows >= 0]]
    return found


@dataclass(frozen=True)
class _OwnWords:
    """A predictor's own list of words, with what the corpus knows of their lemmas and capitals."""

    words: pa.Array
    corpus: Vocabulary | None = None
    #: Each word's id in that corpus; -1 if it does not occur.
    corpus_ids: Ints | None = None

    def forms(self, ids: Ints) -> pa.Array:
        return self.words.take(ids)

    def capitals(self, ids: Ints) -> Floats | None:
        if self.corpus is None or self.corpus_ids is None:
            return None
        known = self.corpus_ids[ids] >= 0
        if (found := self.corpus.capitals(self.corpus_ids[ids][known])) is None:
            return None
        shares = np.full(len(known), np.nan)
        shares[known] = found
        return shares

    def annotations(self, ids: Ints) -> pa.Table | None:
        if self.corpus is None or self.corpus_ids is None:
            return None
        known = self.corpus_ids[ids] >= 0
        if (found := self.corpus.annotations(self.corpus_ids[ids][known])) is None:
            return None
        unknown = pa.Table.from_pylist([{"lemmas": [], "cardinal": False}], found.schema)
        places = np.where(known, np.cumsum(known) - 1, len(found))
        return pa.concat_tables([found, unknown]).take(places)
