"""A segment is a stretch of a corpus in ids of its own, with the words that they stand for."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ngramlab.compiled import kernel
from ngramlab.corpus.chunking import windows_of_chunks
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import tokenize_chunks
from ngramlab.interfaces.reader import END, START, Counts, Texts, Tokens
from ngramlab.interning import Interner
from ngramlab.lazy import Array
from ngramlab.storage.arrays import ArrayWriter, beside
from ngramlab.storage.budget import Budget
from ngramlab.strings import buffers, taken

_NO_ENDS, _AT_START = np.empty(0, np.int64), np.zeros(1, np.int64)


class SegmentWriter:
    """Takes batches of one kind, and writes a segment whenever its share of memory is used."""

    def __init__(self, stem: Path, rules: TextRules, budget: Budget) -> None:
        self._stem, self._rules, self._budget = stem, rules, budget
        self._names: list[str] = []
        self._pooled: list[tuple[bytes | memoryview, Array, bool]] = []
        self._pooled_bytes = 0
        self._reset()

    def _reset(self) -> None:
        self._strings = Interner()
        self._are_chunks = False
        self._ids: list[Array] = []
        self._length = 0
        #: For each array of ids, the ends of documents within it.
        self._ends: list[Array] = []
        #: Which of the ends the reader stated, as against those that the end of a file implies.
        self._stated: list[Array] = []
        self._counts: list[Array] = []

    def add(self, batch: Texts | Tokens | Counts) -> None:
        if isinstance(batch, Texts):
            self._pool(batch, stated=True)
        elif isinstance(batch, Tokens):
            ends = np.asarray(batch.ends, np.int64)
            self._append(self._number(batch.forms), ends, np.ones(len(ends), np.bool_))
        else:
            if self._ids and self._ids[0].shape[1] != batch.ids.shape[1]:
                self._write()  # A segment has one order; the mixture is refused later.
            if batch.forms is None:  # Only in a sample, whose ids are of no interest.
                ids = np.zeros(batch.ids.shape, np.uint32)
            else:
                ids = self._number_chosen(batch.forms, batch.ids, FIRST_WORD_ID)
            self._counts.append(np.asarray(batch.counts, np.int64))
            self._append(ids, _NO_ENDS, _NO_ENDS > 0)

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

    def end_file(self) -> None:
        if self._pooled:
            self._pool(Texts(b"", _AT_START), stated=False)
        else:
            self._append(np.empty(0, np.uint32), _AT_START, _AT_START > 0)

    def finish(self) -> list[str]:
        """Write what is left, and return the names of all the segments."""
        self._cut_pooled()
        if self._ids:
            self._write()
        return self._names

    def _pool(self, texts: Texts, *, stated: bool) -> None:
        """Hold text back until there is enough for the kernels to be worth calling."""
        self._pooled.append((texts.data, np.add(texts.ends, self._pooled_bytes), stated))
        self._pooled_bytes += len(texts.data)
        if self._pooled_bytes + 256 * len(self._pooled) >= self._budget.page_tokens // 4:
            self._cut_pooled()

    def _cut_pooled(self) -> None:
        if not self._pooled:
            return
        parts, all_ends, flags = zip(*self._pooled, strict=True)
        self._pooled, self._pooled_bytes = [], 0
        texts = Texts(parts[0] if len(parts) == 1 else b"".join(parts), np.concatenate(all_ends))
        stated = np.repeat(flags, [len(ends) for ends in all_ends])
        for data, bounds, ends in windows_of_chunks(texts):
            self._are_chunks = True
            self._append(
                self._strings.number_slices(data, bounds, step=2), ends, stated[: len(ends)]
            )
            stated = stated[len(ends) :]

    def _append(self, ids: Array, ends: Array, stated: Array) -> None:
        self._ids.append(ids)
        self._ends.append(ends)
        self._stated.append(stated)
        # In tokens' worth of memory: the bookkeeping of documents and of arrays counts too.
        self._length += ids.size + 4 * len(ends) + 32
        is_full = self._length >= self._budget.segment_tokens
        if is_full or len(self._strings) >= self._budget.segment_types:
            self._write()

    def _write(self) -> None:
        forms, ids, ends = self._strings.strings(), self._ids, self._ends
        stated, counts, are_chunks = np.concatenate(self._stated), self._counts, self._are_chunks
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
        starts = np.cumsum([0, *map(len, ids)])
        with ArrayWriter(beside(self._stem, f"{len(self._names)}.segment")) as writer:
            writer["offsets"], writer["text"] = buffers(self._rules.normalize(forms))
            writer["frequency"], writer["stated"] = frequency, stated
            writer.concatenate("ids", ids)
            writer.concatenate("ends", [some + at for some, at in zip(ends, starts, strict=False)])
            if counts:
                writer.concatenate("counts", counts)
        self._names.append(writer.path.name)


@kernel
def _count(ids: Array, counts: Array) -> None:
    for id_ in ids:
        counts[id_] += 1
