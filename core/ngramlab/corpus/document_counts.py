"""Counts each word in each document, for measures of dispersion."""

from collections.abc import Iterator

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import END_ID
from ngramlab.lazy import Array
from ngramlab.native.compiling import kernel
from ngramlab.plugin.corpus_data import DocumentCounts
from ngramlab.runtime.budget import Budget


def document_counts(corpus: Corpus, folds: int, budget: Budget) -> Iterator[DocumentCounts]:
    """Yield how often each word occurs in each document of the first ``folds`` folds.

    Every pair comes once, however long its document, and no block has more rows than a page has
    tokens. ``word`` is the corpus's id, and ``document`` the row in its document table.
    """
    document_folds, block_rows = corpus.document_index.folds.of_used(), budget.page_tokens
    # What is known of the document that goes on from one block of tokens into the next.
    counts, seen = np.zeros(corpus.ids, np.int64), np.empty(corpus.ids, np.uint32)
    types = length = 0
    for fold, stream in enumerate(corpus.streams[:folds]):
        for tokens, ends, documents in stream.blocks(document_folds, fold, block_rows // 2):
            most_rows = types + len(tokens)
            word, count = np.empty(most_rows, np.uint32), np.empty(most_rows, np.int64)
            rows = np.empty(len(ends), np.int64)
            types = _count_by_document(tokens, counts, seen, types, word, count, rows)
            lengths = np.diff(ends, prepend=-1 - length, append=len(tokens)) - 1
            length = int(lengths[-1])
            document, its_tokens = documents[:-1].repeat(rows), lengths[:-1].repeat(rows)
            for start in range(0, len(document), block_rows):
                block = slice(start, min(start + block_rows, len(document)))
                yield DocumentCounts(word[block], document[block], count[block], its_tokens[block])


@kernel
def _count_by_document(
    tokens: Array, counts: Array, seen: Array, types: int, word: Array, count: Array, rows: Array
) -> int:
    """Write a ``word`` and its ``count`` for each type of each document that ends among the tokens.

    ``rows`` gets each document's number of types. The current document's words are the first
    ``types`` of ``seen``, and ``counts`` has their counts by id and is zero elsewhere. Return the
    types of the document that is left unfinished.
    """
    filled = document = 0
    for token in tokens:
        if token != END_ID:
            # Writing every word, and keeping only new ones, spares an unpredictable branch.
            seen[types] = token
            types += counts[token] == 0
            counts[token] += 1
            continue
        for i in range(types):
            word[filled + i], count[filled + i] = seen[i], counts[seen[i]]
            counts[seen[i]] = 0
        rows[document] = types
        filled, document, types = filled + types, document + 1, 0
    return types
