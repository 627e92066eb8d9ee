import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from ngramlab.stats.kendall import tau_b
from ngramlab.stats.optimality import optimality


def scores(counts, lengths):
    return optimality(np.array(counts, np.int64), np.array(lengths, float))


@pytest.mark.parametrize("scale", [1, 10**18])
def test_an_example_worked_on_paper(scale):
    # Of six pairs, one is concordant, four are discordant and one is tied in count; at best, five
    # are discordant. The word without a length is left out.
    found = scores(np.array([5, 3, 1, 1, 9]) * scale, [1, 3, 2, 6, math.nan])
    expected = {"L": 2.2, "Lr": 3, "Lmin": 2, "eta": 10 / 11, "Psi": 0.8, "Omega": 0.6}
    assert dataclasses.asdict(found) == pytest.approx(expected | {"tau": -3 / 30**0.5}, abs=1e-12)


def test_the_best_pairing_scores_one():
    found = scores([9, 4, 4, 1], [1, 2, 3, 3])
    assert (found.eta, found.Psi, found.Omega) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize(
    ("counts", "lengths"), [([3, 3, 3], [0.1, 0.7, 0.3]), ([7, 2, 1], [0.1] * 3), ([4], [2])]
)
def test_a_constant_leaves_only_eta(counts, lengths):
    found = scores(counts, lengths)
    assert found.eta == pytest.approx(1)
    assert np.isnan([found.Psi, found.Omega, found.tau]).all()


def test_no_words_have_no_scores():
    assert np.isnan(dataclasses.astuple(scores([], []))).all()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 30)), min_size=2))
def test_tau_b_equals_scipy(rows):
    x, y = np.array(rows, float).T
    assert tau_b(x, y) == pytest.approx(kendalltau(x, y).statistic, abs=1e-12, nan_ok=True)
