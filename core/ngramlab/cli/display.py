"""Progress and warnings on standard error: bars in a terminal, plain lines in a log."""

from __future__ import annotations

import io
import sys
import threading
import time
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

import click

from ngramlab.progress import Advance, Display, showing

if TYPE_CHECKING:
    from rich.progress import Progress


class Lines(Display):
    """A line as each stage starts, and one with an estimate every so many seconds."""

    def __init__(self, seconds: float = 15) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()

    @contextmanager
    def stage(self, title: str, total: float) -> Iterator[Advance]:
        self.note(title)
        started = told = time.monotonic()
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done, told
            with self._lock:
                done += amount
                now = time.monotonic()
                if 0 < done < total and now - told >= self._seconds:
                    told = now
                    left = timedelta(seconds=round((now - started) * (total - done) / done))
                    self.note(f"{title}: {done / total:.0%}, about {left} left")

        yield advance

    def note(self, text: str) -> None:
        click.echo(text, err=True)


class Bars(Display):
    """A bar for each open stage. They are gone when the last one ends, and results follow."""

    @cached_property
    def _bars(self) -> Progress:
        from rich import progress
        from rich.console import Console

        return progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=5,
        )

    @contextmanager
    def stage(self, title: str, total: float) -> Iterator[Advance]:
        task = self._bars.add_task(title, total=total or None)
        self._bars.start()
        try:
            yield lambda amount: self._bars.advance(task, amount)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()

    def note(self, text: str) -> None:
        self._bars.console.out(text, highlight=False)


@contextmanager
def terminal() -> Iterator[None]:
    """Show the library's progress and warnings while a command runs."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe's code page may lack a letter.
    display = Bars() if sys.stderr.isatty() else Lines()
    with showing(display), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: display.note(f"warning: {message}")
        yield


def show(result: object) -> None:
    """Print anything that rich can render to standard output."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else 120
    Console(highlight=False, markup=False, emoji=False, width=width).print(result)


def show_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[str] = ()
) -> None:
    """Print rows of text, with the columns in ``right`` aligned as numbers."""
    from rich.table import Table

    from ngramlab.report.wording import printable

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", justify="right" if heading in right else "left")
    for row in rows:
        table.add_row(*map(printable, row))
    show(table)
