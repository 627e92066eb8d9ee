"""The sentence files of the Leipzig Corpora Collection."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

import ngramlab
from ngramlab import Block, read_blocks, split_lines
from ngramlab.lazy import np
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.plain import line_ends

_MAX_DIGITS = 18


class Leipzig(EncodedReader):
    """Sentences from the Leipzig Corpora Collection. They are sorted, so each is a document."""

    name: ClassVar[str] = "leipzig"
    suffixes: ClassVar[tuple[str, ...]] = ("-sentences.txt",)
    shared_suffixes: ClassVar[tuple[str, ...]] = ("sentences.txt",)

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_lines(source, size)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        return map(_without_numbers, read_blocks(piece, self.encoding))


def _without_numbers(block: Block) -> ngramlab.Texts:
    """Overwrite each line's number with spaces, a digit of all lines at a time."""
    data = np.frombuffer(block.data, np.uint8).copy()
    ends = line_ends(block.data)
    starts = np.append(0, ends[:-1])
    after = starts.copy()
    for _ in range(_MAX_DIGITS):
        in_number = (data[after] >= ord("0")) & (data[after] <= ord("9"))
        if not in_number.any():
            break
        data[after[in_number]] = ord(" ")
        after += in_number
    unnumbered = (after == starts) | (data[after] != ord("\t"))
    for start, end in zip(starts[unnumbered], ends[unnumbered], strict=True):
        if not block.data[start:end].isspace():
            cause = "this line does not start with a number and a tab"
            raise block.error(cause, offset=start, fix="for plain sentences, use `reader: lines`.")
    return ngramlab.Texts(data.data, ends[~unnumbered])
