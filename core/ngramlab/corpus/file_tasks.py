"""Divides a corpus's files among the tasks that read them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from ngramlab.corpus.batches import needs_documents
from ngramlab.corpus.small_files import Pieces
from ngramlab.corpus.text_rules import TextRules
from ngramlab.io.sources import Piece, Source
from ngramlab.io.streams import HEAD
from ngramlab.plugin.reader import Reader
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.tasks import Job

Result = TypeVar("Result", bound=Mapping[str, Any])


def run_on_files(
    job: Job,
    title: str,
    name: str,
    task: Callable[[Reader, TextRules, Budget, Pieces, Path], Result],
    reader: Reader,
    rules: TextRules,
    folds: Sequence[Sequence[Source]],
) -> list[Result]:
    """Divide each fold's files into work of about equal size, and run ``task`` on each part.

    Return the results in the order of the files, each with the ``fold`` that it belongs to.
    """
    piece_bytes = job.budget.piece_bytes(sum(source.size for fold in folds for source in fold))
    planned = [
        (fold, partial(task, reader, rules, job.budget, pieces), size)
        for fold, sources in enumerate(folds)
        for pieces, size in zip(*_divide(reader, rules, sources, piece_bytes), strict=True)
    ]
    numbers, tasks, sizes = zip(*planned, strict=True)
    results = job.run(title, name, tasks, weights=sizes)
    return [cast(Result, r | {"fold": fold}) for fold, r in zip(numbers, results, strict=True)]


def _divide(
    reader: Reader, rules: TextRules, sources: Sequence[Source], piece_bytes: int
) -> tuple[list[Pieces], list[int]]:
    """Cut large files and gather small ones. Return each task's pieces, and their bytes."""
    tasks: list[Pieces] = []
    sizes: list[int] = []
    with reader.blamed():
        is_whole = needs_documents(reader, rules)
        small = min(HEAD, piece_bytes)
        split = [
            [Piece(source)]
            if is_whole or source.size < small
            else reader.split(source, piece_bytes)
            for source in sources
        ]
    for source, pieces in zip(sources, split, strict=True):
        for number, piece in enumerate(pieces, 1):
            size = source.size // len(pieces)
            if not tasks or sizes[-1] + size > piece_bytes * 5 // 4:
                tasks.append([])
                sizes.append(0)
            tasks[-1].append((piece, number == len(pieces)))
            sizes[-1] += size
    return tasks, sizes
