"""Petrini et al.'s scores of how well a list of words obeys the law of abbreviation."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan

from ngramlab.lazy import Floats, Ints, np
from ngramlab.stats.precision import DECIMALS


@dataclass(frozen=True)
class Optimality:
    """The scores of one word list. What is undefined is NaN."""

    L: float  #: The mean length of a token.
    Lr: float  #: The same if lengths were shuffled: the mean length of a type.
    Lmin: float  #: The same if the shortest lengths went to the most frequent words.
    eta: float  #: ``Lmin / L``
    Psi: float  #: ``(Lr - L) / (Lr - Lmin)``
    Omega: float  #: ``tau`` over its value under the pairing of ``Lmin``.
    tau: float  #: Kendall's tau-b of frequency and length.


def optimality(counts: Ints, lengths: Floats) -> Optimality:
    """Score a word list, leaving out the words that have no length.

    >>> scores = optimality(np.array([5, 2, 1]), np.array([1.0, 4.0, 3.0]))
    >>> scores.L, scores.Lmin, scores.eta
    (2.0, 1.875, 0.9375)
    """
    has_length = np.isfinite(lengths)
    counts, lengths = counts[has_length].astype(np.float64), lengths[has_length].astype(np.float64)
    if not counts.sum():
        return Optimality(nan, nan, nan, nan, nan, nan, nan)
    best_counts, best_lengths = np.sort(counts)[::-1], np.sort(lengths)
    actual = float(np.average(lengths, weights=counts))
    least = float(np.average(best_lengths, weights=best_counts))
    random = float(lengths.mean())
    tau = _tau_b(counts, np.round(lengths, DECIMALS))
    # If counts or lengths are all equal, tau is undefined and `random - least` is rounding noise.
    room = nan if np.isnan(tau) else random - least
    return Optimality(
        L=actual,
        Lr=random,
        Lmin=least,
        eta=_ratio(least, actual),
        Psi=_ratio(random - actual, room),
        Omega=_ratio(tau, _tau_b(best_counts, np.round(best_lengths, DECIMALS))),
        tau=tau,
    )


def _tau_b(x: Floats, y: Floats) -> float:
    from ngramlab.stats.kendall import tau_b

    return tau_b(x, y)


def _ratio(part: float, whole: float) -> float:
    return part / whole + 0.0 if whole else nan  # Adding 0.0 turns -0.0 into 0.0.
