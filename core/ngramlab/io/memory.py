"""Keeps the files that are read whole, such as tables and word lists, within the memory budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ngramlab.errors import InputError
from ngramlab.io.sources import Source
from ngramlab.io.streams import CHUNK

#: The interpreter and its libraries, before anything is counted.
_PROCESS_BYTES = 270_000_000
#: At its peak, a table is held as bytes, as cells and as normalised words.
_COPIES = 8
_BYTES_PER_CELL = 64
_budget: ContextVar[int | None] = ContextVar("memory budget", default=None)


@contextmanager
def memory_budget(size: int) -> Iterator[None]:
    """Set the memory, in bytes, against which files read in this block are checked."""
    token = _budget.set(size)
    try:
        yield
    finally:
        _budget.reset(token)


def check_fits(file: object, size: int, cells: int) -> None:
    """Refuse a table of ``size`` unpacked bytes and so many cells if it would exceed the budget."""
    needed = _COPIES * size + _BYTES_PER_CELL * cells
    if (budget := _budget.get()) and _PROCESS_BYTES + needed > budget:
        raise InputError(
            f"the file is read whole, and unpacks to more than fits in {budget // 10**6:,} MB "
            "of memory",
            file=file,
            fix="remove the rows and columns that you do not need, or allow more memory with "
            "--memory or NGRAMLAB_MEMORY.",
        )


def read_whole(source: Source, *, is_text: bool = True) -> bytes:
    """Return a file's unpacked bytes, or refuse it as soon as they are too many."""
    chunks, size, cells = [], 0, 0
    with source.open() as file:
        while chunk := file.read(CHUNK):
            size += len(chunk)
            if is_text:
                lines = max(chunk.count(b"\n"), chunk.count(b"\r"))
                cells += lines + max(map(chunk.count, (b"\t", b",", b";")))
            check_fits(source, size, cells)
            chunks.append(chunk)
    return b"".join(chunks)
