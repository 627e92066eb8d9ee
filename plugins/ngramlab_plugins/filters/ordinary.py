"""The default word filter: the language's words, without punctuation, numbers and names."""

from __future__ import annotations

from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Bools, np, pc

#: A word that has a capital this often may be a name. Words that mostly open a sentence, such as
#: `oh` and `hélas`, stay just below it, and a name may be mistyped now and then.
_CAPITALS_OF_A_NAME = 0.995
#: The joiners U+200C and U+200D are part of the spelling of Persian and the Indic scripts.
_LETTERS = r"\pL[\pL\pM\x{200c}\x{200d}]*"
#: Letters with single marks between them (`well-known`, `eu:n`), or an apostrophe after (`l'`).
_WORD = rf"^{_LETTERS}(?:[-'’:*·׳״]{_LETTERS})*['’׳]?$"


class OrdinaryWords(ngramlab.WordFilter):
    """Keeps the words that consist of letters, apart from names.

    It drops punctuation, numbers in digits, abbreviations with a dot, and words without any letter
    of the language's script. A word is taken for a name if it nearly always has a capital, and the
    language's spelling gives no other reason for that. A word's length and frequency play no part.
    """

    name: ClassVar[str] = "ordinary-words"
    keep_names: bool = Field(default=False, description="Keep names too.")

    def describe(self) -> str:
        letters = "consisted of letters (with any hyphens or apostrophes, but no digits or dots)"
        script = "were not wholly in a foreign script"
        if self.keep_names:
            return f"{letters} and {script}"
        return (
            f"{letters}, {script} and were not recognisable as names (by a capital in at least "
            f"{prose.percent(_CAPITALS_OF_A_NAME)} of their occurrences, where the language's "
            "spelling was known to give no other reason for it)"
        )

    def keep(self, words: ngramlab.Words) -> Bools:
        kept = np.array(pc.match_substring_regex(words.forms, _WORD), np.bool_)
        if script := words.language.script:
            kept &= np.asarray(pc.match_substring_regex(words.forms, rf"\p{{{script}}}"), np.bool_)
        if words.capitals is not None and not self.keep_names:
            capitalized = kept & (words.capitals >= _CAPITALS_OF_A_NAME)
            with words.language.blamed():
                kept[capitalized] = ~words.language.is_name(words.forms.filter(capitalized))
        return kept
