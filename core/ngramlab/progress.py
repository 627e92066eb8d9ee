"""Progress reports and messages from long jobs. Nothing is shown until a display is installed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from weakref import WeakKeyDictionary

Advance = Callable[[float], None]


class Display:
    """The base class of progress displays. It shows nothing; the command line's subclasses do."""

    @contextmanager
    def stage(self, title: str, total: float) -> Iterator[Advance]:
        """Open a stage of ``total`` units of work; the caller reports the units as they finish."""
        yield lambda _: None

    def note(self, text: str) -> None:
        """Show a remark that is neither a result nor a warning."""


_displays = [Display()]
_shown: WeakKeyDictionary[Display, dict[object, set[str]]] = WeakKeyDictionary()
_NOTES_ON_A_TOPIC = 5


@contextmanager
def showing(display: Display) -> Iterator[None]:
    """Send all progress in this process to a display."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


class _NotesOnly(Display):
    """Passes notes on to another display, and shows no stage."""

    def __init__(self, display: Display) -> None:
        self._display = display

    def note(self, text: str) -> None:
        self._display.note(text)


def without_stages() -> AbstractContextManager[None]:
    """Hide the stages that begin in this block, where there would be too many to read."""
    return showing(_NotesOnly(_displays[-1]))


def stage(title: str, total: float) -> AbstractContextManager[Advance]:
    """Open a stage on the current display. Call what it yields with each amount of work done."""
    return _displays[-1].stage(title, total)


def note(text: str) -> None:
    """Show a remark on the current display."""
    _displays[-1].note(text)


def note_few(text: str, topic: object) -> None:
    """Show a note unless it was shown already, or five others on its ``topic`` were.

    This is for notes that may come up for each of thousands of files.
    """
    shown = _shown.setdefault(_displays[-1], {}).setdefault(topic, set())
    if text not in shown and len(shown) < _NOTES_ON_A_TOPIC:
        shown.add(text)
        is_last = len(shown) == _NOTES_ON_A_TOPIC
        note(f"{text} Further such files are not listed." if is_last else text)
