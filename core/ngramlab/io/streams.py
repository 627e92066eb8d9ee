"""Reads compressed files. One that is cut short or damaged is always an error."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from ngramlab.errors import InputError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

#: How much of a file ``peek`` shows.
HEAD = 1 << 16
CHUNK = 1 << 20
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_MAGIC = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)


class _Chunks(io.RawIOBase):
    """A file whose bytes come from an iterator."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        view, filled = memoryview(buffer).cast("B"), 0
        while filled < len(view):
            if not self._rest:
                if (chunk := next(self._chunks, None)) is None:
                    break
                self._rest = memoryview(chunk)
            part = self._rest[: len(view) - filled]
            view[filled : filled + len(part)] = part
            self._rest = self._rest[len(part) :]
            filled += len(part)
        return filled


def as_file(chunks: Iterator[bytes]) -> io.BufferedReader:
    """Read a series of byte strings as one file."""
    return io.BufferedReader(_Chunks(chunks), HEAD)


def damaged(name: object, detail: object) -> InputError:
    """Make the error for a compressed file or an archive that cannot be unpacked."""
    cause = f"the file is cut short or damaged ({detail})"
    return InputError(cause, file=name, fix="download or copy it again.")


def unreadable(name: object, error: OSError) -> InputError:
    """Make the error for a file or folder that the system refuses to open."""
    cause = f"this cannot be read ({error.strerror or error})"
    return InputError(cause, file=name, fix="check that it exists and that you may read it.")


def is_compressed(head: bytes, name: object) -> bool:
    """Tell whether a file's first bytes or its name say that it is compressed."""
    return bool(_MAGIC.match(head)) or str(name).lower().endswith(COMPRESSED)


def decompressed(file: io.BufferedReader, name: object) -> io.BufferedReader:
    """Unpack a file if its first bytes show it to be compressed. Only a plain one can seek."""
    if magic := _MAGIC.match(file.peek()):
        return as_file(_unpack(file, str(magic.lastgroup), name))
    if str(name).lower().endswith(COMPRESSED):
        raise InputError(
            "the file is not compressed as its name says",
            file=name,
            fix="download it again or, if it is unpacked already, take the ending off its name.",
        )
    return file


def _unpack(file: BinaryIO, method: Any, name: object) -> Iterator[bytes]:
    import bz2
    import lzma

    from xopen import xopen

    try:
        if method == "xz":
            yield from _every_stream(file, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ))
        elif method == "bz2":
            yield from _every_stream(file, bz2.BZ2Decompressor)
        else:
            # With threads, xopen runs other programs and misses the end of a cut file.
            with xopen(file, "rb", threads=0, format=method) as unpacked:
                yield from iter(partial(unpacked.read, CHUNK), b"")
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has its own classes, with no common base.
        raise damaged(name, error) from error


def _every_stream(file: BinaryIO, start_stream: Any) -> Iterator[bytes]:
    """Unpack joined streams. ``lzma.open`` and ``bz2.open`` stop silently at padding or damage."""
    data = b""
    while data := data or file.read(CHUNK):
        if not (data := data.lstrip(b"\0")):
            continue
        stream = start_stream()
        while not stream.eof:
            if stream.needs_input and not (data := data or file.read(CHUNK)):
                raise EOFError("the compressed data stop before their end")
            yield stream.decompress(data, CHUNK)
            data = b""
        data = stream.unused_data
