"""The cost of a bootstrap replicate, against scipy.

Both sides compute, on one core, the plain correlations and one partial variant for both predictors.
The scipy side draws row numbers, gathers the rows, and for the residual variants fits the lines
with dot products. It then calls `spearmanr` once on a matrix of all the columns, so that each is
ranked only once.

Our side is `compare_predictors` less the same call with no replications, that is, less the sorting
that is done once. The sides take turns.
"""

import time
from statistics import median

import numpy as np
from scipy.stats import spearmanr
from tables import as_fast
from threadpoolctl import threadpool_limits
from timing import Timing

from ngramlab.stats.comparison import compare_predictors
from ngramlab.stats.ranks import LANES

WORDS, TURNS = 25_000, 5
#: The columns are y, z, x, and then the residuals of z on x and of x on z.
RESIDUALS = {"ranks-first": [], "semi-partial": [(1, 2), (2, 1)]}


def word_list(words):
    """Lengths with few values, bits from tied Zipf counts, and context bits with ties at 0."""
    generator = np.random.default_rng(0)
    rank = np.arange(1, words + 1)
    counts = np.maximum(1, 8e6 / rank / (1 + rank / 12_000) ** 0.65).astype(int)
    unigram = -np.log2(counts / 8e7)
    lengths = 1.0 + generator.poisson(0.45 * unigram)
    return lengths, unigram, np.maximum(0, generator.normal(4 + unigram / 4, 5))


def residual(target, control):
    target, control = target - target.mean(), control - control.mean()
    slope = np.einsum("i,i", target, control) / np.einsum("i,i", control, control)
    return np.round(target - slope * control, 9)


def scipy_seconds(data, partial, replications=16):
    generator, start = np.random.default_rng(1), time.process_time()
    with threadpool_limits(1):  # Or spearmanr's matrix product keeps all cores busy.
        for _ in range(replications):
            rows = generator.integers(WORDS, size=WORDS)
            columns = [column[rows] for column in data]
            columns += [residual(columns[a], columns[b]) for a, b in RESIDUALS[partial]]
            spearmanr(np.array(columns), axis=1)
    return (time.process_time() - start) / replications


def our_seconds(data, partial):
    def seconds(replications):
        start = time.process_time()
        settings = {"replications": replications, "level": 0.99, "seed": 1, "workers": 1}
        compare_predictors(data[0], {"model": data[1:]}, partials=[partial], **settings)
        return time.process_time() - start

    replications = LANES * (250 if partial == "ranks-first" else 15)
    return (seconds(replications) - seconds(0)) / replications


def measure():
    data, rows = word_list(WORDS), []
    our_seconds(data, "semi-partial")  # This loads the kernels.
    for partial in RESIDUALS:
        turns = [(our_seconds(data, partial), scipy_seconds(data, partial)) for _ in range(TURNS)]
        ours, theirs = (Timing(median(seconds)) for seconds in zip(*turns, strict=True))
        job = f"A bootstrap replicate of {WORDS:,} words, `{partial}`"
        rows.append(as_fast(job, ours, "scipy", theirs))
    return rows
