"""A compiled hash table that numbers distinct strings in order of first appearance."""

import numpy as np
import pyarrow as pa

from ngramlab.lazy import Array
from ngramlab.native.compiling import (
    eight_bytes,
    kernel,
    load_eight,
    prefetch,
    read_only,
    with_room,
)
from ngramlab.native.strings import as_strings, buffers, from_buffers

#: Strings whose slots are fetched together, so that their cache misses overlap.
_BATCH = 128
#: The scratch array holds a batch's first 8 bytes, then its second 8 bytes, and then its slots.
_SECONDS, _PLACES = np.uint64(_BATCH), np.uint64(2 * _BATCH)
# Unsigned indices spare numba its check for negative ones.
_ONE, _TWO, _THREE, _HALF = map(np.uint64, (1, 2, 3, 32))
_LOW_HALF = np.uint64(0xFFFFFFFF)
#: For each length up to 16, the two 64-bit masks that keep as many of 16 bytes.
_MASKS = (np.tri(17, 16, -1, np.uint8) * np.uint8(255)).view(np.uint64).reshape(-1)
_MIXER, _OTHER_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD1B54A32D192ED03)


class Interner:
    """Gives each distinct string an id: 0 for the first that it sees, 1 for the next, and so on.

    A slot of the table is three 64-bit integers: two for a string's first 16 bytes, and a tag with
    its length and its id. Nearly all words are thus recognised without a look at the stored text.
    """

    def __init__(self, expected: int = 0) -> None:
        size = 1 << max(10, (expected * 3 // 2).bit_length())
        self._slots = np.zeros(3 * size, np.uint64)
        self._offsets = np.zeros(size * 2 // 3 + 1, np.int64)
        self._text = np.empty(16 * len(self._offsets), np.uint8)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def number(self, strings: pa.Array) -> Array:
        """Return each string's id."""
        offsets, data = buffers(as_strings(strings))
        return self.number_slices(data, offsets, step=1)

    def find(self, strings: pa.Array) -> Array:
        """Return each string's id, or ``len(self)`` for one that has none. Nothing is added."""
        offsets, data = buffers(as_strings(strings))
        ids = np.empty(len(strings), np.uint32)
        self._intern(data, offsets, 1, ids, adds=False)
        return ids

    def number_slices(self, data: Array, bounds: Array, step: int) -> Array:
        """Return the ids of ``data[bounds[i] : bounds[i + 1]]`` for i = 0, step, 2 step..."""
        ids = np.empty(len(bounds) // step - (step == 1), np.uint32)
        done = 0
        while True:
            rest = bounds[done * step :]
            done += self._intern(data, rest, step, ids[done:])
            if done == len(ids):
                return ids
            self._grow(int(bounds[done * step + 1] - bounds[done * step]))

    def strings(self) -> pa.Array:
        """Return the distinct strings, in the order of their ids."""
        offsets = self._offsets[: self._count + 1]
        return from_buffers(offsets, self._text[: offsets[-1]])

    def _intern(self, data: Array, bounds: Array, step: int, ids: Array, adds: bool = True) -> int:
        scratch = np.empty(3 * _BATCH, np.uint64)
        table = self._slots, self._offsets, self._text, self._count
        data, bounds = read_only(data), read_only(bounds)
        done, self._count = _intern(data, bounds, step, *table, adds, ids, scratch)
        return done

    def _grow(self, next_length: int) -> None:
        used = int(self._offsets[self._count])
        if used + next_length + 8 > len(self._text):
            self._text = with_room(self._text[:used], 2 * (used + next_length + 8))
        if self._count == len(self._offsets) - 1:
            size = len(self._slots) // 3 * (4 if self._count < 1 << 19 else 2)
            self._slots = np.zeros(3 * size, np.uint64)
            self._offsets = with_room(self._offsets, size * 2 // 3 + 1)
            # Interning the stored strings again puts each back where it already lies.
            ids, self._count = np.empty(self._count, np.uint32), 0
            self._intern(self._text, self._offsets, 1, ids)


@kernel
def _intern(
    data: Array,
    bounds: Array,
    step: int,
    slots: Array,
    offsets: Array,
    text: Array,
    count: int,
    adds: bool,
    ids: Array,
    scratch: Array,
) -> tuple[int, int]:
    """Write each string's id to ``ids``, and if ``adds``, add new strings to the table.

    In plain Python: ``ids[i] = table.setdefault(string, len(table))``. It stops early if the table
    is full, and returns how many ids it wrote and how many strings the table holds.

    Each batch takes two passes: one hashes the strings and prefetches their slots, and one probes.
    """
    last_slot = np.uint64(len(slots) // 3 - 1)
    for first in range(0, len(ids), _BATCH):
        batch = np.uint64(min(_BATCH, len(ids) - first))
        for k in range(batch):
            at = (np.uint64(first) + k) * np.uint64(step)
            start, length = bounds[at], bounds[at + _ONE] - bounds[at]
            if start + 16 <= len(data):
                masks = np.uint64(2 * min(length, 16))
                head = load_eight(data, start) & _MASKS[masks]
                second = load_eight(data, start + 8) & _MASKS[masks + _ONE]
            else:
                head, second = (
                    eight_bytes(data, start, length),
                    eight_bytes(data, start + 8, length - 8),
                )
            mixed = head * _MIXER + second * _OTHER_MIXER
            if length > 16:
                for skip in range(16, length, 8):
                    mixed ^= (mixed >> _HALF) ^ eight_bytes(data, start + skip, length - skip)
                    mixed *= _MIXER
            slot = ((mixed ^ (mixed >> _HALF)) * _MIXER >> _HALF & last_slot) * _THREE
            scratch[k], scratch[k + _SECONDS], scratch[k + _PLACES] = head, second, slot
            prefetch(slots, np.int64(slot))
            prefetch(slots, np.int64(slot) + 2)
        for k in range(batch):
            at = (np.uint64(first) + k) * np.uint64(step)
            start, length = bounds[at], bounds[at + _ONE] - bounds[at]
            head, second, slot = scratch[k], scratch[k + _SECONDS], scratch[k + _PLACES]
            size = np.uint64(length + 1)
            while True:
                tag = slots[slot + _TWO]
                if (slots[slot] ^ head) | (slots[slot + _ONE] ^ second) | (
                    tag >> _HALF ^ size
                ) == 0:
                    if length <= 16:
                        break
                    stored, skip = offsets[tag & _LOW_HALF], 16
                    while skip < length:
                        ours = eight_bytes(text, stored + skip, length - skip)
                        if ours != eight_bytes(data, start + skip, length - skip):
                            break
                        skip += 8
                    if skip >= length:
                        break
                elif tag == 0:
                    if not adds:
                        tag = np.uint64(count)
                        break
                    stored = offsets[count]
                    if count == len(offsets) - 1 or stored + length > len(text):
                        return first + int(np.int64(k)), count
                    for i in range(np.uint64(length)):
                        text[np.uint64(stored) + i] = data[np.uint64(start) + i]
                    tag = size << _HALF | np.uint64(count)
                    slots[slot], slots[slot + _ONE], slots[slot + _TWO] = head, second, tag
                    count += 1
                    offsets[count] = stored + length
                    break
                slot = np.uint64(0) if slot == last_slot * _THREE else slot + _THREE
            ids[np.uint64(first) + k] = tag & _LOW_HALF
    return len(ids), count
