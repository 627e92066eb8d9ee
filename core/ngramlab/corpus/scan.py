"""Reads the corpus in pieces, in parallel, into segments."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.lemmas import LemmaCollector
from ngramlab.corpus.segments import SegmentWriter
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import as_tokens
from ngramlab.errors import InputError
from ngramlab.files.sources import Piece, Source
from ngramlab.interfaces.reader import Counts, Reader, Texts, Tokens
from ngramlab.storage.budget import Budget
from ngramlab.storage.stopping import checkpoint
from ngramlab.storage.tasks import Job
from ngramlab.strings import as_strings

Documents = Iterable[str | None] | Iterable[Sequence[str]]
#: Pieces for one task, each with whether it is the last of its file.
Share = list[tuple[Piece, bool]]

_KINDS = {"texts": Texts, "tokens": Tokens, "counts": Counts}
_DOCUMENTS_AT_ONCE = 2000


def run_on_shares(
    job: Job,
    title: str,
    name: str,
    task: Callable[[Reader, TextRules, Budget, Share, Path], dict[str, Any]],
    reader: Reader,
    rules: TextRules,
    folds: Sequence[Sequence[Source]],
) -> list[dict[str, Any]]:
    """Run a task on each share of the files, and return the results, each with its ``fold``."""
    piece_bytes = job.budget.piece_bytes(sum(source.size for fold in folds for source in fold))
    planned = [
        (fold, partial(task, reader, rules, job.budget, share), size)
        for fold, sources in enumerate(folds)
        for share, size in zip(*_share_out(reader, rules, sources, piece_bytes), strict=True)
    ]
    numbers, tasks, sizes = zip(*planned, strict=True)
    results = job.run(title, name, tasks, weights=sizes)
    return [result | {"fold": fold} for fold, result in zip(numbers, results, strict=True)]


def _share_out(
    reader: Reader, rules: TextRules, sources: Sequence[Source], piece_bytes: int
) -> tuple[list[Share], list[int]]:
    """Cut large files and gather small ones; return the shares in order, and their bytes."""
    shares: list[Share] = []
    sizes: list[int] = []
    for source in sources:
        with reader.blamed():
            is_whole = _needs_documents(reader, rules)
            pieces = [Piece(source)] if is_whole else reader.split(source, piece_bytes)
        for number, piece in enumerate(pieces, 1):
            size = source.size // len(pieces)
            if not shares or sizes[-1] + size > piece_bytes * 5 // 4:
                shares.append([])
                sizes.append(0)
            shares[-1].append((piece, number == len(pieces)))
            sizes[-1] += size
    return shares, sizes


def batches_of(reader: Reader, piece: Piece) -> Iterator[Any]:
    """Yield a piece's batches, checked, since kernels trust their bounds."""
    with reader.blamed():
        for batch in reader.read(piece):
            checkpoint()
            if not isinstance(batch, _KINDS[reader.yields]):
                raise reader.fault(f"yielded {type(batch).__name__}, but declares {reader.yields}")
            if problem := _problem_with(batch):
                raise reader.fault(problem)
            yield batch


def batches_to_scan(reader: Reader, rules: TextRules, piece: Piece) -> Iterator[Any]:
    """Yield a piece's batches, tokenised already if the tokeniser needs whole documents."""
    batches = batches_of(reader, piece)
    return as_tokens(batches, rules) if _needs_documents(reader, rules) else batches


def _needs_documents(reader: Reader, rules: TextRules) -> bool:
    return reader.yields == "texts" and rules.cutter.needs_documents


def _problem_with(batch: Any) -> str | None:
    if isinstance(batch, Counts):
        if batch.ids.ndim != 2 or len(batch.ids) != len(batch.counts):
            return "yielded ids that are not a row for each count"
        if batch.counts.min(initial=0) < 0:
            return "yielded a negative count"
        if batch.forms is None or not batch.ids.size:
            return None
        is_valid = batch.ids.min() >= -2 and batch.ids.max() < len(batch.forms)
        return None if is_valid else "yielded an id that is not in its forms"
    length = memoryview(batch.data).nbytes if isinstance(batch, Texts) else len(batch.forms)
    ends = np.asarray(batch.ends)
    if len(ends) and (ends[0] < 0 or ends[-1] > length or (ends[1:] < ends[:-1]).any()):
        return "yielded document ends that do not ascend within the batch"
    if isinstance(batch, Tokens):
        forms = batch.forms
        if forms.null_count or (
            isinstance(forms, pa.DictionaryArray) and forms.dictionary.null_count
        ):
            return "yielded a null token"
    return None


def _scan(reader: Reader, rules: TextRules, budget: Budget, share: Share, stem: Path) -> Any:
    segments, lemmas = SegmentWriter(stem, rules, budget), LemmaCollector(rules)
    for piece, is_last in share:
        for batch in batches_to_scan(reader, rules, piece):
            segments.add(batch)
            lemmas.add(getattr(batch, "lemmas", None))
        if is_last and reader.yields != "counts":
            segments.end_file()
    return {"segments": segments.finish(), "lemmas": lemmas.save(stem)}


def scan_files(
    job: Job, reader: Reader, rules: TextRules, folds: Sequence[Sequence[Source]]
) -> list[dict[str, Any]]:
    """Return each task's ``fold``, and the names of its ``segments`` and ``lemmas``."""
    return run_on_shares(job, "Reading", "scan", _scan, reader, rules, folds)


def scan_documents(job: Job, documents: Documents, rules: TextRules) -> list[dict[str, Any]]:
    """Do for documents in memory what ``scan_files`` does for files."""
    segments = SegmentWriter(job.folder / "scan", rules, job.budget)
    remaining = iter(documents)
    kinds: set[type] = set()
    while some := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
        batch = _batch_from_memory(some)
        kinds.add(type(batch))
        if len(kinds) > 1:
            raise _not_documents()
        whole = isinstance(batch, Texts) and rules.cutter.needs_documents
        for part in as_tokens([batch], rules) if whole else [batch]:  # type: ignore[list-item]
            segments.add(part)
    return [{"segments": segments.finish(), "lemmas": [], "fold": 0}]


def _batch_from_memory(documents: list[Any]) -> Texts | Tokens:

    try:
        if all(document is None or isinstance(document, str) for document in documents):
            return Texts.of(documents)
        if any(isinstance(document, str) for document in documents):
            raise _not_documents()
        lists = pa.array(documents, pa.large_list(pa.large_string()))
    except (pa.ArrowException, UnicodeError) as error:
        raise _not_documents(f" ({error})") from None
    forms = as_strings(lists.values)
    if forms.null_count or pc.any(pc.match_substring_regex(forms, "^$|\n")).as_py():
        raise InputError("a token is empty or holds a line feed", fix="leave such tokens out.")
    return Tokens(forms, np.asarray(lists.offsets)[1:])


def _not_documents(detail: str = "") -> InputError:
    return InputError(
        f"the documents are not all texts, nor all lists of tokens{detail}",
        fix="give each as a string, or each as a list of strings.",
    )
