"""The reader of TEI P5, and of I5, the TEI of the German Reference Corpus."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PrivateAttr, field_validator

import ngramlab
from ngramlab import Encoding, did_you_mean, invalid, prose
from ngramlab_plugins.readers.documents.tagsets import TaggedReader
from ngramlab_plugins.readers.documents.tei_header import header_paths, header_value, is_header_path

if TYPE_CHECKING:
    from ngramlab_plugins.readers.documents.tei_file import TeiFile
    from ngramlab_plugins.readers.documents.tei_text import Marking

_TEI_ELEMENT = re.compile(r"<(?:\w+:)?(?:TEI|teiCorpus|ids(?:Corpus|Doc|Text))\b")
_XML_PROLOGUE = re.compile(r"<\?xml\s|<!DOCTYPE\s+(?!html|HTML)|<!--(?:(?!-->).)*$", re.DOTALL)
_FILES_SAMPLED = 3
_WHOLE_TEXT = "text"
_PATH_FIX = "write it like `textType`, `sourceDesc//date` or `timeSlot/@key`."
_ElementName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_.-]*$")]


class Tei(TaggedReader):
    """TEI P5 or I5: the body of each `TEI` or `idsText` element is a document.

    In `where`, a name is `id` or a path in the header, such as `textType`, `sourceDesc//date` or
    `timeSlot/@key`.
    """

    name: ClassVar[str] = "tei"
    aliases: ClassVar[tuple[str, ...]] = ("i5",)
    suffixes: ClassVar[tuple[str, ...]] = (".xml", ".tei")

    encoding: Encoding | None = Field(
        default=None, description="The files' encoding. Default: the one that each file declares."
    )
    document: tuple[_ElementName, ...] = Field(
        default=(_WHOLE_TEXT,),
        min_length=1,
        description="What makes a document: the whole `text`, or each `div` of a type, such as "
        "`chapter` or `[chapter, letter]`.",
    )
    skip: tuple[_ElementName, ...] = Field(
        default=("note", "fw", "del", "figDesc"), description="Elements whose text is left out."
    )
    separate: tuple[_ElementName, ...] = Field(
        default=(),
        description="Further elements whose start and end always separate words, such as `w` and "
        "`pc` in files that have no spaces between those.",
    )
    choice: Literal["edited", "original"] = Field(
        default="edited",
        description="Which side of a `choice` is read: `corr`, `reg` and `expan`, or `sic`, `orig` "
        "and `abbr`.",
    )

    _marking: Marking = PrivateAttr(default="text")

    @field_validator("document", mode="before")
    @classmethod
    def _allow_one_type(cls, types: Any) -> Any:
        return [types] if isinstance(types, str) else types

    @field_validator("where")
    @classmethod
    def _are_paths(cls, where: dict[str, Any]) -> dict[str, Any]:
        for name in where:
            if not is_header_path(name) and re.search(r"[][/@]", name):
                raise invalid(f"`{name}` is no path in a header", _PATH_FIX)
        return where

    @classmethod
    def recognises(cls, head: str) -> bool:
        if not (head := head.lstrip()).startswith("<"):
            return False
        # The TEI may begin further down: after a long comment, or inside an archive's own XML.
        may_hold_tei = _XML_PROLOGUE.match(head) and "<bncDoc" not in head
        return bool(may_hold_tei or _TEI_ELEMENT.search(head))

    @property
    def divisions(self) -> tuple[str, ...]:
        """The types of the divisions that are documents; none if whole texts are."""
        return () if self.document == (_WHOLE_TEXT,) else self.document

    @property
    def marking(self) -> Marking:
        """Which words are extracted with their annotations."""
        wants_tags = self.has_tags or self._keeps_own_tags
        if self._marking == "text" and not wants_tags:
            return "none"  # Marking words takes time, and running text needs it only for tags.
        return self._marking

    def describe_format(self) -> str:
        types = prose.listed(map(prose.quoted, self.document), "or")
        document = f"division of the type {types}" if self.divisions else "text"
        left_out = f", without the elements {prose.listed(self.skip)}" if self.skip else ""
        original = ", in the original spelling" if self.choice == "original" else ""
        return f"the bodies of TEI texts{left_out}{original}, with each {document} as a document"

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        if self.divisions and sources:
            self._require_divisions(sources)
        return super().settle(sources)

    def _require_divisions(self, sources: list[ngramlab.Source]) -> None:
        wanted, seen = {kind.lower() for kind in self.divisions}, set[str]()
        for source in sources:
            for document in self._open(source).documents():
                typed = document.xpath(".//*[starts-with(local-name(), 'div')]/@type")
                seen.update(kind.lower() for kind in typed)
                if wanted & seen:
                    return
        cause = f"no text has a <div> of the type {prose.listed(self.divisions, 'or')}"
        if seen:
            fix = did_you_mean(self.divisions[0], seen)
        else:
            fix = self.advice("no <div> has a type, so read whole texts with {}.", document=None)
        raise ngramlab.InputError(cause, file=sources[0], fix=fix)

    def require_fields(self, names: Sequence[str], sources: list[ngramlab.Source]) -> None:
        for name in names:
            if not is_header_path(name):
                raise ngramlab.InputError(f"`{name}` is no path in a header", fix=_PATH_FIX)
        super().require_fields(names, sources)

    def for_lemmas(self, sources: list[ngramlab.Source]) -> ngramlab.Reader:
        """Take the `w` elements as the tokens, if those of the first texts have lemmas."""
        firsts = (next(self._open(s).documents()) for s in sources[:_FILES_SAMPLED])
        if not any(document.find(".//{*}w[@lemma]") is not None for document in firsts):
            return self
        reader = TeiTokens.model_construct(**dict(self))
        reader._marking, reader._asked = "lemmas", self._asked
        return reader

    def read(self, piece: ngramlab.Piece) -> Iterator[Any]:
        return self._open(piece.source).batches()

    def metadata(self, document: Any) -> dict[str, str]:
        """Return the values that a document has for the fields of ``where``."""
        return {
            path: value for path in self.needed_fields if (value := header_value(document, path))
        }

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[list[str]]:
        """Yield the paths in each header that have a value."""
        for document in self._open(source).documents():
            yield [*self.metadata(document), *header_paths(document)]

    def _open(self, source: ngramlab.Source) -> TeiFile:
        from ngramlab_plugins.readers.documents.tei_file import TeiFile  # It imports lxml.

        return TeiFile(self, source)


class TeiTokens(Tei):
    """Annotated TEI, whose `w` and `pc` elements are the tokens, with their `lemma` and `pos`."""

    name: ClassVar[str] = "tei-tokens"
    aliases: ClassVar[tuple[str, ...]] = ()
    suffixes: ClassVar[tuple[str, ...]] = ()
    shared_suffixes: ClassVar[tuple[str, ...]] = Tei.suffixes
    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "tokens"

    _marking: Marking = PrivateAttr(default="written")

    @classmethod
    def recognises(cls, head: str) -> bool:
        return False

    def describe_format(self) -> str:
        return f"the annotated words in {super().describe_format()}"
