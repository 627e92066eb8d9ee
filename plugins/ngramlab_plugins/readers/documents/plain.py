"""Readers of plain text, in which a file, a paragraph or a line is a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar, Literal

from pydantic import Field

import ngramlab
from ngramlab import read_text, split_text
from ngramlab.lazy import Ints, np
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.gutenberg import (
    MAX_BOILERPLATE_BYTES,
    is_gutenberg,
    read_books,
)
from ngramlab_plugins.readers.documents.where import SelectingReader

_EMPTY_LINE = re.compile(rb"\n\s*\n")


def line_ends(data: bytes) -> Ints:
    """Return the offset after each line feed."""
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1


class _PlainText(SelectingReader, EncodedReader):
    """A reader that passes text on as it is. Subclasses say where its documents end."""

    gutenberg: bool = Field(
        default=True,
        description="Of a Project Gutenberg file, read only what lies between its START and END "
        "lines.",
    )

    def _described_with(self, document: str) -> str:
        text = f"plain text, with each {document} as a document"
        if self.gutenberg:
            text += " and without any header or licence of Project Gutenberg"
        return text

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        pieces = split_text(source, size)
        if self.gutenberg and len(pieces) > 1:
            # A piece from the middle could not tell whether it begins within a book.
            whole = ngramlab.Piece(source)
            head = next(read_text(whole, self.encoding, MAX_BOILERPLATE_BYTES), None)
            if head and is_gutenberg(head.data):
                return [whole]
        return pieces

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        for data in self._blocks(piece):
            yield ngramlab.Texts(data, self._document_ends(data))

    def _blocks(self, piece: ngramlab.Piece) -> Iterator[bytes]:
        for block in read_text(piece, self.encoding):
            if self.gutenberg and block.position == 0 and is_gutenberg(block.data):
                yield from read_books(piece.source, self.encoding, self.changed(gutenberg=False))
                return
            yield block.data

    def _document_ends(self, data: bytes) -> Ints:
        raise NotImplementedError


class Text(_PlainText):
    """Plain text in which a file, or each paragraph, is a document."""

    name: ClassVar[str] = "text"
    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".text")
    reads_any_text: ClassVar[bool] = True

    document: Literal["file", "paragraph"] = Field(
        default="file", description="What makes a document. Empty lines separate paragraphs."
    )

    def describe_format(self) -> str:
        return self._described_with(self.document)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        yield from super().read(piece)
        if self.document == "file" and piece.stop is None:
            # Stating the end makes an empty file count as a document, so later numbers stay right.
            yield ngramlab.Texts(b"", np.zeros(1, np.int64))

    def is_one_document(self, text: bytes) -> bool:
        is_book = self.gutenberg and is_gutenberg(text)
        return self.document == "file" and self.encoding is None and not is_book

    def _document_ends(self, data: bytes) -> Ints:
        gaps = _EMPTY_LINE.finditer(data) if self.document == "paragraph" else ()
        return np.array([gap.end() for gap in gaps], np.int64)


class Lines(_PlainText):
    """Plain text in which each line is a document."""

    name: ClassVar[str] = "lines"
    shared_suffixes: ClassVar[tuple[str, ...]] = Text.suffixes
    lines_are_documents: ClassVar[bool] = True

    def describe_format(self) -> str:
        return self._described_with("line")

    def _document_ends(self, data: bytes) -> Ints:
        return line_ends(data)
