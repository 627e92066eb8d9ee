"""The engine as the layers above it see it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from ngramlab import progress
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.inputs import Inputs, resolve
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.corpus.scan import Documents
from ngramlab.corpus.vocabulary import VOCABULARY
from ngramlab.counts.rows import CountedFolds
from ngramlab.counts.store import write_store
from ngramlab.engine import exporting, reading
from ngramlab.engine.needs import Needs, check_disk, estimate_needs
from ngramlab.engine.values import WordValues, levels_for, word_values
from ngramlab.errors import DamagedError, InputError
from ngramlab.model import explanation
from ngramlab.model.table import Table
from ngramlab.resources import Resources
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.model import ModelSpec
from ngramlab.storage.arrays import ArrayFile
from ngramlab.storage.budget import Budget
from ngramlab.storage.cache import Cache
from ngramlab.storage.fingerprints import digest, new_run
from ngramlab.storage.tasks import Job
from ngramlab.storage.trash import Trash
from ngramlab.storage.workshop import Workshop

Result = TypeVar("Result")
_MOST_REPAIRS = 32


class Engine:
    """Holds the workers and the cache for a ``with`` block. Its results are valid until then."""

    def __init__(self, resources: Resources | None = None, budget: Budget | None = None) -> None:
        self.resources = resources or Resources()
        self._budget = budget or Budget.of(self.resources)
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
            self.workshop = Workshop(cache, self._budget, executor, trash)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def needs(self, spec: CorpusSpec, models: Iterable[ModelSpec]) -> Needs:
        """Estimate from a sample what a job takes."""
        return estimate_needs(self.workshop, resolve(spec), list(models))

    def read(
        self,
        spec: CorpusSpec,
        seed: int = 1,
        documents: Documents | None = None,
        models: Iterable[ModelSpec] = (),
        resolved: Inputs | None = None,
    ) -> Corpus:
        """Read the spec's files, or else documents from memory, which are not cached.

        ``models`` are those to come, which decide whether the disk will do. ``resolved`` spares
        looking through the files again, if that was just done.
        """
        if documents is not None:
            self.workshop.cache.keep_nothing()
            return reading.read_documents(self.workshop, spec, documents, seed, uuid4().hex)
        inputs = resolved or resolve(spec)
        key = reading.corpus_key(spec, inputs, seed)
        if not self.workshop.cache.has(f"corpus-{key}"):
            check_disk(self.workshop, inputs, list(models))

        def read() -> Corpus:
            corpus = reading.read_files(self.workshop, spec, inputs, seed, key)
            for name in (VOCABULARY, *corpus.lemmas):
                ArrayFile(corpus.folder / name).verify()
            return corpus

        self._readers[key] = partial(self._repairing, read)
        return self._readers[key]()

    def measure(
        self, corpus: Corpus, models: Mapping[str, ModelSpec], folds: int | None = None
    ) -> dict[str, WordValues]:
        """Return each model's per-word values on the first ``folds`` folds."""
        return self._with(corpus, lambda c: word_values(self.workshop, c, models, folds or c.folds))

    def work_on_counts(
        self,
        corpus: Corpus,
        model: ModelSpec,
        purpose: object,
        work: Callable[[Job, Corpus, CountedFolds], Result],
    ) -> Result:
        """Do a resumable job on a model's counts. ``purpose`` is all else that decides it."""

        def attempt(corpus: Corpus) -> Result:
            counts = reading.counts_for(self.workshop, corpus, model)
            with self.workshop.scratch(
                digest(counts.key, model, purpose), corpus.label, counts.build
            ) as job:
                return work(job, corpus, counts)

        return self._with(corpus, attempt)

    def explain(self, corpus: Corpus, model: ModelSpec, word: str, limit: int = 10) -> pa.Table:
        """Return the contexts that contribute most to a word's value."""
        form = corpus.rules.normalize(pa.array([word]))[0]
        if (index := pc.index(corpus.words, form).as_py()) < 0:
            raise InputError(
                f"the corpus has no word `{word}`", fix="give one token, as the corpus spells it."
            )

        def work(job: Job, corpus: Corpus, counts: CountedFolds) -> pa.Table:
            table = Table.of(job, counts, corpus.folds, model.min_count, model.held_out)
            levels = levels_for(job, table, [model])
            return explanation.explain(job, corpus, levels, model, index + FIRST_WORD_ID, limit)

        return self.work_on_counts(corpus, model, ("explain", index, limit), work)

    def write_store(self, corpus: Corpus, order: int, folder: Path) -> None:
        self._export(corpus, order, folder, write_store)

    def write_dereko(self, corpus: Corpus, order: int, folder: Path) -> None:
        self._export(corpus, order, folder, exporting.write_dereko)

    def _export(
        self,
        corpus: Corpus,
        order: int,
        folder: Path,
        write: Callable[[Job, Corpus, CountedFolds, Path], None],
    ) -> None:
        exporting.check_target(folder)

        def work(job: Job, corpus: Corpus, counts: CountedFolds) -> None:
            with exporting.replacing_folder(folder) as fresh:
                write(job, corpus, counts, fresh)

        self.work_on_counts(corpus, ModelSpec(order=order), write.__name__, work)

    def _with(self, corpus: Corpus, work: Callable[[Corpus], Result]) -> Result:
        """Do work on a corpus, which is read again if it proves damaged."""

        def attempt() -> Result:
            nonlocal corpus
            if corpus.key in self._readers and not reading.is_current(self.workshop, corpus):
                corpus = self._readers[corpus.key]()
            return work(corpus)

        return self._repairing(attempt)

    def _repairing(self, work: Callable[[], Result]) -> Result:
        """Redo the task that wrote a damaged file, or if that does not help, its whole entry."""
        cache, damaged = self.workshop.cache, list[Path]()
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
