import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ngramlab.stats.sorting import sort_by_key

NOISE = np.random.default_rng(0).normal(size=200_000)
KEYS = {
    "one": NOISE[:1],
    "equal": NOISE * 0,
    "few values": NOISE * 2,
    "spread": NOISE * 1e9,
    "descending": -np.sort(NOISE) * 1e9,
    "an outlier": np.r_[NOISE * 1e6, 1e100],
    "every magnitude": np.exp(NOISE * 30),
}


@pytest.mark.parametrize("shape", KEYS)
def test_any_keys_are_sorted_with_their_rows(shape):
    given = np.rint(KEYS[shape])
    keys, rows = given.copy(), np.arange(len(given), dtype=np.uint32)
    sort_by_key(keys, rows)
    assert_array_equal(rows, np.argsort(given, kind="stable"))
    assert_array_equal(keys, given[rows])
