"""Bias-corrected bootstrap intervals."""

from __future__ import annotations

from math import isnan, nan
from statistics import NormalDist

from ngramlab.lazy import Floats, np
from ngramlab.stats.precision import RHO_DECIMALS

#: With a larger percentage of undefined replicates, the others are no fair sample.
MAX_UNDEFINED_PERCENT = 5


def bias_corrected(estimate: float, replicates: Floats, level: float) -> tuple[float, float]:
    """Return the BC interval (not BCa), leaving out NaN replicates; NaN if there are too many.

    >>> bias_corrected(0.5, np.array([0.0, 0.25, 0.5, 0.75, 1.0]), level=0.5)
    (0.25, 0.75)
    """
    defined = np.round(replicates[~np.isnan(replicates)], RHO_DECIMALS)
    count, undefined = len(defined), len(replicates) - len(defined)
    if isnan(estimate) or not count or 100 * undefined > MAX_UNDEFINED_PERCENT * len(replicates):
        return nan, nan
    centre = np.round(estimate, RHO_DECIMALS)
    below = np.count_nonzero(defined < centre) + np.count_nonzero(defined == centre) / 2
    normal = NormalDist()
    bias = normal.inv_cdf(min(max(float(below), 0.5), count - 0.5) / count)
    reach = -normal.inv_cdf((1 - level) / 2)
    bounds = np.quantile(defined, [normal.cdf(2 * bias - reach), normal.cdf(2 * bias + reach)])
    low, high = (np.round(bounds, RHO_DECIMALS) + 0.0).tolist()  # Adding 0.0 turns -0.0 into 0.0.
    return low, high
