"""Writes an exact tree as a compact model file, in the layout that ``layout`` describes."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ngramlab import progress
from ngramlab.lazy import Array, Floats
from ngramlab.lm import model_file
from ngramlab.lm.cells import low_bits
from ngramlab.lm.compact.codebooks import Codebooks, bin_of, fitted, histograms
from ngramlab.lm.compact.layout import (
    BACKOFF,
    CODE_BITS,
    DISTANCE_WIDTH_BITS,
    PROBABILITY,
    WORD_WIDTH_BITS,
    bit_length,
    bucket_bits,
    implied_probability,
    rank_bits,
    table_bits,
)
from ngramlab.lm.compact.tree import CompactTree
from ngramlab.lm.tree import Tree
from ngramlab.native.compiling import kernel, read_only
from ngramlab.runtime.budget import Budget

#: The roots are divided into this many parts, so that the file is the same with any workers.
_PARTS = 16
#: The encoder hands over its output whenever it has this many cells.
_FLUSH_CELLS = 1 << 20
#: An implied probability is used if it is this close, or as close as its code would be.
_IMPLIED_TOLERANCE = 0.01
#: What a worker takes for each word of the vocabulary and each length of context.
_BYTES_PER_ID = 64

# The columns of ``stack``, which has a row for each node from a root down to the current one.
_NODE, _WORD, _NEXT_SLOT, _ROWS, _CHILDREN, _BY_RANK, _IMPLIED, _CODE, _STACK_COLUMNS = range(9)
# The columns of ``tables``, which has the rows and then the children of each node on the stack.
_KEY, _VALUE, _INDEX, _ROW_WORD = range(4)
# The columns of ``listed``, which has the last node of each length that listed a word.
_LISTED_BY, _RANK, _DECODED = range(3)
# The entries of ``state``: where encoding stands. Addresses count from the part's first bit.
_DEPTH, _ROOT, _TOP, _FLUSHED = range(4)


def write_compact(tree: Tree, path: Path, budget: Budget, scratch: Path) -> None:
    """Encode the subtrees in parts, each into a file in ``scratch``, and join those at ``path``."""
    depths, words = tree.header.order - 1, np.flatnonzero(tree.roots)
    parts = [words[first::_PARTS] for first in range(min(_PARTS, len(words)))]
    files = [scratch / f"compact-{i}" for i in range(len(parts))]
    cells, bits = read_only(tree.cells), low_bits(len(tree.roots))
    at_once = min(budget.sharing, budget.at_once(_BYTES_PER_ID * depths * len(tree.roots)))
    roots = np.zeros(len(tree.roots), np.int64)
    with (
        ThreadPoolExecutor(at_once) as pool,
        progress.stage("Compacting", 3 * len(parts)) as advance,
        model_file.writing(path) as model,
    ):
        totals = histograms(cells, tree.roots[words[:0]], bits, depths)
        for some in pool.map(lambda part: histograms(cells, tree.roots[part], bits, depths), parts):
            totals += some
            advance(1)
        books = fitted(totals)
        encoded = pool.map(partial(_write_part, tree, books), parts, files)
        for part, file, addresses in zip(parts, files, encoded, strict=True):
            roots[part] = addresses + 64 * model.cells
            with file.open("rb") as stream:
                while piece := stream.read(8 * _FLUSH_CELLS):
                    model.add_cells(np.frombuffer(piece, np.uint64))
            file.unlink()
            advance(2)
        vectors = roots, tree.unigrams, tree.alone, tree.known
        model.finish(CompactTree(tree.header, tree.vocabulary, cells[:0], *vectors, books.values))


def _write_part(tree: Tree, books: Codebooks, words: Array, path: Path) -> Array:
    """Write the subtrees of some one-word contexts to a file, and return their addresses in it."""
    depths, ids = tree.header.order - 1, len(tree.roots)
    roots, state = tree.roots[words].astype(np.int64), np.array([-1, 0, 0, 0])
    stack, buckets = np.zeros((depths, _STACK_COLUMNS), np.int64), np.zeros(ids, np.int64)
    tables, listed = np.empty((2 * depths, ids, 4), np.int64), np.zeros((depths, ids, 3))
    # There is room for one more node, which takes less than three cells for each word.
    out = np.zeros(_FLUSH_CELLS + 3 * ids + 8, np.uint64)
    arrays = read_only(tree.cells), low_bits(ids), *books, roots, state, stack, tables, listed
    with path.open("wb") as file:
        while state[_ROOT] < len(roots):
            _encode(*arrays, buckets, out, 64 * _FLUSH_CELLS)
            whole = (state[_TOP] - state[_FLUSHED]) // 64
            file.write(out[:whole].data)
            out[0], out[1 : whole + 1] = out[whole], 0
            state[_FLUSHED] += 64 * whole
        file.write(out[:1].data)
    return roots


@kernel
def _put(out: Array, at: int, value: int, bits: int) -> int:
    """Write a field below an address, into cells that are zero there; return the next address."""
    at -= bits
    cell, shift = np.uint64(at >> 6), np.uint64(at & 63)
    out[cell] |= np.uint64(value) << shift
    out[cell + np.uint64(1)] |= np.uint64(value) >> np.uint64(1) >> (np.uint64(63) - shift)
    return at


@kernel
def _gamma_bits(number: int) -> int:
    """Return the length of a positive number in Elias's gamma code."""
    return 2 * bit_length(number) - 1


@kernel
def _arrange(tables: Array, t: int, entries: int, key_bits: int, buckets: Array) -> None:
    """Give each entry of table t its index, by a counting sort. ``buckets`` gets their ends."""
    mask = (1 << bucket_bits(entries, key_bits)) - 1
    for bucket in range(mask + 1):
        buckets[bucket] = 0
    for i in range(entries):
        buckets[tables[t, i, _KEY] & mask] += 1
    start = 0
    for bucket in range(mask + 1):
        buckets[bucket], start = start, start + buckets[bucket]
    for i in range(entries):
        tables[t, i, _INDEX] = buckets[tables[t, i, _KEY] & mask]
        buckets[tables[t, i, _KEY] & mask] += 1


@kernel
def _encode(
    cells: Array,
    bits: int,
    values: Floats,
    codes: Array,
    roots: Array,
    state: Array,
    stack: Array,
    tables: Array,
    listed: Floats,
    buckets: Array,
    out: Array,
    room: int,
) -> None:
    """Encode the exact nodes below ``roots`` depth first, until done or ``room`` bits are filled.

    A node's rows are quantised on the way down, as its children refer to them. It is written on
    the way up, above its children. Each of ``roots`` is replaced by its new address.
    """
    mask, depths = (np.uint64(1) << np.uint64(bits)) - np.uint64(1), len(stack)
    depth, root, top, flushed = state[_DEPTH], state[_ROOT], state[_TOP], state[_FLUSHED]
    while root < len(roots) and top - flushed < room:
        # Find the next node to enter: a root, or the current node's next child.
        node, word = roots[root] * (depth < 0), 0
        if 0 <= depth < depths - 1:
            parent, slot = stack[depth, _NODE], stack[depth, _NEXT_SLOT]
            end = parent + 2 + int(np.int64((cells[parent] & mask) + cells[parent + 1]))
            while slot < end and not cells[slot]:
                slot += 1
            if slot < end:
                node = parent - int(np.int64(cells[slot] >> np.uint64(bits)))
                word, stack[depth, _NEXT_SLOT] = int(np.int64(cells[slot] & mask)), slot + 1
        if node:
            depth += 1
            stack[depth, _NODE], stack[depth, _WORD], stack[depth, _CHILDREN] = node, word, 0
            _quantise_node(cells, mask, values, codes, stack, depth, tables, listed, buckets)
            continue
        top = flushed + _write_node(out, top - flushed, top, stack, depth, tables, buckets)
        if depth:
            child = stack[depth - 1, _CHILDREN]
            tables[2 * depth - 1, child, _KEY] = stack[depth, _WORD]
            tables[2 * depth - 1, child, _VALUE] = top
            stack[depth - 1, _CHILDREN] += 1
        else:
            roots[root] = top
            root += 1
        depth -= 1
    state[_DEPTH], state[_ROOT], state[_TOP] = depth, root, top


@kernel
def _quantise_node(
    cells: Array,
    mask: np.uint64,
    values: Floats,
    codes: Array,
    stack: Array,
    depth: int,
    tables: Array,
    listed: Floats,
    buckets: Array,
) -> None:
    """Find the keys and codes of the node at a depth of the stack, and how it is to be written."""
    node, parent, is_inner = stack[depth, _NODE], stack[depth - 1, _NODE], depth < len(stack) - 1
    t, start = 2 * depth, node + 1 + is_inner
    end = start + int(np.int64(cells[node] & mask))
    rows, by_rank, exact, in_parent = 0, depth > 0, 0.0, 0.0
    for slot in range(start, end):
        if cells[slot]:
            word, number = cells[slot] & mask, np.uint64(cells[slot] & ~mask)
            tables[t, rows, _KEY] = tables[t, rows, _ROW_WORD] = word
            tables[t, rows, _VALUE] = codes[depth, PROBABILITY, bin_of(number)]
            by_rank &= listed[depth - 1, word, _LISTED_BY] == parent
            rows, exact = rows + 1, number.view(np.float64)
    for i in range(rows * by_rank):
        in_parent = listed[depth - 1, tables[t, i, _ROW_WORD], _DECODED]
        tables[t, i, _KEY] = listed[depth - 1, tables[t, i, _ROW_WORD], _RANK]
    code, is_implied = codes[depth, BACKOFF, bin_of(cells[node] & ~mask)], False
    implied = implied_probability(values[depth, BACKOFF, code], in_parent)
    if by_rank and rows == 1:
        coded_error = abs(values[depth, PROBABILITY, tables[t, 0, _VALUE]] - exact)
        is_implied = abs(implied - exact) <= max(_IMPLIED_TOLERANCE * exact, coded_error)
    key_bits = rank_bits(stack[depth - 1, _ROWS]) if by_rank else bit_length(len(buckets) - 1)
    if is_inner:
        _arrange(tables, t, rows, key_bits, buckets)
        for i in range(rows):
            row_word = tables[t, i, _ROW_WORD]
            coded = values[depth, PROBABILITY, tables[t, i, _VALUE]]
            listed[depth, row_word, _LISTED_BY] = node
            listed[depth, row_word, _RANK] = tables[t, i, _INDEX]
            listed[depth, row_word, _DECODED] = implied if is_implied else coded
    stack[depth, _NEXT_SLOT], stack[depth, _ROWS], stack[depth, _CODE] = end, rows, code
    stack[depth, _BY_RANK], stack[depth, _IMPLIED] = by_rank, is_implied


@kernel
def _write_node(
    out: Array, bottom: int, address: int, stack: Array, depth: int, tables: Array, buckets: Array
) -> int:
    """Write the node at a depth of the stack above bit ``bottom`` of ``out``, and return its top.

    ``address`` is that of ``bottom`` within the whole part.
    """
    rows, children, code = stack[depth, _ROWS], stack[depth, _CHILDREN], stack[depth, _CODE]
    by_rank, is_implied = stack[depth, _BY_RANK], stack[depth, _IMPLIED]
    key_bits = rank_bits(stack[depth - 1, _ROWS]) if by_rank else bit_length(len(buckets) - 1)
    code_bits, all_words, all_distances = 0 if is_implied else CODE_BITS, 0, 0
    for i in range(children):
        tables[2 * depth + 1, i, _VALUE] = address - tables[2 * depth + 1, i, _VALUE]
        all_words |= tables[2 * depth + 1, i, _KEY]
        all_distances |= tables[2 * depth + 1, i, _VALUE]
    child_bits, distance_bits = bit_length(all_words), bit_length(all_distances)
    kind, kind_bits, count = code << 1 | by_rank, CODE_BITS + 2, rows + 1
    if is_implied:
        kind, kind_bits, count = 1, 1, code + 1
    coded_children, is_inner = (children ^ (children < 2)) + 1, depth < len(stack) - 1
    head = (
        (kind, kind_bits),
        (count, _gamma_bits(count)),
        (coded_children * is_inner, _gamma_bits(coded_children) * is_inner),
        (child_bits, WORD_WIDTH_BITS * (children > 0)),
        (distance_bits, DISTANCE_WIDTH_BITS * (children > 1)),
    )
    shapes = (rows, key_bits, code_bits), (children, child_bits, distance_bits)
    top = bottom + table_bits(rows, key_bits, code_bits)
    top += table_bits(children, child_bits, distance_bits)
    for field in head:
        top += field[1]
    at = top
    for field in head:
        at = _put(out, at, field[0], field[1])
    for table in range(2):
        t, (entries, key_bits, value_bits) = 2 * depth + table, shapes[table]
        low = bucket_bits(entries, key_bits)
        if low:
            _arrange(tables, t, entries, key_bits, buckets)
        for bucket in range((1 << low) - 1):
            at = _put(out, at, buckets[bucket], bit_length(entries))
        for i in range(entries):
            entry = at - (tables[t, i, _INDEX] if low else i) * (key_bits - low + value_bits)
            entry = _put(out, entry, tables[t, i, _KEY] >> low, key_bits - low)
            _put(out, entry, tables[t, i, _VALUE] if value_bits else 0, value_bits)
        at -= entries * (key_bits - low + value_bits)
    return top
