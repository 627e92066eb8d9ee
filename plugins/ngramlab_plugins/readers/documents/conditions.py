"""The conditions of `where` (a value, a list of values or a range), and how they are tested."""

from __future__ import annotations

import datetime
import math
import re
from typing import Any, Self
from unicodedata import normalize

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ngramlab import invalid, prose
from ngramlab.io.tables import is_missing
from ngramlab.lazy import Ints, np, pa

_YEAR_FIRST = re.compile(r"(\d{4})(?:-\d\d$|[-./](\d\d?)[-./](\d\d?)(?!\d))")
_YEAR_LAST = re.compile(r"\d\d?[-./]\d\d?[-./](\d{4})(?!\d)")
# With slashes or hyphens, the month may come first.
_DAY_FIRST = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})(?!\d)")
# `1,850` may be a thousand and more, or less than two.
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def comparable(value: object) -> str:
    """Return a value or a name as it is compared: in NFC and lower case, without outer spaces."""
    return "" if value is None else normalize("NFC", str(value)).strip().lower()


def _number(text: str) -> float | None:
    """Read a number, or the year of a date.

    >>> _number("2,5"), _number("1850-03-01"), _number("1.3.1850"), _number("about 1850")
    (2.5, 1850, 1850, None)
    """
    if date := _YEAR_FIRST.match(text) or _YEAR_LAST.match(text):
        return int(date[1])
    for kind in (int, float):
        try:
            return kind(text if _TWO_READINGS.fullmatch(text) else text.replace(",", "."))
        except ValueError:
            continue
    return None


class Range(BaseModel):
    """Numbers, years or dates from ``min`` to ``max``, both included."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    min: float | datetime.date | None = Field(default=None, description="The lowest value.")
    max: float | datetime.date | None = Field(default=None, description="The highest value.")

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        bounds: tuple[Any, Any] = (self.min, self.max)
        low, high = bounds
        if low is None and high is None:
            raise invalid("this range has no bounds", "give `min`, `max` or both.")
        if type(low) is type(high) and low > high:
            raise invalid("`min` is above `max`", "swap them.")
        return self

    def holds(self, text: str) -> bool:
        """Tell whether a value is in the range; raise ``ValueError`` if it cannot be compared."""
        if is_missing(text):
            return False
        above = self.min is None or _parsed_like(self.min, text) >= self.min
        below = self.max is None or _parsed_like(self.max, text) <= self.max
        return bool(above and below)


def _parsed_like(bound: float | datetime.date, text: str) -> Any:
    """Parse text as a date if the bound is one, and otherwise as a number."""
    if isinstance(bound, datetime.date):
        if (date := _YEAR_FIRST.match(text)) and date[3]:
            return datetime.date(*map(int, date.groups()))
        if date := _DAY_FIRST.match(text):
            return datetime.date(*map(int, reversed(date.groups())))
        raise ValueError("it is not a date such as 1850-12-31")
    if (number := _number(text)) is None or math.isinf(number):
        raise ValueError("it is not a number or a date")
    return number


Value = bool | int | float | datetime.date | str
Condition = Value | tuple[Value, ...] | Range


def meets(value: object, condition: Condition) -> bool:
    """Tell whether a value, or any in a list, meets a condition.

    Raise ``ValueError`` if the two cannot be compared.
    """
    if isinstance(value, list):
        return any(meets(part, condition) for part in value)
    text = comparable(value)
    if isinstance(condition, Range):
        return condition.holds(text)
    choices = condition if isinstance(condition, tuple) else (condition,)
    if all(isinstance(wanted, bool) for wanted in choices) and not is_missing(text):
        _check_truth_value(text)
    return any(_equals(text, wanted) for wanted in choices)


def _check_truth_value(text: str) -> None:
    """Refuse what is not a truth value, since a German spreadsheet's WAHR would count as false."""
    if not (_equals(text, True) or _equals(text, False)):
        raise ValueError("it is not true, false, 1 or 0")


def _equals(text: str, wanted: Value) -> bool:
    if text == comparable(wanted):
        return True
    if isinstance(wanted, int | float):
        return _number(text) == wanted
    # A date comes as text from a spec or a flag, and as a date from Python.
    if not (day := re.fullmatch(r"\d{4}-\d\d-\d\d", str(wanted))):
        return False
    try:
        date = datetime.date.fromisoformat(day[0])
        return bool(_parsed_like(date, text) == date)
    except ValueError:
        return False


def describe_condition(name: str, condition: Condition) -> str:
    """Write a condition to follow "the documents".

    >>> describe_condition("year", Range(min=1800, max=1900))
    'whose ‘year’ was from 1800 to 1900'
    """
    if not isinstance(condition, Range):
        choices = condition if isinstance(condition, tuple) else (condition,)
        wanted = prose.listed((prose.quoted(field_text(c) or "") for c in choices), "or")
    elif condition.max is None:
        wanted = f"at least {field_text(condition.min)}"
    elif condition.min is None:
        wanted = f"at most {field_text(condition.max)}"
    else:
        wanted = f"from {field_text(condition.min)} to {field_text(condition.max)}"
    return f"whose {prose.quoted(name)} was {wanted}"


def field_text(value: object) -> str | None:
    """Write a field's value in one way, whichever type the file gave it.

    >>> field_text(1850.0), field_text(True), field_text([" a", "b"]), field_text("")
    ('1850', 'true', 'a, b', None)
    """
    if isinstance(value, list):
        return ", ".join(filter(None, map(field_text, value))) or None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return normalize("NFC", str(value).encode(errors="ignore").decode()).strip() or None


def distinct_values(column: pa.Array) -> tuple[list[Any], Ints]:
    """Return a column's values, without repeats if Arrow can tell them, and each row's index."""
    if pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        return column.to_pylist(), np.arange(len(column))
    coded = column.dictionary_encode(null_encoding="encode")
    return coded.dictionary.to_pylist(), np.array(coded.indices)
