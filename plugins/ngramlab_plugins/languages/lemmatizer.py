"""Finds lemmas in simplemma's dictionaries, and makes up for what those leave out.

They lack many words that never inflect (French `pas`), most compounds and, in some languages,
nearly every form of over 16 letters. Left so, they would choose words by their length.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ngramlab_plugins.languages.named import NamedLanguage

#: The length at which the dictionaries of Finnish, Polish, Portuguese and Turkish break off.
_LONGEST_LISTED = 16
#: A longer string is no word, and would take long to take apart.
_LONGEST_WORD = 64
#: The letters that a compound needs in all, and in each part. Shorter ones are found by chance.
_SHORTEST_COMPOUND, _SHORTEST_PART = 7, 3
#: How many letters an unlisted form must share with a listed one, at its end or at its start.
_SHARED_END, _SHARED_START = 8, 10
#: From so many forms on, it pays to gather the dictionary's forms in a set.
_WORTH_A_SET = 20_000
_APOSTROPHES = frozenset("'’ʼ")


def _dictionary_of(language: NamedLanguage) -> Mapping[str, str]:
    from simplemma.strategies import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(language.name)


@lru_cache(maxsize=1)
def _all_forms(language: NamedLanguage) -> frozenset[str]:
    """Return every form of the language's dictionary and `extra_lemmas`, in lower case."""
    forms = chain(_dictionary_of(language), _extra_lemmas(language))
    return frozenset(language.lower("\n".join(forms)).split("\n"))


def _extra_lemmas(language: NamedLanguage) -> dict[str, list[str]]:
    entries = (entry.split("=") for entry in language.extra_lemmas.split())
    return {form: lemmas.split("+") for form, lemmas in entries}


class _AnyString:
    """A stand-in for the set of listed forms, which rules nothing out."""

    def __contains__(self, _: object) -> bool:
        return True


class Lemmatizer:
    """Gives the lemmas of a language's forms, the likeliest first. Both are in lower case."""

    def __init__(self, language: NamedLanguage, *, words: int = 0) -> None:
        """``words`` is about how many forms it will be asked for."""
        from simplemma.strategies import DictionaryLookupStrategy

        self._language = language
        self._exact_lemma = DictionaryLookupStrategy().exact_lemma
        self._extra = _extra_lemmas(language)
        # Nearly all the parts into which a word can be cut are no words. A set of all the listed
        # forms says so at once, but takes a second to make.
        self._forms = _all_forms(language) if words >= _WORTH_A_SET else _AnyString()
        self._in_dictionary = cache(self._look_up_in_any_case)
        self._is_first_parts = cache(self._may_begin_compound)

    @cached_property
    def _dictionary(self) -> Mapping[str, str]:
        """simplemma's lemma for each form. Loading it takes seconds, so it waits to be needed."""
        return _dictionary_of(self._language)

    def lemmas(self, form: str) -> list[str]:
        """Return a form's lemmas. A common word that has no other is its own."""
        if len(form) > _LONGEST_WORD or not any(map(str.isalpha, form)):
            return []
        if found := self.analysed(form):
            return found
        if self._language.clitics and (host := re.sub(self._language.clitics, "", form)) != form:
            return self.lemmas(host)
        if self._is_common(form) or self._is_derived(form):
            return [form]
        *first, last = form.split("-")
        if first and all(map(self.lemmas, first)):
            return ["-".join([*first, lemma]) for lemma in self.lemmas(last)]
        return self._by_analogy(form)

    def best_lemma(self, written: str, form: str) -> str:
        """Return one lemma, with the capital of the word as ``written``; failing that, the word."""
        # The capital tells German Reden, of Rede, from reden.
        exact = None if form in self._extra else self._look_up(written)
        lemma = exact or next(iter(self.lemmas(form)), form)
        if lemma == form:
            return written
        return self._language.capitalize(lemma) if written[0].isupper() else lemma

    def analysed(self, form: str) -> list[str]:
        """Return the lemmas that the dictionary gives for a form, or for its parts."""
        if found := self._listed(form):
            return found
        if len(form) > _LONGEST_WORD:
            return []
        found = self._as_compound(form) if self._language.joins_compounds else []
        if found or len(form) <= _LONGEST_LISTED:
            return found
        return self._by_analogy(form) or self._without_last_suffixes(form)

    def _look_up(self, spelling: str) -> str | None:
        if _APOSTROPHES.isdisjoint(spelling):
            lemma = self._dictionary.get(spelling)
        else:  # This also tries the other apostrophes, which takes long.
            lemma = self._exact_lemma(spelling, self._language.name)
        return self._language.lower(lemma) if lemma else None

    def _look_up_in_any_case(self, form: str) -> list[str]:
        # Lower-casing merged Essen with essen, and hid E-Mail from the dictionary.
        capitalize = self._language.capitalize
        spellings = [form, capitalize(form)]
        if "-" in form:
            spellings.append("-".join(map(capitalize, form.split("-"))))
        found = filter(None, map(self._look_up, spellings))
        return list(dict.fromkeys([*self._extra.get(form, ()), *found]))

    def _possible_parts(self, form: str) -> Container[str]:
        """Return a quick test that every listed part of this form passes."""
        return self._forms if _APOSTROPHES.isdisjoint(form) else _AnyString()

    def _listed(self, form: str) -> list[str]:
        """Return the lemmas that the dictionary has for exactly this form."""
        return self._in_dictionary(form) if form in self._possible_parts(form) else []

    def _listed_ends(self, form: str, shortest: int) -> Iterator[list[str]]:
        """Yield the lemmas that a form would have by each listed word that it ends in."""
        possible = self._possible_parts(form)
        for cut in range(1, len(form) - shortest + 1):
            if form[cut:] in possible and (lemmas := self._in_dictionary(form[cut:])):
                yield [form[:cut] + lemma for lemma in lemmas]

    def _as_compound(self, form: str) -> list[str]:
        """Take `haustüren` as `haus` and `türen`, which gives `haustür`."""
        if len(form) < _SHORTEST_COMPOUND:
            return []
        possible = self._possible_parts(form)
        for cut in range(_SHORTEST_PART, len(form) - _SHORTEST_PART + 1):
            last = form[cut:]
            if last in possible and self._is_first_parts(form[:cut]) and self._in_dictionary(last):
                return [form[:cut] + lemma for lemma in self._in_dictionary(last)]
        return []

    def _may_begin_compound(self, text: str) -> bool:
        """Tell whether this is one listed word or more, each of which may gain an s or lose an e.

        `Schulrats-` is `schule` without its e, and `rat` with an s.
        """
        possible = self._possible_parts(text)
        for cut in (0, *range(_SHORTEST_PART, len(text) - _SHORTEST_PART + 1)):
            if cut == 0 or self._is_first_parts(text[:cut]):
                part = text[cut:]
                for word in (part, part.removesuffix("s"), part + "e"):
                    if word in possible and self._in_dictionary(word):
                        return True
        return False

    def _by_analogy(self, form: str) -> list[str]:
        """Inflect a form like a listed one that it ends in, at best so that the lemma is listed."""
        for lemmas in self._listed_ends(form, _SHORTEST_PART):
            if confirmed := [lemma for lemma in lemmas if lemma in self._listed(lemma)]:
                return confirmed
        return next(self._listed_ends(form, _SHARED_END), [])

    def _without_last_suffixes(self, form: str) -> list[str]:
        starts = (form[:length] for length in range(len(form) - 1, _SHARED_START - 1, -1))
        return next(filter(None, map(self._listed, starts)), [])

    def _is_derived(self, form: str) -> bool:
        bases = (re.sub(affix, instead, form) for affix, instead in self._language.derivations)
        return any(len(base) >= _SHORTEST_PART and self._listed(base) for base in bases)

    def _is_common(self, form: str) -> bool:
        return form.casefold() in self._common_words

    @cached_property
    def _common_words(self) -> dict[str, float]:
        """The words that wordfreq found at least once in a million, case-folded."""
        from wordfreq import get_frequency_dict

        return get_frequency_dict(self._language.name, "small")
