"""Removes the differences of typography and markup that would make one word into two.

Only strings that hold one of the characters concerned are looked at, so clean text costs little.
"""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from html.entities import html5

from ngramlab.lazy import pa
from ngramlab.native.strings import as_strings, containing, rewrite_chosen

#: Soft hyphens, byte-order marks, word joiners and marks of writing direction.
INVISIBLE = (
    "\xad\ufeff\u2060\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
)
#: Characters that are only other shapes of ordinary letters or digits, which NFKC gives.
_OTHER_SHAPES = (
    ("Ĳ", "ĳ"),
    ("ſ", "ſ"),
    ("Ǆ", "ǌ"),
    ("\ufb00", "\ufbb1"),  # Ligatures such as ﬁ, and positional forms, as in text from a PDF.
    ("\ufbd3", "\ufbff"),
    ("\ufe80", "\ufefc"),
    ("０", "９"),
    ("Ａ", "Ｚ"),
    ("ａ", "ｚ"),
)
_HYPHENS = "\u2010\u2011\u2e17"
_APOSTROPHES = "’‘ʼ´`′"
_JOINERS = "\u200c\u200d\u034f"
_SMALL_E_ABOVE = "\u0364"
_ACUTE, _TATWEEL = "\u0301", "\u0640"
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
#: Control characters that stand for letters and punctuation where cp1252 was taken for Latin-1.
#: U+0085 is missing, as it also ends lines.
_MISREAD_CP1252 = bytes(sorted({*range(0x80, 0xA0)} - {0x81, 0x85, 0x8D, 0x8F, 0x90, 0x9D}))
_ALPHABETIC = r"[\p{Latin}\p{Greek}\p{Cyrillic}]"

#: Replacements that depend on the neighbouring characters. Each pattern starts with the character
#: that it replaces and then looks behind, which is much faster to search for than the reverse.
_IN_CONTEXT = (
    # A terminal's colour codes, as in the saved output of grep, go the way of a soft hyphen.
    (r"\x1b\[[0-9;]*+[mK]", "\N{SOFT HYPHEN}"),
    # Of a token that is all invisible one character stays, since no token may be empty.
    (rf"[{INVISIBLE}](?:(?=[^\n])|(?<=[^\n{INVISIBLE}][{INVISIBLE}]+))", ""),
    # In these scripts joiners only steer ligatures. Persian and the Indic scripts spell with them.
    (rf"[{_JOINERS}](?<={_ALPHABETIC}\p{{M}}*.)[{_JOINERS}]*+(?!(?!{_ALPHABETIC})\p{{L}})", ""),
    # Transcriptions write ¬ for the hyphen at a line's end.
    (r"¬(?<=[\p{L}\p{M}].)(?=\p{L})", ""),
    (r"¬(?<=[\p{L}\p{M}].)", "-"),
    (rf"[{_APOSTROPHES}](?<=[\p{{L}}\p{{M}}].)(?=\p{{L}})", "'"),
    # The umlaut of old German print: uͤber.
    (rf"{_SMALL_E_ABOVE}(?<=[aouAOU].)", "\N{COMBINING DIAERESIS}"),
    # Dictionaries and Wikipedia mark the stress of Cyrillic words: доро́га.
    (rf"{_ACUTE}(?<=(?i:[аеёиіїоуыэюяє]).)", ""),
    # The stroke that stretches an Arabic word to fill its line.
    (rf"{_TATWEEL}(?<=[\p{{Arabic}}\p{{M}}].){_TATWEEL}*+(?=\p{{Arabic}})", ""),
    # The number of a footnote. After fewer letters it is a power: km².
    (rf"[{_SUPERSCRIPTS}](?<=\p{{L}}{{3}}.)[{_SUPERSCRIPTS}]*+(?!\w)", ""),
)
# Text that was escaped twice has `&amp;eacute;`. Without its semicolon, `&copy=1` is no entity.
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
# The first group takes what is to be kept: an address, a tag, or underscores within a word.
_UNDERSCORES = (
    r"((?:://|www\.)\S*+|[#@]\w++|(?<!_)_++(?=@)|(?<=[^\W_])_++(?=[^\W_]))"
    r"|(?<=[^\W_][^\w\s]{0,8})_++|(?<!_)_++(?=[^\w\s]{0,8}[^\W_])"
)


def respell(strings: pa.Array) -> pa.Array:
    """Write ligatures, long s, hyphens, apostrophes and HTML entities in their usual way.

    >>> respell(pa.array(["ﬁnden", "ſein", "geht’s", "Caf&eacute;", "Auf\\u200clage"])).to_pylist()
    ['finden', 'sein', "geht's", 'Café', 'Auflage']
    """
    strings = as_strings(strings)
    return rewrite_chosen(strings, containing(strings, _characters_to_respell()), _respelt)


def without_italics(chunks: pa.Array) -> pa.Array:
    """Drop the underscores with which plain text marks italics, at the edges of words.

    >>> without_italics(pa.array(["_very", "much!_", "snake_case", "___"])).to_pylist()
    ['very', 'much!', 'snake_case', '___']
    """

    def drop(text: str) -> str:
        import regex

        return str(regex.sub(_UNDERSCORES, r"\1", text, concurrent=False))

    chunks = as_strings(chunks)
    return rewrite_chosen(chunks, containing(chunks, "_"), drop)


def unchanged_test() -> Callable[[str], bool]:
    """Return a test for text that ``respell`` and ``without_italics`` are sure to leave alone."""
    return frozenset(_characters_to_respell() + "_").isdisjoint


@cache
def _replacements() -> dict[int, str]:
    """Return the table for ``str.translate`` of characters that are replaced wherever they are."""
    shapes = (code for first, last in _OTHER_SHAPES for code in range(ord(first), ord(last) + 1))
    return {
        **{code: unicodedata.normalize("NFKC", chr(code)) for code in shapes},
        ord("\N{LATIN SMALL LETTER R ROTUNDA}"): "r",
        **dict.fromkeys(map(ord, _HYPHENS), "-"),
        **dict(zip(_MISREAD_CP1252, _MISREAD_CP1252.decode("cp1252"), strict=True)),
    }


@cache
def _characters_to_respell() -> str:
    in_context = INVISIBLE + _JOINERS + _APOSTROPHES + _SMALL_E_ABOVE + "¬&\x1b"
    in_context += _ACUTE + _TATWEEL + _SUPERSCRIPTS
    return "".join(map(chr, _replacements())) + in_context


def _respelt(text: str) -> str:
    import regex

    text = _ENTITY.sub(_character_of, text).translate(_replacements())
    for pattern, replacement in _IN_CONTEXT:
        text = regex.sub(pattern, replacement, text, concurrent=False)
    return unicodedata.normalize("NFC", text)


def _character_of(entity: re.Match[str]) -> str:
    name = entity[1]
    character = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
    # The strings are joined by line feeds here, and no token may be empty or hold one.
    return character if character.strip() else "\N{NO-BREAK SPACE}"
