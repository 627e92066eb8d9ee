"""The first pass over a corpus: reads its files in parallel, or its documents, into segments."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.batches import END_OF_FILE, PieceBatches
from ngramlab.corpus.file_tasks import run_on_files
from ngramlab.corpus.lemmas import LemmaCollector, as_lemmas
from ngramlab.corpus.segments import SegmentWriter
from ngramlab.corpus.small_files import Pieces, WholeFiles
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.tokenizing import as_tokens
from ngramlab.errors import InputError
from ngramlab.io.sources import Source
from ngramlab.native.strings import as_strings
from ngramlab.plugin.reader import Reader, Texts, Tokens
from ngramlab.runtime.budget import Budget
from ngramlab.runtime.tasks import Job

Documents = Iterable[str | None] | Iterable[Sequence[str]]
_DOCUMENTS_AT_ONCE = 2000


class Scan(TypedDict):
    """The result of one task that read part of a corpus."""

    #: These two are the names of the files that it wrote.
    segments: list[str]
    lemmas: list[str]
    #: The fold of the count files that it read.
    fold: int
    #: How many of its empty documents only hold the place of one that the reader left out.
    unselected: int


def _scan(reader: Reader, rules: TextRules, budget: Budget, pieces: Pieces, prefix: Path) -> Scan:
    segments, lemmas = SegmentWriter(prefix, rules, budget), LemmaCollector(rules)
    batches = PieceBatches(reader, rules)
    for batch in batches.of_files(pieces):
        if isinstance(batch, WholeFiles):
            segments.add_files(batch.texts)
        elif batch is not END_OF_FILE:
            segments.add(batch)
            lemmas.add(batch.lemmas, of_tokens=reader.yields == "tokens")
        elif reader.yields != "counts":
            segments.end_file()
    names = segments.finish()
    return Scan(segments=names, lemmas=lemmas.save(prefix), fold=0, unselected=batches.unselected)


def scan_files(
    job: Job, reader: Reader, rules: TextRules, folds: Sequence[Sequence[Source]]
) -> list[Scan]:
    """Read each fold's files into segments. A text is given as one fold, and divided later."""
    return run_on_files(job, "Reading", "scan", _scan, reader, rules, folds)


def scan_documents(job: Job, documents: Documents, rules: TextRules) -> list[Scan]:
    """Do for documents in memory what ``scan_files`` does for files."""
    segments = SegmentWriter(job.folder / "scan", rules, job.budget)
    remaining = iter(documents)
    kinds: set[type] = set()
    while some := list(islice(remaining, _DOCUMENTS_AT_ONCE)):
        batch = _batch_from_memory(some)
        kinds.add(type(batch))
        if len(kinds) > 1:
            raise _not_documents()
        if isinstance(batch, Tokens):
            segments.add(as_lemmas(batch, rules) if rules.unit == "lemma" else batch)
        elif rules.active_tokenizer.needs_documents:
            for tokens in as_tokens([rules.prepare(batch)], rules):
                segments.add(tokens)
        else:
            segments.add(rules.prepare(batch))
    return [Scan(segments=segments.finish(), lemmas=[], fold=0, unselected=0)]


def _batch_from_memory(documents: list[Any]) -> Texts | Tokens:
    try:
        if all(document is None or isinstance(document, str) for document in documents):
            return Texts.of(documents)
        if any(isinstance(document, str) for document in documents):
            raise _not_documents()
        lists = pa.array(list(map(_without_markers, documents)), pa.large_list(pa.large_string()))
    except (pa.ArrowException, UnicodeError) as error:
        raise _not_documents(f" ({error})") from None
    forms = as_strings(lists.values)
    if forms.null_count or pc.any(pc.match_substring_regex(forms, "^$|\n")).as_py():
        raise InputError("a token is empty or holds a line feed", fix="leave such tokens out.")
    return Tokens(forms, np.asarray(lists.offsets)[1:])


def _without_markers(tokens: object) -> object:
    """Drop `<s>` and `</s>` from around a list of tokens that was padded for another tool."""
    if not isinstance(tokens, list | tuple) or [*tokens[:1], *tokens[-1:]] != ["<s>", "</s>"]:
        return tokens
    inner = list(dropwhile(lambda token: token == "<s>", tokens))
    while inner and inner[-1] == "</s>":
        inner.pop()
    return inner


def _not_documents(detail: str = "") -> InputError:
    return InputError(
        f"the documents are not all texts, nor all lists of tokens{detail}",
        fix="give each as a string, or each as a list of strings.",
    )
