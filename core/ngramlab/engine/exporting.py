"""Writes a corpus's counts to a folder of the user's, as a count store or in a reader's format."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.manifest import MANIFEST, Manifest, is_store
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.corpus.vocabulary import VOCABULARY
from ngramlab.counts.rows import CountedFolds, read_ngrams
from ngramlab.counts.store import write_store
from ngramlab.errors import InputError, did_you_mean
from ngramlab.io.output import OutputKind, remove, visible_files
from ngramlab.native.strings import from_buffers
from ngramlab.plugin.reader import Counts, Fold, Reader
from ngramlab.plugin.registry import installed
from ngramlab.runtime.arrays import ArrayFile, task_file
from ngramlab.runtime.tasks import Job
from ngramlab.sorting.keys import KeyLayout
from ngramlab.sorting.merging import merged_to_few


@dataclass(frozen=True)
class CountFormat:
    """A format in which ``ngramlab count`` can write."""

    name: str
    #: Says what an output in this format may replace.
    kind: OutputKind
    #: Fills an empty folder.
    write: Callable[[Job, Corpus, CountedFolds, Path], None]
    #: The file that lists the others, if there is one.
    index: str = ""


def _is_only_a_store(folder: Path) -> bool:
    if not is_store(folder):
        return False
    return {f.name for f in visible_files(folder)} <= {MANIFEST, *Manifest.load(folder).files}


STORE = CountFormat(
    "store",
    OutputKind("a count store", _is_only_a_store, files=(MANIFEST, VOCABULARY, "fold-1.run")),
    write_store,
    index=MANIFEST,
)


def find_format(name: str) -> CountFormat:
    """Return the count store's format, or that of the reader of this name if it can write."""
    if name == STORE.name:
        return STORE
    writers = {
        known: reader
        for known, reader in installed().names("reader").items()
        if issubclass(reader, Reader) and reader.write.__code__ is not Reader.write.__code__
    }
    if (reader := writers.get(name.lower())) is None:
        fix = did_you_mean(name, [STORE.name, *writers])
        raise InputError(f"there is no format `{name}` in which counts can be written", fix=fix)
    # Nothing proves that files in a reader's format are ours, so they are never replaced. Their
    # names are not known yet; these stand for them when the inputs' globs are tried.
    kind = OutputKind(
        "a new one", files=tuple(f"1{end}" for end in (".tsv", ".xz", *reader.suffixes))
    )
    return CountFormat(reader.name, kind, partial(_write_folds, reader))


def _write_folds(
    reader: type[Reader], job: Job, corpus: Corpus, counts: CountedFolds, folder: Path
) -> None:
    """Have the workers write a fold each into the cache, then copy their files to ``folder``."""
    layout, vocabulary, rows = counts.layout, corpus.folder / VOCABULARY, job.budget.block_rows
    folds = [merged_to_few(job, f"fold{i}", runs, layout) for i, runs in enumerate(counts.folds)]
    tasks = [
        partial(_write_fold, reader, number, counts.order, vocabulary, runs, layout, rows)
        for number, runs in enumerate(folds, 1)
    ]
    for written in job.paths(job.run("Writing counts", "list", tasks)):
        for file in sorted(filter(Path.is_file, written.rglob("*"))):
            if (target := folder / file.relative_to(written)).exists():
                raise reader.model_construct().fault(f"wrote `{file.name}` for two folds")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)


def _write_fold(
    reader: type[Reader],
    number: int,
    order: int,
    vocabulary: Path,
    runs: Sequence[Path],
    layout: KeyLayout,
    block_rows: int,
    prefix: Path,
) -> str:
    """Have a reader write one fold, and return the name of the folder that holds its files."""

    def blocks() -> Iterator[Counts]:
        for ngrams, counts in read_ngrams(runs, layout, block_rows):
            # Our ids 0 and 1 become the public START and END, -1 and -2, and words count from 0.
            ids = np.stack(ngrams, axis=1).astype(np.int64)
            yield Counts(np.where(ids < FIRST_WORD_ID, -1 - ids, ids - FIRST_WORD_ID), counts)

    # Mapped, so that the workers hold one copy between them.
    file = ArrayFile(vocabulary)
    words = from_buffers(file.mapped("offsets"), file.mapped("text"))
    remove(folder := task_file(prefix, "files"))  # An interrupted attempt may have left some.
    folder.mkdir()
    with reader.model_construct().blamed():
        reader.write(Fold(number, order, words, blocks()), folder)
    return folder.name
