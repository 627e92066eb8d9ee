"""A corpus that has been read."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.corpus.lemmas import Annotations
from ngramlab.corpus.markers import FIRST_WORD_ID
from ngramlab.corpus.stream import Page, Stream
from ngramlab.corpus.text_rules import TextRules
from ngramlab.corpus.vocabulary import VOCABULARY, load_words
from ngramlab.interfaces.language import Language
from ngramlab.lazy import Array
from ngramlab.storage.arrays import ArrayFile
from ngramlab.strings import taken


@dataclass(frozen=True)
class Corpus:
    """A folder with a vocabulary, and for each fold either a token stream or runs of counts."""

    #: A digest of all that decides the content.
    key: str
    #: Differs whenever the same content may have been cut into files differently.
    build: str
    label: str
    folder: Path
    rules: TextRules
    #: The rules as they are recorded in stores and models.
    recorded_rules: dict[str, Any]
    seed: int
    warnings: list[str]
    #: One more than the largest word id.
    ids: int
    lemmas: list[str] = field(default_factory=list)
    documents: int | None = None
    empty_documents: int = 0
    pages: list[list[Page]] = field(default_factory=list)
    runs: list[list[str]] = field(default_factory=list)
    #: The order of the runs.
    order: int = 0
    #: Whether the corpus has all the padded n-grams of a text.
    complete: bool = True

    @property
    def language(self) -> Language:
        return self.rules.language

    @property
    def has_text(self) -> bool:
        return bool(self.pages)

    @property
    def folds(self) -> int:
        return len(self.pages or self.runs)

    @property
    def streams(self) -> list[Stream]:
        return [Stream(self.folder, pages) for pages in self.pages]

    @cached_property
    def words(self) -> pa.Array:
        """All the words. Word i has the id ``FIRST_WORD_ID + i``."""
        return load_words(self.folder / VOCABULARY)

    @cached_property
    def _annotations(self) -> Annotations:
        return Annotations(self.folder / self.lemmas[0])

    def release(self) -> None:
        """Free the memory of the words and lemmas until they are next needed."""
        for name in ("words", "_annotations"):
            vars(self).pop(name, None)

    def alphabetical(self) -> Array:
        """Return the ids of all the words, in order of their code points."""
        return ArrayFile(self.folder / VOCABULARY)["alphabetical"]

    def forms(self, ids: Array) -> pa.Array:
        return taken(self.words, np.asarray(ids, np.int64) - FIRST_WORD_ID)

    def annotations(self, ids: Array) -> pa.Table | None:
        """Return ``lemmas`` and ``cardinal`` for each word, if the corpus is annotated."""
        return self._annotations.of(self.forms(ids)) if self.lemmas else None
