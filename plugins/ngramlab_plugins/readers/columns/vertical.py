"""Vertical text, as TreeTagger writes it and the Corpus Workbench and Sketch Engine read it."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import Field, field_validator

import ngramlab
from ngramlab import Rows, invalid
from ngramlab.lazy import Bools, np, pa, pc
from ngramlab_plugins.readers.columns.annotated import AnnotatedReader
from ngramlab_plugins.readers.columns.matching import among, holding

Column = Literal["form", "pos", "lemma", "other"]
_USUAL_COLUMNS: tuple[Column, ...] = ("form", "pos", "lemma")
_OTHER: tuple[Column, ...] = ("other",)
_HEADER = r"(?i)^(word|form|token)(\t([ux]?pos|tag|lemma))+$"
_TAG = r"^<[/?!]?[\pL_-].*>$"
_AFTER_A_TOKEN = re.compile(rb"\n[0-9A-Za-z\xc3-\xee][^\n]*\n")
_ATTRIBUTE = re.compile(r"""\s([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")
# The ampersand comes last, so that `&amp;lt;` is unescaped only once.
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
#: How many tokens it takes to doubt a column.
_EVIDENCE = 20


class Vertical(AnnotatedReader):
    """A token per line with its annotations between tabs, and tags on lines of their own."""

    name: ClassVar[str] = "vertical"
    aliases: ClassVar[tuple[str, ...]] = ("vrt", "treetagger")
    suffixes: ClassVar[tuple[str, ...]] = (".vrt", ".vert", ".tt")

    columns: tuple[Column, ...] | None = Field(
        default=None,
        description="What the columns hold, from the left; further ones are ignored. Default: "
        "form, pos, lemma, as far as the file has columns.",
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
        if columns is None or ("form" in columns and max(map(columns.count, _USUAL_COLUMNS)) == 1):
            return columns
        raise invalid("the columns need one form, and at most one pos and one lemma")

    def settle(self, sources: list[ngramlab.Source]) -> Self:
        return AnnotatedReader.settle(self._with_layout(sources), sources)

    def _with_layout(self, sources: list[ngramlab.Source]) -> Self:
        for head in filter(None, map(self.head, sources)):
            is_tag, tags = _tags(head)
            if not is_tag.all():
                found = {"columns": self._columns(head[~is_tag])}
                return self.model_copy(update=found | {"document": self._document(head, tags)})
        return self

    def _columns(self, tokens: Rows) -> tuple[Column, ...]:
        width = int(np.bincount(tokens.widths).argmax())
        if self.columns is not None:
            if len(self.columns) > width:
                tokens.require(len(self.columns), ", ".join(self.columns), "correct `columns`.")
            return (*self.columns, *_OTHER * (width - len(self.columns)))
        first, second, third = (pc.utf8_lower(tokens.strings(column)) for column in range(3))
        several = np.asarray(pc.match_substring_regex(first, r".[ ;,].+[ ;,].|\pL[ ;,]\pL"))
        if width == 1 and several.mean() > 0.5:
            tokens[several].require(3, "form, pos, lemma")
        doubt = None
        if len(tokens) >= _EVIDENCE and width > 1:
            # Many words are their own lemma, and hardly any is its own tag.
            own = [np.asarray(pc.equal(first, other)).mean() for other in (second, third)]
            if tokens.try_integers(0)[1].mean() > 0.9:
                doubt = "the first column holds numbers, not forms", "other, form, pos, lemma"
            elif own[0] > max(own[1], 0.3):
                doubt = "the second column seems to hold lemmas, not tags", "form, lemma, pos"
        if doubt:
            raise tokens.error(0, doubt[0], f"name the columns, as in `columns: [{doubt[1]}]`.")
        return (*_USUAL_COLUMNS[:width], *_OTHER * (width - len(_USUAL_COLUMNS)))

    def _document(self, head: Rows, tags: pa.Array) -> str | None:
        found = (re.match(r"<([\w.:-]+)", tag.lower()) for tag in pc.unique(tags).to_pylist())
        elements = sorted({element[1] for element in found if element})
        if self.document is None:
            return next((name for name in ("text", "doc") if name in elements), None)
        if self.document.lower() not in elements:
            raise ngramlab.InputError(
                f"the file does not begin with a <{self.document}> element",
                file=head.block.source,
                fix=f"set `document` to one that it has: {', '.join(elements) or 'none'}.",
            )
        return self.document

    def boundary(self) -> re.Pattern[bytes]:
        if not self.where:
            return _AFTER_A_TOKEN
        return re.compile(rb"(?i)\n(?=<%s(?: [^\t\n]*)?>\r?\n)" % self._element().encode())

    def _element(self) -> str:
        return re.escape(self.document or "text")

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Tokens]:
        columns = self.columns or self._with_layout([piece.source]).columns or _USUAL_COLUMNS
        escaped = piece.source.name.endswith(".vrt") if self.unescape is None else self.unescape
        read = [place for place, name in enumerate(columns) if name in _USUAL_COLUMNS]
        documents = self.documents(piece)
        at_top = piece.start == 0
        for rows in filter(len, self.rows(piece)):
            if at_top and re.match(_HEADER, rows[:1].rest(0)[0].as_py()):
                rows = rows[1:]
            at_top = False
            is_tag, tags = _tags(rows)
            tokens = rows[~is_tag]
            # An empty last column is not counted, but a line without any tab has been damaged.
            odd = (tokens.widths > len(columns)) | (tokens.widths < min(2, len(columns)))
            tokens[odd].require(len(columns), ", ".join(columns))
            kinds, distinct = tokens.distinct(min(read), max(read))
            forms, pos, lemmas = (
                _text(distinct, columns.index(name), escaped) if name in columns else None
                for name in _USUAL_COLUMNS
            )
            distinct.check_filled(forms, "the form")
            is_bound = self._is_bound(tags)
            bounds, tags = rows[is_tag][is_bound], tags.filter(is_bound)
            yield documents.tokens(
                kinds,
                forms,
                lemmas,
                np.zeros(len(distinct), np.bool_)
                if pos is None
                else among(pos, self.cardinal_tags),
                np.searchsorted(tokens.lines, bounds.lines),
                ~np.asarray(pc.starts_with(tags, "</")),
                self._choose(bounds, tags) if self.where else None,
            )
        if self.where and piece.stop is not None:
            yield from documents.close()

    def _is_bound(self, tags: pa.Array) -> Bools:
        return np.asarray(pc.match_substring_regex(tags, rf"(?i)^</?{self._element()}[ />]"))

    def metadata_in(self, rows: Rows) -> Iterator[dict[str, str]]:
        tags = _tags(rows)[1]
        return map(_attributes, tags.filter(self._is_bound(tags)).to_pylist())

    def _choose(self, bounds: Rows, tags: pa.Array) -> list[bool]:
        return [
            not tag.startswith("</") and self.keeps(_attributes(tag), row, bounds.error)
            for row, tag in enumerate(tags.to_pylist())
        ]


def _attributes(tag: str) -> dict[str, str]:
    return {name: html.unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(tag)}


def _tags(rows: Rows) -> tuple[Bools, pa.Array]:
    """Return which rows are tags, and those tags. A line with a tab is a token."""
    initials = rows.initials()
    is_tag = (rows.widths == 1) & ((initials == ord("<")) | (initials == ord(" ")))
    texts = rows[is_tag].strings(0)
    well_formed = np.asarray(pc.match_substring_regex(texts, _TAG))
    is_tag[np.flatnonzero(is_tag)] = well_formed
    return is_tag, texts.filter(well_formed)


def _text(tokens: Rows, column: int, escaped: bool) -> pa.Array:
    texts = tokens.strings(column)
    if not escaped or not len(places := holding(texts, "&")):
        return texts
    changed = texts.take(places)
    for entity, character in _ENTITIES.items():
        changed = pc.replace_substring(changed, entity, character)
    order = np.arange(len(texts))
    order[places] = len(texts) + np.arange(len(places))
    return pa.concat_arrays([texts, changed]).take(order)
