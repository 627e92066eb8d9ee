"""Functions on Arrow string arrays that avoid a Python loop over the strings."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from threading import Lock

from ngramlab.lazy import Bools, Ints, np, pa, pc


def as_strings(values: Sequence[str | None] | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return one contiguous array of the string type with 64-bit offsets."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        return pa.array(values, pa.large_string())
    strings = values if values.type == pa.large_string() else values.cast(pa.large_string())
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def buffers(strings: pa.Array) -> tuple[Ints, Ints]:
    """Return the offsets and UTF-8 bytes of an array from ``as_strings``, without copying.

    String i is ``data[offsets[i] : offsets[i + 1]]``.
    """
    _, offsets, data = strings.buffers()
    if not len(strings):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    views = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return views, np.frombuffer(data or b"", np.uint8)


def from_buffers(offsets: Ints, data: Ints) -> pa.Array:
    """Make a string array from offsets and UTF-8 bytes, without copying. It undoes ``buffers``."""
    parts = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, parts)


def taken(strings: pa.Array, indices: Ints) -> pa.Array:
    """Return ``strings.take(indices)``, several times as fast for arrays beyond the CPU's cache.

    The strings must not be null.
    """
    strings = as_strings(strings)
    offsets, _ = buffers(strings)
    return substrings(strings, offsets[:-1].take(indices), offsets[1:].take(indices))


def substrings(strings: pa.Array, starts: Ints, stops: Ints) -> pa.Array:
    """Return ``data[starts[i] : stops[i]]`` for each i, where ``data`` is as ``buffers`` has it."""
    from ngramlab.native.slices import strings_from_slices

    return strings_from_slices(buffers(strings)[1], starts, stops)


class StringSet:
    """A set of strings that is built once and asked often. Arrow's ``is_in`` builds it each time.

    >>> StringSet(pa.array(["a", "bc"])).has(pa.array(["bc", "b"])).tolist()
    [True, False]
    """

    def __init__(self, strings: pa.Array) -> None:
        from ngramlab.native.interning import Interner

        self._interner = Interner(len(strings))
        self._interner.number(strings)

    def has(self, strings: pa.Array) -> Bools:
        """Tell which of the strings are in the set. They must not be null."""
        return self._interner.find(strings) < len(self._interner)


class Remembered:
    """A slow function with a result for each string of an array, asked about each string once."""

    #: Beyond so many strings it forgets them all, to bound its memory.
    MOST_STRINGS = 2_000_000

    def __init__(self, function: Callable[[pa.Array], pa.Array]) -> None:
        self._function, self._lock = function, Lock()
        self._forget()

    def _forget(self) -> None:
        from ngramlab.native.interning import Interner

        self._strings = Interner()
        #: For each of ``_strings``, in the order of their numbers.
        self._results: pa.Array | None = None

    def of(self, strings: pa.Array) -> pa.Array:
        """Return the function's result for each string. Threads may call this at the same time."""
        with self._lock:
            if len(self._strings) > self.MOST_STRINGS:
                self._forget()
            numbers = self._strings.number(strings)
            if self._results is None:
                self._results = self._function(self._strings.strings())
            elif len(new := self._strings.strings()[len(self._results) :]):
                self._results = pa.concat_arrays([self._results, self._function(new)])
            return self._results.take(numbers)


def composed(forms: pa.Array) -> pa.Array:
    """Bring strings into Unicode's composed form, NFC.

    >>> composed(pa.array(["a\\u0308", "b"])).to_pylist() == ["\\u00e4", "b"]
    True
    """
    forms = as_strings(forms)
    offsets, data = buffers(forms)
    # Nothing below U+0300 changes, nor U+0400 to U+047F, whose first bytes are D0 and D1. In Latin
    # and Cyrillic text that leaves few strings to look at.
    text = data[offsets[0] : offsets[-1]]
    high = (text >= 0xCC) & (text | 1 != 0xD1)
    chosen = np.ones(len(forms), np.bool_)
    if np.count_nonzero(high) < len(forms):
        chosen[:] = False
        chosen[np.searchsorted(offsets, np.flatnonzero(high) + offsets[0], "right") - 1] = True
    return rewrite_chosen(forms, chosen, lambda text: unicodedata.normalize("NFC", text))


def containing(strings: pa.Array, characters: str) -> Bools:
    """Tell which strings hold any of the characters, which must lie below U+10000.

    >>> containing(pa.array(["aß", "ä", None, "b_"]), "ß_").tolist()
    [True, False, False, True]
    """
    offsets, data = buffers(as_strings(strings))
    is_first_byte, is_wanted = _character_tables(characters)
    text = data[offsets[0] : offsets[-1]]
    # `translate` looks bytes up several times as fast as numpy does.
    starts = np.flatnonzero(np.frombuffer(text.tobytes().translate(is_first_byte), np.bool_))
    one, two, three = (text.take(starts + i, mode="clip").astype(np.int32) for i in range(3))
    of_two_bytes = (one & 0x1F) << 6 | two & 0x3F
    of_three_bytes = (one & 0x0F) << 12 | (two & 0x3F) << 6 | three & 0x3F
    code_points = np.where(one < 0x80, one, np.where(one < 0xE0, of_two_bytes, of_three_bytes))
    found = np.zeros(len(strings), np.bool_)
    found[np.searchsorted(offsets, starts[is_wanted[code_points]] + offsets[0], "right") - 1] = True
    return found


@cache
def _character_tables(characters: str) -> tuple[bytes, Bools]:
    """Mark the characters in a table of first bytes in UTF-8, and in one of code points."""
    first_bytes = {character.encode()[0] for character in characters}
    is_wanted = np.zeros(0x10000, np.bool_)
    is_wanted[list(map(ord, characters))] = True
    return bytes(byte in first_bytes for byte in range(256)), is_wanted


def rewrite_chosen(forms: pa.Array, chosen: Bools, change: Callable[[str], str]) -> pa.Array:
    """Apply ``rewrite`` to the strings for which ``chosen`` is true, and keep the others."""
    if not chosen.any():
        return forms
    some = forms.filter(chosen)
    changed = rewrite(some, change)
    return forms if changed is some else pc.replace_with_mask(forms, chosen, changed)


def rewrite(forms: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """Apply a function of text to all strings in one call, by joining them with line feeds.

    >>> rewrite(pa.array(["Maße", None, "ΟΔΟΣ"]), str.lower).to_pylist()
    ['maße', None, 'οδος']
    """
    forms = as_strings(forms)
    if not len(forms):
        return forms
    whole = pa.LargeListArray.from_arrays([0, len(forms)], forms.fill_null(""))
    joined = pc.binary_join(whole, pa.scalar("\n", pa.large_string()))[0].as_py()
    if (text := change(joined)) == joined:
        return forms
    changed = pc.split_pattern(as_strings([text]), "\n").values
    if len(changed) != len(forms):  # Some string holds a line feed itself, as a table's cell may.
        changed = as_strings([change(form or "") for form in forms.to_pylist()])
    return pc.if_else(forms.is_valid(), changed, None) if forms.null_count else changed
