"""Finds out how a model's corpus began its sentences, and where those of an item begin.

In a corpus of running text, a sentence follows a full stop. In a corpus with a sentence on each
line, it follows START, and no word ever follows a full stop. Stimuli are scored to match.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.corpus.text_rules import TextRules, Tokenized
from ngramlab.errors import InputError
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.lm.cells import NOTHING
from ngramlab.lm.token_ids import Sequences, split_texts, tokenized, written_tokens
from ngramlab.lm.tree import Tree
from ngramlab.native.strings import as_strings
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.suggestions import line_readers, plain_text_readers

#: Latin, Chinese, Devanagari, Urdu, Armenian and Ethiopic.
_FULL_STOPS = (".", "。", "।", "۔", "։", "።")
#: Quotation marks of either direction may close, as German's do. French puts a space before them.
_CLOSING = r"""(?:[\p{Pe}\p{Pf}\p{Pi}"'_*]|[\x{a0}\x{202f}]»)*"""
_FINAL = rf"[{''.join(_FULL_STOPS)}!?…؟！？]+{_CLOSING}"
#: The space after a final sign. Chinese and Japanese have none.
_SENTENCE_GAP = rf"{_FINAL}[\s\p{{Zs}}]+|[。！？]+[\p{{Pe}}\p{{Pf}}]*"
#: What no sentence begins with, though a table may give it a row of its own after a final sign.
_TRAILING = r"^(?:[.!?,;:…\p{Pe}”]|[»’]\s*$)"
#: Documents that have more tokens than this on average are not single sentences.
_LONGEST_MEAN_SENTENCE = 200
#: Tokens that may stand between a sentence's full stop and END.
_CLOSERS = tuple(".\"')]”“’»«")
#: How likely the sentence's end must be after a stop that is a token, and after a word that has
#: kept its stop. The second is lower, as smoothing takes much from a rare word's own evidence.
_LIKELY_AFTER_STOP, _LIKELY_AFTER_WORD = 0.5, 0.2


class SentenceStart(NamedTuple):
    """How sentences began in a model's corpus."""

    #: The ids in front of a sentence's first word.
    context: list[int]
    #: Whether each sentence was a document of its own.
    is_document: bool


def sentence_start(tree: Tree) -> SentenceStart:
    """Find how a model's sentences begin: after its usual full stop, or else after START."""
    stop = _usual_stop(tree)
    if not tree.known[stop]:
        return SentenceStart([START_ID], bool(tree.alone[END_ID] > 1 / _LONGEST_MEAN_SENTENCE))
    [ending], _ = tree.look_up(np.array([NOTHING, stop, END_ID], np.uint32), np.array([2]))
    if ending < 0.5:
        return SentenceStart([NOTHING, stop], is_document=False)
    return SentenceStart([START_ID], is_document=True)


def sentence_end(reversed_tree: Tree) -> SentenceStart:
    """Find how the sentences of a backward model begin, which is with their ends."""
    tree, stop = reversed_tree, _usual_stop(reversed_tree)
    if not tree.known[stop]:
        return sentence_start(tree)
    # Read backward, a sentence's stop comes first: after START, if it is a document of its own.
    [first], _ = tree.look_up(np.array([START_ID, stop], np.uint32), np.array([1]))
    is_document = bool(first * tree.alone[END_ID] >= 0.5 * tree.alone[stop])
    return SentenceStart([START_ID if is_document else NOTHING, stop], is_document)


def _usual_stop(tree: Tree) -> int:
    """Return the id of the model's commonest full stop, or of the unknown word if it has none."""
    stops = tree.vocabulary.find(as_strings(_FULL_STOPS), tree.header.unknown)
    return int(stops[np.where(tree.known[stops], tree.alone[stops], 0).argmax()])


def ends_in_final_sign(texts: pa.Array) -> Bools:
    """Tell which texts end as a sentence does, perhaps before closing brackets or quotes."""
    return np.asarray(pc.match_substring_regex(texts, rf"{_FINAL}\s*$"))


def refuse_running_text(tree: Tree, corpus: Corpus) -> None:
    """Refuse to score long documents with a model of sentences, which would never start afresh."""
    mean_length = sum(map(len, corpus.streams)) // (corpus.documents or 1)
    begin = sentence_end if tree.header.direction == "backward" else sentence_start
    if mean_length > _LONGEST_MEAN_SENTENCE and begin(tree).is_document:
        raise InputError(
            "the model's documents were single sentences, but this text was read as documents "
            f"of {mean_length:,} tokens on average",
            fix=f"give the --reader that training had, such as {line_readers()} for a sentence on "
            "each line. To score the documents whole, name their reader, such as "
            f"{plain_text_readers()}.",
        )


def keeps_full_stops(rules: TextRules) -> bool:
    """Tell whether the tokeniser leaves a full stop on any word, and not only on abbreviations."""
    return bool(tokenized(rules, as_strings(["window."])).tokens.to_pylist() == ["window."])


class Clauses(NamedTuple):
    """Regions, split after every sign that may end a sentence, and cut into tokens."""

    texts: pa.Array
    #: For each clause, the number of its item.
    item: Array
    #: The tokens of each clause.
    cut: Tokenized
    #: The tokens of region i are ``cut.tokens[region_offsets[i] : region_offsets[i + 1]]``.
    region_offsets: Array

    @classmethod
    def of(cls, regions: pa.Array, item_offsets: Array, rules: TextRules) -> "Clauses":
        """Split regions, of which item i has those from ``item_offsets[i]`` to the next item's."""
        texts, offsets = split_texts(regions, after=_SENTENCE_GAP)
        cut, lengths = tokenized(rules, texts), np.diff(offsets[item_offsets])
        return cls(texts, np.repeat(np.arange(len(lengths)), lengths), cut, cut.offsets[offsets])


def later_sentences(
    tree: Tree, rules: TextRules, clauses: Clauses, ids: Array, *, backward: bool = False
) -> Array:
    """Return the index of the first token of each sentence that does not begin its item."""
    filled = np.flatnonzero(np.diff(clauses.cut.offsets))
    texts, item = clauses.texts.take(filled), clauses.item[filled]
    starts, stops = clauses.cut.offsets[filled], clauses.cut.offsets[filled + 1]
    starts_item = np.diff(item, prepend=-1) != 0

    def matching(pattern: str) -> Bools:
        return np.asarray(pc.match_substring_regex(texts, pattern))

    ends = np.array(ends_in_final_sign(texts))
    doubtful = np.flatnonzero(matching(r"[\pL\pM\pN]\.\s*$"))
    last = stops[doubtful] - 1
    tokens = clauses.cut.tokens
    if backward:  # Such a model cannot tell what follows a word, so only the tokeniser is asked.
        ends[doubtful] = np.asarray(pc.equal(tokens.take(last), ".")) | keeps_full_stops(rules)
    else:
        ends[doubtful] = _ends_sentence(tree, rules, tokens, ids, starts[starts_item], last)

    # A closing bracket on a row of its own ends the sentence in place of the sign before it.
    trails = matching(_TRAILING)
    ends |= np.roll(ends, 1) & trails & matching(r"^[^\pL\pN,;:]*$")
    # In an item with capitals, a small letter goes on with the sentence: "Stop!" he said.
    has_capitals = matching(r"^[^\pL\pN]*\p{Lu}")[starts_item][np.cumsum(starts_item) - 1]
    goes_on = trails | (has_capitals & matching(r"^[^\pL\pN]*\p{Ll}"))
    return np.asarray(starts[np.roll(ends, 1) & ~goes_on & ~starts_item])


def sentences_of_long_texts(tree: Tree, rules: TextRules, passages: Passages, ids: Array) -> Array:
    """Return the tokens at which a model of single sentences must start afresh in running text."""
    lengths = np.diff(passages.offsets)
    is_long = lengths > _LONGEST_MEAN_SENTENCE
    if not (is_long.any() and sentence_start(tree).is_document):
        return np.zeros(0, np.int64)
    tokens, each = written_tokens(passages), np.arange(len(ids) + 1)
    text = np.repeat(np.arange(len(lengths)), lengths)
    later = later_sentences(tree, rules, Clauses(tokens, text, Tokenized(each, tokens), each), ids)
    return np.asarray(later[is_long[text[later]]])


def _ends_sentence(
    tree: Tree, rules: TextRules, tokens: pa.Array, ids: Array, item_starts: Array, at: Array
) -> Bools:
    """Tell whether the full stop of each of ``tokens[at]`` ends a sentence or an abbreviation.

    The model is asked, as its corpus shows whether sentences ended there. Of a token that it does
    not know, the tokeniser is asked: one that cuts stops off leaves them only on abbreviations.
    """
    is_stop = np.asarray(pc.equal(tokens.take(at), "."))
    stream, places = Sequences.of(ids, item_starts, [START_ID])
    # Lookups stop at START, so these contexts never reach into the item before.
    contexts = stream[np.maximum(places[at, np.newaxis] + np.arange(1 - tree.header.order, 1), 0)]
    closers = tree.vocabulary.find(as_strings(_CLOSERS), tree.header.unknown)
    ending = sum(
        _probability(tree, id_, contexts) for id_ in [END_ID, *closers[tree.known[closers]]]
    )
    is_unlikely = ending < np.where(is_stop, _LIKELY_AFTER_STOP, _LIKELY_AFTER_WORD)
    return np.where(tree.known[ids[at]], ~is_unlikely, is_stop | keeps_full_stops(rules))


def _probability(tree: Tree, word: int, contexts: Array) -> Floats:
    """Return the probability of one word after each row of ``contexts``."""
    ngrams = np.column_stack([contexts, np.full(len(contexts), word, np.uint32)])
    return tree.ngram_probabilities(ngrams)
