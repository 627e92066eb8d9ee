"""The model file: an array file that begins with the tree's cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ngramlab.errors import InputError
from ngramlab.files.streams import COMPRESSED
from ngramlab.lazy import Array
from ngramlab.lm.tree import Header, Tree
from ngramlab.lm.vocabulary import Vocabulary
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, Extent

FORMAT_VERSION = 1
#: The first cell, which is no node.
MAGIC = b"NGRAMLAB"
#: Smaller files are always checked, as that takes no noticeable time.
_CHECKED_BYTES = 128 << 20
_EXTENT_CELLS = 1 << 21
_VECTORS = ("roots", "unigrams", "alone", "known")
_WORDS = ("offsets", "text", "ids")


class ModelWriter:
    """Takes the cells after the first as they come, and then the rest of the tree."""

    def __init__(self, writer: ArrayWriter) -> None:
        self._writer = writer
        self._extents = [writer.append(MAGIC)]
        self.cells = 1

    def add_cells(self, cells: Array) -> None:
        for start in range(0, len(cells), _EXTENT_CELLS):
            self._extents.append(self._writer.append(cells[start : start + _EXTENT_CELLS].data))
        self.cells += len(cells)

    def finish(self, tree: Tree) -> None:
        for owner, names in ((tree, _VECTORS), (tree.vocabulary, _WORDS)):
            for name in names:
                self._writer[name] = getattr(owner, name)
        self._writer["extents"] = np.array(self._extents, np.int64)
        self._writer.note = {"version": FORMAT_VERSION, "header": tree.header.model_dump()}


@contextmanager
def writing(path: Path) -> Iterator[ModelWriter]:
    with ArrayWriter(path) as writer:
        yield ModelWriter(writer)


def read(path: Path, *, verify: bool = False, mapped: bool = True) -> Tree:
    file = ArrayFile(path)
    if (version := file.note["version"]) != FORMAT_VERSION:
        raise InputError(
            f"this model is in format {version}, but this ngramlab reads format {FORMAT_VERSION}",
            file=path,
            fix="upgrade ngramlab, or train the model again.",
        )
    extents = [Extent(*extent) for extent in file["extents"].tolist()]
    if verify or path.stat().st_size <= _CHECKED_BYTES:
        for extent in extents:
            file.read(extent)
        file.verify()
    count = sum(extent.size for extent in extents) // 8
    cells = np.memmap(path, "<u8", "r", 0, count) if mapped else np.fromfile(path, "<u8", count)
    get = file.mapped if mapped else file.__getitem__
    vocabulary = Vocabulary(*map(get, _WORDS))
    return Tree(Header(**file.note["header"]), vocabulary, np.asarray(cells), *map(get, _VECTORS))


def arpa_ending(path: Path) -> str | None:
    """Return ``.arpa`` or ``.arpa.gz`` if the name calls for one; refuse other compression."""
    name = path.name.lower()
    ending = next((end for end in (".arpa", ".arpa.gz") if name.endswith(end)), None)
    if not ending and name.endswith(COMPRESSED):
        raise InputError(
            "a model cannot be written in this compressed form",
            file=path,
            fix="end the name in .arpa.gz or .arpa, or for a model file in .model.",
        )
    return ending
