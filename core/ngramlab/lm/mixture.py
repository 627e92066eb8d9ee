"""A linear mixture of models: P(w | h) = Σ λi Pi(w | h), over the union of their vocabularies.

A part's probability of the unknown word is shared equally among the words that only other parts
know and the mixture's own unknown word. So each part still sums to 1, and so does the mixture.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa

from ngramlab.corpus.alphabet import alphabetical_order
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.lm.cells import NOTHING
from ngramlab.lm.tree import Header, Tree, surprisal
from ngramlab.lm.vocabulary import Vocabulary
from ngramlab.runtime.budget import Budget


class Part(NamedTuple):
    """One of a mixture's models, to be asked in the mixture's word ids."""

    tree: Tree
    #: For each of the mixture's ids, the part's. A last entry turns ``NOTHING`` into itself.
    ids: Array
    #: How much of the part's probability of the unknown word goes to each word that it lacks.
    unknown_fraction: float

    def own(self, ids: Array) -> Array:
        """Translate the mixture's ids into the part's."""
        return self.ids.take(ids, mode="clip")

    def spread(self, probability: Floats, own: Array) -> Floats:
        """Apply ``unknown_fraction`` where the part does not know the word. ``own`` are its ids."""
        return np.where(self.tree.known[own], probability, probability * self.unknown_fraction)

    def look_up(self, ids: Array, at: Array) -> tuple[Floats, Array]:
        """Do what ``Tree.look_up`` does."""
        own = self.own(ids)
        probability, matched = self.tree.look_up(own, at)
        return self.spread(probability, own[at]), matched

    def distribution(self, context: Array) -> Floats:
        """Return the probability after a context of each of the mixture's ids, known or not."""
        query = np.append(self.own(context), np.uint32(self.tree.header.unknown))
        [unknown], _ = self.tree.look_up(query, np.array([len(context)]))
        known = self.tree.distribution(query[:-1])
        return np.where(self.tree.known, known, unknown * self.unknown_fraction)[self.ids[:-1]]


@dataclass(frozen=True)
class Mixture(Tree):
    """A model whose probabilities are the weighted means of its parts'. It has no cells itself.

    Its ids are the markers, then all the parts' words in order, and last the unknown word.
    """

    form: ClassVar[str] = "mixture"

    parts: Sequence[Part]

    @classmethod
    def of(cls, trees: Sequence[Tree], weights: Floats, rules: dict[str, Any] | None) -> Self:
        """Mix models that read text alike. The weights sum to 1."""
        words = pa.concat_arrays([tree.vocabulary.words for tree in trees]).unique()
        words = words.take(alphabetical_order(words))
        unknown = FIRST_WORD_ID + len(words)
        maps = [_ids_in(tree, words) for tree in trees]
        knows = [tree.known[ids[:-1]] for tree, ids in zip(trees, maps, strict=True)]
        known: Bools = np.logical_or.reduce(knows)
        parts = [
            Part(tree, ids, 1 / (1 + int(np.count_nonzero(known & ~own))))
            for tree, ids, own in zip(trees, maps, knows, strict=True)
        ]

        def mixed(vectors: list[Floats]) -> Floats:
            pairs = zip(parts, vectors, strict=True)
            rows = [part.spread(vector[part.ids[:-1]], part.ids[:-1]) for part, vector in pairs]
            return np.asarray(weights @ np.array(rows))

        header = Header(
            order=max(tree.header.order for tree in trees),
            unknown=unknown,
            rules=rules,
            smoothing={"type": cls.form, "weights": weights.tolist()},
            direction=trees[0].header.direction,
        )
        vocabulary = Vocabulary.of(words, np.arange(FIRST_WORD_ID, unknown))
        unigrams, alone = mixed([t.unigrams for t in trees]), mixed([t.alone for t in trees])
        no_cells = np.empty(0, np.uint64)
        return cls(header, vocabulary, no_cells, no_cells, unigrams, alone, known, parts)

    def arrays(self) -> dict[str, Array]:
        """Return the mixture's own arrays, and each part's under the prefix of its number."""
        about = [[p.tree.form, p.tree.header.model_dump(), p.unknown_fraction] for p in self.parts]
        arrays = super().arrays() | {"parts": np.frombuffer(json.dumps(about).encode(), np.uint8)}
        for number, part in enumerate(self.parts):
            arrays[f"ids-{number}"] = part.ids
            arrays |= {f"{number}/{name}": own for name, own in part.tree.arrays().items()}
        return arrays

    @classmethod
    def of_arrays(cls, header: Header, get: Callable[[str], Array]) -> Self:
        from ngramlab.lm.model_file import tree_of  # It knows all forms, this one too.

        def part(number: int, form: str, saved: dict[str, Any], fraction: float) -> Part:
            tree = tree_of(form, Header(**saved), lambda name: get(f"{number}/{name}"))
            return Part(tree, get(f"ids-{number}"), fraction)

        parts = [part(i, *about) for i, about in enumerate(json.loads(get("parts").tobytes()))]
        return cls(**vars(Tree.of_arrays(header, get)), parts=parts)

    @cached_property
    def weights(self) -> list[float]:
        return list((self.header.smoothing or {})["weights"])

    @property
    def trees(self) -> list[Tree]:
        return [part.tree for part in self.parts]

    @property
    def leaves(self) -> list[Tree]:
        """The parts, with any that is a mixture itself replaced by its own."""
        nested = (tree.leaves if isinstance(tree, Mixture) else [tree] for tree in self.trees)
        return [leaf for some in nested for leaf in some]

    @property
    def has_frequencies(self) -> bool:
        return all(tree.has_frequencies for tree in self.trees)

    def with_each_part(self, convert: Callable[[Tree], Tree]) -> Tree:
        trees = [tree.with_each_part(convert) for tree in self.trees]
        return Mixture.of(trees, np.array(self.weights), self.header.rules)

    def merged(self, budget: Budget, scratch: Path) -> Tree:
        from ngramlab.lm.mixture_merging import merge

        return merge(self, budget, scratch)

    def sequence_scorer(self) -> Callable[[Array], float]:
        return lambda ids: float(surprisal(self.look_up(ids, np.arange(1, len(ids)))[0]).sum())

    def look_up(self, ids: Array, at: Array) -> tuple[Floats, Array]:
        """Return the probability of each ``ids[at]``, and the highest order that matched."""
        probability, matched = np.zeros(len(at)), np.ones(len(at), np.uint8)
        for weight, part in zip(self.weights, self.parts, strict=True):
            own, length = part.look_up(ids, at)
            probability += weight * own
            np.maximum(matched, length, out=matched)
        return probability, matched

    def distribution(self, context: Array) -> Floats:
        return self._all_probabilities(context) * self.known

    def entropies(self, ids: Array, at: Array) -> Floats:
        """Return the entropy of the next word in the context of each ``ids[at]``.

        The recursion in ``entropy`` does not hold for a sum of models, so each distinct context
        costs a pass over the vocabulary.
        """
        length = max(self.header.order - 1, 1)
        contexts = ids[np.maximum(at[:, np.newaxis] - np.arange(length, 0, -1), 0)]
        distinct, which = np.unique(contexts, axis=0, return_inverse=True)
        is_outcome = self.known.copy()
        is_outcome[self.header.unknown] = True
        found = np.empty(len(distinct))
        for row, context in enumerate(distinct):
            probability = self._all_probabilities(context)
            probability = probability[is_outcome & (probability > 0)]
            found[row] = probability @ surprisal(probability)
        return found[which.ravel()]

    def _all_probabilities(self, context: Array) -> Floats:
        return np.asarray(
            self.weights @ np.array([part.distribution(context) for part in self.parts])
        )


def _ids_in(tree: Tree, words: pa.Array) -> Array:
    """Return the ``ids`` of a ``Part``, for a mixture that has these words."""
    unknown = tree.header.unknown
    ids = np.r_[
        START_ID, END_ID, tree.vocabulary.find(words, unknown).astype(int), unknown, NOTHING
    ]
    return np.asarray(ids, np.uint32)
