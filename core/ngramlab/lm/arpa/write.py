"""Writes a fitted model as an ARPA file, within the memory budget.

A line holds an n-gram's probability and its back-off weight as a context. The two arise in
different partitions, so below the top level both are sorted by the reversed n-gram and merged.

ARPA has one START. An n-gram that begins with it takes the probability of its fully padded form,
and the product of the back-off weights of all its padded forms.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ngramlab import progress
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.errors import InputError
from ngramlab.estimation.word_sums import WordSums
from ngramlab.lazy import Array
from ngramlab.lm.arpa import SIGNATURE, UNKNOWN
from ngramlab.lm.arpa.lines import Printer, check_words, costs
from ngramlab.lm.estimates import FittedModel, PartitionFiles
from ngramlab.lm.tree_builder import Contexts
from ngramlab.native.strings import as_strings
from ngramlab.runtime.arrays import ArrayFile, ArrayWriter, task_file
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import Partition, count_rows, merged, merged_to_few
from ngramlab.sorting.runs import Sorter, codec_for

_KINDS = ("rows", "backoffs")
#: Merging delivers batches in bursts, so each thread needs some in store.
_BATCHES_AHEAD = 6
_NO_BACKOFFS = np.empty(0, np.int64)


@dataclass(frozen=True)
class _SectionFiles(PartitionFiles):
    """A partition's share of an ARPA file."""

    #: The longest n-grams.
    top: str
    #: The sorted runs of the shorter ones, under their length and kind, such as `2-rows`.
    runs: dict[str, list[str]]


class _Batch(NamedTuple):
    """Some lines of a section, as ``Printer.formatted`` takes them."""

    contexts: Array
    context: Array
    word: Array
    cost: Array
    backoff: Array


class _Section(NamedTuple):
    """The n-grams of one length."""

    size: int
    #: A function for each batch, so that several threads can make them.
    batches: Iterable[Callable[[], _Batch]]
    #: The files that they are made from.
    files: Sequence[Path] = ()


class _SectionRouter:
    """Sends each of a partition's estimates to the section of the file that it belongs in.

    The longest n-grams are saved as they come. Shorter ones go to sorters, to be joined with their
    back-off weights later. The back-off weights of single words are summed for each word.
    """

    def __init__(self, fitted: FittedModel, top: ArrayWriter, prefix: Path) -> None:
        self._order, self._top = fitted.header.order, top
        top.note = []  # The rows of each block.
        self.sums = WordSums(fitted.ids)
        table = fitted.levels.table
        # A large model is written as fast as the disk allows, so its runs should take little.
        codec = codec_for(table.rows * (self._order - 2), table.layout, table.budget)
        # Unpadded n-grams arrive sorted by context, so only the word is left to sort by.
        unsorted_columns = {"rows": 1, "backoffs": 0}
        per_length = table.budget.merge_bytes // max(self._order - 2, 1)
        self.sorters = {
            (length, kind, padded): Sorter(
                task_file(prefix, f"{length}-{kind}-{padded}"),
                KeyLayout(length, table.layout.ids),
                table.budget,
                # Longer runs are merged faster, and only the unpadded rows make many that overlap.
                most_bytes=per_length // (2 if kind == "rows" and not padded else 6),
                unsorted_columns=None if padded else unsorted_columns[kind],
                codec=codec,
            )
            for length in range(2, self._order)
            for kind in _KINDS
            for padded in (False, True)
        }

    def add(self, block: Contexts) -> None:
        columns = np.ascontiguousarray(block.contexts.T)
        depth, sizes = len(columns), np.diff(block.starts)
        cost, backoff_cost = costs(block.probability), costs(block.backoff)
        is_top = depth + 1 == self._order
        if depth > 1 and (columns[-1][columns[-2] == START_ID] >= FIRST_WORD_ID).any():
            cause = "the counts have START after a word, which ARPA cannot express"
            raise InputError(cause, fix="write a model file (a name without .arpa).")
        # How many words each context has in ARPA; 0 for one that only pads a shorter one.
        lengths = (columns[-1] != END_ID) * np.uint8(depth)
        opens = np.flatnonzero(columns[-1] == START_ID)
        lengths[opens] = np.count_nonzero(columns[:, opens], axis=0) + 1
        context = np.repeat(np.arange(len(sizes)), sizes)
        for length in range(1, depth + 1):
            if not (chosen := lengths == length).any():
                continue
            own = columns[:length]
            self._backoffs([ids[chosen] for ids in own], backoff_cost[chosen], length < depth)
            if not is_top:
                chosen[opens] = False
            rows = chosen.take(context)
            if length + 1 == self._order:
                self._save(block.contexts, sizes * chosen, block.word[rows], cost[rows])
            else:
                of_rows = context[rows]
                key = [block.word[rows], *(ids.take(of_rows) for ids in own)]
                self.sorters[length + 1, "rows", is_top].add(key, cost[rows])

    def _backoffs(self, columns: list[Array], cost: Array, padded: bool) -> None:
        """Keep the back-off weights of contexts, all of one length."""
        if len(columns) > 1:
            self.sorters[len(columns), "backoffs", padded].add(columns, cost)
        else:
            sums = {"backoff": cost.astype(np.float64), "used": np.ones(len(cost))}
            self.sums.add(columns[0], sums)

    def _save(self, contexts: Array, sizes: Array, word: Array, cost: Array) -> None:
        """Save n-grams of the last section. As ids they take under half the space of their text."""
        sizes = sizes.astype(np.min_scalar_type(sizes.max()))
        arrays = {"contexts": contexts, "sizes": sizes, "word": word, "cost": cost.astype(np.int32)}
        for name, array in arrays.items():
            self._top[f"{len(self._top.note)}.{name}"] = array
        self._top.note.append(len(word))


def _estimate(fitted: FittedModel, partition: int, prefix: Path) -> _SectionFiles:
    """Estimate one partition, and return the names of the files that hold its n-grams."""
    with ArrayWriter(task_file(prefix, "top")) as top:
        router = _SectionRouter(fitted, top, prefix)
        for block in fitted.estimates(partition):
            router.add(block)
    runs: dict[str, list[str]] = {}
    for (length, kind, _), sorter in router.sorters.items():
        runs.setdefault(f"{length}-{kind}", []).extend(sorter.finish())
    return _SectionFiles(top=top.path.name, runs=runs, sums=router.sums.save(prefix))


def _first_section(
    job: Job, corpus: Corpus, fitted: FittedModel, parts: list[_SectionFiles]
) -> _Section:
    """Return the section of single words."""
    probability, backoff = fitted.unigrams(), fitted.summed(job, parts, "backoff")
    probability[START_ID] = 0
    known, listed = fitted.known(), fitted.used(job, parts)
    check_words(corpus.words.filter(listed[FIRST_WORD_ID:-1]))
    listed[:FIRST_WORD_ID], listed[-1] = True, probability[-1] > 0
    if fitted.counted_unknown:
        listed[-1], backoff[-1] = True, backoff[fitted.counted_unknown]
    # Words that are only contexts come after the unknown word, which tells our reader so.
    known[[START_ID, -1]] = True
    outcomes, only_contexts = np.flatnonzero(listed & known), np.flatnonzero(listed & ~known)
    ids = np.append(outcomes, only_contexts).astype(np.uint32)

    def batch(start: int) -> _Batch:
        some = ids[start : start + job.budget.block_rows]
        no_context = np.empty((1, 0), np.uint32), np.zeros(len(some), np.intp)
        return _Batch(*no_context, some, costs(probability[some]), backoff[some].astype(np.int64))

    starts = range(0, len(ids), job.budget.block_rows)
    return _Section(len(ids), [partial(batch, start) for start in starts])


def _middle_section(job: Job, parts: list[_SectionFiles], layout: KeyLayout) -> _Section:
    """Return a section whose sorted probabilities are merged with its sorted back-off weights."""
    length, runs, step = layout.columns, [], job.budget.block_rows
    for kind in _KINDS:
        names = [name for part in parts for name in part.runs[f"{length}-{kind}"]]
        runs.append(merged_to_few(job, f"sorted-{length}-{kind}", job.paths(names), layout))

    def batch(rows: Array) -> _Batch:
        word, *context = layout.unpack(rows)
        cost, backoff = (rows[:, column].astype(np.int64) for column in (-2, -1))
        return _Batch(np.stack(context, axis=1), np.arange(len(rows)), word, cost, backoff)

    batches = (
        partial(batch, rows[start : start + step])
        for rows in merged(runs, layout, Partition(0, layout.ids), 4 * step)
        for start in range(0, len(rows), step)
    )
    return _Section(count_rows(runs[0]), batches, [*runs[0], *runs[1]])


def _last_section(job: Job, parts: list[_SectionFiles]) -> _Section:
    """Return the section of the longest n-grams, which have no back-off weights."""
    files = [ArrayFile(job.folder / part.top) for part in parts]

    def batch(file: ArrayFile, number: int) -> _Batch:
        names = ("contexts", "sizes", "word", "cost")
        contexts, sizes, word, cost = (file[f"{number}.{name}"] for name in names)
        context = np.repeat(np.arange(len(sizes)), sizes.astype(np.intp))
        return _Batch(contexts, context, word, cost.astype(np.int64), _NO_BACKOFFS)

    batches = [partial(batch, file, number) for file in files for number in range(len(file.note))]
    return _Section(sum(sum(file.note) for file in files), batches, [f.path for f in files])


def _heading(fitted: FittedModel, sections: list[_Section]) -> bytes:
    """Return the comment that records the settings, and the sizes of the sections."""
    recorded = fitted.header.model_dump(
        include={"rules", "smoothing", "direction"}, exclude_defaults=True
    )
    same_unigrams = np.allclose(fitted.unigrams(), fitted.unigrams(alone=True), rtol=1e-9, atol=0)
    about = json.dumps(recorded | {"backs_off_to_frequencies": bool(same_unigrams)})
    sizes = "".join(f"ngram {n}={section.size}\n" for n, section in enumerate(sections, 1))
    return f"{SIGNATURE}{about}\n\n\\data\\\n{sizes}".encode()


def _print_section(
    section: _Section, printer: Printer, threads: int, file: BinaryIO
) -> Iterator[int]:
    """Write a section's lines in order, yielding how many as it goes.

    Merging, formatting and writing go on at once, each in threads of their own.
    """
    spelling, writing = printer.load_spelling(), deque[Future[int]]()

    def format_batch(make: Callable[[], _Batch]) -> tuple[int, list[bytes | memoryview]]:
        batch = make()
        return len(batch.word), list(printer.formatted(spelling, *batch))

    def write(formatted: Future[tuple[int, list[bytes | memoryview]]]) -> int:
        lines, pieces = formatted.result()
        file.writelines(pieces)
        return lines

    with ThreadPoolExecutor(threads) as formatters, ThreadPoolExecutor(1) as writer:
        for make in section.batches:
            writing.append(writer.submit(write, formatters.submit(format_batch, make)))
            if len(writing) > _BATCHES_AHEAD * threads:
                yield writing.popleft().result()
        yield from (written.result() for written in writing)


def write_arpa(
    job: Job, corpus: Corpus, fitted: FittedModel, file: BinaryIO, compressed: bool
) -> None:
    """Estimate the model, and then write it from start to end, so that ``file`` may be a pipe."""
    order, words = fitted.header.order, corpus.words
    check_words(words.filter(fitted.known()[FIRST_WORD_ID:-1]))  # Before the long work.
    parts = fitted.each_partition(job, _estimate, _SectionFiles)
    job.remove("gather-[0-9]*")
    sections = [_first_section(job, corpus, fitted, parts)]
    sections += [_middle_section(job, parts, KeyLayout(n, corpus.ids)) for n in range(2, order)]
    if order > 1:
        sections.append(_last_section(job, parts))
    if fitted.counted_unknown:  # Whichever spelling the corpus has, the file has one.
        is_unknown = np.arange(len(words)) == fitted.counted_unknown - FIRST_WORD_ID
        words = pc.if_else(is_unknown, as_strings(UNKNOWN)[0], words)
    printer = Printer.of(job.folder / "spelling", words, compressed)
    file.write(printer.encoded(_heading(fitted, sections)))
    with progress.stage("Writing ARPA", sum(section.size for section in sections)) as advance:
        for length, section in enumerate(sections, 1):
            file.write(printer.encoded(f"\n\\{length}-grams:\n".encode()))
            for lines in _print_section(section, printer, job.budget.sharing, file):
                advance(lines)
            for path in section.files:
                job.trash.remove(path)
    file.write(printer.encoded(b"\n\\end\\\n"))
