"""Lets tasks in threads, which cannot be killed, stop soon after their run is interrupted."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar

_stage: ContextVar[str] = ContextVar("stage", default="")
_stopped: set[str] = set()


@contextmanager
def belonging_to(stage: str) -> Iterator[None]:
    token = _stage.set(stage)
    try:
        yield
    finally:
        _stage.reset(token)


def stop(stage: str) -> None:
    _stopped.add(stage)


def checkpoint() -> None:
    """End the current task if its stage was stopped."""
    if _stage.get() in _stopped:
        raise CancelledError
