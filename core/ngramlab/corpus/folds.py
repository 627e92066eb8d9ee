"""Deals the documents into folds, and rewrites the segments in the corpus's ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.compiled import kernel
from ngramlab.corpus.markers import END_ID
from ngramlab.corpus.stream import Page, write_pages
from ngramlab.corpus.vocabulary import corpus_ids
from ngramlab.errors import InputError
from ngramlab.lazy import Array
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, beside, save
from ngramlab.storage.tasks import Job

_LEFT_OUT = -1
_GROUPS_AT_ONCE = 1 << 10


def _random_keys(seed: int, purpose: int, start: int, stop: int) -> Array:
    """Hash document numbers with SplitMix64, which gives the same draws in every numpy release."""
    keys = np.arange(start, stop, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    keys += np.uint64((2 * seed + purpose + 1) * 0xD1B54A32D192ED03 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys


def assign_folds(documents: int, folds: int, seed: int) -> Array:
    """Give each consecutive group of ``folds`` documents a random permutation of the folds."""
    assigned = np.empty(documents, np.int16)
    step = folds * _GROUPS_AT_ONCE
    for start in range(0, documents, step):
        permutations = _random_keys(seed, 0, start, start + step).reshape(-1, folds).argsort(axis=1)
        assigned[start : start + step] = permutations.reshape(-1)[: documents - start]
    return assigned


@dataclass(frozen=True)
class _Parts:
    """A segment cut at the ends of documents. The last part goes on in the next segment."""

    edges: Array
    #: Whether the part ends a document that has tokens, be they in earlier segments.
    closes: Array
    #: The number of the document that the part belongs to, counted from the segment's first.
    document: Array

    @classmethod
    def of(cls, segment: ArrayFile, starts_inside: bool) -> "_Parts":
        edges = np.concatenate([[0], segment["ends"], [segment.shape("ids")[0]]])
        closes = np.diff(edges) > 0
        closes[0] |= starts_inside
        closes[-1] = False
        return cls(edges, closes, np.cumsum(closes) - closes)


def _walk(segments: Sequence[Path]) -> Iterator[tuple[ArrayFile, _Parts, bool]]:
    inside = False
    for segment in map(ArrayFile, segments):
        parts = _Parts.of(segment, inside)
        yield segment, parts, inside
        inside = bool(parts.edges[-1] > parts.edges[-2]) or (inside and len(parts.closes) == 1)


def _sample(segments: Sequence[Path], documents: int, max_tokens: int, seed: int) -> Array:
    """Choose documents in random order for as long as they fit."""
    lengths, first = np.zeros(documents + 1, np.int64), 0
    for _, parts, _ in _walk(segments):
        np.add.at(lengths, first + parts.document, np.diff(parts.edges))
        first += int(parts.document[-1])
    order = _random_keys(seed, 1, 0, documents).argsort()
    chosen = np.zeros(documents, np.bool_)
    chosen[order[np.cumsum(lengths[order]) <= max_tokens]] = True
    if not chosen.any():
        cause = f"the first document drawn has {lengths[order[0]]:,} tokens, more than `max_tokens`"
        raise InputError(cause, fix="raise `max_tokens`, or read shorter documents.")
    return chosen


def _plan(
    segments: Sequence[Path], folds: int, max_tokens: int | None, seed: int, stem: Path
) -> dict[str, Any]:
    starts, documents, empty = [], 0, 0
    for segment, parts, inside in _walk(segments):
        starts.append((documents, inside))
        documents += int(parts.document[-1])
        empty += int((segment["stated"] & ~parts.closes[:-1]).sum())
    if not documents:
        raise InputError(
            "the corpus has no words",
            fix="check its paths and its reader's settings; a `where` may match nothing.",
        )
    chosen = _sample(segments, documents, max_tokens, seed) if max_tokens else None
    used = documents if chosen is None else int(chosen.sum())
    if used < folds:
        raise InputError(
            f"the corpus has {used:,} document{'s' * (used != 1)}, too few for {folds} folds",
            fix="use fewer folds, or a reader that finds more documents, such as `lines`.",
        )
    assigned = np.full(documents + 1, _LEFT_OUT, np.int16)
    assigned[:-1][slice(None) if chosen is None else chosen] = assign_folds(used, folds, seed)
    save(beside(stem, "folds"), folds=assigned)
    return {"starts": starts, "documents": used, "empty_documents": empty}


def _deal(path: Path, first: int, inside: bool, folds: int, page_tokens: int, stem: Path) -> Any:
    segment = ArrayFile(path)
    parts = _Parts.of(segment, inside)
    assigned = ArrayFile(path.with_name("scan.plan.folds")).verify()
    fold = assigned.part("folds", first, first + int(parts.document[-1]) + 1)[parts.document]
    order = np.argsort(fold, kind="stable")
    local, ids = segment.viewed("ids"), corpus_ids(path)
    page = np.empty(page_tokens, np.uint32)
    pages: list[list[Page]] = [[] for _ in range(folds)]
    with ArrayWriter(beside(stem, "tokens")) as writer:
        for number, own in enumerate(
            np.split(order, np.searchsorted(fold[order], range(folds)))[1:]
        ):
            starts, stops, closes = parts.edges[own], parts.edges[own + 1], parts.closes[own]
            part = 0
            while part < len(own):
                part, filled = _fill_page(local, ids, starts, stops, closes, part, page)
                pages[number] += write_pages(writer, page[:filled], page_tokens)
    return pages


def deal(
    job: Job, segments: Sequence[Path], folds: int, max_tokens: int | None, seed: int
) -> dict[str, Any]:
    """Return each fold's ``pages``, and the numbers of ``documents`` and ``empty_documents``."""
    plan = job.step("scan.plan", partial(_plan, segments, folds, max_tokens, seed))
    tasks = [
        partial(_deal, segment, first, inside, folds, job.budget.page_tokens)
        for segment, (first, inside) in zip(segments, plan.pop("starts"), strict=True)
    ]
    dealt = job.run("Dealing into folds", "deal", tasks, used_up=segments)
    pages = [[page for task in dealt for page in task[fold]] for fold in range(folds)]
    return {"pages": pages, **plan}


@kernel
def _fill_page(
    local: Array, ids: Array, starts: Array, stops: Array, closes: Array, part: int, page: Array
) -> tuple[int, int]:
    """Copy parts in the corpus's ids until the page is full, moving ``starts`` on to match."""
    filled = 0
    while part < len(starts):
        start, length = starts[part], min(stops[part] - starts[part], len(page) - filled)
        source, target = local[start:], page[filled:]
        for i in range(length):
            target[i] = ids[source[i]]
        starts[part], filled = start + length, filled + length
        if filled == len(page):
            break
        page[filled] = END_ID
        filled, part = filled + closes[part], part + 1
    return part, filled
