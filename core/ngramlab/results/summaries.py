"""Summarises an analysis's samples: optimality scores, binned means, and how models agree."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations

import numpy as np

from ngramlab.lazy import Floats, Ints
from ngramlab.plugin.study import ModelInfo, OutcomeInfo, Sample
from ngramlab.results.schema import Agreement, Bins, SampleFacts
from ngramlab.stats.optimality import optimality
from ngramlab.stats.precision import without_noise
from ngramlab.stats.spearman import centred_ranks

MOST_BINS = 20
FEWEST_IN_BIN = 10
#: The most pairs of models times words. Beyond it, only the more frequent words are compared.
AGREEMENT_BUDGET = 200_000_000
SCORES = ("eta", "Psi", "Omega", "tau")


def summarize(
    sample: Sample, models: Mapping[str, ModelInfo], outcome: OutcomeInfo
) -> Iterator[SampleFacts]:
    """Summarise one outcome of a sample, for each of its models."""
    measured = sample.outcomes[outcome.label]
    scores_by_words: dict[bytes, dict[str, float]] = {}
    for name in sample.models:
        unigram_bits, values = sample.unigram_bits(name), sample.values(name)
        complete = np.isfinite(measured + unigram_bits + values)
        if (words := complete.tobytes()) not in scores_by_words:
            scores_by_words[words] = _scores(sample.counts[complete], measured[complete], outcome)
        has_bits = models[name].unit == "bits" and complete.any()
        yield SampleFacts(
            corpus=sample.corpus,
            outcome=outcome.label,
            size=sample.size,
            model=name,
            words=int(complete.sum()),
            without_outcome=int((~complete).sum()),
            zero_bit_share=float(np.mean(values[complete] == 0)) if has_bits else 0.0,
            scores=scores_by_words[words],
            unigram_bins=bins(unigram_bits[complete], measured[complete]),
            context_bins=bins(values[complete], measured[complete]),
        )


def _scores(counts: Ints, measured: Floats, outcome: OutcomeInfo) -> dict[str, float]:
    # The scores set lengths against relative frequencies; they mean nothing for other numbers.
    is_length = len(counts) and not outcome.falls and (measured >= 0).all()
    scores = asdict(optimality(counts, measured)) if is_length else {}
    return {name: scores.get(name, math.nan) for name in SCORES}


def bins(predictor: Floats, outcome: Floats) -> Bins:
    """Average in bins of about equally many words, keeping equal predictors together."""
    wanted = min(MOST_BINS, max(1, len(predictor) // FEWEST_IN_BIN))
    below = centred_ranks(without_noise(predictor)) + len(predictor) / 2
    places = below * wanted // max(1, len(predictor))
    _, bin_of, sizes = np.unique(places, return_inverse=True, return_counts=True)
    # Large ties may leave a few words for a bin, whose mean would be noise. They join a neighbour.
    is_kept = 4 * sizes >= len(predictor) // wanted
    bin_of = np.maximum(np.cumsum(is_kept) - 1, 0)[bin_of]
    sizes = np.bincount(bin_of)
    means = np.bincount(bin_of, outcome) / sizes
    with np.errstate(invalid="ignore"):
        variances = np.bincount(bin_of, (outcome - means[bin_of]) ** 2) / (sizes - 1)
    return Bins(
        predictor=tuple((np.bincount(bin_of, predictor) / sizes).tolist()),
        outcome=tuple(means.tolist()),
        error=tuple(np.sqrt(variances / sizes).tolist()),
        words=tuple(sizes.tolist()),
    )


def agreements(samples: Sequence[Sample], models: Mapping[str, ModelInfo]) -> Iterator[Agreement]:
    """Compare each pair of models in the samples of one size, on the words of the first of them."""
    sample_of = {name: sample for sample in samples for name in sample.models}
    names = [name for name in models if name in sample_of]
    most_words = AGREEMENT_BUDGET // max(math.comb(len(names), 2), 1)
    for sample in samples:
        pairs = [pair for pair in combinations(names, 2) if pair[0] in sample.models]
        values = {name: sample.values(name)[:most_words] for name in set().union(*pairs)}
        ranks: dict[tuple[str, bytes], Floats] = {}  # Most pairs have the same words.
        for first, second in pairs:
            both = np.isfinite(values[first] + values[second])
            words = np.packbits(both).tobytes()
            for name in (first, second):
                if (name, words) not in ranks:
                    ranks[name, words] = centred_ranks(without_noise(values[name][both]))
            x, y = ranks[first, words], ranks[second, words]
            spread = math.sqrt((x @ x) * (y @ y))
            gaps = np.abs(values[first] - values[second])[both]
            scale, other_scale = (
                (models[name].unit, models[name].falls) for name in (first, second)
            )
            has_gaps = len(gaps) and models[first].unit and scale == other_scale
            yield Agreement(
                corpus=sample.corpus,
                size=sample.size,
                first=first,
                second=second,
                words=len(x),
                rho=float(np.clip(x @ y / spread, -1, 1)) if spread and len(x) >= 3 else math.nan,
                mean_gap=float(gaps.mean()) if has_gaps else math.nan,
                largest_gap=float(gaps.max()) if has_gaps else math.nan,
            )
