"""Gets a corpus, and its counts of any order, from the cache or by making them."""

from functools import partial
from pathlib import Path
from typing import Any

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.folds import deal
from ngramlab.corpus.inputs import Inputs, check_order, check_shuffling, rules_of
from ngramlab.corpus.lemmas import merge_lemmas
from ngramlab.corpus.scan import Documents, scan_documents, scan_files
from ngramlab.corpus.stream import shuffled
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.vocabulary import merge_vocabularies
from ngramlab.counts import from_files
from ngramlab.counts.from_text import count_text
from ngramlab.counts.recount import SourceRun, recount
from ngramlab.counts.rows import CountedFolds
from ngramlab.counts.store import check_files, combine_stores
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.model import ModelSpec
from ngramlab.storage.fingerprints import digest, file_state
from ngramlab.storage.keys import Layout
from ngramlab.storage.tasks import Job
from ngramlab.storage.workshop import Workshop


def corpus_key(spec: CorpusSpec, inputs: Inputs, seed: int) -> str:
    files = repr(([file_state(file) for file in inputs.files], [s.member for s in inputs.sources]))
    drawn = inputs.has_text and (inputs.folds > 1 or spec.max_tokens)
    return digest(
        files, inputs.reader, inputs.rules, inputs.folds, spec.max_tokens, seed if drawn else None
    )


def read_files(workshop: Workshop, spec: CorpusSpec, inputs: Inputs, seed: int, key: str) -> Corpus:
    label = ", ".join(path.name for path in spec.paths[:3]) or (
        spec.reader.name if spec.reader else ""
    )
    common: dict[str, Any] = {"key": key, "label": label, "rules": inputs.rules, "seed": seed}
    common |= {"warnings": inputs.warnings, "recorded_rules": inputs.rules.model_dump(mode="json")}
    for folder, store in inputs.stores.items():
        check_files(folder, store)
        common["recorded_rules"] = store.rules
        if len(inputs.stores) == 1:
            workshop.budget.admit(store.ids)
            stored = store.model_dump(exclude={"rules", "folds", "files", "warnings"})
            return Corpus(build=key, folder=folder, runs=store.folds, **stored, **common)
    entry = workshop.keep(f"corpus-{key}", label, partial(_make, spec, inputs, seed))
    workshop.budget.admit(entry.note["ids"])
    return Corpus(build=entry.build, folder=entry.folder, **entry.note, **common)


def is_current(workshop: Workshop, corpus: Corpus) -> bool:
    """Tell whether a corpus is a store, or still as it was read into the cache."""
    if not corpus.folder.is_relative_to(workshop.cache.root):
        return True
    entry = workshop.cache.finished(corpus.folder.name)
    return entry is not None and entry.build == corpus.build


def read_documents(
    workshop: Workshop, spec: CorpusSpec, documents: Documents, seed: int, key: str
) -> Corpus:
    rules, label = rules_of(spec), "documents from memory"

    def make(job: Job) -> dict[str, Any]:
        return _deal_text(
            job, scan_documents(job, documents, rules), spec, rules, spec.folds or 1, seed
        )

    entry = workshop.keep(f"corpus-{key}", label, make)
    recorded = rules.model_dump(mode="json")
    return Corpus(key, entry.build, label, entry.folder, rules, recorded, seed, [], **entry.note)


def _make(spec: CorpusSpec, inputs: Inputs, seed: int, job: Job) -> dict[str, Any]:
    reader, rules = inputs.reader, inputs.rules
    if reader is None:
        note = combine_stores(job, inputs.stores)
        lemmas = [folder / name for folder, store in inputs.stores.items() for name in store.lemmas]
        return _tidied(job, note, lemmas, rules)
    if inputs.has_text:
        scans = scan_files(job, reader, rules, [inputs.sources])
        return _deal_text(
            job, scans, spec, rules, inputs.folds, seed, is_cut=reader.yields == "tokens"
        )
    folds = [[source] for source in inputs.sources] if reader.files_are_folds else [inputs.sources]
    with reader.blamed():
        key = reader.key()
    if key is None:
        scans = scan_files(job, reader, rules, folds)
        ids = job.step(
            "scan.words", partial(merge_vocabularies, _all(job, scans, "segments"), job.budget)
        )
        note, lemmas = (
            from_files.count_segments(job, scans, ids, len(folds)),
            _all(job, scans, "lemmas"),
        )
    else:
        ids = job.step(from_files.KEY, partial(from_files.read_key, reader, key, rules, job.budget))
        note = from_files.count_numbered(job, reader, rules, ids, folds)
        lemmas = job.paths(note["lemmas"])
    return _tidied(job, note | {"ids": ids, "complete": False}, lemmas, rules)


def _deal_text(
    job: Job,
    scans: list[Any],
    spec: CorpusSpec,
    rules: TextRules,
    folds: int,
    seed: int,
    is_cut: bool = False,
) -> dict[str, Any]:
    segments = _all(job, scans, "segments")
    review = None if is_cut else rules.review
    ids = job.step("scan.words", partial(merge_vocabularies, segments, job.budget, review=review))
    note = deal(job, segments, folds, spec.max_tokens, seed)
    return _tidied(job, note | {"ids": ids}, _all(job, scans, "lemmas"), rules)


def _all(job: Job, scans: list[Any], kind: str) -> list[Path]:
    return job.paths([name for scan in scans for name in scan[kind]])


def _tidied(job: Job, note: dict[str, Any], lemmas: list[Path], rules: TextRules) -> dict[str, Any]:
    merged = job.step("merged", partial(merge_lemmas, lemmas, rules)) if lemmas else []
    job.remove("scan*")
    return note | {"lemmas": merged}


def counts_key(corpus: Corpus, model: ModelSpec) -> str:
    return digest(corpus.key, model.order, model.direction, corpus.seed if model.shuffled else None)


def counts_for(workshop: Workshop, corpus: Corpus, model: ModelSpec) -> CountedFolds:
    """Return the n-grams of a model's order and direction, shuffled if it says so."""
    key, layout = counts_key(corpus, model), Layout(model.order, corpus.ids)
    backward = model.direction == "backward"

    def from_text(job: Job) -> list[list[str]]:
        streams = shuffled(job, corpus.streams, corpus.seed) if model.shuffled else corpus.streams
        names = count_text(job, streams, layout, backward)
        job.remove("shuffle-*")
        return names

    def from_counts(job: Job) -> list[list[str]]:
        stored = Layout(corpus.order, corpus.ids)
        runs = [
            SourceRun(f, corpus.folder / n, stored)
            for f, names in enumerate(corpus.runs)
            for n in names
        ]
        return recount(job, runs, corpus.folds, layout, backward)

    if not corpus.has_text:
        check_order(model.order, corpus.order)
    check_shuffling(model, corpus.has_text)
    if model.order == corpus.order and not backward:
        folder, build, names = corpus.folder, corpus.build, corpus.runs
    else:
        kind = "shuffled " * model.shuffled + "backward " * backward
        label = f"{kind}{model.order}-grams of {corpus.label}"
        entry = workshop.keep(
            f"counts-{key}", label, from_text if corpus.has_text else from_counts, corpus.build
        )
        folder, build, names = entry.folder, entry.build, entry.note
    return CountedFolds(
        key, build, layout, [[folder / n for n in fold] for fold in names], corpus.complete
    )
