"""Counts the syllables and phonemes of transcriptions in SAMPA, ARPAbet and the IPA."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Annotated, Literal

from pydantic import Field

import ngramlab
from ngramlab.lazy import Floats, np

#: Syllables and phonemes, or None for a transcription with a sign that the alphabet lacks.
Counted = tuple[int, int] | None
#: Real lexicons hold a few foreign sounds and slips. A higher rate means another alphabet.
_MOST_UNKNOWN = 0.05

Sampa = Annotated[
    Literal["de", "en"] | None,
    Field(description="The language of the SAMPA transcriptions. Default: the corpus's language."),
]
_SAMPA = {
    language: re.compile(
        rf"(?P<diphthong>{diphthongs})|(?P<vowel>[{vowels}][:~]{{0,2}})"
        rf"|(?P<syllabic>=[lmnN]|[lmnN]=)|(?P<consonant>{consonants})|(?P<unknown>[^\s.])"
    )
    for language, diphthongs, vowels, consonants in [
        ("de", "aI|aU|OY", "aeiouy2EIOUY9@6", "[pbtdkgfvszSZCxhmnNlrRjwTD?Q]"),
        (
            "en",
            "[eaO]I|[@ao]U|[IeU]@",
            "aeiouAEIOUVQ3@{6",
            r"tS|dZ|r\\|[pbtdkgfvszSZxhmnNlrRjwTD?4]",
        ),
    ]
}
_ARPABET_VOWELS = "AA AE AH AO AW AX AY EH ER EY IH IX IY OW OY UH UW"
_ARPABET_CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH"
#: How many syllables each phone makes. Dictionaries for speech recognisers omit the stress.
ARPABET = dict.fromkeys(_ARPABET_CONSONANTS.split(), 0) | {
    vowel + stress: 1 for vowel in _ARPABET_VOWELS.split() for stress in ("", "0", "1", "2")
}
_IPA_VOWELS = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɩɪɯɵɶɷɿʅʉʊʌʏᵻᵿ"
_IPA_SYLLABLE = re.compile(f"[{_IPA_VOWELS}](?![\u0300-\u035b]*[\u032f\u0311])|[\u0329\u030d]")


def count_sampa(transcription: str, language: str) -> Counted:
    """Count the syllables and phonemes of SAMPA. Vocalic r, written 6, joins a plain vowel.

    >>> count_sampa("v'e:6+", "de"), count_sampa("fOY6", "de"), count_sampa("wQz", "en")
    ((1, 3), (2, 3), (1, 3))
    """
    syllables = phonemes = 0
    after_vowel = False
    for sound in _SAMPA[language].finditer(re.sub("['\"%+#-]", "", transcription)):
        if sound.lastgroup == "unknown":
            return None
        is_r = sound[0] == "6"
        syllables += sound.lastgroup != "consonant" and not (is_r and after_vowel)
        phonemes += 1
        after_vowel = sound.lastgroup == "vowel" and not is_r
    return (syllables, phonemes) if phonemes else None


def count_ipa(transcription: str, diphthongs: Collection[str] = ()) -> Counted:
    """Count the syllables and phonemes of IPA with spaces between its segments.

    Two vowels are one syllable if either is marked as non-syllabic, or they are in ``diphthongs``.

    >>> count_ipa("m ɪ t l̩"), count_ipa("t a ɪ m", ["aɪ"]), count_ipa("taɪm")
    ((2, 4), (1, 4), None)
    """
    syllables = phonemes = 0
    before = ""
    for segment in transcription.split():
        if (sound := _ipa_segment(segment)) is None:
            return None
        letters, is_syllabic = sound
        starts_syllable = is_syllabic and not (before and before + letters in diphthongs)
        syllables += starts_syllable
        phonemes += bool(letters)
        before = letters if starts_syllable else ""
    return (syllables, phonemes) if phonemes else None


@cache
def _ipa_segment(segment: str) -> tuple[str, bool] | None:
    """Return a segment's letters with any length mark, and whether it makes a syllable.

    A tone has no letters. What is not a single IPA segment gives ``None``.
    """
    segment = unicodedata.normalize("NFD", segment)
    kinds = [unicodedata.category(sign) for sign in segment]
    letters = "".join(s for s, kind in zip(segment, kinds, strict=True) if kind in ("Ll", "Lo"))
    is_one = len(letters) < 2 or re.search("[\u0361\u035c]", segment)
    if {"Lu", "Nd"} & set(kinds) or "?" in segment or (letters.strip(_IPA_VOWELS) and not is_one):
        return None
    length = "ː" if letters and "ː" in segment else ""
    return letters + length, bool(_IPA_SYLLABLE.search(segment))


def count_all(
    transcriptions: Sequence[str | None],
    count: Callable[[str], Counted],
    complain: Callable[[int], ngramlab.InputError],
) -> Floats:
    """Return a row (syllables, phonemes) for each, NaN where it is missing or unknown.

    If many are unknown, ``complain`` makes the error for the first.
    """
    counted = {text: count(text) for text in dict.fromkeys(transcriptions) if text}
    unknown = [text for text, counts in counted.items() if counts is None]
    if len(unknown) > _MOST_UNKNOWN * len(counted):
        raise complain(transcriptions.index(unknown[0]))
    rows = [counted.get(text or "") or (np.nan, np.nan) for text in transcriptions]
    return np.array(rows, np.float64).reshape(-1, 2)


def sampa_columns(
    transcriptions: Sequence[str | None],
    language: str,
    error: Callable[[int, str, str], ngramlab.InputError],
) -> dict[str, Floats | ngramlab.InputError]:
    """Return `syllables` and `phonemes`. ``error`` takes a row, a cause and a fix."""
    fix = "set `sampa` to de or en, or take syllables and phonemes from another lexicon."

    def complain(row: int) -> ngramlab.InputError:
        return error(row, f"`{transcriptions[row]}` is not in the SAMPA of `{language}`", fix)

    try:
        if language not in _SAMPA:
            raise ngramlab.InputError(f"the SAMPA of the language `{language}` is unknown", fix=fix)
        counts = count_all(transcriptions, lambda text: count_sampa(text, language), complain)
    except ngramlab.InputError as problem:
        return {"syllables": problem, "phonemes": problem}
    return {"syllables": counts[:, 0], "phonemes": counts[:, 1]}
