"""Sorted runs: files of distinct keys with a 64-bit value each, readable from any key on."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from ngramlab.compiled import kernel
from ngramlab.lazy import Array
from ngramlab.storage import frames
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, Extent, beside
from ngramlab.storage.budget import Budget
from ngramlab.storage.keys import Layout
from ngramlab.storage.sorting import sort_rows, unrolled

#: Levels of zstd: the cache's runs are written for speed, a count store's for size.
QUICK, SMALL = -4, 3
_RAW_BLOCKS = 1024


def level_for(rows: int, layout: Layout, budget: Budget) -> int | None:
    """Coding runs costs a sixth of a job, so those of a corpus with few rows stay raw."""
    return None if rows * layout.width <= _RAW_BLOCKS * budget.block_rows else QUICK


def write_run(
    path: Path, chunks: Iterable[Array], layout: Layout, frame_rows: int, level: int | None
) -> None:
    """Write ascending rows of a key and a value: coded and compressed, or with no ``level`` raw."""
    index: list[tuple[int, ...]] = []
    first, last = [], []
    with ArrayWriter(path) as writer:
        for chunk in chunks:
            for start in range(0, len(chunk), frame_rows):
                rows = chunk[start : start + frame_rows]
                if level is None:
                    index.append((*writer.append(rows.data.cast("B")), 0, len(rows)))
                else:
                    planes = frames.encode(rows, layout)
                    data = pa.Codec("zstd", level).compress(planes.data)
                    index.append((*writer.append(data), *planes.shape))
                first.append(rows[0, :-1].copy())
                last.append(rows[-1, :-1].copy())
        writer.note = {"compression": None if level is None else "zstd"}
        writer["frames"] = np.array(index, np.int64).reshape(-1, 5)
        for name, keys in (("first", first), ("last", last)):
            packed = np.array(keys, np.uint64).reshape(-1, layout.width)
            writer[name] = np.stack([layout.column(packed, c) for c in range(layout.columns)])


class Run:
    """A run's index: each frame's rows, and its first and last ids with a row per column."""

    def __init__(self, path: Path) -> None:
        self._file = ArrayFile(path)
        self._frames = self._file["frames"]
        self.first, self.last = self._file["first"], self._file["last"]
        self.rows = self._frames[:, 4]

    def read(self, chosen: Sequence[int], layout: Layout, values: int, value: int) -> Array:
        """Read frames into rows with room for several values, of which this run fills one."""
        index, width = self._frames[chosen].tolist(), layout.width
        if not self._file.note["compression"]:
            raw = self._file.read(*(Extent(*frame[:3]) for frame in index))
            stored = raw.view(np.uint64).reshape(-1, width + 1)
            if values == 1:
                return stored
            rows = np.zeros((len(stored), width + values), np.uint64)
            rows[:, :width], rows[:, width + value] = stored[:, :-1], stored[:, -1]
            return rows
        rows, start = np.zeros((self.rows[chosen].sum(), width + values), np.uint64), 0
        for *extent, planes, count in index:
            data = pa.decompress(self._file.read(Extent(*extent)).data, planes * count, "zstd")
            unpacked = np.frombuffer(data, np.uint8).reshape(planes, count)
            frames.decode(unpacked, layout, rows[start : start + count], width + value)
            start += count
        return rows


class Sorter:
    """Takes keys in any order, and writes them as one run for each buffer that fills.

    Values of equal keys are added. Keys that come without values count 1 each.
    """

    def __init__(
        self,
        stem: Path,
        layout: Layout,
        budget: Budget,
        *,
        valued: bool = True,
        most_bytes: int | None = None,
        unsorted_columns: int | None = None,
        level: int | None = QUICK,
    ) -> None:
        """``unsorted_columns`` promises that keys come in order of the columns after those."""
        self._stem, self._layout, self._level = stem, layout, level
        self._frame_rows = budget.frame_rows
        self._fields = layout.fields(unsorted_columns or layout.columns)
        width = layout.width + valued
        shape = (self.capacity(width, most_bytes or budget.sort_bytes), width)
        self._rows, self._room = np.empty(shape, np.uint64), np.empty(shape, np.uint64)
        self._filled = 0
        self._names: list[str] = []

    @staticmethod
    def capacity(width: int, most_bytes: int) -> int:
        # Radix sort needs a second buffer.
        return max(1, most_bytes // (16 * width))

    def add(self, columns: Sequence[Array], values: Array | None = None) -> None:
        done = 0
        while done < len(columns[0]):
            if self._filled == len(self._rows):
                self._spill()
            rows = self._rows[self._filled : self._filled + len(columns[0]) - done]
            part = slice(done, done + len(rows))
            self._layout.pack([column[part] for column in columns], rows)
            if values is not None:
                rows[:, -1] = values[part].view(np.uint64)
            self._filled += len(rows)
            done += len(rows)

    def finish(self) -> list[str]:
        """Write what is left, and return the names of all the runs."""
        if self._filled:
            self._spill()
        del self._rows, self._room
        return self._names

    def _spill(self) -> None:
        rows = self._rows[: self._filled]
        self._filled = 0
        if rows.shape[1] == 1:
            rows.reshape(-1).sort()  # numpy's vectorised sort beats radix sort on bare words.
        else:
            rows = sort_rows(rows, self._fields, self._room)
        path = beside(self._stem, f"{len(self._names)}.run")
        write_run(path, self._summed(rows), self._layout, self._frame_rows, self._level)
        self._names.append(path.name)

    def _summed(self, rows: Array) -> Iterator[Array]:
        start = 0
        while start < len(rows):
            out = np.empty((self._frame_rows + 1, self._layout.width + 1), np.uint64)
            used, kept = _sum_equal_keys(rows[start:], out, unrolled(self._layout.width))
            start += used
            yield out[:kept]


@kernel
def _sum_equal_keys(rows: Array, out: Array, key: tuple[int, ...]) -> tuple[int, int]:
    """Fill all of ``out`` but its last row with distinct keys; return the rows used and kept."""
    width, one = len(key), np.uint64(1)
    valued = rows.shape[1] > width
    place, full, total = np.uint64(0), np.uint64(len(out) - 1), np.uint64(0)
    for i in range(len(rows)):
        above = np.uint64(max(i - 1, 0))
        is_new = False
        for j in range(width):
            is_new |= rows[i, j] != rows[above, j]
        place += np.uint64(is_new)
        if place == full:
            return i, len(out) - 1
        total = (total & (np.uint64(is_new) - one)) + (rows[i, width] if valued else one)
        for j in range(width):
            out[place, j] = rows[i, j]
        out[place, width] = total
    return len(rows), int(np.int64(place)) + 1
