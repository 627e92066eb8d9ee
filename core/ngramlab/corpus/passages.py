"""Gives language models a corpus's documents as they were written, by reading its files again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.alignment import align, join_tokens, passages_of, with_lemmas
from ngramlab.corpus.batches import PieceBatches
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.folds import random_order
from ngramlab.corpus.inputs import Inputs
from ngramlab.corpus.lemmas import as_lemmas
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.text_rules import TextRules
from ngramlab.errors import InputError
from ngramlab.io.sources import Piece, Source
from ngramlab.lazy import Array
from ngramlab.native.interning import Interner
from ngramlab.native.strings import as_strings, composed, from_buffers
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.reader import Reader, Texts

#: The bytes of text, or the tokens, that are gathered before they are handed out. Only a document
#: longer than this is ever divided.
BLOCK_LENGTH = 1 << 20
#: A sample is drawn in stretches of so many tokens, so that it is spread over long documents.
STRETCH_TOKENS = 512
#: The id of a token that is no part of the sample, and only gives it its context.
CONTEXT_ID = START_ID
_DOCUMENTS_AT_ONCE = 10_000


@dataclass(frozen=True)
class _Chosen:
    """The documents that are wanted, in input order, as columns of ``DocumentRows``."""

    row: Array
    number: Array
    file: Array
    #: How many more tokens each is to give. These count down while the documents are read.
    remaining: Array
    #: Whether the sample ends before the document does.
    is_cut_short: Array
    #: Where each one's part of the sample ends. This and the stretches count the tokens of all
    #: the documents in turn.
    sample_ends: Array
    stretch_starts: Array
    stretch_stops: Array

    @classmethod
    def of(cls, corpus: Corpus, folds: int, max_tokens: int | None, seed: int) -> "_Chosen":
        index = corpus.document_index
        blocks = [np.stack([r.number, r.file, r.tokens])[:, r.fold < folds] for r in index.rows()]
        number, file, tokens = np.hstack(blocks).astype(np.int64)
        row, ends = np.flatnonzero(index.folds.of_used() < folds), np.cumsum(tokens)
        if max_tokens is None:
            document, starts, stops = np.arange(len(tokens)), ends - tokens, ends
        else:
            document, starts, stops = _draw_stretches(tokens, max_tokens, seed)
        is_last = np.diff(document, append=-1) != 0
        used, sample_ends = document[is_last], stops[is_last]
        wanted = sample_ends - (ends - tokens)[used]
        places = row[used], number[used], file[used]
        return cls(*places, wanted, wanted < tokens[used], sample_ends, starts, stops)


def _draw_stretches(tokens: Array, max_tokens: int, seed: int) -> tuple[Array, Array, Array]:
    """Cut documents of these lengths into stretches, and draw ``max_tokens`` worth of them.

    Return each one's document, start and stop, in the corpus's order.
    """
    counts, ends = -(-tokens // STRETCH_TOKENS), np.cumsum(tokens)
    document = np.repeat(np.arange(len(tokens)), counts)
    within = np.arange(len(document)) - (np.cumsum(counts) - counts)[document]
    starts = (ends - tokens)[document] + within * STRETCH_TOKENS
    lengths = np.minimum(ends[document] - starts, STRETCH_TOKENS)
    order = random_order(len(lengths), seed)
    drawn_before = np.cumsum(lengths[order]) - lengths[order]
    lengths[order] = np.clip(max_tokens - drawn_before, 0, lengths[order])
    is_drawn = lengths > 0
    return document[is_drawn], starts[is_drawn], (starts + lengths)[is_drawn]


class _Parts(NamedTuple):
    """Consecutive parts of documents, each a list of bytes or of tokens."""

    lists: pa.Array
    #: For each part, its document's number in the input, or its index among the chosen ones.
    document: Array


def passages(
    corpus: Corpus, inputs: Inputs, folds: int, max_tokens: int | None, seed: int, context: int = 0
) -> Iterator[tuple[Passages, Array]]:
    """Yield the documents of the first ``folds`` folds in blocks, each with its tokens' word ids.

    With ``max_tokens``, stretches are drawn at random until they have just that many tokens; the
    last one drawn is cut short to fit. Each comes after ``context`` earlier tokens of its document,
    whose id is ``CONTEXT_ID``. Where the reader yields tokens, and for documents from memory, the
    writing is lost, and the text is the tokens with spaces between them.
    """
    chosen = _Chosen.of(corpus, folds, max_tokens, seed)
    reader = inputs.reader
    parts = _from_files(corpus, reader, chosen) if reader else _from_streams(corpus, folds, chosen)
    vocabulary = Interner(corpus.ids)
    vocabulary.number(corpus.words)
    for block, documents in _tokenized(parts, reader, corpus.rules):
        found, remaining = np.diff(block.offsets), chosen.remaining[documents]
        chosen.remaining[documents] -= np.minimum(found, remaining)
        if ((found > remaining) & ~chosen.is_cut_short[documents]).any():
            raise _changed(corpus)
        first_places = chosen.sample_ends[documents] - remaining
        is_drawn, is_kept = _in_sample(block, first_places, remaining, chosen, context)
        block = _excerpts(block, is_kept)
        ids = vocabulary.number(block.forms) + np.uint32(FIRST_WORD_ID)
        if ids.max(initial=0) >= corpus.ids:
            raise _changed(corpus)
        if len(ids):
            yield block, np.where(is_drawn[is_kept], ids, CONTEXT_ID)
    if chosen.remaining.any():
        raise _changed(corpus)


def passages_in_memory(
    documents: Sequence[str | Sequence[str]], rules: TextRules
) -> Iterator[Passages]:
    """Yield in blocks documents that are texts, or lists of tokens."""
    for is_text, run in groupby(documents, lambda document: isinstance(document, str)):
        while some := list(islice(run, _DOCUMENTS_AT_ONCE)):
            if is_text:
                yield passages_of(_as_written(as_strings(cast(list[str], some))), rules)
            else:
                lists = pa.array(some, pa.large_list(pa.large_string()))
                if rules.unit == "lemma":
                    paired = with_lemmas(lists.values, rules.units(lists.values))
                    lists = pa.LargeListArray.from_arrays(lists.offsets, paired)
                yield join_tokens(lists, rules)


def _as_written(texts: pa.Array) -> pa.Array:
    """Undo what depends on how a file was saved: line ends, decomposed letters, outer space."""
    return composed(pc.ascii_trim_whitespace(pc.replace_substring_regex(texts, "\r\n?", "\n")))


def _tokenized(
    parts: Iterable[_Parts], reader: Reader | None, rules: TextRules
) -> Iterator[tuple[Passages, Array]]:
    """Gather parts into blocks and find their tokens. Yield each with its texts' documents."""
    is_text = reader is not None and reader.yields == "texts"
    keep_whole = is_text and rules.active_tokenizer.needs_documents
    for lists, documents in _blocks(parts, keep_whole=keep_whole):
        if is_text:
            texts = from_buffers(np.asarray(lists.offsets), np.asarray(lists.values))
            yield align(_as_written(texts), rules), documents
        else:
            yield join_tokens(lists, rules), documents


def _changed(corpus: Corpus) -> InputError:
    return InputError(
        f"reading {corpus.label} a second time gave other words",
        fix="run again, and leave the files as they are until the run has ended.",
    )


def _from_files(corpus: Corpus, reader: Reader, chosen: _Chosen) -> Iterator[_Parts]:
    """Read the files that have chosen documents, each as far as the last of those."""
    files, from_end = np.unique(chosen.file[::-1], return_index=True)
    before_file = corpus.document_index.before_file
    for file, last in zip(files, len(chosen.file) - 1 - from_end, strict=True):
        first = before_file[file] + 1
        for lists, numbers in _parts_of_file(corpus.sources[file], reader, corpus.rules, first):
            yield _wanted(lists, numbers, chosen.number[: last + 1], chosen)
            if numbers[-1] > chosen.number[last] or not chosen.remaining[last]:
                break


def _parts_of_file(
    source: Source, reader: Reader, rules: TextRules, number: int
) -> Iterator[_Parts]:
    """Read a file whose first document has this number. Each batch ends in an open document."""
    for batch in PieceBatches(reader, rules).prepared(Piece(source)):
        if isinstance(batch, Texts):
            values = pa.array(np.frombuffer(batch.data, np.uint8))
        else:
            values = as_strings(batch.forms)
            if rules.unit == "lemma":
                values = with_lemmas(values, as_strings(as_lemmas(batch, rules, source).forms))
        edges = np.concatenate([[0], batch.ends, [len(values)]]).astype(np.int64)
        numbers = number + np.arange(len(edges) - 1)
        yield _Parts(pa.LargeListArray.from_arrays(edges, values), numbers)
        number = numbers[-1]


def _from_streams(corpus: Corpus, folds: int, chosen: _Chosen) -> Iterator[_Parts]:
    document_folds = corpus.document_index.folds.of_used()
    for fold, stream in enumerate(corpus.streams[:folds]):
        for tokens, ends, rows in stream.blocks(document_folds, fold, BLOCK_LENGTH // 4):
            words = corpus.forms(tokens[tokens != END_ID])
            edges = np.concatenate([[0], ends - np.arange(len(ends)), [len(words)]])
            yield _wanted(pa.LargeListArray.from_arrays(edges, words), rows, chosen.row, chosen)


def _wanted(lists: pa.Array, labels: Array, wanted: Array, chosen: _Chosen) -> _Parts:
    """Keep the parts whose labels are in ``wanted``, which is a column of ``chosen``."""
    document = np.minimum(np.searchsorted(wanted, labels), len(wanted) - 1)
    is_finished = chosen.is_cut_short[document] & (chosen.remaining[document] == 0)
    keep = (wanted[document] == labels) & ~is_finished
    return _Parts(_filtered(lists, keep), document[keep])


def _filtered(lists: pa.Array, keep: Array) -> pa.Array:
    """Return ``lists.filter(keep)``.

    Arrow would copy the lists value by value, but it filters a flat array a whole run at a time.
    """
    if keep.all():
        return lists
    lengths = np.diff(lists.offsets)
    values = lists.flatten().filter(np.repeat(keep, lengths))
    return pa.LargeListArray.from_arrays(np.append(0, np.cumsum(lengths[keep])), values)


def _blocks(parts: Iterable[_Parts], *, keep_whole: bool) -> Iterator[_Parts]:
    """Gather parts into blocks of about ``BLOCK_LENGTH``, with one list for each document."""
    held: list[_Parts] = []
    length = 0
    for some in parts:
        if not len(some.document):
            continue
        held.append(some)
        length += len(some.lists.values)
        if length < BLOCK_LENGTH or (keep_whole and held[0].document[0] == some.document[-1]):
            continue
        lists, document = _merged(held)
        # The last document may go on, so it waits for the next block unless it is long already.
        held, length = [_Parts(lists[-1:], document[-1:])], len(lists[-1])
        if keep_whole or length < BLOCK_LENGTH:
            lists, document = lists[:-1], document[:-1]
        else:
            held, length = [], 0
        yield _Parts(lists, document)
    if held:
        yield _merged(held)


def _merged(parts: list[_Parts]) -> _Parts:
    """Join the consecutive parts of each document."""
    lists = pa.concat_arrays([some.lists for some in parts])
    document = np.concatenate([some.document for some in parts])
    first = np.flatnonzero(np.diff(document, prepend=-1))
    offsets = np.asarray(lists.offsets)[np.append(first, len(document))]
    return _Parts(pa.LargeListArray.from_arrays(offsets, lists.values), document[first])


def _in_sample(
    block: Passages, first_places: Array, remaining: Array, chosen: _Chosen, context: int
) -> tuple[Array, Array]:
    """Tell which tokens lie in a stretch, and which do so or are at most ``context`` before one.

    Each text begins at one of ``first_places``, and has no stretch after its ``remaining`` tokens.
    """
    found = np.diff(block.offsets)
    within = np.arange(len(block.forms)) - np.repeat(block.offsets[:-1], found)
    is_wanted = within < np.repeat(remaining, found)
    places = np.where(is_wanted, within + np.repeat(first_places, found), 0)
    ahead = chosen.stretch_starts[np.searchsorted(chosen.stretch_stops, places, "right")] - places
    return is_wanted & (ahead <= 0), is_wanted & (ahead <= context)


def _excerpts(block: Passages, is_kept: Array) -> Passages:
    """Make a text of each run of kept tokens. Texts without any are left out."""
    found = np.diff(block.offsets)
    if is_kept.all() and found.all():
        return block
    kept = np.flatnonzero(is_kept)
    text = np.repeat(np.arange(len(found)), found)[kept]
    begins = np.flatnonzero((np.diff(kept, prepend=-2) > 1) | (np.diff(text, prepend=-1) > 0))
    offsets = np.append(begins, len(kept))
    text, first, last = text[begins], kept[begins], kept[offsets[1:] - 1]
    # At a text's own ends, what the tokeniser drops stays with it.
    starts = np.where(first == block.offsets[text], 0, block.starts[first])
    lengths = np.asarray(pc.utf8_length(block.texts))[text]
    stops = np.where(last == block.offsets[text + 1] - 1, lengths, block.stops[last])
    whole = block.texts.to_pylist()
    texts = [whole[i][start:stop] for i, start, stop in zip(text, starts, stops, strict=True)]
    shift = np.repeat(starts, np.diff(offsets))
    places = block.starts[kept] - shift, block.stops[kept] - shift
    return Passages(as_strings(texts), offsets, block.forms.take(kept), *places)
