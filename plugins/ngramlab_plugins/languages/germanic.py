"""Dutch and Swedish."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables


class Dutch(NamedLanguage):
    """Dutch. An apostrophe inside a word (auto's, zo'n) belongs to it."""

    name: ClassVar[str] = "nl"
    aliases: ClassVar[tuple[str, ...]] = ("dutch",)
    display_name: ClassVar[str | None] = "Dutch"
    commonest_words: ClassVar[str] = "de van het een en in op dat te met"
    joins_compounds: ClassVar[bool] = True
    conjunctions: ClassVar[tuple[str, ...]] = ("en", "of")
    known_abbreviations: ClassVar[str] = "bijv blz bv ca dhr dr drs enz etc ir mevr mr nr prof St"
    # A diaeresis starts a syllable, which its vowel may share with the next: geëist, ruïne.
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs="[aä]ai|[oö][oe]i|[eë][ea]u|[iï]eu|[aä][aiuy]|[eëé][eéiuy]|[iï]e|[oö][oeiuy]|u[ui]",
        respellings=(("qu", "kw"), (r"\by(?=V)", "j")),
    )


class Swedish(NamedLanguage):
    """Swedish. A colon inside a word (EU:s, S:t) belongs to it."""

    name: ClassVar[str] = "sv"
    aliases: ClassVar[tuple[str, ...]] = ("swedish",)
    display_name: ClassVar[str | None] = "Swedish"
    commonest_words: ClassVar[str] = "är det att och i på en inte som för"
    joins_compounds: ClassVar[bool] = True
    conjunctions: ClassVar[tuple[str, ...]] = ("och", "eller")
    inner: ClassVar[str] = "'’:"
    known_abbreviations: ClassVar[str] = "bl.a dvs etc fr.o.m jfr kl m.fl osv resp t.ex"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs=r"au|\beu|ou", respellings=((r"(?<=[st])i(?=on)", ""),)
    )
