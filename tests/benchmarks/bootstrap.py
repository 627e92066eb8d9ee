"""The cost of a bootstrap replicate, against scipy. Run this file as a script.

Both sides compute, on one core, the plain correlations and one partial variant for both predictors.
The scipy side draws row numbers, gathers the rows, and for the residual variants fits the lines
with dot products. It is timed in two forms:

- "one call": a single `spearmanr` on a matrix of all columns, so that each is ranked only once;
- "pairwise": one `spearmanr` for each correlation needed, as most scripts do it.

Our side is `compare_predictors` less the same call with no replications, that is, less the sorting
that is done once. The sides take turns, and each ratio is the median over the turns.
"""

import time
from statistics import median

import numpy as np
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from ngramlab.stats.comparison import PARTIALS, compare_predictors
from ngramlab.stats.ranks import LANES

SIZES = (25_000, 800_000)
TURNS = 5
TARGETS = {"ranks-first": 150, "semi-partial": 10, "raw-residuals": 10}
# The columns are y, z, x, then the residuals of z on x, x on z, y on x and y on z.
RESIDUALS = [(1, 2), (2, 1), (0, 2), (0, 1)]
PAIRS = {
    "ranks-first": [(0, 1), (0, 2), (1, 2)],
    "semi-partial": [(0, 1), (0, 2), (0, 3), (0, 4)],
    "raw-residuals": [(0, 1), (0, 2), (5, 3), (6, 4)],
}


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


def scipy_seconds(data, partial, pairwise):
    generator, words, pairs = np.random.default_rng(1), len(data[0]), PAIRS[partial]
    replications = max(1, 400_000 // words)
    start = time.process_time()
    for _ in range(replications):
        rows = generator.integers(words, size=words)
        columns = [column[rows] for column in data]
        columns += [residual(columns[a], columns[b]) for a, b in RESIDUALS[: np.max(pairs) - 2]]
        if pairwise:
            for a, b in pairs:
                spearmanr(columns[a], columns[b])
        else:
            spearmanr(np.array(columns), axis=1)
    return (time.process_time() - start) / replications


def our_seconds(data, partial, workers=1, clock=time.process_time):
    def seconds(replications):
        start = clock()
        compare_predictors(
            data[0],
            {"model": data[1:]},
            partials=[partial],
            replications=replications,
            level=0.99,
            seed=1,
            workers=workers,
        )
        return clock() - start

    budget = 400_000_000 if partial == "ranks-first" else 25_000_000
    replications = LANES * max(1, budget // len(data[0]) // LANES)
    return (seconds(replications) - seconds(0)) / replications


def row(job, against, words, turns, target):
    """Sum up turns of (our seconds, their seconds) for a replicate."""
    return {
        "job": job,
        "against": against,
        "words": words,
        "seconds": median(ours for ours, _ in turns),
        "peer_seconds": median(theirs for _, theirs in turns),
        "ratio": median(theirs / ours for ours, theirs in turns),
        "target": target,
    }


def measure() -> list[dict]:
    rows = []
    our_seconds(word_list(SIZES[0]), "raw-residuals")  # Loads the kernels.
    for words in SIZES:
        data = word_list(words)
        for partial in PARTIALS:
            turns = {"one call": [], "pairwise": []}
            for _ in range(TURNS):
                ours = our_seconds(data, partial)
                with threadpool_limits(1):  # Or spearmanr's matrix product keeps all cores busy.
                    for form, times in turns.items():
                        times.append((ours, scipy_seconds(data, partial, form == "pairwise")))
            rows += [
                row(f"plain and {partial}", f"scipy, {form}", words, times, TARGETS[partial])
                for form, times in turns.items()
            ]
        times = [
            [our_seconds(data, "ranks-first", workers, time.perf_counter) for workers in (2, 1)]
            for _ in range(TURNS)
        ]
        rows.append(row("plain and ranks-first, 2 workers", "1 worker", words, times, None))
    return rows


if __name__ == "__main__":
    for result in measure():
        ours, theirs = (1e9 * result[key] / result["words"] for key in ("seconds", "peer_seconds"))
        print(
            f"{result['job']:33} {result['words']:8,} words {ours:6.1f} ns a word; "
            f"{result['against']:15} {theirs:7.1f} ns; {result['ratio']:6.1f} times as fast"
        )
