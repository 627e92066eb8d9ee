"""CoNLL-U, the format of Universal Dependencies and of KorAP's exports."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Self

from pydantic import PrivateAttr

import ngramlab
from ngramlab import Rows
from ngramlab.lazy import Bools, Ints, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.columns.annotated import (
    AnnotatedReader,
    Boundaries,
    forms_in,
)
from ngramlab_plugins.readers.documents.lemmas import TokenTypes
from ngramlab_plugins.readers.documents.matching import among

_ID, _FORM, _LEMMA, _UPOS, _XPOS = range(5)
_NEW_DOCUMENT = r"#\s*(?:newdoc(?:\b|_id)|text_id\s*=)"
_AFTER_A_SENTENCE = rb"\n[0-9][^\n]*\n[ \t\r]*\n"
_BEFORE_A_DOCUMENT = rb"%s(?=(?:#[^\n]*\n)*?%s)" % (_AFTER_A_SENTENCE, _NEW_DOCUMENT.encode())
_DOCUMENT_ID = r"^#\s*(?:newdoc[ _]id|text_id)\s*=\s*(?P<id>.+)"
_TOKEN_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}\s*")
_METADATA = re.compile(r"#\s*(?:newdoc[ _])?([^=]*?)\s*=\s*(.*)")


class Conllu(AnnotatedReader):
    """CoNLL-U, read as it was written: a contraction such as `im` is one token, not `in dem`."""

    name: ClassVar[str] = "conllu"
    aliases: ClassVar[tuple[str, ...]] = ("conll-u",)
    suffixes: ClassVar[tuple[str, ...]] = (".conllu",)
    # A block ends with a sentence, so that a contraction is never apart from its words.
    block_end: ClassVar[re.Pattern[bytes]] = re.compile(rb"\n[ \t\r]{0,8}\n")

    _splits_contractions: bool = PrivateAttr(default=False)

    @classmethod
    def recognises(cls, head: str) -> bool:
        if "\t" not in head:
            return False
        lines = [line for line in head.split("\n") if line.strip() and not line.startswith("#")]
        return bool(lines) and lines[0][0] in "01" and all(map(_TOKEN_LINE.fullmatch, lines))

    def describe_format(self) -> str:
        return "CoNLL-U files, in documents as their comments mark them, or else a file each"

    def for_lemmas(self, sources: list[ngramlab.Source]) -> Self:
        """Read a contraction as its words, since only those have lemmas."""
        reader = self.model_copy()
        reader._splits_contractions = True
        return reader

    def boundary(self, source: ngramlab.Source) -> re.Pattern[bytes]:
        return re.compile(_BEFORE_A_DOCUMENT if self.needed_fields else _AFTER_A_SENTENCE)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Tokens]:
        documents = self.tracker(piece, _NEW_DOCUMENT)
        # Comments wait for their sentence, which may be in the next block.
        waiting, at_top = as_strings([]), piece.start == 0
        for rows in self.rows(piece):
            is_comment = rows.initials() == ord("#")
            lines = rows[~is_comment]
            kinds = _LineKinds.of(lines)
            tokens = lines[self._are_tokens(kinds)]
            comment_rows = rows[is_comment]
            comments = pa.concat_arrays([waiting, comment_rows.rest(0)])
            places = np.searchsorted(tokens.lines, comment_rows.lines)
            places = np.r_[np.zeros(len(waiting), np.int64), places]
            if at_top:
                _refuse_other_columns(comment_rows)
            placed = np.searchsorted(places, len(tokens))
            comments, waiting, places = comments[:placed], comments[placed:], places[:placed]
            if not len(tokens):
                continue
            opening = np.asarray(pc.match_substring_regex(comments, f"^{_NEW_DOCUMENT}"))
            starts = np.unique(places[opening])
            if at_top:  # A file's first sentence opens a document, with or without a comment.
                starts, at_top = np.union1d(starts, [0]), False
            indices, types = self._types(lines, kinds)
            # Each document takes its id from the last comment that opens it, if there is one.
            ids = pa.concat_arrays([as_strings([None]), self.ids_in(comments.filter(opening))])
            metadata = self._metadata(tokens, comments, places, starts)
            chosen = [self.keeps(own, start, tokens.error) for start, own in metadata.items()]
            boundaries = Boundaries(
                starts,
                np.ones(len(starts), np.bool_),
                ids.take(np.searchsorted(places[opening], starts, side="right")),
                [*metadata.values()],
                chosen if self.where else None,
            )
            yield documents.batch(indices, types, boundaries)
        if self.needed_fields or piece.stop is None:
            yield from documents.close()

    def _are_tokens(self, kinds: _LineKinds) -> Bools:
        return kinds.is_word if self._splits_contractions else kinds.is_written

    def _types(self, lines: Rows, kinds: _LineKinds) -> tuple[Ints, TokenTypes]:
        """Return the tokens, as indices into their types.

        A contraction has the lemmas of all its words as alternatives, and the tag of the first.
        """
        indices, distinct = lines.distinct(_FORM, _XPOS)
        forms, lemmas = forms_in(distinct, _FORM), distinct.strings(_LEMMA)
        upos, xpos = distinct.strings(_UPOS), distinct.strings(_XPOS)
        cardinal = among(upos, self.cardinal_tags) | among(xpos, self.cardinal_tags)
        tags = pc.if_else(pc.equal(upos, "_"), xpos, upos)
        if len(kinds.ranges):
            own, words = indices[kinds.ranges], indices[kinds.covered]
            lists = pa.LargeListArray.from_arrays(kinds.offsets, lemmas.take(words))
            indices = indices.astype(np.int64)
            indices[kinds.ranges] = len(forms) + np.arange(len(own))
            forms = pa.concat_arrays([forms, forms.take(own)])
            lemmas = pa.concat_arrays([lemmas, pc.binary_join(lists, as_strings(["|"])[0])])
            tags = pa.concat_arrays([tags, tags.take(words[kinds.offsets[:-1]])])
            cardinal = np.append(cardinal, cardinal[own])
        types = TokenTypes(forms, lemmas, self.universal_tags(tags), cardinal)
        return indices[self._are_tokens(kinds)], types

    def ids_in(self, lines: pa.Array) -> pa.Array:
        return as_strings(pc.extract_regex(lines, _DOCUMENT_ID).flatten()[0])

    def metadata_in(self, rows: Rows) -> Iterator[list[str]]:
        comments = rows[rows.initials() == ord("#")].rest(0).to_pylist()
        yield [found[1] for found in map(_METADATA.fullmatch, comments) if found]

    def _metadata(
        self, tokens: Rows, comments: pa.Array, places: Ints, starts: Ints
    ) -> dict[int, dict[str, str]]:
        """Return the needed fields of each document, from the comments above its first sentence."""
        if not self.needed_fields:
            return {}
        metadata: dict[int, dict[str, str]] = {start: {} for start in starts.tolist()}
        for name in self.needed_fields:
            naming = np.asarray(pc.match_substring(comments, name))
            for place, text in zip(
                places[naming].tolist(), comments.filter(naming).to_pylist(), strict=True
            ):
                if not (found := _METADATA.fullmatch(text)) or found[1] != name:
                    continue
                if place not in metadata:
                    raise tokens.error(
                        place,
                        f"`{name}` is given for this sentence, which does not start a document",
                        "a field holds for a whole document; put `# newdoc` above the sentence.",
                    )
                metadata[place][name] = found[2]
        return metadata


class _LineKinds(NamedTuple):
    """Which of a block's token lines are words, and which are ranges, as their ids show."""

    is_word: Bools
    #: The ranges, such as `1-2`, which stand for contractions.
    ranges: Ints
    #: The words of range i are ``covered[offsets[i] : offsets[i + 1]]``.
    covered: Ints
    offsets: Ints

    @classmethod
    def of(cls, rows: Rows) -> _LineKinds:
        """Find the words and ranges, and check that each range is followed by its words."""
        rows.require(10, "ID, FORM, LEMMA, UPOS, XPOS and five more")
        ids, is_word = rows.try_integers(_ID)
        if not len(others := np.flatnonzero(~is_word)):
            return cls(is_word, others, others, np.zeros(1, np.int64))
        labels = rows[others].strings(_ID)
        rows[others].check(
            np.asarray(pc.match_substring_regex(labels, r"^\d+[-.][1-9]\d*$")),
            "the id is neither a number, a range (1-2) nor an empty node (1.1)",
            "start comments with #.",
        )
        is_range = np.asarray(pc.match_substring(labels, "-"))
        ranges = others[is_range]
        bounds = rows[ranges].split(labels.filter(is_range), "-").integers([0, 1], "the id")
        sizes = bounds[:, 1] - bounds[:, 0] + 1
        rows[ranges].check((sizes > 0) & (sizes < 1000), "the range's bounds are impossible")

        no_empty_nodes = np.delete(np.arange(len(rows)), others[~is_range])
        firsts = np.searchsorted(no_empty_nodes, ranges) + 1
        is_complete = firsts + sizes <= len(no_empty_nodes)
        rows[ranges].check(is_complete, "the words of this range are missing")
        offsets = np.append(0, sizes.cumsum())
        steps = np.arange(offsets[-1]) - np.repeat(offsets[:-1], sizes)
        covered = no_empty_nodes[np.repeat(firsts, sizes) + steps]
        right = is_word[covered] & (ids[covered] == np.repeat(bounds[:, 0], sizes) + steps)
        rows[covered].check(right, "this is not the word that the range above announces")
        return cls(is_word, ranges, covered, offsets)

    @property
    def is_written(self) -> Bools:
        """Which lines are tokens of the text as it was written: ranges, and words outside them."""
        written = self.is_word.copy()
        written[self.ranges], written[self.covered] = True, False
        return written


def _refuse_other_columns(comments: Rows) -> None:
    texts = comments.rest(0)
    declared = pc.match_substring_regex(texts, r"^#\s*global\.columns")
    usual = pc.match_substring_regex(texts, r"=\s*ID FORM LEMMA UPOS XPOS")
    comments.check(
        ~np.asarray(declared) | np.asarray(usual),
        "this CoNLL-U Plus file has its columns in another order",
        "convert it to plain CoNLL-U.",
    )
