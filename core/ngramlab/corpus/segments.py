"""A segment is a stretch of a corpus in ids of its own, with the words that they stand for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from ngramlab.compiled import kernel
from ngramlab.corpus.chunking import windows_of_chunks
from ngramlab.corpus.interning import Interner
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.interfaces.reader import END, START, Counts, Texts, Tokens
from ngramlab.lazy import Array
from ngramlab.storage.arrays import ArrayWriter, beside
from ngramlab.storage.budget import Budget
from ngramlab.strings import as_strings, buffers


class SegmentWriter:
    """Takes batches of one kind, and writes a segment whenever its share of memory is used."""

    def __init__(self, stem: Path, rules: TextRules, budget: Budget) -> None:
        self._stem, self._rules, self._budget = stem, rules, budget
        self._names: list[str] = []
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
            for data, bounds, ends in windows_of_chunks(batch):
                self._are_chunks = True
                self._append(self._strings.number_slices(data, bounds, step=2), ends)
        elif isinstance(batch, Tokens):
            self._append(self._strings.number(batch.forms), np.asarray(batch.ends, np.int64))
        else:
            if self._ids and self._ids[0].shape[1] != batch.ids.shape[1]:
                self._write()  # A segment has one order; the mixture is refused later.
            # Rows without forms come only from a sample, whose ids are of no interest.
            forms = as_strings([]) if batch.forms is None else batch.forms
            ids = np.empty(len(forms) + 2, np.uint32)
            ids[:-2] = self._strings.number(forms) + FIRST_WORD_ID
            ids[[START, END]] = START_ID, END_ID
            self._counts.append(np.asarray(batch.counts, np.int64))
            self._append(ids[np.minimum(batch.ids, len(forms) - 1)], np.empty(0, np.int64))

    def end_file(self) -> None:
        self._append(np.empty(0, np.uint32), np.zeros(1, np.int64), stated=False)

    def finish(self) -> list[str]:
        """Write what is left, and return the names of all the segments."""
        if self._ids:
            self._write()
        return self._names

    def _append(self, ids: Array, ends: Array, *, stated: bool = True) -> None:
        self._ids.append(ids)
        self._ends.append(ends)
        self._stated.append(np.full(len(ends), stated))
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
            forms, frequency = _tokenize_chunks(self._rules, forms, frequency, ids, ends)
        starts = np.cumsum([0, *map(len, ids)])
        with ArrayWriter(beside(self._stem, f"{len(self._names)}.segment")) as writer:
            writer["offsets"], writer["text"] = buffers(self._rules.normalize(forms))
            writer["frequency"], writer["stated"] = frequency, stated
            writer.concatenate("ids", ids)
            writer.concatenate("ends", [some + at for some, at in zip(ends, starts, strict=False)])
            if counts:
                writer.concatenate("counts", counts)
        self._names.append(writer.path.name)


def _tokenize_chunks(
    rules: TextRules, chunks: pa.Array, occurrences: Array, ids: list[Array], ends: list[Array]
) -> tuple[pa.Array, Array]:
    """Tokenise each distinct chunk once, and return the tokens with their frequencies.

    ``ids`` and ``ends`` are changed from chunks to tokens in place.
    """
    cut = rules.tokenize(chunks)
    lengths = np.diff(cut.offsets)
    if (lengths == 1).all():
        return cut.tokens, occurrences
    distinct = Interner(len(chunks) // 2)
    token_ids = np.append(distinct.number(cut.tokens), np.zeros(2, np.uint32))
    table = np.empty((len(chunks), 4), np.uint32)
    starts = cut.offsets[:-1]
    table[:, 0], table[:, 1] = token_ids[starts], token_ids[starts + 1]
    table[:, 2], table[:, 3] = lengths, starts
    for i, some in enumerate(ids):
        edges = np.concatenate([[0], ends[i], [len(some)]])
        tokens = np.empty(_expanded_length(some, table) + 2, np.uint32)
        _expand(some, edges, table, token_ids, tokens)
        ids[i], ends[i] = tokens[:-2], edges[:-2]
    frequency = np.zeros(len(distinct), np.int64)
    np.add.at(frequency, token_ids[:-2], np.repeat(occurrences, lengths))
    return distinct.strings(), frequency


def as_tokens(batches: Iterable[Texts], rules: TextRules) -> Iterator[Tokens]:
    """Tokenise the batches of one file a whole document at a time."""
    pending: list[bytes] = []
    for batch in batches:
        data, edges = bytes(batch.data), [0, *np.asarray(batch.ends).tolist()]
        *documents, rest = (data[a:b] for a, b in zip(edges, [*edges[1:], None], strict=True))
        if documents:
            documents[0], pending = b"".join([*pending, documents[0]]), []
            yield _whole_documents(documents, rules)
        pending.append(rest)
    if last := b"".join(pending):
        yield _whole_documents([last], rules)


def _whole_documents(documents: list[bytes], rules: TextRules) -> Tokens:
    cut = rules.tokenize(as_strings(pa.array(documents, pa.large_binary())))
    return Tokens(cut.tokens, cut.offsets[1:])


@kernel
def _count(ids: Array, counts: Array) -> None:
    for id_ in ids:
        counts[id_] += 1


@kernel
def _expanded_length(chunks: Array, table: Array) -> int:
    length = 0
    for chunk in chunks:
        length += int(np.int64(table[chunk, 2]))
    return length


@kernel
def _expand(chunks: Array, edges: Array, table: Array, token_ids: Array, tokens: Array) -> None:
    """Write the chunks' tokens, and overwrite each edge with the tokens up to the next one.

    A row of ``table`` is a chunk's first two tokens, which are copied whether or not it has that
    many, its number of tokens, and where they start in ``token_ids``.
    """
    filled = np.uint64(0)
    for part in range(len(edges) - 1):
        for i in range(np.uint64(edges[part]), np.uint64(edges[part + 1])):
            chunk = chunks[i]
            tokens[filled], tokens[filled + np.uint64(1)] = table[chunk, 0], table[chunk, 1]
            for k in range(2, np.int64(table[chunk, 2])):
                tokens[np.int64(filled) + k] = token_ids[np.int64(table[chunk, 3]) + k]
            filled += table[chunk, 2]
        edges[part] = filled
