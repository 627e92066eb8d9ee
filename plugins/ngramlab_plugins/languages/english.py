"""English."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables

_ENDING = r"(?:'?s|ly|ful|fully|less|lessly|ness|ments?|m[ae]n|some|wood|land|ville|town|field)?\b"

_SYLLABLES = Syllables(
    diphthongs="V+",
    respellings=(
        (r"\bmc", "mac"),
        (r"qu|(?<=V|n)gu(?=V)", "k"),
        (r"(?<=\b|V)y(?=V)", "j"),
        # An ending that is spoken: table, acre, wanted, horses, didn't, prism.
        (r"(?<=[bcdfgkpstxz]l|[bcgt]r)e(?=[sd]?\b)|(?<=[td])e(?=d\b)", "a"),
        (r"(?<=[sxzcg]|[cs]h)e(?='?s\b)", "a"),
        (r"(?<=Vs|th)(?=ms?\b)|(?<=C)(?=n't\b)|(?<=[sxz]|[cs]h)(?='s\b)", "a"),
        # A silent e: make, loved, lately.
        (rf"(?<=VC{{1,4}})e(?=d\b|{_ENDING})", ""),
        # Neighbouring vowels in two syllables: piano, video, actual, being.
        (r"(?<![cgtsx]|ll|sh)i(?=[aou])|(?<=V)(?=ing)|(?<=u)(?=[ao])|(?<=e)(?=o)", r"\g<0>h"),
    ),
)


class English(NamedLanguage):
    """English. Contractions and possessives (don't, John's) are one word."""

    name: ClassVar[str] = "en"
    aliases: ClassVar[tuple[str, ...]] = ("english",)
    known_abbreviations: ClassVar[str] = """
        Capt Co Col Corp Dr Esq Gov Hon Inc Jr Lieut Lt Ltd Messrs Mlle Mme Mr Mrs Ms Mt Ph.D Prof
        Rev Sgt Sr St DR MR MRS approx cf etc pp viz vol vs
    """
    syllable_rules: ClassVar[Syllables] = _SYLLABLES
