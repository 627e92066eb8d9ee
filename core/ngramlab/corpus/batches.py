"""Gets batches from a reader, checks them, and makes them ready for counting."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.corpus.lemmas import as_lemmas
from ngramlab.corpus.small_files import (
    OWN_BYTES,
    TOGETHER_BYTES,
    Pieces,
    WholeFiles,
    with_small_files_loaded,
)
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import as_tokens
from ngramlab.io.sources import Piece
from ngramlab.io.streams import HEAD
from ngramlab.lazy import Ints
from ngramlab.plugin.reader import Counts, Reader, Texts, Tokens
from ngramlab.runtime.cancelling import checkpoint

#: What ``PieceBatches`` yields after the batches of a piece that is the last of its file.
END_OF_FILE = object()

_KINDS = {"texts": Texts, "tokens": Tokens, "counts": Counts}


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
    """Reads pieces of files as batches that are ready for counting."""

    def __init__(self, reader: Reader, rules: TextRules) -> None:
        self._reader, self._rules = reader, rules
        self._wants_lemmas = rules.unit == "lemma" and reader.yields == "tokens"
        #: How many of the documents so far only hold the place of one that was not selected.
        self.unselected = 0

    def prepared(self, piece: Piece) -> Iterator[Any]:
        """Yield a piece's batches, with running text ready to be cut into chunks."""
        return self._prepared([(piece, False)])

    def for_segments(self, piece: Piece) -> Iterator[Any]:
        """Yield the prepared batches, tokenised already if the tokeniser needs whole documents.

        If lemmas are counted, tokens come as their lemmas.
        """
        batches = self.prepared(piece)
        if self._wants_lemmas:
            return (as_lemmas(batch, self._rules, piece.source) for batch in batches)
        if needs_documents(self._reader, self._rules):
            return as_tokens(batches, self._rules)
        return batches

    def of_files(self, pieces: Pieces) -> Iterator[Any]:
        """Yield ``for_segments`` of all the pieces, with ``END_OF_FILE`` after each file.

        Small files may come as ``WholeFiles`` instead.
        """
        if self._wants_lemmas or needs_documents(self._reader, self._rules):
            for piece, is_last in pieces:
                yield from self.for_segments(piece)
                if is_last:
                    yield END_OF_FILE
            return
        for run in with_small_files_loaded(self._reader, pieces):
            if isinstance(run, WholeFiles):
                checkpoint()
                yield WholeFiles(self._rules.prepare(run.texts))
            else:
                yield from self._prepared(run)

    def _prepared(self, pieces: Pieces) -> Iterator[Any]:
        waiting: list[Any] = []
        waiting_bytes = 0
        for piece, is_last in pieces:
            for batch in batches_of(self._reader, piece):
                self.unselected += 0 if isinstance(batch, Counts) else batch.unselected
                is_small = isinstance(batch, Texts) and len(batch.data) < HEAD
                if is_small:
                    waiting.append(batch)
                    waiting_bytes += len(batch.data) + OWN_BYTES
                if not is_small or waiting_bytes >= TOGETHER_BYTES:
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


def joined_texts(parts: Sequence[bytes | memoryview], ends: Sequence[Ints]) -> Texts:
    """Join the data of several batches, given the ends of the documents within each."""
    starts = np.cumsum([0, *map(len, parts[:-1])])
    shifted = np.concatenate(ends) + np.repeat(starts, [*map(len, ends)])
    return Texts(parts[0] if len(parts) == 1 else b"".join(parts), shifted.astype(np.int64))


def _prepared_together(rules: TextRules, items: list[Any]) -> Iterator[Any]:
    """Prepare small batches of text in one call, which has the effect of one for each.

    ``END_OF_FILE`` may be among the ``items``, and keeps its place.
    """
    batches = [item for item in items if item is not END_OF_FILE]
    if not batches:
        yield from items
        return
    # Nothing is changed across the end of a document, so each batch gets an end of its own.
    joined = joined_texts([batch.data for batch in batches], [batch.ends for batch in batches])
    stops = np.cumsum([len(batch.data) for batch in batches])
    places = np.cumsum([len(batch.ends) for batch in batches])
    joined = replace(joined, ends=np.insert(joined.ends, places, stops))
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
