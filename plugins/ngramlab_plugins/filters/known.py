"""Filters that keep the words which the language or a lexicon knows."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Bools, np, pc


class Dictionary(ngramlab.WordFilter):
    """Keeps the forms that the language's lemmatiser knows. A corpus's own lemmas are not used."""

    name: ClassVar[str] = "dictionary"

    def describe(self) -> str:
        return "were known to the language's lemmatiser"

    def keep(self, words: ngramlab.Words) -> Bools:
        lemmas = replace(words, annotations=None).lemmas()
        return np.asarray(pc.list_value_length(lemmas)) > 0


class Phonetic(ngramlab.WordFilter):
    """Keeps the words that a lexicon has, such as those spoken in a speech corpus."""

    name: ClassVar[str] = "phonetic"
    lexicon: str = Field(description="The name of one of the spec's `lexicons`.")

    def describe(self) -> str:
        return f"had an entry in the lexicon {prose.quoted(self.lexicon)}"

    def keep(self, words: ngramlab.Words) -> Bools:
        return np.asarray(words.lexicon(self.lexicon)["word"].is_valid(), np.bool_)
