"""The base class of the built-in languages, each of which adds little but data."""

from __future__ import annotations

from importlib import metadata
from typing import ClassVar, Self

from pydantic import Field, model_validator

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Bools, Floats, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.languages import patterns
from ngramlab_plugins.languages.abbreviations import Abbreviation, read_abbreviations
from ngramlab_plugins.languages.generic import Generic
from ngramlab_plugins.languages.lemmatizer import Lemmatizer
from ngramlab_plugins.languages.rules import Rules
from ngramlab_plugins.languages.syllables import Syllables


class NamedLanguage(Generic):
    """A language with abbreviations, syllables, and lemmas from simplemma's dictionary."""

    script: ClassVar[str | None] = "Latin"
    inner: ClassVar[str] = patterns.APOSTROPHES
    #: A pattern for the words that lose a vowel and end at their apostrophe, as in l'homme.
    elided: ClassVar[str | None] = None
    #: The built-in abbreviations, separated by white space and without their final dots.
    known_abbreviations: ClassVar[str] = ""
    #: Letters that are replaced as part of lower-casing, under every tokeniser.
    variants: ClassVar[dict[str, str]] = {"’": "'"}
    syllable_rules: ClassVar[Syllables]
    #: Words that are no names although they are spelt with a capital, in lower case.
    capitalized_words: ClassVar[str] = ""
    #: Lemmas that the dictionary lacks, mostly those of contractions: `du=de+le au=à+le`.
    extra_lemmas: ClassVar[str] = ""
    #: Exact spellings to which the dictionary gives a far rarer lemma, or a wrong one: `Hat=haben`.
    mended_lemmas: ClassVar[str] = ""
    #: Letters of an earlier orthography, each with what the dictionary has in their place.
    old_spellings: ClassVar[tuple[tuple[str, str], ...]] = ()
    #: A pattern for the words that attach to the end of another, such as the `-il` of `dit-il`.
    clitics: ClassVar[str | None] = None
    #: Patterns for affixes that make new words freely, each with what gives the base in its place.
    derivations: ClassVar[tuple[tuple[str, str], ...]] = ()
    #: Whether compounds are written as one word.
    joins_compounds: ClassVar[bool] = False
    #: Whether all nouns are written with a capital.
    capitalizes_nouns: ClassVar[bool] = False

    abbreviations: tuple[Abbreviation, ...] = Field(
        default=(),
        description="More words that keep their final dot, in the letter case of the text.",
    )
    abbreviations_file: ngramlab.InputPath | None = Field(
        default=None, description="A list of more such words, one a line."
    )

    @model_validator(mode="after")
    def _check_file(self) -> Self:
        self.all_abbreviations()
        return self

    def describe(self) -> str:
        elision = ", which split off elided words" if self.elided else ""
        return f"by rules for {self.display_name}{elision}{self.treatment()}"

    def treatment(self) -> str:
        added = len(self.all_abbreviations() - set(self.known_abbreviations.split()))
        ours = f", {prose.integer(added)} of them listed by us," if added else ""
        return f"{super().treatment()}. Known abbreviations{ours} kept their dot"

    def rules(self) -> Rules:
        words = patterns.general(self.inner, self.elided)
        final = patterns.APOSTROPHES if self.elided else ""
        return Rules(words, self.inner, final, self.all_abbreviations())

    def all_abbreviations(self) -> frozenset[str]:
        """Return the built-in abbreviations and the user's, without their final dots."""
        file = self.abbreviations_file
        listed = read_abbreviations(file, self.code_page) if file else []
        return frozenset([*self.known_abbreviations.split(), *self.abbreviations, *listed])

    def lower(self, text: str) -> str:
        for variant, usual in self.variants.items():
            text = text.replace(variant, usual)
        return text.lower()

    def capitalize(self, word: str) -> str:
        """Give a lower-cased word its capital back, to look it up in the dictionary."""
        return word.capitalize()

    def lemmas(self, forms: pa.Array) -> pa.Array:
        found = Lemmatizer(self).lemmas(as_strings(forms).fill_null(""))
        return found.as_lists(len(forms))

    def best_lemmas(self, forms: pa.Array) -> pa.Array:
        return Lemmatizer(self).best_lemmas(forms, self.normalize(forms))

    def describe_lemmatizer(self) -> str:
        return (
            f"{super().describe_lemmatizer()} (the dictionary of simplemma "
            f"{metadata.version('simplemma')}, with rules for unlisted words)"
        )

    def is_name(self, forms: pa.Array) -> Bools:
        return ~np.asarray(pc.is_in(forms, as_strings(self.capitalized_words.split())), np.bool_)

    def syllables(self, forms: pa.Array) -> Floats:
        return self.syllable_rules.count(forms)
