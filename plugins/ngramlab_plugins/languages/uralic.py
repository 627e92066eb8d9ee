"""Finnish and Hungarian."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables


class Finnish(NamedLanguage):
    """Finnish. A colon or apostrophe inside a word (EU:n, vaa'an) belongs to it."""

    name: ClassVar[str] = "fi"
    aliases: ClassVar[tuple[str, ...]] = ("finnish",)
    display_name: ClassVar[str | None] = "Finnish"
    commonest_words: ClassVar[str] = "ja on ei että se oli mutta kun niin kuin"
    joins_compounds: ClassVar[bool] = True
    conjunctions: ClassVar[tuple[str, ...]] = ("ja", "tai", "sekä")
    inner: ClassVar[str] = "'’:"
    known_abbreviations: ClassVar[str] = "esim jne ks mm ns nk ym yms vrt"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs=r"(V)\1|Vi|[aeio]u|[äöei]y|uo|yö|(?<=\bC*)ie|(?<=[kmtv])ie"
    )


class Hungarian(NamedLanguage):
    """Hungarian."""

    name: ClassVar[str] = "hu"
    aliases: ClassVar[tuple[str, ...]] = ("hungarian",)
    display_name: ClassVar[str | None] = "Hungarian"
    commonest_words: ClassVar[str] = "a az és nem hogy egy is de meg csak"
    joins_compounds: ClassVar[bool] = True
    conjunctions: ClassVar[tuple[str, ...]] = ("és", "vagy")
    code_page: ClassVar[str] = "cp1250"
    known_abbreviations: ClassVar[str] = "Dr Kft dr ifj ill kb ld pl stb ún vö"
    syllable_rules: ClassVar[Syllables] = Syllables(
        respellings=(("(?<=[glnt])y", "j"),), vowelless=("s",)
    )
