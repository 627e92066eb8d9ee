"""Merges sorted runs: any range of their keys as one ascending stream, in bounded memory."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ngramlab.lazy import Array
from ngramlab.runtime.arrays import task_file
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.keys import KeyLayout, count_below
from ngramlab.sorting.merge_two import merge_two
from ngramlab.sorting.runs import QUICK, Run, write_run

_FEW_RUNS = 3
#: A whole frame has 2 to this power of rows.
_FRAME_BITS = 15


class Partition(NamedTuple):
    """A partition: the keys whose first id is at least ``start`` and below ``stop``."""

    start: int
    stop: int


def count_rows(paths: Sequence[Path]) -> int:
    """Return the rows of these runs together. A key in several runs counts several times."""
    return sum(int(Run(path).rows.sum()) for path in paths)


def balanced_partitions(paths: Sequence[Path], layout: KeyLayout, parts: int) -> list[Partition]:
    """Cut the ids into at most ``parts`` spans that are about equally much work."""
    runs = [Run(path) for path in paths]
    first = np.concatenate([[0], *(run.first[0] for run in runs)])
    last = np.concatenate([[0], *(run.last[0] for run in runs)])
    order = np.argsort(first)
    # A frame with many different first ids is more work, as it yields more lower-order n-grams.
    work = np.cumsum(1 + np.log2(1 + last - first)[order] / _FRAME_BITS)
    chosen = order[np.searchsorted(work, work[-1] * np.arange(1, parts) / parts)]
    cuts = {0, layout.ids, *first[chosen].tolist()}
    return [Partition(*ends) for ends in pairwise(sorted(cuts))]


def merged(
    groups: Sequence[Sequence[Path]],
    layout: KeyLayout,
    span: Partition,
    step_rows: int,
    whole_columns: int | None = None,
) -> Iterator[Array]:
    """Yield ascending rows of a key and, for each group of runs, the sum of its values.

    Keys that share their first ``whole_columns`` ids come in the same chunk.
    """
    runs = [(Run(path), value) for value, paths in enumerate(groups) for path in paths]
    frames = sorted(
        (first, number, frame, rows)
        for number, (run, _) in enumerate(runs)
        for frame in np.flatnonzero((run.last[0] >= span.start) & (run.first[0] < span.stop))
        for first, rows in [(run.first[:, frame].tolist(), int(run.rows[frame]))]
    )
    held = np.empty((0, layout.width + len(groups)), np.uint64)
    position = 0
    while position < len(frames):
        # Rows that are held back get merged again. Reading at least as many keeps that cheap.
        wanted, chosen = max(step_rows, len(held)), dict[int, list[int]]()
        while position < len(frames) and wanted > 0:
            _, number, frame, rows = frames[position]
            chosen.setdefault(number, []).append(int(frame))
            wanted -= rows
            position += 1
        parts = [held]
        for number, some in chosen.items():
            run, value = runs[number]
            parts.append(_within(run.read(some, layout, len(groups), value), layout, span))
        held = _merge_all(parts, layout)
        complete = len(held)  # The rows to which no unread frame can add.
        if position < len(frames):
            complete = count_below(held, layout.key(frames[position][0][:whole_columns]))
        if complete:
            yield held[:complete]
        held = held[complete:]


def _within(rows: Array, layout: KeyLayout, span: Partition) -> Array:
    stop = count_below(rows, layout.key([span.stop])) if span.stop < layout.ids else len(rows)
    return rows[count_below(rows, layout.key([span.start])) : stop]


def _merge_all(parts: list[Array], layout: KeyLayout) -> Array:
    """Merge in pairs, the shortest first. ``parts`` is emptied, to free each as it is used."""
    heap = [(len(part), i, part) for i, part in enumerate(parts) if len(part) or not i]
    parts.clear()
    heapq.heapify(heap)
    while len(heap) > 1:
        (_, i, rows), (_, _, other) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (len(both := merge_two(rows, other, layout.width)), i, both))
    return heap[0][2]


def merge_into(
    paths: Sequence[Path],
    layout: KeyLayout,
    frame_rows: int,
    codec: str | None,
    prefix: Path,
    span: Partition | None = None,
) -> str:
    """Merge runs, or one span of their keys, into a new run. Return its file's name."""
    path = task_file(prefix, "run")
    chunks = merged([paths], layout, span or Partition(0, layout.ids), 16 * frame_rows)
    write_run(path, chunks, layout, frame_rows, codec)
    return path.name


def merged_in_task(prefix: Path, names: list[str], layout: KeyLayout, budget: Budget) -> list[str]:
    """Merge the runs that one task wrote down to a few, which spares every later pass the work."""
    while len(names) > _FEW_RUNS:
        paths = [prefix.with_name(name) for name in names[: budget.fan_in(layout.width)]]
        target = task_file(prefix, f"from{len(names)}")
        names = [*names[len(paths) :], merge_into(paths, layout, budget.frame_rows, QUICK, target)]
        for path in paths:
            path.unlink()
    return names


def merged_to_few(job: Job, name: str, paths: Sequence[Path], layout: KeyLayout) -> list[Path]:
    """Merge runs in rounds, until the budget allows reading all that remain at once."""
    fan_in = job.budget.fan_in(layout.width)
    depth = 0
    while len(paths) > fan_in:
        count = max(-(-len(paths) // fan_in), min(job.budget.workers, fan_in))
        tasks = [
            partial(merge_into, paths[i::count], layout, job.budget.frame_rows, QUICK)
            for i in range(count)
        ]
        paths = job.paths(job.run("Merging counts", f"{name}-merge{depth}", tasks))
        job.remove(f"{name}-merge{depth - 1}-*")
        depth += 1
    return list(paths)


def merged_in_parts(job: Job, name: str, paths: Sequence[Path], layout: KeyLayout) -> list[str]:
    """Merge runs on all the workers, into new ones that share no key. Return their names."""
    budget, runs = job.budget, merged_to_few(job, f"{name}-first", paths, layout)
    parts = min(4 * budget.workers, budget.fan_in(layout.width))
    tasks = [
        partial(merge_into, runs, layout, budget.frame_rows, QUICK, span=span)
        for span in balanced_partitions(runs, layout, parts)
    ]
    names = job.run("Adding up the folds", name, tasks)
    job.remove(f"{name}-first-*")
    return names
