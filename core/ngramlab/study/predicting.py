"""Asks every model for its values at each size of a corpus."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ngramlab.lazy import Floats
from ngramlab.plugin.predictor import Predictor
from ngramlab.plugin.study import Unchecked
from ngramlab.plugin.word_values import WordValues
from ngramlab.prose import counted
from ngramlab.results.schema import CorpusFacts
from ngramlab.spec.document import SettingsDocument
from ngramlab.study.corpus_facts import corpus_facts
from ngramlab.study.corpus_view import SizeView
from ngramlab.study.counting import CountedCorpus
from ngramlab.study.models import PlannedModel
from ngramlab.study.plan import CorpusPlan


@dataclass(frozen=True)
class Predictions:
    """All the models' values for one corpus. They are valid for as long as the engine runs."""

    plan: CorpusPlan
    #: By size, then by model.
    values: Mapping[str, Mapping[str, WordValues]]
    facts: CorpusFacts
    #: Why the cross-validated twin that the run added has no values here, if that is so.
    unchecked: Unchecked | None
    #: By size, the corpus as the models saw it.
    views: Mapping[str, SizeView]


def predict(corpus: CountedCorpus, document: SettingsDocument, *, has_twin: bool) -> Predictions:
    """Ask each model of a corpus for its values."""
    values = {
        size: {model.name: _values_of(model, corpus.views[size], document) for model in models}
        for size, models in corpus.models.items()
    }

    unchecked = _why_unchecked(corpus) if has_twin else None
    facts = corpus_facts(corpus, values)
    return Predictions(corpus.plan, values, facts, unchecked, corpus.views)


def _why_unchecked(corpus: CountedCorpus) -> Unchecked | None:
    """Return why the cross-validated twin could not be run, or None if it ran at some size."""
    if any(model.checks for models in corpus.models.values() for model in models):
        return None
    if corpus.opened and corpus.opened.corpus.leaking_copies:
        return "copies across folds"
    return "too few documents" if corpus.plan.outline.has_text else "counts in one fold"


def _values_of(model: PlannedModel, view: SizeView, document: SettingsDocument) -> WordValues:
    with document.locating("models", model.key):
        return values_from(model.predictor, view)


def values_from(predictor: Predictor, view: SizeView) -> WordValues:
    """Return a predictor's values. Raise an error that names it if they are invalid."""

    def ask() -> Floats | WordValues:
        with predictor.blamed():
            found = predictor.values(view)
            if isinstance(found, WordValues):
                return found
            found = np.asarray(found, np.float64)
        if found.shape != view.counts.shape:
            values, words = counted(found.size, "value"), counted(len(view.counts), "word")
            raise predictor.fault(f"returned {values} for {words}")
        if len(infinite := np.flatnonzero(np.isinf(found))):
            raise predictor.fault(f"gave `{view.words[infinite[0]]}` an infinite value")
        return found

    if view.outline.exists and not predictor.ngram_models():  # The engine caches n-gram values.
        found = view.opened.engine.remember(view.opened.corpus, (predictor, view.folds), ask)
    else:
        found = ask()
    return found if isinstance(found, WordValues) else view.with_values(found)
