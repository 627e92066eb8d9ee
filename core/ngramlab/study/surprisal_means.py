"""Adds up a language model's surprisals for each word of a corpus, in steps that can be resumed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramlab import progress, prose
from ngramlab.corpus.passages import CONTEXT_ID, passages
from ngramlab.lazy import Array, Floats
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.predictor import CorpusView, LanguageModel
from ngramlab.runtime.arrays import ArrayFile, save, task_file
from ngramlab.runtime.cache_keys import digest
from ngramlab.stimuli.scoring import scored_by

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.corpus.inputs import Inputs
    from ngramlab.engine.engine import Engine

#: The tokens before each stretch of a sample that a model reads first, and that do not count.
CONTEXT_TOKENS = 128


class SurprisalSums(NamedTuple):
    """For each of the engine's word ids, the totals of its tokens in the sample."""

    bits: Floats
    scored: Floats
    #: The tokens to which the model gave no value.
    left_out: Floats


def surprisal_sums(
    model: LanguageModel,
    view: CorpusView,
    engine: Engine,
    corpus: Corpus,
    inputs: Inputs,
    folds: int,
    max_tokens: int | None,
) -> SurprisalSums:
    """Score a sample of the first ``folds`` folds, or take its sums from the cache."""
    with model.blamed():
        key = digest(corpus.key, corpus.seed, folds, max_tokens, model, model.fingerprint())
    total = min(int(view.counts.sum()), max_tokens or np.inf)

    def compute() -> Floats:
        sums = SurprisalSums(*np.zeros((3, corpus.ids)))
        blocks = passages(corpus, inputs, folds, max_tokens, corpus.seed, CONTEXT_TOKENS)
        with (
            engine.runner.scratch(key, f"{model.label} in {corpus.label}", corpus.build) as job,
            progress.stage(prose.capitalized(model.label), total) as advance,
        ):
            in_batches = _with_ids(_read_ahead(blocks), model.batch_tokens)
            for number, (batch, ids) in enumerate(in_batches):
                file = job.step(f"batch-{number}", partial(_score, model, view, batch, ids))
                saved = ArrayFile(job.folder / file)
                for name, column in sums._asdict().items():
                    column[saved["words"]] += saved[name]
                advance(int(np.count_nonzero(ids != CONTEXT_ID)))
        return np.stack(sums)

    return SurprisalSums(*engine.remember(corpus, key, compute))


def _read_ahead(blocks: Iterator[tuple[Passages, Array]]) -> Iterator[tuple[Passages, Array]]:
    """Yield the blocks, while another thread reads and tokenises the next one."""
    context = copy_context()  # It has the files that are being watched for changes.

    def read_next() -> tuple[Passages, Array] | None:
        return context.run(lambda: next(blocks, None))

    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(read_next)
        while (block := coming.result()) is not None:
            coming = reader.submit(read_next)
            yield block


def batches(blocks: Iterable[Passages], tokens: int) -> Iterator[Passages]:
    """Divide blocks into batches of whole texts, each of about so many tokens."""
    for block in blocks:
        firsts = np.flatnonzero(np.diff(block.offsets[:-1] // tokens, prepend=-1))
        for first, last in pairwise([*firsts, len(block.texts)]):
            yield block.part(first, last)


def _with_ids(
    blocks: Iterable[tuple[Passages, Array]], tokens: int
) -> Iterator[tuple[Passages, Array]]:
    for block, ids in blocks:
        for batch in batches([block], tokens):
            own, ids = np.split(ids, [len(batch.forms)])
            yield batch, own


def _score(
    model: LanguageModel, view: CorpusView, batch: Passages, ids: Array, prefix: Path
) -> str:
    """Save the sums of one batch's words, and return the file's name."""
    is_drawn = ids != CONTEXT_ID
    bits = scored_by(model, batch, view)[is_drawn]
    coded = pc.dictionary_encode(ids[is_drawn])
    words, word = np.asarray(coded.dictionary), np.asarray(coded.indices)
    is_missing = np.isnan(bits)
    columns = np.where(is_missing, 0, bits), ~is_missing, is_missing
    sums = SurprisalSums(*(np.bincount(word, column).astype(np.float64) for column in columns))
    return save(task_file(prefix, "sums"), words=words, **sums._asdict()).name
