"""Makes other counts from counts: a lower order, the other direction, or in other ids."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.counts.rows import Columns, add_valid_rows, by_fold, read_ngrams
from ngramlab.lazy import Array
from ngramlab.storage.arrays import ArrayFile
from ngramlab.storage.budget import Budget
from ngramlab.storage.keys import Layout
from ngramlab.storage.runs import Sorter
from ngramlab.storage.tasks import Job


@dataclass(frozen=True)
class SourceRun:
    fold: int
    path: Path
    layout: Layout
    #: A file whose ``ids`` give the new id for each old one.
    renumbering: Path | None = None


def _reversed(ngrams: Columns, counts: Array) -> Iterator[tuple[Columns, Array]]:
    """Yield the rows of the reversed documents, among some that have END in their context."""
    swapped = [np.where(ids < FIRST_WORD_ID, START_ID + END_ID - ids, ids) for ids in ngrams[::-1]]
    yield swapped, counts
    # The text had one END, so the rows with further STARTs are missing.
    opens = swapped[0] == START_ID
    first = [ids[opens] for ids in swapped]
    for shift in range(1, len(ngrams) - 1):
        yield [first[0]] * shift + first[:-shift], counts[opens]


def _recount(
    run: SourceRun, layout: Layout, backward: bool, budget: Budget, stem: Path
) -> list[str]:
    sorter = Sorter(stem, layout, budget, most_bytes=budget.sort_bytes * 3 // 4)
    ids = ArrayFile(run.renumbering).shared("ids") if run.renumbering else None
    for ngrams, counts in read_ngrams([run.path], run.layout, budget.block_rows):
        renumbered = ngrams if ids is None else [ids[column] for column in ngrams]
        turn = backward and len(ngrams) > 1
        for rows, their_counts in _reversed(renumbered, counts) if turn else [(renumbered, counts)]:
            add_valid_rows(sorter, rows, their_counts, layout.columns)
    return sorter.finish()


def recount(
    job: Job, runs: list[SourceRun], folds: int, layout: Layout, backward: bool = False
) -> list[list[str]]:
    """Return the names of each fold's new runs."""
    tasks = [partial(_recount, run, layout, backward, job.budget) for run in runs]
    sizes = [run.path.stat().st_size for run in runs]
    names = job.run(f"Counting {layout.columns}-grams", "count", tasks, weights=sizes)
    return by_fold(folds, [run.fold for run in runs], names)
