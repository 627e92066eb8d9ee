"""The layout of a compact tree in a stream of bits, and the kernels that read it.

It is the tree of ``cells``: a node is a context, its rows are the words that follow it, and its
children are the contexts with one more word in front. A node is read downward from its address,
and its children lie below it. Its fields are, with their bits (g is Elias's gamma code):

    1  implied     if set:  g  the back-off's code + 1
                   if not:  8  the back-off's code,  1  by rank,  g  rows + 1
    g  children + 1, with 0 and 1 exchanged; the longest contexts lack this
    5  the bits of a child's word, if there are children
    6  the bits of a child's distance below this node, if there are several
       the rows' table, from keys to the codes of probabilities
       the children's table, from words to distances

A word that follows a context has mostly followed the shorter context too. So a row's key is its
*rank*, its index in the parent's table, which takes few bits. If not ``by rank``, it is the word.

Most contexts have one row. As probabilities sum to 1, that row's is *implied* by the back-off
weight b and the word's probability q in the parent: it is 1 - b (1 - q), and is not stored.

A table's entries are grouped into buckets by their keys' lowest bits, which need then not be
stored. The table has the index at which each bucket but the first starts, and then the entries.
"""

import numpy as np

from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.lazy import Array, Floats
from ngramlab.lm.cells import BATCH, NOTHING
from ngramlab.native.compiling import kernel, leading_zeros, load_eight, prefetch

CODE_BITS, WORD_WIDTH_BITS, DISTANCE_WIDTH_BITS = 8, 5, 6
#: The two codebooks of each length of context.
PROBABILITY, BACKOFF = range(2)
#: A table has a bucket for every 4 to 8 entries.
_BUCKET_LOAD_BITS = 3
#: A table: its address, its number of entries, and the bits of a key and of a value.
TableShape = tuple[int, int, int, int]

# The columns of ``look_up``'s scratch array, which has a row for each word of a batch. ``_ACTIVE``
# lists the rows that are still being searched. A search of a table has the columns after those.
_ACTIVE, _NODE, _BEFORE, _REACH, _RANK, _PARENT_ROWS, _BACKOFF_CODE, _BOTTOM, _ROWS = range(9)
_AT, _FIRST, _STOP, _KEY_BITS, _VALUE_BITS, _KEY, _SEARCH_COLUMNS = range(7)
_CHILDREN = _ROWS + _SEARCH_COLUMNS
_WORK_COLUMNS = _CHILDREN + _SEARCH_COLUMNS


@kernel
def bit_length(number: int) -> int:
    """Return how many bits a number takes without its leading zeros; 0 takes none."""
    return 64 - leading_zeros(np.uint64(number))


@kernel
def bucket_bits(entries: int, key_bits: int) -> int:
    """Return how many of a key's lowest bits choose its bucket."""
    return min(bit_length(entries >> _BUCKET_LOAD_BITS), key_bits)


@kernel
def table_bits(entries: int, key_bits: int, value_bits: int) -> int:
    """Return the size of a table in bits: the starts of its buckets, and its entries."""
    low = bucket_bits(entries, key_bits)
    return ((1 << low) - 1) * bit_length(entries) + entries * (key_bits - low + value_bits)


@kernel
def rank_bits(parent_rows: int) -> int:
    """Return the bits of a key that is an index among the parent's rows."""
    return bit_length(max(parent_rows - 1, 0))


@kernel
def implied_probability(backoff: float, in_parent: float) -> float:
    """Return the probability of a context's only row: all that backing off leaves over."""
    return 1.0 - backoff * (1.0 - in_parent)


@kernel
def _window(data: Array, at: int) -> np.uint64:
    """Return the bits below an address as the top of an integer. At least 57 of them are valid."""
    return np.uint64(load_eight(data, ((at + 7) >> 3) - 8) << np.uint64(-at & 7))


@kernel
def _field(data: Array, at: int, bits: int) -> int:
    """Return the number in the ``bits`` bits below an address, of which there may be 0 to 57."""
    return int(np.int64(_window(data, at) >> np.uint64(1) >> np.uint64(63 - bits)))


@kernel
def _gamma(data: Array, at: int) -> tuple[int, int]:
    """Return a gamma-coded number less 1, and the address after it."""
    window = _window(data, at)
    bits = 2 * leading_zeros(window) + 1
    return int(np.int64(window >> np.uint64(64 - bits))) - 1, at - bits


@kernel
def _read_node(
    data: Array, at: int, is_longest: bool, parent_rows: int, word_bits: int
) -> tuple[int, bool, TableShape, TableShape]:
    """Return a node's back-off code, whether its rows go by rank, and its two tables."""
    head = _field(data, at, CODE_BITS + 2)
    if head >> CODE_BITS + 1:
        code, at = _gamma(data, at - 1)
        by_rank, rows, code_bits = True, 1, 0
    else:
        rows, at = _gamma(data, at - CODE_BITS - 2)
        code, by_rank, code_bits = head >> 1, head & 1 == 1, CODE_BITS
    children = child_bits = distance_bits = 0
    if not is_longest:
        children, at = _gamma(data, at)
        children ^= children < 2
        widths = _field(data, at, WORD_WIDTH_BITS + DISTANCE_WIDTH_BITS)
        child_bits = widths >> DISTANCE_WIDTH_BITS
        distance_bits = (widths & (1 << DISTANCE_WIDTH_BITS) - 1) * (children > 1)
        at -= WORD_WIDTH_BITS * (children > 0) + DISTANCE_WIDTH_BITS * (children > 1)
    key_bits = rank_bits(parent_rows) if by_rank else word_bits
    below = at - table_bits(rows, key_bits, code_bits)
    return (
        code,
        by_rank,
        (at, rows, key_bits, code_bits),
        (below, children, child_bits, distance_bits),
    )


@kernel
def _bucket(data: Array, at: int, entries: int, low: int, bucket: int) -> tuple[int, int]:
    """Return the index of a bucket's first entry, and the index after its last."""
    bits = bit_length(entries)
    first = _field(data, at - (bucket - 1) * bits, bits) if bucket else 0
    return first, _field(data, at - bucket * bits, bits) if bucket + 1 < 1 << low else entries


@kernel
def _start_search(
    data: Array, work: Array, k: int, search: int, table: TableShape, key: int
) -> None:
    """Record what word k of the batch looks for in a table, and prefetch its bucket's start."""
    at, entries, key_bits, value_bits = table
    entries *= (key >= 0) & (key >> key_bits == 0)
    work[k, search + _AT], work[k, search + _STOP], work[k, search + _KEY] = at, entries, key
    work[k, search + _KEY_BITS], work[k, search + _VALUE_BITS] = key_bits, value_bits
    bucket = key & (1 << bucket_bits(entries, key_bits)) - 1
    prefetch(data, (at - bucket * bit_length(entries) >> 3) - 1)


@kernel
def _narrow_search(data: Array, work: Array, k: int, search: int) -> None:
    """Narrow a recorded search to the entries of one bucket, and prefetch them."""
    at, entries, key = work[k, search + _AT], work[k, search + _STOP], work[k, search + _KEY]
    key_bits, first = work[k, search + _KEY_BITS], 0
    low = bucket_bits(entries, key_bits)
    if low:
        first, work[k, search + _STOP] = _bucket(data, at, entries, low, key & (1 << low) - 1)
        at -= ((1 << low) - 1) * bit_length(entries)
        at -= first * (key_bits - low + work[k, search + _VALUE_BITS])
        work[k, search + _AT], work[k, search + _KEY] = at, key >> low
        work[k, search + _KEY_BITS] = key_bits - low
        prefetch(data, (at >> 3) - 1)
        prefetch(data, (at >> 3) - 24)
    work[k, search + _FIRST] = first


@kernel
def _finish_search(data: Array, work: Array, k: int, search: int) -> tuple[int, int]:
    """Scan the bucket, and return the key's index in the table, or -1, and its value."""
    at, key = work[k, search + _AT], work[k, search + _KEY]
    key_bits, value_bits = work[k, search + _KEY_BITS], work[k, search + _VALUE_BITS]
    index, stop = work[k, search + _FIRST], work[k, search + _STOP]
    while index < stop and _field(data, at, key_bits) != key:
        index, at = index + 1, at - key_bits - value_bits
    found = index < stop
    return index if found else -1, _field(data, at - key_bits * found, value_bits)


@kernel
def look_up(
    data: Array,
    roots: Array,
    unigrams: Floats,
    codebooks: Floats,
    unseen_context: float,
    ids: Array,
    at: Array,
    probability: Floats,
    matched: Array,
    paths: Array,
) -> None:
    """Fill in the probability of each ``ids[at]``, and the length of the n-gram that gave it.

    It goes from the shortest context to the longest. One that lists the word replaces the
    probability, and any other multiplies it by its back-off weight. If ``paths`` has rows, row d
    gets the nodes of the contexts of d + 1 words. A whole batch takes each step together, so that
    its cache misses overlap.
    """
    work = np.empty((BATCH, _WORK_COLUMNS), np.int64)
    depths, word_bits = len(codebooks), bit_length(len(roots) - 1)
    for first in range(0, len(at), BATCH):
        count = 0
        for k in range(min(BATCH, len(at) - first)):
            i = first + k
            probability[i], matched[i] = unigrams[ids[at[i]]], 1
            before = int(np.int64(ids[at[i] - 1])) if depths else NOTHING
            if before != NOTHING:
                before *= before != END_ID
                work[k, _NODE], work[k, _BEFORE], work[k, _REACH] = roots[before], before, 1
                work[k, _PARENT_ROWS], work[count, _ACTIVE] = 0, k
                prefetch(data, (work[k, _NODE] >> 3) - 1)
                count += roots[before] != 0
                probability[i] *= 1.0 if roots[before] else unseen_context
        for depth in range(depths):
            is_longest = depth == depths - 1
            for j in range(count):
                k = work[j, _ACTIVE]
                place = at[first + k]
                if len(paths):
                    paths[depth, first + k] = work[k, _NODE]
                work[k, _BACKOFF_CODE], by_rank, rows, children = _read_node(
                    data, work[k, _NODE], is_longest, work[k, _PARENT_ROWS], word_bits
                )
                key = work[k, _RANK] if by_rank else int(np.int64(ids[place]))
                _start_search(data, work, k, _ROWS, rows, key)
                work[k, _PARENT_ROWS] = rows[1]
                if not is_longest:
                    before = START_ID
                    if work[k, _BEFORE] != START_ID:
                        before = int(np.int64(ids[place - 2 - depth]))
                    _start_search(data, work, k, _CHILDREN, children, before * (before != END_ID))
                    work[k, _BOTTOM] = children[0] - table_bits(
                        children[1], children[2], children[3]
                    )
            for j in range(count):
                _narrow_search(data, work, work[j, _ACTIVE], _ROWS)
                if not is_longest:
                    _narrow_search(data, work, work[j, _ACTIVE], _CHILDREN)
            waiting, count = count, 0
            for j in range(waiting):
                k = work[j, _ACTIVE]
                i, backoff = first + k, codebooks[depth, BACKOFF, work[k, _BACKOFF_CODE]]
                work[k, _RANK], code = _finish_search(data, work, k, _ROWS)
                if work[k, _RANK] < 0:
                    probability[i] *= backoff
                else:
                    matched[i] = work[k, _REACH] + 1
                    if work[k, _ROWS + _VALUE_BITS]:
                        probability[i] = codebooks[depth, PROBABILITY, code]
                    else:
                        probability[i] = implied_probability(backoff, probability[i])
                if is_longest:
                    continue
                if work[k, _BEFORE] != START_ID:
                    before = int(np.int64(ids[at[i] - 2 - depth]))
                    work[k, _BEFORE] = before * (before != END_ID)
                    work[k, _REACH] += 1
                child, distance = _finish_search(data, work, k, _CHILDREN)
                if child >= 0:
                    work[k, _NODE], work[count, _ACTIVE] = work[k, _BOTTOM] - distance, k
                    prefetch(data, (work[k, _NODE] >> 3) - 1)
                    count += 1
                elif work[k, _BEFORE] != NOTHING:
                    probability[i] *= unseen_context


@kernel
def sizes(data: Array, nodes: Array, is_longest: bool) -> Array:
    """Return two rows: how many rows each node has, and how many children."""
    counts = np.empty((2, len(nodes)), np.int64)
    for i in range(len(nodes)):
        _, _, rows, children = _read_node(data, nodes[i], is_longest, 0, 0)
        counts[0, i], counts[1, i] = rows[1], children[1]
    return counts


@kernel
def unpack(
    data: Array,
    nodes: Array,
    is_longest: bool,
    parent_rows: Array,
    word_bits: int,
    wants_children: bool,
    total: int,
) -> tuple[Array, Array, Array, Array]:
    """Read the rows' or the children's table of each node, ``total`` entries in all.

    Return each node's back-off code and whether it goes by rank, and each entry's key and value.
    A child's value is its address, and an implied probability's is -1.
    """
    codes, ranked = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.bool_)
    keys, values, filled = np.empty(total, np.int64), np.empty(total, np.int64), 0
    for i in range(len(nodes)):
        codes[i], ranked[i], rows, children = _read_node(
            data, nodes[i], is_longest, parent_rows[i], word_bits
        )
        top, entries, key_bits, value_bits = children if wants_children else rows
        low = bucket_bits(entries, key_bits)
        bottom = top - table_bits(entries, key_bits, value_bits)
        at = top - ((1 << low) - 1) * bit_length(entries)
        for bucket in range(1 << low):
            first, stop = _bucket(data, top, entries, low, bucket)
            for _ in range(first, stop):
                keys[filled] = _field(data, at, key_bits - low) << low | bucket
                value = _field(data, at - (key_bits - low), value_bits)
                values[filled] = bottom - value if wants_children else value - (value_bits == 0)
                filled, at = filled + 1, at - (key_bits - low + value_bits)
    return codes, ranked, keys, values
