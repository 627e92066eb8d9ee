"""How text becomes words, and what a language knows of them."""

from __future__ import annotations

from abc import abstractmethod
from typing import ClassVar

from ngramlab.errors import InputError
from ngramlab.interfaces.component import Component
from ngramlab.lazy import Floats, Ints, pa
from ngramlab.strings import composed, rewrite


class _Tokenizing(Component):
    #: Whether ``tokenize`` needs whole documents, and not just the text between white space.
    needs_documents: ClassVar[bool] = False

    @abstractmethod
    def tokenize(self, chunks: pa.Array) -> pa.Array:
        """Return a list of tokens, possibly empty, for each string.

        The strings are the distinct runs of text between ASCII white space, in NFC and with their
        capitals. They may hold other white space, such as U+00A0. No token may hold a line feed.
        """

    def review(self, forms: pa.Array, counts: Ints) -> None:
        """Raise ``InputError`` if the corpus's words show that this tokeniser does not suit it.

        It is given the most frequent words, at most 100,000.
        """


class Tokenizer(_Tokenizing):
    """Cuts text into tokens, in place of the language's own rules."""

    kind: ClassVar[str] = "tokenizer"


class Language(_Tokenizing):
    """A language's tokeniser, lower-casing, lemmatiser and syllables."""

    kind: ClassVar[str] = "language"
    #: The encoding of this language's tables and word lists where they are not Unicode.
    code_page: ClassVar[str] = "cp1252"

    def lower(self, text: str) -> str:
        """Lower-case words in NFC. They come many at a time, separated by line feeds."""
        # casefold() would merge Maße with Masse, and lengthen the first.
        return text.lower()

    def lemmas(self, forms: pa.Array) -> pa.Array:
        """Return a list of possible lemmas for each lower-cased form; empty if it is unknown."""
        raise InputError(
            f"the language `{self.name}` has no lemmatiser",
            fix="set the corpus's `language`, use an annotated corpus, or give a table of lemmas.",
        )

    def syllables(self, forms: pa.Array) -> Floats:
        """Count each lower-cased form's syllables from its spelling; NaN where that is unknown."""
        raise InputError(
            f"the language `{self.name}` has no rules for syllables",
            fix="set the corpus's `language`, or take the syllables from a `lexicon`.",
        )

    def normalize(self, forms: pa.Array, *, lowercase: bool = True) -> pa.Array:
        """Bring strings into the form in which words are compared: NFC, then lower case.

        Nulls stay nulls. Plugins call this, and override ``lower``.
        """
        return rewrite(composed(forms), self.lower) if lowercase else composed(forms)
