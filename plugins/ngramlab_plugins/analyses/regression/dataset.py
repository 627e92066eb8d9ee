"""The rows of one regression, whether they are word types or tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import ngramlab
from ngramlab.lazy import Bools, Floats, Ints, np, pa


@dataclass(frozen=True, kw_only=True)
class Variable:
    """An outcome, a control or a predictor. NaN marks a missing value."""

    #: Its name in tables.
    name: str
    #: What sentences call it.
    label: str
    unit: str = ""
    #: A row's own value, and then those of the words before it: the lags.
    columns: Sequence[Floats]
    evidence: ngramlab.Evidence = "direct"
    #: The lags, 0 among them, at which a default control is constant and stays out of the fit.
    constant_lags: Sequence[int] = ()

    @property
    def fitted_lags(self) -> list[int]:
        """The lags whose columns enter the regression."""
        return [lag for lag in range(len(self.columns)) if lag not in self.constant_lags]

    def logged(self, error: Callable[[int, str], ngramlab.InputError]) -> Self:
        """Take an outcome's natural logarithm. ``error`` makes the error for a row and a cause."""
        (values,) = self.columns
        if len(wrong := np.flatnonzero(values <= 0)):
            raise error(wrong[0], f"`{self.name}` is {values[wrong[0]]:g}, which has no logarithm")
        name, label = f"log {self.name}", f"log {self.label}"
        return replace(self, name=name, label=label, unit="", columns=[np.log(values)])


def term_name(variable: str, lag: int) -> str:
    """Name one of a variable's columns, in a way that R's formulas take."""
    return f"{variable}_lag{lag}" if lag else variable


def outcome_sources(outcomes: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Say how controls that are outcomes were measured, given each one's description and source."""
    return (f"The values of {what} were {source}." for what, source in outcomes if source)


def free_name(name: str, taken: Sequence[str]) -> str:
    """Add a number to a column's name if another has it, in any letter case."""
    lower, free, number = {own.lower() for own in taken}, name, 1
    while free.lower() in lower:
        number += 1
        free = f"{name}_{number}"
    return free


class Place(NamedTuple):
    """The labels that identify one regression within a study."""

    corpus: str
    size: str
    top: int | None = None
    #: Whether it has the corpus's largest size and the largest top. Answers rest on these.
    is_main: bool = True


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """An outcome with its controls and predictors, in rows that may lack some values."""

    place: Place
    #: What sentences call a row: a word, a token or a row.
    noun: str
    outcome: Variable
    controls: Sequence[Variable]
    predictors: Sequence[Variable]
    #: Each row's item, ascending; all alike if there are none. ``None`` if rows are independent.
    item: Ints | None = None
    #: Whether rows go into folds at random, and not in order.
    has_random_folds: bool = True
    #: For word types, where the rows come from.
    sample: ngramlab.Sample | None = None
    #: For scored text, how many words each row has.
    words_in_row: Floats | None = None
    #: For tokens, the table to be saved, given which rows were used.
    saved_rows: Callable[[Bools], pa.Table] | None = None
    #: Sentences for the methods, on where the rows come from.
    methods: str = ""
    warnings: Sequence[str] = ()

    def complete_rows(self) -> Bools:
        """Mark the rows that have the outcome, and every control and predictor at every lag."""
        is_complete: Bools = np.isfinite(self.outcome.columns[0])
        for variable in (*self.controls, *self.predictors):
            for values in variable.columns:
                is_complete &= np.isfinite(values)
        return is_complete
