"""Runs the regressions of one dataset, and keeps only what the results need."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Bools, Floats
from ngramlab.stats.regression import (
    FOLDS,
    FoldsAndClusters,
    Gain,
    LeastSquares,
    fewest_rows,
    mean_gain,
)
from ngramlab_plugins.analyses.regression.dataset import Dataset, Variable, term_name
from ngramlab_plugins.analyses.regression.results import (
    DOUBTFUL,
    Curve,
    Fit,
    ModelGain,
    Residual,
    Term,
    UnfittedTerm,
    deciding,
)

#: So many words are listed on either side of the fit.
LARGEST_RESIDUALS = 10
#: A column is nearly collinear if the others leave less than this share of its spread unexplained.
#: That is a variance inflation factor of 1,000.
_NEARLY_COLLINEAR = 0.0316
_MOST_BINS = 15
_FEWEST_IN_BIN = 20
INTERCEPT = "(intercept)"


def fit(dataset: Dataset, *, together: bool, level: float, seed: int) -> Fit:
    """Fit every model to the same rows: those that have all the values."""
    variables = [*dataset.controls, *dataset.predictors]
    is_complete = dataset.complete_rows()
    rows = int(is_complete.sum())
    result = Fit(
        place=dataset.place,
        noun=dataset.noun,
        outcome=dataset.outcome.name,
        outcome_label=dataset.outcome.label,
        outcome_unit=dataset.outcome.unit,
        controls={control.name: control.label for control in dataset.controls},
        predictors=[predictor.label for predictor in dataset.predictors],
        lags=max((len(variable.columns) for variable in variables), default=1) - 1,
        unfitted=[
            UnfittedTerm(own.name, lag, "constant")
            for own in variables
            for lag in own.constant_lags
        ],
        rows=rows,
        left_out=len(is_complete) - rows,
        has_random_folds=dataset.has_random_folds,
        saved_rows=dataset.saved_rows(is_complete) if dataset.saved_rows else None,
    )
    widest = variables if together else variables[: len(dataset.controls) + 1]
    if not dataset.predictors:
        result.problems.append("every model is a control, so none is left to test")
    elif rows < (needed := fewest_rows(sum(len(variable.fitted_lags) for variable in widest))):
        result.problems.append(_too_few(dataset, rows, needed))
    else:
        _Fitter(dataset, is_complete, result, level, seed).run(together)
    return result


def _too_few(dataset: Dataset, rows: int, needed: int) -> str:
    text = f"the regression needs {needed} {dataset.noun}s with all their values, but has {rows}"
    variables = (dataset.outcome, *dataset.controls, *dataset.predictors)
    known = {own.name: int(np.isfinite(sum(own.columns)).sum()) for own in variables}
    if (fewest := min(known.values())) < len(dataset.outcome.columns[0]):
        scarcest = next(own for own in variables if known[own.name] == fewest)
        lags = " and its lags" if len(scarcest.columns) > 1 else ""
        text += f" ({fewest:,} have {prose.quoted(scarcest.name)}{lags})"
    return text


class _Fitter:
    """Fills in a ``Fit`` from a dataset's complete rows."""

    def __init__(
        self, dataset: Dataset, is_complete: Bools, result: Fit, level: float, seed: int
    ) -> None:
        self.dataset, self.result, self.level = dataset, result, level
        self.rows = np.flatnonzero(is_complete)
        variables = [*dataset.controls, *dataset.predictors]
        #: The variable and the lag of each column.
        self.columns = [(own, lag) for own in variables for lag in own.fitted_lags]
        self.outcome = dataset.outcome.columns[0][self.rows]
        self.division = self._divide_rows(seed)
        values = [own.columns[lag][self.rows] for own, lag in self.columns]
        self.solver = LeastSquares(values, self.outcome, self.division)

    def _divide_rows(self, seed: int) -> FoldsAndClusters:
        cluster = None
        if self.dataset.item is not None:
            item = self.dataset.item[self.rows]
            division = FoldsAndClusters.in_order(item)
            has_items = np.count_nonzero(np.diff(item)) + 1 >= FOLDS
            self.result.cluster_kind, cluster = "items" if has_items else "blocks", division.cluster
        if self.dataset.has_random_folds:
            division = FoldsAndClusters.at_random(len(self.rows), seed, cluster)
        self.result.clusters = division.clusters
        return division

    def run(self, together: bool) -> None:
        dataset, comparisons = self.dataset, self.result.comparisons
        controls = self._independent(dataset.controls, [])
        if self._fits_outcome_exactly(controls):
            return
        baseline = self.solver.held_out_log_densities(controls)
        groups = [dataset.predictors] if together else [[own] for own in dataset.predictors]
        fitted: dict[str, tuple[list[int], Floats]] = {}
        for group in groups:
            name, used = " + ".join(own.name for own in group), self._independent(group, controls)
            evidence = _weakest([own.evidence for own in group])
            if used == controls or self._fits_outcome_exactly(used):
                comparisons.append(ModelGain("gain", name, "controls", Gain(), evidence))
                continue
            densities = self.solver.held_out_log_densities(used)
            fitted[name] = used, densities
            gain, r_squared = self._gain(densities - baseline), self._add_terms(name, group, used)
            perplexity = self._perplexity(group[0]) if len(group) == 1 else math.nan
            comparisons.append(
                ModelGain("gain", name, "controls", gain, evidence, r_squared, perplexity)
            )
            if len(group) > 1:
                comparisons.extend(self._unique_gains(group, controls, used, densities))
            if dataset.words_in_row is not None and dataset.place.is_main:
                self.result.curves += [self._curve(own, used) for own in group]
        self._compare_models(fitted)

    def _compare_models(self, fitted: dict[str, tuple[list[int], Floats]]) -> None:
        """Set the models against each other, and list the words that the best one fits worst.

        ``fitted`` has each model's columns and its held-out log densities.
        """
        dataset, comparisons = self.dataset, self.result.comparisons
        means = {own.model: own.gain.mean for own in comparisons if own.kind == "gain"}
        ranked = sorted(fitted, key=lambda name: -means[name])
        for better, worse in combinations(ranked, 2):
            gain = self._gain(fitted[better][1] - fitted[worse][1])
            comparisons.append(ModelGain("difference", better, worse, gain))
        if ranked and dataset.sample is not None and dataset.place.is_main:
            trusted = {own.model for own in deciding(self.result.gains)}
            best = next((name for name in ranked if name in trusted), ranked[0])
            self.result.residuals = self._largest_residuals(dataset.sample, best, fitted[best][0])

    def _gain(self, gains: Floats) -> Gain:
        return mean_gain(gains, self.division, self.level)

    def _columns_of(self, variables: Sequence[Variable]) -> list[int]:
        return [at for at, (own, _) in enumerate(self.columns) if any(own is v for v in variables)]

    def _name(self, column: int) -> str:
        variable, lag = self.columns[column]
        return term_name(variable.name, lag)

    def _independent(
        self, variables: Sequence[Variable], given: Sequence[int], *, report: bool = True
    ) -> list[int]:
        """Add the variables' columns to those given, and name any that would add nothing."""
        used = list(given)
        for column in self._columns_of(variables):
            if (others := self.solver.explained_by(column, used)) is None:
                if report and (close := self.solver.explained_by(column, used, _NEARLY_COLLINEAR)):
                    self.result.problems.append(
                        f"{prose.quoted(self._name(column))} is nearly collinear with "
                        f"{prose.some_names(map(self._name, close))}, so their slopes say little"
                    )
                used.append(column)
            elif report:
                name, (variable, lag) = prose.quoted(self._name(column)), self.columns[column]
                self.result.unfitted.append(
                    UnfittedTerm(variable.name, lag, "collinear" if others else "constant")
                )
                self.result.problems.append(f"{name} {self._why(others)}, and was left out")
        return used

    def _why(self, others: Sequence[int]) -> str:
        names = map(self._name, others)
        return f"is collinear with {prose.some_names(names)}" if others else "is constant"

    def _fits_outcome_exactly(self, columns: Sequence[int]) -> bool:
        """Tell whether the columns leave nothing to predict, and if so record the problem."""
        if (others := self.solver.explained_by(None, columns)) is not None:
            outcome = prose.quoted(self.result.outcome)
            self.result.problems.append(f"the outcome {outcome} {self._why(others)}")
        return others is not None

    def _unique_gains(
        self, group: Sequence[Variable], controls: list[int], used: list[int], densities: Floats
    ) -> Iterator[ModelGain]:
        for predictor in group:
            others = [own for own in group if own is not predictor]
            without, gain = self._independent(others, controls, report=False), Gain()
            if len(without) < len(used):
                gain = self._gain(densities - self.solver.held_out_log_densities(without))
            against = " + ".join(["controls", *(own.name for own in others)])
            perplexity = self._perplexity(predictor)
            yield ModelGain(
                "unique", predictor.name, against, gain, predictor.evidence, perplexity=perplexity
            )

    def _add_terms(self, model: str, group: Sequence[Variable], used: list[int]) -> float:
        """Record a model's coefficients, and return its R²."""
        found = self.solver.coefficients(used, self.level)
        intercept, *slopes = np.column_stack(found[:-1]).tolist()
        by_column, tested = dict(zip(used, slopes, strict=True)), self._columns_of(group)
        self.result.terms.append(Term(model, INTERCEPT, 0, "intercept", *intercept))
        for column in (*self._columns_of(self.dataset.controls), *tested):
            (variable, lag), numbers = self.columns[column], by_column.get(column, ())
            role: Literal["predictor", "control"] = "predictor" if column in tested else "control"
            self.result.terms.append(Term(model, variable.name, lag, role, *numbers))
        return found.r_squared

    def _perplexity(self, predictor: Variable) -> float:
        if self.dataset.words_in_row is None or predictor.unit != "bits":
            return math.nan
        words = self.dataset.words_in_row[self.rows].sum()
        return float(2 ** (predictor.columns[0][self.rows].sum() / words))

    def _curve(self, predictor: Variable, used: list[int]) -> Curve:
        values, own = predictor.columns[0][self.rows], self._columns_of([predictor])[:1]
        adjusted = self.solver.residuals(used, restoring=own) + self.outcome.mean()
        bins = min(_MOST_BINS, max(1, len(values) // _FEWEST_IN_BIN))
        edges = np.unique(np.quantile(values, np.arange(1, bins) / bins))
        _, bin_of, sizes = np.unique(
            np.searchsorted(edges, values), return_inverse=True, return_counts=True
        )

        def means(of: Floats) -> tuple[Floats, Floats]:
            mean = np.bincount(bin_of, of) / sizes
            variance = np.bincount(bin_of, (of - mean[bin_of]) ** 2) / np.maximum(sizes - 1, 1)
            return mean, np.sqrt(variance / sizes)

        raw = means(self.outcome)
        return Curve(predictor.name, predictor.unit, means(values)[0], raw, means(adjusted))

    def _largest_residuals(
        self, sample: ngramlab.Sample, model: str, used: list[int]
    ) -> list[Residual]:
        residuals = self.solver.residuals(used)
        order = np.argsort(-residuals, kind="stable")
        chosen = np.concatenate([order[:LARGEST_RESIDUALS], order[::-1][:LARGEST_RESIDUALS]])
        words = sample.words.take(self.rows[chosen])
        contexts = sample.contexts(words) if sample.contexts else [ngramlab.Contexts()] * len(words)
        numbers = sample.counts[self.rows[chosen]], self.outcome[chosen], residuals[chosen]
        columns = words.to_pylist(), *(own.tolist() for own in numbers), contexts
        return [Residual(model, *row) for row in zip(*columns, strict=True)]


def _weakest(kinds: Sequence[ngramlab.Evidence]) -> ngramlab.Evidence:
    return next((kind for kind in DOUBTFUL if kind in kinds), kinds[0])
