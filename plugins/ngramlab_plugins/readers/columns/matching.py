"""Finds rare strings among many, several times faster than Arrow's general functions."""

from __future__ import annotations

from collections.abc import Sequence

from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.strings import as_strings, buffers


def among(strings: pa.Array, values: Sequence[str]) -> Bools:
    """Tell which strings are one of the values; only those of like length and initial are compared.

    >>> among(as_strings(["NN", "NUM", "", "NUN"]), ["NUM", ""]).tolist()
    [False, True, True, False]
    """
    wanted = as_strings(values)
    possible = np.zeros((256, 256), np.bool_)
    possible.flat[_sketch(wanted)] = True
    possible[0] = "" in values  # An empty string has no initial.
    found: Bools = possible.take(_sketch(strings))
    candidates = np.flatnonzero(found)
    found[candidates] = np.asarray(pc.is_in(strings.take(candidates), wanted))
    return found


def _sketch(strings: pa.Array) -> Ints:
    offsets, data = buffers(strings)
    sketch = np.minimum(np.diff(offsets), 255) << 8
    return sketch | data.take(offsets[:-1], mode="clip") if len(data) else sketch


def holding(strings: pa.Array, character: str) -> Ints:
    """Return the indices of the strings that hold an ASCII character."""
    offsets, data = buffers(strings)
    places = offsets[0] + np.flatnonzero(data[offsets[0] : offsets[-1]] == ord(character))
    owners: Ints = np.searchsorted(offsets, places, side="right") - 1
    return owners.compress(np.diff(owners, prepend=-1) > 0)
