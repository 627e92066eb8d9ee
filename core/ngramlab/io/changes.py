"""Notices input files that change while a command runs, so that no result mixes two versions.

A command runs inside ``watching()``. Each file is recorded when it is first found, and compared
again before an output is put in place and when the command ends.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ngramlab.errors import InputError

#: A file's size, modification time and change time. Tools can restore only the first two.
State = tuple[int, int, int]
#: For each open ``watching`` block, the state in which each file was first seen, by its
#: absolute path. Strings are used since a corpus may have a million files, and a ``Path`` is slow.
_watches: ContextVar[tuple[dict[str, State], ...]] = ContextVar("watches", default=())


class ChangedError(InputError):
    """An input file was edited, replaced or removed during the run."""

    def __init__(self, file: object) -> None:
        fix = "wait until it is saved, copied or downloaded, and run the command again."
        super().__init__("this file changed during the run", file=file, fix=fix)


@contextmanager
def watching() -> Iterator[None]:
    """Raise ``ChangedError`` at the end if a file seen in this block has changed.

    This also replaces any other error, of which the change is the likely cause.
    """
    seen: dict[str, State] = {}
    token = _watches.set((*_watches.get(), seen))
    try:
        yield
    except Exception:
        _compare(seen)
        raise
    else:
        _compare(seen)
    finally:
        _watches.reset(token)


def watch(file: Path, status: os.stat_result | None = None) -> State:
    """Record an input file and return its state. Refuse it if it was seen in another state."""
    return _record(file, _absolute(file), _state(status or file.stat()))


def first_state(file: Path) -> State:
    """Return the state in which a file was first seen, and watch it in all open blocks."""
    watches, name = _watches.get(), _absolute(file)
    state = watches[0].get(name) if watches else None
    return _record(file, name, state or _state(file.stat()))


def _record(file: Path, name: str, state: State) -> State:
    for seen in _watches.get():
        if seen.setdefault(name, state) != state:
            raise ChangedError(file)
    return state


def refuse_changes(outputs: Iterable[Path] = ()) -> None:
    """Compare all watched files now. ``outputs`` are about to be replaced, so are let go."""
    for file in outputs:
        for seen in _watches.get():
            seen.pop(_absolute(file), None)
    for outermost in _watches.get()[:1]:  # It has all the files of the inner ones.
        _compare(outermost)


def stop_watching(files: Iterable[Path]) -> None:
    """Spare the innermost block the files that were just compared, and that it will not read."""
    for seen in _watches.get()[-1:]:
        for file in files:
            seen.pop(_absolute(file), None)


def _compare(seen: dict[str, State]) -> None:
    for file, state in seen.items():
        try:
            same = _state(os.stat(file)) == state  # noqa: PTH116
        except OSError:
            same = False
        if not same:
            raise ChangedError(file)


def _absolute(file: Path) -> str:
    return str(file) if file.root else str(file.absolute())


def _state(status: os.stat_result) -> State:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
