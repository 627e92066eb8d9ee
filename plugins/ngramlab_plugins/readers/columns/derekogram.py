"""DeReKoGram (Wolfer, Koplenig, Kupietz & Müller-Spitzer 2023)."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Self

from pydantic import Field

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import taken
from ngramlab_plugins.readers.columns.base import counts_in
from ngramlab_plugins.readers.columns.numbered import NumberedCounts, count_batches, key_beside
from ngramlab_plugins.readers.documents.lemmas import CardinalTags, lemmas_of
from ngramlab_plugins.readers.documents.matching import among

_TOKEN_KEYS, _LEMMA_KEYS = "token_keys", "lemma_keys"
_ROW_LAYOUT = "form id, lemma id and tag for each word, and a count"
_SPARSEST_KEY = 1 << 27
_loading = threading.Lock()


class Derekogram(NumberedCounts):
    """DeReKoGram's n-gram counts. Each file is a fold.

    A row has a form id, a lemma id and a tag for each word, and then a count.
    """

    name: ClassVar[str] = "derekogram"

    key_path: ngramlab.InputPath | None = Field(
        default=None,
        alias="key",
        description="The `token_keys` file, or a folder or glob of them. Default: those beside "
        "the counts.",
    )
    lemma_key: ngramlab.InputPath | None = Field(
        default=None,
        description="The `lemma_keys` file, or a folder or glob of them. Default: those beside "
        "the counts.",
    )
    lemmas: bool = Field(
        default=True, description="Whether to read the lemmas. Both keys must then fit in memory."
    )
    cardinal_tags: CardinalTags = ("CARD",)
    punctuation: bool = Field(
        default=True,
        description="Whether to read the files with punctuation, if both kinds are given.",
    )
    order: int | None = Field(
        default=None, ge=1, description="Which n-gram files to read. Default: the highest order."
    )

    def describe(self) -> str:
        return f"DeReKoGram’s {self.described_counts(self.order)}, with each file as a fold"

    def select(self, sources: list[ngramlab.Source]) -> list[ngramlab.Source]:
        keys = {s for path in (self.key_path, self.lemma_key) for s in _named(path)}
        folds = [
            source
            for source in super().select(sources)
            if source not in keys and not source.name.startswith((_TOKEN_KEYS, _LEMMA_KEYS))
        ]
        wanted = [s for s in folds if ("without-punctuation" in s.name) != self.punctuation]
        orders = {source: self._order_of(source) for source in wanted or folds}
        order = self.order or max(orders.values(), default=0)
        if orders and order not in orders.values():
            raise ngramlab.InputError(
                f"no file holds {order}-grams",
                file=folds[0],
                fix=self.advice("leave out `order`: {}.", order=None),
            )
        return [source for source in orders if orders[source] == order]

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        if not sources:
            return self
        settled = {
            "order": self._order_of(sources[0]),
            "key_path": self.key_path
            or key_beside(sources[0], f"{_TOKEN_KEYS}*", self.advice("name it: {}.", key="FILE")),
        }
        if self.lemmas and not self.lemma_key:
            fix = ngramlab.Advice(
                "name it with {}, or use the language's lemmatiser with {}.",
                self.changed(lemma_key="FILE"),
                self.changed(lemmas=False),
            )
            settled["lemma_key"] = key_beside(sources[0], f"{_LEMMA_KEYS}*", fix)
        return self.model_copy(update=settled).noting_gaps(sources)

    def key(self) -> Iterator[ngramlab.Key]:
        return self.read_key(_key_files(self.key_path, _TOKEN_KEYS))

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Counts]:
        last = 3 * ((self.order or self._order_of(piece.source)) - 1)
        if self.lemmas:
            keys = _key_files(self.key_path, _TOKEN_KEYS), _key_files(self.lemma_key, _LEMMA_KEYS)
            with _loading:
                forms, lemmas = (
                    _load_key(self, files, _modification_times(files)) for files in keys
                )
        for rows, line in self.numbered_rows(piece):
            rows.require(last + 4, _ROW_LAYOUT)
            ids = rows.integers(range(0, last + 1, 3), "a form id")
            found = self._lemmas(rows, forms, lemmas) if self.lemmas else None
            yield from count_batches(rows, line, ids, counts_in(rows, -1), found)

    def _lemmas(self, rows: Rows, forms: _LoadedKey, lemmas: _LoadedKey) -> ngramlab.Lemmas:
        """Return the form and lemma of each row's last word. That covers every token once."""
        indices, rows = rows.distinct(-4, -2)
        form_ids, lemma_ids = rows.integers(-4, "a form id"), rows.integers(-3, "the lemma id")
        is_word = (form_ids != forms.start) & (form_ids != forms.end)
        rows.check(~is_word | forms.has(form_ids), "the last form id is not in the key")
        rows.check(~is_word | lemmas.has(lemma_ids), "the last lemma id is not in the lemma key")
        cardinal = among(rows.strings(-2), self.cardinal_tags)
        spelt = forms.spell(form_ids[is_word]), lemmas.spell(lemma_ids[is_word])
        return lemmas_of(*spelt, cardinal[is_word], np.bincount(indices)[is_word])

    def _order_of(self, source: ngramlab.Source) -> int:
        row = self.first_row(source)
        order = max(1, int(row.widths[0]) // 3)
        row.require(3 * order + 1, _ROW_LAYOUT)
        return order


@dataclass(frozen=True)
class _LoadedKey:
    """The table of each id's word. ``places`` gives each id's index in ``words``, or -1."""

    words: pa.Array
    places: Ints
    start: int | None
    end: int | None

    def has(self, ids: Ints) -> Bools:
        known: Bools = (ids >= 0) & (self.places.take(ids, mode="clip") >= 0)
        return known

    def spell(self, ids: Ints) -> pa.Array:
        return taken(self.words, self.places[ids])


@lru_cache(maxsize=2)
def _load_key(reader: Derekogram, files: tuple[ngramlab.Source, ...], _: object) -> _LoadedKey:
    """Read a key into memory. The last argument only makes the cache notice changed files."""
    parts = list(reader.read_key(files))
    numbers = np.concatenate([part.numbers for part in parts])
    if numbers.max(initial=0) > max(_SPARSEST_KEY, 4 * len(numbers)):
        cause = f"the key's ids run up to {numbers.max():,}, with gaps beyond the limit"
        raise ngramlab.InputError(cause, file=files[0])
    # The spare slot at the end answers for all higher ids.
    places = np.full(int(numbers.max(initial=0)) + 2, -1, np.int32)
    places[numbers] = np.arange(len(numbers), dtype=np.int32)
    words = pa.concat_arrays([part.forms for part in parts])
    repeats = np.flatnonzero(places[numbers] != np.arange(len(numbers)))
    same = np.asarray(pc.equal(words.take(repeats), words.take(places[numbers[repeats]])))
    if not same.all():
        cause = f"the key gives the id {numbers[repeats][same.argmin()]} to two different words"
        raise ngramlab.InputError(cause, file=files[0])
    return _LoadedKey(words, places, parts[-1].start, parts[-1].end)


def _modification_times(files: tuple[ngramlab.Source, ...]) -> tuple[int, ...]:
    return tuple(file.path.stat().st_mtime_ns for file in files)


def _named(path: Path | None) -> list[ngramlab.Source]:
    return [source for source in ngramlab.find_sources([path] if path else []) if source.named]


def _key_files(path: Path | None, prefix: str) -> tuple[ngramlab.Source, ...]:
    """Return the key of all folds if there is one, and else each fold's own."""
    found = ngramlab.find_sources([path] if path else [])
    keys = [source for source in found if source.name.startswith(prefix)] or found
    if not keys:
        raise ngramlab.InputError(f"no `{prefix}` file is given", fix="set `key` and `lemma_key`.")
    whole = [key for key in keys if key.name in (f"{prefix}.tsv", f"{prefix}.all.tsv")]
    return tuple(whole[:1] or keys)
