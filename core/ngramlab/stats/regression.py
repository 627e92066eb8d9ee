"""Least squares, judged by the likelihood of held-out rows (Goodkind & Bicknell 2018).

A predictor's gain is the mean, over the rows, of their held-out log density with the predictor
less that without it. Rows of one item are not independent, so intervals rest on clusters of rows.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from ngramlab.lazy import Floats, Ints

FOLDS = 10
#: So many stretches of consecutive rows stand for the items where there are fewer than ``FOLDS``.
BLOCKS = 20
#: A column is collinear if the earlier ones leave less than this share of its spread. That is more
#: than R's 1e-7, since values that were once single precision differ by about so much.
TOLERANCE = 1e-5
#: A column is constant if it varies by less than this share of its size, which is rounding.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class FoldsAndClusters:
    """The division of a regression's rows into folds, and into clusters of dependent rows."""

    fold: Ints
    #: Numbered from 0 without gaps. ``None`` if the rows are independent.
    cluster: Ints | None

    @classmethod
    def in_order(cls, item: Ints) -> Self:
        """Put consecutive items into each fold, and make each item a cluster.

        ``item`` must ascend. With fewer items than folds, stretches of rows take their place.

        >>> FoldsAndClusters.in_order(np.arange(20) * 3).fold.tolist()[:6]
        [0, 0, 1, 1, 2, 2]
        """
        number = np.cumsum(np.diff(item, prepend=item[0]) > 0)
        if (items := number[-1] + 1) >= FOLDS:
            return cls(FOLDS * number // items, number)
        return cls(_stretches(len(item), FOLDS), _stretches(len(item), BLOCKS))

    @classmethod
    def at_random(cls, rows: int, seed: int, cluster: Ints | None = None) -> Self:
        """Assign the rows at random to folds of equal size."""
        # numpy keeps a bit generator's output the same in every release, but not a Generator's.
        draws = np.random.PCG64(seed % 2**64).random_raw(rows)
        return cls(np.argsort(draws) % FOLDS, cluster)

    @property
    def clusters(self) -> int:
        """The number of independent units."""
        return len(self.fold) if self.cluster is None else int(self.cluster.max()) + 1


def _stretches(rows: int, parts: int) -> Ints:
    """Cut the rows into equal intervals that include their upper ends, as R's `cut` does."""
    rounded_up = -(-parts * np.arange(rows) // (rows - 1))
    return np.maximum(rounded_up - 1, 0)


def fewest_rows(columns: int) -> int:
    """Return the rows that a regression needs: one in each block, and two for each coefficient."""
    return max(BLOCKS + 1, 2 * (columns + 1))


class Gain(NamedTuple):
    """A mean gain in log-likelihood, in nats a row. ``p`` is one-sided, against no gain."""

    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def mean_gain(gains: Floats, division: FoldsAndClusters, level: float) -> Gain:
    """Average the rows' gains, with Student's t on the clusters' sums."""
    sums = gains if division.cluster is None else np.bincount(division.cluster, gains)
    mean, freedom = float(gains.mean()), len(sums) - 1
    error = float(sums.std(ddof=1)) * math.sqrt(len(sums)) / len(gains)
    reach = float(stdtrit(freedom, (1 + level) / 2)) * error
    p = float(stdtr(freedom, -mean / error)) if error else math.nan
    return Gain(mean, mean - reach, mean + reach, p)


class Coefficients(NamedTuple):
    """A fit to all rows. The arrays have the intercept first, and then the columns."""

    estimate: Floats
    error: Floats
    low: Floats
    high: Floats
    #: Two-sided.
    p: Floats
    #: The column's standard deviation over the outcome's. It standardises an estimate.
    standardizer: Floats
    r_squared: float


class LeastSquares:
    """Regressions of one outcome on any choice among some columns, which have no missing values.

    Each fold's rows are reduced once to the triangle of their QR decomposition. Every fit then
    takes just those triangles, and is as accurate as one to the rows themselves.
    """

    def __init__(
        self, columns: Sequence[Floats], outcome: Floats, division: FoldsAndClusters
    ) -> None:
        self.division = division
        # A row for the intercept, for each column and for the outcome; the latter standardised.
        self._data = data = np.array([np.ones(len(outcome)), *columns, outcome])
        self._means, self._spreads = np.zeros(len(data)), np.ones(len(data))
        for at, values in enumerate(data[1:], 1):
            self._means[at], spread = values.mean(), values.std()
            varies = spread > _ROUNDING * abs(self._means[at])
            self._spreads[at] = spread if varies else np.inf
            values -= self._means[at]
            values /= self._spreads[at]
        self._rows = [np.flatnonzero(division.fold == fold) for fold in range(FOLDS)]
        self._triangles = [_triangle(data.take(rows, 1).T) for rows in self._rows]
        self._whole = np.vstack(self._triangles)

    def explained_by(
        self, column: int | None, others: Sequence[int], tolerance: float = TOLERANCE
    ) -> list[int] | None:
        """Tell whether a column is a linear combination of ``others``, and of which of them.

        The result is ``None`` if it is not, and an empty list if the column is constant. ``others``
        must be linearly independent. The column ``None`` stands for the outcome.
        """
        target = self._whole[:, -1 if column is None else column + 1]
        basis = self._whole[:, _with_intercept(others)]
        weights = np.linalg.lstsq(basis, target)[0]
        if np.linalg.norm(target - basis @ weights) > tolerance * np.linalg.norm(target):
            return None
        is_used = np.abs(weights[1:]) > tolerance
        return [other for other, used in zip(others, is_used, strict=True) if used]

    def held_out_log_densities(self, columns: Sequence[int]) -> Floats:
        """Return each row's Gaussian log density under the fit to the other folds."""
        used, rows = _with_intercept(columns), self._data.shape[1]
        weights, variances = np.zeros((FOLDS, len(self._data))), np.zeros(FOLDS)
        for fold, held_out in enumerate(self._rows):
            fitted = np.vstack(self._triangles[:fold] + self._triangles[fold + 1 :])
            kept = _independent(fitted, used)  # A column may vary in the held-out fold alone.
            weights[fold, kept] = -np.linalg.lstsq(fitted[:, kept], fitted[:, -1])[0]
            weights[fold, -1] = 1
            freedom = rows - len(held_out) - len(kept)
            variances[fold] = np.sum((fitted @ weights[fold]) ** 2) / freedom
        folds = self.division.fold
        residuals = self._data[-1].copy()
        for at in used:
            residuals += weights[:, at][folds] * self._data[at]
        scales = np.log(2 * np.pi * variances * self._spreads[-1] ** 2)
        return np.asarray(-0.5 * (scales[folds] + residuals**2 / variances[folds]))

    def residuals(self, columns: Sequence[int], *, restoring: Sequence[int] = ()) -> Floats:
        """Return the residuals of the fit to all rows, with the terms ``restoring`` added back."""
        used = _with_intercept(columns)
        weights = np.zeros(len(self._data))
        weights[used] = -np.linalg.lstsq(self._whole[:, used], self._whole[:, -1])[0]
        weights[[column + 1 for column in restoring]], weights[-1] = 0, 1
        return np.asarray(weights @ self._data * self._spreads[-1])

    def coefficients(self, columns: Sequence[int], level: float) -> Coefficients:
        """Fit all rows. Errors are clustered, or HC3 for independent rows, as in statsmodels."""
        used, cluster = _with_intercept(columns), self.division.cluster
        triangle = _triangle(self._whole[:, [*used, -1]])
        inverse = np.linalg.inv(triangle[:-1, :-1])
        basis = inverse.T @ self._data[used]  # Its rows are orthonormal.
        residuals = self._data[-1] - triangle[:-1, -1] @ basis
        rows, units = len(residuals), self.division.clusters
        if cluster is None:
            leverage = np.einsum("ij,ij->j", basis, basis)
            # A row that alone decides a coefficient leaves the errors undefined.
            scores = basis * (residuals / np.where(leverage < 1 - TOLERANCE, 1 - leverage, np.nan))
            correction, freedom = 1.0, rows - len(used)
        else:
            scores = np.array([np.bincount(cluster, own * residuals) for own in basis])
            correction, freedom = units / (units - 1) * (rows - 1) / (rows - len(used)), units - 1

        to_original_units = np.diag(self._spreads[-1] / self._spreads[used])
        to_original_units[0] -= self._means[used] * to_original_units.diagonal()
        transform = to_original_units @ inverse
        estimate = transform @ triangle[:-1, -1]
        estimate[0] += self._means[-1]
        error = np.sqrt(correction * np.diag(transform @ (scores @ scores.T) @ transform.T))
        reach = stdtrit(freedom, (1 + level) / 2) * error
        return Coefficients(
            estimate=estimate,
            error=error,
            low=estimate - reach,
            high=estimate + reach,
            p=2 * stdtr(freedom, -np.abs(estimate / error)),
            standardizer=np.append(np.nan, self._spreads[used[1:]] / self._spreads[-1]),
            r_squared=float(1 - np.mean(residuals**2)),
        )


def _triangle(matrix: Floats) -> Floats:
    """Return the R of a QR decomposition. R'R equals the matrix's own X'X."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def _independent(matrix: Floats, columns: Sequence[int]) -> list[int]:
    """Leave out each of a matrix's columns that the earlier ones explain."""
    kept = list(columns)
    while True:
        own_part = np.abs(_triangle(matrix[:, kept]).diagonal())
        is_explained = own_part <= TOLERANCE * np.linalg.norm(matrix[:, kept], axis=0)
        if not is_explained.any():
            return kept
        del kept[is_explained.argmax()]


def _with_intercept(columns: Sequence[int]) -> list[int]:
    return [0, *(column + 1 for column in columns)]
