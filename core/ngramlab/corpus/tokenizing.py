"""Turns the chunks of a segment, or whole documents, into tokens."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from ngramlab.compiled import kernel
from ngramlab.corpus.text_rules import TextRules
from ngramlab.interfaces.reader import Texts, Tokens
from ngramlab.interning import Interner
from ngramlab.lazy import Array
from ngramlab.strings import as_strings


def tokenize_chunks(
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
