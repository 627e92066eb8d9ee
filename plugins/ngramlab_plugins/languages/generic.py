"""The default language, which knows only what Unicode says of each character."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

import ngramlab
from ngramlab.lazy import Ints, pa
from ngramlab_plugins.languages import patterns
from ngramlab_plugins.languages.rules import Rules
from ngramlab_plugins.languages.scripts import refuse_unspaced
from ngramlab_plugins.languages.spellings import respell, unchanged_test, without_italics


class Generic(ngramlab.Language):
    """Any language that puts spaces between words. It has no lemmas and no syllables."""

    name: ClassVar[str] = "generic"
    #: Punctuation that is part of a word when it stands between two letters: apostrophes, the
    #: Catalan middle dot, and the Hebrew geresh and gershayim.
    inner: ClassVar[str] = patterns.APOSTROPHES + "·׳״"

    def describe(self) -> str:
        return f"by general rules for text with spaces between words{self.treatment()}"

    def treatment(self) -> str:
        """Say what becomes of punctuation and spelling variants, as the end of a description."""
        said = "; punctuation marks were tokens of their own, except within words and numbers"
        if self.as_typed:
            return said
        return f"{said}. Typographic variants were unified, and words broken at line ends joined"

    def rules(self) -> Rules:
        """Return the patterns by which this language's tokens are found."""
        return Rules(patterns.general(self.inner, None), self.inner)

    def respell(self, strings: pa.Array) -> pa.Array:
        return respell(strings)

    def tokenize(self, chunks: pa.Array) -> pa.Array:
        return self.rules().split(chunks if self.as_typed else without_italics(chunks))

    def chunk_cutter(self) -> Callable[[str], list[str] | None] | None:
        own = type(self)
        # The short cut would bypass a subclass's own methods.
        if own.tokenize is not Generic.tokenize or own.respell is not Generic.respell:
            return None
        is_unchanged, split = unchanged_test(), self.rules().splitter()
        return lambda chunk: split(chunk) if is_unchanged(chunk) else None

    def review(self, forms: pa.Array, counts: Ints) -> None:
        refuse_unspaced(forms, counts)
