"""The cache: a folder of entries, each named by a key made from all that went into it.

An entry is a folder. Its file `plan` is written when work begins, and `result` when it is finished.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock, Timeout

from ngramlab import progress
from ngramlab.errors import DamagedError, InputError
from ngramlab.io.changes import ChangedError, watching
from ngramlab.io.names import CACHE_FOLDER
from ngramlab.runtime.arrays import UNFINISHED, ArrayFile, save
from ngramlab.runtime.tasks import forget_task
from ngramlab.runtime.trash import Trash

_PLAN, _RESULT = "plan", "result"


@dataclass(frozen=True)
class Entry:
    """A finished entry of the cache."""

    folder: Path
    #: A random id, new each time that the entry is made. Work that was begun on one build cannot
    #: be resumed on another, whose files may be cut up differently.
    build: str
    #: The small JSON value that its job returned.
    note: Any


@dataclass(frozen=True)
class Listing:
    """An entry as `ngramlab cache show` lists it."""

    kind: str
    bytes: int
    #: When it was last used, in seconds since 1970.
    used: float
    folder: Path

    @property
    def label(self) -> str:
        """What it was made from. This opens a file, which evicting has no need to do."""
        try:
            label: str = ArrayFile(self.folder / _PLAN).note[0]
        except DamagedError:
            return "damaged"
        return label if (self.folder / _RESULT).exists() else f"{label} (unfinished)"


class Cache:
    """Finds, locks, repairs and evicts the entries in a cache folder.

    Any number of runs may share the folder. Nothing is evicted while one of them is going.
    """

    def __init__(self, folder: Path) -> None:
        # Our own subfolder, so that clearing never touches what else the folder holds.
        self.root = folder.expanduser().absolute() / CACHE_FOLDER
        self._used: set[Path] = set()
        self._made: set[Path] = set()
        self._keeps_what_it_makes = True

    def _lock(self, name: str) -> FileLock:
        # Entries hold the corpus's text, which may be licensed to this user alone.
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.root / f"{name}.lock")

    @contextmanager
    def in_use(self, limit: int) -> Iterator[None]:
        """Protect the entries during a run, and evict down to ``limit`` bytes if it succeeds."""
        try:
            with self._lock("all"):
                presence = self._lock(f"run-{uuid4().hex}")
                presence.acquire()
        except OSError as error:
            cause = f"the cache folder cannot be used: {error.strerror}"
            raise InputError(
                cause, file=self.root.parent, fix="choose another --cache-dir."
            ) from None
        try:
            with watching():
                yield
        except ChangedError:
            self.keep_nothing()
            raise
        finally:
            for folder in () if self._keeps_what_it_makes else self._made:
                self.discard(folder)
            presence.release()
            now = time.time()
            for folder in self._used:
                with suppress(OSError):
                    os.utime(folder, (now, now))
        self._evict(limit)

    def keep_nothing(self) -> None:
        """Have all that this run makes removed when it ends."""
        self._keeps_what_it_makes = False

    def has(self, name: str) -> bool:
        """Tell whether an entry is finished or at least begun."""
        return (self.root / name).exists()

    def require(self, name: str) -> Entry:
        if (entry := self.finished(name)) is None:
            raise DamagedError(self.root / name)
        return entry

    def finished(self, name: str) -> Entry | None:
        folder = self.root / name
        self._used.add(folder)
        if not (folder / _RESULT).exists():
            return None
        return Entry(folder, *ArrayFile(folder / _RESULT).note)

    @contextmanager
    def building(self, name: str, label: str, plan: object) -> Iterator[Path]:
        """Lock an entry's folder. Unfinished work in it is kept if it followed the same plan."""
        folder, lock = self.root / name, self._lock(name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.note(f"Waiting for another run that is working on {label}.")
            lock.acquire()
        try:
            heading = [label, repr(plan)]
            known = (folder / _PLAN).exists() and ArrayFile(folder / _PLAN).note == heading
            if not known and not self.finished(name):
                self.discard(folder)
                self._made.add(folder)
                folder.mkdir(exist_ok=True)
                save(folder / _PLAN, heading)
            _remove_partial_files(folder)
            yield folder
        finally:
            lock.release()

    def finish(self, folder: Path, note: Any) -> Entry:
        _remove_partial_files(folder)  # A worker may have died while its run went on.
        save(folder / _RESULT, [uuid4().hex, note])
        return Entry(folder, *ArrayFile(folder / _RESULT).note)

    def discard(self, folder: Path) -> None:
        Trash(self.root).remove(folder)

    def repair(self, file: Path, *, whole: bool) -> None:
        """Arrange for a damaged file to be made again: by its task, or with its ``whole`` entry."""
        folder, before = self.root / file.relative_to(self.root).parts[0], _modified(file)
        with self._lock(folder.name):
            if _modified(file) != before:  # Another run has made it again while we waited.
                return
            if whole:
                self.discard(folder)
            else:
                (folder / _RESULT).unlink(missing_ok=True)
                forget_task(file)

    def entries(self) -> list[Listing]:
        """List the entries, the most recently used first."""
        Trash(self.root).empty()  # Or the disk would hold more than the list says.
        listings = []
        for folder in self.root.glob("*-*"):
            with suppress(FileNotFoundError, NotADirectoryError):
                size = sum(file.stat().st_size for file in folder.iterdir())
                kind, used = folder.name.split("-")[0], folder.stat().st_mtime
                listings.append(Listing(kind, size, used, folder))
        return sorted(listings, key=lambda entry: (-entry.used, entry.bytes))

    def clear(self) -> int:
        """Remove every entry, and return the bytes freed."""
        freed = self._evict(-1)
        if freed is None:
            raise InputError("a run is using the cache", file=self.root, fix="wait for it to end.")
        return freed

    def _evict(self, limit: int) -> int | None:
        """Remove the least recently used entries. Return the bytes freed, or None if in use."""
        with self._lock("all"):
            try:
                for presence in self.root.glob("run-*.lock"):
                    with FileLock(presence, blocking=False):
                        pass
            except Timeout:
                return None
            for lock in self.root.glob("*-*.lock"):
                lock.unlink(missing_ok=True)
            kept = freed = 0
            for entry in self.entries():
                # Windows cannot remove a mapped file, so an earlier removal may have left some.
                if kept + entry.bytes <= limit and (entry.folder / _PLAN).exists():
                    kept += entry.bytes
                else:
                    self.discard(entry.folder)
                    freed += entry.bytes
            return freed


def _remove_partial_files(folder: Path) -> None:
    for leftover in folder.glob(f"*{UNFINISHED}"):
        leftover.unlink(missing_ok=True)


def _modified(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except FileNotFoundError:
        return None
