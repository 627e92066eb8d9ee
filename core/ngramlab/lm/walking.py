"""Walks a tree of any form, to list all its n-grams."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ngramlab.lazy import Array
from ngramlab.lm.tree import NO_ROWS, ContextRows, Tree
from ngramlab.lm.tree_builder import Contexts


def portions(sizes: Array, most: int) -> Iterator[slice]:
    """Cut items into runs whose sizes add up to about ``most``.

    >>> [(some.start, some.stop) for some in portions(np.array([2, 2, 9, 1, 1]), 4)]
    [(0, 2), (2, 3), (3, 5)]
    """
    run = (np.cumsum(sizes) - sizes) // most
    edges = np.flatnonzero(np.diff(run, prepend=-1, append=-1))
    return (slice(start, stop) for start, stop in pairwise(edges.tolist()))


def blocks(tree: Tree, block_rows: int) -> Iterator[Contexts]:
    """Yield all contexts with their rows, in the order that ``TreeBuilder`` takes."""

    def below(
        contexts: Array, nodes: Array, above: ContextRows, parents: Array
    ) -> Iterator[Contexts]:
        length = contexts.shape[1]
        for some in portions(tree.sizes(length, nodes).sum(axis=0) + 1, block_rows):
            rows = tree.rows(length, nodes[some], above, parents[some])
            yield Contexts(contexts[some], *rows)
            if length < tree.header.order - 1:
                starts, word, node = tree.children(length, nodes[some], above, parents[some])
                parent = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
                ascending = np.argsort(parent << 32 | word)
                longer = np.column_stack([contexts[some][parent], word[ascending]])
                yield from below(longer, node[ascending], rows, parent)

    if len(words := np.flatnonzero(tree.roots)):
        nodes, contexts = tree.roots[words].astype(np.int64), words.astype(np.uint32)[:, None]
        yield from below(contexts, nodes, NO_ROWS, np.zeros(len(words), np.int64))
