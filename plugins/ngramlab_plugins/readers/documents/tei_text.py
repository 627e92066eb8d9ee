"""Extracts the running text of TEI documents. XSLT keeps the walk over elements out of Python.

The style sheet writes the text with marks for line, page and other breaks, which
``resolve_breaks`` then turns into white space or takes for the inside of a word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Literal
from xml.sax.saxutils import quoteattr

from lxml import etree

from ngramlab_plugins.readers.documents.tei_words import FORM, TAG, WORD
from ngramlab_plugins.readers.documents.where import Blame

#: Elements that begin and end between words. All others may stand inside a word.
_BLOCKS = """
    ab actor addrLine address annotationBlock argument back bibl body byline camera caption
    castGroup castItem castList cell cit closer dateline def div div0 div1 div2 div3 div4 div5 div6
    div7 docAuthor docDate docEdition docImprint docTitle eg entry epigraph epilogue figDesc figure
    floatingText form front fw head headItem headLabel imprimatur item l label lg line list listBibl
    note opener p performance post posting postscript prologue role roleDesc row s salute sense set
    signed sound sp speaker spGrp stage table tech titlePage titlePart trailer u view writing
""".split()  # noqa: SIM905
#: Elements that stand between words, and hold a description or data in place of words.
_EVENTS = """
    binaryObject formula graphic incident kinesic media notatedMusic pause space vocal
""".split()  # noqa: SIM905
#: Elements that hold an editor's or a tagger's remarks, and may stand inside a word.
_REMARKS = """
    alt altGrp certainty desc fLib fs fvLib gap idsHeader index interp interpGrp join joinGrp link
    linkGrp listTranspose metamark precision respons rt shift span spanGrp teiHeader timeline wit
    witDetail
""".split()  # noqa: SIM905
_READINGS = {
    "edited": ("corr", "reg", "expan", "ex"),
    "original": ("sic", "orig", "abbr", "am"),
}
_BREAKS = ("lb", "pb", "cb", "gb", "milestone")
DOCUMENTS = ["TEI", "TEI.2", "idsText"]
_BODY_PARTS = ("text", "group", "body")
_HEADERS = ("teiHeader", "idsHeader", "standOff")

# The marks in the style sheet's output. Unicode reserves these characters for a program's own use.
_JOIN, _PAGE, _INCLUSION, _END, _CUT, _NEXT_CUT = map(chr, range(0xFDD0, 0xFDD6))
#: The end of a division that is a document of its own.
DIVISION_END = "\ufdd9"
#: All the marks begin with this byte, which most texts lack. One byte is much faster to find.
_MARK_BYTE = _END.encode()[:1]
#: The attribute of documents that are to be read, and the element at which a long one was cut.
_WANTED, _CUT_ELEMENT = "ngramlab-wanted", "ngramlab-cut"

_HYPHENS, _OPTIONAL_HYPHENS = "-\N{HYPHEN}⸗", "¬\N{SOFT HYPHEN}"
_JOINT = re.compile(rf"{_JOIN}[\s{_JOIN}]*")
#: A page may break inside a word, but after a hyphen or a space it ends a line too.
_PAGE_AT_LINE_END = re.compile(rf"{_PAGE}(?<=[{_HYPHENS}{_OPTIONAL_HYPHENS}\s].)")
_UP_TO_LAST_WORD = re.compile(
    rf"(?s).*[^{_HYPHENS}{_OPTIONAL_HYPHENS}\s{_JOIN}{_PAGE}][ \t\r\n]+(?=[^\s{_JOIN}{_PAGE}])"
)
# XML cannot hold the vertical tab that marks a block's edge, so a carriage return stands for it.
# A `ref` that is only a number points to a note, and is no part of the word before it.
_SHEET = """
<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" {namespace}
              xmlns:xi="http://www.w3.org/2001/XInclude" xmlns:svg="http://www.w3.org/2000/svg"
              xmlns:m="http://www.w3.org/1998/Math/MathML">
  <x:output method="text" encoding="utf-8"/>
  <x:template match="/"><x:apply-templates select="*" mode="find"/></x:template>
  <x:template match="*" mode="find"><x:apply-templates select="*" mode="find"/></x:template>
  <x:template match="t:text|t:teiHeader|t:idsHeader" mode="find"/>
  <x:template match="t:TEI|t:TEI.2|t:idsText" mode="find">
    <x:apply-templates select="t:TEI" mode="find"/>
    <x:if test="@{wanted}">
      <x:apply-templates select="t:text" mode="body"/><x:text>{end}</x:text>
    </x:if>
  </x:template>
  <x:template match="*" mode="body">
    <x:choose>
      <x:when test="t:body"><x:apply-templates select="t:body"/></x:when>
      <x:when test="t:text|t:group">
        <x:apply-templates select="t:text|t:group" mode="body"/>
      </x:when>
      <x:otherwise><x:apply-templates/><x:text>&#13;</x:text></x:otherwise>
    </x:choose>
  </x:template>
  <x:template match="{blocks}|t:u/t:seg">
    <x:text>&#13;</x:text><x:apply-templates/><x:text>&#13;</x:text>
  </x:template>
  <x:template match="{events}|svg:svg|m:math"><x:text> </x:text></x:template>
  <x:template match="t:lb|t:cb|{word_breaks}"><x:text>&#10;</x:text></x:template>
  <x:template match="t:pb|t:gb">{page}</x:template>
  <x:template match="{inner_breaks}">{join}</x:template>
  <x:template match="t:choice" priority="1">
    <x:apply-templates select="(({readings})|*[1][not(../{any_reading})])[1]"/>
  </x:template>
  <x:template match="t:app" priority="1">
    <x:apply-templates select="(t:lem|*/t:lem|(t:rdg|*/t:rdg)[not(ancestor::t:app[1]//t:lem)])[1]"/>
  </x:template>
  <x:template match="t:subst"><x:apply-templates select="*"/></x:template>
  <x:template match="t:expan//t:am"/>
  <x:template match="t:ref[normalize-space()][not(translate(., '0123456789 ', ''))]">
    <x:text> </x:text><x:apply-templates/><x:text> </x:text>
  </x:template>
  <x:template match="xi:include">{inclusion}</x:template>
  {divisions}
  {words}
  <x:template match="{skipped}" priority="2"/>
</x:stylesheet>
"""
_DIVISIONS = """
  <x:template match="{chosen}" priority="1">
    <x:text>&#13;</x:text><x:apply-templates/><x:text>&#13;</x:text>
    <x:if test="not(ancestor::*[starts-with(local-name(), 'div')][{test}])">{end}</x:if>
  </x:template>
"""
_DIVISION_NAMES = ("div", *(f"div{depth}" for depth in range(8)))
# Predicates in patterns are slow, so the template itself tells the usual word from others.
_WORDS = """
  <x:template match="{chosen}" priority="1">
    <x:choose>
      <x:when test="not(*)">
        <x:value-of select="concat('{edge}{word}', @lemma, '{tag}', @pos, '|', @msd, '{form}',
                                   ., '{word}{edge}')"/>
      </x:when>
      {contractions}
      <x:otherwise>
        <x:variable name="own" select="descendant-or-self::*[@pos or @msd][1]"/>
        <x:value-of select="concat('{edge}{word}', @lemma, '{tag}', $own/@pos, '|', $own/@msd)"/>
        <x:text>{form}</x:text><x:apply-templates/><x:text>{word}{edge}</x:text>
      </x:otherwise>
    </x:choose>
  </x:template>
  <x:template match="{inner}" priority="1.5">
    <x:text>{edge}</x:text><x:apply-templates/><x:text>{edge}</x:text>
  </x:template>
"""
_CONTRACTIONS = """
      <x:when test="not(@lemma) and t:w/@lemma">
        <x:for-each select="t:w">
          <x:value-of select="concat('{word}', @lemma, '{tag}', @pos, '|', @msd, '{form}', .,
                                     self::*[not(node())]/@norm, '{word}')"/>
        </x:for-each>
      </x:when>
"""
#: Which words are marked: none; the `w` elements within running text; all tokens as they are
#: written; or all tokens, with the words of a contraction in its place.
Marking = Literal["none", "text", "written", "lemmas"]


def _division_rule(types: tuple[str, ...]) -> str:
    """Return the template that ends a document after each outermost division of these types."""
    if not types:
        return ""
    lowered = f"translate(@type, '{ascii_uppercase}', '{ascii_lowercase}')"
    test = " or ".join(f"{lowered}='{kind.lower()}'" for kind in types)
    chosen = "|".join(f"t:{name}[{test}]" for name in _DIVISION_NAMES)
    return _DIVISIONS.format(chosen=chosen, test=test, end=DIVISION_END)


def _word_rules(marking: Marking, separate: tuple[str, ...]) -> str:
    """Return the templates that mark words with their annotations."""
    if marking == "none":
        return ""
    names = ["w"] if marking == "text" else ["w", "pc"]
    marks = {"word": WORD, "tag": TAG, "form": FORM}
    return _WORDS.format(
        chosen="|".join(f"t:{name}" for name in names),
        inner="|".join(f"t:{outer}//t:{name}" for outer in names for name in names),
        edge="&#13;" if "w" in separate else "",
        contractions=_CONTRACTIONS.format(**marks) if marking == "lemmas" else "",
        **marks,
    )


class TextExtractor:
    """A compiled style sheet that turns documents of one XML namespace into marked text."""

    def __init__(
        self,
        namespace: str,
        skip: tuple[str, ...],
        separate: tuple[str, ...],
        choice: str,
        divisions: tuple[str, ...],
        marking: Marking,
    ) -> None:
        def any_of(names: Iterable[str], form: str = "t:{}") -> str:
            return "|".join(map(form.format, names))

        sheet = _SHEET.format(
            namespace="{namespace}",
            blocks=any_of({*_BLOCKS, *separate}),
            events=any_of(_EVENTS),
            word_breaks=any_of(_BREAKS, "t:{}[@break='yes']"),
            inner_breaks=any_of(_BREAKS, "t:{}[@break='no']"),
            readings=any_of(_READINGS[choice]),
            any_reading=f"*[{any_of(_READINGS[choice], 'self::t:{}')}]",
            skipped=any_of({*skip, *_REMARKS}),
            divisions=_division_rule(divisions),
            words=_word_rules(marking, separate),
            join=_JOIN,
            page=_PAGE,
            inclusion=_INCLUSION,
            end=_END,
            wanted=_WANTED,
        )
        if namespace:
            sheet = sheet.replace("{namespace}", f"xmlns:t={quoteattr(namespace)}")
        else:
            sheet = re.sub(r"\bt:|\{namespace\}", "", sheet)
        denied = etree.XSLTAccessControl.DENY_ALL  # type: ignore[attr-defined]
        self._transform: Any = etree.XSLT(etree.XML(sheet), access_control=denied)
        self._unread = {*skip, *_EVENTS, *_REMARKS, "svg", "math"}

    def read(self, documents: list[Any], blame: Blame) -> list[bytes]:
        """Return each document's text; of one that ``read_part`` has cut, the rest.

        The documents are of one tree. They are read in one call, as each has a high fixed cost.
        """
        for document in documents:
            document.set(_WANTED, "")
        texts = list(_ended_texts(bytes(self._transform(documents[0].getroottree()))))
        if len(texts) != len(documents):
            cause = "documents here stand inside a text, or mix namespaces"
            raise blame(documents[0].sourceline, cause, "put each into a file of its own.")
        for document, text in zip(documents, texts, strict=True):
            del document.attrib[_WANTED]
            if _MARK_BYTE in text and _INCLUSION.encode() in text:
                fix = "join the files first, with `xmllint --xinclude`."
                raise blame(document.sourceline, "part of this text is in another file", fix)
        return [text.rpartition(_CUT.encode())[2] if _MARK_BYTE in text else text for text in texts]

    def read_part(self, document: Any, blame: Blame) -> bytes | None:
        """Return the next part of a document that is still being parsed, and free its elements.

        A cut is put before the element that was begun last. The part is the text between the
        previous cut and this one. Return None if the document cannot be cut there.
        """
        path, spent = self._path_to_last(document)
        text = b""
        if path and _name(path[-1]) not in _BODY_PARTS and not _is_outside_body(path[-1]):
            cut = document.makeelement(_CUT_ELEMENT)
            cut.text = _NEXT_CUT
            path[-1].addprevious(cut)
            text = self.read([document], blame)[0].partition(_NEXT_CUT.encode())[0]
            cut.text = _CUT
            spent += [*path[1:-1], cut]
        for element in spent:
            parent = element.getparent()
            del parent[: parent.index(element)]
        return text if spent else None

    def _path_to_last(self, document: Any) -> tuple[list[Any], list[Any]]:
        """Follow the last children down from a document, as far as a cut may stand before them.

        If that path ends in an element that is not read, also return the path on inside it.
        """
        path = list(_last_descendants(document))
        for depth, element in enumerate(path, 1):
            name = _name(element)
            # `where` needs the headers, and front matter is read only if no body follows.
            if name in _HEADERS or (name == "front" and _name(element.getparent()) == "text"):
                return [], []
            if name in self._unread or _is_outside_body(element):
                return path[:depth], path[depth:]
            if name in ("choice", "app", "subst", "w", "pc"):
                return path[:depth], []
        return path, []


def resolve_breaks(text: bytes) -> bytes:
    """Turn the marks of breaks into white space, and join words at `break="no"`.

    A hyphen before a line feed is left for the language to judge. Nothing is joined across the
    vertical tab that stands for a block's edge.
    """
    text = text.replace(b"\r", b"\v")
    if _MARK_BYTE not in text:
        return text
    marked = _PAGE_AT_LINE_END.sub("\n", text.decode()).replace(_PAGE, "")
    parts = _JOINT.split(marked)
    for i, following in enumerate(parts[1:]):
        parts[i] = parts[i].rstrip()
        # The hyphen stays before a capital, as in `Nord-Ost`.
        hyphens = _OPTIONAL_HYPHENS + (_HYPHENS if following[:1].islower() else "")
        if parts[i].endswith(tuple(hyphens)):
            parts[i] = parts[i][:-1]
    return "".join(parts).encode()


def cut_after_word(text: bytes) -> tuple[bytes, bytes]:
    """Cut marked text at the last white space across which no word can be joined."""
    found = _UP_TO_LAST_WORD.match(text.decode())
    length = len(found[0].encode()) if found else 0
    return text[:length], text[length:]


def _ended_texts(output: bytes) -> Iterator[bytes]:
    """Cut the style sheet's output at the mark that ends each document."""
    mark, start, found = _END.encode(), 0, 0
    while (found := output.find(_MARK_BYTE, found)) >= 0:
        found = output.index(mark, found)
        yield output[start:found]
        start = found = found + len(mark)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _last_descendants(element: Any) -> Iterator[Any]:
    while (element := next(reversed(element), None)) is not None:
        yield element


def _is_outside_body(element: Any) -> bool:
    """Tell whether an element stands beside a document's text or body, as `back` does."""
    parent = element.getparent()
    if _name(element) in _BODY_PARTS:
        return False
    if _name(parent) in ("text", "group"):
        return any(_name(child) in _BODY_PARTS for child in parent)
    return _name(parent) in DOCUMENTS
