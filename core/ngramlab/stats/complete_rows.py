"""Selects the rows without missing values, and groups the models that can be compared at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from ngramlab.errors import InputError
from ngramlab.lazy import Bools, Floats, Ints, np
from ngramlab.prose import grouped
from ngramlab.stats.precision import without_noise

_MAX_INFINITE_PERCENT = 1
# A prepared model takes up to 80 bytes a word, and the gain from sharing soon levels off.
_MODELS_AT_ONCE = 4
#: The most groups that share their draws, and the most words that their models may have in all.
GROUPS_AT_ONCE, _VALUES_AT_ONCE = 8, 5_000_000

#: Each model's baseline and predictor, by its name.
Models = Mapping[str, tuple[Floats, Floats]]


@dataclass(frozen=True)
class CompleteRows:
    """The words that have an outcome, a baseline and a predictor, with those values rounded."""

    outcome: Floats
    baseline: Floats
    predictor: Floats
    is_kept: Bools

    @classmethod
    def of(cls, name: str, outcome: Floats, baseline: Floats, predictor: Floats) -> CompleteRows:
        columns = {
            "the outcome": outcome,
            f"the baseline of `{name}`": baseline,
            f"the predictor of `{name}`": predictor,
        }
        for label, column in columns.items():
            _check(label, column, len(outcome))
        values = np.array([without_noise(column) for column in columns.values()])
        is_kept = np.isfinite(values).all(axis=0)
        y, z, x = (column[is_kept] for column in values)
        return cls(y, z, x, np.asarray(is_kept))


def _check(label: str, column: Floats, words: int) -> None:
    if len(column) != words:
        raise InputError(f"{label} has {len(column):,} values, but there are {words:,} words")
    infinite = np.count_nonzero(np.isinf(column))
    if 100 * infinite > _MAX_INFINITE_PERCENT * words:
        raise InputError(
            f"{label} is infinite for {infinite:,} of {words:,} words, and at most "
            f"{_MAX_INFINITE_PERCENT}% may be left out for that",
            fix="infinite bits come from a probability of 0, so use a smoother that backs off, "
            "or remove those words yourself.",
        )


def _digest(*arrays: Ints) -> bytes:
    return b"".join(sha256(array.data).digest() for array in arrays)


@dataclass(frozen=True)
class ModelGroup:
    """A few models of one sample whose bootstraps can share the work on the baseline.

    They have the same complete rows, and baselines that rank those alike.
    """

    #: The number of the sample, and that of its complete rows.
    sample: int
    words: int
    #: Each member is a list of names, since models with identical values are computed only once.
    members: Sequence[Sequence[str]]

    def rows(self, outcome: Floats, models: Models) -> list[CompleteRows]:
        return [CompleteRows.of(name, outcome, *models[name]) for name, *_ in self.members]


def model_groups(sample: int, outcome: Floats, models: Models) -> Iterator[ModelGroup]:
    """Divide a sample's models into groups."""
    families: dict[tuple[int, bytes], dict[bytes, list[str]]] = {}
    for name, model in models.items():
        rows = CompleteRows.of(name, outcome, *model)
        ranking = np.unique(rows.baseline, return_inverse=True)[1]
        family = families.setdefault((len(ranking), _digest(rows.is_kept, ranking)), {})
        family.setdefault(_digest(rows.baseline, rows.predictor), []).append(name)
    for (words, _), family in families.items():
        members = list(family.values())
        for first in range(0, len(members), _MODELS_AT_ONCE):
            yield ModelGroup(sample, words, members[first : first + _MODELS_AT_ONCE])


def sharing_draws(groups: Sequence[ModelGroup]) -> Iterator[Sequence[ModelGroup]]:
    """Gather groups that have the same number of words, and so the same resamples."""
    for words, alike in grouped(groups, lambda group: group.words).items():
        values = max(1, words * max(len(group.members) for group in alike))
        at_once = max(1, min(_VALUES_AT_ONCE // values, GROUPS_AT_ONCE))
        for first in range(0, len(alike), at_once):
            yield alike[first : first + at_once]
