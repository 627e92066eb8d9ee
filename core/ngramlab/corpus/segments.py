"""Writes a corpus as segments: parts that fit in a worker's memory, with word ids of their own.

A segment is a file with as much of the corpus as one worker holds in memory. Its tokens or n-grams
are numbered by a vocabulary of its own, so that workers need not agree on ids while they read.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ngramlab.corpus.batches import joined_texts
from ngramlab.corpus.capitals import is_capitalized
from ngramlab.corpus.chunking import windows_of_chunks
from ngramlab.corpus.documents import ID_LABEL, field_label, save_boundaries
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.small_files import OWN_BYTES
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import tokenize_chunks
from ngramlab.lazy import Array, Bools
from ngramlab.native.compiling import kernel
from ngramlab.native.interning import Interner
from ngramlab.native.strings import as_strings, buffers, taken
from ngramlab.plugin.reader import END, START, Counts, Texts, Tokens
from ngramlab.runtime.arrays import ArrayWriter, task_file
from ngramlab.runtime.budget import Budget


class _Ends(NamedTuple):
    """The ends of documents within a batch."""

    at: Array
    #: Which of them the reader stated, as against those that the end of a file implies.
    stated: Bools
    #: The documents' ids and fields, by their names in a boundary file.
    labels: Mapping[str, pa.Array] = MappingProxyType({})

    @classmethod
    def of(cls, batch: Texts | Tokens) -> "_Ends":
        if not len(batch.ends) and batch.ids is None and batch.fields is None:
            return _NO_ENDS
        given = {} if batch.ids is None else {ID_LABEL: batch.ids}
        if batch.fields is not None:
            given |= {field_label(name): batch.fields[name] for name in batch.fields.column_names}
        labels = {name: as_strings(values).fill_null("") for name, values in given.items()}
        return cls(np.asarray(batch.ends, np.int64), np.ones(len(batch.ends), np.bool_), labels)


_NO_ENDS = _Ends(np.empty(0, np.int64), np.empty(0, np.bool_))
_END_OF_FILE = _Ends(np.zeros(1, np.int64), np.zeros(1, np.bool_))


def _joined_labels(ends: Sequence[_Ends]) -> dict[str, pa.Array]:
    """Join each label that any batch had. It is an empty string where a batch lacked it."""
    if not (names := dict.fromkeys(name for some in ends for name in some.labels)):
        return {}
    blank = as_strings(pa.repeat("", max(len(some.at) for some in ends)))
    return {
        name: pa.concat_arrays(
            [own[name] if name in own else blank[: len(at)] for at, _, own in ends]
        )
        for name in names
    }


class SegmentWriter:
    """Takes batches of one kind, and writes a segment whenever a task's memory is used up.

    Running text is first numbered by its chunks, the stretches between white space. They become
    tokens when the segment is written, so that each distinct chunk is tokenised once.
    """

    def __init__(self, prefix: Path, rules: TextRules, budget: Budget) -> None:
        self._prefix, self._rules, self._budget = prefix, rules, budget
        self._names: list[str] = []
        self._pooled: list[tuple[bytes | memoryview, _Ends]] = []
        self._pooled_bytes = 0
        self._reset()

    def _reset(self) -> None:
        self._strings = Interner()
        self._are_chunks = False
        self._ids: list[Array] = []
        self._length = 0
        #: For each array of ids, the ends of documents within it.
        self._ends: list[_Ends] = []
        self._counts: list[Array] = []

    def add(self, batch: Texts | Tokens | Counts) -> None:
        if isinstance(batch, Texts):
            self._pool(batch.data, _Ends.of(batch))
        elif isinstance(batch, Tokens):
            self._append(self._number(batch.forms), _Ends.of(batch))
        else:
            if self._ids and self._ids[0].shape[1] != batch.ids.shape[1]:
                self._write()  # A segment has one order; the mixture is refused later.
            if batch.forms is None:  # Only in a sample, whose ids are of no interest.
                ids = np.zeros(batch.ids.shape, np.uint32)
            else:
                ids = self._number_chosen(batch.forms, batch.ids, FIRST_WORD_ID)
            self._counts.append(np.asarray(batch.counts, np.int64))
            self._append(ids, _NO_ENDS)

    def _number(self, forms: pa.Array) -> Array:
        if isinstance(forms, pa.DictionaryArray):
            return self._number_chosen(forms.dictionary, np.asarray(forms.indices), 0)
        return self._strings.number(forms)

    def _number_chosen(self, forms: pa.Array, chosen: Array, first_id: int) -> Array:
        """Number the forms at these indices, or markers. No other form enters the vocabulary."""
        ids, is_used = np.empty(len(forms) + 2, np.uint32), np.zeros(len(forms) + 2, np.bool_)
        is_used[chosen] = True
        used = np.flatnonzero(is_used[:-2])
        ids[used] = self._strings.number(taken(forms, used)) + first_id
        ids[[START, END]] = START_ID, END_ID
        return ids.take(chosen)

    def add_files(self, texts: Texts) -> None:
        """Add a batch as if ``end_file`` were called after each of its documents."""
        is_stated = np.tile([True, False], len(texts.ends))
        self._pool(texts.data, _Ends(np.repeat(texts.ends, 2), is_stated))

    def end_file(self) -> None:
        if self._pooled:
            self._pool(b"", _END_OF_FILE)
        else:
            self._append(np.empty(0, np.uint32), _END_OF_FILE)

    def finish(self) -> list[str]:
        """Write what is left, and return the names of all the segments."""
        self._cut_pooled()
        if self._ids:
            self._write()
        return self._names

    def _pool(self, data: bytes | memoryview, ends: _Ends) -> None:
        """Hold text back until there is enough for the kernels to be worth calling."""
        self._pooled.append((data, ends))
        self._pooled_bytes += len(data)
        if self._pooled_bytes + OWN_BYTES * len(self._pooled) >= self._budget.page_tokens // 4:
            self._cut_pooled()

    def _cut_pooled(self) -> None:
        if not self._pooled:
            return
        parts, all_ends = zip(*self._pooled, strict=True)
        self._pooled, self._pooled_bytes = [], 0
        texts = joined_texts(parts, [ends.at for ends in all_ends])
        stated = np.concatenate([ends.stated for ends in all_ends])
        labels = _joined_labels(all_ends)
        done = 0
        for data, bounds, at in windows_of_chunks(texts):
            self._are_chunks = True
            these, done = slice(done, done + len(at)), done + len(at)
            ends = _Ends(at, stated[these], {name: own[these] for name, own in labels.items()})
            self._append(self._strings.number_slices(data, bounds, step=2), ends)

    def _append(self, ids: Array, ends: _Ends) -> None:
        self._ids.append(ids)
        self._ends.append(ends)
        # In tokens' worth of memory: the bookkeeping of documents and of arrays counts too.
        self._length += ids.size + 4 * len(ends.at) + 32
        self._length += sum(label.nbytes for label in ends.labels.values()) // 2
        if (
            self._length >= self._budget.segment_tokens
            or len(self._strings) >= self._budget.segment_types
            or self._strings.strings().nbytes >= self._budget.task_bytes // 8
        ):
            self._write()

    def _write(self) -> None:
        forms, ids, all_ends = self._strings.strings(), self._ids, self._ends
        ends, counts, are_chunks = [some.at for some in all_ends], self._counts, self._are_chunks
        self._reset()
        frequency = np.zeros(FIRST_WORD_ID * bool(counts) + len(forms), np.int64)
        if counts:
            for rows, their_counts in zip(ids, counts, strict=True):
                np.add.at(frequency, rows[:, -1], their_counts)
            frequency = frequency[FIRST_WORD_ID:]
        else:
            for some in ids:
                _count(some, frequency)
        if are_chunks:
            forms, frequency = tokenize_chunks(self._rules, forms, frequency, ids, ends)
        if are_chunks or counts:  # Tokens come as lemmas already, if those are counted.
            forms = self._rules.units(forms)
        path = task_file(self._prefix, f"{len(self._names)}.segment")
        with ArrayWriter(path) as writer:
            writer["offsets"], writer["text"] = buffers(self._rules.normalize(forms))
            writer["frequency"], writer["is_capitalized"] = frequency, is_capitalized(forms)
            writer.concatenate("ids", ids)
            if counts:
                writer.concatenate("counts", counts)
        if not counts:
            *starts, tokens = np.cumsum([0, *map(len, ids)])
            ends = [some + start for some, start in zip(ends, starts, strict=True)]
            stated = np.concatenate([some.stated for some in all_ends])
            save_boundaries(path, tokens, ends, stated, _joined_labels(all_ends))
        self._names.append(path.name)


@kernel
def _count(ids: Array, counts: Array) -> None:
    """Count how often each id occurs. In numpy: ``np.add.at(counts, ids, 1)``."""
    for id_ in ids:
        counts[id_] += 1
