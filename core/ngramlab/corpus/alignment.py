"""Finds where in a text each of its tokens is written.

Tokenisers return strings and no positions, and the strings may be respelt. So the tokens of each
distinct chunk are searched for in that chunk, from left to right, by a tolerant comparison.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.chunking import windows_of_chunks
from ngramlab.corpus.text_rules import TextRules
from ngramlab.lazy import Array
from ngramlab.native.compiling import kernel
from ngramlab.native.interning import Interner
from ngramlab.native.strings import as_strings, buffers, taken
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.reader import Texts

_APOSTROPHES_AND_QUOTES = "'\"`\u02b9\u02bb\u02bc\u2032\u201a\u201e"
#: The characters that stand for all of a Unicode category: dashes, quotes and accents.
_STANDS_FOR = {"Pd": "-", "Pi": "'", "Pf": "'", "Mn": "\u0301"}
_SPACE = -ord(" ")
#: A token is looked for within so many characters, lest a rewritten one be found in a later word.
_SEARCHED = 200


def passages_of(texts: Sequence[str | None] | pa.Array, rules: TextRules) -> Passages:
    """Cut strings into tokens as a corpus with these rules is cut. ``None`` is an empty one."""
    return align(rules.prepare_strings(as_strings(texts)), rules)


def align(texts: pa.Array, rules: TextRules) -> Passages:
    """Tokenise texts that ``rules.prepare`` has seen, and find each token's characters."""
    if rules.active_tokenizer.needs_documents:
        chunks, chunk_ids = texts, np.arange(len(texts))
        chunk_starts, chunk_offsets = np.zeros(len(texts), np.int64), np.arange(len(texts) + 1)
    else:
        chunks, chunk_ids, chunk_starts, chunk_offsets = _chunks(texts)
    cut = rules.tokenize(chunks)
    starts, stops = _spans(chunks, cut.tokens, cut.offsets)
    # From the tokens of the distinct chunks to those of the running text.
    lengths = np.diff(cut.offsets)[chunk_ids]
    before = np.append(0, np.cumsum(lengths))
    token = np.arange(before[-1]) + np.repeat(cut.offsets[chunk_ids] - before[:-1], lengths)
    shift = np.repeat(chunk_starts, lengths)
    forms, offsets = taken(rules.normalize(rules.units(cut.tokens)), token), before[chunk_offsets]
    return Passages(texts, offsets, forms, starts[token] + shift, stops[token] + shift)


def with_lemmas(written: pa.Array, lemmas: pa.Array) -> pa.Array:
    """Pair tokens with their lemmas for ``join_tokens``, by a line feed, which no token holds."""
    return pc.binary_join_element_wise(written, lemmas, as_strings(["\n"])[0])


def join_tokens(documents: pa.Array, rules: TextRules) -> Passages:
    """Make texts of lists of tokens, with each token's form as these rules count it."""
    if rules.unit == "lemma":
        written = pc.replace_substring_regex(documents.values, r"\n.*", "")
        counted = pc.replace_substring_regex(documents.flatten(), r".*\n", "")
        documents = type(documents).from_arrays(documents.offsets, written)
    else:
        counted = documents.flatten()
    joined, distinct = Passages.of_tokens(documents), Interner()
    ids = distinct.number(counted)
    return replace(joined, forms=taken(rules.normalize(distinct.strings()), ids))


def _chunks(texts: pa.Array) -> tuple[pa.Array, Array, Array, Array]:
    """Cut texts into chunks.

    Return the distinct chunks; for each chunk in turn, its index among those and its first
    character within its text; and the offsets of each text's chunks.
    """
    batch, distinct, total = Texts.of(texts), Interner(), 0
    ids, starts, offsets = [np.empty(0, np.uint32)], [np.empty(0, np.int64)], [np.zeros(1, int)]
    for data, bounds, ends in windows_of_chunks(batch):
        ids.append(distinct.number_slices(data, bounds, step=2))
        starts.append(bounds[::2].copy())
        offsets.append(ends + total)
        total += len(ids[-1])
    # In UTF-8, every byte but those of the form 10xxxxxx begins a character.
    continuing = np.flatnonzero(np.frombuffer(batch.data, np.uint8) >> 6 == 2)
    in_text, in_chunk = (
        at - np.searchsorted(continuing, at)
        for at in (np.append(0, batch.ends)[:-1], np.concatenate(starts))
    )
    all_offsets = np.concatenate(offsets)
    in_chunk -= np.repeat(in_text, np.diff(all_offsets))
    return distinct.strings(), np.concatenate(ids), in_chunk, all_offsets


def _keys(character: str) -> list[int]:
    """Return the numbers by which a character is compared: negative ones for all but letters
    and digits. Case, ligatures, and the shapes of quotes, dashes and accents make no difference.
    """
    keys = []
    for part in unicodedata.normalize("NFKD", character.casefold()):
        if part in _APOSTROPHES_AND_QUOTES:
            keys.append(-ord("'"))
        elif part.isalnum():
            keys.append(ord(part))
        elif part.isspace():
            keys.append(_SPACE)
        else:
            keys.append(-ord(_STANDS_FOR.get(unicodedata.category(part), part)))
    return keys


class _Comparable(NamedTuple):
    """Strings as one array of ``keys``, of which string i has ``offsets[i] : offsets[i + 1]``."""

    keys: Array
    offsets: Array
    #: For each key, the index within its string of the character that it came from.
    character: Array

    @classmethod
    def of(cls, strings: pa.Array) -> "_Comparable":
        edges, data = buffers(strings)
        text = str(data[edges[0] : edges[-1]].data, "utf-8")
        points = pc.dictionary_encode(pa.array(np.frombuffer(text.encode("utf-32-le"), "<u4")))
        table = [_keys(chr(point)) for point in points.dictionary.to_pylist()]
        keys = pa.array(table, pa.large_list(pa.int32())).take(points.indices)
        lengths = np.asarray(pc.utf8_length(strings))
        first = np.append(0, np.cumsum(lengths))
        within = np.arange(len(text)) - np.repeat(first[:-1], lengths)
        before = np.asarray(keys.offsets)
        return cls(np.array(keys.flatten()), before[first], np.repeat(within, np.diff(before)))


def _spans(chunks: pa.Array, tokens: pa.Array, offsets: Array) -> tuple[Array, Array]:
    """Return the first character of each token within its chunk, and the one after its last."""
    starts, stops = np.zeros((2, len(tokens)), np.int64)
    if len(tokens):
        text, wanted = _Comparable.of(as_strings(chunks)), _Comparable.of(tokens)
        _locate(text.keys, text.offsets, wanted.keys, wanted.offsets, offsets, starts, stops)
        starts, stops = text.character[starts], text.character[stops - 1] + 1
    return starts, stops


@kernel
def _locate(
    text: Array,
    chunk_edges: Array,
    tokens: Array,
    token_edges: Array,
    offsets: Array,
    starts: Array,
    stops: Array,
) -> None:
    """Write where in ``text`` each token starts and stops. Chunk i has the tokens from
    ``offsets[i]`` to ``offsets[i + 1]``.

    Tokens that are not found, such as one that stands for any number, get all that lies between
    the tokens around them.
    """
    for chunk in range(len(offsets) - 1):
        position, end, unplaced = chunk_edges[chunk], chunk_edges[chunk + 1], offsets[chunk]
        for i in range(offsets[chunk], offsets[chunk + 1] + 1):
            start = stop = end
            if i < offsets[chunk + 1]:
                token = tokens[token_edges[i] : token_edges[i + 1]]
                last = min(position + _SEARCHED * (1 + i - unplaced), end)
                start, stop = _find(text, position, last, end, token)
                if start < 0:
                    continue
                starts[i], stops[i] = start, stop
            while position < start - 1 and text[position] == _SPACE:
                position += 1
            while start > position + 1 and text[start - 1] == _SPACE:
                start -= 1
            # If nothing lies between, they share a character with a neighbour.
            first = max(min(position, start - 1), chunk_edges[chunk])
            starts[unplaced:i], stops[unplaced:i] = first, max(start, first + 1)
            position, unplaced = stop, i + 1


@kernel
def _find(text: Array, first: int, last: int, end: int, token: Array) -> tuple[int, int]:
    """Return the start and stop of a token's first occurrence that starts from ``first`` to
    ``last``, or -1 twice. Within it, the text may have extra characters other than letters and
    digits, such as a soft hyphen.
    """
    for start in range(first, last):
        at, matched = start, 0
        while at < end and matched < len(token):
            if text[at] == token[matched]:
                matched += 1
            elif text[at] > 0 or matched == 0:
                break
            at += 1
        if matched == len(token):
            return start, at
    return -1, -1
