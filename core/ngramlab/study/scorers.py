"""Lets an analysis score texts of its own, such as those of reading times, with a run's models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ngramlab.errors import InputError
from ngramlab.lazy import Floats, Ints
from ngramlab.lm.model import NgramModel
from ngramlab.lm.regions import bare_word_bits
from ngramlab.lm.token_ids import ids_of, tokenized
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.predictor import LanguageModel
from ngramlab.plugin.study import ModelInfo, TextScorer
from ngramlab.plugin.words import Outcome
from ngramlab.stimuli import BareWords, Regions
from ngramlab.stimuli.rows import numbered
from ngramlab.stimuli.scoring import region_surprisals
from ngramlab.study.models import PlannedModel
from ngramlab.study.predicting import Predictions
from ngramlab.study.selection import measured_by


def token_info(model: PlannedModel) -> ModelInfo:
    """Describe a language model by what it gives a token, and not by its means for words."""
    if not isinstance(model.predictor, LanguageModel):
        return model.info()
    with model.predictor.blamed():
        return replace(model.info(), description=model.predictor.describe_surprisal())


def scorers_of(corpus: Predictions, tested: Sequence[str]) -> Iterator[TextScorer]:
    """Yield a scorer for each size of a corpus."""
    tokens = {size.name: size.tokens for size in corpus.facts.sizes}
    for size, models in corpus.plan.models.items():
        present, scoring = {model.name for model in models}, _Scoring(corpus, size)
        yield TextScorer(
            corpus=corpus.plan.name,
            size=size,
            outline=corpus.plan.outline,
            tokens=tokens.get(size),
            models=tuple(name for name in tested if name in present),
            surprisals=scoring.surprisals,
            frequency_bits=scoring.frequency_bits,
            unknown_tokens=scoring.unknown_tokens,
            measure=scoring.measure,
        )


@dataclass(frozen=True)
class _Scoring:
    """The functions that a ``TextScorer`` offers, for one size of a corpus."""

    corpus: Predictions
    size: str

    def surprisals(self, name: str, regions: Regions) -> Floats:
        models = {model.name: model.predictor for model in self.corpus.plan.models[self.size]}
        if not isinstance(model := models.get(name), LanguageModel):
            raise InputError(f"`{name}` is no language model of `{self.corpus.plan.name}`")
        view = self.corpus.views[self.size]
        return region_surprisals(model, regions.texts, regions.item_offsets, view)

    def frequency_bits(self, regions: Regions) -> Floats:
        model = self._unigram_model
        text, texts = numbered(regions.texts)
        bits = bare_word_bits(model.tree, model.rules, BareWords.of(texts))
        return np.asarray(bits, np.float64)[text]

    def unknown_tokens(self, regions: Regions) -> Ints:
        tree, rules = self._unigram_model.tree, self._unigram_model.rules
        text, texts = numbered(regions.texts)
        cut = tokenized(rules, texts.fill_null(""))
        so_far = np.append(0, np.cumsum(~tree.known[ids_of(tree, rules, cut.tokens)]))
        return np.diff(so_far[cut.offsets])[text]

    @cached_property
    def _unigram_model(self) -> NgramModel:
        # The default smoothing for unseen text gives words that the corpus lacks a value too.
        smoothing = NgramSettings(cross_validated=True).smoothing
        return self.corpus.views[self.size].ngram_model(NgramSettings(order=1, smoothing=smoothing))

    def measure(self, outcome: Outcome, words: pa.Array) -> Floats:
        blank = self.corpus.plan.blank
        with blank.language.blamed():
            word, forms = numbered(blank.language.normalize(words))
        counts = np.ones(len(forms), np.int64)
        distinct = replace(blank, forms=forms, counts=counts, annotations=None)
        return measured_by(outcome, distinct)[word]
