"""The coding of sorted rows, a few thousand at a time.

An id is stored as its difference from the row above if all ids to its left are unchanged, and
otherwise as it is. Each column is then split into planes, one for each of its bytes. Most planes
are nearly all zero, and unlike varints they are written and read without a branch.
"""

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.lazy import Array
from ngramlab.storage.keys import Layout


def id_planes(layout: Layout) -> int:
    return -(-layout.bits // 8)


def encode(rows: Array, layout: Layout) -> Array:
    """Turn rows of a key and a value into a matrix of bytes with a row per plane."""
    values = np.ascontiguousarray(rows[:, -1])
    each, value_planes = id_planes(layout), -(-int(values.max()).bit_length() // 8)
    planes = np.empty((layout.columns * each + value_planes, len(rows)), np.uint8)
    unchanged = np.ones(len(rows), np.uint64)
    differences = np.empty(len(rows), np.uint64)
    for column, (word, shift) in enumerate(layout.places):
        _subtract(rows, word, shift, layout.mask, unchanged, differences)
        _to_planes(differences, planes[column * each : (column + 1) * each])
    _to_planes(values, planes[layout.columns * each :])
    return planes


def decode(planes: Array, layout: Layout, rows: Array, value_word: int) -> None:
    """Undo ``encode`` into zeroed ``rows``, with the value in the given word."""
    scratch = np.empty((2, len(rows)), np.uint64)
    _decode(planes, id_planes(layout), layout.places, rows, value_word, scratch[0], scratch[1])


@kernel
def _subtract(
    rows: Array, word: np.uint64, shift: np.uint64, mask: np.uint64, unchanged: Array, out: Array
) -> None:
    above = np.uint64(0)
    for i in range(len(rows)):
        value = (rows[i, word] >> shift) & mask
        out[i] = value - above * unchanged[i]
        unchanged[i] &= np.uint64(value == above)
        above = value


@kernel
def _to_planes(values: Array, planes: Array) -> None:
    for plane in range(len(planes)):
        shift = np.uint64(8 * plane)
        for i in range(len(values)):
            planes[plane, i] = values[i] >> shift


@kernel
def _decode(
    planes: Array,
    each: int,
    places: Array,
    rows: Array,
    value_word: int,
    unchanged: Array,
    values: Array,
) -> None:
    for i in range(len(rows)):
        unchanged[i] = ~np.uint64(0)
    for column in range(len(places) + 1):
        is_id = column < len(places)
        first = column * each
        for i in range(len(rows)):
            values[i] = 0
        for plane in range(first, first + each if is_id else len(planes)):
            shift = np.uint64(8 * (plane - first))
            for i in range(len(rows)):
                values[i] |= np.uint64(planes[plane, i]) << shift
        if is_id:
            word, shift, value = places[column, 0], places[column, 1], np.uint64(0)
            for i in range(len(rows)):
                value = (value & unchanged[i]) + values[i]
                rows[i, word] |= value << shift
                unchanged[i] &= np.uint64(0) - np.uint64(values[i] == 0)
        else:
            for i in range(len(rows)):
                rows[i, np.uint64(value_word)] = values[i]
