"""Groups of documents, by the values that they have in a field or by ranges of those values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.errors import InputError
from ngramlab.io.names import natural_key
from ngramlab.lazy import Bools, Ints
from ngramlab.prose import counted, quoted
from ngramlab.spec.study_corpus import GroupBy

MAX_GROUPS = 500
#: Like its file, the core knows every document's id, whatever the reader.
ID = "id"
_NO_GROUP = -1
_NAMED_DOCUMENTS = 5
_YEAR = re.compile(r"\[?(?:\d\d?[-./]\d\d?[-./])?(\d{4})(?:[-–—−/.T\s\]?].*)?", re.DOTALL)


class Group(NamedTuple):
    """Some of a text's documents."""

    #: Its value or range, such as `drama` or `1840-1859`; None if the text is not grouped.
    name: str | None
    #: The first and the last number that belong to it, if the values are numbers.
    range: tuple[float, float] | None
    #: The rows of its documents in the text's document table; None for all.
    rows: Ints | None
    documents: int
    tokens: int


def year_or_number(text: str) -> float | None:
    """Read a number, or the first year of a date or a span of years.

    >>> [year_or_number(t) for t in ("1851-1853", "1850-03-01", "1.3.1850", "2,5", "about 1850")]
    [1851.0, 1850.0, 1850.0, 2.5, None]
    """
    if date := _YEAR.fullmatch(text):
        return float(date[1])
    # `1,850` may be a thousand and more, or less than two.
    if re.fullmatch(r"[-+−]?\d{1,15}([.,](\d\d?|\d{4,}))?|[-+−]?0?[.,]\d+", text):
        return float(text.replace(",", ".").replace("−", "-"))
    return None


def named_documents(documents: pa.Table, which: Bools, values: pa.Array | None = None) -> str:
    """Count some documents and name the first few, with their values if there are any."""
    rows = np.flatnonzero(which)
    shown = rows[:_NAMED_DOCUMENTS]
    names = documents[ID].take(shown).to_pylist()
    if values is not None:
        pairs = zip(names, values.take(shown).to_pylist(), strict=True)
        names = [f"{name} ({quoted(value[:40])})" if value else name for name, value in pairs]
    more = f" and {len(rows) - len(shown):,} more" if len(rows) > len(shown) else ""
    tokens = int(np.asarray(documents["tokens"])[rows].sum())
    return (
        f"{counted(len(rows), 'document')} with {counted(tokens, 'token')}, "
        f"namely {', '.join(names)}{more}"
    )


def group_by_value(
    by: GroupBy, values: pa.Array, is_used: Bools, documents: pa.Table
) -> tuple[list[Group], list[str]]:
    """Group the documents that are used by their values."""
    coded = pc.if_else(is_used, values.fill_null(""), "").dictionary_encode()
    texts = coded.dictionary.to_pylist()
    labels = [*map(partial(_range_of, by), texts)] if by.step else _values_of(texts)
    distinct = sorted({*filter(None, labels)}, key=lambda own: (own[1] or (), natural_key(own[0])))
    if not distinct:
        lacks = "a year or another number" if by.step else "a value"
        named = named_documents(documents, is_used, values)
        cause = f"no document has {lacks} in `{by.field}`: {named}"
        raise InputError(cause, fix="group by another field, or give them one in `metadata`.")

    number = {label: place for place, label in enumerate(distinct)}
    group = np.array([number[own] if own else _NO_GROUP for own in labels])[
        np.asarray(coded.indices)
    ]
    warnings = []
    if (is_lacking := is_used & (group == _NO_GROUP)).any():
        lacks = "year or number" if by.step else "value"
        lacking = named_documents(documents, is_lacking, values)
        warnings.append(f"In no group, as they have no {lacks} in {quoted(by.field)}: {lacking}.")

    order, tokens = np.argsort(group, kind="stable"), np.asarray(documents["tokens"])
    _, *members = np.split(order, np.searchsorted(group[order], range(len(distinct))))
    groups = [
        Group(name, span, rows, len(rows), int(tokens[rows].sum()))
        for (name, span), rows in zip(distinct, members, strict=True)
    ]
    large = [own for own in groups if own.tokens >= by.min_tokens]
    if not large:
        cause = f"the largest group has {max(own.tokens for own in groups):,} tokens"
        raise InputError(f"{cause}, fewer than `min_tokens`", fix="lower it, or join groups.")
    if len(large) > MAX_GROUPS:
        raise InputError(
            f"`{by.field}` makes {len(large):,} groups, but a corpus has at most {MAX_GROUPS}",
            fix="join them into ranges with `step`, or leave the small ones out with `min_tokens`.",
        )
    if small := [f"{own.name} ({own.tokens:,})" for own in groups if own.tokens < by.min_tokens]:
        more = f" and {len(small) - 20:,} more" if len(small) > 20 else ""
        warnings.append(
            f"Groups of fewer than {by.min_tokens:,} tokens were left out: "
            f"{', '.join(small[:20])}{more}."
        )
    return large, warnings


#: A group's name and range.
_Label = tuple[str, tuple[float, float] | None]


def _range_of(by: GroupBy, text: str) -> _Label | None:
    if (number := year_or_number(text)) is None or by.step is None:
        return None
    first = by.start + math.floor((number - by.start) / by.step) * by.step
    last = first + by.step - 1
    return f"{first}-{last}" if by.step > 1 else str(first), (first, last)


def _values_of(texts: Sequence[str]) -> list[_Label | None]:
    """Label each value. As in `where`, letter case does not count: the first spelling is used."""
    spelling: dict[str, str] = {}
    names = [spelling.setdefault(text.strip().lower(), text.strip()) for text in texts]
    are_years = all(re.fullmatch(r"\d{4}", name) for name in names if name)
    return [(n, (int(n), int(n)) if are_years else None) if n else None for n in names]
