"""The bootstrap for several corpora at once, so that their results can be subtracted.

Corpora of one language share most of their words, and their correlations err together. So the
words are drawn once from the union of all the corpora's words, and each corpus takes those that it
has.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.lazy import Floats, Ints
from ngramlab.stats.complete_rows import CompleteRows
from ngramlab.stats.correlations import Correlations
from ngramlab.stats.draws import draw_batch
from ngramlab.stats.ranks import LANES


def differences_on_shared_draws(
    samples: Sequence[tuple[pa.Array, CompleteRows]], replications: int, seed: int, workers: int
) -> Floats:
    """Return each sample's plain ρ of the predictor minus that of the baseline.

    Each sample is a pair of its distinct words and their values, with at least one complete row.
    The result has a row for each sample: the observed difference, then that of each replicate.
    """
    kept = [words.filter(rows.is_kept) for words, rows in samples]
    union = pc.unique(pa.concat_arrays(kept)).sort()  # The order of the samples must not matter.
    places = [np.asarray(pc.index_in(words, union)) for words in kept]
    prepared = [Correlations(r.outcome, [(r.baseline, r.predictor)], ()) for _, r in samples]

    def differences(draws: Ints, lanes: int) -> Floats:
        rhos = [
            correlations.evaluate(draws.take(own, axis=0), lanes)[0, 0]
            for correlations, own in zip(prepared, places, strict=True)
        ]
        return np.array([predictor - baseline for baseline, predictor in rhos])

    def replicate(first: int) -> Floats:
        draws = draw_batch(len(union), seed, first // LANES)
        return differences(draws, min(LANES, replications - first))

    observed = differences(np.ones((len(union), 1), np.uint8), 1)
    with ThreadPoolExecutor(workers, thread_name_prefix="bootstrap") as pool:
        return np.hstack([observed, *pool.map(replicate, range(0, replications, LANES))])
