"""Reads and writes the model file: the tree's cells, and then its other arrays and its header."""

import mmap
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ngramlab.errors import InputError
from ngramlab.io.output import OutputKind
from ngramlab.io.sources import Source
from ngramlab.lazy import Array
from ngramlab.lm.compact.tree import CompactTree
from ngramlab.lm.mixture import Mixture
from ngramlab.lm.tree import Header, Tree
from ngramlab.runtime.arrays import ArrayFile, ArrayWriter, Extent

#: Format 1 is format 2 without `form`, and is always exact.
FORMAT_VERSION = 2
#: The first cell, which is no node.
MAGIC = b"NGRAMLAB"
#: Larger files are mapped into memory. Smaller ones are copied, and so leave their file free.
_LARGEST_COPIED_BYTES = 32 << 20
#: Cells that have one checksum.
_EXTENT_CELLS = 1 << 21
_CHECKING_THREADS = 4
_RELEASE_SECONDS = 0.02
_FORMS = {kind.form: kind for kind in (Tree, CompactTree, Mixture)}


class ModelWriter:
    """Writes a model file: ``add_cells`` for the cells after the first, and then ``finish``."""

    def __init__(self, writer: ArrayWriter) -> None:
        self._writer = writer
        self._extents = [writer.append(MAGIC)]
        #: How many cells have been written.
        self.cells = 1

    def add_cells(self, cells: Array) -> None:
        for start in range(0, len(cells), _EXTENT_CELLS):
            self._extents.append(self._writer.append(cells[start : start + _EXTENT_CELLS].data))
        self.cells += len(cells)

    def finish(self, tree: Tree) -> None:
        """Write all of the tree but its cells."""
        for name, array in tree.arrays().items():
            if name != "cells":
                self._writer[name] = array
        self._writer["extents"] = np.array(self._extents, np.int64)
        header = tree.header.model_dump(exclude_defaults=True)
        self._writer.note = {"version": FORMAT_VERSION, "form": tree.form, "header": header}


@contextmanager
def writing(path: Path) -> Iterator[ModelWriter]:
    with ArrayWriter(path) as writer:
        yield ModelWriter(writer)


def read(path: Path, *, verify: bool = True, may_map: bool = True) -> Tree:
    """Open a model file. The lookup trusts its cells, so a damaged file must not get past here."""
    file = ArrayFile(path)
    if (version := file.note["version"]) > FORMAT_VERSION:
        raise InputError(
            f"this model is in format {version}, but this ngramlab reads up to {FORMAT_VERSION}",
            file=path,
            fix="upgrade ngramlab, or train the model again.",
        )
    extents = [Extent(*extent) for extent in file["extents"].tolist()]
    if verify:
        _verify(file, extents)
    mapped = may_map and path.stat().st_size > _LARGEST_COPIED_BYTES
    count = sum(extent.size for extent in extents) // 8
    cells = np.memmap(path, "<u8", "r", 0, count) if mapped else np.fromfile(path, "<u8", count)
    get = file.mapped if mapped else file.__getitem__
    form, header = file.note.get("form", Tree.form), Header(**file.note["header"])
    return tree_of(form, header, lambda name: np.asarray(cells) if name == "cells" else get(name))


def tree_of(form: str, header: Header, get: Callable[[str], Array]) -> Tree:
    """Make a tree of the named form from its ``arrays``."""
    return _FORMS[form].of_arrays(header, get)


@contextmanager
def releasing_pages(cells: Array, most_bytes: int) -> Iterator[None]:
    """Keep handing back the pages of mapped cells that are read through, if they exceed a size.

    The system could take them back at any time, but schedulers count them as the process's memory.
    """
    mapping: object = cells
    while isinstance(mapping, np.ndarray):
        mapping = mapping.base
    done = threading.Event()

    def release() -> None:
        if isinstance(mapping, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
            while len(mapping) > most_bytes and not done.wait(_RELEASE_SECONDS):
                mapping.madvise(mmap.MADV_DONTNEED)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(release)
        try:
            yield
        finally:
            done.set()


def _verify(file: ArrayFile, extents: list[Extent]) -> None:
    """Check every checksum, a piece at a time. Reading and CRC-32 both release the GIL."""
    with ThreadPoolExecutor(_CHECKING_THREADS) as pool:
        list(pool.map(lambda extent: len(file.read(extent)), extents))
    file.verify()


def _is_model(path: Path) -> bool:
    try:
        with Source(path, 0).open() as file:
            head = file.read(1 << 16)
    except InputError:
        return False
    return head.startswith(MAGIC) or b"\\data\\" in map(bytes.strip, head.splitlines())


#: What a new model may replace: a model file or ARPA.
MODEL = OutputKind("a model", _is_model)
