"""Turns count files into sorted runs.

Files that spell their words are first scanned into segments, like text, since no word has its id
until all are known. Files that number their words come with a key, from which the ids are known
beforehand, so their rows are sorted as they are read.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from ngramlab.corpus.alphabet import alphabetical_order
from ngramlab.corpus.batches import batches_of
from ngramlab.corpus.file_tasks import run_on_files
from ngramlab.corpus.lemmas import LemmaCollector
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.scan import Scan
from ngramlab.corpus.small_files import Pieces
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.vocabulary import corpus_ids, save_vocabulary
from ngramlab.counts.rows import ReadCounts, add_valid_rows, by_fold, check_key_size
from ngramlab.errors import InputError
from ngramlab.io.blocks import line_number
from ngramlab.io.sources import Piece, Source
from ngramlab.lazy import Array
from ngramlab.native.compiling import AHEAD, kernel, prefetch, read_only
from ngramlab.native.interning import Interner
from ngramlab.plugin.ngram_settings import MAX_ORDER
from ngramlab.plugin.reader import Counts, Key, Reader
from ngramlab.runtime.arrays import ArrayFile, save, task_file
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import merged_in_task
from ngramlab.sorting.runs import Sorter, codec_for

_NOT_IN_KEY = np.uint32(0xFFFFFFFF)
#: The numbers of even a small key may span this range.
_SPARSEST_KEY = 1 << 27


class _SavedKey(NamedTuple):
    """A count file's word list once read: the number of ids, and the file that maps to them."""

    ids: int
    table: str


class _SortedPieces(TypedDict):
    """The result of one task that read numbered counts."""

    #: The order of its n-grams; none if it had no rows.
    orders: list[int]
    #: These two are the names of the files that it wrote.
    runs: list[str]
    lemmas: list[str]
    fold: int


def _one_order(orders: set[int]) -> int:
    """Return the order that all the files have, or refuse them."""
    if not orders:
        raise InputError(
            "the count files have no rows", fix="check the paths and the reader's settings."
        )
    if len(orders) > 1:
        found = " and ".join(map(str, sorted(orders)))
        raise InputError(
            f"the count files mix n-grams of {found} words", fix="give those of one order."
        )
    if (order := min(orders)) > MAX_ORDER:
        raise InputError(f"the n-grams have {order} words, but the limit is {MAX_ORDER}")
    return order


def _sort_segments(
    paths: Sequence[Path], layout: KeyLayout, budget: Budget, codec: str | None, prefix: Path
) -> list[str]:
    """Sort the rows of segments under the corpus's ids, and return the names of the runs."""
    sorter = Sorter(prefix, layout, budget, codec=codec)
    for path in paths:
        ids = np.concatenate([np.array([START_ID, END_ID], np.uint32), corpus_ids(path)])
        segment = ArrayFile(path)
        add_valid_rows(sorter, list(ids.take(segment["ids"].T)), segment["counts"])
    return sorter.finish()


def count_spelt(job: Job, scans: Sequence[Scan], ids: int, folds: int) -> ReadCounts:
    """Sort the segments into which files that spell their words were scanned."""
    by_task = [job.paths(scan["segments"]) for scan in scans]
    shapes = job.step(
        "shapes", lambda _: [ArrayFile(path).shape("ids") for paths in by_task for path in paths]
    )
    order = _one_order({columns for _, columns in shapes})
    check_key_size(layout := KeyLayout(order, ids))
    codec = codec_for(sum(rows for rows, _ in shapes), layout, job.budget)
    tasks = [partial(_sort_segments, paths, layout, job.budget, codec) for paths in by_task]
    names = job.run("Sorting counts", "count", tasks)
    lemmas = job.paths([name for scan in scans for name in scan["lemmas"]])
    return ReadCounts(ids, order, by_fold(folds, [scan["fold"] for scan in scans], names), lemmas)


def _read_key(
    reader: Reader, parts: Iterator[Key], rules: TextRules, budget: Budget, prefix: Path
) -> _SavedKey:
    """Save the vocabulary, and a table from the key's numbers to our ids."""
    words, numbers, ids = Interner(), [], []
    with reader.blamed():
        for part in parts:
            numbers.append(np.asarray(part.numbers, np.int64))
            ids.append(
                words.number(rules.normalize(rules.units(part.forms))) + np.uint32(FIRST_WORD_ID)
            )
            budget.check_vocabulary(len(words), so_far=True)
            for number, marker in ((part.start, START_ID), (part.end, END_ID)):
                if number is not None:
                    numbers.append(np.array([number]))
                    ids.append(np.array([marker], np.uint32))
    strings = words.strings()
    del words
    if not len(strings):
        raise InputError("the key has no words", fix="check the reader's `key`.")
    table = task_file(prefix, "table")
    _save_table([n for n in numbers if len(n)], [i for i in ids if len(i)], table)
    del numbers, ids
    return _SavedKey(
        save_vocabulary(prefix.parent, strings, alphabetical_order(strings)), table.name
    )


def _save_table(numbers: list[Array], ids: list[Array], path: Path) -> None:
    """Save an array of ids, indexed by the key's number less an origin that is saved with it."""
    lowest, highest = min(int(n.min()) for n in numbers), max(int(n.max()) for n in numbers)
    if highest - lowest > max(_SPARSEST_KEY, 4 * sum(map(len, numbers))):
        cause = f"the key's ids run from {lowest:,} to {highest:,}, with gaps beyond the limit"
        raise InputError(cause, fix="number the words consecutively.")
    # An entry at either end takes the numbers that are out of range.
    table = np.full(highest - lowest + 3, _NOT_IN_KEY)
    for some, their_ids in zip(numbers, ids, strict=True):
        table[some - lowest + 1] = their_ids
    for some, their_ids in zip(numbers, ids, strict=True):
        if (differs := table[some - lowest + 1] != their_ids).any():
            cause = f"the key gives the id {some[differs][0]} to two different words"
            raise InputError(cause, fix="use the key that was published with these counts.")
    save(path, lowest - 1, ids=table)


def _look_up(table: Array, origin: int, batch: Counts, piece: Piece) -> Array:
    """Return a batch's ids, with a row for each position in the n-gram."""
    ids = np.empty(batch.ids.shape[::-1], np.uint32)
    _translate(read_only(np.ascontiguousarray(batch.ids, np.int64)), table, origin, ids)
    if ids.max() == _NOT_IN_KEY:
        row, column = np.argwhere(ids.T == _NOT_IN_KEY)[0]
        raise InputError(
            f"the id {batch.ids[row, column]} is not in the key",
            file=piece.source,
            line=line_number(piece, batch.line + int(row)),
            fix="use the key that was published with these counts.",
        )
    return ids


@kernel
def _translate(numbers: Array, table: Array, origin: int, ids: Array) -> None:
    """Look up the id of each number.

    In plain numpy: ``ids[:] = table.take(numbers.T - origin, mode="clip")``.
    """
    last = np.uint64(len(table) - 1)
    for row in range(len(numbers)):
        later = np.uint64(min(row + AHEAD, len(numbers) - 1))
        for column in range(numbers.shape[1]):
            prefetch(table, np.int64(min(np.uint64(numbers[later, column] - origin), last)))
            ids[column, row] = table[min(np.uint64(numbers[row, column] - origin), last)]


def _sort_numbered(
    saved: _SavedKey, reader: Reader, rules: TextRules, budget: Budget, pieces: Pieces, prefix: Path
) -> _SortedPieces:
    key, ids = ArrayFile(prefix.with_name(saved.table)), saved.ids
    table, lemmas = key.shared("ids"), LemmaCollector(rules)
    sorters: dict[int, Sorter] = {}
    for piece, _ in pieces:
        for batch in batches_of(reader, piece):
            if len(batch.counts):
                order = _one_order({*sorters, batch.ids.shape[1]})
                if not sorters:
                    sorters[order] = Sorter(prefix, KeyLayout(order, ids), budget)
                columns = list(_look_up(table, key.note, batch, piece))
                add_valid_rows(sorters[order], columns, batch.counts)
            lemmas.add(batch.lemmas)
    runs = [
        name
        for order, sorter in sorters.items()
        for name in merged_in_task(prefix, sorter.finish(), KeyLayout(order, ids), budget)
    ]
    return _SortedPieces(orders=list(sorters), runs=runs, lemmas=lemmas.save(prefix), fold=0)


def count_numbered(
    job: Job,
    reader: Reader,
    rules: TextRules,
    key: Iterator[Key],
    folds: Sequence[Sequence[Source]],
) -> ReadCounts:
    """Read the key, and then sort the rows of files that number their words."""
    # The key's table stays in the folder, so that a damaged fold can be read again by itself.
    saved = _SavedKey(*job.step("key", partial(_read_key, reader, key, rules, job.budget)))
    results = run_on_files(
        job, "Reading counts", "count", partial(_sort_numbered, saved), reader, rules, folds
    )
    return ReadCounts(
        saved.ids,
        _one_order({order for result in results for order in result["orders"]}),
        by_fold(len(folds), [r["fold"] for r in results], [r["runs"] for r in results]),
        job.paths([name for result in results for name in result["lemmas"]]),
    )
