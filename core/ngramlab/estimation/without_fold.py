"""Estimates a block as if one fold had not been seen, for cross-validation."""

from collections.abc import Callable

import numpy as np

from ngramlab.estimation.arithmetic import pick
from ngramlab.estimation.grouped_block import GroupedBlock, Lower, Seen
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.native.compiling import kernel, read_only


def estimate_without_fold(
    grouped: GroupedBlock,
    without: int,
    lower: Lower,
    split: Callable[[Seen], tuple[Floats, Floats]],
    *,
    single_start: bool,
) -> tuple[Floats, Floats]:
    """Do as ``Estimator.apply`` for the contexts of one fold, with that fold's counts subtracted.

    ``split`` applies the smoother to what is left.
    """
    block, fold = grouped.block, grouped.block.folds[without]
    size, most_contexts = len(block.count), min(len(fold.rows), len(block.contexts))
    probability, backoff = np.empty(size), np.empty(len(block.contexts))
    count = _subtracted(block.count, fold.rows, fold.count)
    rows, context = np.empty(size, np.uint32), np.empty(size, np.intp)
    by_row, by_context = np.empty((2, size)), np.empty((2, most_contexts))
    contexts = np.empty(most_contexts, np.uint32)
    skipped = grouped.several_starts if single_start else np.empty(0, np.bool_)
    lookup = read_only(lower.probability), lower.links, lower.first
    n, k = _select_seen(
        *(fold.rows, grouped.context, block.starts, count, skipped, *lookup),
        *(rows, context, by_row, contexts, by_context, probability, backoff),
    )
    of_seen, rows = np.empty(0), rows[:n]
    if n:
        continuation = None
        if block.continuation is not None and fold.continuation is not None:
            continuation = _subtracted(block.continuation, fold.rows, fold.continuation)
            continuation = pick(continuation, rows)
        seen = Seen(by_row[0, :n], continuation, context[:n], by_row[1, :n], *by_context[:, :k])
        of_seen, backoff[contexts[:k]] = split(seen)
    _fill_in(fold.rows, grouped.context, backoff, *lookup, rows, of_seen, probability)
    return probability, backoff


def _subtracted(values: Floats, rows: Array, amounts: Floats) -> Floats:
    """Return a copy of ``values``, less the amounts at these rows."""
    values = values.copy()
    _subtract_at(values, rows, amounts)
    return values


@kernel
def _subtract_at(values: Floats, rows: Array, amounts: Floats) -> None:
    """Subtract amounts from some rows. In numpy: ``values[rows] -= amounts``."""
    for i in range(len(rows)):
        values[rows[i]] -= amounts[i]


@kernel
def _select_seen(
    fold_rows: Array,
    context_of: Array,
    starts: Array,
    count: Floats,
    skipped: Bools,
    lower: Floats,
    links: Array,
    first: int,
    rows: Array,
    context: Array,
    by_row: Floats,
    contexts: Array,
    by_context: Floats,
    probability: Floats,
    backoff: Floats,
) -> tuple[int, int]:
    """Select the rows with a count above 0 in a fold's contexts; return the rows and contexts kept.

    For each such row it writes the block's row to ``rows``, its new ``context``, and its count and
    lower probability to ``by_row``. For each context that keeps a row it writes the block's context
    to ``contexts``, and its tokens and types to ``by_context``.

    All the fold's contexts get a ``backoff`` of 1 for now. Those that are ``skipped``, which is
    empty if none are, pass the lower probabilities straight on to ``probability``.
    """
    n, k, previous = np.uint64(0), np.uint64(0), -1
    for row in fold_rows:
        if context_of[row] == previous:
            continue
        previous = context_of[row]
        c = np.uint64(previous)
        start, stop = np.uint64(starts[c]), np.uint64(starts[c + np.uint64(1)])
        backoff[c] = 1
        if len(skipped) and skipped[c]:
            for i in range(start, stop):
                probability[i] = lower[np.uint64(links[i] - first)]
            continue
        before, tokens = n, 0.0
        for i in range(start, stop):
            # A row with count 0 is overwritten by the next, which spares a branch.
            rows[n], context[n] = i, k
            by_row[0, n], by_row[1, n] = count[i], lower[np.uint64(links[i] - first)]
            tokens += count[i]
            n += np.uint64(count[i] > 0)
        contexts[k], by_context[0, k], by_context[1, k] = c, tokens, np.int64(n - before)
        k += np.uint64(n > before)
    return int(np.int64(n)), int(np.int64(k))


@kernel
def _fill_in(
    fold_rows: Array,
    context_of: Array,
    backoff: Floats,
    lower: Floats,
    links: Array,
    first: int,
    seen_rows: Array,
    of_seen: Floats,
    probability: Floats,
) -> None:
    """Give a fold's rows their backed-off probability, and then the seen rows their own."""
    for row in fold_rows:
        weight = backoff[np.uint64(context_of[row])]
        probability[row] = weight * lower[np.uint64(links[row] - first)]
    for i in range(len(seen_rows)):
        probability[seen_rows[i]] = of_seen[i]
