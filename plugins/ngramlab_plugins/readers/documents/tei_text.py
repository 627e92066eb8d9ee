"""The running text of a TEI element. An XSLT sheet keeps the walk over its children out of Python."""

from __future__ import annotations

import re
from typing import Any
from xml.sax.saxutils import quoteattr

from lxml import etree

#: Elements that begin and end between words. All others may stand inside a word.
BLOCKS = [
    "ab",
    "addrLine",
    "address",
    "argument",
    "back",
    "bibl",
    "body",
    "byline",
    "caption",
    "castGroup",
    "castItem",
    "castList",
    "cb",
    "cell",
    "cit",
    "closer",
    "dateline",
    "def",
    "desc",
    "div",
    "div1",
    "div2",
    "div3",
    "div4",
    "div5",
    "div6",
    "div7",
    "docAuthor",
    "docDate",
    "docEdition",
    "docImprint",
    "docTitle",
    "eg",
    "entry",
    "epigraph",
    "figDesc",
    "figure",
    "floatingText",
    "front",
    "fw",
    "head",
    "item",
    "l",
    "label",
    "lb",
    "lg",
    "line",
    "list",
    "listBibl",
    "note",
    "opener",
    "p",
    "post",
    "posting",
    "postscript",
    "roleDesc",
    "row",
    "s",
    "salute",
    "sense",
    "signed",
    "sp",
    "space",
    "speaker",
    "stage",
    "table",
    "titlePage",
    "titlePart",
    "trailer",
    "u",
]
_READINGS = {"edited": ("corr", "reg", "expan"), "original": ("sic", "orig", "abbr", "am")}
# Unicode reserves these two for a program's own use.
_JOIN, INCLUSION = "\ufdd0", "\ufdd1"
_HYPHENATION = re.compile(rf"{_JOIN}[\s{_JOIN}]*")
_SHEET = """
<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform" {namespace}
              xmlns:xi="http://www.w3.org/2001/XInclude">
  <x:output method="text" encoding="utf-8"/>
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
    """Turns elements of one namespace into text."""

    def __init__(
        self, namespace: str | None, skip: tuple[str, ...], separate: tuple[str, ...], choice: str
    ) -> None:
        def any_of(names: Any, axis: str = "") -> str:
            return "|".join(f"{axis}t:{name}" for name in names)

        sheet = _SHEET.format(
            namespace="{namespace}",
            blocks=any_of({*BLOCKS, *separate}),
            readings=any_of(_READINGS[choice]),
            any_reading=f"*[{any_of(_READINGS[choice], 'self::')}]",
            skipped=any_of([*skip, "teiHeader", "idsHeader"]),
            join=_JOIN,
            inclusion=INCLUSION,
        )
        if namespace:
            sheet = sheet.replace("{namespace}", f"xmlns:t={quoteattr(namespace)}")
        else:
            sheet = re.sub(r"\bt:|\{namespace\}", "", sheet)
        denied = etree.XSLTAccessControl.DENY_ALL  # type: ignore[attr-defined]
        self._transform: Any = etree.XSLT(etree.XML(sheet), access_control=denied)

    def __call__(self, element: Any) -> bytes:
        text = bytes(self._transform(element))
        return _joined(text.decode()).encode() if has(text, _JOIN) else text


def has(text: bytes, mark: str) -> bool:
    """Look for a character by its first byte first, which is much the faster search."""
    return mark.encode()[:1] in text and mark.encode() in text


def _joined(text: str) -> str:
    """Join the words that lines broke. The hyphen stays before a capital, as in `Nord-Ost`."""
    parts = [part.rstrip() for part in _HYPHENATION.split(text)]
    for i, following in enumerate(parts[1:]):
        if parts[i].endswith(("¬", "\N{SOFT HYPHEN}")) or (
            parts[i].endswith(("-", "\N{HYPHEN}", "⸗")) and following[:1].islower()
        ):
            parts[i] = parts[i][:-1]
    return "".join(parts) + " "
