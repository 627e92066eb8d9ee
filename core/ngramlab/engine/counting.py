"""Gets a corpus's n-gram counts of any order, from the cache or by making them."""

from dataclasses import replace
from functools import partial

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.inputs import check_order, check_shuffling
from ngramlab.corpus.stream import shuffled
from ngramlab.counts.from_text import count_text
from ngramlab.counts.recount import SourceRun, recount
from ngramlab.counts.rows import CountedFolds
from ngramlab.estimation.levels import stores_top_level
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.runtime.cache_keys import digest
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import count_rows, merged_in_parts

#: So few runs are merged about as fast as a single one is read.
_FEW_RUNS = 4


def counts_key(corpus: Corpus, model: NgramSettings) -> str:
    return digest(corpus.key, model.order, model.direction, corpus.seed if model.shuffled else None)


def counts_for(runner: JobRunner, corpus: Corpus, model: NgramSettings) -> CountedFolds:
    """Return the n-grams of a model's order and direction, shuffled if it says so."""
    key, layout = counts_key(corpus, model), KeyLayout(model.order, corpus.ids)
    backward = model.direction == "backward"

    def from_text(job: Job) -> list[list[str]]:
        streams = shuffled(job, corpus.streams, corpus.seed) if model.shuffled else corpus.streams
        names = count_text(job, streams, layout, backward)
        job.remove("shuffle-*")
        return names

    def from_counts(job: Job) -> list[list[str]]:
        stored = KeyLayout(corpus.order, corpus.ids)
        runs = [
            SourceRun(f, corpus.folder / n, stored)
            for f, names in enumerate(corpus.runs)
            for n in names
        ]
        return recount(job, runs, corpus.folds, layout, backward)

    if not corpus.has_text:
        check_order(model.order, corpus.order)
    check_shuffling(model, corpus.has_text)
    if model.order == corpus.order and not backward:
        folder, build, names = corpus.folder, corpus.build, corpus.runs
    else:
        kind = "shuffled " * model.shuffled + "backward " * backward
        label = f"{kind}{model.order}-grams of {corpus.label}"
        entry = runner.cached(
            f"counts-{key}", label, from_text if corpus.has_text else from_counts, corpus.build
        )
        folder, build, names = entry.folder, entry.build, entry.note
    return CountedFolds(
        key, build, layout, [[folder / n for n in fold] for fold in names], corpus.complete
    )


def with_folds_summed(
    runner: JobRunner, counts: CountedFolds, folds: int, label: str
) -> CountedFolds:
    """Return counts in which the first fold has the sum of the first ``folds``, if that pays.

    Those other folds are then empty. A large table is read in every sweep, and each size of a
    corpus contains the one before. So the sum is cached, and made from that of fewer folds.
    """
    runs = counts.runs(0, folds)
    if len(runs) <= _FEW_RUNS or stores_top_level(count_rows(runs), runner.budget):
        return counts

    def name_for(first_folds: int) -> str:
        return f"summed-{digest(counts.key, counts.build, first_folds)}"

    source = counts.build
    for fewer in range(folds - 1, 0, -1):
        if earlier := runner.cache.finished(name_for(fewer)):
            runs = [*(earlier.folder / name for name in earlier.note), *counts.runs(fewer, folds)]
            source = earlier.build
            break
    merge = partial(merged_in_parts, name="sum", paths=runs, layout=counts.layout)
    entry = runner.cached(name_for(folds), f"summed counts of {label}", merge, source)
    summed = [entry.folder / name for name in entry.note]
    by_fold = [summed, *([] for _ in range(folds - 1)), *counts.folds[folds:]]
    return replace(counts, build=entry.build, folds=by_fold)
