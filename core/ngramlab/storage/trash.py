"""Removes the cache's files in the background, since removing one waits for its writes to disk."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self
from uuid import uuid4

_THROWN = ".trash"


class Trash:
    def __init__(self, folder: Path, remover: ThreadPoolExecutor) -> None:
        self._folder, self._remover = folder, remover

    @classmethod
    @contextmanager
    def within(cls, folder: Path) -> Iterator[Self]:
        """Lend a trash that is empty before and after the ``with`` block."""
        empty_trash(folder)
        with ThreadPoolExecutor(1, thread_name_prefix="ngramlab-trash") as remover:
            yield cls(folder, remover)

    def throw(self, path: Path) -> None:
        """Free the name of a file or folder at once, and its space soon."""
        thrown = self._folder / (uuid4().hex + _THROWN)
        try:
            path.rename(thrown)
        except OSError:  # A full disk may have no room for a name.
            _remove(path)
        else:
            self._remover.submit(_remove, thrown)


def empty_trash(folder: Path) -> None:
    """Remove what a killed run has thrown away."""
    for path in folder.glob(f"*{_THROWN}"):
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
