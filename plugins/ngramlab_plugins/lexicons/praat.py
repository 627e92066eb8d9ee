"""A parser for Praat's TextGrid files.

The long and the short text form hold the same strings and numbers in the same order, so one parser
reads both. praatio is not used, as it accepts a file that was cut short, and drops minus signs.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import ngramlab
from ngramlab import progress

# Skips labels, `[2]` and comments, then takes a string, a would-be number or a stray sign. Within
# a string `""` is a quotation mark, except right before the next interval: there a script has
# failed to double one.
_VALUE = re.compile(
    r"""(?: [^"!\[0-9.+-]++ | \[[0-9 ]*+\] | !.*+ )*+
        ( "(?: [^"]++ | ""(?![ \t\r]*\n\s*intervals\s*\[) )*+ "{1,2}
        | [0-9.+-][^\s!]*+ | \S | \Z )""",
    re.VERBOSE,
)
_WIDTHS = {"IntervalTier": 3, "TextTier": 2}
#: Seconds by which times may disagree because a program rounded them.
_ROUNDING = 0.001
_FIX = "open the file in Praat and save it as a text file, or copy it again."

# Praat can spell a letter as a backslash and two ASCII signs, a "trigraph". Most are a letter and
# a sign for its accent, such as \u" for ü.
_ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "!": "\u0307", '"': "\u0308",
    "o": "\u030a", ":": "\u030b", "<": "\u030c", ",": "\u0327", ";": "\u0328",
}  # fmt: skip
_OTHER_TRIGRAPHS = {
    "ss": "ß", "ae": "æ", "Ae": "Æ", "oe": "œ", "Oe": "Œ", "o/": "ø", "O/": "Ø", "l/": "ł",
    "L/": "Ł", "d-": "đ", "D-": "Đ", "dh": "ð", "th": "þ", "Th": "Þ", "ng": "ŋ", "g<": "ğ",
    "G<": "Ğ", "'a": "'", "--": "–", "bs": "\\",
}  # fmt: skip


def from_trigraphs(label: str) -> str | None:
    r"""Decode a label's trigraphs, or return None if one stands for no letter that is known here.

    >>> from_trigraphs(r'gr\o"\sser'), from_trigraphs(r"\Z!\o'\l/w")
    ('größer', 'Żółw')
    """
    parts = re.split(r"\\(.{0,2})", label)
    for at in range(1, len(parts), 2):
        signs = parts[at]
        letter = _OTHER_TRIGRAPHS.get(signs, "")
        if not letter and signs[1:] in _ACCENTS:
            letter = unicodedata.normalize("NFC", signs[0] + _ACCENTS[signs[1]])
        if len(letter) != 1:
            return None
        parts[at] = letter
    return "".join(parts)


@dataclass(frozen=True)
class Tier:
    """An interval tier, and where its intervals lie among the file's values."""

    name: str
    places: range


class Interval(NamedTuple):
    """A word or a phone, with its times. They are NaN if it ends before it starts."""

    label: str
    start: float
    end: float

    def runs_into(self, following: Interval) -> bool:
        """Tell whether no pause is known to lie between the two."""
        return not following.start - self.end > _ROUNDING


class Grid:
    """A parsed TextGrid. Its structure is checked at once, and a tier's times when it is read."""

    def __init__(self, text: str, file: object) -> None:
        self._text = text if "\n" in text else text.replace("\r", "\n")
        self._file = file
        self._values: list[str] = _VALUE.findall(self._text)
        del self._values[self._values.index("") :]
        if not re.match(r'"ooTextFile( short)?" "TextGrid"', " ".join(self._values[:2])):
            raise ngramlab.InputError("this is not a TextGrid in text form", file=file, fix=_FIX)
        self.tiers: list[Tier] = []
        # Two header strings, the start, the end and the number of tiers come first. Each tier then
        # has a class, a name, a start, an end and a size, before its intervals or points.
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

    def intervals(self, tier: Tier, is_pause: Callable[[str], bool]) -> list[Interval]:
        """Return a tier's intervals other than pauses.

        Only those must be in order: aligners and hand corrections leave pauses that overlap.
        """
        found, reached = [], -math.inf
        last = self._number(tier.places.start - 2)
        starts = [self._number(at) for at in tier.places]
        for at, start in zip(tier.places, starts, strict=True):
            end, label = self._number(at + 1), self._string(at + 2)
            if is_pause(label) or start == end:
                continue
            if end < start and end in starts:
                # Its end is still where the next interval starts, so the time was not mistyped:
                # one boundary was moved past the other, and the word's length is unknown.
                place = f"`{label}` at {start:.2f} s in {self._file}"
                progress.note(f"{place} ends before it starts, and is left out.")
                found.append(Interval(from_trigraphs(label) or label, math.nan, math.nan))
                continue
            if not reached - _ROUNDING <= start < end <= last + _ROUNDING:
                cause = f"the word from {start} to {end} s is out of order in its tier"
                raise self._error(at, cause, "correct its times, or list its label under `pauses`.")
            if "\\" in label:
                if (decoded := from_trigraphs(label)) is None:
                    fix = "convert the file to Unicode in Praat, or list the label under `pauses`."
                    raise self._error(at + 2, f"`{label}` has an unknown backslash trigraph", fix)
                label = decoded
            found.append(Interval(label, start, end))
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

    def _error(self, at: int, cause: str, fix: str = _FIX) -> ngramlab.InputError:
        match = next(islice(_VALUE.finditer(self._text), at, None))
        line = self._text.count("\n", 0, match.start(1)) + 1
        return ngramlab.InputError(cause, file=self._file, line=line, fix=fix)
