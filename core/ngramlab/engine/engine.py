"""The engine: the one object through which a corpus is read, counted and turned into values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab import progress
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.document_counts import document_counts
from ngramlab.corpus.grouping import Grouping
from ngramlab.corpus.groups import Group
from ngramlab.corpus.inputs import Inputs, resolve
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.corpus.scan import Documents
from ngramlab.corpus.subsets import ScannedText
from ngramlab.corpus.vocabulary import VOCABULARY
from ngramlab.counts.rows import CountedFolds
from ngramlab.engine import reading
from ngramlab.engine.counting import counts_for
from ngramlab.engine.exporting import STORE, CountFormat
from ngramlab.engine.needs import Needs, check_disk, estimate_needs
from ngramlab.engine.refolding import count_copies, count_leaking_copies
from ngramlab.engine.values import NgramValues, corpus_for, levels_for, word_values
from ngramlab.errors import DamagedError, InputError
from ngramlab.estimation.explanation import explain, explain_cross_validated
from ngramlab.estimation.table import NgramTable
from ngramlab.io.checksums import checksum
from ngramlab.io.output import replacing_folder
from ngramlab.lazy import Array
from ngramlab.plugin.corpus_data import DocumentCounts
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.resources import Resources
from ngramlab.runtime.arrays import ArrayFile, save
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.cache import Cache
from ngramlab.runtime.cache_keys import digest, file_state, new_run
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.runtime.tasks import Job
from ngramlab.runtime.trash import Trash
from ngramlab.spec.corpus import CorpusSpec

Result = TypeVar("Result")
_MOST_REPAIRS = 32


class Engine:
    """Reads corpora and estimates their models, using the workers and the cache.

    Use it in a ``with`` block. What it returns refers to files in the cache, and so is valid only
    until the block ends. If one of those files proves damaged, the engine makes it again.
    """

    def __init__(self, resources: Resources | None = None, budget: Budget | None = None) -> None:
        self.resources = resources or Resources()
        self._budget = budget or Budget.of(self.resources)
        #: For the key of each corpus from files, a function that reads it again.
        self._readers: dict[str, Callable[[], Corpus]] = {}

    def __enter__(self) -> Self:
        cache, chosen = Cache(self.resources.cache_dir), self.resources.executor
        with ExitStack() as stack:
            stack.enter_context(new_run())
            stack.enter_context(cache.in_use(self.resources.cache_limit))
            trash = stack.enter_context(Trash.within(cache.root))
            with chosen.blamed():
                executor = stack.enter_context(chosen.start(self._budget.workers))
            if chosen.uses_processes and not executor.submit(cache.root.is_dir).result():
                fix = "choose a --cache-dir on a file system that all machines share."
                raise InputError(
                    "the workers cannot see the cache", file=cache.root.parent, fix=fix
                )
            self.runner = JobRunner(cache, self._budget, executor, trash)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def needs(self, spec: CorpusSpec, models: Iterable[NgramSettings]) -> Needs:
        """Estimate from a sample of the corpus how much memory and disk these models will take."""
        return estimate_needs(self.runner, resolve(spec), list(models))

    def read(
        self,
        spec: CorpusSpec,
        seed: int = 1,
        documents: Documents | None = None,
        models: Iterable[NgramSettings] = (),
        resolved: Inputs | None = None,
    ) -> Corpus:
        """Read the spec's files, or else documents from memory, which are not cached.

        ``models`` are those to come, which decide whether the disk will do. ``resolved`` spares
        looking through the files again, if that was just done.
        """
        if documents is not None:
            self.runner.cache.keep_nothing()
            return reading.read_documents(self.runner, spec, documents, seed, uuid4().hex)
        inputs = resolved or resolve(spec)
        key = reading.corpus_key(spec, inputs, seed)
        if not self.runner.cache.has(f"corpus-{key}"):
            check_disk(self.runner, inputs, list(models))

        return self._opened(partial(reading.read_files, self.runner, spec, inputs, seed, key))

    def _opened(self, read: Callable[[], Corpus]) -> Corpus:
        """Read a corpus, check its files, and note how to read it again."""

        def verified() -> Corpus:
            corpus = read()
            for name in (VOCABULARY, *corpus.lemmas):
                ArrayFile(corpus.folder / name).verify()
            return corpus

        corpus = self._repairing(verified)
        self._readers[corpus.key] = partial(self._repairing, verified)
        return corpus

    def scan(
        self,
        spec: CorpusSpec,
        inputs: Inputs,
        documents: Documents | None = None,
        models: Iterable[NgramSettings] = (),
    ) -> ScannedText:
        """Read a text without dividing it into folds, so that subsets can be cut from it."""
        label = reading.label_of(spec)
        if documents is not None:
            self.runner.cache.keep_nothing()
            return reading.scan_text(self.runner, inputs, documents, uuid4().hex, label)
        key = reading.text_key(inputs)
        if not self.runner.cache.has(f"text-{key}"):
            check_disk(self.runner, inputs, list(models))
        return self._repairing(partial(reading.scan_text, self.runner, inputs, None, key, label))

    def _rescanned(self, text: ScannedText) -> ScannedText:
        """Return a text as it is in the cache now. A repair may have discarded it."""
        if text.inputs.reader is None:
            return text
        return reading.scan_text(self.runner, text.inputs, None, text.key, text.label)

    def divide(self, text: ScannedText, grouping: Grouping) -> tuple[list[Group], list[str]]:
        """Return a text's groups, and warnings about the documents that are in none."""
        fields = text.inputs.reader.asked_fields if text.inputs.reader else ()
        return self._repairing(
            lambda: grouping.divide(self._rescanned(text).document_index, fields)
        )

    def read_subset(
        self, text: ScannedText, group: Group, max_tokens: int | None, seed: int
    ) -> Corpus:
        """Return the corpus that reading a group's documents alone would give."""
        return self._opened(
            lambda: reading.read_subset(self.runner, self._rescanned(text), group, max_tokens, seed)
        )

    def checksums(self, files: Sequence[Path]) -> list[str]:
        """Return the SHA-256 of each file. Files that have not changed are not read again."""
        name = f"checksums-{digest(repr([file_state(file) for file in files]))}"
        entry = self._repairing(
            lambda: self.runner.cached(name, "checksums of a corpus", partial(_checksums, files))
        )
        return list(entry.note)

    def measure(
        self, corpus: Corpus, models: Mapping[str, NgramSettings], folds: int | None = None
    ) -> dict[str, NgramValues]:
        """Return each model's per-word values on the first ``folds`` folds; by default on all.

        A text in one fold is cross-validated on folds of its own, which no other model sees.
        """
        return self._with(corpus, lambda c: word_values(self.runner, c, models, folds or c.folds))

    def document_counts(self, corpus: Corpus, folds: int | None = None) -> Iterator[DocumentCounts]:
        """Yield how often each word occurs in each document of a text's first ``folds`` folds."""
        return self._with(corpus, lambda c: document_counts(c, folds or c.folds, self._budget))

    def remember(self, corpus: Corpus, purpose: object, compute: Callable[[], Result]) -> Result:
        """Return what ``compute`` returns. An array of numbers is cached, and not computed again.

        ``purpose`` holds all that the result depends on, other than the corpus and its seed.
        """
        name = f"remembered-{digest(corpus.key, corpus.seed, purpose)}"

        def attempt() -> Result:
            if entry := self.runner.cache.finished(name):
                return cast(Result, ArrayFile(entry.folder / entry.note)["array"])
            if _is_array_of_numbers(result := compute()):
                label = f"values of {corpus.label}"
                self.runner.cached(name, label, partial(_save_array, cast(Array, result)))
            return result

        return self._repairing(attempt)

    def count_copies(self, corpus: Corpus, folds: int | None = None) -> int | None:
        """Count the documents that repeat an earlier one; ``None`` for a corpus of counts."""
        return self._with(corpus, lambda c: count_copies(self.runner, c, folds or c.folds))

    def work_on_counts(
        self,
        corpus: Corpus,
        model: NgramSettings,
        purpose: object,
        work: Callable[[Job, Corpus, CountedFolds], Result],
    ) -> Result:
        """Run ``work`` on a model's counts, in a scratch folder from which it can be resumed.

        ``purpose`` holds whatever else the work depends on, so that other work is not resumed.
        """

        def attempt(corpus: Corpus) -> Result:
            counted, _ = corpus_for(self.runner, corpus, model, corpus.folds)
            counts = counts_for(self.runner, counted, model)
            key = digest(counts.key, model, purpose, work)
            with self.runner.scratch(key, corpus.label, counts.build) as job:
                return work(job, corpus, counts)

        return self._with(corpus, attempt)

    def explain(self, corpus: Corpus, model: NgramSettings, word: str, limit: int = 10) -> pa.Table:
        """Return the contexts that contribute most to a word's value."""
        form = corpus.rules.normalize(pa.array([word]))[0]
        if (index := pc.index(corpus.words, form).as_py()) < 0:
            raise InputError(
                f"the corpus has no word `{word}`", fix="give one token, as the corpus spells it."
            )

        def work(job: Job, corpus: Corpus, counts: CountedFolds) -> pa.Table:
            word_id = index + FIRST_WORD_ID
            if model.cross_validated:
                return explain_cross_validated(job, corpus, counts, model, word_id, limit)
            table = NgramTable.of(job, counts, corpus.folds, model.min_count, model.held_out)
            levels = levels_for(job, table, [model])
            return explain(job, corpus, levels, model, word_id, limit)

        return self.work_on_counts(corpus, model, ("explain", index, limit), work)

    def write_counts(
        self, corpus: Corpus, order: int, folder: Path, format: CountFormat = STORE
    ) -> None:
        """Write a corpus's n-grams of one order into a folder of the user's."""

        def work(job: Job, corpus: Corpus, counts: CountedFolds) -> None:
            leaking = count_leaking_copies(self.runner, corpus)
            with replacing_folder(folder, format.kind, format.index) as fresh:
                format.write(job, replace(corpus, leaking_copies=leaking), counts, fresh)

        self.work_on_counts(corpus, NgramSettings(order=order), ("write", format.name), work)

    def _with(self, corpus: Corpus, work: Callable[[Corpus], Result]) -> Result:
        """Run ``work`` on a corpus. If a repair has discarded the corpus, read it again first."""

        def attempt() -> Result:
            nonlocal corpus
            if corpus.key in self._readers and not reading.is_current(self.runner, corpus):
                corpus = self._readers[corpus.key]()
            return work(corpus)

        return self._repairing(attempt)

    def _repairing(self, work: Callable[[], Result]) -> Result:
        """Run ``work``, and whenever it meets a damaged file of the cache, mend that and retry.

        The task that wrote the file is done again; or if that does not help, the whole entry.
        """
        cache, damaged = self.runner.cache, list[Path]()
        for _ in range(_MOST_REPAIRS):
            try:
                return work()
            except DamagedError as error:
                if not (file := Path(error.file or "")).is_relative_to(cache.root):
                    raise
                if file not in damaged:
                    progress.note(f"A piece of the cache is damaged and will be made again: {file}")
                # A file that is missing is mostly one that was removed after its last use.
                whole = file in damaged or len(damaged) >= _MOST_REPAIRS // 2 or not file.exists()
                cache.repair(file, whole=whole)
                damaged.append(file)
        return work()


def _checksums(files: Sequence[Path], job: Job) -> list[str]:
    step = len(files) // (8 * job.budget.workers) + 1
    shares = [files[start : start + step] for start in range(0, len(files), step)]
    sizes = [sum(file.stat().st_size for file in share) for share in shares]
    tasks = [partial(_checksum_each, share) for share in shares]
    return [
        own for some in job.run("Hashing the files", "hash", tasks, weights=sizes) for own in some
    ]


def _checksum_each(files: Sequence[Path], _: Path) -> list[str]:
    return [*map(checksum, files)]


def _is_array_of_numbers(value: object) -> bool:
    # A subclass, such as a masked array, would come back from the cache as a plain one.
    return type(value) is np.ndarray and value.ndim > 0 and value.dtype.kind in "biuf"


def _save_array(array: Array, job: Job) -> str:
    return save(job.folder / "array", array=array).name
