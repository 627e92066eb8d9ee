"""Merges a mixture into one back-off model, which is all that ARPA can hold.

It lists every n-gram that any part lists, with the mixture's exact probability. A context h then
gets the back-off weight that makes its probabilities sum to 1:

    (1 - Σ P(w | h)) / (1 - Σ P(w | h'))

Both sums are over the words listed after h, and h' is h without its first word. Each n-gram's
beginning and end are listed too, so that all these probabilities are the mixture's own.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.counts.rows import key_columns
from ngramlab.lazy import Array, Floats
from ngramlab.lm import model_file
from ngramlab.lm.mixture import Mixture
from ngramlab.lm.ngram_sorter import NgramSorter, sorted_rows
from ngramlab.lm.tree import Tree
from ngramlab.lm.walking import blocks
from ngramlab.runtime.budget import Budget
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.runs import Sorter

#: Less probability than this is left over only by rounding.
_LEAST_LEFT = 1e-9


def merge(mixture: Mixture, budget: Budget, scratch: Path) -> Tree:
    """Return the back-off model, which is mapped from a file in ``scratch``."""
    # The result is no mixture any more, and so has no weights.
    header = mixture.header.model_copy(update={"smoothing": {"type": "merged mixture"}})
    sorter = NgramSorter(header.order, len(mixture.known), budget, scratch)
    for block in _merged_ngrams(mixture, budget, scratch):
        sorter.add(*block)
    with model_file.writing(path := scratch / "merged") as writer:
        roots = sorter.build(writer.add_cells)
        vectors = mixture.unigrams, mixture.alone, mixture.known
        writer.finish(Tree(header, mixture.vocabulary, roots[:0], roots, *vectors))
    return model_file.read(path, verify=False)


def _merged_ngrams(
    mixture: Mixture, budget: Budget, folder: Path
) -> Iterator[tuple[Array, Floats, Floats]]:
    """Yield blocks of n-grams of one length, with their probabilities and back-off weights.

    The longest come first. Of the single words, only those that are contexts come.
    """
    order, ids = mixture.header.order, len(mixture.known)
    room = budget.sort_bytes // (2 * order)
    listed = {
        length: Sorter(folder / f"listed{length}", KeyLayout(length, ids), budget, most_bytes=room)
        for length in range(1, order + 1)
    }
    for tree in mixture.leaves:
        for ngrams in _ngrams_of(tree, mixture, budget):
            _add(listed[ngrams.shape[1]], ngrams, np.zeros(len(ngrams)))
    for length in range(order, 0, -1):
        layout, prefix = KeyLayout(length, ids), folder / f"listed{length}"
        for rows in sorted_rows(listed.pop(length), prefix, layout, budget, length - 1 or 1):
            ngrams = np.column_stack(key_columns(layout.unpack(rows)))
            probability, backoff = mixture.ngram_probabilities(ngrams), rows[:, -1].view(np.float64)
            yield ngrams, probability, np.where(backoff > 0, backoff, 1)
            if length > 1:
                _add(listed[length - 1], *_backoffs(mixture, ngrams, probability))
            if length > 2:
                _add(listed[length - 1], ngrams[:, 1:], np.zeros(len(ngrams)))


def _add(sorter: Sorter, ngrams: Array, backoff: Floats) -> None:
    """List n-grams. The sorter adds their values, so all but one of an n-gram's must be 0."""
    sorter.add(key_columns(list(ngrams.T)), backoff.view(np.int64))


def _ngrams_of(tree: Tree, mixture: Mixture, budget: Budget) -> Iterator[Array]:
    """Yield a part's n-grams of two words or more, in the mixture's ids and with one START."""
    words, unknown = tree.vocabulary, mixture.header.unknown
    mixed = np.full(len(tree.known), unknown, np.uint32)
    mixed[[START_ID, END_ID]] = START_ID, END_ID
    mixed[words.ids] = mixture.vocabulary.find(words.words, unknown)
    for block in blocks(tree, budget.block_rows):
        contexts = np.repeat(block.contexts[:, ::-1], np.diff(block.starts), axis=0)
        ngrams = mixed[np.column_stack([contexts, block.word])]
        ngrams = ngrams[(contexts != END_ID).all(axis=1)]
        # Each n-gram begins at its last START, if it has one.
        first = ((ngrams == START_ID) * np.arange(ngrams.shape[1])).max(axis=1)
        for column in np.unique(first).tolist():
            yield ngrams[first == column, column:]


def _backoffs(mixture: Mixture, ngrams: Array, probability: Floats) -> tuple[Array, Floats]:
    """Return the contexts of n-grams that are grouped by context, and their back-off weights."""
    contexts = ngrams[:, :-1]
    starts = np.flatnonzero(np.append(True, (contexts[1:] != contexts[:-1]).any(axis=1)))
    left, left_below = (
        np.maximum(1 - np.add.reduceat(listed, starts), _LEAST_LEFT)
        for listed in (probability, mixture.ngram_probabilities(ngrams[:, 1:]))
    )
    return contexts[starts], left / left_below
