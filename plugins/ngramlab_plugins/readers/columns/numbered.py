"""The base of readers for numbered counts: folds of word ids, and a key that gives each id's word.

The Leibniz Institute for the German Language publishes its n-grams in this way.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from glob import escape
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, Literal

from pydantic import ConfigDict, Field

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Ints, np, pa, pc
from ngramlab_plugins.readers.columns.base import CountReader

KeyColumns = Literal["word-id", "id-word"]
_MAX_HEADING_ROWS = 5
# Cutting only after a row of counts keeps any header in the first piece.
_AFTER_A_ROW = re.compile(rb"\n-?[0-9][^\n]*\n")
_LIKE_A_MARKER = r'^"?([«<\[_]+(start|end|bos|eos)[»>\]_]+|</?s>)"?$'


class NumberedCounts(CountReader):
    """A reader of count files whose words are numbers. Each file is a fold."""

    # The setting `key` is the field `key_path`, as readers have a method of that name.
    model_config = ConfigDict(validate_by_name=True)

    files_are_folds: ClassVar[bool] = True

    key_columns: KeyColumns | None = Field(
        default=None,
        description="The order of the key's columns. Default: the ids are in the column that has "
        "a whole number in every row.",
    )
    start: str | None = Field(
        default="«START»",
        description="The key's word for the start of a document. If the key does not list it, or "
        "this is null, the start's id is -1.",
    )
    end: str | None = Field(
        default="«END»",
        description="The key's word for the end of a document. If the key does not list it, or "
        "this is null, the end's id is -2.",
    )

    def read_key(self, sources: Sequence[ngramlab.Source]) -> Iterator[ngramlab.Key]:
        """Yield the files' entries in parts, and the markers' ids in the last."""
        markers: dict[str, int] = {}
        lookalike = None
        for rows, words, numbers in self._entries(sources):
            is_word = np.ones(len(rows), np.bool_)
            for role, marker in (("start", self.start), ("end", self.end)):
                if marker is None:
                    continue
                for row in np.flatnonzero(np.asarray(pc.equal(words, marker))).tolist():
                    if markers.setdefault(role, int(numbers[row])) != numbers[row]:
                        raise rows.error(row, f"the key gives {marker} a second id")
                    is_word[row] = False
            fix = self.advice(
                "if it marks the start or the end of a document, name it as `start:` or `end:`, "
                "as in {}.",
                start="WORD",
            )
            rows.check(~is_word | (numbers >= 0), "only a marker can have a negative id", fix)
            if lookalike is None and self._missing_marker(markers):
                alike = np.asarray(
                    pc.match_substring_regex(words, _LIKE_A_MARKER, ignore_case=True)
                )
                lookalike = rows[alike & is_word] if (alike & is_word).any() else None
            yield ngramlab.Key(words.filter(is_word), numbers[is_word])
        if lookalike is not None and (lacking := self._missing_marker(markers)):
            raise lookalike.error(
                0,
                f"the key does not list {lacking}, but this word looks like a marker",
                self.advice(
                    "name the markers as `start:` and `end:`, as in {}, or set these to null "
                    "if it is a word.",
                    start="WORD",
                    end="WORD",
                ),
            )
        start, end = markers.get("start", ngramlab.START), markers.get("end", ngramlab.END)
        if start == end:
            raise ngramlab.InputError("the start and the end have the same id", file=sources[0])
        yield ngramlab.Key(words[:0], numbers[:0], start, end)

    def _missing_marker(self, markers: dict[str, int]) -> str | None:
        """Return a marker that the settings name but that is not among those found."""
        wanted = {"start": self.start, "end": self.end}
        return next((word for role, word in wanted.items() if word and role not in markers), None)

    def _entries(self, sources: Sequence[ngramlab.Source]) -> Iterator[tuple[Rows, pa.Array, Ints]]:
        for source in sources:
            id_column = 1 if (self.key_columns or self.columns_of(source)) == "word-id" else 0
            for rows in self._key_rows(source):
                other = "id-word" if id_column else "word-id"
                fix = self.advice("check `key_columns`; the other order is {}.", key_columns=other)
                numbers = rows.integers(id_column, "the id", fix)
                words = rows.strings(1 - id_column)
                rows.check_filled(words, "the word")
                yield rows, words, numbers

    def columns_of(self, source: ngramlab.Source) -> KeyColumns:
        """Find the key's column of ids, from the first row that has a number in only one."""
        for rows in self._key_rows(source):
            left, right = rows.try_integers(0)[1], rows.try_integers(1)[1]
            if not (left & right).all():
                return "id-word" if left[(left & right).argmin()] else "word-id"
        raise ngramlab.InputError(
            "both columns of the key hold only numbers, so either could be the ids",
            file=source,
            fix=ngramlab.Advice(
                "give {} or {}.",
                self.changed(key_columns="word-id"),
                self.changed(key_columns="id-word"),
            ),
        )

    def _key_rows(self, source: ngramlab.Source) -> Iterator[Rows]:
        empty = True
        for rows in filter(len, self._data_rows(ngramlab.Piece(source))):
            rows.require(2, "a word and its id")
            empty = False
            yield rows
        if empty:
            raise ngramlab.InputError("the key is empty", file=source)

    def _data_rows(self, piece: ngramlab.Piece, size: int | None = None) -> Iterator[Rows]:
        """Yield the rows below any title or header, which has no number at either end."""
        at_top = piece.start == 0
        for rows in self.rows(piece, size):
            if at_top and len(rows):
                top = rows[: _MAX_HEADING_ROWS + 1]
                is_data = top.try_integers(0)[1] | top.try_integers(-1)[1]
                is_data |= np.asarray(pc.match_substring_regex(top.strings(0), r"^-?\d"))
                rows, at_top = rows[is_data.argmax() :], False
            yield rows

    def boundary(self, source: ngramlab.Source) -> re.Pattern[bytes]:
        return _AFTER_A_ROW

    def first_row(self, source: ngramlab.Source) -> Rows:
        """Return a fold's first row of counts."""
        rows = next(filter(len, self._data_rows(ngramlab.Piece(source), 1 << 16)), None)
        if rows is None:
            raise ngramlab.InputError("this fold is empty", file=source, fix="get the file again.")
        return rows[:1]

    def numbered_rows(self, piece: ngramlab.Piece) -> Iterator[tuple[Rows, int]]:
        """Yield rows, and the line of the piece on which their block begins."""
        line = 1
        for rows in self._data_rows(piece):
            if len(rows):
                yield rows, line
            line += rows.line_count


def key_beside(fold: ngramlab.Source, pattern: str, fix: str) -> Path:
    """Return a path for the key files that match a glob in a fold's folder or archive."""
    if fold.member:
        place, names = fold.path, [source.name for source in ngramlab.find_sources([fold.path])]
    else:
        place, names = fold.path.parent, [entry.name for entry in fold.path.parent.iterdir()]
    if not any(fnmatchcase(name, pattern) for name in names):
        raise ngramlab.InputError(f"there is no `{pattern}` file here", file=place, fix=fix)
    return place if fold.member else Path(escape(str(place))) / pattern


def count_batches(
    rows: Rows, line: int, ids: Ints, counts: Ints, lemmas: ngramlab.Lemmas | None = None
) -> Iterator[ngramlab.Counts]:
    """Yield rows as batches, leaving out those with a count of 0 and those of empty documents.

    Each batch covers consecutive lines, so that the core can name the line of an unknown id.
    """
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
