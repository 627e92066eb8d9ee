import numpy as np
import pytest

from ngramlab.stats.intervals import bias_corrected

REPLICATES = np.array([-0.04, -0.01, 0.02, 0.03, 0.05, 0.06, 0.08, 0.11, 0.13, 0.20])


@pytest.mark.parametrize("noise", [0, 1e-15, -1e-15])
@pytest.mark.parametrize(
    ("level", "interval"), [(0.8, (0.000891848, 0.160528346)), (0.99, (-0.037286722, 0.198520633))]
)
def test_worked_example(level, interval, noise):
    assert bias_corrected(0.06 + noise, REPLICATES, level) == pytest.approx(interval, abs=5e-10)


def test_equal_replicates_give_a_point():
    assert bias_corrected(0.3, np.full(50, 0.3), 0.99) == (0.3, 0.3)


@pytest.mark.parametrize(("estimate", "nearest"), [(-1, -0.04), (1, 0.2)])
def test_an_estimate_beyond_all_replicates_is_clamped(estimate, nearest):
    assert bias_corrected(estimate, REPLICATES, 0.5) == pytest.approx((nearest, nearest), abs=0.003)


def test_five_percent_may_be_undefined_and_no_more():
    defined = np.linspace(-1, 1, 95)
    assert bias_corrected(0, np.r_[defined, [np.nan] * 5], 0.9) == pytest.approx((-0.9, 0.9))
    assert np.isnan(bias_corrected(0, np.r_[defined[1:], [np.nan] * 6], 0.9)).all()
