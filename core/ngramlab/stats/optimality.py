"""Petrini et al.'s scores of how well a list of words obeys the law of abbreviation."""

from __future__ import annotations

from dataclasses import dataclass

from ngramlab.lazy import Floats, Ints


@dataclass(frozen=True)
class Optimality:
    """The scores of one word list. What is undefined is NaN."""

    L: float
    Lr: float
    Lmin: float
    eta: float
    Psi: float
    Omega: float
    tau: float


def optimality(counts: Ints, lengths: Floats) -> Optimality:
    raise NotImplementedError
