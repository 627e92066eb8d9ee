"""Streams elements out of an XML file, and never opens anything that the file refers to."""

from __future__ import annotations

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from typing import Any

import ngramlab
from lxml import etree
from ngramlab import progress
from ngramlab.files.blocks import MAX_RECORD_BYTES, read_text, too_long

# Elements are freed sooner, while still in the processor's cache.
_BLOCK_BYTES = 1 << 18
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_REFERENCE = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z_][\w.-]*);")
_DEFINITION = re.compile(rb"<!ENTITY\s+([\w.-]+)")


class _Nothing(etree.Resolver):
    def resolve(self, url: str, public_id: str, context: Any) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


class _Entities:
    """Puts characters for the entities of a DTD that is not loaded, by their names in HTML."""

    def __init__(self) -> None:
        self.unknown: Counter[str] = Counter()
        self._defined: set[bytes] = set()
        self._before = b""

    def replace(self, data: bytes) -> bytes:
        if b"!" in data or self._before:
            self._defined.update(_DEFINITION.findall(self._before + data))
        self._before = b"<!ENTITY " if data[-200:].rstrip().endswith(b"<!ENTITY") else b""
        return _REFERENCE.sub(self._characters, data) if b"&" in data else data

    def _characters(self, reference: re.Match[bytes]) -> bytes:
        if reference[1] in self._defined:
            return reference[0]
        name = reference[1].decode()
        if (text := html5.get(f"{name};")) is None:
            self.unknown[name] += 1
            text = "\N{REPLACEMENT CHARACTER}"
        return "".join(f"&#{ord(c)};" if c.isascii() else c for c in text).encode()


def elements(source: ngramlab.Source, names: list[str], encoding: str | None) -> Iterator[Any]:
    """Yield each element with one of these local names when it is whole, and free it afterwards."""

    def declared(head: bytes) -> str | None:
        name = found[1].decode() if (found := _DECLARED.match(head)) else "utf-8"
        try:
            # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
            return name if codecs.lookup(name) and "<".encode(name) == b"<" else None
        except (LookupError, UnicodeError):
            cause, fix = f"there is no encoding `{name}`", "give the reader the right `encoding:`."
            raise ngramlab.InputError(cause, file=source, line=1, fix=fix) from None

    parser: Any = etree.XMLPullParser(
        ("end",),
        tag=[f"{{*}}{name}" for name in names],
        encoding="utf-8",
        load_dtd=False,
        no_network=True,
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    parser.resolvers.add(_Nothing())
    entities, held, skipped, started = _Entities(), 0, 0, False
    try:
        for block in read_text(ngramlab.Piece(source), encoding or declared, _BLOCK_BYTES):
            data = block.data if started else block.data.lstrip()  # XML forbids what editors add.
            skipped += block.data.count(b"\n", 0, len(block.data) - len(data))
            started = started or bool(data)
            if (held := held + len(data)) > MAX_RECORD_BYTES:
                raise too_long("document", source, block.line())
            parser.feed(entities.replace(data))
            for _, element in parser.read_events():
                yield element
                _free(element)
                held = 0
            # lxml takes an entity that it may not load for the end of one file and reads on.
            for entry in parser.feed_error_log.filter_from_errors():
                raise etree.XMLSyntaxError(entry.message, entry.type, entry.line, entry.column)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise ngramlab.InputError(
            f"the XML is not well-formed: {str(error.msg).strip()}",
            file=source,
            line=(error.lineno or 1) + skipped,
            fix="repair it, or copy it again if it is cut short. Other files are never included.",
        ) from None
    if entities.unknown:
        listed = ", ".join(f"&{name}; ({count})" for name, count in entities.unknown.most_common(5))
        progress.note(f"{source}: {entities.unknown.total()} unknown entities became �: {listed}")


def _free(element: Any) -> None:
    element.clear(keep_tail=True)
    for node in (element, *element.iterancestors()):
        parent = node.getparent()
        # A document may hold others, and then still needs its own header and text.
        while parent is not None and parent.tag != element.tag and node.getprevious() is not None:
            del parent[0]
