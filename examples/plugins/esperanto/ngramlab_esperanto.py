"""Esperanto for ngramlab: tokens, the x-system and syllables."""

from __future__ import annotations

import re
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab.lazy import Floats, np, pa, pc

_WORD = r"\w+(?:-\w+)*"
_TOKEN = "|".join(
    [
        r"(?i:k\.t\.p\.|ktp\.|ekz\.|t\.e\.|k\.a\.)",
        r"\d+(?:[.,:]\d+)+",
        # After an opening quotation mark, the same sign at the word's end closes the quotation.
        rf"(?<=(?<!\w)['‘]){_WORD}",
        # Elsewhere it stands for a dropped vowel, as in de l' mond'.
        rf"{_WORD}['’]?",
        r"\.\.\.|\S",
    ]
)
_ACCENTED = {"cx": "ĉ", "gx": "ĝ", "hx": "ĥ", "jx": "ĵ", "sx": "ŝ", "ux": "ŭ"}
_OF_THE_ALPHABET = r"^[a-pr-vzĉĝĥĵŝŭ]+(-[a-pr-vzĉĝĥĵŝŭ]+)*'?$"


class Esperanto(ngramlab.Language):
    """Esperanto. An elided word keeps its apostrophe, and each vowel letter is a syllable."""

    name: ClassVar[str] = "eo"
    aliases: ClassVar[tuple[str, ...]] = ("esperanto",)
    code_page: ClassVar[str] = "iso8859-3"
    x_system: bool = Field(
        default=False,
        description="Read cx, gx, hx, jx, sx and ux as ĉ, ĝ, ĥ, ĵ, ŝ and ŭ, in foreign names too.",
    )

    def tokenize(self, chunks: pa.Array) -> pa.Array:
        import regex  # Unlike `re`, it takes combining marks for parts of a word.

        find = regex.compile(_TOKEN).findall
        return pa.array([find(chunk) for chunk in chunks.to_pylist()], pa.list_(pa.string()))

    def lower(self, text: str) -> str:
        text = text.lower().replace("’", "'")
        if self.x_system:
            return re.sub("|".join(_ACCENTED), lambda found: _ACCENTED[found[0]], text)
        return text

    def syllables(self, forms: pa.Array) -> Floats:
        # The semivowels have letters of their own, j and ŭ, so no two vowels share a syllable.
        vowels = pc.count_substring_regex(forms, "[aeiou]").to_numpy()
        is_native = pc.match_substring_regex(forms, _OF_THE_ALPHABET).to_numpy(zero_copy_only=False)
        return np.where(is_native & (vowels > 0), vowels, np.nan)


@ngramlab.hookimpl
def ngramlab_components() -> list[type[ngramlab.Component]]:
    return [Esperanto]
