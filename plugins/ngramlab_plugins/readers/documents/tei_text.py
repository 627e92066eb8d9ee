"""The running text of TEI documents. XSLT keeps the walk over their elements out of Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

from ngramlab_plugins.readers.documents.where import Blame

#: Elements that begin and end between words. All others may stand inside a word.
_BLOCKS = """
    ab addrLine address argument back bibl body byline caption castGroup castItem castList cb cell
    cit closer dateline def desc div div1 div2 div3 div4 div5 div6 div7 docAuthor docDate docEdition
    docImprint docTitle eg entry epigraph figDesc figure floatingText front fw head item l label lb
    lg line list listBibl note opener p post posting postscript roleDesc row s salute sense signed
    sp space speaker stage table titlePage titlePart trailer u
"""
_READINGS = {"edited": ("corr", "reg", "expan"), "original": ("sic", "orig", "abbr", "am")}
# Unicode reserves these for a program's own use.
_JOIN, _INCLUSION, _END = "\ufdd0", "\ufdd1", "\ufdd2"
#: All three begin with this byte, which most texts lack. One byte is much faster to find.
_LEAD = _END.encode()[:1]
_WANTED = "ngramlab-wanted"
_HYPHENATION = re.compile(rf"{_JOIN}[\s{_JOIN}]*")
_SHEET = """
<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" {namespace}
              xmlns:xi="http://www.w3.org/2001/XInclude">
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
      <x:otherwise><x:apply-templates/><x:text> </x:text></x:otherwise>
    </x:choose>
  </x:template>
  <x:template match="{blocks}"><x:text> </x:text><x:apply-templates/><x:text> </x:text></x:template>
  <x:template match="t:lb[@break='no']|t:pb[@break='no']|t:cb[@break='no']">{join}</x:template>
  <x:template match="t:choice" priority="1">
    <x:apply-templates select="(({readings})|*[1][not(../{any_reading})])[1]"/>
  </x:template>
  <x:template match="t:app" priority="1">
    <x:apply-templates select="(t:lem|*/t:lem|(t:rdg|*/t:rdg)[not(ancestor::t:app[1]//t:lem)])[1]"/>
  </x:template>
  <x:template match="xi:include">{inclusion}</x:template>
  <x:template match="{skipped}" priority="2"/>
</x:stylesheet>
"""


class Flattener:
    """Turns documents of one namespace into text."""

    def __init__(
        self, namespace: str, skip: tuple[str, ...], separate: tuple[str, ...], choice: str
    ) -> None:
        def any_of(names: Any, axis: str = "") -> str:
            return "|".join(f"{axis}t:{name}" for name in names)

        sheet = _SHEET.format(
            namespace="{namespace}",
            blocks=any_of({*_BLOCKS.split(), *separate}),
            readings=any_of(_READINGS[choice]),
            any_reading=f"*[{any_of(_READINGS[choice], 'self::')}]",
            skipped=any_of([*skip, "teiHeader", "idsHeader"]),
            join=_JOIN,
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

    def __call__(self, documents: list[Any], blame: Blame) -> list[bytes]:
        """Read whole documents of one tree in one call, as each call has a high fixed cost."""
        for document in documents:
            document.set(_WANTED, "")
        output = bytes(self._transform(documents[0].getroottree()))
        texts = list(_ended_texts(output))
        if len(texts) != len(documents):
            cause = "documents here stand inside a text, or mix namespaces"
            raise blame(documents[0].sourceline, cause, "put each into a file of its own.")
        if not any(_LEAD in text for text in texts):
            return texts
        for document, text in zip(documents, texts, strict=True):
            if _INCLUSION.encode() in text:
                fix = "join the files first, with `xmllint --xinclude`."
                raise blame(document.sourceline, "part of this text is in another file", fix)
        return [_joined(t.decode()).encode() if _JOIN.encode() in t else t for t in texts]


def _ended_texts(output: bytes) -> Iterator[bytes]:
    mark, start, found = _END.encode(), 0, 0
    while (found := output.find(_LEAD, found)) >= 0:
        found = output.index(mark, found)
        yield output[start:found]
        start = found = found + len(mark)


def _joined(text: str) -> str:
    """Join the words that lines broke. The hyphen stays before a capital, as in `Nord-Ost`."""
    parts = [part.rstrip() for part in _HYPHENATION.split(text)]
    for i, following in enumerate(parts[1:]):
        if parts[i].endswith(("¬", "\N{SOFT HYPHEN}")) or (
            parts[i].endswith(("-", "\N{HYPHEN}", "⸗")) and following[:1].islower()
        ):
            parts[i] = parts[i][:-1]
    return "".join(parts)
