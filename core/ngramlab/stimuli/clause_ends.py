"""Finds the regions whose punctuation ends a clause or a sentence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from ngramlab.lazy import Bools, Floats
from ngramlab.native.strings import as_strings
from ngramlab.plugin.language import Language
from ngramlab.stimuli.bare_words import INVISIBLE
from ngramlab.stimuli.regions import Regions

#: A text's last word, and all that follows its last letter or digit.
_ENDING = r"(?P<word>[^\s\pZ]*[\pL\pM\pN])?(?P<tail>[^\pL\pM\pN]*)$"
#: Unicode's terminal punctuation is . , ; : ! ? and their like in every script. To it come the
#: ellipsis, the Greek raised dot, dashes, and hyphens typed for a dash: doubled, or after a space.
_CLAUSE_MARK = regex.compile(r"[\p{Terminal_Punctuation}…·–—―]|--|\s-")
#: A word that no language takes for an abbreviation.
_ORDINARY_WORD = "window"


def ends_clause(regions: Regions, language: Language) -> Floats:
    """Return 1 for each region that ends in a clause mark, otherwise 0, and NaN if it is empty.

    Quotation marks and brackets may follow the mark, but are none themselves. Nor is a dot that
    the language's tokeniser leaves on its word, as in ``Mr.``, unless the item ends there.
    """
    coded = pc.dictionary_encode(as_strings(regions.texts).fill_null(""))
    texts, text = pc.replace_substring_regex(coded.dictionary, INVISIBLE, ""), coded.indices
    # The space lets a hyphen that is a region of its own count as a dash.
    spaced = pc.binary_join_element_wise(*as_strings([""]), texts, *as_strings([" "]))
    endings = pc.extract_regex(spaced, _ENDING)
    words, tails = endings.field("word"), endings.field("tail")

    has_mark = _has_mark(tails)
    has_other_mark = _has_mark(pc.replace_substring_regex(tails, r"^\.", ""))
    only_dot = np.flatnonzero(has_mark & ~has_other_mark)
    is_abbreviation = np.zeros(len(texts), np.bool_)
    is_abbreviation[only_dot] = _are_abbreviations(words.take(only_dot), language)

    is_filled = np.asarray(regions.texts.is_valid())
    filled = np.flatnonzero(is_filled)
    ends_item = np.zeros(len(regions), np.bool_)
    ends_item[filled] = np.diff(regions.item[filled], append=-1) != 0
    return np.where(is_filled, has_mark[text] & (ends_item | ~is_abbreviation[text]), np.nan)


def _has_mark(tails: pa.Array) -> Bools:
    # Arrow's patterns lack the Unicode property, and a table has only a few different tails.
    coded = pc.dictionary_encode(tails)
    found = [bool(_CLAUSE_MARK.search(tail)) for tail in coded.dictionary.to_pylist()]
    return np.take(np.array(found, np.bool_), np.asarray(coded.indices))


def _are_abbreviations(words: pa.Array, language: Language) -> Bools:
    """Tell which words keep a dot after them. If the tokeniser cuts off no dot, it cannot tell."""
    words = pa.concat_arrays([as_strings([_ORDINARY_WORD]), words])
    chunks = pc.binary_join_element_wise(words, *as_strings([".", ""]))
    with language.blamed():
        tokens = language.tokenize(language.normalize(chunks, lowercase=False))
    has_dot = np.asarray(pc.match_substring_regex(tokens.flatten(), r"[\pL\pM\pN]\.$"))
    lengths = np.asarray(pc.list_value_length(tokens))
    keeps_dot = (lengths > 0) & np.append(False, has_dot)[np.cumsum(lengths)]
    return np.asarray(keeps_dot[1:] & ~keeps_dot[0])
