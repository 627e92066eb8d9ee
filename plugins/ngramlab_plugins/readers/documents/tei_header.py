"""Reads a TEI document's metadata, by paths in its header such as `sourceDesc//date`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"
_ANY_NAMESPACE = {"": "*", "xml": _XML_NAMESPACE}


def is_header_path(name: str) -> bool:
    """Tell whether a name has the syntax of a path."""
    from lxml import etree

    try:
        header_value(etree.XML("<TEI><teiHeader/></TEI>"), name)
    except (SyntaxError, KeyError, TypeError, ValueError):
        return False
    return True


def _headers(document: Any) -> Iterator[Any]:
    return document.iterchildren("{*}teiHeader", "{*}idsHeader", "{*}standOff")  # type: ignore[no-any-return]


def header_value(document: Any, path: str) -> str | None:
    """Return the first value at a path that is not empty; of a date, its normalised form."""
    if path == "id":
        return document.get(f"{{{_XML_NAMESPACE}}}id") or header_value(document, "textSigle")
    steps, _, attribute = path.partition("/@")
    for header in _headers(document):
        for element in header.iterfind(f".//{steps}", _ANY_NAMESPACE):
            if attribute:
                value = element.get(attribute.replace("xml:", f"{{{_XML_NAMESPACE}}}"))
            else:
                value = element.get("when") or " ".join("".join(element.itertext()).split())
            if value:
                return str(value)
    return None


def header_paths(document: Any) -> Iterator[str]:
    """Yield `id`, and the names of the header's elements and attributes that have a value."""
    if header_value(document, "id"):
        yield "id"
    for header in _headers(document):
        for element in header.iter("{*}*"):
            name = element.tag.rpartition("}")[2]
            yield from (f"{name}/@{key}" for key in element.attrib if "}" not in key)
            if element.get("when") or "".join(element.itertext()).strip():
                yield name
