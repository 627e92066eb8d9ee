"""Scores the regions of a table's items with any language model."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.lazy import Array, Floats
from ngramlab.native.strings import as_strings
from ngramlab.plugin.corpus_data import Passages, split_at_spaces
from ngramlab.plugin.predictor import CorpusView, LanguageModel
from ngramlab.runtime.allocator import reuse_freed_memory
from ngramlab.stimuli.bare_words import INVISIBLE


def region_surprisals(
    model: LanguageModel, texts: pa.Array, item_offsets: Array, corpus: CorpusView
) -> Floats:
    """Return the summed bits of each region's words, in the context of its item.

    Item i has the regions ``texts[item_offsets[i] : item_offsets[i + 1]]``. A region gets NaN if it
    is empty, or if the model leaves one of its words out.
    """
    words = region_words(texts)
    offsets, counts = np.asarray(words.offsets), np.asarray(pc.list_value_length(words))
    items = pa.LargeListArray.from_arrays(offsets[item_offsets], words.values)
    passages = Passages.of_tokens(items, between_spaces=True)
    bits = scored_by(model, passages, corpus)
    summed = np.bincount(np.repeat(np.arange(len(counts)), counts), bits, len(counts))
    return np.where(counts > 0, summed, np.nan)


def region_words(texts: pa.Array) -> pa.Array:
    """Return for each region the list of its words, as they stand between spaces."""
    return split_at_spaces(pc.replace_substring_regex(as_strings(texts), INVISIBLE, ""))


def scored_by(model: LanguageModel, passages: Passages, corpus: CorpusView) -> Floats:
    """Return a model's bits for each token. If it fails, the error names the plugin."""
    reuse_freed_memory()  # A model makes and frees many large arrays.
    with model.blamed():
        bits = np.asarray(model.surprisals(passages, corpus), np.float64)
    if bits.shape != (len(passages.forms),):
        raise model.fault(f"returned {bits.size:,} surprisals for {len(passages.forms):,} tokens")
    return bits
