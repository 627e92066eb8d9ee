"""French, Italian, Portuguese, Romanian and Spanish."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables


class French(NamedLanguage):
    """French. Elided words are tokens (l' homme), while aujourd'hui stays whole."""

    name: ClassVar[str] = "fr"
    aliases: ClassVar[tuple[str, ...]] = ("french",)
    display_name: ClassVar[str | None] = "French"
    commonest_words: ClassVar[str] = "de la le et à les en des un que"
    extra_lemmas: ClassVar[str] = """
        du=de+le au=à+le aux=à+le duquel=de+lequel auquel=à+lequel desquels=de+lequel
        desquelles=de+lequel auxquels=à+lequel auxquelles=à+lequel
    """
    capitalized_words: ClassVar[str] = "mme mmes mlle mlles mgr"
    clitics: ClassVar[str | None] = (
        "(?:-t)?-(?:je|tu|ils?|elles?|on|ce|[nv]ous|[mt]oi|l[ae]|les|lui|leur|en|y|ci|là)$"
    )
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (
        ("(?<=[ae])mment$", "nt"),
        ("ément$", "e"),
        ("ment$", ""),
    )
    conjunctions: ClassVar[tuple[str, ...]] = ("et", "ou")
    elided: ClassVar[str | None] = "[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu"
    known_abbreviations: ClassVar[str] = "M MM apr av cf chap éd env etc pp"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs="(?:ou|[iu])?(?:e?au|[aeo][iîy]|[eoœ][uùû]|oeu|V(?<![ïü]))",
        respellings=(
            (r"qu|gu(?=V)|ge(?=[aoâ])", "k"),
            (r"(?<=V)y(?=V)|\by(?=V)", "j"),
            (r"(?<=V[\w']{0,5})es?\b|(?<=ai)e(?=nt\b)", ""),  # The mute e: table, parlaient.
            (r"(?<=[bcdfgptv][lr](?:i|ou))(?=V)|(?<=[bcdfgptv][lr]u)(?=[aeé])", "h"),  # cri-er
        ),
        vowelless=(*(f"{letter}'" for letter in "cçdjlmnst"), "qu'"),
    )


class Italian(NamedLanguage):
    """Italian. Elided words are tokens (dell' anno), and po' keeps its apostrophe."""

    name: ClassVar[str] = "it"
    aliases: ClassVar[tuple[str, ...]] = ("italian",)
    display_name: ClassVar[str | None] = "Italian"
    commonest_words: ClassVar[str] = "di e che il la a in non un per"
    extra_lemmas: ClassVar[str] = """
        del=di+il dello=di+il della=di+il dell'=di+il dei=di+il degli=di+il delle=di+il
        al=a+il allo=a+il alla=a+il all'=a+il ai=a+il agli=a+il alle=a+il
        dal=da+il dallo=da+il dalla=da+il dall'=da+il dai=da+il dagli=da+il dalle=da+il
        nel=in+il nello=in+il nella=in+il nell'=in+il nei=in+il negli=in+il nelle=in+il
        sul=su+il sullo=su+il sulla=su+il sull'=su+il sui=su+il sugli=su+il sulle=su+il
    """
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("mente$", ""), ("(?<=[lr])mente$", "e"))
    conjunctions: ClassVar[tuple[str, ...]] = ("e", "ed", "o")
    elided: ClassVar[str | None] = r"\p{L}++(?=['’]\p{L})|po|[dl]|(?:a|da|de|ne|su)ll"
    known_abbreviations: ClassVar[str] = "Avv Dott Prof Sig avv cfr dott ecc pag prof sig"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs="[iu]{0,2}[aeoàèéòó][iu]?|[iu][iuìù]",
        respellings=(
            (r"(?<=\bC{1,2}(?<![cgq]|[cg]h)[iu])(?=[aeo]\b)", "h"),  # mi-o, du-e
            (r"(?<=(?:log|graf|er|nom|craz)i)(?=[ae]\b)", "h"),  # biologi-a
        ),
        vowelless=tuple(f"{letter}'" for letter in "cdlmnstv"),
    )


class Portuguese(NamedLanguage):
    """Portuguese. Pronouns joined by hyphens (disse-lhe) stay with their verb."""

    name: ClassVar[str] = "pt"
    aliases: ClassVar[tuple[str, ...]] = ("portuguese",)
    display_name: ClassVar[str | None] = "Portuguese"
    commonest_words: ClassVar[str] = "de a o que e do em da para não"
    extra_lemmas: ClassVar[str] = """
        do=de+o da=de+o dos=de+o das=de+o no=em+o na=em+o nas=em+o ao=a+o à=a+o aos=a+o às=a+o
        pelo=por+o pela=por+o pelos=por+o pelas=por+o num=em+um numa=em+um dele=de+ele dela=de+ela
    """
    clitics: ClassVar[str | None] = "-(?:[mts]e|lhes?|[nv]os|[ln]?[oa]s?)$"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("mente$", ""),)
    conjunctions: ClassVar[tuple[str, ...]] = ("e", "ou")
    known_abbreviations: ClassVar[str] = "Av Dr Dra Exma Exmo Prof Sr Sra dr etc pág sr sra"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs=r"ã[eio]|õe|[aeoáâéêóô][iu](?!nh|[nm]C|[lmrz]\b)|iu|ui(?!nh|[nm]C|[lmrz]\b)",
        respellings=(("[gq][uü](?=V)", "k"),),
    )


class Romanian(NamedLanguage):
    """Romanian. The older ş and ţ, with a cedilla, are read as ș and ț."""

    name: ClassVar[str] = "ro"
    aliases: ClassVar[tuple[str, ...]] = ("romanian",)
    display_name: ClassVar[str | None] = "Romanian"
    commonest_words: ClassVar[str] = "de în și a la să din o pe cu"
    conjunctions: ClassVar[tuple[str, ...]] = ("și", "şi", "sau")
    code_page: ClassVar[str] = "cp1250"
    variants: ClassVar[dict[str, str]] = {"’": "'", "ş": "ș", "Ş": "Ș", "ţ": "ț", "Ţ": "Ț"}
    known_abbreviations: ClassVar[str] = "Dl Dr Prof dl dr etc nr pag prof str"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs="(?:[ei]?oa|e[ao]|i[aeou]|u[aă]|V)(?:i|u(?!C))?",
        respellings=(
            (r"(?<=VC{1,3})(?<!C[lr])i\b", ""),  # The whispered i: lupi.
            (r"(?<=V)[iu](?=V)", "j"),
            (r"(?<=Ci)(?=[ae]\b)", "h"),  # famili-e
        ),
    )


class Spanish(NamedLanguage):
    """Spanish."""

    name: ClassVar[str] = "es"
    aliases: ClassVar[tuple[str, ...]] = ("spanish",)
    display_name: ClassVar[str | None] = "Spanish"
    commonest_words: ClassVar[str] = "de la que el en y a los no por"
    extra_lemmas: ClassVar[str] = "del=de+el al=a+el"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("mente$", ""),)
    conjunctions: ClassVar[tuple[str, ...]] = ("y", "e", "o", "u")
    known_abbreviations: ClassVar[str] = "Dr Dra Sr Sra Sres Srta Ud Uds Vd Vds etc núm pág"
    syllable_rules: ClassVar[Syllables] = Syllables(
        diphthongs="[iuü]{0,2}[aeoáéó][iuy]?|[iuü][iuíúy]", respellings=(("y(?=V)", "j"),)
    )
