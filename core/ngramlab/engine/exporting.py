"""Writes a corpus's counts to a folder of the user's: as a store, or in the paper's format."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from glob import escape
from pathlib import Path
from uuid import uuid4

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.manifest import MANIFEST, Manifest, is_store
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.counts.rows import CountedFolds, read_ngrams
from ngramlab.errors import InputError
from ngramlab.files.columns_out import write_fold, write_key
from ngramlab.storage.arrays import beside
from ngramlab.storage.keys import Layout
from ngramlab.storage.merging import narrowed
from ngramlab.storage.tasks import Job

_KEY_WORDS = 1 << 20


def check_target(folder: Path) -> None:
    """Refuse a folder that holds anything but a count store, which may be replaced."""
    if folder.exists():
        ours = {MANIFEST, *Manifest.load(folder).files} if is_store(folder) else set()
        if not folder.is_dir() or any(file.name not in ours for file in folder.iterdir()):
            cause = "this is neither an empty folder nor a count store"
            raise InputError(cause, file=folder, fix="choose a new folder.")


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """Lend an empty folder that takes the target's place on success."""
    folder = folder.resolve()
    draft, mark = f".{folder.name}-unfinished-", uuid4().hex[:8]
    for left_by_a_kill in folder.parent.glob(f"{escape(draft)}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    fresh, old = folder.with_name(draft + mark), folder.with_name(f".{folder.name}-{mark}")
    fresh.mkdir(parents=True)
    try:
        yield fresh
        check_target(folder)
        if folder.exists():
            folder.rename(old)
        fresh.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def _write_fold(runs: Sequence[Path], layout: Layout, rows: int, stem: Path) -> str:
    # Ids 0 and 1, START and END, become -1 and -2; the words are numbered from 0.
    def renumbered() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for ngrams, counts in read_ngrams(runs, layout, rows):
            ids = np.stack(ngrams, axis=1).astype(np.int64)
            yield np.where(ids < FIRST_WORD_ID, -1 - ids, ids - FIRST_WORD_ID), counts

    write_fold(beside(stem, "xz"), renumbered())
    return beside(stem, "xz").name


def write_dereko(job: Job, corpus: Corpus, counts: CountedFolds, folder: Path) -> None:
    """Fill an empty folder with `key.tsv` and a list for each fold."""
    words, layout = corpus.words, counts.layout
    write_key(
        folder / "key.tsv", (words[i : i + _KEY_WORDS] for i in range(0, len(words), _KEY_WORDS))
    )
    folds = [narrowed(job, f"fold{i}", runs, layout) for i, runs in enumerate(counts.folds)]
    tasks = [partial(_write_fold, runs, layout, job.budget.block_rows) for runs in folds]
    for number, path in enumerate(job.paths(job.run("Writing counts", "list", tasks)), 1):
        shutil.copyfile(path, folder / f"{counts.order}-grams.{number:02}.tsv.xz")
