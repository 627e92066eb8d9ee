"""English."""

from typing import ClassVar

from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.syllables import Syllables

_SUFFIX = "ly|ful|less|ness|ment|m[ae]n|some|(?<!s)ty\\b"
# Last parts of compounds, before which a final e stays silent: homework, baseball.
_HEAD = (
    "back|ball|b[eu]rg|board|book|boat|cast|field|ford|head|hold|house|land|line|maker|over|"
    "side|stone|style|th?ing|time|town|ville|ward|way|well|wood|work"
)
# First parts of compounds, which end in a silent e whatever follows.
_MODIFIER = (
    "eye|face|fire|fore(?!st|ig)|game|guide|home|horse|house|lake|life|safe|share|side|some|"
    "space|stone|take|there|time|where|white|wide"
)

_SYLLABLES = Syllables(
    diphthongs="V+",
    respellings=(
        (r"\bmc", "mac"),
        (r"qu|(?<=V|n)gu(?=V)|\bgu(?=a)", "k"),
        (rf"(?<=\b(?:{_MODIFIER}))(?<=e)(?=C\w*V)|(?<=V\w*Ce)(?=(?:{_HEAD})s?\b)", "-"),
        (r"(?<=\b|V)y(?=V)", "j"),
        (r"(?<=ic)al(?=ly)", ""),
        # Neighbouring vowels in two syllables: piano, video, actual, being, easier, reappear.
        (r"(?<![cgtsx]|ll|sh|V[ln](?=io))i(?=[aou])|(?<=[ct])i(?=at(?!iv)|o\b)", "ih"),
        (r"(?<=V)(?=ing|isms?\b|ity|ities)|(?<=V\w*V)(?=ists?\b)|(?<=Cy)(?=[aou])", "h"),
        (r"(?<=u)(?=[ao]|e[lnt])|(?<=cre)(?=at[^u])|(?<=V\w*Ce)(?=(?:as?|u[ms])\b)", "h"),
        (r"(?<=[^gcp]e)(?=o)|(?<=\bge)(?=o[^r])", "h"),
        (r"(?<=V\w*C)i(?=e(?:rs?|st)\b)|(?<![ct])i(?=en[tc]|et[yi]|ell)|(?<=sc)i(?=en)", "ih"),
        (r"(?<=\b(?:p?re))(?=a[cfpsw][tfps]|ali|e[lmnx]\w*V|in[cdfstv]\w*V|un)", "h"),
        # An ending that is spoken: table, acre, wanted, horses, didn't, prism, settler.
        (rf"(?<=[bcdfgkpstxz]l|[bcgt]r)e(?=[sd]?\b|{_SUFFIX})|(?<=[td])e(?=d\b)", "a"),
        (r"(?<=[sxzcg]|[cs]h)e(?='?s\b)", "a"),
        (r"(?<=Vs|th)(?=ms?\b)|(?<=C)(?=n't\b)|(?<=[sxz]|[cs]h)(?='s\b)", "a"),
        (r"(?<=bb|dd|gg|tt|zz|mb|mp|ng)(?=l(?:ers?|ing)\b)", "a"),
        # A silent e: make, loved, lately.
        (rf"(?<=VC{{1,4}})(?<![bcdfgptv]r)e(?=(?:d|'?s|(?:s?(?:{_SUFFIX}))+s?)?\b)", ""),
    ),
)


class English(NamedLanguage):
    """English. Contractions and possessives (don't, John's) are one word."""

    name: ClassVar[str] = "en"
    aliases: ClassVar[tuple[str, ...]] = ("english",)
    display_name: ClassVar[str | None] = "English"
    commonest_words: ClassVar[str] = "the to and of a in that it for with"
    capitalized_words: ClassVar[str] = """
        i i'm i'll i've i'd mr mrs ms dr madame monsieur mademoiselle
        monday tuesday wednesday thursday friday saturday sunday sundays january february april june
        july september october november december christmas easter
        english englishman british irish scottish scotch welsh french frenchman german dutch italian
        spanish greek latin roman russian european american african asian indian chinese japanese
        christian christians catholic protestant jewish muslim
    """
    extra_lemmas: ClassVar[str] = "her=she won't=will shan't=shall ain't=be"
    clitics: ClassVar[str | None] = "(?:n't|'(?:s|d|m|ll|re|ve))$"
    derivations: ClassVar[tuple[tuple[str, str], ...]] = (("^un|(?:ly|ness)$", ""),)
    conjunctions: ClassVar[tuple[str, ...]] = ("and", "or")
    known_abbreviations: ClassVar[str] = """
        Capt Co Col Corp Dr Esq Gov Hon Inc Jr Lieut Lt Ltd Messrs Mlle Mme Mr Mrs Ms Mt Ph.D Prof
        Rev Sgt Sr St DR MR MRS approx cf etc pp viz vol vs
    """
    syllable_rules: ClassVar[Syllables] = _SYLLABLES
