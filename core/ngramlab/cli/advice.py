"""The library's advice names a spec's settings. A command that has them as flags names those."""

import re
import shlex

import click

from ngramlab.errors import NgramlabError

_PHRASES = {
    "; in a spec it starts at the spec's folder": "",
    "list them under `paths`": "give them after the command's name",
    "check `paths` and": "check the files and",
    "`reader:` or --reader": "--reader",
}
#: A name alone counts only after these words, since it may be one of the user's columns.
_NAMED = re.compile(
    r"(?:\b(?:the corpus's )|(?<=set )|(?<=give )|(?<=leave )|(?<=with )|(?<=more )|(?<=and ))"
    r"`(\w+):?`"
)
_WITH_VALUE = re.compile(r"`(\w+): ([^`]+)`")
_OF_READER = re.compile(r"\b(?:change|set) `(field|where)`")


def as_flags(error: NgramlabError, command: click.Command) -> None:
    """Reword the error for a command that takes its settings as flags."""
    flags = {str(one.name): one.opts[-1] for one in command.params if isinstance(one, click.Option)}
    if "language" not in flags:  # Its settings come from a spec.
        return

    def named(found: re.Match[str]) -> str:
        return flags.get(found[1], found[0])

    def with_value(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name not in flags:
            return found[0]
        switch = {"true": flags[name], "false": flags[name].replace("--", "--no-")}
        return switch.get(value, f"{flags[name]} {shlex.quote(value)}")

    error.cause = re.sub(r"^paths\[\d+\]: ", "", error.cause)
    if fix := error.fix:
        for phrase, instead in _PHRASES.items():
            fix = fix.replace(phrase, instead)
        if "reader" in flags:
            fix = _OF_READER.sub(r"set `reader: {type: FORMAT, \1: ...}`", fix)
        error.fix = _WITH_VALUE.sub(with_value, _NAMED.sub(named, fix))
