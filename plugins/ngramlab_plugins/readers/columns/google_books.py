"""The Google Books Ngram exports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from pydantic import Field, field_validator

import ngramlab
from ngramlab import Rows, invalid
from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import taken
from ngramlab_plugins.readers.columns.base import counts_in
from ngramlab_plugins.readers.columns.shards import ShardedCounts, words_in
from ngramlab_plugins.readers.columns.spelt import EndMarker, StartMarker
from ngramlab_plugins.readers.documents.matching import indices_containing

_TAG = r"(?:NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)"
_TAGGED = rf"(?:_{_TAG}|^_{_TAG}_)$"
_CSV_HEADER = re.compile(r'(?i)"?ngram"?,"?(freq|frequency|count)"?')


class GoogleBooks(ShardedCounts):
    """Google Books n-grams, in the layout of 2012 (a row per year) or 2020 (a row per n-gram).

    N-grams with part-of-speech tags are left out, since they count the same text again.
    """

    name: ClassVar[str] = "google-books"

    start: StartMarker = "_START_"
    end: EndMarker = "_END_"
    years: tuple[int, int] | None = Field(
        default=None,
        description="The first and the last year to count, as [1950, 1999] or 1950-1999. "
        "Default: all.",
    )

    @field_validator("years", mode="before")
    @classmethod
    def _allow_text(cls, years: Any) -> Any:
        if not isinstance(years, int | str):
            return years
        if found := re.fullmatch(r"\s*(\d+)\s*(?:(?:-|–|\.\.)\s*(\d+)\s*)?", str(years)):
            return found[1], found[2] or found[1]
        raise invalid(f"`{years}` is not a range of years", "write it as 1950-1999.")

    @field_validator("years")
    @classmethod
    def _ascending(cls, years: tuple[int, int] | None) -> tuple[int, int] | None:
        if years and years[0] > years[1]:
            raise invalid("the first year comes after the last", "swap them.")
        return years

    def describe(self) -> str:
        years = f"the years {self.years[0]} to {self.years[1]}" if self.years else "all years"
        return (
            f"Google Books’ {self.described_counts(self.order)}, added up over {years} and "
            "without the n-grams that have part-of-speech tags"
        )

    def is_counts(self, source: ngramlab.Source) -> bool:
        # The 0-grams are pairs from dependency parses.
        return re.search("total_?counts|-0gram-", source.name) is None

    def order_of(self, head: Rows) -> int:
        if not _is_csv(head) or len(head) == 1:
            return super().order_of(head)
        return int(words_in(head[1:2], _csv(head[1:2])[0]).widths[0])

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Counts]:
        if (top := self.first_rows(piece.source)) is None:
            return
        length, is_csv = self.order_of(top), _is_csv(top)
        by_ngram = "," in top[:1].strings(1)[0].as_py()
        by_year = not by_ngram and top.widths[0] > 2
        if self.years and not (by_ngram or by_year):
            raise top.error(
                0,
                "this file has totals, and no years",
                self.advice("leave out `years`: {}.", years=None),
            )
        for rows in filter(len, self.rows(piece)):
            texts = counts = None
            if is_csv:
                rows = rows[1:] if _is_csv(rows) else rows
                texts, counts = _csv(rows)
            elif by_year:
                rows, counts = self._add_up_rows(rows)
            elif not by_ngram:
                rows.require(2, "an n-gram and its count")
                counts = counts_in(rows, 1)
            counts_of = partial(self._add_up_lists, rows) if counts is None else counts.take
            yield from self.counts_from(words_in(rows, texts), length, counts_of)

    def are_duplicates(self, forms: pa.Array) -> Bools:
        """Find the forms with a part-of-speech tag, whose rows count the same text again."""
        tagged, suspect = np.zeros(len(forms), np.bool_), indices_containing(forms, "_")
        tagged[suspect] = np.asarray(pc.match_substring_regex(taken(forms, suspect), _TAGGED))
        return tagged

    def _add_up_rows(self, rows: Rows) -> tuple[Rows, Ints]:
        """Sum the neighbouring rows that the layout of 2012 has for an n-gram."""
        rows.require(4, "n-gram, year, matches and volumes")
        texts = rows.strings(0)
        firsts = np.flatnonzero(np.r_[True, np.asarray(pc.not_equal(texts[1:], texts[:-1]))])
        return rows[firsts], np.add.reduceat(self._matches(rows, 1), firsts)

    def _add_up_lists(self, rows: Rows, chosen: Ints) -> Ints:
        """Sum the list of years that the layout of 2020 has in each row."""
        rows = rows[chosen]
        years = rows.widths - 1
        cause = "expected an n-gram and then year,matches,volumes for each year"
        rows.check(years > 0, cause)
        numbers = rows.split((1, -1), "\t,")
        rows.check(numbers.widths == 3 * years, cause)
        return np.add.reduceat(self._matches(numbers.regroup(3), 0), years.cumsum() - years)

    def _matches(self, rows: Rows, year_column: int) -> Ints:
        year = rows.integers([year_column, year_column + 2], "the year or number of volumes")[:, 0]
        matches = counts_in(rows, year_column + 1)
        if self.years is None:
            return matches
        return np.where((year >= self.years[0]) & (year <= self.years[1]), matches, 0)


def _is_csv(rows: Rows) -> bool:
    return _CSV_HEADER.fullmatch(rows[:1].rest(0)[0].as_py()) is not None


def _csv(rows: Rows) -> tuple[pa.Array, Ints]:
    """Read a frequency list derived from the exports: `ngram,freq`, with CSV's quoting."""
    lines = rows.rest(0)
    right = np.asarray(pc.match_substring_regex(lines, r'^("([^"]|"")+"|[^",]+),[^,]+$'))
    rows.check(right, "expected an n-gram, a comma and a count")
    texts = pc.replace_substring_regex(lines, r'^(?:"(.*)"|(.*)),[^,]+$', r"\1\2")
    return pc.replace_substring(texts, '""', '"'), counts_in(rows.split(lines, ","), -1)
