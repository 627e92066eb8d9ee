"""Turkish."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables


class Turkish(NamedLanguage):
    """Turkish. I becomes ı and İ becomes i; a name keeps its suffixes (Ankara'da)."""

    name: ClassVar[str] = "tr"
    aliases: ClassVar[tuple[str, ...]] = ("turkish",)
    display_name: ClassVar[str | None] = "Turkish"
    commonest_words: ClassVar[str] = "ve bir bu için de da çok ile ne daha"
    clitics: ClassVar[str | None] = r"'\w+$"
    conjunctions: ClassVar[tuple[str, ...]] = ("ve", "veya")
    code_page: ClassVar[str] = "cp1254"
    variants: ClassVar[dict[str, str]] = {"’": "'", "I": "ı", "İ": "i"}
    known_abbreviations: ClassVar[str] = "Av Cad Doç Dr Prof Sn Sok bkz vb vd vs"
    syllable_rules: ClassVar[Syllables] = Syllables(vowels="aâeıiîoöuûü")

    def capitalize(self, word: str) -> str:
        return "İ" + word[1:] if word.startswith("i") else word.capitalize()
