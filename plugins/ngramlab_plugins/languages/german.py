"""German, tokenised as in the German Reference Corpus."""

from __future__ import annotations

from typing import ClassVar

from ngramlab.lazy import Bools, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.languages import patterns
from ngramlab_plugins.languages.form_arrays import applied
from ngramlab_plugins.languages.lemmatizer import Lemmatizer
from ngramlab_plugins.languages.named import NamedLanguage
from ngramlab_plugins.languages.rules import Rules
from ngramlab_plugins.languages.syllables import Syllables

# Left out are those that are also words and often end a sentence: Art, Tag, Mai, Jan, so, sog, Kap.
_ABBREVIATIONS = """
    Abb Abf Abg Abk Abs Abschn Abt Adr Allg Anh Ank Anl Anm Apr Aufl Aug Ausg Az Bd Bde Bearb Beibl
    Betr Bez Bhf Bl Bsp Bspw Buchst Bzgl Bzw Ca Chr Cie Co Corp Dez Dgl Dipl Dipl.-Ing Diss Doz Dr
    Dres Drs Dtl Dtzd Ebd Erg Erl Etc Evtl Ew Exz Fa Fam Feb Febr Fig Fr Frhr Frl Geb Gebr Ges Ggf
    Hbf Hg Hl Hr Hrn Hrsg Inc Ing Inh Inkl Jg Jh Jhd Jhdt Jr Jt Kfm Kgl Kl Kr Ltd Mill Min Mio Mlle
    Mme Mr Mrd Mrs Ms MwSt Nachf Nov Nr Nrn Okt Pf Pfd Pfg Pkt Pl Prof Rdnr Red Reg Rn Sek Sep Sept
    Sp Sr St Std Str Tab Tel Tsd Univ Urt Verf Verl Vgl Vol Vors Wwe Ziff Zit Zt
    abds abgk abzgl allg amerik amtl anschl ausschl bayer bearb beil bes betr bez bspw bzgl bzw ca
    cf dergl desgl dgl dt dtsch ebd ehem eigtl einschl engl entspr erg etc ev evang evtl exkl ff
    franz frz geb gegr gem gest gez ggf ggfs ggü griech habil hl hrsg inkl insb insbes insg ital
    jmd jr jun jur kath kgl kaiserl königl lat lfd lt max med mind mtl nachm nat nördl od österr
    östl phil pol pp preuß rd rer resp russ sen sogen spez stellv südl tägl theol urspr usf usw
    verh verw vgl vorm vs westl wiss zit zzgl zzt
"""

#: Endings that make nouns freely, so that no dictionary can list them all.
_NOUN_ENDING = (
    r"...(?:(?:ung|heit|keit|schaft|tion|ität|erin)(?:en)?|innen|ismus|ni(?:s|ß|sse[ns]?)|th?ums?)$"
)

_SYLLABLES = Syllables(
    diphthongs="a[aiuy]|e[eiuy]|ie|o[oiuy]|äu",
    respellings=(
        ("qu", "kw"),
        (r"(?<=\b|[iuäöü])y(?=V)", "j"),
        # English and French loans: Team, Keyboard, Software, Niveau.
        (r"(?<=\bt|str|dr)ea(?=m)|(?<=b|\br|l)oa(?=r?d)|(?<=\bc)oa|(?<!\b[bg]|l|s)eau", "o"),
        (r"(?<=(?:soft|hard)war|(?:on|off|hot)lin|\bbas(?=eb)|\bliv|\bhom|hous)e(?![nr])", ""),
        # An unstressed i before a vowel is a glide: Nation, sozial, Million.
        (r"(?<=V\w*(?:[tsnzg]|ll))i(?=o[ns]|a[lnt]|ö|ell)|(?<=V\w*C)i(?=on|al)", "j"),
        # Letters that look like one vowel and are two: Museum, Zoologe, Egoist, geimpft, Klient.
        (r"(?<=mus|lyz|trol)e(?=um)|(?<=\bz)o(?=o[lnp])|(?<=\bk)o(?=o[prk])", r"\g<0>h"),
        (r"(?<=V\w*)(?:(?<![bdlmr])e(?=is(?:ch|m|tin))|o(?=is[cmt]|id)|a(?=is[cm]))", r"\g<0>h"),
        (r"(?<=\b(?:un)?[bg]e)(?=e[hinr]|imp|in[fh]|irr|u[mnr])|(?<=\bre)(?=in[fv]V)", "h"),
        (r"(?<=\bkl|\bor|\bhyg)i(?=en)", "ih"),
        # A consonant that makes a syllable: Dirndl.
        (r"(?<=[bdfgkpstz])(?=l\b)", "e"),
    ),
)


class German(NamedLanguage):
    """German, cut by the rules of the KorAP tokeniser, which the German Reference Corpus uses."""

    name: ClassVar[str] = "de"
    aliases: ClassVar[tuple[str, ...]] = ("german",)
    display_name: ClassVar[str | None] = "German"
    commonest_words: ClassVar[str] = "der die und in das nicht zu den von mit"
    joins_compounds: ClassVar[bool] = True
    capitalizes_nouns: ClassVar[bool] = True
    # As in Kuß, Thür and Seyn.
    old_spellings: ClassVar[tuple[tuple[str, str], ...]] = (("ß", "ss"), ("th", "t"), ("ey", "ei"))
    extra_lemmas: ClassVar[str] = """
        im=in+der ins=in+der am=an+der ans=an+der zum=zu+der zur=zu+der vom=von+der beim=bei+der
        aufs=auf+der fürs=für+der ums=um+der durchs=durch+der
    """
    # The auxiliaries with a capital mostly begin a question, and are seldom the nouns.
    mended_lemmas: ClassVar[str] = """
        Hat=haben Hast=haben Habe=haben Will=wollen Wollen=wollen Soll=sollen Muß=müssen
        Muss=müssen stand=stehen brach=brechen aussah=aussehen aussahen=aussehen daß=dass
        thun=tun thue=tun thust=tun thut=tun that=tun thaten=tun gethan=tun
    """
    conjunctions: ClassVar[tuple[str, ...]] = (
        "und", "oder", "sowie", "bzw.", "beziehungsweise", "bis", "als", "aber", "u.", "od.",
        "resp.", "vnd",
    )  # fmt: skip
    # As a token of its own, ’ differs from ' in the counts that were made with KorAP.
    variants: ClassVar[dict[str, str]] = {}
    known_abbreviations: ClassVar[str] = _ABBREVIATIONS
    syllable_rules: ClassVar[Syllables] = _SYLLABLES

    def describe(self) -> str:
        rules = "rules that follow" if self.as_typed else "rules adapted from"
        return f"by {rules} those of the KorAP tokeniser for German{self.treatment()}"

    def is_name(self, forms: pa.Array) -> Bools:
        """Take a word for a name unless it can be read as a common noun, as all have capitals."""
        analysed = Lemmatizer(self).analysed
        last = pc.replace_substring_regex(forms, "^.*-", "")
        is_noun = np.array(pc.match_substring_regex(last, _NOUN_ENDING), np.bool_)
        for spelling in forms, last:
            is_noun |= applied(analysed, as_strings(spelling), ~is_noun).has_any(len(forms))
        return ~is_noun

    def rules(self) -> Rules:
        hyphenated = patterns.KORAP_HYPHENATED if self.as_typed else patterns.GERMAN_HYPHENATED
        return Rules(
            (hyphenated, *patterns.KORAP),
            inner="'`*–",
            abbreviations=self.all_abbreviations(),
            abbreviated=patterns.KORAP_ABBREVIATED,
        )
