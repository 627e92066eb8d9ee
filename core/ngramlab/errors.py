"""The errors that users see as a message and never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class NgramlabError(Exception):
    """A failure with a known cause, and the fix where one is known.

    >>> print(NgramlabError("no such column", file="a.tsv", line=3, fix="set `column`."))
    a.tsv:3: no such column
    Fix: set `column`.
    """

    def __init__(
        self,
        cause: str,
        *,
        file: object = None,
        line: int | None = None,
        excerpt: str | None = None,
        fix: str | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line
        self.excerpt = excerpt
        self.fix = fix

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        lines = [f"{place}: {self.cause}" if place else self.cause]
        if self.excerpt is not None:
            lines.append(f"  {self.line or ''} | {self.excerpt[:200]}")
        if self.fix:
            lines.append(f"Fix: {self.fix}")
        return "\n".join(lines)


class InputError(NgramlabError):
    """A fault in what the user gave: a spec, a flag or a file. The exit status is 2."""


class PluginError(NgramlabError):
    """A plugin raised an exception or returned something impossible."""


class DamagedError(InputError):
    """A file that ngramlab wrote is missing, cut short or altered."""

    def __init__(self, file: object) -> None:
        super().__init__(
            "this file is missing or damaged",
            file=file,
            fix="copy it again from the original, or make it again from the corpus.",
        )


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """Suggest the nearest known name, or else list them all.

    >>> did_you_mean("witen-bell", ["ml", "witten-bell"])
    'did you mean `witten-bell`?'
    """
    names = sorted(known)
    if nearest := get_close_matches(given.lower(), names, n=1):
        return f"did you mean `{nearest[0]}`?"
    return f"choose from {', '.join(names)}." if names else "none is defined."
