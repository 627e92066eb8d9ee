"""The base of readers for corpora with a token per line, and their tracking of documents."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import ClassVar, Literal

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.columns.base import ColumnReader, mapped
from ngramlab_plugins.readers.documents.lemmas import CardinalTags, TokenTypes
from ngramlab_plugins.readers.documents.tagsets import TaggedReader

_SEARCH_BYTES = 1 << 18


class AnnotatedReader(TaggedReader, ColumnReader):
    """A reader of tokenised text with a token per line.

    If fields are needed, a file is cut into pieces only between documents, so that each worker sees
    the metadata of its tokens. Otherwise it may be cut within a document.
    """

    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "tokens"

    cardinal_tags: CardinalTags = ("CARD", "CD", "NUM")

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[Iterable[str]]:
        return self.metadata_in(head) if (head := self.head(source)) else iter(())

    @abstractmethod
    def metadata_in(self, rows: Rows) -> Iterator[Iterable[str]]:
        """Yield the names of the metadata fields that these rows give."""

    @abstractmethod
    def ids_in(self, lines: pa.Array) -> pa.Array:
        """Return the document id that each boundary line gives, or null."""

    def tracker(self, piece: ngramlab.Piece, boundary_line: str) -> DocumentTracker:
        """Start tracking a piece. ``boundary_line`` matches a line between two documents."""

        def first_id() -> pa.Array:
            line = _last_line_before(piece, boundary_line)
            if line is None:
                return as_strings([None])
            return self.ids_in(next(self.rows(line)).rest(0))

        if self.needed_fields:
            # The piece starts between two documents, so none is open.
            return DocumentTracker(
                self, begun=False, chosen=not self.where, open_id=lambda: as_strings([None])
            )
        return DocumentTracker(self, begun=piece.start > 0, chosen=True, open_id=first_id)


def _last_line_before(piece: ngramlab.Piece, line: str) -> ngramlab.Piece | None:
    """Search backwards from the start of a piece for a line that matches a pattern."""
    if not (stop := piece.start):
        return None
    pattern = re.compile(rb"\n(?:\xef\xbb\xbf)?%s[^\n]*" % line.encode())
    with mapped(piece.source) as data:
        while stop:
            start = data.rfind(b"\n", 0, max(stop - _SEARCH_BYTES, 0)) + 1
            if found := list(pattern.finditer(b"\n" + data[start:stop])):
                return ngramlab.Piece(piece.source, *(start + at for at in found[-1].span()))
            stop = start
    return None


@dataclass(frozen=True)
class Boundaries:
    """The places in a block where one document gives way to the next."""

    #: The index of the token that follows each boundary.
    places: Ints
    #: Whether a document opens there. If not, one merely closes.
    opening: Bools
    #: The id of the document that follows.
    ids: pa.Array
    #: The fields of that document, if any are needed.
    metadata: Sequence[Mapping[str, str]]
    #: Whether ``where`` keeps the tokens that follow; ``None`` if there is no ``where``.
    chosen: Sequence[bool] | None


@dataclass
class DocumentTracker:
    """Makes a piece's batches, and remembers the open document from one block to the next."""

    reader: AnnotatedReader
    #: Whether a document has begun since the last boundary, even one without tokens so far.
    begun: bool
    #: Whether ``where`` keeps that document.
    chosen: bool
    #: Returns its id, as an array of one. It is asked only when the document ends, because the
    #: id of one that began in an earlier piece has to be searched for.
    open_id: Callable[[], pa.Array]
    open_metadata: Mapping[str, str] = field(default_factory=dict)

    def batch(self, tokens: Ints, types: TokenTypes, boundaries: Boundaries) -> ngramlab.Tokens:
        """Make a block's batch from ``tokens``, which are indices into ``types``."""
        places = boundaries.places
        # Taggers such as spaCy give a run of white space a line of its own, but it is no word.
        blank = np.asarray(pc.binary_length(pc.utf8_trim_whitespace(types.forms))) == 0
        if blank.any():
            words = np.flatnonzero(~blank[tokens])
            tokens, places = tokens[words], np.searchsorted(words, places)

        # n boundaries cut the block into n + 1 stretches, of which the last stays open.
        sizes = np.diff(places, prepend=0, append=len(tokens))
        begun = np.r_[self.begun, boundaries.opening] | (sizes > 0)
        wanted = np.ones_like(begun)
        if boundaries.chosen is not None:
            wanted = np.array([self.chosen, *boundaries.chosen])
        # What `where` leaves out stays as an empty document, to keep the later ones' numbers.
        finished = begun[:-1]
        unselected = int((finished & ~wanted[:-1]).sum())
        ends, ids = (sizes * wanted).cumsum()[:-1][finished], None
        if len(places):
            ids = pa.concat_arrays([self.open_id(), boundaries.ids[:-1]]).filter(finished)
            self.open_id = lambda: boundaries.ids[-1:]
        *metadata, self.open_metadata = self.open_metadata, *boundaries.metadata
        fields = self.reader.field_table([*compress(metadata, finished)])
        self.begun, self.chosen = bool(begun[-1]), bool(wanted[-1])
        if not wanted.all():
            tokens = tokens[np.repeat(wanted, sizes)]

        return replace(types.batch(tokens, ends), ids=ids, unselected=unselected, fields=fields)

    def close(self) -> Iterator[ngramlab.Tokens]:
        """End the open document, at the end of a file or of a piece cut between documents."""
        if self.begun:
            ends, unselected = np.zeros(1, np.int64), int(not self.chosen)
            fields = self.reader.field_table([self.open_metadata])
            yield ngramlab.Tokens(as_strings([]), ends, None, self.open_id(), unselected, fields)


def forms_in(tokens: Rows, column: int) -> pa.Array:
    """Return the column of forms. One of spaces comes back empty; an empty one is an error."""
    fix = "fill in the word, or delete the line."
    tokens.check(tokens.sizes(column) > 0, "the form is empty", fix)
    return tokens.strings(column)
