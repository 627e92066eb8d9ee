"""The kinds of token, as patterns of the ``regex`` module. At each place the longest match wins.

Every repetition is possessive or bounded, and no pattern reads far without matching, so that the
time grows in proportion to the text however odd it is.
"""

#: Combining marks, and the joiners that Persian and the Indic scripts write inside words.
MARKS = r"\p{M}\u200c\u200d"
RUN = rf"[\p{{L}}\p{{N}}_][\p{{L}}\p{{N}}_{MARKS}]*+"
APOSTROPHES = "'’"
#: Soft hyphens, byte-order marks, word joiners and marks of writing direction.
INVISIBLE = r"[\xad\ufeff\u2060\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"

#: The kinds that all languages share. The last takes any visible character that is left.
COMMON = (
    r"""(?:(?:https?|ftp)://|www\.(?=\w))[^\s\p{Cc}\u200b"'„“”‚‘’«»‹›<>]++""",
    r"[\p{L}\p{N}_][\w.+\-]{0,63}+@[\w\-]{1,63}+(?:\.[\w\-]++)++",
    rf"[#@]{RUN}",
    r"\.++|…++|[?!]++|-{2,3}+",
    r"\p{Extended_Pictographic}(?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic})++",
    r"\p{Regional_Indicator}{2}",
    r"[^\s\p{Cc}\u200b-\u200d]\p{M}*+",
)


def between_letters(joint: str) -> str:
    """Match the joint only where it has a letter on both sides."""
    return rf"(?<=[\p{{L}}\p{{M}}]){joint}(?=\p{{L}})"


def general(inner: str, elided: str | None) -> tuple[str, ...]:
    """Give the words of most languages: ``well-known``, ``don't``, ``1,234.5``, ``U.S.``.

    ``inner`` lists what joins letters. What matches ``elided`` ends at the apostrophe after it.
    """
    word = rf"{RUN}(?:(?:[\-‐‑]|(?<=\d)[.,:](?=\d)|{between_letters(f'[{inner}]')}){RUN})*+"
    initials = r"(?:\p{L}\.){2,}+"
    if elided is None:
        return word, initials
    elision = rf"(?i:{elided})[{APOSTROPHES}]"
    return elision, rf"(?!{elision}){word}", initials


_APOSTROPHE_OR_STARS = between_letters(r"(?:['`]|\*++)")
_NUMBER_JOINT = r"[.,/\-](?:(?=[\p{L}_]*+\d)|(?<=\d[\p{L}_]*+.))"

#: The rules of the KorAP tokeniser for German, apart from its abbreviations.
KORAP = (
    rf"{RUN}(?:[\-‐‑–]{RUN})*+[\-‐‑]?+",  # E-Mail, 1990–1995, Ein-
    rf"{RUN}(?:{_APOSTROPHE_OR_STARS}{RUN})++",  # geht's, Lehrer*innen
    rf"{RUN}(?:{_NUMBER_JOINT}{RUN})++",  # 1.234,50, 1990/91
    r"\d{1,3}+\.|[01]?\d:[0-5]\d|-\d++(?:[.,]\d++)*+",  # 3., 19:59, -5
    r"[\p{L}\p{N}_]{4,15}+(?:\.[\p{L}\p{N}_]{2,16}+)++",  # beispiel.de
)
#: What keeps its dot in German without being listed: z., Goethestr.
KORAP_ABBREVIATED = r"\p{L}|\p{L}*str"
