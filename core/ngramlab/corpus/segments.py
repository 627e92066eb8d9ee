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
        self._ends = [np.empty(0, np.int64)]
        #: Which of the ends the reader stated, as against those that the end of a file implies.
        self._stated = [np.empty(0, np.bool_)]
        self._documents = 0
        self._counts: list[Array] = []

    def add(self, batch: Texts | Tokens | Counts) -> None:
        if isinstance(batch, Texts):
            for data, bounds, ends in windows_of_chunks(batch):
                self._are_chunks = True
                self._append(self._strings.number_slices(data, bounds, step=2), ends)
        elif isinstance(batch, Tokens):
            self._append(self._strings.number(batch.forms), np.asarray(batch.ends, np.int64))
        else:
            # Rows without forms come only from a sample, whose ids are of no interest.
            forms = as_strings([]) if batch.forms is None else batch.forms
            ids = np.empty(len(forms) + 2, np.uint32)
            ids[:-2] = self._strings.number(forms) + FIRST_WORD_ID
            ids[[START, END]] = START_ID, END_ID
            self._counts.append(np.asarray(batch.counts, np.int64))
            self._append(ids[np.minimum(batch.ids, len(forms) - 1)], np.empty(0, np.int64))

    def end_file(self) -> None:
        self._ends.append(np.array([self._length]))
        self._stated.append(np.zeros(1, np.bool_))

    def finish(self) -> list[str]:
        """Write what is left, and return the names of all the segments."""
        if self._length or len(self._ends) > 1:
            self._write()
        return self._names

    def _append(self, ids: Array, ends: Array) -> None:
        self._ids.append(ids)
        self._ends.append(ends + self._length)
        self._stated.append(np.ones(len(ends), np.bool_))
        self._length += ids.size
        self._documents += len(ends)
        # A document's bookkeeping takes about as much memory as four tokens.
        is_full = self._length + 4 * self._documents >= self._budget.segment_tokens
        if is_full or len(self._strings) >= self._budget.segment_types:
            self._write()

    def _write(self) -> None:
        ids = np.concatenate(self._ids or [np.empty(0, np.uint32)])
        forms, ends = self._strings.strings(), np.concatenate(self._ends)
        stated, counts, are_chunks = np.concatenate(self._stated), self._counts, self._are_chunks
        self._reset()
        if are_chunks:
            forms, ids, ends = _tokenize_chunks(self._rules, forms, ids, ends)
        path = beside(self._stem, f"{len(self._names)}.segment")
        with ArrayWriter(path) as writer:
            writer["offsets"], writer["text"] = buffers(self._rules.normalize(forms))
            writer["ids"], writer["ends"], writer["stated"] = ids, ends, stated
            if counts:
                writer["counts"] = weights = np.concatenate(counts)
                predicted = np.bincount(ids[:, -1], weights, FIRST_WORD_ID + len(forms))
                writer["frequency"] = predicted[FIRST_WORD_ID:].astype(np.int64)
            else:
                frequency = np.zeros(len(forms), np.int64)
                _count(ids, frequency)
                writer["frequency"] = frequency
        self._names.append(path.name)


def _tokenize_chunks(
    rules: TextRules, chunks: pa.Array, ids: Array, ends: Array
) -> tuple[pa.Array, Array, Array]:
    """Tokenise each distinct chunk once, and replace its occurrences by its tokens."""
    cut = rules.tokenize(chunks)
    lengths = np.diff(cut.offsets)
    if (lengths == 1).all():
        return cut.tokens, ids, ends
    distinct = Interner(len(chunks) // 2)
    token_ids = distinct.number(cut.tokens)
    occurrences = np.zeros(len(chunks), np.int64)
    _count(ids, occurrences)
    # Nearly all chunks are one or two tokens, so each chunk's first two are copied unconditionally.
    padded = np.append(token_ids, np.zeros(2, np.uint32))
    starts = cut.offsets[:-1]
    table = np.stack([padded[starts], padded[starts + 1], lengths, starts], 1).astype(np.uint32)
    tokens = np.empty(int((occurrences * lengths).sum()) + 2, np.uint32)
    edges = np.concatenate([[0], ends, [len(ids)]])
    _expand(ids, edges, table, token_ids, tokens)
    return distinct.strings(), tokens[:-2], edges[:-2]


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
def _expand(chunks: Array, edges: Array, table: Array, token_ids: Array, tokens: Array) -> None:
    """Write the chunks' tokens, and overwrite each edge with the tokens up to the next one."""
    filled = np.uint64(0)
    for part in range(len(edges) - 1):
        for i in range(np.uint64(edges[part]), np.uint64(edges[part + 1])):
            chunk = chunks[i]
            tokens[filled], tokens[filled + np.uint64(1)] = table[chunk, 0], table[chunk, 1]
            for k in range(2, np.int64(table[chunk, 2])):
                tokens[np.int64(filled) + k] = token_ids[np.int64(table[chunk, 3]) + k]
            filled += table[chunk, 2]
        edges[part] = filled
