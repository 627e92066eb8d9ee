"""An n-gram model's values for the regions of stimuli: surprisal, frequency and unknown words."""

import warnings
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.markers import START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import InputError
from ngramlab.lazy import Array, Floats
from ngramlab.lm.sentences import (
    Clauses,
    ends_in_final_sign,
    keeps_full_stops,
    later_sentences,
    sentence_end,
    sentence_start,
)
from ngramlab.lm.token_ids import Sequences, ids_of, tokenized
from ngramlab.lm.tree import Tree, surprisal
from ngramlab.native.strings import as_strings
from ngramlab.stimuli.bare_words import BareWords
from ngramlab.stimuli.regions import Regions

#: Whether an item's first word is scored as the start of a sentence, or of a document.
Start = Literal["sentence", "document"]
#: What word processors and keyboards put for an apostrophe, between letters.
_APOSTROPHE = r"(?P<before>[\pL\pM])(?P<mark>[’‘ʼ´`′])(?P<after>\pL)"
_NO_FREQUENCIES = (
    "`unigram_bits` and `frequency_bits` are empty. This model comes from ARPA, which holds only "
    "the unigrams that longer contexts back off to, and under smoothers such as Kneser-Ney those "
    "are not frequencies. Train a model file, or a model of order 1, to get them."
)


class _Tokens(NamedTuple):
    """The tokens of some regions. Those of region i are ``offsets[i]`` to ``offsets[i + 1]``."""

    offsets: Array
    tokens: pa.Array
    ids: Array
    #: Each token in its context.
    queries: Sequences


def region_bits(
    tree: Tree, rules: TextRules, texts: pa.Array, item_offsets: Array, *, backward: bool
) -> Floats:
    """Return the surprisal of each region as ``score_regions`` does, but 0 if it has no tokens.

    With ``backward``, the tree is that of a reversed corpus, and the items are read from the end.
    """
    _check_apostrophes(tree, rules, texts, lambda _, cause, fix: InputError(cause, fix=fix))
    found = _in_context(tree, rules, texts, item_offsets, "sentence", backward=backward)
    bits = surprisal(tree.look_up(*found.queries)[0])
    return np.asarray(_per_text(np.add, bits, found.offsets).fill_null(0))


def _in_context(
    tree: Tree, rules: TextRules, texts: pa.Array, items: Array, start: Start, *, backward: bool
) -> _Tokens:
    """Cut regions into tokens, and give each the context of its sentence or item."""
    clauses = Clauses.of(texts, items, rules)
    offsets, tokens = clauses.region_offsets, clauses.cut.tokens
    ids = ids_of(tree, rules, tokens)
    sentence = sentence_end(tree) if backward else sentence_start(tree)
    starts = offsets[items[:-1]]
    if sentence.is_document:
        later = later_sentences(tree, rules, clauses, ids, backward=backward)
        starts = np.union1d(starts, later)
    if not backward:
        context = sentence.context if start == "sentence" else [START_ID]
        return _Tokens(offsets, tokens, ids, Sequences.of(ids, starts, context))

    # A sentence that lacks its full stop, as in a transcript, is read as if it had one.
    edges = np.union1d(starts, [len(ids)])
    as_written = pa.LargeListArray.from_arrays(edges, tokens)
    has_sign = ends_in_final_sign(pc.binary_join(as_written, as_strings([""])[0]))
    boundary, *stop = sentence.context if start == "sentence" else [START_ID]
    reversed_starts = (len(ids) - edges[1:])[::-1]
    stream, at = Sequences.of(ids[::-1], reversed_starts, [boundary, *stop])
    if stop:
        stream[at[reversed_starts[has_sign[::-1]]] - 1] = boundary
    return _Tokens(offsets, tokens, ids, Sequences(stream, at[::-1].copy()))


def score_regions(
    tree: Tree, rules: TextRules, regions: Regions, start: Start, *, entropy: bool = False
) -> dict[str, pa.Array]:
    """Return columns with a value for each region. A region without tokens has nulls."""
    _check_apostrophes(tree, rules, regions.texts, regions.error)
    backward = tree.header.direction == "backward"
    offsets, tokens, ids, queries = _in_context(
        tree, rules, regions.texts, regions.item_offsets, start, backward=backward
    )
    probability, matched = tree.look_up(*queries)
    _warn_of_unknown(tokens, tree.known[ids])
    if undefined := int(np.isnan(probability).sum()):
        cause = "follow a context that this unsmoothed model never saw, and have no surprisal"
        warnings.warn(f"{undefined:,} of the words {cause}.", stacklevel=1)

    bare = BareWords.of(regions.texts)
    if tree.has_frequencies:
        unigram_bits = _per_text(np.add, surprisal(tree.alone[ids]), offsets)
        frequency_bits = bare_word_bits(tree, rules, bare)
    else:
        warnings.warn(_NO_FREQUENCIES, stacklevel=1)
        unigram_bits = frequency_bits = pa.nulls(len(regions), pa.float64())
    columns = {
        "surprisal": _per_text(np.add, surprisal(probability), offsets),
        "unigram_bits": unigram_bits,
        "matched_order": _per_text(np.minimum, matched, offsets),
        "unknown": _per_text(np.logical_or, ~tree.known[ids], offsets),
        "tokens": pa.array(np.diff(offsets)),
        "length": bare.lengths(),
        "frequency_bits": frequency_bits,
    }
    if entropy:  # Before the token that the model reads first.
        is_filled, values = np.diff(offsets) > 0, np.zeros(len(regions))
        first = offsets[1:] - 1 if backward else offsets[:-1]
        values[is_filled] = tree.entropies(queries.ids, queries.at[first[is_filled]])
        columns["entropy"] = pa.array(values, mask=~is_filled)
    return columns


def _per_text(combine: np.ufunc, values: Array, offsets: Array) -> pa.Array:
    """Combine the values of each text's tokens. A text without tokens gets null."""
    is_filled = np.diff(offsets) > 0
    combined = np.zeros(len(is_filled), values.dtype)
    combined[is_filled] = combine.reduceat(values, offsets[:-1][is_filled])
    return pa.array(combined, mask=~is_filled)


def bare_word_bits(tree: Tree, rules: TextRules, bare: BareWords) -> pa.Array:
    """Return for each region the bits of its bare words without context; null if it has none."""
    cut = tokenized(rules, bare.words)
    token_bits = surprisal(tree.alone[ids_of(tree, rules, cut.tokens)])
    bits: Floats = np.array(_per_text(np.add, token_bits, cut.offsets).fill_null(0))
    if not keeps_full_stops(rules):
        # The corpus has `Mr.` as one token, and may never have `Mr`.
        stopped = np.flatnonzero(bare.before_stop)
        with_stop = pc.binary_join_element_wise(bare.words.take(stopped), *as_strings([".", ""]))
        ids = ids_of(tree, rules, with_stop)
        abbreviation_bits = np.where(tree.known[ids], surprisal(tree.alone[ids]), np.inf)
        bits[stopped] = np.minimum(bits[stopped], abbreviation_bits)
    return pa.array(bare.summed(bits), mask=bare.summed(np.diff(cut.offsets)) == 0)


def _check_apostrophes(
    tree: Tree, rules: TextRules, texts: pa.Array, error: Callable[[int, str, str], InputError]
) -> None:
    """Check for words that a typographic apostrophe cuts apart, where a plain one would not.

    It is an error if the model does not know that apostrophe, and otherwise a warning.
    """
    suspect = np.flatnonzero(pc.match_substring_regex(texts, _APOSTROPHE).fill_null(False))
    if not len(suspect):
        return
    typed = texts.take(suspect)
    plain = pc.replace_substring_regex(typed, _APOSTROPHE, r"\1'\3")
    cut, whole = tokenized(rules, typed), tokenized(rules, plain)
    split = suspect[np.diff(cut.offsets) > np.diff(whole.offsets)]
    if not len(split):
        return
    marks = pc.extract_regex(texts.take(split), _APOSTROPHE).field("mark")
    unseen = split[~tree.known[ids_of(tree, rules, marks)]]
    region = int((unseen if len(unseen) else split)[0])
    fix = "type the plain apostrophe ' instead"
    fix += "." if len(unseen) else ", unless the corpus spells these words as you do."
    problem = error(
        region,
        f"the model's tokeniser cuts `{texts[region].as_py()}` at its typographic apostrophe, "
        f"which adds tokens and bits (regions with this: {len(split):,})",
        fix,
    )
    if len(unseen):
        raise problem
    warnings.warn(str(problem), stacklevel=1)


def _warn_of_unknown(tokens: pa.Array, known: Array) -> None:
    if len(unknown := tokens.filter(pa.array(~known))):
        distinct = unknown.unique()
        first = ", ".join(f"`{word}`" for word in distinct[:5].to_pylist())
        warnings.warn(
            f"The model does not know {len(unknown):,} of the {len(tokens):,} tokens: {first}"
            f"{' and more' if len(distinct) > 5 else ''}. The column `unknown` marks their rows.",
            stacklevel=1,
        )
