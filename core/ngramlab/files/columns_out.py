"""Writes counts as the ``dereko`` reader takes them: folds of numbered words, and their key."""

from __future__ import annotations

import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path

from ngramlab.errors import InputError
from ngramlab.files.output import replacing
from ngramlab.interfaces.reader import END, START
from ngramlab.lazy import Ints, np, pa, pc
from ngramlab.strings import as_strings, buffers

_MARKERS = {"«START»": START, "«END»": END}
# Readers trim the spaces around a field.
_UNWRITABLE = rf"[\t\n\r]|^ | $|^({'|'.join(_MARKERS)})?$"


def write_key(path: Path, batches: Iterable[pa.Array]) -> None:
    """Write a line of word and number for each marker, then for the words, numbered from 0."""
    _write(path, _key_lines(batches))


def write_fold(path: Path, batches: Iterable[tuple[Ints, Ints]]) -> None:
    """Write ids of shape (rows, order) and their counts, compressed if the name ends in ``.xz``."""
    _write(path, (_lines(*ids.T, counts) for ids, counts in batches))


def _key_lines(batches: Iterable[pa.Array]) -> Iterator[memoryview]:
    yield _lines(list(_MARKERS), list(_MARKERS.values()))
    written = 0
    for words in map(as_strings, batches):
        if len(refused := words.filter(pc.match_substring_regex(words, _UNWRITABLE))):
            raise InputError(
                f"the word {refused[0].as_py()!r} cannot be written to a key file, whose readers "
                "would take it for a marker or a separator",
                fix="keep the counts as a count store, or change that word in the corpus.",
            )
        yield _lines(words, np.arange(written, written + len(words)))
        written += len(words)


def _lines(*columns: object) -> memoryview:
    nothing, tab, line_feed = as_strings(["", "\t", "\n"])
    rows = pc.binary_join_element_wise(*(as_strings(pa.array(c)) for c in columns), tab)
    offsets, data = buffers(pc.binary_join_element_wise(rows, nothing, line_feed))
    return data[offsets[0] : offsets[-1]].data


def _write(path: Path, chunks: Iterable[memoryview]) -> None:
    with replacing(path) as partial:
        compressed = path.suffix.lower() == ".xz"
        with lzma.open(partial, "wb", preset=0) if compressed else partial.open("wb") as file:
            for chunk in chunks:
                file.write(chunk)
