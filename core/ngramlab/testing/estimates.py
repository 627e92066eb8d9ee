"""A smoother's model of a few lines of text, made by the real engine and laid out for tests."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.counts.rows import CountedFolds
from ngramlab.engine.engine import Engine
from ngramlab.estimation.grouped_block import GroupedBlock
from ngramlab.estimation.levels import Levels, derive_levels
from ngramlab.estimation.recursion import fit, sweep
from ngramlab.estimation.table import NgramTable
from ngramlab.lazy import Array
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.smoother import Level, Smoother, Split
from ngramlab.runtime.arrays import ArrayFile
from ngramlab.runtime.tasks import Job
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.testing.corpora import private_resources

Ngram = tuple[str, ...]
_START, _END = "<s>", "</s>"


@dataclass(frozen=True)
class LabelledLevel:
    """A ``Level`` that the smoother was given, with the n-gram in each of its rows."""

    level: Level
    ngrams: list[Ngram]


@dataclass(frozen=True)
class Estimates:
    """All the probabilities of a small model.

    The markers around a document are spelt `<s>` and `</s>`.
    """

    order: int
    #: What the smoother was given, in order.
    levels: list[LabelledLevel] = field(default_factory=list)
    #: For each seen n-gram of any length, its last word's probability.
    probabilities: dict[Ngram, float] = field(default_factory=dict)
    #: The back-off weight of each seen context of one word or more.
    backoffs: dict[Ngram, float] = field(default_factory=dict)

    def probability(self, word: str, context: str = "") -> float:
        """Return P(word | context), given the corpus's word and ``order - 1`` words before it."""
        history = tuple(context.split())
        if len(history) != self.order - 1:
            raise ValueError(f"the context needs {self.order - 1} words; pad it with {_START}")
        if (word,) not in self.probabilities:
            raise ValueError(f"the corpus has no word {word!r}")
        weight = 1.0
        while (*history, word) not in self.probabilities:
            weight, history = weight * self.backoffs.get(history, 1), history[1:]
        return weight * self.probabilities[*history, word]


def estimate(smoother: Smoother, documents: Iterable[str], order: int = 3) -> Estimates:
    """Fit a smoother to documents of words that are separated by spaces."""
    estimates = Estimates(order)
    fill_in(estimates, smoother, documents)
    return estimates


def fill_in(
    estimates: Estimates,
    smoother: Smoother,
    documents: Iterable[str],
    *,
    min_count: int = 1,
    reserve_unknown: bool = False,
    smallest_blocks: bool = False,
) -> None:
    """Fit a smoother as ``estimate`` does, recording the results in ``estimates`` as they come.

    So if the smoother fails, the last of ``estimates.levels`` is the one that it failed on.
    """

    def work(job: Job, corpus: Corpus, counts: CountedFolds) -> None:
        table = NgramTable.of(job, counts, corpus.folds, min_count)
        if smallest_blocks:
            table = replace(table, budget=replace(table.budget, task_bytes=1))
        names = np.array([_START, _END, *corpus.words.to_pylist()], object)
        _sweep(estimates, smoother, job, derive_levels(job, table), names, reserve_unknown)

    texts = [documents] if isinstance(documents, str) else documents
    with private_resources() as (resources, _), Engine(resources) as engine:
        corpus = engine.read(CorpusSpec(lowercase=False), documents=[t.split() for t in texts])
        engine.work_on_counts(corpus, NgramSettings(order=estimates.order), "test", work)


class _StandIn:
    """A wrapper around a smoother that replaces its ``split``, to record what that is given."""

    def __init__(self, smoother: Smoother, split: Callable[[Level], Split]) -> None:
        self._smoother, self.split = smoother, split

    def __getattr__(self, name: str) -> Any:
        return getattr(self._smoother, name)


def _sweep(
    estimates: Estimates, smoother: Smoother, job: Job, levels: Levels, names: Array, unknown: bool
) -> None:
    """Estimate every level, and enter the results in ``estimates`` under their words."""
    seen = np.flatnonzero(levels.word_totals("count"))
    unigrams: list[Ngram] = [(word,) for word in names[seen]]
    # A sweep without smoothers has the same blocks, and names them even if the smoother fails.
    blocks = (e.grouped for p in levels.partitions for e in sweep(levels, [], p))
    labels = filter(None, (_shown_ngrams(b, names, smoother.single_start) for b in blocks))

    def split(level: Level) -> Split:
        ngrams = unigrams if level.length == 1 else next(labels)
        estimates.levels.append(LabelledLevel(level, ngrams))
        return smoother.split(level)

    watched = cast(Smoother, _StandIn(smoother, split))
    fitted = fit(job, "fit", levels, watched, reserve_unknown=unknown or None)
    by_id = ArrayFile(fitted.unigrams)["inner" if levels.order > 1 else "top"]
    estimates.probabilities.update(zip(unigrams, by_id[seen].tolist(), strict=True))
    for block, grouped, (probability,), (backoff,) in (
        found for p in levels.partitions for found in sweep(levels, [fitted], p)
    ):
        contexts = map(tuple, names[block.contexts[:, ::-1]])
        estimates.backoffs.update(zip(contexts, backoff.tolist(), strict=True))
        rows = _ngrams(grouped, names)
        estimates.probabilities.update(zip(rows, probability.tolist(), strict=True))


def _ngrams(grouped: GroupedBlock, names: Array) -> list[Ngram]:
    ids = np.c_[grouped.block.contexts[grouped.context, ::-1], grouped.block.word]
    return list(map(tuple, names[ids]))


def _shown_ngrams(grouped: GroupedBlock, names: Array, single_start: bool) -> list[Ngram]:
    ngrams, shown = _ngrams(grouped, names), grouped.shown(single_start)
    return ngrams if shown is None else [ngrams[row] for row in np.flatnonzero(shown[1])]
