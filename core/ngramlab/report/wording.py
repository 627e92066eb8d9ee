"""Numbers and names as the figures, the page and the terminal write them."""

import math
import unicodedata
from collections.abc import Iterable

MISSING = "–"
_LENGTH_UNITS = {"bytes", "characters", "graphemes", "phonemes", "syllables"}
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
    """Set off a name of the user's from the sentence around it."""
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


def counted(number: int, noun: str) -> str:
    """Put a number before a noun, in the plural if need be."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def part_of(part: int, whole: int, noun: str) -> str:
    """Say how many of the whole.

    >>> part_of(2, 6, "set"), part_of(6, 6, "set"), part_of(1, 1, "set")
    ('2 of 6 sets', 'all 6 sets', 'the only set')
    """
    if part < whole:
        return f"{part:,} of {counted(whole, noun)}"
    return {1: f"the only {noun}", 2: f"both {noun}s"}.get(whole, f"all {counted(whole, noun)}")


def integer(value: int | None) -> str:
    """Write a count with thousands separators."""
    return MISSING if value is None else f"{value:,}"


def decimal(value: float | None, digits: int = 3) -> str:
    """Write a number with a true minus sign, which stays when a small value rounds to zero."""
    if value is None or math.isnan(value):
        return MISSING
    return f"{value + 0.0:.{digits}f}".replace("-", "−")


def percent(share: float | None, digits: int = 1) -> str:
    """Write a share, never rounding some to none or nearly all to all.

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


def outcome_name(outcome: str) -> str:
    """Make an outcome's label a noun phrase: `syllables` is a length in syllables."""
    unit, _, _settings = outcome.partition(" (")
    return "length in " * (unit in _LENGTH_UNITS) + printable(outcome)


def capitalized(text: str) -> str:
    """Start with a capital and leave the rest alone."""
    return text[:1].upper() + text[1:]
