"""A predictor that falls with surprisal is negated, and the results say so."""

from typing import ClassVar

import pyarrow.parquet as pq
import pytest
from scipy.stats import spearmanr

import ngramlab
from support.experiments import offering


class RawCount(ngramlab.Predictor):
    """How often a word occurs."""

    name: ClassVar[str] = "raw-count"
    label: ClassVar[str] = "the raw count"
    falls_with_surprisal: ClassVar[bool] = True

    def values(self, corpus):
        return corpus.counts


def test_what_was_negated_is_said_wherever_its_correlation_stands(tmp_path):
    spec = {
        "corpus": {"reader": "demo", "language": "en"},
        "models": {"range": {"type": "raw-count"}},
        "analyses": {"length": {"filters": [], "outcomes": ["syllables"], "top": [300]}},
        "statistics": {"replications": 0},
    }
    with offering(RawCount):
        results = ngramlab.run(spec, tmp_path / "out")
    plain, _ = results.correlations.to_pylist()
    words = pq.read_table(tmp_path / "out/samples.parquet").drop_null()
    own = spearmanr(words["syllables"], words["range"], nan_policy="omit").statistic
    assert (plain["negated"], plain["rho_context"]) == ("predictor", pytest.approx(-own))
    for file in ("tables/differences-length.tex", "report.html"):
        assert "the raw count are negated" in (tmp_path / "out" / file).read_text("utf-8")
    figure = tmp_path / "out/figures/correlations-length.svg"
    assert "range (negated)" in figure.read_text("utf-8")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "The values of length in syllables were counted from the spelling" in page
