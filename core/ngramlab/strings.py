"""Arrow string arrays, which hold every vocabulary, handled without a Python loop."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Sequence

from ngramlab.lazy import Ints, np, pa, pc


def as_strings(values: Sequence[str | None] | pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return one contiguous array of the string type with 64-bit offsets."""
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        return pa.array(values, pa.large_string())
    strings = values if values.type == pa.large_string() else values.cast(pa.large_string())
    return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings


def buffers(strings: pa.Array) -> tuple[Ints, Ints]:
    """View ``as_strings``' result as offsets and bytes: ``data[offsets[i] : offsets[i + 1]]``."""
    _, offsets, data = strings.buffers()
    if not len(strings):
        return np.zeros(1, np.int64), np.zeros(0, np.uint8)
    views = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return views, np.frombuffer(data or b"", np.uint8)


def from_buffers(offsets: Ints, data: Ints) -> pa.Array:
    """Undo ``buffers``, without copying."""
    parts = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, parts)


def taken(strings: pa.Array, indices: Ints) -> pa.Array:
    """Do Arrow's ``take``, several times as fast where the strings outgrow the cache.

    The strings must not be null.
    """
    from ngramlab.gathering import gathered

    offsets, data = buffers(as_strings(strings))
    return gathered(data, offsets[:-1].take(indices), offsets[1:].take(indices))


def composed(forms: pa.Array) -> pa.Array:
    """Bring strings into NFC.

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
    some = forms.filter(chosen)
    changed = rewrite(some, lambda text: unicodedata.normalize("NFC", text))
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
