"""TEI P5, and the I5 of the German Reference Corpus."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator

import ngramlab
from ngramlab import Encoding, invalid
from ngramlab_plugins.readers.documents.base import texts_of
from ngramlab_plugins.readers.documents.where import SelectingReader

if TYPE_CHECKING:
    from ngramlab_plugins.readers.documents.tei_text import Flattener

_DOCUMENTS = ["TEI", "TEI.2", "idsText"]
_TOUCHING_WORDS = 5
_ANY_NAMESPACE = {"": "*", "xml": "http://www.w3.org/XML/1998/namespace"}
_ElementName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]*$")]


class Tei(SelectingReader):
    """TEI P5 or I5: the body of each `TEI` or `idsText` element is a document.

    In `where`, a name is `id` or a path in the header, such as `textType`, `sourceDesc//date` or
    `timeSlot/@key`.
    """

    name: ClassVar[str] = "tei"
    aliases: ClassVar[tuple[str, ...]] = ("i5",)
    suffixes: ClassVar[tuple[str, ...]] = (".xml", ".tei")

    encoding: Encoding | None = Field(
        default=None, description="Overrules the encoding that the files declare."
    )
    skip: tuple[_ElementName, ...] = Field(
        default=("note", "fw", "del", "figDesc"), description="Elements whose text is left out."
    )
    separate: tuple[_ElementName, ...] = Field(
        default=(),
        description="More elements that always stand between words, such as `w` and `pc` in files "
        "with no spaces between them.",
    )
    choice: Literal["edited", "original"] = Field(
        default="edited",
        description="Which side of a `choice` is read: `corr`, `reg` and `expan`, or `sic`, `orig` "
        "and `abbr`.",
    )

    @field_validator("where")
    @classmethod
    def _are_paths(cls, where: dict[str, Any]) -> dict[str, Any]:
        for path in where:
            from lxml import etree

            try:
                _value(etree.XML("<TEI><teiHeader/></TEI>"), path)
            except (SyntaxError, KeyError, TypeError, ValueError):
                fix = "write it like `textType`, `sourceDesc//date` or `timeSlot/@key`."
                raise invalid(f"`{path}` is no path in a header", fix) from None
        return where

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        self.require_fields(sources, self._fields_of_documents)
        return self

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        def blame(line: int, cause: str, fix: str) -> ngramlab.InputError:
            return ngramlab.InputError(cause, file=piece.source, line=line, fix=fix)

        for documents in self._documents(piece.source):
            if self.where:
                documents = [
                    d for d in documents if self.keeps(self._metadata(d), d.sourceline, blame)
                ]
            if not documents:
                continue
            first = documents[0]
            if "w" not in self.separate and _words_run_together(first):
                cause = "the <w> elements of this text have no spaces between them"
                raise blame(first.sourceline, cause, "set `separate: [w, pc, c]`.")
            settings = (first.tag[1:].rpartition("}")[0], self.skip, self.separate, self.choice)
            yield texts_of(_flattener(threading.get_ident(), *settings)(documents, blame))

    def _documents(self, source: ngramlab.Source) -> Iterator[list[Any]]:
        from ngramlab_plugins.readers.documents.xml_stream import elements

        documents = None
        for documents in elements(source, _DOCUMENTS, self.encoding):
            yield documents
        if documents is None:
            fix = "give only the files that hold texts, with a glob such as `texts/*.xml`."
            raise ngramlab.InputError("there is no <TEI> or <idsText> here", file=source, fix=fix)

    def _metadata(self, document: Any) -> dict[str, str]:
        return {path: value for path in self.where if (value := _value(document, path))}

    def _fields_of_documents(self, source: ngramlab.Source) -> Iterator[list[str]]:
        for document in chain.from_iterable(self._documents(source)):
            names = [e.tag.rpartition("}")[2] for h in _headers(document) for e in h.iter("{*}*")]
            yield [*names, *self._metadata(document)]


@lru_cache(maxsize=256)
def _flattener(_thread: int, *settings: Any) -> Flattener:
    """Compile a sheet for each thread, since lxml would copy a shared one on every use."""
    from ngramlab_plugins.readers.documents.tei_text import Flattener

    return Flattener(*settings)


def _words_run_together(document: Any) -> bool:
    """Tell whether an early sentence has more `w` elements than one word would, but no space."""
    sentences = (word.getparent() for word in islice(document.iter("{*}w"), 0, 40, _TOUCHING_WORDS))
    for sentence in sentences:
        if len(list(islice(sentence.iterchildren("{*}w"), _TOUCHING_WORDS))) == _TOUCHING_WORDS:
            return len("".join(islice(sentence.itertext(), 40)).split()) == 1
    return False


def _headers(document: Any) -> Iterator[Any]:
    return document.iterchildren("{*}teiHeader", "{*}idsHeader", "{*}standOff")  # type: ignore[no-any-return]


def _value(document: Any, path: str) -> str | None:
    """Return the first value at a path that is not empty; of a date, its normalised form."""
    if path == "id":
        return document.get(f"{{{_ANY_NAMESPACE['xml']}}}id") or _value(document, "textSigle")
    steps, _, attribute = path.partition("/@")
    for header in _headers(document):
        for element in header.iterfind(f".//{steps}", _ANY_NAMESPACE):
            if attribute:
                value = element.get(attribute.replace("xml:", f"{{{_ANY_NAMESPACE['xml']}}}"))
            else:
                value = element.get("when") or " ".join("".join(element.itertext()).split())
            if value:
                return str(value)
    return None
