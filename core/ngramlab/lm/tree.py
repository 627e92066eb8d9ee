"""A trained back-off model as arrays, which looks up word ids."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from ngramlab.corpus.markers import END_ID
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.lm import cells
from ngramlab.lm.vocabulary import Vocabulary
from ngramlab.native.compiling import read_only
from ngramlab.runtime.budget import Budget
from ngramlab.settings import Settings


class Header(Settings):
    """The settings that are saved with a model."""

    order: int
    #: The id of all words that are not in the vocabulary.
    unknown: int
    #: Whether a context that was never seen gives way to a shorter one. Under `ml` it does not.
    backs_off: bool = True
    #: ``TextRules`` and the smoother, as JSON. Files from other tools have neither.
    rules: dict[str, Any] | None = None
    smoothing: dict[str, Any] | None = None
    #: Recorded in our ARPA files: whether their 1-grams are those of a unigram model.
    backs_off_to_frequencies: bool = False
    #: A backward model was fitted to documents with their tokens reversed.
    direction: Literal["forward", "backward"] = "forward"


class ContextRows(NamedTuple):
    """The rows of some contexts. A row is a word seen after a context, with its probability.

    Those of context i are ``starts[i] : starts[i + 1]``.
    """

    starts: Array
    word: Array
    probability: Floats
    #: One for each context.
    backoff: Floats


class Children(NamedTuple):
    """The longer contexts that extend some contexts, grouped as in ``ContextRows``."""

    starts: Array
    #: The word that each has in front.
    word: Array
    node: Array


#: The parent of all one-word contexts, which is the empty context. It has no rows.
NO_ROWS = ContextRows(np.zeros(2, np.int64), np.empty(0, np.uint32), np.empty(0), np.ones(1))
_VECTORS = ("cells", "roots", "unigrams", "alone", "known")
_WORDS = ("offsets", "text", "ids")


@dataclass(frozen=True)
class Tree:
    """A trained model, as a tree of contexts for fast lookup.

    ``cells`` holds the tree, in the layout that the module of that name describes. The other
    arrays are indexed by word id. This is the exact form; other forms are subclasses.
    """

    #: The name of the form in a model file.
    form: ClassVar[str] = "exact"

    header: Header
    vocabulary: Vocabulary
    cells: Array
    #: The node of the context that is this one word, or 0.
    roots: Array
    #: The probabilities that longer contexts back off to.
    unigrams: Floats
    #: The probabilities under the same smoother at order 1, which Kneser-Ney's lowest level is not.
    #: ARPA has only ``unigrams``, which then stand here too: see ``has_frequencies``.
    alone: Floats
    #: Whether the word was seen as an outcome. Truncated counts have words only seen as contexts.
    known: Bools

    @property
    def has_frequencies(self) -> bool:
        """Whether ``alone`` measures how frequent the words are."""
        # Training gives the unknown word the last id, and reading ARPA one of the first.
        is_from_arpa = self.header.unknown != len(self.roots) - 1
        return not is_from_arpa or self.header.order == 1 or self.header.backs_off_to_frequencies

    def arrays(self) -> dict[str, Array]:
        """Return all arrays by name, as they are saved."""
        words = {name: getattr(self.vocabulary, name) for name in _WORDS}
        return {name: getattr(self, name) for name in _VECTORS} | words

    @classmethod
    def of_arrays(cls, header: Header, get: Callable[[str], Array]) -> Self:
        """Undo ``arrays``."""
        return cls(header, Vocabulary(*map(get, _WORDS)), *map(get, _VECTORS))

    def copied(self) -> Self:
        """Return the same model in arrays of its own, which depend on no file."""
        arrays = self.arrays()
        return self.of_arrays(self.header, lambda name: np.array(arrays[name]))

    def merged(self, budget: Budget, scratch: Path) -> "Tree":
        """Return the model as a single back-off tree, whose nodes can be walked."""
        return self

    def with_each_part(self, convert: Callable[["Tree"], "Tree"]) -> "Tree":
        """Return the model with each back-off tree that it consists of converted."""
        return convert(self)

    @property
    def _unseen_context(self) -> float:
        """The back-off weight of a context that the tree lacks."""
        return 1.0 if self.header.backs_off else np.nan

    @cached_property
    def _model(self) -> tuple[Any, ...]:
        """The first arguments of the kernels that look words up."""
        arrays = self.cells, self.roots, self.unigrams
        return *map(read_only, arrays), self._bits, self._unseen_context

    @cached_property
    def _bits(self) -> int:
        return cells.low_bits(len(self.roots))

    def _workspace(self) -> tuple[Array, Array]:
        nodes = np.zeros((self.header.order - 1, cells.BATCH), np.uint64)
        return nodes, np.zeros((cells.BATCH, cells.WORK_COLUMNS), np.uint64)

    def look_up(self, ids: Array, at: Array) -> tuple[Floats, Array]:
        """Return the probability of each ``ids[at]``, and the order that matched.

        A context reaches back to START, to END (which then stands for START) or to ``NOTHING``.
        """
        probability, matched = np.empty(len(at)), np.empty(len(at), np.uint8)
        cells.look_up(*self._model, ids, at, *self._workspace(), probability, matched)  # type: ignore[call-arg]
        return probability, matched

    def ngram_probabilities(self, ngrams: Array) -> Floats:
        """Return the probability of each row's last id, with only the row's others as context."""
        queries = np.column_stack([np.full(len(ngrams), cells.NOTHING, np.uint32), ngrams])
        at = np.arange(1, len(queries) + 1) * queries.shape[1] - 1
        return self.look_up(queries.ravel(), at)[0]

    def sequence_scorer(self) -> Callable[[Array], float]:
        """Return a function that sums the bits of all ids but the first, with little overhead."""
        return partial(cells.sequence_bits, *self._model, self.header.order)  # type: ignore[call-arg]

    def entropies(self, ids: Array, at: Array) -> Floats:
        """Return in bits the entropy of the next word, in the context of each ``ids[at]``."""
        from ngramlab.lm.entropy import entropies

        return entropies(self, ids, at)

    def distribution(self, context: Array) -> Floats:
        """Return the probability of every known id after a context, and 0 for the others."""
        ids, at = np.append(context, np.uint32(END_ID)), np.array([len(context)])
        if not self.header.backs_off and np.isnan(self.look_up(ids, at)[0][0]):
            return np.where(self.known, np.nan, 0)
        probability, rows, path = self.unigrams.copy(), NO_ROWS, self.paths(ids, at)[:, 0]
        for length, node in enumerate(path[path != 0], 1):
            rows = self.rows(length, np.array([node]), rows, np.zeros(1, np.int64))
            probability *= rows.backoff[0]
            probability[rows.word] = rows.probability
        return probability * self.known

    def paths(self, ids: Array, at: Array) -> Array:
        """Return in row d the node for the d + 1 words before each ``ids[at]``, or 0 if none."""
        nodes = np.zeros((self.header.order - 1, len(at)), np.uint64)
        work = np.zeros((len(at), cells.WORK_COLUMNS), np.uint64)
        cells.descend(*self._model[:2], self._bits, ids, at, nodes, work)  # type: ignore[call-arg]
        return nodes.view(np.int64)

    def sizes(self, length: int, nodes: Array) -> Array:
        """Return two rows: upper bounds on each node's number of rows, and of children.

        ``length`` is the number of words in the nodes' contexts.
        """
        children = self.cells[nodes + 1] if length < self.header.order - 1 else nodes * 0
        return np.array([self.cells[nodes] & self._mask, children], np.int64)

    def rows(self, length: int, nodes: Array, above: ContextRows, parent: Array) -> ContextRows:
        """Return the rows of nodes whose contexts have this length.

        ``above`` has the rows of their parents, and ``parent[i]`` is the index of node i's there.
        """
        tables = nodes + (2 if length < self.header.order - 1 else 1)
        starts, entries = self._entries(tables, self.sizes(length, nodes)[0])
        numbers = ((some & ~self._mask).view(np.float64) for some in (entries, self.cells[nodes]))
        return ContextRows(starts, (entries & self._mask).astype(np.uint32), *numbers)

    def children(self, length: int, nodes: Array, above: ContextRows, parent: Array) -> Children:
        """Return the children of nodes that are not of the longest contexts. See ``rows``."""
        row_slots, child_slots = self.sizes(length, nodes)
        starts, entries = self._entries(nodes + 2 + row_slots, child_slots)
        node = np.repeat(nodes, np.diff(starts)) - (entries >> self._bits).view(np.int64)
        return Children(starts, (entries & self._mask).astype(np.uint32), node)

    @property
    def _mask(self) -> np.uint64:
        return np.uint64((1 << self._bits) - 1)

    def _entries(self, tables: Array, slots: Array) -> tuple[Array, Array]:
        """Return the filled cells of some hash tables as ``starts`` and ``entries``.

        Those of table i are ``entries[starts[i] : starts[i + 1]]``.
        """
        edges = np.append(0, np.cumsum(slots))
        entries = self.cells[np.repeat(tables - edges[:-1], slots) + np.arange(edges[-1])]
        filled = entries != 0
        return np.append(0, np.cumsum(filled))[edges], entries[filled]


def surprisal(probability: Floats) -> Floats:
    """Return bits: infinite for a probability of 0, and never -0.

    Unlike the ``surprisal`` of ``estimation`` it keeps NaN, which marks an unseen context.
    """
    with np.errstate(divide="ignore"):
        logs = np.log2(probability)
    return np.subtract(0.0, logs, out=logs)
