"""What corpora with a token per line share: tags, lemmas and the bounds of documents."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Bools, Ints, np, pa
from ngramlab.strings import as_strings, taken
from ngramlab_plugins.readers.columns.base import ColumnReader
from ngramlab_plugins.readers.columns.lemmas import CardinalTags, lemmas_of
from ngramlab_plugins.readers.documents.where import SelectingReader


class AnnotatedReader(SelectingReader, ColumnReader):
    """A reader of tokens. With ``where`` its pieces begin at documents, and else after a token."""

    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "tokens"

    cardinal_tags: CardinalTags = ("CARD", "CD", "NUM")

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        def fields(source: ngramlab.Source) -> Iterator[Iterable[str]]:
            return self.metadata_in(head) if (head := self.head(source)) else iter(())

        self.require_fields(sources, fields)
        return self

    @abstractmethod
    def metadata_in(self, rows: Rows) -> Iterator[Iterable[str]]:
        """Yield the names of the metadata that these rows give."""

    def documents(self, piece: ngramlab.Piece) -> Documents:
        if not self.where:
            return Documents(begun=piece.start > 0, chosen=True)
        return Documents(begun=False, chosen=False)


@dataclass
class Documents:
    """Follows the documents of a piece from block to block."""

    #: Whether the stretch since the last boundary is a document, even if an empty one.
    begun: bool
    chosen: bool

    def tokens(
        self,
        kinds: Ints,
        forms: pa.Array,
        lemmas: pa.Array | None,
        cardinal: Bools,
        places: Ints,
        opening: Bools,
        chosen: Sequence[bool] | None,
    ) -> ngramlab.Tokens:
        """Make the batch of a block with a boundary before the token at each of ``places``.

        ``kinds`` gives each token's index in ``forms``, ``lemmas`` and ``cardinal``.
        ``opening`` tells which boundaries open a document, and ``chosen`` whether the stretch
        after each is wanted; ``None`` if all are.
        """
        sizes = np.diff(places, prepend=0, append=len(kinds))
        begun = np.r_[self.begun, opening] | (sizes > 0)
        wanted = np.ones_like(begun) if chosen is None else np.array([self.chosen, *chosen])
        self.begun, self.chosen = bool(begun[-1]), bool(wanted[-1])
        ends = (sizes * wanted).cumsum()[:-1][(begun & wanted)[:-1]]
        if not wanted.all():
            kinds = kinds[np.repeat(wanted, sizes)]
        annotations = None
        if lemmas is not None:
            repeats = np.bincount(kinds, minlength=len(forms))
            used = np.flatnonzero(repeats)
            annotations = lemmas_of(
                taken(forms, used), taken(lemmas, used), cardinal[used], repeats[used]
            )
        return ngramlab.Tokens(pa.DictionaryArray.from_arrays(kinds, forms), ends, annotations)

    def close(self) -> list[ngramlab.Tokens]:
        """End the open document, for a piece that is known to stop at a boundary."""
        is_open = self.begun and self.chosen
        return [ngramlab.Tokens(as_strings([]), np.zeros(1, np.int64))] if is_open else []
