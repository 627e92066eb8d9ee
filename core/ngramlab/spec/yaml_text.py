"""YAML as people type it, parsed to plain data with the line of every value.

The data are built from the parser's events, so the limits stop a file before it is expanded.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from ngramlab.errors import InputError

MAX_NESTING = 24
#: Keys and values in all, an alias counting as much as what it stands for.
MAX_VALUES = 20_000

#: The keys and list positions that lead to a value.
Place = tuple[str | int, ...]

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,40}(_[0-9]{3}){0,9})")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


@dataclass
class Parsed:
    """A YAML text's data. For each place, its line, and a single value's text as it was typed."""

    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    typed: dict[Place, str] = field(default_factory=dict)


def parse_yaml(text: str, file: object) -> Parsed:
    """Parse one document. Keys are always text, and so is `no`, which is Norwegian.

    >>> parse_yaml("language: no\\ntop: [12_500]", "a.yaml").data
    {'language': 'no', 'top': [12500]}
    """
    return _Builder(text, file).document()


class _Builder:
    """Builds plain data from a YAML parser's events, and records the line of each value."""

    def __init__(self, text: str, file: object) -> None:
        self._file = file
        self._rows = text.split("\n")
        self._text = self._with_spaces(text)
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(self._text)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self._parsed = Parsed()

    def _error(self, cause: str, line: int, fix: str) -> InputError:
        line = min(line, len(self._rows))
        return InputError(cause, file=self._file, line=line, excerpt=self._rows[line - 1], fix=fix)

    def _with_spaces(self, text: str) -> str:
        """Turn tabs and no-break spaces in the layout into spaces, which YAML requires."""
        tabbed = re.search(r"(?m)^ *\t[ \t]*[^\s#]", text)
        if tabbed and re.search(r"(?m)^ +[^\s#]", text):
            line = text.count("\n", 0, tabbed.start()) + 1
            cause = "this line is indented with a tab and others with spaces"
            raise self._error(cause, line, "indent all lines with spaces.")
        text = re.sub(r"(?m)^[ \t\xa0]+", lambda m: " " * len(m[0].expandtabs(2)), text)
        return re.sub(r"(?m)(?<=[-:,])[ \t\xa0]+|(?<![ \t\xa0])[ \t\xa0]+(?=#|$)", _spaces, text)

    def document(self) -> Parsed:
        try:
            for event in self._events:
                if isinstance(event, events.NodeEvent):
                    if self._parsed.data is not None and getattr(event, "value", None) != "":
                        cause = "a second document starts here"
                        raise self._error(cause, _line(event), "delete the `---` above it.")
                    self._parsed.data = self._parsed.data or self._value(event, ())
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except ReaderError as error:
            line = self._text.count("\n", 0, error.position) + 1
            cause = "this holds a character that is not text"
            raise self._error(cause, line, "save the spec as plain text in UTF-8.") from None
        return self._parsed

    def _syntax_error(self, error: MarkedYAMLError) -> InputError:
        context = error.context or ""
        unclosed = any(word in context for word in ("flow", "quoted", "simple key"))
        mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
        if "escape" in error.problem:
            fix = "write a Windows path with / or in 'single quotes'."
        elif unclosed and "simple key" not in context:
            fix = "close the bracket or quote, and put commas between the items."
        else:
            fix = "write `key: value`, indent the keys of one group alike, and quote odd text."
        return self._error(f"this is not YAML: {error.problem}", mark.line + 1, fix)

    def _value(self, event: Any, place: Place) -> Any:
        line, before = _line(event), self._values
        self._parsed.lines.setdefault(place, line)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"nothing above is marked `&{event.anchor}`"
                raise self._error(cause, line, 'quote a pattern that starts with a star: "*.txt".')
            value, size = self._anchors[event.anchor]
            self._count(size, line)
            return value
        self._count(1, line)
        if len(place) > MAX_NESTING:
            raise self._error(f"this is nested over {MAX_NESTING} deep", line, "flatten it.")
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._error("a spec has no tags", line, "quote text that starts with `!`.")
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event, place)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*place, i)) for i, item in enumerate(self._items(event))]
        else:
            value = self._mapping(event, place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _count(self, values: int, line: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            cause = f"the spec has over {MAX_VALUES:,} values, counting what aliases stand for"
            raise self._error(cause, line, "name many files by a folder or a glob.")

    def _items(self, opening: Any) -> Iterator[Any]:
        """Yield the first event of each item of a list or mapping."""
        in_list = isinstance(opening, events.SequenceStartEvent)
        comma = re.compile(r"\d{1,3},\d{3}(?!\d)" if in_list else r"\d+,\d+(?![\d:])")
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            if opening.flow_style and (number := comma.match(self._text, event.start_mark.index)):
                cause = f"between brackets, {number[0]} could be one number or two"
                fix = "write one number as 12500 or 0.75, and a space after a comma between two."
                raise self._error(cause, _line(event), fix)
            yield event

    def _mapping(self, opening: Any, place: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        items = self._items(opening)
        for key in items:
            if not isinstance(key, events.ScalarEvent):
                raise self._error("a key must be a name", _line(key), "write `name: value`.")
            here = (*place, key.value)
            if key.value in own:
                cause = f"`{key.value}` is given twice, first on line {self._parsed.lines[here]}"
                raise self._error(cause, _line(key), "delete or rename one of them.")
            self._count(1, _line(key))
            self._parsed.lines[here] = _line(key)
            own[key.value] = self._value(next(items), here)
        merged = own.pop("<<", [])
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, dict):
                line = self._parsed.lines[(*place, "<<")]
                raise self._error("`<<` takes a mapping", line, "write `<<: *anchor`.")
            own = other | own
        return own

    def _scalar(self, event: Any, place: Place) -> Any:
        text: str = event.value
        typed = self._text[event.start_mark.index : event.end_mark.index]
        self._parsed.typed[place] = typed[1:-1] if typed.startswith('"') else text
        if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
            one, other = text[:-4], text.replace(".", "")
            raise self._error(f"{text} could be {one} or {other}", _line(event), "write which.")
        if event.style or event.tag:
            return text
        if _INTEGER.fullmatch(text):
            return int(text)
        return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text.lower(), text)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _spaces(blank: re.Match[str]) -> str:
    return " " * len(blank[0])
