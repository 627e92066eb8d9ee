"""Cuts running text at ASCII white space, into the chunks that tokenisers are given."""

from collections.abc import Iterator

import numpy as np

from ngramlab.compiled import kernel, read_only, trailing_zeros, within_among_64
from ngramlab.interfaces.reader import Texts
from ngramlab.lazy import Array

_WINDOW_BYTES = 1 << 19


def windows_of_chunks(texts: Texts) -> Iterator[tuple[Array, Array, Array]]:
    """Yield, for one stretch after another: the bytes, the start and stop of each chunk in turn,
    and the numbers of chunks after which documents end.
    """
    data, ends = read_only(np.frombuffer(texts.data, np.uint8)), np.asarray(texts.ends, np.int64)
    start = first_end = 0
    while start < len(data) or first_end < len(ends):
        stop = min(start + _WINDOW_BYTES, len(data))
        next_end = int(np.searchsorted(ends, stop))
        stop = _next_space(data, stop, int(ends[next_end]) if next_end < len(ends) else len(data))
        last_end = int(np.searchsorted(ends, stop, "right"))
        edges = np.concatenate([[start], ends[first_end:last_end], [stop]])
        bounds = np.empty(min(stop - start, _WINDOW_BYTES) + len(edges) + 16, np.int64)
        chunks = _cut(data, edges, bounds)
        yield data, bounds[: 2 * chunks], edges[:-2]
        start, first_end = stop, last_end


@kernel
def _is_space(byte: int) -> bool:
    return (byte == 32) | ((byte >= 9) & (byte <= 13))


@kernel
def _next_space(data: Array, position: int, limit: int) -> int:
    while position < limit and not _is_space(data[position]):
        position += 1
    return position


@kernel
def _cut(data: Array, edges: Array, bounds: Array) -> int:
    """Find the chunks between each pair of edges, and overwrite the first with the total so far."""
    filled, one = np.uint64(0), np.uint64(1)
    for part in range(len(edges) - 1):
        start, stop, was_space = edges[part], edges[part + 1], one
        while start + 64 <= stop:
            spaces = within_among_64(data, start, 32, 1) | within_among_64(data, start, 9, 5)
            changes = spaces ^ (spaces << one | was_space)
            while changes:
                bounds[filled] = start + trailing_zeros(changes)
                filled, changes = filled + one, changes & (changes - one)
            start, was_space = start + 64, spaces >> np.uint64(63)
        for i in range(start, stop):
            is_space = np.uint64(_is_space(data[i]))
            bounds[filled] = i
            filled, was_space = filled + (is_space ^ was_space), is_space
        bounds[filled] = stop
        filled += one - was_space
        edges[part] = np.int64(filled) // 2
    return int(np.int64(filled)) // 2
