"""Writes a tree of any form as an exact model file, a compact one, or ARPA."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from weakref import WeakSet

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.output import STANDARD_OUTPUT, replacing
from ngramlab.io.streams import COMPRESSED
from ngramlab.lm import model_file
from ngramlab.lm.compact.tree import CompactTree
from ngramlab.lm.tree import Tree
from ngramlab.lm.tree_builder import TreeBuilder
from ngramlab.lm.walking import blocks
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.cache import Cache

if TYPE_CHECKING:
    from ngramlab.lm.model import NgramModel

#: Windows does not replace a file while it is mapped into memory.
_MAPPING_LOCKS_FILES = os.name == "nt"
#: The models in use that have a file, and so may have it mapped.
models_from_files: WeakSet[NgramModel] = WeakSet()


def is_printed(path: Path | None) -> bool:
    return str(path) == STANDARD_OUTPUT


def arpa_ending(path: Path) -> str | None:
    """Return ``.arpa`` or ``.arpa.gz`` if the name calls for one; refuse other compression."""
    if is_printed(path):
        return ".arpa"
    name = path.name.lower()
    ending = next((end for end in (".arpa", ".arpa.gz") if name.endswith(end)), None)
    if not ending and name.endswith(COMPRESSED):
        raise InputError(
            "a model cannot be written in this compressed form",
            file=path,
            fix="end the name in .arpa.gz or .arpa, or for a model file in .model.",
        )
    return ending


def check_form(path: Path, compact: bool | None) -> str | None:
    """Check a name to save a model under, and return its ARPA ending if it has one."""
    ending = arpa_ending(path)
    if compact and ending:
        raise InputError(
            "ARPA is text, and has no compact form",
            fix=Advice("give an output that ends in .model, or leave out {}.", Setting("compact")),
        )
    return ending


@contextmanager
def replacing_model(path: Path) -> Iterator[Path]:
    """Yield a path to write a model to, which then replaces ``path``.

    Models that were opened from the earlier file go on working. Where a mapped file cannot be
    replaced, they are first copied into memory.
    """
    with replacing(path) as draft:
        yield draft
        if _MAPPING_LOCKS_FILES:
            for model in list(models_from_files):
                if model.file == path.resolve():
                    model._copy_into_memory()


@contextmanager
def scratch_folder(cache_dir: Path) -> Iterator[Path]:
    """Yield a temporary folder in the cache. If this process is killed, a later run removes it."""
    cache = Cache(cache_dir)
    with (
        cache.in_use(limit=sys.maxsize),
        TemporaryDirectory(prefix="scratch-", dir=cache.root, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


def write_tree(
    tree: Tree,
    path: Path,
    *,
    budget: Budget,
    scratch: Path,
    compact: bool | None = None,
    arpa: str | None = None,
) -> None:
    """Write ARPA if ``arpa`` is such an ending, and otherwise a model file.

    That is compact or exact as ``compact`` says. With ``None`` it has the tree's own form.
    """
    if arpa:
        from ngramlab.lm.arpa.export import export_arpa

        with nullcontext(sys.stdout.buffer) if is_printed(path) else path.open("wb") as file:
            export_arpa(tree.merged(budget, scratch), file, arpa.endswith(".gz"), budget, scratch)
            file.flush()
    else:
        with model_file.releasing_pages(tree.cells, budget.task_bytes // 4):
            _write_model_file(tree, path, compact, budget, scratch)


def _write_model_file(
    tree: Tree, path: Path, compact: bool | None, budget: Budget, scratch: Path
) -> None:
    if compact is None:
        _write_as_it_is(tree, path)
    elif tree.form in (Tree.form, CompactTree.form):
        _write_in_form(tree, path, compact, budget, scratch)
    else:  # A mixture, whose parts are converted one by one.
        files = (scratch / f"part-{i}" for i in count())

        def converted(part: Tree) -> Tree:
            _write_in_form(part, file := next(files), compact, budget, scratch)
            return model_file.read(file, verify=False)

        _write_as_it_is(tree.with_each_part(converted), path)


def _write_in_form(tree: Tree, path: Path, compact: bool, budget: Budget, scratch: Path) -> None:
    if compact == isinstance(tree, CompactTree):
        _write_as_it_is(tree, path)
    elif compact:
        from ngramlab.lm.compact.write import write_compact

        write_compact(tree, path, budget, scratch)
    else:
        _write_expanded(tree, path, budget)


def _write_as_it_is(tree: Tree, path: Path) -> None:
    with model_file.writing(path) as model:
        model.add_cells(tree.cells[1:])
        model.finish(tree)


def _write_expanded(tree: Tree, path: Path, budget: Budget) -> None:
    """Write a compact tree's values in the exact form's layout."""
    with model_file.writing(path) as model:
        builder = TreeBuilder(tree.header.order, len(tree.roots), model.add_cells)
        for block in blocks(tree, budget.block_rows):
            builder.add(block)
        roots = builder.finish_tree()
        vectors = roots, tree.unigrams, tree.alone, tree.known
        model.finish(Tree(tree.header, tree.vocabulary, roots[:0], *vectors))
