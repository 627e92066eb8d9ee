"""The reader of the British National Corpus's XML edition."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import ClassVar, Literal

import ngramlab
from ngramlab import Block, Rows, read_blocks
from ngramlab.lazy import np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.entities import unescaped
from ngramlab_plugins.readers.documents.lemmas import TokenTypes
from ngramlab_plugins.readers.documents.tagsets import as_universal
from ngramlab_plugins.readers.documents.where import SelectingReader

_ROOT = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<bncDoc[\s>]")
_SENTENCE_END = re.compile(rb"</s>")
#: Large enough that the first block holds all of the header.
_BLOCK_BYTES = 4 << 20
_BODY = re.compile(rb"<[sw]text\b[^>]*>")
_METADATA = {
    "id": re.compile(r"""<bncDoc\s[^>]*?id=["']([^"']*)"""),
    "mode": re.compile(r"<([sw])text\b"),
    "type": re.compile(r"""<[sw]text\s[^>]*?type=["']([^"']*)"""),
    "genre": re.compile(r"<classCode\b[^>]*>([^<]*)"),
    "year": re.compile(r"""<creation\s[^>]*?date=["'](?!0000)(\d{4})"""),
}
_MODES = {"s": "spoken", "w": "written"}
_FORM, _LEMMA, _TAG = range(3)
_CARDINAL = "CRD"


class Bnc(SelectingReader, EncodedReader):
    """The British National Corpus in XML, with its own tokens and lemmas. A file is a document.

    `where` can select by `id`, `mode` (spoken or written), `type`, `genre` and `year`.
    """

    name: ClassVar[str] = "bnc"
    suffixes: ClassVar[tuple[str, ...]] = (".xml",)
    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "tokens"

    @classmethod
    def recognises(cls, head: str) -> bool:
        return _ROOT.match(head) is not None

    def describe_format(self) -> str:
        return "the XML edition of the British National Corpus, with each text as a document"

    @property
    def has_tags(self) -> bool:
        return True

    def fields_of_documents(self, source: ngramlab.Source) -> Iterator[Iterable[str]]:
        return iter([_METADATA])

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Tokens]:
        blocks = read_blocks(piece, self.encoding, _BLOCK_BYTES, after=_SENTENCE_END)
        first = next(blocks, Block(b"", piece.source))
        metadata = _metadata(first)
        is_chosen = self.keeps(metadata, 0, lambda _, cause, fix: first.error(cause, fix=fix))
        if is_chosen:
            for block in chain([first], blocks):
                yield _tokens(block)
            if b"</bncDoc" not in block.data[-1024:]:
                cause, fix = "the file ends before </bncDoc>", "copy it again."
                raise block.error(cause, offset=len(block.data) - 1, fix=fix)
        ends, ids = np.zeros(1, np.int64), as_strings([metadata.get("id")])
        fields = self.field_table([metadata])
        yield ngramlab.Tokens(as_strings([]), ends, None, ids, int(not is_chosen), fields)


def _metadata(first: Block) -> dict[str, str]:
    body = _BODY.search(first.data)
    header = first.data[: body.end() if body else None].decode()
    if "<bncDoc" not in header:
        fix = "give only the files that hold texts, which the BNC keeps in its folder `Texts`."
        raise ngramlab.InputError("there is no <bncDoc> here", file=first.source, fix=fix)
    found = {name: match[1] for name, path in _METADATA.items() if (match := path.search(header))}
    return found | {"mode": _MODES.get(found.get("mode", ""), "")}


def _tokens(block: Block) -> ngramlab.Tokens:
    from ngramlab_plugins.readers.documents.bnc_kernels import copy_bnc_tokens

    table = np.empty(len(block.data), np.uint8)
    length, fault = copy_bnc_tokens(np.frombuffer(block.data, np.uint8), table)
    if fault >= 0:
        if block.data.startswith(b"</bncDoc", fault):
            cause, fix = "the file goes on after </bncDoc>", "give each text a file of its own."
        else:
            cause, fix = "this is not XML as the BNC has it", "repair it, or copy the file again."
        raise block.error(cause, offset=fault, fix=fix)
    rows = Rows.of(Block(table[:length].tobytes(), block.source))
    indices, distinct = rows.distinct(_FORM, _TAG)
    tags = distinct.strings(_TAG)
    types = TokenTypes(
        _text(distinct, _FORM),
        _text(distinct, _LEMMA),
        as_universal(tags, "claws5"),
        np.asarray(pc.equal(tags, _CARDINAL)),
    )
    return types.batch(indices, np.zeros(0, np.int64))


def _text(rows: Rows, column: int) -> pa.Array:
    texts = rows.strings(column)
    is_escaped = pc.match_substring(texts, "&")
    plain = [unescaped(text.encode()).decode() for text in texts.filter(is_escaped).to_pylist()]
    return pc.replace_with_mask(texts, is_escaped, as_strings(plain)) if plain else texts
