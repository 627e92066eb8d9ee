"""The correlations of samples and of their resamples, on all cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np

from ngramlab.lazy import Floats
from ngramlab.stats.correlations import Correlations
from ngramlab.stats.draws import draw_batch
from ngramlab.stats.ranks import LANES


def bootstrap(
    samples: Sequence[Correlations],
    replications: int,
    seed: int,
    workers: int,
    advance: Callable[[int], None],
) -> list[Floats]:
    """Return each sample's ρ as `Correlations.evaluate` does, observed and then in each replicate.

    The samples must have the same number of words. They then have the same resamples, and drawing
    those is much of the work. ``advance`` is called in the calling thread only.
    """
    words, abandoned = samples[0].words, Event()

    def replicate(first: int) -> list[Floats]:
        draws, lanes = draw_batch(words, seed, first // LANES), min(LANES, replications - first)
        return [sample.evaluate(draws, lanes, abandoned.is_set) for sample in samples]

    batches = [[sample.evaluate(np.ones((words, 1), np.uint8), 1) for sample in samples]]
    pool = ThreadPoolExecutor(workers, thread_name_prefix="bootstrap")
    try:
        for batch in pool.map(replicate, range(0, replications, LANES)):
            batches.append(batch)
            advance(batch[0].shape[-1])
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
    return [np.concatenate(rhos, axis=-1) for rhos in zip(*batches, strict=True)]
