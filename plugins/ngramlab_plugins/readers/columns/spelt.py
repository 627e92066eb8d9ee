"""The base of readers for count files that spell their words out. See also ``numbered``."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Annotated, Self

from pydantic import Field, PrivateAttr

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Ints, np, pa, pc
from ngramlab_plugins.readers.columns.base import CountReader

_USUAL_MARKERS = [("<s>", "</s>"), ("<S>", "</S>"), ("_START_", "_END_"), ("«START»", "«END»")]

StartMarker = Annotated[str, Field(min_length=1, description="The marker that opens a sentence.")]
EndMarker = Annotated[str, Field(min_length=1, description="The marker that closes a sentence.")]
UnknownMarker = Annotated[
    str | None,
    Field(
        description="The token that replaces rare words in these files. N-grams that end in it are "
        "dropped, so it is never analysed as a word, but it still serves as a context."
    ),
]


class SpeltCounts(CountReader):
    """A reader of counts in which each sentence has one start marker, whatever the order.

    A sentence's first word then ends no trigram. So `<s> <s> der` is rebuilt from the bigram
    `<s> der`, and likewise at higher orders.
    """

    start: StartMarker
    end: EndMarker
    unknown: UnknownMarker = None
    order: int | None = Field(
        default=None, ge=1, description="Which n-grams to count. Default: the longest in the files."
    )
    rebuild_starts: bool | None = Field(
        default=None,
        description="Whether to count each sentence's first words from the shorter n-grams that "
        "begin with the start marker. Default: yes, if the files have shorter n-grams.",
    )

    _missing_orders: str = PrivateAttr(default="")

    def with_orders(self, orders: Mapping[int, ngramlab.Source]) -> Self:
        """Fill in ``order`` and ``rebuild_starts``, given a file for each order that was found."""
        if not orders:
            return self
        order = self.order or max(orders)
        if order not in orders:
            raise ngramlab.InputError(
                f"no file holds {order}-grams",
                file=orders[max(orders)],
                fix=self.advice(
                    "leave out the reader's `order`, as in {}; a model's own may be lower.",
                    order=None,
                ),
            )
        rebuild = any(1 < length < order for length in orders)
        missing = " or ".join(f"{n}-grams" for n in range(2, order) if n not in orders)
        if rebuild and missing and self.rebuild_starts is None:
            raise ngramlab.InputError(
                f"no file holds {missing}, without which some of each sentence's first words "
                f"would be missing from the {order}-grams",
                file=orders[order],
                fix=self.advice("add those files, or do without: {}.", rebuild_starts=True),
            )
        rebuild = rebuild if self.rebuild_starts is None else self.rebuild_starts
        reader = self.model_copy(update={"order": order, "rebuild_starts": rebuild})
        reader._missing_orders = missing
        return reader

    def described_unknown(self) -> str:
        """Return what a description adds about the n-grams that end in the unknown word."""
        return f", without those that end in {self.unknown}" if self.unknown else ""

    def check_markers(self, rows: Rows) -> None:
        """Refuse a sample of rows that has another format's markers and none of this one's."""
        if {"start", "end"} & self.model_fields_set:
            return
        words = set(rows.block.data.decode().replace("\t", " ").replace("\n", " ").split(" "))
        if self.start in words or self.end in words:
            return
        for pair in _USUAL_MARKERS:
            if found := next((marker for marker in pair if marker in words), None):
                raise rows.block.error(
                    f"the file has {found}, but `{self.name}` marks sentences with {self.start} "
                    f"and {self.end}",
                    offset=rows.block.data.index(found.encode()),
                    fix=ngramlab.Advice(
                        "give {}; or, if it is a word, {}.",
                        self.changed(start=pair[0], end=pair[1]),
                        self.changed(start=self.start),
                    ),
                )

    def ngrams(
        self, rows: Rows, ids: Ints, forms: pa.Array, counts: Ints
    ) -> Iterator[ngramlab.Counts]:
        """Yield rows as counts of the reader's order. ``ids`` index ``forms``, from ``encoded``."""
        length = ids.shape[1]
        order, kept = self.order or length, counts > 0
        if length != order and not (self.rebuild_starts and 1 < length < order):
            return
        if self.unknown is not None:
            kept &= ids[:, -1] != pc.index(forms, self.unknown).as_py()
        marked = np.arange(len(forms))
        for marker, number in ((self.start, ngramlab.START), (self.end, ngramlab.END)):
            marked[np.asarray(pc.equal(forms, marker))] = number
        ids = marked[ids]
        if length > 1:
            is_empty_sentence = (ids[:, -2] == ngramlab.START) & (ids[:, -1] == ngramlab.END)
            kept &= ~is_empty_sentence
            rows.check(
                (ids[:, 1] != ngramlab.START) | (not self.rebuild_starts),
                "the n-grams are padded already, so padding shorter ones would count words twice",
                self.advice("give {}.", rebuild_starts=False),
            )
        if not kept.all():
            ids, counts = ids.compress(kept, axis=0), counts[kept]
        if length < order:
            ids = np.pad(ids, ((0, 0), (order - length, 0)), constant_values=ngramlab.START)
        if len(counts):
            yield ngramlab.Counts(ids, counts, forms)

    def needed_rows(self, words: Rows, length: int) -> Ints:
        """Return the rows that may count: of shorter n-grams, only those that open a sentence."""
        if length == (self.order or length):
            return np.arange(len(words))
        return np.flatnonzero(np.asarray(pc.equal(words.strings(0), self.start)))

    def warnings(self) -> list[str]:
        warnings = super().warnings()
        if self.order is not None and self.order > 2 and self.rebuild_starts is False:
            warnings.append(
                f"Only {self.order}-grams were read. Unless they are padded, a word is not counted "
                "where it opens a sentence; the files of shorter n-grams would supply those."
            )
        elif self._missing_orders:
            warnings.append(
                f"No file holds {self._missing_orders}, so some of each sentence's first words are "
                "not counted."
            )
        return warnings
