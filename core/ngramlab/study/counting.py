"""Reads and counts each corpus of a run. Small ones, such as groups, are counted side by side."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ngramlab import progress
from ngramlab.io.changes import refuse_changes
from ngramlab.plugin.ngram_settings import CROSS_VALIDATION_FOLDS
from ngramlab.spec.document import SettingsDocument
from ngramlab.study.corpus_view import OpenCorpus, SizeView
from ngramlab.study.dividing import naming
from ngramlab.study.models import PlannedModel
from ngramlab.study.plan import CorpusPlan, Plan

if TYPE_CHECKING:
    from ngramlab.engine.engine import Engine

#: The memory to allow for each token of a corpus that is counted beside others. It is several
#: times what counting takes, so that together they keep within the budget.
_BYTES_PER_TOKEN = 200


@dataclass(frozen=True)
class CountedCorpus:
    """A corpus whose n-gram models have been estimated."""

    plan: CorpusPlan
    #: None where all the models bring their own words.
    opened: OpenCorpus | None
    #: These three are by size. ``models`` are those that can give values there, and ``copies`` has
    #: the number of documents that repeat another, if a model depends on that.
    views: Mapping[str, SizeView]
    models: Mapping[str, Sequence[PlannedModel]]
    copies: Mapping[str, int | None]


def count_corpora(
    plan: Plan, engine: Engine | None, documents: Iterable[Any] | None
) -> list[CountedCorpus]:
    """Estimate the n-gram models of all the corpora of a divided plan."""
    done: dict[str, CountedCorpus] = {}
    if engine and len(small := [own for own in plan.corpora if _is_small(own, engine)]) > 1:
        done = {own.plan.name: own for own in _side_by_side(plan, small, engine)}
    return [done.get(own.name) or _count(plan, own, engine, documents) for own in plan.corpora]


def _is_small(corpus: CorpusPlan, engine: Engine) -> bool:
    share = engine.resources.memory / engine.runner.budget.workers
    return corpus.group is not None and corpus.group.tokens * _BYTES_PER_TOKEN <= share


def _side_by_side(plan: Plan, corpora: Sequence[CorpusPlan], engine: Engine) -> list[CountedCorpus]:
    """Count several corpora at once, as a small one has too few tasks to keep the workers busy."""
    threads = ThreadPoolExecutor(engine.runner.budget.workers)
    with (
        progress.stage(f"Counting {len(corpora)} corpora", len(corpora)) as advance,
        progress.without_stages(),
    ):
        try:
            jobs = [
                threads.submit(copy_context().run, _count, plan, corpus, engine, None)
                for corpus in corpora
            ]
            counted = []
            for job in jobs:
                counted.append(job.result())
                advance(1)
        finally:
            threads.shutdown(cancel_futures=True)
    return counted


def _count(
    plan: Plan, corpus: CorpusPlan, engine: Engine | None, documents: Iterable[Any] | None
) -> CountedCorpus:
    if not (engine and corpus.outline.exists):
        return _estimate(corpus, None, plan.document)
    seed = plan.spec.seed
    with naming(plan, corpus):
        with plan.document.locating(*corpus.place):
            if corpus.text and corpus.group:
                read = engine.read_subset(corpus.text, corpus.group, corpus.spec.max_tokens, seed)
            else:
                read = engine.read(corpus.spec, seed, documents, corpus.ngram_models, corpus.inputs)
                refuse_changes()
        return _estimate(corpus, OpenCorpus(engine, read, corpus.inputs), plan.document)


def _estimate(
    plan: CorpusPlan, opened: OpenCorpus | None, document: SettingsDocument
) -> CountedCorpus:
    """Estimate the n-gram models that a corpus's predictors need."""
    by_folds = {folds: SizeView(plan.outline, opened, folds) for folds in {*plan.sizes.values()}}
    views = {size: by_folds[folds] for size, folds in plan.sizes.items()}
    possible, copies = {}, {}
    for size, view in views.items():
        models = [model for model in plan.models[size] if model.gives_values]
        if opened and any(own.scores_unseen_text for m in models for own in m.ngram_models()):
            copies[size] = opened.engine.count_copies(opened.corpus, view.folds)
            if not _has_enough_documents(view, copies[size]):
                models = [model for model in models if not model.checks]
        with document.locating("models"):
            view.measure(own for model in models for own in model.ngram_models())
        possible[size] = models
    return CountedCorpus(plan, opened, views, possible, copies)


def _has_enough_documents(view: SizeView, copies: int | None) -> bool:
    """Tell whether every fold of a cross-validation can have a document that is no copy."""
    if copies is None:  # Counts come in their folds, which may keep copies apart.
        return not view.opened.corpus.leaking_copies
    return view.documents - copies >= (view.folds if view.folds > 1 else CROSS_VALIDATION_FOLDS)
