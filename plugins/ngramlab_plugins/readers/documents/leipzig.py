"""The reader of the sentence files of the Leipzig Corpora Collection."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import Block, read_blocks, split_lines
from ngramlab.lazy import np
from ngramlab.native.strings import from_buffers
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.plain import line_ends
from ngramlab_plugins.readers.documents.where import SelectingReader

_MAX_DIGITS = 18
_HEAD_BYTES = 1 << 16
_QUOTED_CELL = re.compile(rb'\t"(.*)"(?=\t*\n)')
_NUMBERED_SENTENCE = re.compile(r"[0-9]+\t[^\t]+")
_FEWEST_LINES = 5
_ESCAPED_QUOTE = re.compile(rb'["\\]"')


class Leipzig(SelectingReader, EncodedReader):
    """Sentence files of the Leipzig Corpora Collection.

    Each sentence is a document, because the files are sorted and its neighbours are unrelated.
    """

    name: ClassVar[str] = "leipzig"
    suffixes: ClassVar[tuple[str, ...]] = ("-sentences.txt",)
    shared_suffixes: ClassVar[tuple[str, ...]] = ("sentences.txt",)

    quoting: bool | None = Field(
        default=None,
        description="Whether quotation marks enclose sentences, as after saving from a "
        "spreadsheet. Default: recognised from the first 64 KB.",
    )

    @classmethod
    def recognises(cls, head: str) -> bool:
        lines = head.strip("\n").split("\n")
        return len(lines) >= _FEWEST_LINES and all(map(_NUMBERED_SENTENCE.fullmatch, lines))

    def describe_format(self) -> str:
        return "sentence files of the Leipzig Corpora Collection, with each sentence as a document"

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_lines(source, size)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        is_quoted = self._is_quoted(piece.source) if self.quoting is None else self.quoting
        for block in read_blocks(piece, self.encoding):
            yield _without_numbers(_unquoted(block) if is_quoted else block)

    def _is_quoted(self, source: ngramlab.Source) -> bool:
        """Tell whether sentences are in quotes, from the file's start, so that all pieces agree."""
        from ngramlab.io.tables import tabs_are_quoted

        head = next(read_blocks(ngramlab.Piece(source), self.encoding, _HEAD_BYTES), None)
        return head is not None and tabs_are_quoted(head.data.decode(), is_csv=True)


def _unquoted(block: Block) -> Block:
    data = _QUOTED_CELL.sub(lambda cell: b"\t" + _ESCAPED_QUOTE.sub(b'"', cell[1]), block.data)
    return replace(block, data=data)


def _without_numbers(block: Block) -> ngramlab.Texts:
    """Make each line a document, with its number overwritten by spaces and kept as its id.

    The loop goes over the places of the digits, and handles all lines at once.
    """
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
            fix = ngramlab.Advice(
                "for plain sentences, use {}.", ngramlab.Setting("reader", "lines")
            )
            raise block.error(cause, offset=start, fix=fix)
    # The numbers alternate with the sentences between these offsets.
    offsets = np.append(np.column_stack([starts, after]), len(data))
    parts = from_buffers(offsets, np.frombuffer(block.data, np.uint8))
    return ngramlab.Texts(data.data, ends[~unnumbered], parts.take(2 * np.flatnonzero(~unnumbered)))
