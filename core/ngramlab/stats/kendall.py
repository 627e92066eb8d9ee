"""Kendall's rank correlation in n log n steps.

scipy has it too, but importing scipy.stats would take a fifth of a run on a small corpus.
"""

from math import nan, sqrt

import numpy as np

from ngramlab.lazy import Floats, Ints
from ngramlab.native.compiling import kernel


def tau_b(x: Floats, y: Floats) -> float:
    """Return Kendall's tau-b; NaN if a variable is constant.

    >>> tau_b(np.array([1.0, 2.0, 2.0]), np.array([1.0, 1.0, 2.0]))
    0.5
    """
    _, x_group, x_ties = np.unique(x, return_inverse=True, return_counts=True)
    _, y_group, y_ties = np.unique(y, return_inverse=True, return_counts=True)
    cells, cell_ties = np.unique(x_group * len(y_ties) + y_group, return_counts=True)
    pairs = len(x) * (len(x) - 1) // 2
    x_tied, y_tied, both_tied = (
        int((ties * (ties - 1) // 2).sum()) for ties in (x_ties, y_ties, cell_ties)
    )
    if pairs in (x_tied, y_tied):
        return nan
    untied = pairs - x_tied - y_tied + both_tied
    discordant = _inversions(cells % len(y_ties), cell_ties, len(y_ties))
    return (untied - 2 * discordant) / sqrt((pairs - x_tied) * (pairs - y_tied))


@kernel
def _inversions(values: Ints, repeats: Ints, distinct: int) -> int:
    """Count the pairs of ``np.repeat(values, repeats)`` whose earlier member is the larger."""
    tree = np.zeros(distinct + 1, np.int64)  # A Fenwick tree of how often each value has come.
    seen = inversions = 0
    for at in range(len(values)):
        larger, node = seen, values[at] + 1
        while node > 0:
            larger -= tree[node]
            node &= node - 1
        inversions += larger * repeats[at]
        seen += repeats[at]
        node = values[at] + 1
        while node <= distinct:
            tree[node] += repeats[at]
            node += node & -node
    return inversions
