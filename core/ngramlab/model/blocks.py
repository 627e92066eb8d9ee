"""Blocks of whole contexts, the unit in which n-grams of every length are handled."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ngramlab.lazy import Array, Floats
from ngramlab.storage.arrays import ArrayFile, ArrayWriter


@dataclass(frozen=True)
class Block:
    """N-grams of one length, in order of their contexts.

    A row's count is 0 if it was not seen but its probability is wanted.
    """

    #: A row of uint32 ids per context, from its last word back to its first.
    contexts: Array
    #: Context c has the rows from ``starts[c]`` to ``starts[c + 1]``.
    starts: Array
    word: Array
    count: Floats
    #: Kneser-Ney's adjusted counts; ``None`` at the table's own order, where they are ``count``.
    continuation: Floats | None = None
    #: The row of the n-gram less its first word, numbered through the whole partition.
    link: Array | None = None
    #: How often the n-gram is asked about; ``None`` if none is.
    asked: Floats | None = None

    @property
    def length(self) -> int:
        return int(self.contexts.shape[1]) + 1

    def part(self, first: int, stop: int) -> "Block":
        """Return a range of the contexts."""
        starts = self.starts[first : stop + 1]
        rows = slice(starts[0], starts[-1])
        optional = (self.continuation, self.link, self.asked)
        rest = (None if column is None else column[rows] for column in optional)
        return Block(
            self.contexts[first:stop], starts - starts[0], self.word[rows], self.count[rows], *rest
        )


#: The columns that take less disk in the narrowest type that holds them, and their own types.
_NARROWED: dict[str, type] = {
    "starts": np.int64,
    "count": np.float64,
    "continuation": np.float64,
    "asked": np.float64,
}


class Spool:
    """Keeps a level's blocks on disk between the sweep that gathers and those that estimate."""

    def __init__(self, writer: ArrayWriter) -> None:
        self._writer = writer
        writer.note = 0

    def add(self, block: Block) -> None:
        for name, column in vars(block).items():
            if column is not None:
                if name in _NARROWED:
                    column = column.astype(np.min_scalar_type(int(column.max())))
                self._writer[f"{self._writer.note}.{name}"] = column
        self._writer.note += 1


def spooled(path: Path) -> Iterator[Block]:
    file = ArrayFile(path)
    for number in range(file.note):
        names = [field.name for field in fields(Block) if f"{number}.{field.name}" in file]
        columns = {name: file[f"{number}.{name}"] for name in names}
        yield Block(
            **columns | {n: columns[n].astype(_NARROWED[n]) for n in names if n in _NARROWED}
        )
