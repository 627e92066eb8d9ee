"""Keeps libraries from importing large optional packages only to see whether they exist."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import get_ident


@dataclass(frozen=True)
class _Hiding:
    module: str
    thread: int

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == self.module and get_ident() == self.thread:
            raise ModuleNotFoundError(name)


@contextmanager
def hidden(module: str) -> Iterator[None]:
    """Make a module that is not yet imported look absent to this thread."""
    sys.meta_path.insert(0, hiding := _Hiding(module, get_ident()))
    try:
        yield
    finally:
        sys.meta_path.remove(hiding)
