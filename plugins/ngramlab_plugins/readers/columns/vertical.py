"""Vertical text, as TreeTagger writes it and the Corpus Workbench and Sketch Engine read it."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import ClassVar, Self

from pydantic import Field, field_validator

import ngramlab
from ngramlab import Rows, invalid
from ngramlab.lazy import Bools, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.columns.annotated import (
    AnnotatedReader,
    Boundaries,
    forms_in,
)
from ngramlab_plugins.readers.columns.vertical_columns import (
    DECLARATION,
    LEMPOS_ENDING,
    USUAL_COLUMNS,
    Column,
    FileColumns,
    declared_names,
    find_columns,
    header_names,
)
from ngramlab_plugins.readers.documents.lemmas import TokenTypes
from ngramlab_plugins.readers.documents.matching import among, indices_containing

_TAG = r"^<[/?!]?[\pL_-].*>$"
_AFTER_A_TOKEN = re.compile(rb"\n[0-9A-Za-z\xc3-\xee][^\n]*\n")
_ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
_ID = r"""\s(?:xml:)?id\s*=\s*(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<bare>[^\s>]*))"""
# The ampersand comes last, so that `&amp;lt;` is unescaped only once.
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
# A form, a tag in capitals such as `NN` or `$.`, and perhaps more columns.
_TAGGED_TOKEN = re.compile(r"\S+\t(?:[A-Z][A-Z0-9$:_.-]*[a-z:]{0,5}|[^\w\s]+)(?:\t\S+)*\s*")
#: A file's columns and its document element are found from this many of its first rows.
_SAMPLED_ROWS = 2000


class Vertical(AnnotatedReader):
    """Vertical text: a token per line, with tabs before its annotations.

    XML tags such as `<text>` have lines of their own.
    """

    name: ClassVar[str] = "vertical"
    aliases: ClassVar[tuple[str, ...]] = ("vrt", "treetagger")
    suffixes: ClassVar[tuple[str, ...]] = (".vrt", ".vert", ".tt")

    columns: tuple[Column, ...] | None = Field(
        default=None,
        description="What the columns hold, from the left; further ones are ignored. Default: "
        "what each file declares, or else form, pos, lemma, as far as it has columns.",
    )
    document: str | None = Field(
        default=None,
        pattern=r"^[A-Za-z_][A-Za-z0-9_.:-]*$",
        description="The element that makes a document. Default: text, or else doc; without "
        "either, each file is a document.",
    )
    unescape: bool | None = Field(
        default=None,
        description="Whether &amp; &lt; &gt; &quot; and &apos; stand for their characters. "
        "Default: in .vrt files.",
    )

    @field_validator("columns")
    @classmethod
    def _one_of_each(cls, columns: tuple[Column, ...] | None) -> tuple[Column, ...] | None:
        if columns is None or ("form" in columns and max(map(columns.count, USUAL_COLUMNS)) == 1):
            return columns
        raise invalid("the columns need one form, and at most one pos and one lemma")

    @classmethod
    def recognises(cls, head: str) -> bool:
        if re.match(DECLARATION, head.partition("\n")[0].strip()):
            return True
        if "\t" not in head:
            return False
        lines = [line for line in head.split("\n") if line.strip()]
        tokens = [line for line in lines if "\t" in line or not line.lstrip().startswith("<")]
        # A line that starts with a number may be CoNLL-U, or a numbered sentence.
        tagged = [line for line in tokens if _TAGGED_TOKEN.fullmatch(line) and line[0] > "9"]
        tags = [line.split("\t")[1] for line in tagged]
        with_tabs = sum("\t" in line for line in tokens)
        return (
            len(tagged) >= max(3, len(tokens) / 2)
            and with_tabs > 0.9 * len(tokens)
            and sum(tag.isupper() for tag in tags) > len(tags) / 2
        )

    def describe_format(self) -> str:
        if self.document:
            return f"vertical text, with each <{self.document}> element as a document"
        return "vertical text, with each <text> or <doc> element, or else file, as a document"

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        """Check the settings against the first file with tokens, so that an error comes early."""
        for head in filter(None, map(self.head, sources)):
            is_tag, tags = _tags(head)
            if is_tag.all():
                continue
            self._columns(head)
            if self.document and self.document.lower() not in (elements := _elements(tags)):
                raise ngramlab.InputError(
                    f"the file does not begin with a <{self.document}> element",
                    file=head.block.source,
                    fix=ngramlab.Advice(
                        "name one that it has: {}. For example, {}.",
                        ", ".join(elements) or "none",
                        self.changed(document=next(iter(elements), None)),
                    ),
                )
            break
        return super().settle(sources)

    def _columns(self, head: Rows) -> FileColumns:
        head = head[:_SAMPLED_ROWS]
        is_tag, tags = _tags(head)
        if header := header_names(head[:1].rest(0)[0].as_py()):
            is_tag[0] = True
        if is_tag.all():
            return FileColumns(self.columns or USUAL_COLUMNS)
        return find_columns(
            head[~is_tag], next(iter(declared_names(tags)), header), self.columns, self.advice
        )

    def _document_element(self, head: Rows | None) -> str:
        """Return a pattern for the name of the element that makes a document in this file."""
        if self.document:
            return re.escape(self.document)
        elements = _elements(_tags(head[:_SAMPLED_ROWS])[1]) if head else []
        return next((name for name in ("text", "doc") if name in elements), "(?:text|doc)")

    def boundary(self, source: ngramlab.Source) -> re.Pattern[bytes]:
        if not self.needed_fields:
            return _AFTER_A_TOKEN
        element = self._document_element(self._sample(ngramlab.Piece(source))[0])
        return re.compile(rb"(?i)\n(?=<%s(?: [^\t\n]*)?>\r?\n)" % element.encode())

    def _sample(self, piece: ngramlab.Piece) -> tuple[Rows | None, Iterator[Rows]]:
        """Return the first rows of a piece's file, and all the rows of the piece.

        A whole file is opened only once, as going back is slow in a compressed archive.
        """
        is_whole = piece == ngramlab.Piece(piece.source)
        blocks = filter(len, self.rows(ngramlab.Piece(piece.source), None if is_whole else 1 << 18))
        first: list[Rows] = []
        while sum(map(len, first)) < _SAMPLED_ROWS and (rows := next(blocks, None)):
            first.append(rows)
        head = first[0] if first else None
        if len(first) > 1:
            data = b"".join(rows.block.data for rows in first)
            head = Rows.of(replace(first[0].block, data=data))
        return head, chain(first, blocks) if is_whole else filter(len, self.rows(piece))

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Tokens]:
        head, blocks = self._sample(piece)
        if head is None:
            return
        columns, element = self._columns(head), self._document_element(head)
        roles = columns.roles
        escaped = piece.source.name.endswith(".vrt") if self.unescape is None else self.unescape
        needed = [place for place, role in enumerate(roles) if role != "other"]
        documents = self.tracker(piece, rf" *(?i:</?{element})(?=[ />])[^\t\n]*>(?=[ \t\r]*\n)")
        at_top = piece.start == 0
        for rows in blocks:
            if at_top and header_names(rows[:1].rest(0)[0].as_py()):
                rows = rows[1:]
            at_top = False
            is_tag, tags = _tags(rows)
            _refuse_new_columns(rows[is_tag], tags, columns)
            tokens = rows[~is_tag]
            # An empty last column is not counted, but a line without any tab has been damaged.
            odd = (tokens.widths > len(roles)) | (tokens.widths < min(2, len(roles)))
            fix = "mend the line, or give parts with different columns a file each."
            tokens[odd].require(len(roles), ", ".join(roles), fix)
            indices, distinct = tokens.distinct(min(needed), max(needed))
            is_boundary = _are_boundaries(tags, element)
            lines, tags = rows[is_tag][is_boundary], tags.filter(is_boundary)
            metadata = [*map(_attributes, tags.to_pylist())] if self.needed_fields else []
            chosen = [self.keeps(own, row, lines.error) for row, own in enumerate(metadata)]
            boundaries = Boundaries(
                np.searchsorted(tokens.lines, lines.lines),
                ~np.asarray(pc.starts_with(tags, "</")),
                self.ids_in(tags),
                metadata,
                chosen if self.where else None,
            )
            yield documents.batch(indices, self._types(distinct, columns, escaped), boundaries)
        if self.needed_fields or piece.stop is None:
            yield from documents.close()

    def _types(self, distinct: Rows, columns: FileColumns, escaped: bool) -> TokenTypes:
        roles = columns.roles
        forms, lemmas = forms_in(distinct, roles.index("form")), None
        tags = cardinal = None
        if "pos" in roles:
            own = distinct.strings(roles.index("pos"))
            tags, cardinal = self.universal_tags(own), among(own, self.cardinal_tags)
        if "lemma" in roles:
            lemmas = distinct.strings(place := roles.index("lemma"))
            if columns.lempos:
                lemmas = pc.replace_substring_regex(lemmas, LEMPOS_ENDING, r"\1")
            if columns.names and columns.names[place].endswith("/"):
                lemmas = pc.utf8_trim(lemmas, "|")  # In a column of sets, `|` is the empty one.
            lemmas = _unescaped(lemmas) if escaped else lemmas
        return TokenTypes(_unescaped(forms) if escaped else forms, lemmas, tags, cardinal)

    def ids_in(self, lines: pa.Array) -> pa.Array:
        spellings = [as_strings(part) for part in pc.extract_regex(lines, _ID).flatten()]
        return _unescaped(pc.binary_join_element_wise(*spellings, as_strings([""])[0]))

    def metadata_in(self, rows: Rows) -> Iterator[dict[str, str]]:
        tags = _tags(rows)[1]
        is_boundary = _are_boundaries(tags, self._document_element(rows))
        return map(_attributes, tags.filter(is_boundary).to_pylist())


def _tags(rows: Rows) -> tuple[Bools, pa.Array]:
    """Return which rows are tags, and those tags. A line with a tab is a token."""
    initials = rows.initials()
    is_tag = (rows.widths == 1) & ((initials == ord("<")) | (initials == ord(" ")))
    texts = rows[is_tag].strings(0)
    well_formed = np.asarray(pc.match_substring_regex(texts, _TAG))
    is_tag[np.flatnonzero(is_tag)] = well_formed
    return is_tag, texts.filter(well_formed)


def _elements(tags: pa.Array) -> list[str]:
    found = (re.match(r"<([\w.:-]+)", tag.lower()) for tag in pc.unique(tags).to_pylist())
    return sorted({element[1] for element in found if element})


def _are_boundaries(tags: pa.Array, element: str) -> Bools:
    return np.asarray(pc.match_substring_regex(tags, rf"(?i)^</?{element}[ />]"))


def _attributes(tag: str) -> dict[str, str]:
    return {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def _refuse_new_columns(lines: Rows, tags: pa.Array, columns: FileColumns) -> None:
    """Refuse a second declaration that differs, as files that were joined may have."""
    if (declared := declared_names(tags)) and set(declared) != {columns.names}:
        lines[np.asarray(pc.match_substring_regex(tags, DECLARATION))].check(
            np.array([names == columns.names for names in declared]),
            "this line declares other columns than the file began with",
            "cut the file in two before this line.",
        )


def _unescaped(texts: pa.Array) -> pa.Array:
    if not len(places := indices_containing(texts, "&")):
        return texts
    changed = texts.take(places)
    for entity, character in _ENTITIES.items():
        changed = pc.replace_substring(changed, entity, character)
    order = np.arange(len(texts))
    order[places] = len(texts) + np.arange(len(places))
    return pa.concat_arrays([texts, changed]).take(order)
