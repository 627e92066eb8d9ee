"""Sums per word: the only thing that a task returns from its partition."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.lazy import Array, Floats
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, beside

_PAGE_WORDS = 1 << 20


class Tally:
    """Named sums for every word id. Only those that are not zero are saved."""

    def __init__(self, ids: int) -> None:
        self._ids = ids
        self._sums: dict[str, Floats] = {}

    def add(self, name: str, words: Array, values: Floats) -> None:
        if name not in self._sums:
            self._sums[name] = np.zeros(self._ids)
        _add_at(self._sums[name], words, values)

    def save(self, stem: Path) -> str:
        path = beside(stem, "tally")
        with ArrayWriter(path) as writer:
            for name, sums in self._sums.items():
                for start in range(0, self._ids, _PAGE_WORDS):
                    page = sums[start : start + _PAGE_WORDS]
                    words = np.empty(len(page), np.uint32)
                    kept = _move_nonzero_forward(page, words)
                    writer[f"{name}.{start}.words"] = words[:kept]
                    writer[f"{name}.{start}.sums"] = page[:kept]
        self._sums.clear()
        return path.name


def total(paths: Sequence[Path], name: str, ids: int) -> Floats:
    """Add up one sum of many saved tallies."""
    sums = np.zeros(ids)
    for file in map(ArrayFile, paths):
        for start in range(0, ids, _PAGE_WORDS):
            if (page := f"{name}.{start}") + ".words" in file:
                _add_at(sums[start:], file[f"{page}.words"], file[f"{page}.sums"])
    return sums


@kernel
def _add_at(sums: Floats, words: Array, values: Floats) -> None:
    for i in range(len(words)):
        sums[words[i]] += values[i]


@kernel
def _move_nonzero_forward(sums: Floats, words: Array) -> int:
    kept = 0
    for word in range(len(sums)):
        value = sums[word]
        words[kept], sums[kept] = word, value
        kept += value != 0
    return kept
