"""Each word's values under each model: taken from the cache, or estimated and then kept there."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import END_ID
from ngramlab.engine.counting import counts_for, counts_key, with_folds_summed
from ngramlab.engine.refolding import refolded, with_copies_together
from ngramlab.errors import InputError
from ngramlab.estimation.cross_validation import cross_validate, ratio_of
from ngramlab.estimation.levels import Levels, derive_levels
from ngramlab.estimation.measures import Measured, measure
from ngramlab.estimation.table import NgramTable
from ngramlab.estimation.weighting import needs_context_probability
from ngramlab.lazy import Array, Floats
from ngramlab.plugin.ngram_settings import CROSS_VALIDATION_FOLDS, FREQUENT, NgramSettings
from ngramlab.plugin.suggestions import line_readers
from ngramlab.runtime.arrays import ArrayFile, ArrayWriter, save
from ngramlab.runtime.cache import Entry
from ngramlab.runtime.cache_keys import digest
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.radix import descending

_VALUES = "values"


@dataclass(frozen=True)
class NgramValues:
    """One model's table of words, by descending count and then by code points.

    The columns stay on disk, and are read as they are used.
    """

    file: ArrayFile
    model: NgramSettings
    #: The tokens that the model was fitted to, without END. If cross-validated, those of all folds.
    tokens: int
    #: The distinct n-grams, and those of them that occur more than ``FREQUENT`` times.
    ngram_types: int
    frequent_ngram_types: int
    warnings: list[str]
    #: The number of folds that were scored in turn; 0 unless the model is cross-validated.
    folds: int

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

    def fold_sums(self, rows: Array) -> tuple[Array, Floats]:
        """Return each fold's tokens of some words, and the sum of those tokens' surprisals.

        Both have the shape ``(folds, len(rows))``. The sums are the same under either measure.
        """
        return self._by_fold("count", rows), self._by_fold("bits", rows)

    def without_each_fold(self, rows: Array) -> tuple[Array, Floats]:
        """Return ``count`` and ``context_bits`` of some words, with each fold's tokens left out.

        Both have the shape ``(folds, len(rows))``. The other folds' tokens keep the surprisals that
        they have, as nothing is fitted again. A word that has no token left gets NaN.
        """
        above, below = ratio_of(self.model)
        sums = {name: self._by_fold(name, rows) for name in {"count", above, below}}
        rest = {name: by_fold.sum(axis=0) - by_fold for name, by_fold in sums.items()}
        bits = np.where(rest["count"] > 0, 0.0, np.nan)
        return rest["count"], np.divide(rest[above], rest[below], out=bits, where=rest[below] > 0)

    def _by_fold(self, name: str, rows: Array) -> Array:
        if not self.folds:
            raise ValueError("only a cross-validated model has sums by fold")
        wanted = self.ids[np.asarray(rows, np.intp)]
        found = []
        for fold in range(self.folds):
            ids, sums = self.file.mapped(f"{fold}.ids"), self.file.mapped(f"{fold}.{name}")
            places = np.searchsorted(ids, wanted)
            occurs = np.searchsorted(ids, wanted, "right") > places
            found.append(np.zeros(len(wanted), sums.dtype))
            found[-1][occurs] = sums[places[occurs]]
        return np.stack(found)


class _Summary(NamedTuple):
    """The fields of ``NgramValues`` that the cache keeps beside the file."""

    tokens: int
    ngram_types: int
    frequent_ngram_types: int
    warnings: list[str]
    folds: int


class _WordOrder(NamedTuple):
    """The name of a file with the sorted words' ``ids`` and ``count``, and the total of tokens."""

    file: str
    tokens: int


def levels_for(job: Job, table: NgramTable, models: Sequence[NgramSettings]) -> Levels:
    """Make a table's levels, with any extra rows that these models need."""
    # P(h) is handed on from the row of each beginning of h to the next, so none may be missing. Up
    # to trigrams there is only one such step, and a missing row rightly counts as a factor of 1.
    if table.order > 3 and any(map(needs_context_probability, models)):
        table = table.with_contexts_as_rows(job)
    return derive_levels(job, table)


def corpus_for(
    runner: JobRunner, corpus: Corpus, model: NgramSettings, folds: int
) -> tuple[Corpus, int]:
    """Return the corpus to count for a model of a size, and how many of its folds to take.

    Both are as given unless the model scores unseen text. Then a text in one fold is divided for
    cross-validation, and copies of a document are moved to one fold, so that none is seen.
    """
    is_whole_text = corpus.has_text and corpus.folds == 1
    model.check_folds(folds, is_whole_text=is_whole_text)
    if model.cross_validated and is_whole_text:
        folds = CROSS_VALIDATION_FOLDS
        if (documents := corpus.documents or 0) < folds:
            fewer = f"ask for {documents} `folds`, or " if documents > 1 else ""
            raise InputError(
                f"`cross_validated` divides a text into {folds} folds, "
                f"but this one has only {documents} document{'' if documents == 1 else 's'}",
                fix=f"{fewer}use a reader that finds more documents, such as {line_readers()}.",
            )
        corpus = refolded(runner, corpus, folds)
    if model.scores_unseen_text:
        corpus = with_copies_together(runner, corpus, folds)
    return corpus, folds


def word_values(
    runner: JobRunner, corpus: Corpus, models: Mapping[str, NgramSettings], folds: int
) -> dict[str, NgramValues]:
    """Return the values of each model on the first ``folds`` folds, under the model's name."""
    entries: dict[str, str] = {}
    by_table: dict[object, tuple[Corpus, int, dict[str, NgramSettings]]] = {}
    for name, model in models.items():
        counted, its_folds = corpus_for(runner, corpus, model, folds)
        counts = counts_key(counted, model)
        entries[name] = f"values-{digest(counts, its_folds, model)}"
        table = counts, model.min_count, model.held_out, model.cross_validated
        _, _, wanted = by_table.setdefault(table, (counted, its_folds, {}))
        wanted[entries[name]] = model
    for counted, its_folds, wanted in by_table.values():
        # An interrupted job goes on with the models that it began with, which may not be all.
        while _missing(runner, wanted):
            corpus.release()
            _estimate(runner, counted, wanted, its_folds)
        runner.drop_scratch(digest(list(wanted)), corpus.label)
    return {name: _open(runner.cache.require(entries[name]), models[name]) for name in models}


def _open(entry: Entry, model: NgramSettings) -> NgramValues:
    return NgramValues(ArrayFile(entry.folder / _VALUES).verify(), model, *_Summary(*entry.note))


def _missing(runner: JobRunner, entries: Iterable[str]) -> list[str]:
    return [entry for entry in entries if not runner.cache.finished(entry)]


def _estimate(
    runner: JobRunner, corpus: Corpus, wanted: dict[str, NgramSettings], folds: int
) -> None:
    """Estimate models that share a table, and keep each in the cache entry that is its key."""
    first = next(iter(wanted.values()))
    counts = counts_for(runner, corpus, first)
    if not first.cross_validated:
        counts = with_folds_summed(runner, counts, folds - first.held_out, corpus.label)
    label = f"{counts.order}-gram model of {corpus.label}"
    with runner.scratch(digest(list(wanted)), label, counts.build) as job:
        entries = job.step("models", lambda _: _missing(runner, wanted))
        if not _missing(runner, entries):  # Another run made them while we waited.
            return
        models = [wanted[entry] for entry in entries]
        if first.cross_validated:
            levels, measured = cross_validate(job, counts, folds, models)
        else:
            table = NgramTable.of(job, counts, folds, first.min_count, first.held_out)
            levels = levels_for(job, table, models)
            measured = measure(job, levels, models)
        order = _WordOrder(*job.step("order", partial(_order_words, corpus, levels, first)))
        words = ArrayFile(job.folder / order.file)
        kind = "cross-validated " if first.cross_validated else ""
        for entry, model in zip(entries, models, strict=True):
            write = partial(_write, levels, words, order.tokens, next(measured))
            runner.cached(entry, f"{kind}{model.smoothing.name} {label}", write)
            del write  # It holds this model's values, whose memory the next model needs.


def _order_words(corpus: Corpus, levels: Levels, model: NgramSettings, prefix: Path) -> _WordOrder:
    count = levels.word_totals("count").astype(np.int64)
    has_row = count > 0
    if model.held_out:
        has_row &= levels.word_totals("held_out") > 0
    ids = corpus.alphabetical()
    ids = descending(count, ids[has_row[ids]])
    file = save(prefix, ids=ids, count=count[ids])
    return _WordOrder(file.name, levels.tokens - int(count[END_ID]))


def _write(levels: Levels, words: ArrayFile, tokens: int, measured: Measured, job: Job) -> _Summary:
    with ArrayWriter(job.folder / _VALUES) as writer:
        writer["ids"] = ids = words["ids"]
        writer["count"] = words["count"]
        writer["unigram_bits"] = measured.unigram_bits[ids]
        writer["context_bits"] = measured.context_bits[ids]
        for fold, file in enumerate(map(ArrayFile, measured.fold_files)):
            for name in ("ids", "count", "bits", "squares"):
                if name in file:
                    writer[f"{fold}.{name}"] = file[name]
    frequent = levels.ngram_types(more_than=FREQUENT)
    folds = len(measured.fold_files)
    return _Summary(tokens, levels.ngram_types(), frequent, measured.warnings, folds)
