"""The layout of a tree of contexts in 64-bit cells, and the kernels that search it.

A context's children are the contexts that have one more word in front. Its node is

    back-off | row slots    child slots    the rows' table    the children's table

where nodes of the longest contexts lack the second cell and the second table. Both tables are
hashed by word, with 0 for an empty slot. A row is ``probability | word`` and a child is
``distance back to its node | word``. The part after ``|`` is a cell's low bits, those of a mask; a
number before it is a float64 that has given them up.
"""

import numpy as np

from ngramlab.compiled import kernel, prefetch
from ngramlab.corpus.markers import END_ID, START_ID
from ngramlab.lazy import Array, Floats

#: In a stream of ids: nothing is known of what came before.
NOTHING = 0xFFFFFFFF
#: Words that are looked up together, so that their cache misses overlap.
BATCH = 128
#: Tables up to this size lie in a cache line or two, and need no empty slots.
_FULL_UP_TO = 3
_ZERO, _ONE, _HALF = np.uint64(0), np.uint64(1), np.uint64(32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def slots_for(entries: Array) -> Array:
    return np.where(entries <= _FULL_UP_TO, entries, entries + entries // 2)


def low_bits(ids: int) -> int:
    """Return the bits that hold any id, and the size of any table."""
    return int(slots_for(np.array(ids))).bit_length()


def packed(numbers: Floats, low: Array, bits: int) -> Array:
    """Round numbers to make room for ``low``."""
    rounded = (numbers.view(np.uint64) + np.uint64(1 << bits - 1)) & ~np.uint64((1 << bits) - 1)
    return rounded | low.astype(np.uint64)


@kernel
def _home(word: np.uint64, slots: np.uint64) -> np.uint64:
    return ((word * _MIXER) >> _HALF) * slots >> _HALF


@kernel
def fill(
    cells: Array, tables: Array, slots: Array, starts: Array, entries: Array, bits: int
) -> None:
    """Put the entries from ``starts[t]`` to ``starts[t + 1]`` into the table at ``tables[t]``."""
    mask = (_ONE << np.uint64(bits)) - _ONE
    for t in range(len(tables)):
        table, size = np.uint64(tables[t]), np.uint64(slots[t])
        for i in range(starts[t], starts[t + 1]):
            slot = _home(entries[i] & mask, size)
            while cells[table + slot]:
                slot = slot + _ONE if slot + _ONE < size else _ZERO
            cells[table + slot] = entries[i]


@kernel
def find(
    cells: Array, table: np.uint64, slots: np.uint64, word: np.uint64, mask: np.uint64
) -> np.uint64:
    """Return a word's cell in a table, or 0."""
    slot = _home(word, slots)
    for _ in range(slots):
        cell: np.uint64 = cells[table + slot]
        if (cell == _ZERO) | (cell & mask == word):
            return cell
        slot = slot + _ONE if slot + _ONE < slots else _ZERO
    return _ZERO


@kernel
def descend(
    cells: Array, roots: Array, bits: int, ids: Array, at: Array, nodes: Array, work: Array
) -> None:
    """Find the contexts of a batch of words: ``nodes[d, k]`` has d + 1 words.

    It leaves in ``work[0]`` the length of the longest one found; in ``work[1]`` a limit to that
    which counts a run of STARTs as one; and in ``work[2]`` whether a longer one was asked for.
    """
    shift = np.uint64(bits)
    mask = (_ONE << shift) - _ONE
    found, reach, unseen, active, words = work[0], work[1], work[2], work[3], work[4]
    count = 0
    for k in range(len(at)):
        found[k] = reach[k] = unseen[k] = 0
        words[k], active[k] = END_ID, k
        count += len(nodes) > 0
    for depth in range(len(nodes)):
        waiting, count = count, 0
        for i in range(waiting):
            k = active[i]
            if words[k] != START_ID:
                word = np.uint64(ids[np.uint64(at[k] - 1 - depth)])
                words[k] = word * np.uint64(word != END_ID)
                reach[k] += _ONE
            active[count] = k
            count += words[k] != NOTHING
            if depth:
                node = nodes[depth - 1, k]
                table = node + np.uint64(2) + (cells[node] & mask)
                prefetch(cells, np.int64(table + _home(words[k], cells[node + _ONE])))
        waiting, count = count, 0
        for i in range(waiting):
            k = active[i]
            if depth:
                node = nodes[depth - 1, k]
                table = node + np.uint64(2) + (cells[node] & mask)
                child = find(cells, table, cells[node + _ONE], words[k], mask)
                node = (node - (child >> shift)) * np.uint64(child != _ZERO)
            else:
                node = roots[words[k]]
            prefetch(cells, np.int64(node))
            nodes[depth, k], unseen[k] = node, node == _ZERO
            found[k] += np.uint64(node != _ZERO)
            active[count] = k
            count += node != _ZERO


@kernel
def look_up(
    cells: Array,
    roots: Array,
    unigrams: Floats,
    bits: int,
    unseen_context: float,
    ids: Array,
    at: Array,
    nodes: Array,
    work: Array,
    probability: Floats,
    matched: Array,
) -> None:
    """Fill in the probability of each ``ids[at]``, and the length of the n-gram that gave it.

    A context that the tree lacks has the back-off weight ``unseen_context``.
    """
    mask = (_ONE << np.uint64(bits)) - _ONE
    found, reach, unseen, active, words = work[0], work[1], work[2], work[3], work[4]
    for first in range(0, len(at), BATCH):
        some = at[first : first + BATCH]
        weight, length = probability[first:], matched[first:]
        descend(cells, roots, bits, ids, some, nodes, work)
        for k in range(len(some)):
            words[k], length[k] = ids[np.uint64(some[k])], 0
            weight[k] = unseen_context if unseen[k] else 1.0
        for depth in range(len(nodes), 0, -1):
            head, count = np.uint64(1 + (depth < len(nodes))), 0
            for k in range(len(some)):
                active[count] = k
                count += (length[k] == 0) & (np.int64(found[k]) >= depth)
            for i in range(count):
                node = nodes[depth - 1, active[i]]
                prefetch(cells, np.int64(node + head + _home(words[active[i]], cells[node] & mask)))
            for i in range(count):
                j = active[i]
                node = nodes[depth - 1, j]
                row = find(cells, node + head, cells[node] & mask, words[j], mask)
                weight[j] *= np.uint64((row if row else cells[node]) & ~mask).view(np.float64)
                length[j] = (min(depth, np.int64(reach[j])) + 1) * (row != _ZERO)
        for k in range(len(some)):
            if not length[k]:
                weight[k] *= unigrams[words[k]]
                length[k] = 1
