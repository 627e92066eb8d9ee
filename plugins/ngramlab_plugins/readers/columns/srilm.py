"""The count files that SRILM's ``ngram-count -write`` makes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import ClassVar, Self

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Ints, np
from ngramlab_plugins.readers.columns.base import counts_in
from ngramlab_plugins.readers.columns.spelt import EndMarker, SpeltCounts, StartMarker

#: The longest n-grams are taken for damaged lines if the next order has this many times the rows.
_SUSPECT_RATIO = 20
_COUNTED_NGRAM = re.compile(r"\S+(?: \S+){0,5}\t[1-9][0-9]*")
_FEWEST_LINES = 5


class Srilm(SpeltCounts):
    """SRILM's count files. A line has an n-gram and its count, and a file may have all orders."""

    name: ClassVar[str] = "srilm"
    splits_at_spaces: ClassVar[bool] = True

    start: StartMarker = "<s>"
    end: EndMarker = "</s>"

    @classmethod
    def recognises(cls, head: str) -> bool:
        lines = head.strip("\n").split("\n")
        return len(lines) >= _FEWEST_LINES and all(map(_COUNTED_NGRAM.fullmatch, lines))

    def describe(self) -> str:
        return f"{self.described_counts(self.order)} in SRILM’s format{self.described_unknown()}"

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        """Read the files through, since their longest n-grams may come last."""
        rows_by_order = {source: Counter[int]() for source in sources}
        longest: Rows | None = None
        for source, found in rows_by_order.items():
            for rows in filter(len, self.rows(ngramlab.Piece(source))):
                if not found:
                    self.check_markers(rows)
                lengths = _lengths(rows)
                found.update({n: int(k) for n, k in enumerate(np.bincount(lengths)) if k})
                if longest is None or rows.widths.max() > longest.widths[0]:
                    longest = rows[lengths == lengths.max()]
        total = sum(rows_by_order.values(), Counter[int]())
        if self.order is None and longest is not None and len(total) > 1:
            below, top = sorted(total)[-2:]
            if total[top] * _SUSPECT_RATIO < total[below]:
                raise longest.error(
                    0,
                    f"there are {total[below]} {below}-grams but only {total[top]} {top}-grams, "
                    "so this line may be damaged",
                    ngramlab.Advice(
                        "mend it, or give {} or {}.",
                        self.changed(order=below),
                        self.changed(order=top),
                    ),
                )
        settled = self.with_orders({n: source for source in sources for n in rows_by_order[source]})
        for source, found in rows_by_order.items():
            if len(found) > 1 and max(found) < (settled.order or 0):
                raise ngramlab.InputError(
                    f"this file's counts stop at {max(found)}-grams, but others have "
                    f"{settled.order}-grams",
                    file=source,
                    fix=self.advice("give {}.", order=max(found)),
                )
        return settled.noting_gaps([s for s in sources if settled.order in rows_by_order[s]])

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Counts]:
        reader = self if self.order else self.settle([piece.source])
        for rows in self.rows(piece):
            lengths, counts = _lengths(rows), counts_in(rows, -1)
            for length in np.flatnonzero(np.bincount(lengths)).tolist():
                chosen = np.flatnonzero(lengths == length)
                chosen = chosen[reader.needed_rows(rows[chosen], length)]
                some = rows[chosen]
                yield from reader.ngrams(some, *some.encoded(range(length)), counts[chosen])


def _lengths(rows: Rows) -> Ints:
    fix = "separate words and count by spaces or tabs."
    rows.check(rows.widths > 1, "expected words and a count, but the line has one field", fix)
    return rows.widths - 1
