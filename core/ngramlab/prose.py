"""Helpers that format numbers, names and lists for sentences and tables.

Plugins may use them, so that their text reads like the rest of a report.
"""

import math
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

MISSING = "–"
_IRREGULAR_PLURALS = {"corpus": "corpora", "analysis": "analyses"}
_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    r"""Spell out the characters that would steer a terminal, reorder a line or break an SVG file.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in {"Cc", "Cs", "Zl", "Zp"}
        or unicodedata.bidirectional(char) in _BIDI_CONTROLS
        or char in "\ufffe\uffff"
        else char
        for char in text
    )


def quoted(name: str) -> str:
    """Put a name that the user chose in quotation marks."""
    return f"‘{printable(name)}’"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Join items as a sentence does.

    >>> listed("abc")
    'a, b and c'
    """
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def some_names(names: Iterable[str], limit: int = 4) -> str:
    """List distinct names, and count those past the limit."""
    shown = [quoted(name) for name in dict.fromkeys(names)]
    if len(shown) > limit:
        shown[limit - 1 :] = [f"{len(shown) - limit + 1:,} others"]
    return listed(shown)


def _plural(noun: str) -> str:
    return _IRREGULAR_PLURALS.get(noun, f"{noun}s")


def counted(number: int, noun: str) -> str:
    """Put a number before a noun, in the plural if need be."""
    return f"{number:,} {noun if number == 1 else _plural(noun)}"


def named(noun: str, names: Iterable[str]) -> str:
    """Put a noun before some names of the user's, in the plural if need be.

    >>> named("model", ["a", "b", "a"])
    'the models ‘a’ and ‘b’'
    """
    own = distinct(names)
    return f"the {noun if len(own) == 1 else _plural(noun)} {some_names(own)}"


def part_of(part: int, whole: int, noun: str) -> str:
    """Write how many of all the items a statement holds for.

    >>> part_of(2, 6, "set"), part_of(6, 6, "set"), part_of(1, 1, "set")
    ('2 of 6 sets', 'all 6 sets', 'the only set')
    """
    if part < whole:
        return f"{part:,} of {counted(whole, noun)}"
    if whole == 1:
        return f"the only {noun}"
    if whole == 2:
        return f"both {_plural(noun)}"
    return f"all {counted(whole, noun)}"


def integer(value: int | None) -> str:
    """Write a count with thousands separators."""
    return MISSING if value is None else f"{value:,}"


def decimal(value: float | None, digits: int = 3) -> str:
    """Write a number with a true minus sign, which stays when a small value rounds to zero."""
    if value is None or math.isnan(value):
        return MISSING
    return f"{value + 0.0:.{digits}f}".replace("-", "−")  # Adding 0.0 turns -0.0 into 0.0.


def percent(share: float | None, digits: int = 1) -> str:
    """Write a fraction as a percentage. Only exactly 0 and 1 are shown as 0% and 100%.

    >>> percent(0.0403, 2), percent(0.9999), percent(1.0), percent(0.0001)
    ('4.03%', '>99.9%', '100.0%', '<0.1%')
    """
    if share is None or math.isnan(share):
        return MISSING
    step, rounded = 10.0**-digits, round(share * 100, digits)
    if share > 0 and rounded == 0:
        return f"<{step:.{digits}f}%"
    if share < 1 and rounded == 100:
        return f">{100 - step:.{digits}f}%"
    return f"{rounded:.{digits}f}%"


def level_name(level: float) -> str:
    """Write an interval's level, such as 99% or 99.9%."""
    return f"{level * 100:.10g}%"


def interval(low: float, high: float, digits: int = 3) -> str:
    """Write an interval in brackets, or a dash if there is none."""
    return MISSING if math.isnan(low) else f"[{decimal(low, digits)}, {decimal(high, digits)}]"


def span(numbers: Iterable[float], write: Callable[[float], str] = "{:,}".format) -> str:
    """Write the range of some numbers, or a single number if they are all the same.

    >>> span([1500, 20]), span([7, 7])
    ('20 to 1,500', '7')
    """
    ordered = sorted(numbers)
    return " to ".join(distinct([write(ordered[0]), write(ordered[-1])]))


def with_unit(quantity: str, unit: str) -> str:
    """Add a unit in parentheses, unless the words already say it.

    >>> with_unit("duration", "s"), with_unit("length in characters", "characters")
    ('duration (s)', 'length in characters')
    """
    is_said = not unit or f" {unit} " in f" {quantity} " or f"({unit})" in quantity
    return quantity if is_said else f"{quantity} ({unit})"


def setting(value: object) -> str:
    """Write a setting's value for the methods paragraph. Of a path, only the name is shown.

    >>> setting({"genre": ["prose", "drama"], "file": Path("/home/me/list.txt")})
    'genre: prose, drama; file: list.txt'
    """
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_defaults=True)
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {setting(own)}" for key, own in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(setting, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return printable(value.name if isinstance(value, Path) else str(value))


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Group items, keeping the order in which they come."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def distinct(keys: Iterable[Key]) -> list[Key]:
    """Drop repeats, keeping the order."""
    return list(dict.fromkeys(keys))


def capitalized(text: str) -> str:
    """Start with a capital and leave the rest alone."""
    return text[:1].upper() + text[1:]
