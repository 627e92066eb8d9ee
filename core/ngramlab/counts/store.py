"""Count stores: the counts of a corpus in a folder that the user keeps."""

import shutil
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.corpus.alphabet import alphabetical_order
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.manifest import Manifest
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.corpus.vocabulary import VOCABULARY, load_words, save_vocabulary
from ngramlab.counts.recount import SourceRun, recount
from ngramlab.counts.rows import CountedFolds
from ngramlab.errors import DamagedError
from ngramlab.interning import Interner
from ngramlab.storage.arrays import ArrayFile, beside, save
from ngramlab.storage.budget import Budget
from ngramlab.storage.keys import Layout
from ngramlab.storage.merging import merge_into, narrowed
from ngramlab.storage.runs import SMALL
from ngramlab.storage.tasks import Job


def one_run_per_fold(job: Job, counts: CountedFolds) -> list[Path]:
    layout, frame_rows = counts.layout, job.budget.frame_rows
    folds = [narrowed(job, f"fold{i}", runs, layout) for i, runs in enumerate(counts.folds)]
    tasks = [partial(merge_into, runs, layout, frame_rows, SMALL) for runs in folds]
    return job.paths(job.run("Merging counts", "store", tasks))


def write_store(job: Job, corpus: Corpus, counts: CountedFolds, folder: Path) -> None:
    """Fill an empty folder."""
    runs = {f"fold-{i}.run": run for i, run in enumerate(one_run_per_fold(job, counts), 1)}
    lemmas = {"lemmas": corpus.folder / corpus.lemmas[0]} if corpus.lemmas else {}
    files = {VOCABULARY: corpus.folder / VOCABULARY, **lemmas, **runs}
    checksums = {name: ArrayFile(path).verify().checksum for name, path in files.items()}
    for name, path in files.items():
        shutil.copyfile(path, folder / name)
    Manifest(
        rules=corpus.recorded_rules,
        order=counts.order,
        ids=corpus.ids,
        complete=counts.complete,
        folds=[[name] for name in runs],
        lemmas=list(lemmas),
        documents=corpus.documents,
        empty_documents=corpus.empty_documents,
        warnings=corpus.warnings,
        files=checksums,
    ).save(folder)


def check_files(folder: Path, store: Manifest) -> None:
    """Find files that are missing, cut short or another store's. Contents are checked when read."""
    for name, checksum in store.files.items():
        if ArrayFile(folder / name).checksum != checksum:
            raise DamagedError(folder / name)


def _merge_vocabularies(folders: list[Path], budget: Budget, stem: Path) -> int:
    merged = Interner()
    for number, folder in enumerate(folders):
        ids = merged.number(load_words(folder / VOCABULARY)) + np.uint32(FIRST_WORD_ID)
        budget.admit(len(merged), so_far=True)
        save(beside(stem, number), ids=np.append(np.array([START_ID, END_ID], np.uint32), ids))
    words = merged.strings()
    del merged
    return save_vocabulary(stem.parent, words, alphabetical_order(words))


def combine_stores(job: Job, stores: Mapping[Path, Manifest]) -> dict[str, Any]:
    """Add up stores fold by fold, at the lowest of their orders."""
    ids = job.step("scan.words", partial(_merge_vocabularies, list(stores), job.budget))
    order = min(store.order for store in stores.values())
    runs = [
        SourceRun(
            fold, folder / name, Layout(store.order, store.ids), job.folder / f"scan.words.{i}"
        )
        for i, (folder, store) in enumerate(stores.items())
        for fold, names in enumerate(store.folds)
        for name in names
    ]
    documents = [store.documents for store in stores.values()]
    return {
        "ids": ids,
        "order": order,
        "runs": recount(job, runs, max(run.fold for run in runs) + 1, Layout(order, ids)),
        "complete": all(store.complete for store in stores.values()),
        "documents": None if None in documents else sum(filter(None, documents)),
        "empty_documents": sum(store.empty_documents for store in stores.values()),
    }
