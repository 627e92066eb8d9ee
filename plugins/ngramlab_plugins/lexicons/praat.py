"""Praat's long and short text forms, which hold the same strings and numbers in the same order.

praatio is not used, as it reads a file that was cut short without a sign and drops minus signs.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from itertools import islice

import ngramlab

# Passes over labels, `[2]` and comments, then takes a string, a would-be number or a stray sign.
_VALUE = re.compile(
    r"""(?: [^"!\[0-9.+-]++ | \[[0-9 ]*+\] | !.*+ )*+
        ( "(?:[^"]++|"")*+" | [0-9.+-][^\s!]*+ | \S | \Z )""",
    re.VERBOSE,
)
_WIDTHS = {"IntervalTier": 3, "TextTier": 2}
#: Seconds by which times may disagree because a program rounded them.
_ROUNDING = 0.001
_FIX = "open the file in Praat and save it as a text file, or copy it again."


@dataclass(frozen=True)
class Tier:
    """An interval tier, and where its intervals lie among the file's values."""

    name: str
    places: range


class Grid:
    """A TextGrid whose structure is sound. Only the tiers that are asked for are read in full."""

    def __init__(self, text: str, file: object) -> None:
        self._text = text if "\n" in text else text.replace("\r", "\n")
        self._file = file
        self._values: list[str] = _VALUE.findall(self._text)
        del self._values[self._values.index("") :]
        if not re.match(r'"ooTextFile( short)?" "TextGrid"', " ".join(self._values[:2])):
            raise ngramlab.InputError("this is not a TextGrid in text form", file=file, fix=_FIX)
        self.tiers: list[Tier] = []
        at = 5
        for _ in range(self._count(4)):
            if (width := _WIDTHS.get(self._string(at))) is None:
                raise self._unexpected(at, "the start of a tier")
            places = range(at + 5, at + 5 + width * self._count(at + 4), width)
            if width == 3:
                self.tiers.append(Tier(self._string(at + 1), places))
            at = places.stop
            if places:  # Every interval and point ends in a text.
                self._string(at - 1)
        if at < len(self._values):
            raise self._unexpected(at, "the end of the file")

    def intervals(self, tier: Tier) -> list[tuple[str, float]]:
        """Return each interval's label and its length in seconds."""
        found, reached = [], -math.inf
        last = self._number(tier.places.start - 2)
        for at in tier.places:
            start, end = self._number(at), self._number(at + 1)
            if not reached - _ROUNDING <= start <= end <= last + _ROUNDING:
                cause = f"the interval from {start} to {end} s is out of order in its tier"
                raise self._error(at, cause)
            found.append((self._string(at + 2), end - start))
            reached = end
        return found

    def _value(self, at: int) -> str:
        if at >= len(self._values):
            raise self._error(len(self._values) - 1, "the file ends before its last tier does")
        return self._values[at]

    def _string(self, at: int) -> str:
        value = self._value(at)
        if len(value) < 2 or value[0] != '"':
            raise self._unexpected(at, "a text in quotation marks")
        return value[1:-1].replace('""', '"').strip()

    def _number(self, at: int) -> float:
        try:
            # Some programs write the decimal mark of their locale.
            if math.isfinite(number := float(self._value(at).replace(",", "."))):
                return number
        except ValueError:
            pass
        raise self._unexpected(at, "a time")

    def _count(self, at: int) -> int:
        if not re.fullmatch("[0-9]{1,9}", value := self._value(at)):
            raise self._unexpected(at, "a number of tiers or intervals")
        return int(value)

    def _unexpected(self, at: int, expected: str) -> ngramlab.InputError:
        shown = " ".join(self._values[at][:40].split())
        return self._error(at, f"`{shown}` stands where {expected} belongs")

    def _error(self, at: int, cause: str) -> ngramlab.InputError:
        match = next(islice(_VALUE.finditer(self._text), at, None))
        line = self._text.count("\n", 0, match.start(1)) + 1
        return ngramlab.InputError(cause, file=self._file, line=line, fix=_FIX)
