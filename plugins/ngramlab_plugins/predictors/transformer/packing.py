"""Arranges texts for the network, so that it reads no padding and no shared beginning twice.

A *position* is a place in a text at which a subword is predicted: a text of n subwords has n + 1,
the last being its end. Positions are numbered through all the texts in turn.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ngramlab.lazy import Array, Bools


class Window(NamedTuple):
    """A sequence of subwords that the network reads in one go.

    Its last outputs are used to score ``positions``.
    """

    ids: Array
    positions: range


class Pack(NamedTuple):
    """Several windows merged into one input, so that a shared beginning is read only once.

    It is a prefix tree of subwords, with its nodes in depth-first order.
    """

    ids: Array
    #: Each node's place within its windows.
    depths: Array
    #: The positions to be scored, and for each the node whose output predicts it.
    positions: Array
    nodes: Array

    @property
    def is_one_text(self) -> bool:
        """Whether the tree has no branches, and so needs only the model's own causal mask."""
        return bool(self.depths[-1] == len(self.ids) - 1)

    def visible(self) -> Bools:
        """Return the matrix that tells whether node i attends to node j: itself or an ancestor."""
        order = np.arange(len(self.ids))
        # A node's descendants are those that follow it until one is no deeper than it.
        has_left = (order[:, None] > order) & (self.depths[:, None] <= self.depths)
        return np.asarray((order[:, None] >= order) & ~np.logical_or.accumulate(has_left))


def windows_of(
    ids: Array, offsets: Array, start: int | None, length: int, overlap: int
) -> Iterator[Window]:
    """Cut each text into windows of ``length`` subwords, each after the subword ``start``.

    The first ``overlap`` subwords of a later window repeat the one before, and are only context.
    Without a ``start``, nothing predicts a text's first position.

    >>> for window in windows_of(np.arange(1, 6), np.array([0, 5]), 0, length=4, overlap=2):
    ...     print(window.ids, list(window.positions))
    [0 1 2 3] [0, 1, 2, 3]
    [0 3 4 5] [4, 5]
    """
    before = np.array([] if start is None else [start], np.int64)
    for text, (first, end) in enumerate(pairwise(offsets.tolist())):
        begin = first
        scored = first + 1 if start is None else first  # the next position to be scored
        while first < end and scored <= end:
            last = end if begin + length >= end else begin + length - 1
            yield Window(np.append(before, ids[begin:last]), range(scored + text, last + 1 + text))
            begin, scored = begin + length - overlap, last + 1


def packs_of(windows: Iterable[Window], most_nodes: int) -> Iterator[Pack]:
    """Pack windows into trees of up to ``most_nodes``. A longer window is a pack of its own.

    >>> texts = [Window(np.array([0, 7, 8]), range(3)), Window(np.array([0, 7, 9]), range(3, 6))]
    >>> [pack] = packs_of(texts, 10)
    >>> pack.ids.tolist(), pack.depths.tolist(), pack.nodes.tolist()
    ([0, 7, 8, 9], [0, 1, 2, 2], [0, 1, 2, 0, 1, 3])
    """
    held: list[tuple[Window, int]] = []
    nodes = 0
    # Sorted, each window shares the most with the one before it.
    for window in sorted(windows, key=lambda window: window.ids.astype(">u4").tobytes()):
        shared = _shared_length(held[-1][0].ids, window.ids) if held else 0
        if held and nodes + len(window.ids) - shared > most_nodes:
            yield _pack(held)
            held, nodes, shared = [], 0, 0
        held.append((window, shared))
        nodes += len(window.ids) - shared
    if held:
        yield _pack(held)


def _shared_length(one: Array, other: Array) -> int:
    length = min(len(one), len(other))
    return int(np.argmax(np.append(one[:length] != other[:length], True)))


def _pack(windows: Sequence[tuple[Window, int]]) -> Pack:
    """Join windows, each given with how many subwords it shares with the one before."""
    parts, path, count = [], np.zeros(0, np.int64), 0
    for (ids, positions), shared in windows:
        path = np.append(path[:shared], np.arange(count, count + len(ids) - shared))
        count += len(ids) - shared
        depths = np.arange(shared, len(ids))
        parts.append((ids[shared:], depths, np.array(positions), path[-len(positions) :]))
    return Pack(*map(np.concatenate, zip(*parts, strict=True)))
