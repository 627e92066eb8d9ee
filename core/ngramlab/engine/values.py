"""Each word's values under each model, from the cache or by estimating them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import END_ID
from ngramlab.engine.reading import counts_for, counts_key
from ngramlab.lazy import Array, Floats
from ngramlab.model.levels import Levels, gather
from ngramlab.model.measures import Measured, measure
from ngramlab.model.table import Table
from ngramlab.model.weighting import needs_context_probability
from ngramlab.spec.model import FREQUENT, ModelSpec
from ngramlab.storage.arrays import ArrayFile, ArrayWriter
from ngramlab.storage.cache import Entry
from ngramlab.storage.fingerprints import digest
from ngramlab.storage.sorting import descending
from ngramlab.storage.tasks import Job
from ngramlab.storage.workshop import Workshop

_VALUES = "values"


@dataclass(frozen=True)
class WordValues:
    """A row per word, by descending count and then by code points. The columns stay on disk."""

    file: ArrayFile
    #: The tokens that the model was fitted to, without END.
    tokens: int
    ngram_types: int
    frequent_ngram_types: int
    warnings: list[str]

    @property
    def ids(self) -> Array:
        return self.file.mapped("ids")

    @property
    def count(self) -> Array:
        return self.file.mapped("count")

    @property
    def unigram_bits(self) -> Floats:
        return self.file.mapped("unigram_bits")

    @property
    def context_bits(self) -> Floats:
        return self.file.mapped("context_bits")


def levels_for(job: Job, table: Table, models: Sequence[ModelSpec]) -> Levels:
    # Up to trigrams, a missing row breaks no chain of products.
    if table.order > 3 and any(map(needs_context_probability, models)):
        table = table.with_contexts_as_rows(job)
    return gather(job, table)


def word_values(
    workshop: Workshop, corpus: Corpus, models: Mapping[str, ModelSpec], folds: int
) -> dict[str, WordValues]:
    for model in models.values():
        model.check_folds(folds)
    names = {
        name: f"values-{digest(counts_key(corpus, m), folds, m)}" for name, m in models.items()
    }
    by_table: dict[object, dict[str, ModelSpec]] = {}
    for name, model in models.items():
        table = counts_key(corpus, model), model.min_count, model.held_out
        by_table.setdefault(table, {})[names[name]] = model
    for wanted in by_table.values():
        # An interrupted job goes on with the models that it began with, which may not be all.
        while _missing(workshop, wanted):
            _estimate(workshop, corpus, wanted, folds)
        workshop.drop_scratch(digest(list(wanted)), corpus.label)
    entries = {name: workshop.cache.require(entry) for name, entry in names.items()}
    return {name: _open(entry) for name, entry in entries.items()}


def _open(entry: Entry) -> WordValues:
    return WordValues(ArrayFile(entry.folder / _VALUES).verify(), **entry.note)


def _missing(workshop: Workshop, names: Iterable[str]) -> list[str]:
    return [name for name in names if not workshop.cache.finished(name)]


def _estimate(workshop: Workshop, corpus: Corpus, wanted: dict[str, ModelSpec], folds: int) -> None:
    corpus.release()
    counts = counts_for(workshop, corpus, next(iter(wanted.values())))
    label = f"{counts.order}-gram model of {corpus.label}"
    with workshop.scratch(digest(list(wanted)), label, counts.build) as job:
        names = job.step("models", lambda _: _missing(workshop, wanted))
        if not _missing(workshop, names):  # Another run made them while we waited.
            return
        models = [wanted[name] for name in names]
        table = Table.of(job, counts, folds, models[0].min_count, models[0].held_out)
        levels = levels_for(job, table, models)
        order = partial(_order_words, corpus, levels, bool(models[0].held_out))
        tokens = job.step("order", order)
        measured = measure(job, levels, models)
        for name, model in zip(names, models, strict=True):
            write = partial(_write, levels, tokens, next(measured))
            workshop.keep(name, f"{model.smoothing.name} {label}", write)
            del write


def _order_words(corpus: Corpus, levels: Levels, is_held_out: bool, stem: Path) -> int:
    count = levels.word_totals("count").astype(np.int64)
    has_row = (count > 0) & (levels.word_totals("asked") > 0 if is_held_out else True)
    ids = corpus.alphabetical()
    ids = descending(count, ids[has_row[ids]])
    with ArrayWriter(stem) as writer:
        writer["ids"], writer["count"] = ids, count[ids]
    return levels.tokens - int(count[END_ID])


def _write(levels: Levels, tokens: int, measured: Measured, job: Job) -> dict[str, Any]:
    order = ArrayFile(levels.folder / "order")
    with ArrayWriter(job.folder / _VALUES) as writer:
        writer["ids"] = ids = order["ids"]
        writer["count"] = order["count"]
        writer["unigram_bits"] = measured.unigram_bits[ids]
        writer["context_bits"] = measured.context_bits[ids]
    return {
        "tokens": tokens,
        "ngram_types": levels.ngram_types(),
        "frequent_ngram_types": levels.ngram_types(more_than=FREQUENT),
        "warnings": measured.warnings,
    }
