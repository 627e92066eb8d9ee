"""What commands print: results on standard output, and progress and warnings on standard error."""

from __future__ import annotations

import codecs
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

#: What to print for our own signs where the output's code page lacks them.
_PLAIN_SIGNS = {"−": "-", "–": "-", "ρ": "rho", "τ": "tau", "≥": ">=", "≤": "<=", "…": "..."}
_PLAIN_SIGNS |= {"“": '"', "”": '"', "’": "'", "×": "x", "Δ": "delta", "Ψ": "Psi", "Ω": "Omega"}


class Lines(Display):
    """Progress for a log: a line as each stage starts, and an estimate every so many seconds."""

    def __init__(self, seconds: float = 15) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()

    @contextmanager
    def stage(self, title: str, total: float) -> Iterator[Advance]:
        self.note(title)
        started = last_shown = time.monotonic()
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done, last_shown
            with self._lock:
                done += amount
                now = time.monotonic()
                if 0 < done < total and now - last_shown >= self._seconds:
                    last_shown = now
                    left = timedelta(seconds=round((now - started) * (total - done) / done))
                    self.note(f"{title}: {done / total:.0%}, about {left} left")

        yield advance

    def note(self, text: str) -> None:
        click.echo(text, err=True)


class Bars(Display):
    """Progress for a terminal: a bar for each running stage, erased when the last one ends."""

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
    codecs.register_error("ngramlab-plain", _spell_plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ngramlab-plain")
    display = Bars() if sys.stderr.isatty() else Lines()
    with showing(display), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: display.note(f"warning: {message}")
        yield


def _spell_plainly(error: UnicodeError) -> tuple[str, int]:
    """Replace a character that the output cannot encode. A word's letter becomes its escape."""
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    escape = sign.encode("ascii", "backslashreplace").decode()
    return _PLAIN_SIGNS.get(sign, escape), error.start + 1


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

    from ngramlab.prose import printable

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", justify="right" if heading in right else "left")
    for row in rows:
        table.add_row(*map(printable, row))
    show(table)
