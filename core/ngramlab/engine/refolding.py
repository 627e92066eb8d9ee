"""Divides a text into folds anew, for cross-validation or to keep copies of a document together."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ngramlab.corpus.copies import Copies, find_copies, folds_without_leaks
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.documents import FoldFile
from ngramlab.corpus.folds import assign_chosen, move_documents
from ngramlab.corpus.stream import Page
from ngramlab.errors import InputError
from ngramlab.runtime.cache_keys import digest
from ngramlab.runtime.job_runner import JobRunner
from ngramlab.runtime.tasks import Job


def refolded(runner: JobRunner, corpus: Corpus, folds: int) -> Corpus:
    """Return the first fold of a text, divided into ``folds`` as if it had been read so."""
    old = corpus.document_index.folds

    def write(job: Job) -> list[list[Page]]:
        new = assign_chosen(old.of_all() == 0, folds, corpus.seed)
        FoldFile(job.folder).save(new)
        return move_documents(job, corpus, 1, new[old.of_all() >= 0], folds)

    divided = _with_other_folds(runner, corpus, f"{folds} folds", write)
    return replace(divided, documents=int((old.of_used() == 0).sum()))


def count_copies(runner: JobRunner, corpus: Corpus, folds: int) -> int | None:
    """Count the documents of the first ``folds`` folds that repeat an earlier one among them.

    Short documents are never copies. Counts do not tell, and give ``None``.
    """
    return _copies(runner, corpus, folds)[0]["documents"] if corpus.has_text else None


def count_leaking_copies(runner: JobRunner, corpus: Corpus) -> int:
    """Count the documents that are known to repeat one in another fold."""
    if corpus.has_text and corpus.folds > 1:
        return _copies(runner, corpus, corpus.folds)[0]["in_other_folds"]
    return corpus.leaking_copies


def with_copies_together(runner: JobRunner, corpus: Corpus, folds: int) -> Corpus:
    """Return the first ``folds`` folds, with each copy of a document in the fold of the original.

    If no copy has to move, this is the corpus itself, with all its folds. Otherwise it serves for
    counting only: it has no document table, as its streams are no longer in input order.
    """
    if corpus.leaking_copies:
        raise InputError(
            f"{corpus.leaking_copies:,} of the documents counted in {corpus.label} repeated one in "
            "another fold, so a model of some folds has seen text of the others",
            fix="use the text itself, in which copies are kept together. Counts cannot be moved.",
        )
    if not corpus.has_text:
        return corpus
    copies, found_in = _copies(runner, corpus, folds)
    if not copies["in_other_folds"]:
        return corpus

    def write(job: Job) -> list[list[Page]]:
        new = folds_without_leaks(corpus, folds, found_in)
        return move_documents(job, corpus, folds, new, folds)

    gathered = _with_other_folds(runner, corpus, f"{folds} folds without leaks", write)
    return replace(gathered, boundaries=[])


def _copies(runner: JobRunner, corpus: Corpus, folds: int) -> tuple[Copies, Path]:
    name, label = f"copies-{digest(corpus.key, folds)}", f"copies in {corpus.label}"
    entry = runner.cached(name, label, lambda job: find_copies(job, corpus, folds), corpus.build)
    return entry.note, entry.folder


def _with_other_folds(
    runner: JobRunner, corpus: Corpus, what: str, write: Callable[[Job], list[list[Page]]]
) -> Corpus:
    key = digest(corpus.key, what, corpus.seed)
    entry = runner.cached(f"folds-{key}", f"{what} of {corpus.label}", write, corpus.build)
    return replace(corpus, key=key, build=entry.build, pages=entry.note, refolded_in=entry.folder)
