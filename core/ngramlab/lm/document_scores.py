"""Adds up the scores of tokens for each document, in bounded memory."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from ngramlab.corpus.corpus import Corpus
from ngramlab.lazy import Floats

DOCUMENT_SCORES = pa.schema(
    [
        ("id", pa.string()),
        ("tokens", pa.int64()),
        ("unknown", pa.int64()),
        ("bits", pa.float64()),
        ("perplexity", pa.float64()),
    ]
)
_SUMS = 3


def document_scores(
    corpus: Corpus, pages: Iterable[Floats], *, with_end: bool
) -> pa.RecordBatchReader:
    """Stream a row for each document that is not empty.

    ``pages`` hold all the corpus's tokens in turn, and ``with_end`` each document's end too. A page
    has a column for each token, and three rows: whether the token was scored, whether it is
    unknown, and its bits.
    """
    return pa.RecordBatchReader.from_batches(DOCUMENT_SCORES, _sums(corpus, iter(pages), with_end))


def _sums(corpus: Corpus, pages: Iterator[Floats], with_end: bool) -> Iterator[pa.RecordBatch]:
    held = np.empty((_SUMS, 0))
    for documents in corpus.document_batches():
        edges = np.append(0, np.cumsum(np.asarray(documents["tokens"]) + with_end))
        sums, done = np.zeros((_SUMS, len(documents))), 0
        while done < edges[-1]:
            while not held.size:
                held = next(pages)
            some, held = np.split(held, [edges[-1] - done], axis=1)
            first, last = np.searchsorted(edges[1:], [done, done + some.shape[1] - 1], "right")
            starts = np.maximum(edges[first : last + 1] - done, 0)
            sums[:, first : last + 1] += np.add.reduceat(some, starts, axis=1)
            done += some.shape[1]
        tokens, unknown, bits = sums
        with np.errstate(over="ignore", invalid="ignore"):
            perplexity = np.exp2(bits / tokens)
        columns = [documents["id"], tokens.astype(int), unknown.astype(int), bits, perplexity]
        yield pa.record_batch(columns, schema=DOCUMENT_SCORES)
    for _ in pages:  # Exhaust the generator, so that it finishes its totals and warnings.
        pass
