"""Czech, Polish, Russian and Ukrainian."""

import re
from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables


class Czech(NamedLanguage):
    """Czech. An r or l between consonants (vlk, krk) makes a syllable."""

    name: ClassVar[str] = "cs"
    aliases: ClassVar[tuple[str, ...]] = ("czech",)
    display_name: ClassVar[str | None] = "Czech"
    commonest_words: ClassVar[str] = "a se v na je že s z si do"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("^(?:nej|ne)", ""), ("ě$", "ý"))
    conjunctions: ClassVar[tuple[str, ...]] = ("a", "i", "nebo")
    code_page: ClassVar[str] = "cp1250"
    known_abbreviations: ClassVar[str] = "Ing Mgr apod atd mj např popř prof resp str tj tzn tzv"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs=r"ou|(?<!\bn)au|\beu|(?<=C)(?:r|(?<!l)l)(?!V)|(?<=sed|os)m(?!V)",
        vowelless=tuple("ksvz"),
    )


class Polish(NamedLanguage):
    """Polish."""

    name: ClassVar[str] = "pl"
    aliases: ClassVar[tuple[str, ...]] = ("polish",)
    display_name: ClassVar[str | None] = "Polish"
    commonest_words: ClassVar[str] = "w i nie na się to z do że o"
    capitalized_words: ClassVar[str] = "bóg boga bogu bogiem boże"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("^(?:naj|nie)", ""), ("(?:ie|o)$", "y"))
    conjunctions: ClassVar[tuple[str, ...]] = ("i", "oraz", "lub", "albo")
    code_page: ClassVar[str] = "cp1250"
    known_abbreviations: ClassVar[str] = "godz inż itd itp ks m.in np prof św tj tys tzn tzw ul"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs=r"iV|(?<!\b[nz])au|\beu", vowelless=tuple("wz")
    )


class Russian(NamedLanguage):
    """Russian. The letters е and ё stay distinct."""

    name: ClassVar[str] = "ru"
    aliases: ClassVar[tuple[str, ...]] = ("russian",)
    display_name: ClassVar[str | None] = "Russian"
    commonest_words: ClassVar[str] = "в и на не с что по а как из"
    script: ClassVar[str | None] = "Cyrillic"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("^не", ""), ("о$", "ый"))
    conjunctions: ClassVar[tuple[str, ...]] = ("и", "или")
    code_page: ClassVar[str] = "cp1251"
    known_abbreviations: ClassVar[str] = "гг др напр проф руб см стр тыс ул"
    syllable_rules: ClassVar[Syllables] = Syllables(
        vowels="аеёиоуыэюяѣіѵ", script="Cyrillic", vowelless=(*"бвжкс", "ль")
    )


class Ukrainian(NamedLanguage):
    """Ukrainian. The apostrophe inside a word (м'ясо) belongs to it, however it is typed."""

    name: ClassVar[str] = "uk"
    aliases: ClassVar[tuple[str, ...]] = ("ukrainian",)
    display_name: ClassVar[str | None] = "Ukrainian"
    commonest_words: ClassVar[str] = "в на не і у з що та до як"
    script: ClassVar[str | None] = "Cyrillic"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (
        ("^(?:най|не|по|за|роз|пере|при|про|ви|від|од|під|на|до|об)", ""),
        ("с[яь]$", ""),
        ("о$", "ий"),
    )
    conjunctions: ClassVar[tuple[str, ...]] = ("і", "й", "або")
    code_page: ClassVar[str] = "cp1251"
    inner: ClassVar[str] = "'’`"
    variants: ClassVar[dict[str, str]] = {"’": "'", "ʼ": "'", "`": "'"}
    known_abbreviations: ClassVar[str] = "вул ім ін напр проф рр стор тис"
    syllable_rules: ClassVar[Syllables] = Syllables(
        vowels="аеєиіїоуюя", script="Cyrillic", vowelless=tuple("бвжзй")
    )

    def lower(self, text: str) -> str:
        # Many texts were typed or scanned with the Latin i, which looks the same as the Cyrillic.
        return re.sub(r"i(?:(?<=[а-ґ]i)|(?=[а-ґ])|(?<!\wi)\b)", "і", super().lower(text))
