"""The default language, which knows only what Unicode says of each character."""

from __future__ import annotations

from typing import ClassVar

import ngramlab
from ngramlab.lazy import Ints, pa
from ngramlab_plugins.languages import patterns
from ngramlab_plugins.languages.rules import Rules
from ngramlab_plugins.languages.scripts import refuse_unspaced


class Generic(ngramlab.Language):
    """Any language that puts spaces between words. It has no lemmas and no syllables."""

    name: ClassVar[str] = "generic"
    #: What joins two letters: apostrophes, the Catalan middle dot, Hebrew geresh and gershayim.
    inner: ClassVar[str] = patterns.APOSTROPHES + "·׳״"

    def rules(self) -> Rules:
        return Rules(patterns.general(self.inner, None), self.inner)

    def tokenize(self, chunks: pa.Array) -> pa.Array:
        return self.rules().split(chunks)

    def review(self, forms: pa.Array, counts: Ints) -> None:
        refuse_unspaced(forms, counts)
