"""What all named languages share, so that each of them is only data."""

from __future__ import annotations

import unicodedata
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from ngramlab.interfaces.component import invalid
from ngramlab.lazy import Floats, pa
from ngramlab_plugins.languages import patterns
from ngramlab_plugins.languages.generic import Generic
from ngramlab_plugins.languages.rules import Rules
from ngramlab_plugins.languages.syllables import Syllables


def _without_dot(abbreviation: str) -> str:
    word = unicodedata.normalize("NFC", abbreviation).strip().removesuffix(".")
    if len(word.split()) != 1:
        raise invalid(
            f"`{abbreviation}` cannot be one token",
            "give each part that ends in a dot as an abbreviation of its own, with no spaces.",
        )
    return word


class NamedLanguage(Generic):
    """A language with abbreviations, syllables, and lemmas from simplemma's dictionary."""

    inner: ClassVar[str] = patterns.APOSTROPHES
    #: A pattern for the words that lose a vowel and end at their apostrophe, as in l'homme.
    elided: ClassVar[str | None] = None
    #: Separated by white space, without their final dots.
    known_abbreviations: ClassVar[str] = ""
    #: Replacements before lower-casing, which unite the ways of typing one word.
    variants: ClassVar[dict[str, str]] = {"’": "'"}
    syllable_rules: ClassVar[Syllables]

    abbreviations: tuple[Annotated[str, AfterValidator(_without_dot)], ...] = Field(
        default=(),
        description="More words that keep their final dot, in the letter case of the text.",
    )

    def rules(self) -> Rules:
        words = patterns.general(self.inner, self.elided)
        return Rules(words, self.inner, self.all_abbreviations())

    def all_abbreviations(self) -> frozenset[str]:
        return frozenset([*self.known_abbreviations.split(), *self.abbreviations])

    def lower(self, text: str) -> str:
        for variant, usual in self.variants.items():
            text = text.replace(variant, usual)
        return text.lower()

    def capitalize(self, word: str) -> str:
        return word.capitalize()

    def lemmas(self, forms: pa.Array) -> pa.Array:
        from simplemma.strategies import DictionaryLookupStrategy

        look_up = DictionaryLookupStrategy().exact_lemma

        def lemmas_of(form: str) -> list[str]:
            if not any(map(str.isalpha, form)):
                return []
            # Lower-casing merged Essen with essen, and hid E-Mail from the dictionary.
            parts = "-".join(map(self.capitalize, form.split("-")))
            spellings = dict.fromkeys([form, self.capitalize(form), parts])
            found = (look_up(spelling, self.name) for spelling in spellings)
            return list(dict.fromkeys(self.lower(lemma) for lemma in found if lemma))

        lists = [lemmas_of(form or "") for form in forms.to_pylist()]
        return pa.array(lists, pa.large_list(pa.large_string()))

    def syllables(self, forms: pa.Array) -> Floats:
        return self.syllable_rules.count(forms)
