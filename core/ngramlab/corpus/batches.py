"""Gets batches from a reader, checks them, and makes them ready for counting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.corpus.lemmas import as_lemmas
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import as_tokens
from ngramlab.io.sources import Piece
from ngramlab.io.streams import HEAD
from ngramlab.plugin.reader import Counts, Reader, Texts, Tokens
from ngramlab.runtime.cancelling import checkpoint

#: The pieces of files that one task reads, each with whether it is the last of its file.
Pieces = list[tuple[Piece, bool]]
#: What ``PieceBatches`` yields after the batches of a piece that is the last of its file.
END_OF_FILE = object()

_KINDS = {"texts": Texts, "tokens": Tokens, "counts": Counts}
#: Small files are read, and small batches of text prepared, until they have so many bytes in all.
_TOGETHER_BYTES = 1 << 19
#: What a file or a batch counts for beyond its content, so that empty ones do not pile up.
_OWN_BYTES = 256


def batches_of(reader: Reader, piece: Piece) -> Iterator[Any]:
    """Yield a piece's batches, and refuse malformed ones: compiled code checks no bounds."""
    with reader.blamed():
        for batch in reader.read(piece):
            checkpoint()
            if not isinstance(batch, _KINDS[reader.yields]):
                raise reader.fault(f"yielded {type(batch).__name__}, but declares {reader.yields}")
            if problem := _problem_with(batch):
                raise reader.fault(problem)
            yield batch


class PieceBatches:
    """The batches of some pieces of files, made ready for counting. They can be read once."""

    def __init__(self, reader: Reader, rules: TextRules, pieces: Pieces) -> None:
        self._reader, self._rules, self._pieces = reader, rules, pieces
        #: How many of the documents so far only hold the place of one that was not selected.
        self.unselected = 0

    def prepared(self) -> Iterator[Any]:
        """Yield the batches, with running text ready to be cut into chunks."""
        return self._prepared(_with_small_files_loaded(self._pieces))

    def for_segments(self) -> Iterator[Any]:
        """Yield the prepared batches, tokenised already if the tokeniser needs whole documents.

        If lemmas are counted, tokens come as their lemmas.
        """
        wants_lemmas = self._rules.unit == "lemma" and self._reader.yields == "tokens"
        if not (wants_lemmas or needs_documents(self._reader, self._rules)):
            yield from self.prepared()
            return
        for piece, is_last in self._pieces:
            batches = self._prepared(iter([(piece, False)]))
            if wants_lemmas:
                yield from (as_lemmas(batch, self._rules, piece.source) for batch in batches)
            else:
                yield from as_tokens(batches, self._rules)
            if is_last:
                yield END_OF_FILE

    def _prepared(self, pieces: Iterator[tuple[Piece, bool]]) -> Iterator[Any]:
        waiting: list[Any] = []
        waiting_bytes = 0
        for piece, is_last in pieces:
            for batch in batches_of(self._reader, piece):
                self.unselected += 0 if isinstance(batch, Counts) else batch.unselected
                is_small = isinstance(batch, Texts) and len(batch.data) < HEAD
                if is_small:
                    waiting.append(batch)
                    waiting_bytes += len(batch.data) + _OWN_BYTES
                if not is_small or waiting_bytes >= _TOGETHER_BYTES:
                    yield from _prepared_together(self._rules, waiting)
                    waiting, waiting_bytes = [], 0
                if not is_small:
                    is_text = isinstance(batch, Texts)
                    yield self._rules.prepare(batch, piece.source) if is_text else batch
            if is_last:
                waiting.append(END_OF_FILE)
        yield from _prepared_together(self._rules, waiting)


def needs_documents(reader: Reader, rules: TextRules) -> bool:
    """Tell whether the reader's text must reach the tokeniser in whole documents."""
    return reader.yields == "texts" and rules.active_tokenizer.needs_documents


def _with_small_files_loaded(pieces: Pieces) -> Iterator[tuple[Piece, bool]]:
    """Yield the pieces, reading small files into memory many at a time.

    Each call to the system hands the interpreter to another thread. If such calls alternate with
    the reader's own work, the threads spend most of their time waking one another.
    """
    waiting: Pieces = []
    waiting_bytes = 0
    for piece, is_last in pieces:
        source = piece.source
        if source.size < HEAD and not source.member:
            piece = Piece(source.loaded(), piece.start, piece.stop)
        waiting.append((piece, is_last))
        waiting_bytes += source.size + _OWN_BYTES
        if waiting_bytes >= _TOGETHER_BYTES:
            yield from waiting
            waiting, waiting_bytes = [], 0
    yield from waiting


def _prepared_together(rules: TextRules, items: list[Any]) -> Iterator[Any]:
    """Prepare small batches of text in one call, which has the effect of one for each.

    ``END_OF_FILE`` may be among the ``items``, and keeps its place.
    """
    batches = [item for item in items if item is not END_OF_FILE]
    if not batches:
        yield from items
        return
    # Nothing is changed across the end of a document, so each batch gets an end of its own.
    sizes = [len(batch.data) for batch in batches]
    stops, documents = np.cumsum(sizes), [len(batch.ends) for batch in batches]
    ends = np.concatenate([batch.ends for batch in batches]) + np.repeat(stops - sizes, documents)
    ends = np.insert(ends.astype(np.int64), np.cumsum(documents), stops)
    joined = Texts(b"".join([batch.data for batch in batches]), ends)
    prepared = rules.prepare(joined)
    if prepared is joined:
        yield from items
        return
    data, first, start = memoryview(prepared.data), 0, 0
    for item in items:
        if item is END_OF_FILE:
            yield item
            continue
        last = first + len(item.ends)
        stop = int(prepared.ends[last])
        yield replace(item, data=data[start:stop], ends=prepared.ends[first:last] - start)
        first, start = last + 1, stop


def _problem_with(batch: Any) -> str | None:
    if isinstance(batch, Counts):
        if batch.ids.ndim != 2 or len(batch.ids) != len(batch.counts):
            return "yielded ids that are not a row for each count"
        if batch.counts.min(initial=0) < 0:
            return "yielded a negative count"
        if batch.forms is None or not batch.ids.size:
            return None
        is_valid = batch.ids.min() >= -2 and batch.ids.max() < len(batch.forms)
        return None if is_valid else "yielded an id that is not in its forms"
    length = memoryview(batch.data).nbytes if isinstance(batch, Texts) else len(batch.forms)
    ends = np.asarray(batch.ends)
    descends = len(ends) > 1 and (ends[1:] < ends[:-1]).any()
    if descends or (len(ends) and (ends[0] < 0 or ends[-1] > length)):
        return "yielded document ends that do not ascend within the batch"
    if batch.ids is not None and len(batch.ids) != len(ends):
        return "yielded ids that are not one for each of the document ends"
    if not 0 <= batch.unselected <= len(ends):
        return "yielded a number of unselected documents that the batch does not have"
    if isinstance(batch, Tokens):
        forms = batch.forms
        if forms.null_count or (
            isinstance(forms, pa.DictionaryArray) and forms.dictionary.null_count
        ):
            return "yielded a null token"
        if batch.lemmas and (rows := batch.lemmas.of_tokens) is not None:
            is_within = rows.min(initial=0) >= 0 and rows.max(initial=0) < len(batch.lemmas.forms)
            if len(rows) != length or (length and not is_within):
                return "yielded lemmas whose `of_tokens` is not a row for each token"
    return None
