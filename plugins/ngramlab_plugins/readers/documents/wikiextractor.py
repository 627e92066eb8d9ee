"""The reader of WikiExtractor's output, which looks like XML but is not well-formed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import ngramlab
from ngramlab import Block, read_blocks, split_lines
from ngramlab_plugins.readers.documents.base import EncodedReader, texts_of
from ngramlab_plugins.readers.documents.entities import unescaped
from ngramlab_plugins.readers.documents.where import SelectingReader, blame_in

_CLOSING = re.compile(rb"\n</doc>[ \t\r]{0,8}\n")
_OPENING = re.compile(rb"\s*(<doc [^\n]*)\n([^\n]*)")
_ID = re.compile(rb' id="([^"]*)"')
_TAG_LINE = re.compile(rb"\n(?:<doc [^\n]*|(</doc>)[ \t]*)(?=\n)")
# Titles are not escaped, so a value ends only where the next attribute or the tag's end follows.
_ATTRIBUTE = re.compile(r'(\w+)="(.*?)"(?= \w+="|>\s*$)')


class WikiExtractor(SelectingReader, EncodedReader):
    """Wikipedia articles as WikiExtractor writes them, without their title lines."""

    name: ClassVar[str] = "wikiextractor"
    suffixes: ClassVar[tuple[str, ...]] = tuple(f"wiki_{number:02}" for number in range(100))

    @classmethod
    def recognises(cls, head: str) -> bool:
        first_line = head.lstrip().partition("\n")[0]
        return bool(re.match(r'<doc id=".* url=".* title="', first_line))

    def describe_format(self) -> str:
        return "WikiExtractor’s output, with each article, less its title, as a document"

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_lines(source, size, after=_CLOSING)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        return map(self._texts, read_blocks(piece, self.encoding, after=_CLOSING))

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[dict[str, str]]:
        for block in read_blocks(ngramlab.Piece(source), self.encoding, after=_CLOSING):
            yield from (_attributes(tag) for _, tag, _ in _articles(block))

    def _texts(self, block: Block) -> ngramlab.Texts:
        bodies, ids, metadata, unselected = [], [], [], 0
        blame, needs_fields = blame_in(block), bool(self.needed_fields)
        for offset, tag, body in _articles(block):
            if needs_fields:
                metadata.append(_attributes(tag))
                if not self.keeps(metadata[-1], offset, blame):
                    # It stays as an empty document, so that later ones keep their numbers.
                    body, unselected = b"", unselected + 1
            bodies.append(unescaped(body))
            ids.append(found[1].decode() if (found := _ID.search(tag)) else None)
        fields = self.field_table(metadata)
        return replace(texts_of(bodies, ids), unselected=unselected, fields=fields)


def _articles(block: Block) -> Iterator[tuple[int, bytes, bytes]]:
    """Yield each article's offset, opening tag and text."""
    data, position = block.data, 0
    while opening := _OPENING.match(data, position):
        tag, first_line = opening.groups()
        closing = _TAG_LINE.search(data, opening.end(1))
        if not (closing and closing[1]):
            cause, fix = "this <doc> is never closed", "extract or copy the file again."
            raise block.error(cause, offset=opening.start(1), fix=fix)
        is_title = data.startswith(b"\n\n", opening.end()) or _is_title(first_line, tag)
        yield opening.start(1), tag, data[opening.end(2 if is_title else 1) : closing.start()]
        position = closing.end()
    if rest := data[position:].lstrip():
        raise block.error(
            "this line stands outside any <doc>",
            offset=len(data) - len(rest),
            fix=ngramlab.Advice(
                "if the files were made with --json, use {}.", ngramlab.Setting("reader", "jsonl")
            ),
        )


def _is_title(line: bytes, tag: bytes) -> bool:
    """Tell whether a line only repeats the title that the opening tag gives."""
    return b' title="%s"' % unescaped(line.strip()) in unescaped(tag)


def _attributes(tag: bytes) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(unescaped(tag[:4096]).decode(errors="replace")))
