"""A compact model as arrays, which answers the queries of an exact one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from ngramlab.lazy import Array, Floats
from ngramlab.lm.cells import total_bits
from ngramlab.lm.compact import layout
from ngramlab.lm.tree import Children, ContextRows, Header, Tree
from ngramlab.native.compiling import kernel, read_only

_NO_PATHS = np.empty((0, 0), np.int64)
#: The arrays that are saved in a narrower type, with the type that they have in use.
_WIDE: dict[str, type] = {
    "roots": np.int64,
    "offsets": np.int64,
    "unigrams": np.float64,
    "alone": np.float64,
    "codebooks": np.float64,
}


@dataclass(frozen=True)
class CompactTree(Tree):
    """A tree whose ``cells`` are the stream of bits that ``layout`` describes.

    ``roots`` and other nodes are addresses in that stream.
    """

    form: ClassVar[str] = "compact"
    #: The value of each code, by the context's length less 1 and then PROBABILITY or BACKOFF.
    codebooks: Floats

    def arrays(self) -> dict[str, Array]:
        # A small model leaves most codes unused, so only the values other than 0 are saved.
        is_used = self.codebooks != 0
        books = {"codebooks": self.codebooks[is_used], "codes": np.packbits(is_used, axis=-1)}
        arrays = super().arrays() | books
        for name, wide in _WIDE.items():
            largest = arrays[name].max(initial=0)
            narrow = np.float32 if wide is np.float64 else np.min_scalar_type(largest)
            arrays[name] = arrays[name].astype(narrow)
        return arrays

    @classmethod
    def of_arrays(cls, header: Header, get: Callable[[str], Array]) -> Self:
        def widened(name: str) -> Array:
            return get(name).astype(_WIDE[name]) if name in _WIDE else get(name)

        is_used = np.unpackbits(get("codes"), axis=-1).astype(np.bool_)
        codebooks = np.zeros(is_used.shape)
        codebooks[is_used] = get("codebooks")
        return cls(**vars(Tree.of_arrays(header, widened)), codebooks=codebooks)

    @cached_property
    def _model(self) -> tuple[Any, ...]:
        arrays = self.cells.view(np.uint8), self.roots, self.unigrams, self.codebooks
        return *map(read_only, arrays), self._unseen_context

    def look_up(self, ids: Array, at: Array) -> tuple[Floats, Array]:
        return self._look_up(ids, at, _NO_PATHS)

    def _look_up(self, ids: Array, at: Array, paths: Array) -> tuple[Floats, Array]:
        probability, matched = np.empty(len(at)), np.empty(len(at), np.uint8)
        layout.look_up(*self._model, ids, at, probability, matched, paths)  # type: ignore[call-arg]
        return probability, matched

    def sequence_scorer(self) -> Callable[[Array], float]:
        return partial(_sequence_bits, *self._model)

    def paths(self, ids: Array, at: Array) -> Array:
        paths = np.zeros((self.header.order - 1, len(at)), np.int64)
        self._look_up(ids, at, paths)
        return paths

    def sizes(self, length: int, nodes: Array) -> Array:
        return layout.sizes(self._model[0], nodes, length == self.header.order - 1)

    def _unpack(
        self, length: int, nodes: Array, above: ContextRows, parent: Array, *, children: bool
    ) -> tuple[Array, ...]:
        """Return where each node's entries start, and then what ``layout.unpack`` does."""
        starts = np.append(0, np.cumsum(self.sizes(length, nodes)[int(children)]))
        is_longest, word_bits = length == self.header.order - 1, (len(self.roots) - 1).bit_length()
        parent_rows = above.starts[parent + 1] - above.starts[parent]
        return starts, *layout.unpack(
            self._model[0], nodes, is_longest, parent_rows, word_bits, children, starts[-1]
        )

    def rows(self, length: int, nodes: Array, above: ContextRows, parent: Array) -> ContextRows:
        starts, codes, by_rank, word, code = self._unpack(
            length, nodes, above, parent, children=False
        )
        backoff = self.codebooks[length - 1, layout.BACKOFF, codes]
        probability = self.codebooks[length - 1, layout.PROBABILITY, code]
        node = np.repeat(np.arange(len(nodes)), np.diff(starts))
        ranked, implied = np.flatnonzero(by_rank[node]), np.flatnonzero(code < 0)
        word[ranked] += above.starts[parent[node[ranked]]]
        in_parent = above.probability[word[implied]]
        probability[implied] = 1 - backoff[node[implied]] * (1 - in_parent)
        word[ranked] = above.word[word[ranked]]
        return ContextRows(starts, word.astype(np.uint32), probability, backoff)

    def children(self, length: int, nodes: Array, above: ContextRows, parent: Array) -> Children:
        starts, _, _, word, node = self._unpack(length, nodes, above, parent, children=True)
        return Children(starts, word.astype(np.uint32), node)


@kernel
def _sequence_bits(
    data: Array, roots: Array, unigrams: Floats, codebooks: Floats, unseen: float, ids: Array
) -> float:
    """Return the summed surprisal of all ids but the first."""
    at = np.arange(1, len(ids))
    probability, matched = np.empty(len(at)), np.empty(len(at), np.uint8)
    paths = np.empty((0, 0), np.int64)
    layout.look_up(data, roots, unigrams, codebooks, unseen, ids, at, probability, matched, paths)
    return total_bits(probability)
