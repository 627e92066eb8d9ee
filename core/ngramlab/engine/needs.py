"""Estimates the memory and disk that a job will need, from a sample of its corpus."""

import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from heapq import nlargest
from uuid import uuid4

import numpy as np

from ngramlab.corpus.batches import PieceBatches
from ngramlab.corpus.inputs import Inputs
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.corpus.segments import SegmentWriter
from ngramlab.corpus.vocabulary import load_words
from ngramlab.errors import InputError
from ngramlab.estimation.levels import stores_top_level
from ngramlab.estimation.weighting import needs_context_probability
from ngramlab.io.sources import Piece, Source
from ngramlab.io.streams import HEAD, as_file, is_compressed
from ngramlab.native.interning import Interner
from ngramlab.plugin.ngram_settings import MAX_ORDER, NgramSettings
from ngramlab.plugin.reader import Reader
from ngramlab.runtime.arrays import ArrayFile
from ngramlab.runtime.budget import MIB
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import count_rows
from ngramlab.sorting.runs import codec_for

#: Decompressors read a megabyte ahead, so each file must give several.
_SAMPLE_BYTES, _SAMPLE_PLACES = 32 * MIB, 4
#: Of a corpus of tiny files, no more than this many are opened.
_MOST_FILES = 2000
#: Distinct n-grams per token, by order, in 80 million tokens of German.
_DISTINCT = (0, 0.01, 0.12, 0.45, 0.75, 0.9, *[0.95] * (MAX_ORDER - 5))
#: In a corpus k times as large, those numbers are k ** _SATURATION times as small.
_REFERENCE_TOKENS, _SATURATION = 80e6, 0.11
#: Bytes on disk for each word of an n-gram in a compressed run.
_RUN = 1.6
#: Bytes for an n-gram in the temporary files of estimation, and again for each of its words.
_TEMPORARY, _TEMPORARY_WORD = 7, 3
#: Bytes for an n-gram whose probability is passed on to its contexts, and for a word's values.
_SENT, _VALUE = 15, 28
#: Each fold's counts make those temporary files this many times as large.
_CROSS_VALIDATED = 2
#: No corpus needs more disk than this many times its files for each word of its n-grams, and less
#: if they are plain text. So most corpora are never sampled.
_MOST_GROWTH, _MOST_GROWTH_OF_TEXT = 35, 10
_FILES_LOOKED_AT = 8


@dataclass(frozen=True)
class Needs:
    """The estimated size of a corpus, and the bytes of memory and disk that a job on it takes."""

    #: Tokens of a text, or rows of counts.
    tokens: int
    types: int
    #: The smallest budget that the vocabulary allows.
    memory: int
    disk: int
    #: The memory that the run may use.
    budget: int


@dataclass(frozen=True)
class _Watched(Source):
    """A file that tells how far it has been read, in bytes as stored."""

    opened: list[io.BufferedReader] = field(default_factory=list, compare=False)
    #: For each open member of an archive, which cannot ``tell``, the bytes that it has given.
    given: dict[io.BufferedReader, int] = field(default_factory=dict, compare=False)

    @contextmanager
    def stored(self) -> Iterator[io.BufferedReader]:
        with super().stored() as file:
            self.opened.append(file)
            yield file if file.seekable() else as_file(self._counted(file))

    def _counted(self, file: io.BufferedReader) -> Iterator[bytes]:
        while chunk := file.read(HEAD):
            self.given[file] = self.given.get(file, 0) + len(chunk)
            yield chunk

    def position(self) -> int:
        # A reader that has closed the file holds it in memory, and may be anywhere in it.
        in_use = (file for file in self.opened if not file.closed)
        return sum(file.tell() if file.seekable() else self.given.get(file, 0) for file in in_use)


def _sample(inputs: Inputs, reader: Reader, segments: SegmentWriter) -> int:
    """Read from places all over the corpus, and return how many stored bytes that was."""
    places = min(
        len(inputs.sources),
        _MOST_FILES,
        max(_SAMPLE_PLACES, _SAMPLE_BYTES * len(inputs.sources) // (inputs.bytes + 1)),
    )
    per_file, read = _SAMPLE_BYTES // places, 0
    for number in np.linspace(0, len(inputs.sources) - 1, places).astype(int):
        source = inputs.sources[number]
        pieces = reader.split(source, max(MIB, source.size // 4096))
        if len(pieces) > 1:
            chosen = pieces[:: -(-source.size // per_file)]
            read += source.size * len(chosen) // len(pieces)
            for piece in chosen:
                _read(inputs, reader, piece, segments, None)
        else:
            watched = _Watched(source.path, source.size, source.member)
            read += _read(inputs, reader, Piece(watched), segments, per_file) or source.size
    return read


def _read(
    inputs: Inputs, reader: Reader, piece: Piece, segments: SegmentWriter, most: int | None
) -> int:
    """Read a piece. If it stops early, after ``most`` stored bytes, return how many; else 0."""
    for batch in PieceBatches(reader, inputs.rules).for_segments(piece):
        segments.add(batch)
        if most and isinstance(piece.source, _Watched) and piece.source.position() >= most:
            return piece.source.position()
    return 0


def _project(runner: JobRunner, inputs: Inputs, reader: Reader) -> tuple[int, int]:
    """Estimate the corpus's numbers of tokens and types."""
    with runner.scratch(uuid4().hex, "a sample", "") as job:
        segments = SegmentWriter(job.folder / "sample", inputs.rules, job.budget)
        growth = max(inputs.bytes / max(_sample(inputs, reader, segments), 1), 1)
        words, tokens, ids, counts = Interner(), 0, [np.empty(0, np.uint32)], [np.empty(0)]
        for path in job.paths(segments.finish()):
            tokens += ArrayFile(path).shape("ids")[0]
            ids.append(words.number(load_words(path)))
            counts.append(ArrayFile(path)["frequency"])
    frequency = np.bincount(np.concatenate(ids), np.concatenate(counts))
    # Heaps' law: types grow as tokens ** b, where b is the proportion of types that occur once.
    # b falls as a corpus grows, so for a large one this errs on the high side.
    types = len(words) * growth ** float(np.mean(frequency <= 1)) if len(words) else 0
    if (key := reader.key()) is not None:
        types = sum(len(part.forms) for part in key)
    return int(tokens * growth), int(types)


def estimate_needs(runner: JobRunner, inputs: Inputs, models: Sequence[NgramSettings]) -> Needs:
    """Estimate what reading a corpus and fitting these models on it takes."""
    if inputs.reader:
        tokens, types = _project(runner, inputs, inputs.reader)
    else:
        runs = [
            folder / name
            for folder, s in inputs.stores.items()
            for fold in s.folds
            for name in fold
        ]
        tokens, types = count_rows(runs), sum(store.ids for store in inputs.stores.values())
    kept = 4.0 * tokens * inputs.has_text
    temporary = kept * any(model.shuffled for model in models)
    cross_validates = any(model.cross_validated for model in models)
    if cross_validates and inputs.folds == 1:
        kept *= 2  # The text is written again, in folds of its own.
    distinct = [
        min(1, per_token * (_REFERENCE_TOKENS / (tokens + 1)) ** _SATURATION)
        for per_token in _DISTINCT
    ]
    for order, _, _ in {(model.order, model.direction, model.shuffled) for model in models}:
        rows = tokens * (distinct[order] if inputs.has_text else 1)
        layout = KeyLayout(order, min(types + FIRST_WORD_ID, 1 << 32))
        is_raw = inputs.has_text and codec_for(tokens, layout, runner.budget) is None
        row_bytes = 8 * (layout.width + 1) if is_raw else order * _RUN
        kept += rows * row_bytes * (len(inputs.stores) != 1)
        shorter = rows * sum(distinct[2:order]) / distinct[order]
        top = rows if stores_top_level(rows, runner.budget) else 0
        if not top and not cross_validates:  # The folds' sum is kept in its place.
            kept += rows * order * _RUN
        sent = shorter * _SENT * any(map(needs_context_probability, models))
        levels = (shorter + top) * (_TEMPORARY + _TEMPORARY_WORD * order)
        if cross_validates:
            levels *= _CROSS_VALIDATED
        temporary = max(temporary, levels + sent + types * _VALUE * 4)
    disk = kept + temporary + types * _VALUE * (len(models) + 1)
    return Needs(tokens, types, runner.budget.memory_for(types), int(disk), runner.budget.total)


def _may_exceed(inputs: Inputs, order: int, disk: int) -> bool:
    """Tell, without sampling the corpus, whether it could need more than so many bytes of disk."""
    growth = disk / (inputs.bytes * order + 1)
    if not _MOST_GROWTH_OF_TEXT < growth < _MOST_GROWTH:
        return growth < _MOST_GROWTH
    largest = nlargest(_FILES_LOOKED_AT, inputs.sources, key=lambda source: source.size)
    return any(map(_may_be_packed, largest))


def _may_be_packed(source: Source) -> bool:
    if source.member:  # It may take long to reach.
        return True
    with source.stored() as file:
        head = file.peek()
    # Formats with a compression of their own, such as Parquet, have zero bytes.
    return is_compressed(head, source) or b"\0" in head


def check_disk(runner: JobRunner, inputs: Inputs, models: Sequence[NgramSettings]) -> None:
    """Refuse a corpus whose counts would clearly not fit in the cache's folder."""
    free = shutil.disk_usage(runner.cache.root).free
    models = models or [NgramSettings()]
    if inputs.reader and _may_exceed(inputs, max(model.order for model in models), free):
        needed = estimate_needs(runner, inputs, models).disk
        # The projection is rough, and a run that does fill the disk can be resumed.
        if needed > 1.25 * free:
            raise InputError(
                f"this corpus needs about {needed / 1e6:,.0f} MB of disk, "
                f"but {free / 1e6:,.0f} MB are free",
                file=runner.cache.root.parent,
                fix="free some space, as with `ngramlab cache clear`, or move --cache-dir.",
            )
