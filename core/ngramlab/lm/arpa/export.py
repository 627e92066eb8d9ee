"""Writes a tree of any form as an ARPA file, within the memory budget.

The longest n-grams are written as the tree is walked. Shorter ones are sorted, to meet the back-off
weights that they have as contexts. ARPA has one START where a trained tree has several: an n-gram
that begins with it gets the model's probability there, and the product of the back-off weights.
"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from ngramlab import progress
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.errors import InputError
from ngramlab.lazy import Array
from ngramlab.lm.arpa import SIGNATURE, UNKNOWN
from ngramlab.lm.arpa.lines import Lines, Printer, check_words, costs
from ngramlab.lm.estimates import drain
from ngramlab.lm.ngram_sorter import sorted_rows
from ngramlab.lm.tree import Tree
from ngramlab.lm.tree_builder import Contexts
from ngramlab.lm.walking import blocks
from ngramlab.native.strings import as_strings
from ngramlab.runtime.arrays import ArrayFile
from ngramlab.runtime.budget import Budget
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.runs import Sorter

_AS_MODEL_FILE = "write a model file (a name without .arpa)."
_NO_BACKOFFS = np.empty(0, np.int64)


class _Sections:
    """Collects a tree's n-grams, and writes each length's lines. N-grams are last word first.

    A sorter's value is twice the back-off's cost, plus 1 if the tree lists the n-gram.
    """

    def __init__(self, tree: Tree, lines: dict[int, Lines], budget: Budget, scratch: Path) -> None:
        self._tree, self._lines, self._budget, self._scratch = tree, lines, budget, scratch
        self._order, ids = tree.header.order, len(tree.roots)
        self._sorters = {
            n: Sorter(
                scratch / f"sorted-{n}",
                KeyLayout(n, ids),
                budget,
                most_bytes=budget.sort_bytes // self._order,
            )
            for n in range(2, self._order)
        }
        self._word_backoffs, self._is_used = np.zeros(ids, np.int64), np.zeros(ids, np.bool_)

    def add(self, block: Contexts) -> None:
        contexts, depth, rows = block.contexts, block.contexts.shape[1], np.diff(block.starts)
        if depth > 1 and (contexts[contexts[:, -2] == START_ID, -1] >= FIRST_WORD_ID).any():
            raise InputError(
                "the model has START after a word, which ARPA cannot express", fix=_AS_MODEL_FILE
            )
        self._is_used[contexts[:, -1]] = self._is_used[block.word] = True
        lengths = np.minimum((contexts != START_ID).sum(axis=1) + 1, depth)
        lengths[(contexts == END_ID).any(axis=1)] = 0  # No lookup reaches past an END.
        cost = costs(block.backoff)
        is_needed = (rows > 0) | (cost != 0)
        for length in range(1, depth + 1):
            chosen = is_needed & (lengths == length)
            self._keep(contexts[chosen, :length], 2 * cost[chosen])
        context = np.repeat(np.arange(len(contexts)), rows)
        own = np.flatnonzero((lengths == depth)[context])
        if depth + 1 == self._order:
            cost = costs(block.probability[own])
            self._lines[depth + 1].add(contexts, context[own], block.word[own], cost, _NO_BACKOFFS)
        else:
            ngrams = np.column_stack([block.word[own], contexts[context[own]]])
            self._keep(ngrams, np.ones(len(own), np.int64))

    def _keep(self, ngrams: Array, values: Array) -> None:
        """Hold n-grams of one length until their section is written."""
        if ngrams.shape[1] == 1:
            self._word_backoffs[ngrams[:, 0]] += values // 2
        elif len(ngrams):
            self._sorters[ngrams.shape[1]].add(list(ngrams.T), values)

    def write_sorted(self, length: int) -> None:
        """Write a section between the first and the last, once all longer ones are written."""
        layout = KeyLayout(length, len(self._tree.roots))
        prefix = self._scratch / f"sorted-{length}"
        for rows in sorted_rows(self._sorters[length], prefix, layout, self._budget, None):
            ngrams, value = np.stack(layout.unpack(rows), axis=1), rows[:, -1].astype(np.int64)
            # A context that the tree does not list gets a line, and so its own context needs one.
            unlisted = ngrams[value & 1 == 0, 1:]
            self._keep(unlisted, np.zeros(len(unlisted), np.int64))
            contexts, word = np.ascontiguousarray(ngrams[:, 1:]), ngrams[:, 0].copy()
            cost = costs(self._tree.ngram_probabilities(ngrams[:, ::-1]))
            self._lines[length].add(contexts, np.arange(len(word)), word, cost, value >> 1)

    def write_words(self) -> None:
        """Write the section of single words."""
        tree, unknown = self._tree, self._tree.header.unknown
        probability = tree.unigrams.copy()
        probability[START_ID] = 0
        is_outcome = tree.known.copy()
        is_outcome[:FIRST_WORD_ID], is_outcome[unknown] = True, False
        is_listed = is_outcome | self._is_used
        is_listed[unknown] |= probability[unknown] > 0
        # Words that are only contexts come after the unknown word, which tells our reader so.
        ids = np.flatnonzero(is_listed)
        group = np.select([is_outcome[ids], ids == unknown], [0, 1], 2)
        ids = ids[np.argsort(group, kind="stable")]
        no_context = np.empty((1, 0), np.uint32), np.zeros(len(ids), np.intp)
        numbers = costs(probability[ids]), self._word_backoffs[ids]
        self._lines[1].add(*no_context, ids.astype(np.uint32), *numbers)


def _spellings(tree: Tree) -> pa.Array:
    """Return the word of each id from ``FIRST_WORD_ID`` on."""
    words = tree.vocabulary.words
    # An ARPA file may have had both spellings of the unknown word. The unused one is no word.
    place = np.full(len(tree.roots), len(words) + 1)
    place[tree.vocabulary.ids], place[tree.header.unknown] = np.arange(len(words)), len(words)
    return pa.concat_arrays([words, as_strings(UNKNOWN)]).take(place[FIRST_WORD_ID:])


def _signature(tree: Tree) -> str:
    """Return the comment that records the model's settings."""
    about = tree.header.model_dump(include={"rules", "smoothing"})
    if tree.header.direction == "backward":
        about["direction"] = "backward"
    are_frequencies = tree.has_frequencies and np.allclose(
        tree.unigrams, tree.alone, rtol=1e-9, atol=0
    )
    return SIGNATURE + json.dumps(about | {"backs_off_to_frequencies": bool(are_frequencies)})


def export_arpa(
    tree: Tree, file: BinaryIO, compressed: bool, budget: Budget, scratch: Path
) -> None:
    """Write each section to a file in ``scratch``, and join them in ``file``."""
    if not tree.header.backs_off:
        raise InputError(
            "this model does not back off, and so has no ARPA form", fix=_AS_MODEL_FILE
        )
    check_words(tree.vocabulary.words.filter(tree.vocabulary.ids != tree.header.unknown))
    printer = Printer.of(scratch / "spelling", _spellings(tree), compressed)
    order = tree.header.order
    with ExitStack() as stack, progress.stage("Writing ARPA", max(order - 1, 1)) as advance:
        lines = {
            n: stack.enter_context(printer.lines(scratch / f"section-{n}"))
            for n in range(1, order + 1)
        }
        sections = _Sections(tree, lines, budget, scratch)
        for block in blocks(tree, budget.block_rows):
            sections.add(block)
        advance(1)
        for length in range(order - 1, 1, -1):
            sections.write_sorted(length)
            advance(1)
        sections.write_words()
    head = "".join(f"ngram {n}={some.name_and_count[1]}\n" for n, some in lines.items())
    file.write(printer.encoded(f"{_signature(tree)}\n\n\\data\\\n{head}".encode()))
    for length, some in lines.items():
        file.write(printer.encoded(f"\n\\{length}-grams:\n".encode()))
        file.writelines(part.data for part in drain(ArrayFile(scratch / some.name_and_count[0])))
    file.write(printer.encoded(b"\n\\end\\\n"))
