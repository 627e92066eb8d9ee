"""Scores one sentence at a time, for loops in which each call's overhead is most of the cost.

Text that is tokenised already goes straight to a kernel that finds its words. Of other text, the
ids of each chunk between white space are cached as bytes, so familiar chunks take only a join.
"""

from collections.abc import Callable
from unicodedata import normalize

import numpy as np

from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.lazy import Array
from ngramlab.lm.cells import NOTHING
from ngramlab.lm.token_ids import ids_of, tokenized
from ngramlab.lm.tree import Tree
from ngramlab.lm.word_index import WordIndex
from ngramlab.native.strings import as_strings

#: The cache is emptied when it has this many chunks, which take about 70 MB.
_MOST_CHUNKS = 500_000
_ID, _JOIN = np.dtype(np.uint32), bytearray().join
#: Room for one id at each end of a sentence.
_SPARE = bytes(_ID.itemsize)


class _ChunkIds(dict[bytes, bytes]):
    """The ids of chunks. A new one raises ``KeyError`` unless the tokeniser can cut it quickly."""

    def __init__(
        self,
        tree: Tree,
        rules: TextRules,
        cut: Callable[[str], list[str] | None] | None,
        find: Callable[[str], Array],
    ) -> None:
        self._tree, self._rules, self._cut, self._find = tree, rules, cut, find

    def __missing__(self, chunk: bytes) -> bytes:
        tokens = self._cut(normalize("NFC", chunk.decode())) if self._cut else None
        if tokens is None or len(self) >= _MOST_CHUNKS:
            raise KeyError(chunk)
        self[chunk] = ids = self._find("\n".join(tokens))[1:-1].tobytes()
        return ids

    def of_all(self, chunks: list[bytes]) -> list[bytes]:
        """Return the chunks' ids, tokenising all new ones at once as a corpus would be."""
        found = {chunk: self.get(chunk) for chunk in chunks}
        new = [chunk for chunk, ids in found.items() if ids is None]
        cut = self._rules.tokenize(as_strings([chunk.decode() for chunk in new]))
        ids = ids_of(self._tree, self._rules, self._rules.units(cut.tokens))
        per_chunk = np.split(ids, cut.offsets[1:])[:-1]
        learnt = {chunk: own.tobytes() for chunk, own in zip(new, per_chunk, strict=True)}
        if len(self) >= _MOST_CHUNKS:
            self.clear()
        self.update(learnt)
        return [learnt.get(chunk) or found[chunk] or b"" for chunk in chunks]


class SentenceScorer:
    """Turns a sentence into the ids that a model reads, and sums their bits with ``bits``."""

    def __init__(self, tree: Tree, rules: TextRules) -> None:
        self._tree, self._rules = tree, rules
        self._is_backward = tree.header.direction == "backward"
        self._needs_documents = rules.active_tokenizer.needs_documents
        self._lower = rules.language.lower if rules.lowercase else str
        # The quick cutter neither lemmatises nor, unless it is the language's own, respells.
        may_cut_chunks = rules.unit == "form" and (rules.as_typed or not rules.tokenizer)
        cut = rules.active_tokenizer.chunk_cutter() if may_cut_chunks else None
        self._is_tokenized = cut is rules.active_tokenizer.whole_chunk
        self._index = WordIndex(tree.vocabulary, tree.header.unknown)
        self._chunks = _ChunkIds(tree, rules, cut, lambda text: self._index.find(self._lower(text)))
        self.bits = tree.sequence_scorer()

    def of_text(self, text: str, bos: bool, eos: bool) -> Array:
        """Return the ids of a text, cut as a corpus's document is. See ``_framed``."""
        if self._needs_documents:
            tokens = tokenized(self._rules, as_strings([text])).tokens
            return self.of_ids(ids_of(self._tree, self._rules, tokens), bos, eos)
        # Only a line break or a sentence marker makes a chunk depend on its neighbours.
        if "\n" in text.rstrip() or (">" in text and "s>" in text.lower()):
            text = self._rules.prepare_strings(as_strings([text]))[0].as_py()
        if self._is_tokenized:
            return self._framed(self._index.find(self._lower(normalize("NFC", text))), bos, eos)
        chunks = text.encode().split()
        try:
            stream = _JOIN([_SPARE, *map(self._chunks.__getitem__, chunks), _SPARE])
        except KeyError:
            stream = _JOIN([_SPARE, *self._chunks.of_all(chunks), _SPARE])
        return self._framed(np.frombuffer(stream, _ID), bos, eos)

    def of_ids(self, ids: Array, bos: bool, eos: bool) -> Array:
        return self._framed(np.frombuffer(_JOIN([_SPARE, ids.tobytes(), _SPARE]), _ID), bos, eos)

    def _framed(self, ids: Array, bos: bool, eos: bool) -> Array:
        """Put markers into the spare first and last place, and the ids in the order of prediction.

        The first is only context.
        """
        if self._is_backward:
            ids, bos, eos = ids[::-1].copy(), eos, bos
        ids[0], ids[-1] = START_ID if bos else NOTHING, END_ID
        return ids if eos else ids[:-1]
