"""Reducing the analysed words to the little that a report shows."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import combinations_with_replacement

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.lazy import Floats
from ngramlab.report.findings import Agreement, Bins, SampleFacts
from ngramlab.stats.optimality import optimality
from ngramlab.stats.precision import DECIMALS
from ngramlab.stats.spearman import centred_ranks

HEAD_WORDS = 2000
MOST_BINS = 20
FEWEST_IN_BIN = 10
# Pairs of models times words: the largest grids are compared on their more frequent words.
AGREEMENT_BUDGET = 200_000_000
_COLUMNS = ["word", "count", "outcome", "unigram_bits", "context_bits"]


def describe_sample(
    words: pa.Table,
    *,
    analysis: str,
    outcome: str,
    size: str,
    model: str,
    without_outcome: int = 0,
    negated: bool = False,
) -> SampleFacts:
    """Summarise a table of word, count, outcome, unigram_bits and context_bits.

    The most frequent word comes first, and the outcome is as measured, not negated.
    """
    values = np.array([_floats(words[name]) for name in _COLUMNS[1:]])
    complete = ~np.isnan(values[1:]).any(axis=0)
    counts, measured, unigram, context = values[:, complete]
    # The scores set lengths against relative frequencies; they mean nothing for other numbers.
    scored = len(counts) and not negated and (counts > 0).all() and (measured >= 0).all()
    scores = asdict(optimality(counts.astype(np.int64), measured)) if scored else {}
    return SampleFacts(
        analysis=analysis,
        outcome=outcome,
        size=size,
        model=model,
        words=len(counts),
        without_outcome=without_outcome,
        negated=negated,
        zero_bit_share=float(np.mean(context.round(DECIMALS) == 0)) if len(counts) else 0.0,
        scores={name: scores.get(name, math.nan) for name in ("eta", "Psi", "Omega", "tau")},
        unigram_bins=bins(unigram, measured),
        context_bins=bins(context, measured),
        # `take` copies, where a slice would keep the whole sample alive.
        head=words.select(_COLUMNS).take(np.flatnonzero(complete)[:HEAD_WORDS]),
    )


def bins(predictor: Floats, outcome: Floats) -> Bins:
    """Average in bins of about equally many words, keeping equal predictors together."""
    finite = np.isfinite(predictor) & np.isfinite(outcome)
    predictor, outcome = predictor[finite], outcome[finite]
    wanted = min(MOST_BINS, max(1, len(predictor) // FEWEST_IN_BIN))
    below = centred_ranks(predictor.round(DECIMALS)) + len(predictor) / 2
    places = below * wanted // max(1, len(predictor))
    _, bin_of, sizes = np.unique(places, return_inverse=True, return_counts=True)
    means = np.bincount(bin_of, outcome) / sizes
    with np.errstate(invalid="ignore"):
        variances = np.bincount(bin_of, (outcome - means[bin_of]) ** 2) / (sizes - 1)
    return Bins(
        predictor=tuple((np.bincount(bin_of, predictor) / sizes).tolist()),
        outcome=tuple(means.tolist()),
        error=tuple(np.sqrt(variances / sizes).tolist()),
        words=tuple(sizes.tolist()),
    )


def compare_models(
    samples: Mapping[str, pa.Table], *, analysis: str, size: str
) -> tuple[Agreement, ...]:
    """Compare each pair of models: tables of word and context_bits, the most frequent first."""
    pairs = math.comb(len(samples), 2)
    if not pairs:
        return ()
    # Most models have the same words, so they are matched and ranked together.
    families: list[tuple[pa.ChunkedArray, dict[str, Floats]]] = []
    for name, table in samples.items():
        table = table.slice(0, AGREEMENT_BUDGET // pairs)
        table = table.filter(pc.is_finite(table["context_bits"]))
        words = table["word"].cast(pa.large_string())
        bits = next((bits for known, bits in families if known.equals(words)), {})
        if not bits:
            families.append((words, bits))
        bits[name] = _floats(table["context_bits"])
    position = {name: number for number, name in enumerate(samples)}
    found = []
    for (words, bits), (other_words, other_bits) in combinations_with_replacement(families, 2):
        ours, theirs = bits, other_bits
        if bits is not other_bits:
            there = pc.index_in(words, other_words)
            here, there = np.asarray(there.is_valid()), np.asarray(there.drop_null())
            ours = {name: values[here] for name, values in bits.items()}
            theirs = {name: values[there] for name, values in other_bits.items()}
        for names, count, rho, gaps in _pairs(ours, theirs):
            first, second = sorted(names, key=position.__getitem__)
            found.append(
                Agreement(
                    analysis=analysis,
                    size=size,
                    first=first,
                    second=second,
                    words=count,
                    rho=rho,
                    mean_gap=float(gaps.mean()) if count else math.nan,
                    largest_gap=float(gaps.max()) if count else math.nan,
                )
            )
    return tuple(sorted(found, key=lambda pair: (position[pair.first], position[pair.second])))


def _pairs(
    ours: dict[str, Floats], theirs: dict[str, Floats]
) -> Iterator[tuple[tuple[str, str], int, float, Floats]]:
    bits = ours | theirs
    centred = {name: centred_ranks(values.round(DECIMALS)) for name, values in bits.items()}
    squares = {name: float(ranks @ ranks) for name, ranks in centred.items()}
    for number, first in enumerate(ours):
        for second in list(theirs)[number + 1 if ours is theirs else 0 :]:
            count, scale = len(bits[first]), math.sqrt(squares[first] * squares[second])
            rho = centred[first] @ centred[second] / scale if scale and count >= 3 else math.nan
            gaps = np.abs(bits[first] - bits[second])
            yield (first, second), count, float(np.clip(rho, -1, 1)), gaps


def _floats(column: pa.ChunkedArray) -> Floats:
    return np.asarray(column.cast(pa.float64(), safe=False), np.float64)
