"""Maps the common sets of part-of-speech tags to those of Universal Dependencies (UD)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, field_validator

import ngramlab
from ngramlab import did_you_mean, invalid
from ngramlab.lazy import np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.documents.where import SelectingReader

_UD = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
#: For each set, the tags that stand for each UD tag.
_TAGS = {
    # CONJ is from version 1 of UD, and CCON is how the French part of ELTeC spells it.
    "ud": {tag: tag for tag in _UD.split()} | {"CCONJ": "CCONJ CONJ CCON"},
    "stts": {
        "ADJ": "ADJA ADJD",
        "ADP": "APPR APPRART APPO APZR PTKVZ",
        "ADV": "ADV PAV PROAV PROP PWAV",
        "AUX": "VAFIN VAIMP VAINF VAPP VMFIN VMINF VMPP",
        "CCONJ": "KON KOKOM",
        "DET": "ART PDAT PIAT PIDAT PPOSAT PRELAT PWAT",
        "INTJ": "ITJ",
        "NOUN": "NN",
        "NUM": "CARD",
        "PART": "PTKA PTKANT PTKNEG PTKZU",
        "PRON": "PDS PIS PPER PPOSS PRELS PRF PWS",
        "PROPN": "NE NNE",
        "PUNCT": "$, $. $( $LRB",
        "SCONJ": "KOUI KOUS",
        "VERB": "VVFIN VVIMP VVINF VVIZU VVPP",
        "X": "FM TRUNC XY",
    },
    # With the tags that TreeTagger's English models have in place of some of Penn's.
    "penn": {
        "ADJ": "JJ JJR JJS AFX",
        "ADP": "IN RP",
        "ADV": "RB RBR RBS WRB",
        "AUX": "MD",
        "CCONJ": "CC",
        "DET": "DT PDT WDT",
        "INTJ": "UH",
        "NOUN": "NN NNS",
        "NUM": "CD",
        "PART": "POS TO",
        "PRON": "EX PRP PRP$ PP PP$ PPZ WP WP$",
        "PROPN": "NNP NNPS NP NPS",
        "PUNCT": ". , : ( ) `` '' \" -LRB- -RRB- HYPH NFP SENT",
        "SCONJ": "IN/that",
        "SYM": "SYM $ #",
        "VERB": "VB VBD VBG VBN VBP VBZ VH VHD VHG VHN VHP VHZ VV VVD VVG VVN VVP VVZ "
        "VD VDD VDG VDN VDP VDZ",
        "X": "FW LS ADD GW XX",
    },
    "claws5": {
        "ADJ": "AJ0 AJC AJS ORD",
        "ADP": "PRF PRP AVP",
        "ADV": "AV0 AVQ",
        "AUX": "VBB VBD VBG VBI VBN VBZ VDB VDD VDG VDI VDN VDZ VHB VHD VHG VHI VHN VHZ VM0",
        "CCONJ": "CJC",
        "DET": "AT0 DT0 DTQ",
        "INTJ": "ITJ",
        "NOUN": "NN0 NN1 NN2",
        "NUM": "CRD",
        "PART": "POS TO0 XX0",
        "PRON": "DPS EX0 PNI PNP PNQ PNX",
        "PROPN": "NP0",
        "PUNCT": "PUL PUN PUQ PUR SENT",
        "SCONJ": "CJS CJT",
        "SYM": "ZZ0",
        "VERB": "VVB VVD VVG VVI VVN VVZ",
        "X": "UNC",
    },
    "treetagger-fr": {
        "ADJ": "ADJ",
        "ADP": "PRP",
        "ADV": "ADV",
        "CCONJ": "KON",
        "DET": "DET",
        "INTJ": "INT",
        "NOUN": "NOM",
        "NUM": "NUM",
        "PRON": "PRO",
        "PROPN": "NAM",
        "PUNCT": "PUN SENT",
        "SYM": "SYM",
        "VERB": "VER",
        "X": "ABR",
    },
}
TAGSETS = {
    name: {tag: universal for universal, tags in groups.items() for tag in tags.split()}
    for name, groups in _TAGS.items()
}
#: What may follow a tag: a second guess (`NN1-VVB`), a subclass (`VER:pres`) or the tag of a
#: contraction's second word (`ADP+DET`).
_SUFFIX_MARKS = {"claws5": "-", "treetagger-fr": ":", "ud": "+", "penn": "|"}
#: A set is taken to be the corpus's if it has the tags of this share of the first tokens.
_COVERAGE = 0.95
_FILES_SAMPLED = 3

TagsetName = Literal["ud", "stts", "penn", "claws5", "treetagger-fr", "none"]


def universal_tag(tag: str, tagset: str | Mapping[str, str]) -> str | None:
    """Return the UD tag for a tag of a named set, or by a mapping whose keys may hold `*`.

    >>> universal_tag("VER:pres", "treetagger-fr"), universal_tag("nns", {"nn*": "NOUN"})
    ('VERB', 'NOUN')
    """
    if not isinstance(tagset, str):
        matching = (tagset[pattern] for pattern in tagset if fnmatchcase(tag, pattern))
        return tagset.get(tag) or next(matching, None)
    known = TAGSETS[tagset]
    return known.get(tag) or known.get(tag.partition(_SUFFIX_MARKS.get(tagset, " "))[0])


def as_universal(tags: pa.Array, tagset: str | Mapping[str, str]) -> pa.Array:
    """Apply ``universal_tag`` to an array."""
    coded = pc.dictionary_encode(tags)
    mapped = [universal_tag(tag, tagset) for tag in coded.dictionary.to_pylist()]
    return as_strings(mapped).take(coded.indices)


def recognised_tagset(tags: Counter[str]) -> str:
    """Name the set that these tags are from, or `none` if there is none or they would fit two.

    >>> [recognised_tagset(Counter(tags.split())) for tags in ("ART NN", "AT NN", "PRP")]
    ['stts', 'none', 'none']
    """
    readings = {name: {tag: universal_tag(tag, name) for tag in tags} for name in TAGSETS}
    known = {name: sum(tags[t] for t in tags if readings[name][t]) for name in TAGSETS}
    best = max(known, key=known.__getitem__)
    is_clear = all(readings[name] == readings[best] for name in known if known[name] == known[best])
    return best if tags and is_clear and known[best] >= _COVERAGE * tags.total() else "none"


def _has_text(batch: Any) -> bool:
    is_text = isinstance(batch, ngramlab.Texts)
    return bool(batch.lemmas or (bytes(batch.data).strip() if is_text else len(batch.forms)))


class TaggedReader(SelectingReader):
    """The base of readers whose words may have parts of speech. It gives them `tagset`."""

    tagset: TagsetName | dict[str, str] | None = Field(
        default=None,
        description="The corpus's set of part-of-speech tags, or a mapping from its tags to those "
        "of Universal Dependencies, as in `{nn*: NOUN, vb*: VERB}`. Default: recognised from the "
        "first tokens. If that fails, the tags are not used.",
    )
    #: Set on the copy that samples the files to recognise their tag set.
    _keeps_own_tags: bool = PrivateAttr(default=False)

    @field_validator("tagset", mode="before")
    @classmethod
    def _check_tagset(cls, tagset: Any) -> Any:
        if isinstance(tagset, str) and tagset not in (names := [*TAGSETS, "none"]):
            raise invalid(f"there is no tag set `{tagset}`", did_you_mean(tagset, names))
        for tag in tagset.values() if isinstance(tagset, Mapping) else ():
            if tag not in _UD.split():
                fix = f"choose from {_UD.replace(' ', ', ')}."
                raise invalid(f"`{tag}` is not a tag of Universal Dependencies", fix)
        return tagset

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        reader = super().settle(sources)
        if self.tagset is not None:
            return reader
        sampling = reader.without_conditions(self.conditions)
        sampling._keeps_own_tags = True
        samples = [*filter(None, map(sampling._first_tags, sources[:_FILES_SAMPLED]))]
        if not samples:
            return reader
        return reader.model_copy(update={"tagset": recognised_tagset(sum(samples, Counter()))})

    def _first_tags(self, source: ngramlab.Source) -> Counter[str]:
        """Count the tags, as the file has them, in its first batch with text."""
        tags: Counter[str] = Counter()
        batch: Any = next(filter(_has_text, self.read(ngramlab.Piece(source))), None)
        if batch and (rows := batch.lemmas) and rows.tags is not None:
            coded = rows.tags.fill_null("").dictionary_encode()
            counts = np.bincount(coded.indices, rows.repeats).astype(np.int64)
            tags.update(dict(zip(coded.dictionary.to_pylist(), counts.tolist(), strict=True)))
            del tags[""], tags["_"]
        return Counter({tag: count for tag, count in tags.items() if count})

    @property
    def has_tags(self) -> bool:
        return self.tagset not in (None, "none")

    def universal_tags(self, tags: pa.Array) -> pa.Array | None:
        """Map the corpus's tags to UD's. One that is not in the set becomes null."""
        if self._keeps_own_tags:
            return tags
        if self.tagset is None or self.tagset == "none":
            return None
        return as_universal(tags, self.tagset)
