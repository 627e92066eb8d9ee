"""The errors that users see as a message and never as a traceback."""

import shlex
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import NamedTuple, Self


class Setting(NamedTuple):
    """A setting that a piece of advice names, with the value to give it if there is one.

    A mapping is the value of a component, such as ``{"type": "text", "encoding": "cp1252"}``.
    """

    name: str
    value: object = None

    def spelt(self, flags: Mapping[str, str]) -> str:
        """Write it as the flag that ``flags`` has for its name, or else as in a spec.

        >>> Setting("folds", 8).spelt({}), Setting("folds", 8).spelt({"folds": "--folds"})
        ('`folds: 8`', '--folds 8')
        """
        flag, value = flags.get(self.name), self.value
        if value is None:
            return flag or f"`{self.name}`"
        if isinstance(value, bool):
            if flag:
                return flag if value else flag.replace("--", "--no-", 1)
            return f"`{self.name}: {str(value).lower()}`"
        if isinstance(value, Mapping):
            value = "{" + ", ".join(f"{key}: {own}" for key, own in value.items()) + "}"
        if flag:
            return f"{flag} {shlex.quote(str(value))}"
        if value in (".", ","):  # Decimal marks need quotes in YAML.
            return f'`{self.name}: "{value}"`'
        return f"`{self.name}: {value}`"


class Advice(str):
    """The text of an error's fix, in which a command can replace settings by its own flags.

    As text it names them as a spec does. Each ``{}`` takes a ``Setting``, or any other value.

    >>> advice = Advice("give {} to average by {}.", Setting("average", "word"), "word")
    >>> advice
    'give `average: word` to average by word.'
    >>> advice.spelt({"average": "--average"})
    'give --average word to average by word.'
    """

    template: str
    parts: tuple[object, ...]

    def __new__(cls, template: str, *parts: object) -> Self:
        advice = super().__new__(cls, _filled(template, parts, {}))
        advice.template, advice.parts = template, parts
        return advice

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.template, *self.parts)  # Errors come from other processes too.

    def spelt(self, flags: Mapping[str, str]) -> str:
        """Return the text for a command that has these flags, by the names of their settings."""
        return _filled(self.template, self.parts, flags)


def _filled(template: str, parts: Iterable[object], flags: Mapping[str, str]) -> str:
    return template.format(
        *(p.spelt(flags) if isinstance(p, Setting | Advice) else p for p in parts)
    )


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


def nearest_name(given: str, known: Iterable[str]) -> str | None:
    """Return the known name of which the given one may be a misspelling, if there is one."""
    return next(iter(get_close_matches(given.lower(), sorted(known), n=1)), None)


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """Suggest the nearest known name, or else list them all.

    >>> did_you_mean("witen-bell", ["ml", "witten-bell"])
    'did you mean `witten-bell`?'
    """
    names = sorted(known)
    if nearest := nearest_name(given, names):
        return f"did you mean `{nearest}`?"
    return f"choose from {', '.join(names)}." if names else "none is defined."
