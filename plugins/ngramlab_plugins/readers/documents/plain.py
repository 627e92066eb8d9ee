"""Plain text, which is passed on as it was read, with only the documents' ends marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import Field

import ngramlab
from ngramlab import read_text, split_text
from ngramlab.lazy import Ints, np
from ngramlab_plugins.readers.documents.base import EncodedReader

_EMPTY_LINE = re.compile(rb"\n\s*\n")


def line_ends(data: bytes) -> Ints:
    """Return the offset after each line feed."""
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1


class _RunningText(EncodedReader):
    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_text(source, size)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        for block in read_text(piece, self.encoding):
            yield ngramlab.Texts(block.data, self._ends(block.data))

    def _ends(self, data: bytes) -> Ints:
        raise NotImplementedError


class Text(_RunningText):
    """Plain text in which a file, or each paragraph, is a document."""

    name: ClassVar[str] = "text"
    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".text")

    document: Literal["file", "paragraph"] = Field(
        default="file", description="What makes a document. Empty lines separate paragraphs."
    )

    def _ends(self, data: bytes) -> Ints:
        gaps = _EMPTY_LINE.finditer(data) if self.document == "paragraph" else ()
        return np.array([gap.end() for gap in gaps], np.int64)


class Lines(_RunningText):
    """Plain text in which each line is a document."""

    name: ClassVar[str] = "lines"
    shared_suffixes: ClassVar[tuple[str, ...]] = Text.suffixes

    def _ends(self, data: bytes) -> Ints:
        return line_ends(data)
