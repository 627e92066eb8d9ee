"""Folds of numbered n-grams, as the Leibniz Institute for the German Language publishes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Ints, np
from ngramlab_plugins.readers.columns.keys import KeyedReader

# Any header stays with the first piece.
_AFTER_A_ROW = re.compile(rb"\n-?[0-9][^\n]*\n")


class FoldReader(KeyedReader):
    """A reader whose files are folds, with the same number of columns in every row."""

    def boundary(self) -> re.Pattern[bytes]:
        return _AFTER_A_ROW

    def first_row(self, source: ngramlab.Source) -> Rows:
        rows = next(filter(len, self.table(ngramlab.Piece(source), 1 << 16)), None)
        if rows is None:
            raise ngramlab.InputError("this fold is empty", file=source, fix="get the file again.")
        return rows[:1]

    def numbered_rows(self, piece: ngramlab.Piece) -> Iterator[tuple[Rows, int]]:
        """Yield rows, and the line of the piece on which their block begins."""
        line = 1
        for rows in self.table(piece):
            if len(rows):
                yield rows, line
            line += rows.line_count


def consecutive(
    rows: Rows, line: int, ids: Ints, counts: Ints, lemmas: ngramlab.Lemmas | None = None
) -> Iterator[ngramlab.Counts]:
    """Yield the rows that count, in stretches of consecutive lines so that each can be found."""
    kept = counts > 0
    if ids.shape[1] > 1:
        # An END straight after a START is an empty document, and those are skipped.
        endings = np.flatnonzero(ids[:, -1] == ngramlab.END)
        kept[endings[ids[endings, -2] == ngramlab.START]] = False
    lines = rows.lines
    if not kept.all():
        ids, counts, lines = ids[kept], counts[kept], lines[kept]
    gaps = np.flatnonzero(np.diff(lines) > 1) + 1
    for start, stop in pairwise([0, *gaps, len(lines)] if len(lines) else []):
        first = line + int(lines[start])
        yield ngramlab.Counts(ids[start:stop], counts[start:stop], lemmas=lemmas, line=first)
        lemmas = None
