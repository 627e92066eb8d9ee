import numpy as np
import pytest
from scipy.stats import spearmanr

import ngramlab


def test_a_group_named_like_the_baseline_is_still_compared_with_it():
    length, first, second = np.random.default_rng(0).normal(size=(3, 200))
    unigram, bits = length + first, length + 3 * second
    table = {"length": length, "unigram": unigram, "bits": bits}
    table["model"] = np.repeat(["unigram", "bigram"], 100)

    found = ngramlab.correlate(
        table, outcome="length", baseline="unigram", predictor="bits", replications=0
    )

    plain = [row for row in found.to_pylist() if row["kind"] == "plain"]
    assert [row["model"] for row in plain] == ["unigram (bits)", "bigram"]
    for row, group in zip(plain, (slice(100), slice(100, 200)), strict=True):
        assert row["baseline_label"] == "‘unigram’"
        assert row["rho_unigram"] == pytest.approx(spearmanr(length[group], unigram[group])[0])
        assert row["rho_context"] == pytest.approx(spearmanr(length[group], bits[group])[0])
