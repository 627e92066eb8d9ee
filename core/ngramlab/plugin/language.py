"""The interfaces of tokenisers, which cut text into tokens, and of languages."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar

from pydantic import Field

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.lazy import Bools, Floats, Ints, np, pa, pc
from ngramlab.native.strings import as_strings, composed, rewrite
from ngramlab.plugin.component import Component
from ngramlab.plugin.registry import installed
from ngramlab.prose import quoted


class _Tokenizing(Component):
    """The methods that languages and tokenisers have in common."""

    #: Whether ``tokenize`` needs whole documents, and not just the text between white space.
    needs_documents: ClassVar[bool] = False

    def describe(self) -> str:
        """Complete "The text was cut into tokens ...", and say what became of punctuation."""
        return (
            f"by the rules of the {self.kind.replace('tokenizer', 'tokeniser')} "
            f"{super().describe()}; any punctuation that these kept was counted like words"
        )

    @abstractmethod
    def tokenize(self, chunks: pa.Array) -> pa.Array:
        """Return a list of tokens, possibly empty, for each chunk.

        A chunk is a run of text between ASCII white space, such as ``"Hello,"``. Chunks are in NFC,
        respelt by the language, and have their capitals. They may hold other white space, such as
        U+00A0. No token may hold a line feed.
        """

    def chunk_cutter(self) -> Callable[[str], list[str] | None] | None:
        """Optionally return a quick way to cut a single chunk, for ``model.score(sentence)``.

        The function is given a chunk in NFC that has not been respelt. It returns the tokens that
        respelling and ``tokenize`` would give, or ``None`` to leave this chunk to those.
        """
        return None

    @staticmethod
    def whole_chunk(chunk: str) -> list[str]:
        """The ``chunk_cutter`` for chunks that are tokens as they stand. It is the quickest."""
        return [chunk]

    def review(self, forms: pa.Array, counts: Ints) -> None:
        """Raise ``InputError`` if the corpus's words show that this tokeniser does not suit it.

        It is given the most frequent words, at most 100,000, with their counts.
        """


class Tokenizer(_Tokenizing):
    """A tokeniser that is used in place of the language's own."""

    kind: ClassVar[str] = "tokenizer"
    #: True if the language must not respell the text or join its lines, as with ``as_typed``.
    needs_text_as_typed: ClassVar[bool] = False


class Language(_Tokenizing):
    """A language: its tokeniser, spelling variants, lower-casing, lemmas and syllables."""

    kind: ClassVar[str] = "language"
    #: What prose calls it in English, such as "German". None if it is no particular language.
    display_name: ClassVar[str | None] = None
    #: Ten of its commonest words, in lower case and separated by spaces. By these a run notices
    #: a corpus that is in another language than its spec says.
    commonest_words: ClassVar[str] = ""
    #: Unicode's name for the script of its words, such as "Cyrillic". None allows any.
    script: ClassVar[str | None] = None
    #: The encoding of this language's tables and word lists where they are not Unicode.
    code_page: ClassVar[str] = "cp1252"
    #: Words before which a hyphen at a line's end does not mark a broken word: "pre- and post-war".
    conjunctions: ClassVar[tuple[str, ...]] = (
        *("and", "or", "und", "oder", "sowie", "bzw."),
        *("et", "ou", "och", "og", "eller", "és"),
    )

    as_typed: bool = Field(
        default=False,
        description="Leave spelling variants, `_italics_` and words broken at line ends as they "
        "are. German is then cut exactly by KorAP's rules, which split `geht’s`.",
    )

    @classmethod
    def suggest_name(cls, given: str, known: Iterable[str]) -> str:
        # A similar name would be another language, as `spanish` is for `danish`.
        codes = sorted(language.name for language in installed().components(cls.kind))
        return f"choose from {', '.join(codes)}. `generic` suits any language with spaces."

    def respell(self, strings: pa.Array) -> pa.Array:
        """Write each typographic variant, such as the ligature in ``ﬁnd``, in its usual way.

        The strings, which may be null, are in NFC and have their capitals. The result must be in
        NFC too, and a second pass must change nothing. It is not called if ``as_typed`` is set.
        """
        return strings

    def lower(self, text: str) -> str:
        """Lower-case words in NFC. They come many at a time, separated by line feeds."""
        # casefold() would merge Maße with Masse, and lengthen the first.
        return text.lower()

    def lemmas(self, forms: pa.Array) -> pa.Array:
        """Return a list of possible lemmas for each lower-cased form, the likeliest first.

        The list is empty if the form is unknown.
        """
        raise InputError(
            f"the language `{self.name}` has no lemmatiser",
            fix=Advice(
                "set {}, use an annotated corpus, or give a table of lemmas.", Setting("language")
            ),
        )

    def best_lemmas(self, forms: pa.Array) -> pa.Array:
        """Return one lemma for each form, which may have capitals. An unknown one is its own."""
        lowered = self.normalize(forms)
        lists = self.lemmas(lowered)
        firsts = as_strings([lemmas[0] if lemmas else None for lemmas in lists.to_pylist()])
        return pc.if_else(pc.not_equal(firsts, lowered).fill_null(False), firsts, as_strings(forms))

    def describe_lemmatizer(self) -> str:
        """Name the source of ``lemmas`` for the methods, as in "the lemmatiser for German"."""
        return f"the lemmatiser for {self.display_name or quoted(self.name)}"

    def is_name(self, forms: pa.Array) -> Bools:
        """Tell which are names among lower-cased forms that a corpus nearly always capitalises.

        By default none is, since a language may capitalise all its nouns.
        """
        return np.zeros(len(forms), np.bool_)

    def syllables(self, forms: pa.Array) -> Floats:
        """Count each lower-cased form's syllables from its spelling; NaN where that is unknown."""
        raise InputError(
            f"the language `{self.name}` has no rules for syllables",
            fix=Advice(
                "set {}, or take the syllables from a {}.", Setting("language"), Setting("lexicon")
            ),
        )

    def normalize(self, forms: pa.Array, *, lowercase: bool = True) -> pa.Array:
        """Bring words into the form in which they are compared: NFC, respelt, and in lower case.

        Nulls stay nulls. Plugins call this, and override ``respell`` and ``lower``.
        """
        forms = composed(forms)
        if not self.as_typed:
            forms = self.respell(forms)
        return rewrite(forms, self.lower) if lowercase else forms
