"""Builds the nodes of a tree of contexts, writing children before their parents."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ngramlab.lazy import Array, Floats
from ngramlab.lm import cells
from ngramlab.native.compiling import kernel


@dataclass
class Contexts:
    """Contexts of one length, each with its back-off weight and the words that follow it.

    Row i of ``contexts`` is a context, last word first. Its words and their probabilities are at
    ``starts[i] : starts[i + 1]``.
    """

    contexts: Array
    starts: Array
    word: Array
    probability: Floats
    backoff: Floats
    #: The contexts that are one word longer, with the places of their nodes.
    children: list[tuple[Array, Array]] = field(default_factory=list)


class TreeBuilder:
    """Turns blocks of contexts into cells, which it passes to ``write``.

    Blocks must come depth first: each block, and then all the longer contexts that extend it.
    Nodes point to each other by distance, so that the cells of several builders can be joined.
    """

    def __init__(self, order: int, ids: int, write: Callable[[Array], object]) -> None:
        self._order, self._bits, self._write = order, cells.low_bits(ids), write
        self._ids = ids
        self._open: list[Contexts] = []
        self._roots = [(np.empty((0, 1), np.uint32), np.empty(0, np.int64))]
        self._written = 0

    def add(self, block: Contexts) -> None:
        while len(self._open) >= block.contexts.shape[1]:
            self._close()
        self._open.append(block)

    def finish(self) -> tuple[Array, Array]:
        """Return the contexts of one word, and the places of their nodes."""
        while self._open:
            self._close()
        words, places = map(np.concatenate, zip(*self._roots, strict=True))
        return words[:, 0], places

    def finish_tree(self) -> Array:
        """Finish a tree that this builder has written alone, and return its ``Tree.roots``."""
        words, places = self.finish()
        roots = np.zeros(self._ids, np.uint64)
        roots[words] = places + 1  # The file's first cell comes before the builder's.
        return roots

    def _close(self) -> None:
        """Write the nodes of the innermost open block, whose children are all written."""
        block, bits = self._open.pop(), self._bits
        # The longest contexts have no children, and so no cell for their number.
        head = 2 if block.contexts.shape[1] < self._order - 1 else 1
        child_counts = np.zeros(len(block.contexts), np.int64)
        for children, _ in block.children:
            _count_children(block.contexts, children, child_counts)
        row_slots = cells.slots_for(np.diff(block.starts))
        child_slots = cells.slots_for(child_counts)
        sizes = head + row_slots + child_slots
        nodes = np.cumsum(sizes) - sizes
        new_cells = np.zeros(sizes.sum(), np.uint64)
        new_cells[nodes] = cells.packed(block.backoff, row_slots, bits)
        rows = cells.packed(block.probability, block.word, bits)
        cells.fill(new_cells, nodes + head, row_slots, block.starts, rows, bits)
        places = nodes + self._written
        if block.children:
            words = np.concatenate([children[:, -1] for children, _ in block.children])
            child_places = np.concatenate([some for _, some in block.children])
            distance = np.repeat(places, child_counts) - child_places
            links = distance.astype(np.uint64) << np.uint64(bits) | words
            new_cells[nodes + 1] = child_slots
            starts = np.append(0, np.cumsum(child_counts))
            cells.fill(new_cells, nodes + head + row_slots, child_slots, starts, links, bits)
        self._write(new_cells)
        self._written += len(new_cells)
        (self._open[-1].children if self._open else self._roots).append((block.contexts, places))


@kernel
def _count_children(parents: Array, children: Array, child_counts: Array) -> None:
    """Add to ``child_counts[i]`` the number of ``children`` rows that begin with ``parents[i]``.

    Both matrices are sorted, and every child has its parent.
    """
    parent = 0
    for child in range(len(children)):
        column = 0
        while column < parents.shape[1]:
            if parents[parent, column] == children[child, column]:
                column += 1
            else:
                parent, column = parent + 1, 0
        child_counts[parent] += 1
