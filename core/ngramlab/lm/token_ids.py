"""Turns short texts in memory into a model's ids, cutting them as a corpus would be cut."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.chunking import windows_of_chunks
from ngramlab.corpus.text_rules import TextRules, Tokenized
from ngramlab.lazy import Array
from ngramlab.lm.tree import Tree
from ngramlab.native.interning import Interner
from ngramlab.native.slices import strings_from_slices
from ngramlab.native.strings import as_strings, buffers
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.reader import Texts

#: Marks the places at which a text is to be split. It is ASCII's unit separator.
_CUT = "\x1f"


def tokenized(rules: TextRules, texts: pa.Array) -> Tokenized:
    """Cut each text into tokens. Unlike a corpus's documents, empty texts keep their places."""
    texts = rules.prepare_strings(texts)
    if rules.active_tokenizer.needs_documents:
        cut = rules.tokenize(texts.fill_null(""))
        return Tokenized(cut.offsets, rules.units(cut.tokens))
    distinct, chunks, ends, count = Interner(), [np.empty(0, np.uint32)], [np.zeros(1, int)], 0
    for data, bounds, some_ends in windows_of_chunks(Texts.of(texts)):
        chunks.append(distinct.number_slices(data, bounds, step=2))
        ends.append(some_ends + count)
        count += len(chunks[-1])
    cut = rules.tokenize(distinct.strings())
    units = rules.units(cut.tokens)
    lists = pa.LargeListArray.from_arrays(cut.offsets, units).take(np.concatenate(chunks))
    return Tokenized(np.asarray(lists.offsets)[np.concatenate(ends)], lists.flatten())


def split_texts(
    texts: pa.Array, *, after: str, before: str | None = None
) -> tuple[pa.Array, Array]:
    """Split texts after and before the matches of two patterns, keeping all their characters.

    Return all the parts, and the offset of each text's first part among them.

    >>> parts, offsets = split_texts(pa.array(["a-b", "c"]), after="-")
    >>> parts.to_pylist(), offsets.tolist()
    (['a-', 'b', 'c'], [0, 2, 3])
    """
    marked = pc.replace_substring_regex(texts.fill_null(""), after, rf"\0{_CUT}")
    if before:
        marked = pc.replace_substring_regex(marked, before, rf"{_CUT}\0")
    lists = pc.split_pattern(marked, _CUT)
    return lists.flatten(), np.asarray(lists.offsets, np.int64)


def written_tokens(passages: Passages) -> pa.Array:
    """Return each token as its text has it, with its capitals."""
    offsets, data = buffers(as_strings(passages.texts))
    # In UTF-8, every byte but 10xxxxxx begins a character.
    byte_of_character = np.append(np.flatnonzero(data[: offsets[-1]] >> 6 != 0b10), offsets[-1])
    text_starts = np.searchsorted(byte_of_character, offsets[:-1])
    before = np.repeat(text_starts, np.diff(passages.offsets))
    starts, stops = (byte_of_character[before + at] for at in (passages.starts, passages.stops))
    return strings_from_slices(data, starts, stops)


def ids_of(tree: Tree, rules: TextRules, tokens: pa.Array) -> Array:
    """Return each token's id, or the unknown word's."""
    coded = pc.dictionary_encode(tokens)
    ids = tree.vocabulary.find(rules.normalize(coded.dictionary), tree.header.unknown)
    return np.asarray(ids[np.asarray(coded.indices)])


class Sequences(NamedTuple):
    """Several sequences of ids in one array, as ``Tree.look_up`` takes them.

    Each sequence comes after a few ids, such as START, that give its first word a context.
    """

    ids: Array
    #: The indices in ``ids`` of the sequences' own words.
    at: Array

    @classmethod
    def of(cls, ids: Array, starts: Array, context: list[int]) -> "Sequences":
        """Put the ``context`` in front of each of the indices ``starts``."""
        places = np.repeat(starts, len(context))
        stream = np.insert(ids, places, np.tile(np.array(context, np.uint32), len(starts)))
        return cls(stream, np.flatnonzero(np.insert(np.ones(len(ids), bool), places, False)))
