"""The files that paths stand for, and the pieces in which they are read."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from glob import escape, glob
from pathlib import Path

from ngramlab.errors import InputError
from ngramlab.files.archives import ARCHIVES, archive_at
from ngramlab.files.names import is_hidden, natural_key
from ngramlab.files.streams import COMPRESSED, HEAD, as_file, decompressed, unreadable


@dataclass(frozen=True)
class Source:
    """A file, or a member of an archive."""

    path: Path
    #: Bytes as stored; for a member, as it would be stored once the archive is unpacked.
    size: int
    member: str | None = None
    #: Whether the user named this very file, and not a folder, glob or archive that holds it.
    named: bool = field(default=True, compare=False)

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        """The file's own name in lower case, less any compression suffix."""
        return _unpacked((self.member or self.path.name).rpartition("/")[2].lower())

    @contextmanager
    def stored(self) -> Iterator[io.BufferedReader]:
        """Open the bytes as they are stored."""
        try:
            if self.member:
                file = as_file(archive_at(self.path).chunks(self.member))
            else:
                file = io.BufferedReader(io.FileIO(self.path), HEAD)
        except OSError as error:
            raise unreadable(self, error) from error
        with file:
            yield file

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """Open the decompressed bytes, which can seek only if the file is a plain one.

        A damaged or unreadable file raises ``InputError``.
        """
        with self.stored() as stored, decompressed(stored, self) as file:
            yield file


@dataclass(frozen=True)
class Piece:
    """A part of a source that one worker reads. What the bounds count is up to the reader."""

    source: Source
    start: int = 0
    #: ``None`` stands for the end of the file.
    stop: int | None = None


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """Expand folders, globs and archives, each in natural order (2 before 10).

    A path that stands for no file is an error, and so is a file that comes twice.
    """
    sources: list[Source] = []
    seen: dict[object, Path] = {}
    for path in map(Path, paths):
        before = len(sources)
        try:
            named = path.is_file()
            for match in [path] if os.path.lexists(path) else _matches(path):
                for file, size in _files(match, seen):
                    if file.name.lower().endswith(ARCHIVES):
                        members = archive_at(file).sizes.items()
                        sources += [Source(file, n, name, named=False) for name, n in members]
                    else:
                        sources.append(Source(file, size, named=named))
        except OSError as error:
            raise unreadable(error.filename or path, error) from error
        if len(sources) == before:
            raise InputError("there is no file here", file=path, fix="correct the path.")
    _refuse_packed_copies(sources)
    return sources


def _matches(pattern: Path) -> list[Path]:
    # A folder that exists is meant as it stands, even if its name has brackets.
    folder = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    rest = pattern.relative_to(folder)
    found = {Path(match) for match in glob(str(escape(str(folder)) / rest), recursive=True)}  # noqa: PTH207
    shown = {
        match
        for match in found
        if not any(is_hidden(p) and p not in rest.parts for p in match.relative_to(folder).parts)
    }
    # `**` matches a folder and also the files in it.
    outermost = (match for match in shown if shown.isdisjoint(match.parents))
    return sorted(outermost, key=lambda match: natural_key(match.as_posix()))


def _files(path: Path, seen: dict[object, Path]) -> Iterator[tuple[Path, int]]:
    status = path.stat()
    identity = (status.st_dev, status.st_ino) if status.st_ino else path.resolve()
    if identity in seen:
        raise _given_twice(path, seen[identity])
    seen[identity] = path
    if stat.S_ISDIR(status.st_mode):
        for name in sorted(os.listdir(path), key=natural_key):  # noqa: PTH208
            if not is_hidden(name):
                yield from _files(path / name, seen)
    elif stat.S_ISREG(status.st_mode):
        yield path, status.st_size
    else:
        fix = "save its content as a file, since input is read more than once."
        raise InputError("this is a pipe or a device, not a file", file=path, fix=fix)


def _refuse_packed_copies(sources: list[Source]) -> None:
    """Refuse `a.txt` beside `a.txt.gz`, and an archive beside what was unpacked from it."""
    places: dict[str, Source] = {}
    for source in sources:
        if (other := places.setdefault(_unpacked(str(source)), source)) is not source:
            raise _given_twice(source, other)
    if all(source.member for source in sources):
        return
    for source in sources:
        if source.member:
            own_folder = source.path.with_name(source.path.stem.removesuffix(".tar"))
            for folder in (source.path.parent, own_folder):
                copy = places.get(_unpacked(str(folder / source.member)))
                if copy and copy.size == source.size:
                    raise _given_twice(source, copy)


def _unpacked(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED) else name


def _given_twice(this: object, other: object) -> InputError:
    also = "" if str(this) == str(other) else f", also as {other}"
    fix = "give each file once, or its words would count double."
    return InputError(f"this is given twice{also}", file=this, fix=fix)
