"""Translates the words and phrases of a user's queries into a model's ids."""

from collections.abc import Iterable, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import InputError
from ngramlab.lazy import Array
from ngramlab.lm.arpa import MARKERS
from ngramlab.lm.cells import NOTHING
from ngramlab.lm.token_ids import ids_of, split_texts, tokenized
from ngramlab.lm.tree import Tree
from ngramlab.native.strings import as_strings
from ngramlab.plugin.reader import END, START

#: One token, or ``ngramlab.START`` or ``ngramlab.END``.
Word = str | int
#: Text, which is cut by the model's tokeniser, or its words.
Phrase = str | Sequence[Word]

_NOT_A_WORD = "a word must be a string with text, ngramlab.START or ngramlab.END"
_MARKER = "|".join(MARKERS)
#: The history of a word that has no context.
NO_HISTORY = np.array([NOTHING], np.uint32)


class PhraseEncoder:
    """Turns words and phrases into ids, in the order in which the model reads them.

    For a backward model, that is the reverse of the text, with START and END exchanged.
    """

    def __init__(self, tree: Tree, rules: TextRules) -> None:
        self._tree, self._rules = tree, rules
        self._is_backward = tree.header.direction == "backward"
        self._cache: dict[Word, int] = {}

    def phrases(self, phrases: Iterable[Phrase], kind: str) -> tuple[Array, Array]:
        """Return the ids of all phrases in one array, and the offsets between the phrases.

        ``kind`` is what an error calls a phrase.
        """
        if isinstance(phrases, str):
            raise InputError(f"this is one text, not a list of {kind}s", fix="write [text].")
        given: list[Any] = list(phrases)
        types = set(map(type, given))
        if not all(issubclass(one, Sized) for one in types):
            raise InputError(f"each {kind} must be text or a list of words")
        text_types = {one for one in types if issubclass(one, str)}
        if given and types == text_types:
            lists = self._cut(given)
            ids, ends = self._ids_of_forms(lists.flatten()), np.asarray(lists.offsets)
        else:
            given = list(map(self.as_words, given)) if text_types else given
            ids = self._ids(list(chain.from_iterable(given)))
            ends = np.cumsum([0, *map(len, given)])
        if self._is_backward:
            mirrored = np.repeat(ends[:-1] + ends[1:] - 1, np.diff(ends)) - np.arange(len(ids))
            ids = _with_markers_exchanged(ids[mirrored])
        return ids, ends

    def _cut(self, texts: Sequence[str]) -> pa.Array:
        """Return a list of tokens for each text. ``<s>`` and ``</s>`` stay whole."""
        parts, offsets = split_texts(as_strings(texts), before=_MARKER, after=_MARKER)
        is_marker = np.asarray(pc.is_in(parts, as_strings(MARKERS)))
        # These are the model's own words, so lemmas are not lemmatised again.
        as_given = self._rules.model_copy(update={"unit": "form"})
        cut = tokenized(as_given, pc.if_else(is_marker, None, parts))
        # Put each marker back, as the only token of its part.
        tokens = pa.concat_arrays([cut.tokens, parts.filter(is_marker)])
        words, markers = np.split(np.arange(len(tokens)), [len(cut.tokens)])
        order = np.insert(words, cut.offsets[:-1][is_marker], markers)
        part_offsets = cut.offsets + np.append(0, np.cumsum(is_marker))
        return pa.LargeListArray.from_arrays(part_offsets[offsets], tokens.take(order))

    def _ids_of_forms(self, forms: pa.Array) -> Array:
        """Return each word's id. An unknown word that is spelt like a marker is that marker."""
        ids = ids_of(self._tree, self._rules, forms)
        unknown = np.flatnonzero(ids == self._tree.header.unknown)
        marker = pc.index_in(forms.take(unknown), as_strings(MARKERS))
        ids[unknown] = np.asarray(marker.fill_null(self._tree.header.unknown))
        return ids

    def as_words(self, phrase: Phrase) -> Sequence[Word]:
        """Tokenise a phrase if it is text."""
        return self._cut([phrase]).flatten().to_pylist() if isinstance(phrase, str) else phrase

    def history(self, phrase: Phrase) -> Array:
        """Return one phrase's ids, after ``NOTHING``."""
        ids = self.word_ids(self.as_words(phrase))
        ids = _with_markers_exchanged(ids[::-1]) if self._is_backward else ids
        return np.concatenate([NO_HISTORY, ids])

    def word_ids(self, words: Sequence[Word]) -> Array:
        """Return the words' ids in the order given. They are cached, as queries come in loops."""
        if not all(isinstance(word, Word) for word in words):
            raise InputError(_NOT_A_WORD)
        if new := [word for word in words if word not in self._cache]:
            self._cache.update(zip(new, self._ids(new).tolist(), strict=True))
        return np.array([*map(self._cache.get, words)], np.uint32)

    def _ids(self, words: Sequence[Word]) -> Array:
        """Return the words' ids, and refuse anything that is not one word."""
        given = np.fromiter(words, object, len(words))
        ids = np.select([given == START, given == END], [START_ID, END_ID], NOTHING)
        try:
            forms = pa.array(given[ids == NOTHING].tolist(), pa.large_string())
        except (pa.ArrowException, UnicodeError):
            forms = pa.nulls(1)
        if forms.null_count or pc.any(pc.equal(pc.binary_length(forms), 0)).as_py():
            raise InputError(_NOT_A_WORD)
        ids[ids == NOTHING] = found = self._ids_of_forms(forms)
        unknown = forms.filter(found == self._tree.header.unknown)
        if len(spaced := unknown.filter(pc.match_substring(unknown, " "))):
            cause = f"`{spaced[0].as_py()}` is several words, or has spaces around it"
            raise InputError(cause, fix="cut it with the model's `tokenize`.")
        return ids.astype(np.uint32)


def _with_markers_exchanged(ids: Array) -> Array:
    """Exchange START and END, as a backward model starts from a text's end."""
    return np.where(ids < FIRST_WORD_ID, START_ID + END_ID - ids, ids)
