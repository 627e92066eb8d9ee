"""Where rounding noise ends and data begin."""

#: Values are rounded to so many decimals before ranking, or noise would split true ties.
DECIMALS = 9
#: Correlations that agree to so many decimals are equal.
RHO_DECIMALS = 12
#: A smaller share of unexplained variance means that a control explains everything.
NEGLIGIBLE = 1e-12
