"""A fold's tokens as one stream of ids on disk, with END after each document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.compiled import AHEAD, kernel, prefetch
from ngramlab.corpus.markers import END_ID
from ngramlab.lazy import Array, Floats
from ngramlab.storage.arrays import ArrayFile, ArrayWriter, beside
from ngramlab.storage.tasks import Job

#: The name of a file, the name of an array in it, and the array's length.
Page = tuple[str, str, int]
SHUFFLE_TOKENS = 1 << 24
_DRAWS_AT_ONCE = 1 << 16


def write_pages(writer: ArrayWriter, tokens: Array, page_tokens: int) -> list[Page]:
    pages = []
    for start in range(0, len(tokens), page_tokens):
        name = str(len(writer))
        writer[name] = page = tokens[start : start + page_tokens]
        pages.append((writer.path.name, name, len(page)))
    return pages


@dataclass(frozen=True)
class Stream:
    folder: Path
    pages: Sequence[Page]

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum([0, *(length for _, _, length in self.pages)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def pieces(self, start: int, stop: int) -> Iterator[Array]:
        """Yield the ids from ``start`` to ``stop``. All positions outside the stream hold END."""
        if start < 0:
            yield np.full(-start, END_ID, np.uint32)
        first, last = np.searchsorted(self._starts[1:], [start + 1, stop])
        for number in range(first, min(last + 1, len(self.pages))):
            (file, name, _), at = self.pages[number], self._starts[number]
            yield ArrayFile(self.folder / file)[name][max(start - at, 0) : stop - at]
        if stop > len(self):
            yield np.full(stop - len(self), END_ID, np.uint32)

    def ngrams(
        self, start: int, stop: int, order: int, rows: int, *, backward: bool = False
    ) -> Iterator[list[Array]]:
        """Yield the padded n-grams that end from ``start`` to ``stop``, as a column a word.

        Backward, they are those of the reversed documents.
        """
        lead = 1 if backward else order - 1
        held = np.empty(0, np.uint32)
        for piece in self.pieces(start - lead, stop - lead + order - 1):
            held = np.concatenate([held, piece])
            while len(held) >= order:
                window = held[: rows + order - 1]
                yield _padded_columns(window[::-1] if backward else window, order)
                held = held[len(window) - order + 1 :]


def _padded_columns(tokens: Array, order: int) -> list[Array]:
    rows = len(tokens) - order + 1
    columns = [tokens[order - 1 :]]
    same_document = np.ones(rows, np.bool_)
    for first in range(order - 2, -1, -1):
        earlier = tokens[first : first + rows]
        same_document &= earlier != END_ID
        columns.append(earlier * same_document)  # START is id 0.
    return columns[::-1]


def _shuffle(stream: Stream, seed: int, fold: int, start: int, page_tokens: int, stem: Path) -> Any:
    tokens = np.concatenate(list(stream.pieces(start, min(start + SHUFFLE_TOKENS, len(stream)))))
    is_word = tokens != END_ID
    words = tokens[is_word]
    draws = np.random.default_rng([seed % 2**64, fold, start])
    for first in range(0, len(words), _DRAWS_AT_ONCE):
        _swap_with_earlier(words, first, draws.random(min(_DRAWS_AT_ONCE, len(words) - first)))
    tokens[is_word] = words
    with ArrayWriter(beside(stem, "tokens")) as writer:
        return write_pages(writer, tokens, page_tokens)


@kernel
def _swap_with_earlier(words: Array, first: int, draws: Floats) -> None:
    """Do steps of the Fisher-Yates shuffle. Unlike numpy's, it fetches each partner in advance."""
    for k in range(len(draws)):
        later, i = min(k + AHEAD, len(draws) - 1), first + k
        prefetch(words, np.int64(draws[later] * (first + later + 1)))
        partner = np.int64(draws[k] * (i + 1))
        words[i], words[partner] = words[partner], words[i]


def shuffled(job: Job, streams: Sequence[Stream], seed: int) -> list[Stream]:
    """Permute each fold's words, keeping the lengths of its documents."""
    runs = [(fold, at) for fold, s in enumerate(streams) for at in range(0, len(s), SHUFFLE_TOKENS)]
    tasks = [partial(_shuffle, streams[f], seed, f, at, job.budget.page_tokens) for f, at in runs]
    at_once = job.budget.at_once(10 * SHUFFLE_TOKENS)
    pages: list[list[Page]] = [[] for _ in streams]
    for (fold, _), some in zip(
        runs, job.run("Shuffling", "shuffle", tasks, at_once=at_once), strict=True
    ):
        pages[fold] += some
    return [Stream(job.folder, some) for some in pages]
