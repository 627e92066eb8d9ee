"""Selects the rows without missing values, and groups the models that can be compared at once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256

from ngramlab.errors import InputError
from ngramlab.lazy import Bools, Floats, Ints, np
from ngramlab.stats.precision import without_noise

_MAX_INFINITE_PERCENT = 1
# A prepared model takes up to 80 bytes a word, and the gain from sharing soon levels off.
_MODELS_AT_ONCE = 4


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


def groups_to_bootstrap(
    outcome: Floats, models: Mapping[str, tuple[Floats, Floats]]
) -> Iterator[list[list[str]]]:
    """Yield small groups of models whose bootstraps can share the work on the baseline.

    The models of a group have the same complete rows, and baselines that rank those alike. Each
    member is a list of names, since models with identical values are computed only once.
    """
    families: dict[bytes, dict[bytes, list[str]]] = {}
    for name, model in models.items():
        sample = CompleteRows.of(name, outcome, *model)
        ranking = np.unique(sample.baseline, return_inverse=True)[1]
        family = families.setdefault(_digest(sample.is_kept, ranking), {})
        family.setdefault(_digest(sample.baseline, sample.predictor), []).append(name)
    for family in families.values():
        members = list(family.values())
        for first in range(0, len(members), _MODELS_AT_ONCE):
            yield members[first : first + _MODELS_AT_ONCE]
