"""Looks forms up in simplemma's dictionary of a language, in any letter case."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from ngramlab.lazy import Bools, np, pa, pc
from ngramlab.native.strings import Remembered, StringSet, as_strings, containing, rewrite
from ngramlab_plugins.languages.form_arrays import Found, applied

if TYPE_CHECKING:
    from ngramlab_plugins.languages.named import NamedLanguage

#: From so many strings on, it pays to gather the dictionary's forms in a set.
_WORTH_A_SET = 100_000
_APOSTROPHES = "'’ʼ"


class Dictionary:
    """A language's listed forms and their lemmas, which are both in lower case."""

    def __init__(self, language: NamedLanguage) -> None:
        self._language = language
        extra = dict(entry.split("=") for entry in language.extra_lemmas.split())
        self._extra_forms = as_strings([*extra])
        self._extra_lemmas = pc.split_pattern(as_strings([*extra.values()]), "+")
        mended = dict(entry.split("=") for entry in language.mended_lemmas.split())
        self._mended_spellings = as_strings([*mended])
        self._mended_lemmas = as_strings([*mended.values()])
        self._strings_asked = 0

    @cached_property
    def _entries(self) -> Mapping[str, str]:
        """simplemma's lemma for each form. Loading it takes seconds, so it waits to be needed."""
        from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

        return DEFAULT_DICTIONARY_FACTORY.get_dictionary(self._language.name)

    @cached_property
    def _all_forms(self) -> StringSet:
        forms = "\n".join(chain(self._entries, self._extra_forms.to_pylist()))
        return StringSet(pc.split_pattern(as_strings([self._language.lower(forms)]), "\n").values)

    @cached_property
    def _lemma_lists(self) -> Remembered:
        return Remembered(lambda forms: self._in_any_case(forms).as_lists(len(forms)))

    def may_have(self, forms: pa.Array) -> Bools:
        """Rule most unlisted forms out, much more quickly than ``has`` does.

        Nearly all the parts into which a word can be cut are no words.
        """
        self._strings_asked += len(forms)
        if self._strings_asked < _WORTH_A_SET:
            return np.ones(len(forms), np.bool_)
        return self._all_forms.has(forms) | containing(forms, _APOSTROPHES)

    def has(self, forms: pa.Array) -> Bools:
        """Tell which forms are listed."""
        return self.lemmas(forms).has_any(len(forms))

    def lemmas(self, forms: pa.Array) -> Found:
        """Return the lemmas that are listed for exactly these forms."""
        return applied(
            lambda likely: Found.of_lists(self._lemma_lists.of(likely)), forms, self.may_have(forms)
        )

    def nouns_first(self, forms: pa.Array) -> Found:
        """Return ``lemmas``, but first those that the forms have when spelt with a capital."""
        listed = self.lemmas(forms)
        is_ambiguous = np.bincount(listed.rows, minlength=len(forms)) > 1
        nouns = applied(lambda own: self._as_spelt(self._capitalized(own)), forms, is_ambiguous)
        return Found.together([nouns, listed]).without_repeats()

    def lemmas_as_written(self, written: pa.Array, forms: pa.Array) -> Found:
        """Return the lemma of each form in one letter case, which tells German Reden from reden."""
        is_extra = np.asarray(pc.is_in(forms, self._extra_forms), np.bool_)
        return applied(self._as_spelt, written, ~is_extra)

    def _capitalized(self, words: pa.Array) -> pa.Array:
        return as_strings([*map(self._language.capitalize, words.to_pylist())])

    def _in_any_case(self, forms: pa.Array) -> Found:
        # Lower-casing merged Essen with essen, and hid E-Mail from the dictionary.
        def with_capitals_after_hyphens(hyphenated: pa.Array) -> Found:
            parts = pc.split_pattern(hyphenated, "-")
            parts = type(parts).from_arrays(parts.offsets, self._capitalized(parts.values))
            return self._as_spelt(pc.binary_join(parts, pa.scalar("-", pa.large_string())))

        found = [
            Found.of_lists(self._extra_lemmas.take(pc.index_in(forms, self._extra_forms))),
            self._as_spelt(forms),
            self._as_spelt(self._capitalized(forms)),
            applied(with_capitals_after_hyphens, forms, containing(forms, "-")),
        ]
        return Found.together(found).without_repeats()

    def _as_spelt(self, spellings: pa.Array) -> Found:
        from simplemma.strategies import DictionaryLookupStrategy

        words, name = spellings.to_pylist(), self._language.name
        lemmas = [*map(self._entries.get, words)]
        # This also tries the other apostrophes, which takes long.
        exact_lemma = DictionaryLookupStrategy().exact_lemma
        for row in np.flatnonzero(containing(spellings, _APOSTROPHES)):
            lemmas[row] = exact_lemma(words[row], name)
        mended = self._mended_lemmas.take(pc.index_in(spellings, self._mended_spellings))
        found = pc.coalesce(mended, as_strings(lemmas))
        rows = np.flatnonzero(np.asarray(found.is_valid()))
        return Found(rows, rewrite(found.drop_null(), self._language.lower))
