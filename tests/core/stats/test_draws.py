from collections import Counter

import numpy as np
import pytest
from scipy import stats

from ngramlab.stats.draws import draw_batch

UNLIKELY = 1e-4


def resamples(words, batches):
    return np.hstack([draw_batch(words, 5, batch) for batch in range(batches)]).T.astype(int)


@pytest.mark.parametrize("words", [1, 3, 1023, 1024, 1025, 70_001])
def test_a_resample_has_as_many_words_as_the_sample(words):
    assert (resamples(words, 1).sum(axis=1) == words).all()


def test_every_resample_of_five_words_has_its_multinomial_probability():
    seen = Counter(map(tuple, resamples(5, 500).tolist()))
    expected = stats.multinomial.pmf(list(seen), 5, [0.2] * 5) * seen.total()
    assert len(seen) == 126
    assert stats.chisquare(list(seen.values()), expected).pvalue > UNLIKELY


def test_words_are_equally_likely_and_their_picks_independent():
    words = 7003
    draws = resamples(words, 10)
    assert UNLIKELY < stats.chisquare(draws.sum(axis=0)).pvalue < 1 - UNLIKELY
    expected = np.r_[
        stats.binom.pmf(range(7), words, 1 / words), stats.binom.sf(6, words, 1 / words)
    ]
    seen = np.bincount(np.minimum(draws, 7).ravel())
    assert stats.chisquare(seen, expected * draws.size).pvalue > UNLIKELY


@pytest.mark.parametrize("part", [slice(1024), slice(500, 2500), slice(None, None, 2)])
def test_the_total_of_a_part_varies_as_a_binomial(part):
    draws = resamples(3001, 40)[:, part]
    variance = stats.binom.var(3001, draws.shape[1] / 3001)
    assert draws.sum(axis=1).var() == pytest.approx(variance, rel=0.12)


def test_replicates_are_unrelated():
    draws = np.vstack([resamples(10_000, 2), draw_batch(10_000, 6, 0).T])
    assert np.abs(np.triu(np.corrcoef(draws), 1)).max() < 0.055
