"""The entropy of the next word, in time that depends on a context's rows and not on all words.

After a context, a word has either its own probability p or b q: the back-off weight times its
probability after the shorter context. So the sums M = Σ p and S = Σ p log p over all words follow
from the shorter context's M' and S', and from sums over only the listed words:

    M = Σ p + b (M' - Σ q)        S = Σ p log p + b (S' - Σ q log q) + b log b (M' - Σ q)

The entropy is log M - S / M. M is 1, but for rounding and quantisation.
"""

import numpy as np

from ngramlab.lazy import Array, Floats
from ngramlab.lm.tree import NO_ROWS, ContextRows, Tree
from ngramlab.lm.walking import portions
from ngramlab.native.compiling import kernel

_BLOCK_ROWS = 1 << 19


def _p_log_p(p: Floats) -> Floats:
    return p * np.log2(p, out=np.zeros(len(p)), where=p > 0)


def entropies(tree: Tree, ids: Array, at: Array) -> Floats:
    """Return in bits the entropy in the context of each ``ids[at]``.

    The outcomes are the known words, END, and the unknown word as one.
    """
    paths, is_outcome = tree.paths(ids, at), tree.known.copy()
    is_outcome[tree.header.unknown] = True
    unigrams, places = tree.unigrams * is_outcome, np.zeros(len(is_outcome), np.int64)
    mass, p_log_p = np.full(len(at), unigrams.sum()), np.full(len(at), _p_log_p(unigrams).sum())

    def extend(length: int, queries: Array, above: ContextRows, parents: Array) -> None:
        """Update the sums of the queries that have a context of this length."""
        has_node = paths[length - 1, queries] != 0
        queries, parents = queries[has_node], parents[has_node]
        order = np.lexsort((paths[length - 1, queries], parents))
        queries, parents = queries[order], parents[order]
        is_first = np.diff(paths[length - 1, queries], prepend=0) != 0
        edges, context = np.append(np.flatnonzero(is_first), len(queries)), np.cumsum(is_first) - 1
        examples, parents = queries[is_first], parents[is_first]
        nodes = paths[length - 1, examples]
        for some in portions(tree.sizes(length, nodes)[0] + 1, _BLOCK_ROWS):
            rows = tree.rows(length, nodes[some], above, parents[some])
            owner = np.repeat(np.arange(len(rows.backoff)), np.diff(rows.starts))
            if length == 1:
                q = unigrams[rows.word]
            else:
                q = _in_parent(*above[:3], parents[some][owner], rows.word, places)
                if len(unlisted := np.flatnonzero(q < 0)):
                    where = at[examples[some][owner[unlisted]]]
                    q[unlisted] = _in_shorter_context(
                        tree, ids, where, length - 1, rows.word[unlisted]
                    )
            p, q = rows.probability * is_outcome[rows.word], q * is_outcome[rows.word]
            sum_p, sum_q, sum_p_log_p, sum_q_log_q = (
                np.bincount(owner, terms, len(rows.backoff))
                for terms in (p, q, _p_log_p(p), _p_log_p(q))
            )
            rest, b = mass[examples[some]] - sum_q, rows.backoff
            backed_off = b * (p_log_p[examples[some]] - sum_q_log_q) + _p_log_p(b) * rest
            chosen = slice(edges[some.start], edges[some.stop])
            own = context[chosen] - some.start
            mass[queries[chosen]] = (sum_p + b * rest)[own]
            p_log_p[queries[chosen]] = (sum_p_log_p + backed_off)[own]
            if length < len(paths):
                extend(length + 1, queries[chosen], rows, own)

    if len(paths):
        extend(1, np.arange(len(at)), NO_ROWS, np.zeros(len(at), np.int64))
    with np.errstate(divide="ignore", invalid="ignore"):
        bits = np.maximum(np.log2(mass) - p_log_p / mass, 0)
    if not tree.header.backs_off:
        bits[np.isnan(tree.look_up(ids, at)[0])] = np.nan
    return np.asarray(bits)


def _in_shorter_context(tree: Tree, ids: Array, at: Array, length: int, words: Array) -> Floats:
    """Return the probability of ``words[i]`` after the ``length`` ids before ``ids[at[i]]``."""
    contexts = ids[np.maximum(at[:, None] + np.arange(-length, 0), 0)]
    return tree.ngram_probabilities(np.column_stack([contexts, words]))


@kernel
def _in_parent(
    starts: Array, listed: Array, probability: Floats, parent: Array, word: Array, places: Array
) -> Floats:
    """Return each word's probability among its parent's rows, or -1 if it is not there.

    Words of one parent come together. ``places`` is scratch, with an entry for each word id.
    """
    found = np.empty(len(word))
    for i in range(len(word)):
        start, stop = starts[parent[i]], starts[parent[i] + 1]
        if i == 0 or parent[i] != parent[i - 1]:
            for row in range(start, stop):
                places[listed[row]] = row
        row = places[word[i]]
        found[i] = probability[row] if start <= row < stop and listed[row] == word[i] else -1.0
    return found
