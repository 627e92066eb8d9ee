"""Finds lemmas in simplemma's dictionaries, and makes up for what those leave out.

They lack many words that never inflect (French `pas`), most compounds and, in some languages,
nearly every form of over 16 letters. Left so, they would choose words by their length.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from ngramlab.lazy import Bools, np, pa, pc
from ngramlab.native.strings import as_strings, rewrite
from ngramlab_plugins.languages.dictionary import Dictionary
from ngramlab_plugins.languages.form_arrays import Cuts, Found, Rule, applied, first_found, letters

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


#: The last language's dictionary is kept, with all that it has looked up.
_dictionary_of = lru_cache(maxsize=1)(Dictionary)


@cache
def _common_words(language: str) -> pa.Array:
    """Return the words that wordfreq found at least once in a million, case-folded."""
    from wordfreq import get_frequency_dict

    return as_strings([*get_frequency_dict(language, "small")])


def _replaced(forms: pa.Array, pattern: str, instead: str) -> pa.Array:
    return rewrite(forms, partial(re.compile(pattern, re.MULTILINE).sub, instead))


class Lemmatizer:
    """Gives the lemmas of a language's forms, the likeliest first. Both are in lower case.

    With ``for_nouns``, the likeliest is a noun's: `haarmarkt` ends in `Markt`, not in a verb.
    """

    def __init__(self, language: NamedLanguage, *, for_nouns: bool = False) -> None:
        self._language = language
        self._dictionary = _dictionary_of(language)
        self._listed = self._dictionary.nouns_first if for_nouns else self._dictionary.lemmas

    def lemmas(self, forms: pa.Array) -> Found:
        """Return the forms' lemmas. A common word that has no other is its own."""
        has_letter = np.asarray(pc.match_substring_regex(forms, r"\pL"), np.bool_)
        return applied(
            lambda words: first_found(words, self.analysed, self._guessed),
            forms,
            has_letter & (letters(forms) <= _LONGEST_WORD),
        )

    def best_lemmas(self, written: pa.Array, forms: pa.Array) -> pa.Array:
        """Return one lemma, with the capital of the word as ``written``; failing that, the word."""
        exact = self._dictionary.lemmas_as_written(written, forms)
        is_unlisted = ~exact.has_any(len(forms))
        has_capital = np.asarray(pc.match_substring_regex(written, r"^\p{Lu}"), np.bool_)
        is_noun = has_capital & self._language.capitalizes_nouns
        as_nouns = Lemmatizer(self._language, for_nouns=True).lemmas
        nouns = applied(as_nouns, forms, is_unlisted & is_noun)
        others = applied(self.lemmas, forms, is_unlisted & ~is_noun)
        found = Found.together([exact, nouns, others, Found(np.arange(len(forms)), forms)])
        lemmas = pc.list_element(found.as_lists(len(forms)), 0)
        columns = (strings.to_pylist() for strings in (written, forms, lemmas))
        return as_strings([*map(self._in_case_of, *columns)])

    def analysed(self, forms: pa.Array) -> Found:
        """Return the lemmas that the dictionary gives for the forms, or for their parts."""
        rules = self._listed, self._as_compounds, self._as_long_forms
        return first_found(forms, *(partial(self._in_either_spelling, rule) for rule in rules))

    def _in_either_spelling(self, rule: Rule, forms: pa.Array) -> Found:
        """Apply a rule to the forms, and where it finds nothing, to their spelling of today."""

        def to_respelt(left: pa.Array) -> Found:
            modern = left
            for old, new in self._language.old_spellings:
                modern = pc.replace_substring(modern, old, new)
            return applied(rule, modern, np.asarray(pc.not_equal(modern, left), np.bool_))

        return first_found(forms, rule, to_respelt)

    def _in_case_of(self, written: str, form: str, lemma: str) -> str:
        if lemma == form:
            return written
        return self._language.capitalize(lemma) if written[0].isupper() else lemma

    def _as_compounds(self, forms: pa.Array) -> Found:
        """Take `haustüren` as `haus` and `türen`, which gives `haustür`."""

        def by_last_part(compounds: pa.Array) -> Found:
            cuts = self._cuts_before_words(compounds, _SHORTEST_PART, _SHORTEST_PART)
            cuts = cuts.where(self._may_begin_compound(cuts.heads))
            return cuts.leftmost(self._inflected_like_tails(cuts))

        is_possible = (letters(forms) >= _SHORTEST_COMPOUND) & (letters(forms) <= _LONGEST_WORD)
        return applied(by_last_part, forms, is_possible & self._language.joins_compounds)

    def _may_begin_compound(self, texts: pa.Array) -> Bools:
        """Tell which texts are one word or more that can stand before a compound's last."""
        coded = pc.dictionary_encode(texts)
        found = self._is_linked_word(coded.dictionary)
        left = np.flatnonzero(~found)
        cuts = Cuts.of(coded.dictionary.take(left), _SHORTEST_PART, _SHORTEST_PART)
        cuts = cuts.where(self._is_linked_word(cuts.tails))
        if len(cuts.rows):
            found[left[cuts.rows[self._may_begin_compound(cuts.heads)]]] = True
        return found.take(np.asarray(coded.indices, np.intp))

    def _is_linked_word(self, parts: pa.Array) -> Bools:
        """Tell which parts are a listed word, which may have gained an s or lost an e.

        `Schulrats-` is `schule` without its e, and `rat` with an s.
        """
        found = self._dictionary.has(parts)
        rows = np.flatnonzero(np.asarray(pc.ends_with(parts, "s"), np.bool_) & ~found)
        found[rows] = self._dictionary.has(pc.utf8_slice_codeunits(parts.take(rows), 0, -1))
        rows = np.flatnonzero(~found)
        e, nothing = as_strings(["e", ""])
        found[rows] = self._dictionary.has(
            pc.binary_join_element_wise(parts.take(rows), e, nothing)
        )
        return found

    def _as_long_forms(self, forms: pa.Array) -> Found:
        """Analyse the forms that are too long for some dictionaries to list."""
        return applied(
            lambda long: first_found(long, self._by_analogy, self._without_last_suffixes),
            forms,
            (letters(forms) > _LONGEST_LISTED) & (letters(forms) <= _LONGEST_WORD),
        )

    def _by_analogy(self, forms: pa.Array) -> Found:
        """Inflect a form like a listed one that it ends in, at best so that the lemma is listed."""
        return first_found(forms, self._by_confirmed_analogy, self._by_long_ending)

    def _by_confirmed_analogy(self, forms: pa.Array) -> Found:
        cuts = self._cuts_before_words(forms, 1, _SHORTEST_PART)
        guessed = self._inflected_like_tails(cuts)
        listed = self._dictionary.lemmas(guessed.strings)
        is_own = np.asarray(pc.equal(listed.strings, guessed.strings.take(listed.rows)), np.bool_)
        return cuts.leftmost(guessed.where(listed.where(is_own).has_any(len(guessed.rows))))

    def _by_long_ending(self, forms: pa.Array) -> Found:
        cuts = self._cuts_before_words(forms, 1, _SHARED_END)
        return cuts.leftmost(self._inflected_like_tails(cuts))

    def _without_last_suffixes(self, forms: pa.Array) -> Found:
        cuts = Cuts.of(forms, _SHARED_START, 1)
        return cuts.rightmost(self._dictionary.lemmas(cuts.heads))

    def _cuts_before_words(self, forms: pa.Array, shortest_head: int, shortest_tail: int) -> Cuts:
        cuts = Cuts.of(forms, shortest_head, shortest_tail)
        return cuts.where(self._dictionary.may_have(cuts.tails))

    def _inflected_like_tails(self, cuts: Cuts) -> Found:
        """Return for each cut the lemmas that the form would have by the word that it ends in."""
        return self._listed(cuts.tails).after(cuts.heads)

    def _guessed(self, forms: pa.Array) -> Found:
        """Find lemmas for the forms that are not ``analysed``. One with a clitic has its host's."""
        clitics = self._language.clitics
        hosts = _replaced(forms, clitics, "") if clitics else forms
        has_clitic = np.asarray(pc.not_equal(hosts, forms), np.bool_)
        others = applied(
            lambda bare: first_found(bare, self._as_own_lemmas, self._by_last_part),
            forms,
            ~has_clitic,
        )
        return Found.together([applied(self.lemmas, hosts, has_clitic), others])

    def _as_own_lemmas(self, forms: pa.Array) -> Found:
        """Make common words their own lemmas, and those derived from listed ones too."""
        is_common = pc.is_in(rewrite(forms, str.casefold), _common_words(self._language.name))
        is_own = np.array(is_common, np.bool_)
        for affix, instead in self._language.derivations:
            bases = _replaced(forms, affix, instead)
            is_own |= (letters(bases) >= _SHORTEST_PART) & self._dictionary.has(bases)
        return Found(np.arange(len(forms)), forms).where(is_own)

    def _by_last_part(self, forms: pa.Array) -> Found:
        """Inflect the word after the last hyphen if all before it are words, or go by analogy."""
        has_hyphen = np.asarray(pc.match_substring(forms, "-"), np.bool_)

        def parts_before_last(hyphenated: pa.Array) -> Found:
            return Found.of_lists(pc.split_pattern(_replaced(hyphenated, "-[^-\n]*$", ""), "-"))

        first = applied(parts_before_last, forms, has_hyphen)
        no_words = first.where(~self.lemmas(first.strings).has_any(len(first.rows)))
        is_joined = has_hyphen & ~no_words.has_any(len(forms))

        def by_last_word(joined: pa.Array) -> Found:
            last = self.lemmas(_replaced(joined, "^.*-", ""))
            return last.after(_replaced(joined, "(?<=-)[^-\n]*$", ""))

        return Found.together(
            [applied(by_last_word, forms, is_joined), applied(self._by_analogy, forms, ~is_joined)]
        )
