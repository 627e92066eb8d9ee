"""Reads small files many at a time, since the work for each would take longer than its text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from threading import Lock
from typing import NamedTuple

import numpy as np

from ngramlab.io.decoding import is_plain_utf8
from ngramlab.io.sources import Piece
from ngramlab.io.streams import HEAD
from ngramlab.plugin.reader import Reader, Texts

#: The pieces of files that one task reads, each with whether it is the last of its file.
Pieces = list[tuple[Piece, bool]]
#: Small files are read, and small batches of text prepared, until they have so many bytes in all.
TOGETHER_BYTES = 1 << 19
#: What a file or a batch counts for beyond its content, so that empty ones do not pile up.
OWN_BYTES = 256
# Each call to the system hands the interpreter to another thread. Two threads that both make many
# spend most of their time waking one another, so they take turns to load and check their files.
_LOADING = Lock()


class WholeFiles(NamedTuple):
    """A batch of text in which each document is a file."""

    texts: Texts


class _Loaded(NamedTuple):
    piece: Piece
    is_last: bool
    #: The file's bytes, if it is small.
    content: bytes | None


def with_small_files_loaded(reader: Reader, pieces: Pieces) -> Iterator[Pieces | WholeFiles]:
    """Yield the pieces in runs, with the content of small files in memory.

    Files that the reader would pass on unchanged, each as one document, come as ``WholeFiles``.
    """

    def is_document(file: _Loaded) -> bool:
        if file.content is None or not reader.is_one_document(file.content):
            return False
        return is_plain_utf8(file.content, file.piece.source)

    for some in _few_at_a_time(pieces):
        with _LOADING, reader.blamed():
            loaded = [_Loaded(piece, is_last, _content(piece)) for piece, is_last in some]
            runs = [(key, list(run)) for key, run in groupby(loaded, is_document)]
        for are_documents, run in runs:
            yield _as_documents(run) if are_documents else list(map(_as_piece, run))


def _few_at_a_time(pieces: Pieces) -> Iterator[Pieces]:
    first = size = 0
    for stop, (piece, _) in enumerate(pieces, 1):
        size += piece.source.size + OWN_BYTES
        if size >= TOGETHER_BYTES or stop == len(pieces):
            yield pieces[first:stop]
            first, size = stop, 0


def _content(piece: Piece) -> bytes | None:
    source = piece.source
    is_small = source.size < HEAD and not (source.member or piece.start or piece.stop is not None)
    return source.stored_bytes() if is_small else None


def _as_documents(files: list[_Loaded]) -> WholeFiles:
    contents = [file.content or b"" for file in files]
    return WholeFiles(Texts(b"".join(contents), np.cumsum([*map(len, contents)])))


def _as_piece(file: _Loaded) -> tuple[Piece, bool]:
    if file.content is None:
        return file.piece, file.is_last
    return Piece(replace(file.piece.source, content=file.content)), file.is_last
