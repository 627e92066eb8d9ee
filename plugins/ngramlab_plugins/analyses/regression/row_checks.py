"""Checks whether a table's rows break the assumptions of the folds or the intervals."""

from __future__ import annotations

import numpy as np

from ngramlab import Advice, InputError, Setting
from ngramlab.lazy import Floats, Ints
from ngramlab_plugins.analyses.regression.dataset import Dataset

#: If this share of the different rows occurs more than once, the table repeats its words.
_REPEATED = 0.9
#: With fewer different rows than this, they may repeat by chance.
_FEWEST_TO_JUDGE = 50


def _complete(dataset: Dataset) -> tuple[Ints, Floats]:
    """Return the rows in which every control and predictor is known, and those values."""
    numbers = np.array([own.columns[0] for own in (*dataset.controls, *dataset.predictors)])
    rows = np.flatnonzero(np.isfinite(numbers).all(axis=0))
    return rows, numbers[:, rows]


def _are_repeated(numbers: Floats, group: Ints) -> bool:
    """Tell whether nearly every row has a copy in another group. ``group`` must ascend.

    Rows of whole numbers alone, such as lengths and ratings, repeat anyway, and so never count.
    """
    if not numbers.size or not (numbers % 1).any():
        return False
    # One number for each row. With irrational weights, different rows hardly ever share it.
    mixed = sum(np.sqrt(weight) * values for weight, values in enumerate(numbers, 2))
    order = np.argsort(mixed, kind="stable")
    firsts = np.flatnonzero(np.diff(np.asarray(mixed)[order], prepend=np.nan) != 0)
    lasts = np.append(firsts[1:], len(order)) - 1
    comes_again = group[order[firsts]] != group[order[lasts]]
    return bool(len(firsts) >= _FEWEST_TO_JUDGE and comes_again.mean() >= _REPEATED)


def repeated_items(dataset: Dataset) -> list[str]:
    """Warn of items that are copies of others, as when each participant's reading is an item."""
    rows, numbers = _complete(dataset)
    if dataset.item is None or not _are_repeated(numbers, dataset.item[rows]):
        return []
    return [
        "Nearly every word comes again in another item, with the same values. If the columns that "
        "tell items apart include the participant’s, take it out: the intervals are too narrow."
    ]


def refuse_dependent_rows(dataset: Dataset, file: str, *, has_distinct_words: bool) -> None:
    """Check a table without items, in which only the order of the rows says anything."""
    rows, numbers = _complete(dataset)
    if not has_distinct_words and _are_repeated(numbers, rows):
        fix = Advice(
            "name the column of items with {} and that of positions with {}, so that each word's "
            "rows are averaged. For single words, give their column to {}.",
            *(Setting(name) for name in ("by", "position", "by")),
        )
        cause = "the same values come again and again, as if for several participants"
        raise InputError(cause, file=file, fix=fix)
    if dataset.has_random_folds:
        return
    variables = (*dataset.controls, *dataset.predictors, dataset.outcome)
    for variable in variables:
        steps = np.diff(variable.columns[0][np.isfinite(variable.columns[0])])
        if steps.any() and ((steps >= 0).all() or (steps <= 0).all()):
            fix = Advice(
                "give {} to draw the folds at random or, if this is the order of reading, {}.",
                Setting("deal", True),
                Setting("file_order", True),
            )
            cause = f"the rows are sorted by `{variable.name}`, so no fold would be like the others"
            raise InputError(cause, file=file, fix=fix)
