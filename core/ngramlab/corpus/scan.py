"""Reads the corpus in pieces, in parallel, into segments."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.lemmas import LemmaCollector
from ngramlab.corpus.segments import SegmentWriter
from ngramlab.corpus.shares import Share, batches_to_scan, run_on_shares
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import as_tokens
from ngramlab.errors import InputError
from ngramlab.files.sources import Source
from ngramlab.interfaces.reader import Reader, Texts, Tokens
from ngramlab.storage.budget import Budget
from ngramlab.storage.tasks import Job
from ngramlab.strings import as_strings

Documents = Iterable[str | None] | Iterable[Sequence[str]]
_DOCUMENTS_AT_ONCE = 2000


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
