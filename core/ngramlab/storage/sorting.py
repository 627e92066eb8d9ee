"""Radix sort for rows of several machine words."""

from collections.abc import Sequence

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.lazy import Array

_DIGIT_BITS = 11

#: Bits of a row to sort by: the index of their word, their lowest bit and their number.
Field = tuple[int, int, int]


def unrolled(width: int) -> tuple[int, ...]:
    """Pass a width as the length of a tuple, which numba compiles in as a constant."""
    return (0,) * width


def sort_rows(rows: Array, fields: Sequence[Field]) -> Array:
    """Sort a uint64 matrix stably by fields, the most significant first. ``rows`` is used up."""
    digits = []
    for word, lowest, bits in reversed(fields):
        passes = -(-bits // _DIGIT_BITS)
        edges = [lowest + bits * i // passes for i in range(passes + 1)] if bits else []
        digits += [(word, edges[i], (1 << edges[i + 1] - edges[i]) - 1) for i in range(passes)]
    spare = np.empty_like(rows)
    width = unrolled(rows.shape[1])
    for word, shift, mask in digits:
        places = np.zeros(mask + 1, np.uint64)
        _sort_by_digit(rows, spare, word, np.uint64(shift), places, width)
        rows, spare = spare, rows
    return rows


def descending(counts: Array, ids: Array) -> Array:
    """Order ids by their counts, the largest first, keeping the given order among equals."""
    rows = np.empty((len(ids), 2), np.uint64)
    largest = int(counts.max(initial=0))
    rows[:, 0] = largest - counts[ids]
    rows[:, 1] = ids
    return sort_rows(rows, [(0, 0, largest.bit_length())])[:, 1].astype(np.uint32)


@kernel
def _sort_by_digit(
    rows: Array, out: Array, word: int, shift: np.uint64, places: Array, width: tuple[int, ...]
) -> None:
    """Counting sort. In plain numpy: ``out[:] = rows[np.argsort(digit, kind="stable")]``."""
    mask, one = np.uint64(len(places) - 1), np.uint64(1)
    for i in range(len(rows)):
        places[(rows[i, word] >> shift) & mask] += one
    total = np.uint64(0)
    for digit in range(len(places)):
        places[digit], total = total, total + places[digit]
    for i in range(len(rows)):
        digit = (rows[i, word] >> shift) & mask
        place = places[digit]
        places[digit] = place + one
        for j in range(len(width)):
            out[place, j] = rows[i, j]
