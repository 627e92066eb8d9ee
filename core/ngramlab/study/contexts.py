"""Finds the tokens that most often stand next to some words of a corpus."""

import numpy as np
import pyarrow as pa

from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.lazy import Ints
from ngramlab.plugin.study import Contexts
from ngramlab.study.corpus_view import SizeView

_COMMONEST = 3
_ROWS_AT_ONCE = 1 << 20


def commonest_contexts(view: SizeView, words: pa.Array) -> list[Contexts]:
    """Return the commonest tokens before and after each word, not counting documents' edges."""
    corpus, ids = view.opened.corpus, view.word_ids(view.frequencies.rows_of(words))
    is_wanted = np.zeros(corpus.ids, np.bool_)
    is_wanted[ids[ids >= 0]] = True
    before, after = list[pa.Table](), list[pa.Table]()
    for stream in corpus.streams[: view.folds]:
        for first, second in stream.ngrams(0, len(stream), 2, _ROWS_AT_ONCE):
            for found, word, neighbour in ((before, second, first), (after, first, second)):
                at = np.flatnonzero(is_wanted[word])
                at = at[neighbour[at] >= FIRST_WORD_ID]
                found.append(_totals(word[at], neighbour[at], np.ones(len(at), np.int64)))

    def commonest(parts: list[pa.Table]) -> list[list[tuple[str, int]]]:
        pairs = _totals(*map(np.asarray, pa.concat_tables(parts).columns))
        pairs = pairs.append_column("form", corpus.forms(np.asarray(pairs["neighbour"])))
        pairs = pairs.sort_by([("count", "descending"), ("form", "ascending")])
        word = np.asarray(pairs["word"])
        tops = (pairs.take(np.flatnonzero(word == own)[:_COMMONEST]).to_pylist() for own in ids)
        return [[(pair["form"], pair["count"]) for pair in top] for top in tops]

    return [Contexts(*both) for both in zip(commonest(before), commonest(after), strict=True)]


def _totals(word: Ints, neighbour: Ints, count: Ints) -> pa.Table:
    """Add up the counts of equal pairs."""
    keys, pair = np.unique(word.astype(np.int64) << 32 | neighbour, return_inverse=True)
    totals = np.bincount(pair, count).astype(np.int64)
    return pa.table({"word": keys >> 32, "neighbour": keys & 0xFFFFFFFF, "count": totals})
