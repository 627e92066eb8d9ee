"""Gets a corpus from the cache, or by reading its files."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TypedDict

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.documents import FoldFile, TextTotals, boundary_file, count_documents
from ngramlab.corpus.folds import write_folds
from ngramlab.corpus.groups import Group
from ngramlab.corpus.inputs import Inputs, rules_of
from ngramlab.corpus.lemmas import merge_lemmas
from ngramlab.corpus.scan import Documents, Scan, scan_documents, scan_files
from ngramlab.corpus.stream import Page
from ngramlab.corpus.subsets import ScannedText, cut_subset
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.vocabulary import merge_vocabularies
from ngramlab.counts import from_files
from ngramlab.counts.store import check_files, combine_stores, recorded_copies
from ngramlab.plugin.reader import Reader
from ngramlab.runtime.arrays import ArrayFile
from ngramlab.runtime.cache_keys import digest, file_state
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.runtime.tasks import Job
from ngramlab.spec.corpus import CorpusSpec

_FROM_MEMORY = "documents from memory"


class _Contents(TypedDict, total=False):
    """The fields of a ``Corpus`` that only reading it can tell. The cache keeps them as JSON."""

    ids: int
    lemmas: list[str]
    documents: int | None
    empty_documents: int
    pages: list[list[Page]]
    boundaries: list[str]
    runs: list[list[str]]
    order: int
    complete: bool
    leaking_copies: int


def _state_of_files(inputs: Inputs) -> str:
    # There may be a million files, so they are digested by quicker means than other settings.
    states = [*map(file_state, inputs.files)], [source.member for source in inputs.sources]
    return hashlib.sha256(json.dumps(states).encode()).hexdigest()


def label_of(spec: CorpusSpec) -> str:
    """Name a corpus by its files, for the cache's listing and for messages."""
    names = ", ".join(path.name for path in spec.paths[:3])
    return names or (spec.reader.name if spec.reader else _FROM_MEMORY)


def corpus_key(spec: CorpusSpec, inputs: Inputs, seed: int) -> str:
    """Digest all that decides a corpus's content. The seed does so only if documents are drawn."""
    files = _state_of_files(inputs)
    drawn = inputs.has_text and (inputs.folds > 1 or spec.max_tokens)
    return digest(
        files, inputs.reader, inputs.rules, inputs.folds, spec.max_tokens, seed if drawn else None
    )


def read_files(runner: JobRunner, spec: CorpusSpec, inputs: Inputs, seed: int, key: str) -> Corpus:
    """Return the corpus of some files or stores. A single store is used where it lies."""
    label = label_of(spec)
    recorded_rules = inputs.rules.model_dump(mode="json")
    for folder, store in inputs.stores.items():
        check_files(folder, store)
        recorded_rules = store.rules
    if len(inputs.stores) == 1:
        ((folder, store),) = inputs.stores.items()
        build = key
        contents = _Contents(
            ids=store.ids,
            lemmas=store.lemmas,
            documents=store.documents,
            empty_documents=store.empty_documents,
            runs=store.folds,
            order=store.order,
            complete=store.complete,
            leaking_copies=recorded_copies(folder, store),
        )
    else:
        entry = runner.cached(f"corpus-{key}", label, partial(_read, spec, inputs, seed))
        folder, build, contents = entry.folder, entry.build, entry.note
    runner.budget.check_vocabulary(contents["ids"])
    return Corpus(
        key=key,
        build=build,
        label=label,
        folder=folder,
        rules=inputs.rules,
        recorded_rules=recorded_rules,
        seed=seed,
        warnings=inputs.warnings,
        sources=inputs.sources,
        **contents,
    )


def is_current(runner: JobRunner, corpus: Corpus) -> bool:
    """Tell whether a corpus is a store, or still as it was read into the cache."""
    if not corpus.folder.is_relative_to(runner.cache.root):
        return True
    entry = runner.cache.finished((corpus.refolded_in or corpus.folder).name)
    return entry is not None and entry.build == corpus.build


def read_documents(
    runner: JobRunner, spec: CorpusSpec, documents: Documents, seed: int, key: str
) -> Corpus:
    """Return the corpus of documents in memory."""
    inputs, label = Inputs(rules_of(spec), spec.folds or 1), _FROM_MEMORY
    rules = inputs.rules

    def read(job: Job) -> _Contents:
        return _text(job, scan_documents(job, documents, rules), inputs, spec.max_tokens, seed)

    entry = runner.cached(f"corpus-{key}", label, read)
    contents: _Contents = entry.note
    recorded = rules.model_dump(mode="json")
    return Corpus(key, entry.build, label, entry.folder, rules, recorded, seed, [], **contents)


def _read(spec: CorpusSpec, inputs: Inputs, seed: int, job: Job) -> _Contents:
    if inputs.reader is None:
        counted, stores = combine_stores(job, inputs.stores), inputs.stores.values()
        documents = [store.documents for store in stores]
        contents = _Contents(
            ids=counted.ids,
            order=counted.order,
            runs=counted.runs,
            complete=all(store.complete for store in stores),
            leaking_copies=sum(recorded_copies(*store) for store in inputs.stores.items()),
            documents=None if None in documents else sum(filter(None, documents)),
            empty_documents=sum(store.empty_documents for store in stores),
        )
        return _finish(job, contents, counted.lemmas, inputs.rules)
    if inputs.has_text:
        scans = scan_files(job, inputs.reader, inputs.rules, [inputs.sources])
        return _text(job, scans, inputs, spec.max_tokens, seed)
    return _count_files(job, inputs.reader, inputs)


def _text(
    job: Job, scans: Sequence[Scan], inputs: Inputs, max_tokens: int | None, seed: int
) -> _Contents:
    """Make the vocabulary and the folds of a text that has been read into segments."""
    segments, lemmas = _files_of(job, scans)
    contents = _folded(job, segments, inputs, max_tokens, seed)
    contents["empty_documents"] -= sum(scan["unselected"] for scan in scans)
    return _finish(job, contents, lemmas, inputs.rules)


def _folded(
    job: Job, segments: Sequence[Path], inputs: Inputs, max_tokens: int | None, seed: int
) -> _Contents:
    is_tokenized = inputs.reader is not None and inputs.reader.yields == "tokens"
    review = None if is_tokenized else inputs.rules.review
    ids = job.step("scan.words", partial(merge_vocabularies, segments, job.budget, review=review))
    folded = write_folds(job, segments, inputs.folds, max_tokens, seed)
    return _Contents(
        ids=ids,
        pages=folded.pages,
        boundaries=folded.boundaries,
        documents=folded.documents,
        empty_documents=folded.empty_documents,
    )


def text_key(inputs: Inputs) -> str:
    """Digest all that decides a text's segments."""
    fields = inputs.reader.asked_fields if inputs.reader else ()
    return digest(_state_of_files(inputs), inputs.reader, fields, inputs.rules)


def scan_text(
    runner: JobRunner, inputs: Inputs, documents: Documents | None, key: str, label: str
) -> ScannedText:
    """Return the segments of some files, or else of documents in memory."""

    def scan(job: Job) -> tuple[list[str], list[str], TextTotals]:
        if inputs.reader and documents is None:
            scans = scan_files(job, inputs.reader, inputs.rules, [inputs.sources])
        else:
            scans = scan_documents(job, () if documents is None else documents, inputs.rules)
        segments, lemmas = _files_of(job, scans)
        totals = count_documents([*map(boundary_file, segments)])
        totals["empty_documents"] -= sum(own["unselected"] for own in scans)
        FoldFile(job.folder).save(np.zeros(totals["documents"], np.int16))
        merged = job.step("merged", partial(merge_lemmas, lemmas, inputs.rules)) if lemmas else []
        return [segment.name for segment in segments], merged, totals

    entry = runner.cached(f"text-{key}", label, scan)
    return ScannedText(key, entry.build, label, entry.folder, inputs, *entry.note)


def read_subset(
    runner: JobRunner, text: ScannedText, group: Group, most: int | None, seed: int
) -> Corpus:
    """Return the corpus of a group's documents; with ``most``, of a sample of so many tokens."""
    inputs = text.inputs
    chosen = np.zeros(text.totals["documents"], np.bool_)
    chosen[slice(None) if group.rows is None else group.rows] = True
    choice = hashlib.sha256(np.packbits(chosen).data).hexdigest()
    key = digest(text.key, choice, inputs.folds, most, seed if inputs.folds > 1 or most else None)
    label = text.label if group.name is None else f"{group.name} of {text.label}"

    def read(job: Job) -> _Contents:
        contents = _folded(job, cut_subset(job, text, chosen), inputs, most, seed)
        for name in text.lemmas:
            shutil.copyfile(ArrayFile(text.folder / name).verify().path, job.folder / name)
        job.remove("scan*")
        return contents | {"lemmas": text.lemmas}

    entry = runner.cached(f"corpus-{key}", label, read, text.build)
    # An empty document belongs to no group, so each group tells of those of the whole text.
    contents: _Contents = entry.note | {"empty_documents": text.totals["empty_documents"]}
    return Corpus(
        key=key,
        build=entry.build,
        label=label,
        folder=entry.folder,
        rules=inputs.rules,
        recorded_rules=inputs.rules.model_dump(mode="json"),
        seed=seed,
        warnings=inputs.warnings,
        sources=inputs.sources,
        **contents,
    )


def _count_files(job: Job, reader: Reader, inputs: Inputs) -> _Contents:
    """Make the vocabulary and the sorted runs of count files, which spell or number their words."""
    rules = inputs.rules
    folds = [[source] for source in inputs.sources] if reader.files_are_folds else [inputs.sources]
    with reader.blamed():
        key = reader.key()
    if key is None:
        scans = scan_files(job, reader, rules, folds)
        segments, _ = _files_of(job, scans)
        ids = job.step("scan.words", partial(merge_vocabularies, segments, job.budget))
        counted = from_files.count_spelt(job, scans, ids, len(folds))
    else:
        counted = from_files.count_numbered(job, reader, rules, key, folds)
    contents = _Contents(ids=counted.ids, order=counted.order, runs=counted.runs, complete=False)
    return _finish(job, contents, counted.lemmas, rules)


def _files_of(job: Job, scans: Sequence[Scan]) -> tuple[list[Path], list[Path]]:
    """Return the segments and the files of lemmas that the scans wrote."""
    segments = [name for scan in scans for name in scan["segments"]]
    return job.paths(segments), job.paths([name for scan in scans for name in scan["lemmas"]])


def _finish(job: Job, contents: _Contents, lemmas: list[Path], rules: TextRules) -> _Contents:
    """Merge the files of lemmas, and delete what only reading needed."""
    contents["lemmas"] = job.step("merged", partial(merge_lemmas, lemmas, rules)) if lemmas else []
    job.remove("scan*")
    return contents
