"""Finds the files that a user's paths stand for: in folders, by globs and inside archives."""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, is_dataclass
from fnmatch import fnmatch
from functools import cached_property
from glob import escape, glob
from pathlib import Path

from pydantic import BaseModel

from ngramlab.errors import InputError
from ngramlab.io.archives import ARCHIVES, archive_at
from ngramlab.io.changes import watch
from ngramlab.io.names import is_hidden, natural_key
from ngramlab.io.streams import COMPRESSED, HEAD, as_file, decompressed, unreadable


@dataclass(frozen=True)
class Source:
    """A file, or a member of an archive."""

    path: Path
    #: Bytes as stored; for a member, as it would be stored once the archive is unpacked.
    size: int
    member: str | None = None
    #: Whether the user named this very file, and not a folder, glob or archive that holds it.
    named: bool = field(default=True, compare=False)
    #: The bytes as stored, if they were read already. Opening then needs no system call.
    content: bytes | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @cached_property
    def name(self) -> str:
        """The file's own name in lower case, less any compression suffix."""
        return _unpacked((self.member or self.path.name).rpartition("/")[2].lower())

    def stored_bytes(self) -> bytes:
        """Read a small file that is no member of an archive, with the fewest system calls."""
        try:
            descriptor = os.open(self.path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                data = os.read(descriptor, self.size + 1)
                # A network drive may give less than it has.
                while len(data) != self.size and (more := os.read(descriptor, HEAD)):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise unreadable(self, error) from error

    @contextmanager
    def stored(self) -> Iterator[io.BufferedReader]:
        """Open the bytes as they are stored."""
        file: io.BufferedReader
        try:
            if self.content is not None:
                file = io.BufferedReader(io.BytesIO(self.content), HEAD)
            elif self.member:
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
    """A part of an input file that one worker reads. The reader chooses the unit of its bounds."""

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
            for match in [path] if os.path.lexists(path) else glob_matches(path):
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


def paths_in(value: object) -> Iterator[Path]:
    """Yield every path in a value, however deep in settings, components, mappings and lists."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, BaseModel):
        yield from paths_in([getattr(value, name) for name in type(value).model_fields])
    elif is_dataclass(value):
        yield from paths_in([getattr(value, own.name) for own in fields(value)])
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from paths_in(item)


def would_find(given: Path, file: Path) -> bool:
    """Tell whether a path, folder or glob stands for a file, which need not exist yet."""
    start, pattern = (given, ()) if os.path.lexists(given) else _split_glob(given)
    # The file may be reached by way of a link on either side.
    for spelling in (os.path.abspath, os.path.realpath):
        place, root = Path(spelling(file)), spelling(start)
        if place.is_relative_to(root) and _begins_with(place.relative_to(root).parts, pattern):
            return True
    return False


def _begins_with(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Tell whether a glob matches a path or one of the folders that hold it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_begins_with(parts[skipped:], pattern[1:]) for skipped in range(len(parts)))
    return bool(parts) and fnmatch(parts[0], pattern[0]) and _begins_with(parts[1:], pattern[1:])


def without_side_files(
    found: list[Source], paths: Sequence[Path], settings: object
) -> list[Source]:
    """Leave out the files that ``settings`` name for another use, such as a word list.

    ``found`` came from ``paths``. A setting may also name one of the corpus's own folders or
    archives, to pick its files from among the texts; that leaves nothing out.
    """
    for side in dict.fromkeys(paths_in(settings)):
        is_container = not side.is_file() or side.name.lower().endswith(ARCHIVES)
        if not (is_container and any(would_find(side, path) for path in paths)):
            files = _identities(glob_matches(side) if not side.exists() else [side])
            found = [source for source in found if identity(source.path) not in files] or found
    return found


def _identities(paths: list[Path]) -> set[object]:
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return {identity(file) for file in files if file.is_file()}


def identity(path: Path, status: os.stat_result | None = None) -> object:
    """Return a value that is equal for all names of one file."""
    status = status or path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def hidden_beside(sources: Sequence[Source]) -> list[Path]:
    """Return the files that were skipped for their leading dot, yet end as those beside them."""
    found = [str(source.path) for source in sources if not source.named]
    hidden = [
        Path(folder, name)
        for folder in dict.fromkeys(os.path.dirname(file) or os.curdir for file in found)  # noqa: PTH120
        for name in sorted(name for name in os.listdir(folder) if name[0] == ".")  # noqa: PTH208
        if name[1] not in "_#"
    ]
    if not hidden:
        return []
    endings = tuple({Path(file).suffix for file in found} - {""})
    read = {source.path for source in sources}
    return [file for file in hidden if file.name.endswith(endings) and file not in read]


def _split_glob(pattern: Path) -> tuple[Path, tuple[str, ...]]:
    # A folder that exists is meant as it stands, even if its name has brackets.
    folder = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    return folder, pattern.relative_to(folder).parts


def glob_matches(pattern: Path) -> list[Path]:
    """Return the files and folders that a glob matches, in natural order."""
    folder, rest = _split_glob(pattern)
    escaped = str(Path(escape(str(folder)), *rest))
    found = set(map(Path, glob(escaped, recursive=True, include_hidden=True)))  # noqa: PTH207
    shown = {
        match
        for match in found
        if not any(is_hidden(p) and p not in rest for p in match.relative_to(folder).parts)
    }
    # `**` matches a folder and also the files in it.
    outermost = (match for match in shown if shown.isdisjoint(match.parents))
    return sorted(outermost, key=lambda match: natural_key(match.as_posix()))


def _files(path: Path, seen: dict[object, Path]) -> Iterator[tuple[Path, int]]:
    status = path.stat()
    if (same := identity(path, status)) in seen:
        raise _given_twice(path, seen[same])
    seen[same] = path
    if stat.S_ISDIR(status.st_mode):
        for name in sorted(os.listdir(path), key=natural_key):  # noqa: PTH208
            if not is_hidden(name):
                yield from _files(path / name, seen)
    elif stat.S_ISREG(status.st_mode):
        watch(path, status)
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
