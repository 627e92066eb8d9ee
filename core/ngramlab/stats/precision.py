"""The limits below which a difference between two numbers is taken for rounding noise."""

from __future__ import annotations

from ngramlab.lazy import Floats, np

#: Values are rounded to so many decimals before ranking, or noise would split true ties.
DECIMALS = 9
#: Correlations that agree to so many decimals are equal.
RHO_DECIMALS = 12
#: A smaller share of unexplained variance means that a control explains everything.
NEGLIGIBLE = 1e-12
#: The binary digits that are kept of a probability: about 11 decimal ones.
_SIGNIFICANT_BITS = 36
#: Where most of a column is below this, rounding to `DECIMALS` would merge values that differ.
_TINY = 1e-3
#: So small a share of a column's largest value may be noise around 0.
_NOISE = 1e-14


def without_noise(values: Floats) -> Floats:
    """Round a column so that values which differ only by floating-point noise are tied.

    Most columns are rounded to ``DECIMALS`` places. One that lies between -1 and 1, or is mostly
    tiny, may hold probabilities, whose smallest values differ only beyond those places. It is
    rounded to significant digits instead, and scaled by a power of two so that its largest value is
    near 1. That scaling changes no rank.

    >>> without_noise(np.array([3.0, 3.0 + 1e-14, 1e-15])).tolist()
    [3.0, 3.0, 0.0]
    >>> without_noise(np.array([2.0**-35, 2.0**-36])).tolist()
    [0.5, 0.25]
    """
    values = np.asarray(values, np.float64)
    sizes = np.abs(values[np.isfinite(values)])
    largest = sizes.max(initial=0)
    if largest > 1 and np.median(sizes[sizes > _NOISE * largest]) > _TINY:
        return np.round(values, DECIMALS)
    if (values < 0).any() and (values > 0).any():  # Probabilities, negated or not, have one sign.
        values = np.where(np.abs(values) < _NOISE * largest, 0, values)
    mantissas, exponents = np.frexp(values)
    digits = np.round(np.ldexp(mantissas, _SIGNIFICANT_BITS))
    return np.asarray(np.ldexp(digits, exponents - _SIGNIFICANT_BITS - np.frexp(largest)[1]))
