"""Reads the members of zip and tar archives in place, without unpacking them to disk."""

from __future__ import annotations

import io
import posixpath
import threading
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ngramlab.errors import InputError
from ngramlab.io.names import is_hidden, natural_key
from ngramlab.io.streams import CHUNK, HEAD, damaged, decompressed

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tgz", ".tbz2", ".txz")
#: Bytes of a compressed tar's members that may be held in memory until they are read.
HELD_BYTES = 192 << 20
_IDLE_CURSORS = 4
_Entry = TypeVar("_Entry")


def archive_at(path: Path) -> Zip | Tar:
    """Return an archive, whose members are listed only once while the file is unchanged."""
    status = path.stat()
    return _listed(path.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)
def _listed(path: Path, *_version: int) -> Zip | Tar:
    return Zip(path) if path.suffix.lower() == ".zip" else Tar(path)


def _visible(entries: list[tuple[str, _Entry]]) -> dict[str, _Entry]:
    """Return the members that are not hidden, in order. Of two with one name, the later stays."""
    named = {posixpath.normpath(name.replace("\\", "/")): entry for name, entry in entries}
    shown = (n for n in named if not any(map(is_hidden, n.split("/"))))
    return {name: named[name] for name in sorted(shown, key=natural_key)}


class _Reopening(io.RawIOBase):
    """A file that is opened anew for each read, so that a cached archive holds no lock on it."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            origin = self._path.stat().st_size
        else:
            origin = self._position if whence == io.SEEK_CUR else 0
        if origin + offset < 0:
            raise OSError("the file is too short")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        with self._path.open("rb", buffering=0) as file:
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count


class Zip:
    """A zip archive. ``sizes`` lists the members in natural order."""

    def __init__(self, path: Path) -> None:
        import zipfile

        self._path = path
        file = io.BufferedReader(_Reopening(path), HEAD)
        file.peek()  # zipfile would report a file that may not be read as damaged.
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise damaged(path, error) from error
        self._lock = threading.Lock()
        self._members = _visible([(m.filename, m) for m in self._zip.filelist if not m.is_dir()])
        self.sizes = {name: member.file_size for name, member in self._members.items()}

    def chunks(self, name: str) -> Iterator[bytes]:
        try:
            with self._lock:
                file = self._zip.open(self._members[name])
            yield from iter(partial(file.read, CHUNK), b"")
        except RuntimeError as error:
            cause = "this member has a password, or a kind of compression that cannot be read"
            raise InputError(cause, file=self._path / name, fix="unpack the archive.") from error
        except MemoryError:
            raise
        except Exception as error:  # Each kind of compression has its own classes.
            raise damaged(self._path / name, error) from error


class _Cursor:
    """A position in a tar's unpacked bytes. In a compressed tar it can only move forward."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0
        self.file = decompressed(io.BufferedReader(_Reopening(path), HEAD), path)
        self.last_read = b""

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        self.last_read = self.file.read(size)
        self._position += len(self.last_read)
        return self.last_read

    def seek(self, position: int) -> None:
        if self.file.seekable():
            self._position = self.file.seek(position)
        for _ in self.chunks(position - self._position):
            pass

    def chunks(self, size: int) -> Iterator[bytes]:
        while size > 0:
            if not (chunk := self.read(min(size, CHUNK))):
                raise damaged(self._path, "it ends within a member")
            size -= len(chunk)
            yield chunk


class Tar:
    """A tar archive. ``sizes`` lists the members in natural order.

    A compressed tar can only be read forwards, and stores its members in any order. To avoid
    starting over for each, open cursors are reused, and members that a cursor passes are kept in
    memory if they will be read soon.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._members = _visible([(m.name, m) for m in self._list() if not m.isdir()])
        self.sizes: dict[str, int] = {name: member.size for name, member in self._members.items()}
        # Where each member would end if all were stored in the order of reading.
        self._reading_end = dict(zip(self.sizes, accumulate(self.sizes.values()), strict=True))
        self._by_offset = sorted((m.offset_data, name) for name, m in self._members.items())
        self._lock = threading.Lock()
        self._idle: list[_Cursor] = []
        self._held: dict[str, bytes] = {}
        self._held_bytes = 0

    def _list(self) -> list[Any]:
        import tarfile

        cursor: Any = _Cursor(self._path)
        try:
            with tarfile.TarFile(fileobj=cursor, encoding="utf-8") as tar:
                members = tar.getmembers()
        except (tarfile.TarError, ValueError) as error:
            raise damaged(self._path, error) from error
        # tarfile takes a cut or damaged header for the end of the archive.
        rest = iter(partial(cursor.read, CHUNK), b"")
        if cursor.last_read != bytes(tarfile.BLOCKSIZE) or any(c.strip(b"\0") for c in rest):
            raise damaged(self._path, "it does not end after its last member")
        return members

    def chunks(self, name: str) -> Iterator[bytes]:
        member = self._members[name]
        if not member.isreg() or member.issparse():
            cause = "this member is a link or another special file"
            raise InputError(cause, file=self._path / name, fix="unpack the archive.")
        with self._lock:
            held = self._release(name)
            cursor = self._take_cursor(member.offset_data) if held is None else None
        if cursor is None:
            yield held or b""
            return
        if not cursor.file.seekable():
            self._hold_on_the_way(cursor, name)
        cursor.seek(member.offset_data)
        with suppress(GeneratorExit):  # A member that is left half read spoils no cursor.
            yield from cursor.chunks(member.size)
        with self._lock:
            self._idle = [cursor, *self._idle][:_IDLE_CURSORS]

    def _take_cursor(self, offset: int) -> _Cursor:
        if not (behind := [cursor for cursor in self._idle if cursor.tell() <= offset]):
            return _Cursor(self._path)
        nearest = max(behind, key=_Cursor.tell)
        self._idle.remove(nearest)
        return nearest

    def _release(self, name: str) -> bytes | None:
        held = self._held.pop(name, None)
        self._held_bytes -= len(held or b"")
        return held

    def _hold_on_the_way(self, cursor: _Cursor, goal: str) -> None:
        """Keep in memory those members between the cursor and ``goal`` that will be read soon."""

        def is_near(name: str) -> bool:
            # Members just before the goal are what other threads are about to ask for.
            ahead = self._reading_end[name] - self._reading_end[goal]
            return ahead - self.sizes[name] >= -HELD_BYTES // 4 and ahead <= HELD_BYTES // 2

        stops = (cursor.tell(), self._members[goal].offset_data)
        first, last = (bisect_left(self._by_offset, (offset,)) for offset in stops)
        for offset, name in self._by_offset[first:last]:
            if is_near(name) and name not in self._held:
                cursor.seek(offset)
                data = b"".join(cursor.chunks(self.sizes[name]))
                with self._lock:
                    self._release(name)
                    self._held[name] = data
                    self._held_bytes += len(data)
                    if self._held_bytes > HELD_BYTES:
                        for far in [other for other in self._held if not is_near(other)]:
                            self._release(far)
