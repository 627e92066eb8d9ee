"""Fast tests on arrays of strings."""

from __future__ import annotations

from collections.abc import Sequence

from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import as_strings, buffers


def among(strings: pa.Array, values: Sequence[str]) -> Bools:
    """Tell which strings are one of the values."""
    return np.asarray(pc.is_in(strings, as_strings(values)))


def indices_containing(strings: pa.Array, character: str) -> Ints:
    """Return the indices of the strings that contain an ASCII character. Arrow is slower."""
    offsets, data = buffers(strings)
    places = offsets[0] + np.flatnonzero(data[offsets[0] : offsets[-1]] == ord(character))
    owners: Ints = np.searchsorted(offsets, places, side="right") - 1
    return owners.compress(np.diff(owners, prepend=-1) > 0)
