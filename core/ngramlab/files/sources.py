"""The files that paths stand for, and the pieces in which they are read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import BinaryIO

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


@dataclass(frozen=True)
class Source:
    """A file, or a member of an archive."""

    path: Path
    #: Bytes as stored.
    size: int
    member: str | None = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        """The file's own name in lower case, less any compression suffix."""
        name = Path(self.member or self.path.name.lower())
        return (name.stem if name.suffix.lower() in _COMPRESSED else name.name).lower()

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Open the decompressed bytes. A damaged file raises ``InputError``."""
        from xopen import xopen

        with xopen(self.path, "rb", threads=0) as file:
            yield file


@dataclass(frozen=True)
class Piece:
    """A part of a source that one worker reads. What the bounds count is up to the reader."""

    source: Source
    start: int = 0
    #: ``None`` stands for the end of the file.
    stop: int | None = None


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """Expand folders, globs and archives, each in natural order (2 before 10)."""
    found = []
    for path in paths:
        matches = [path] if path.exists() else map(Path, glob(str(path), recursive=True))  # noqa: PTH207
        files = [f for m in matches for f in (m.rglob("*") if m.is_dir() else [m]) if f.is_file()]
        files.sort(key=lambda f: [int(p) if p.isdigit() else p for p in re.split(r"(\d+)", str(f))])
        found += [Source(file, file.stat().st_size) for file in files]
    return found
