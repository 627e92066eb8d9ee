"""Reads one TEI file into batches, in bounded memory.

The file is parsed a block at a time. The documents that end in a block make one batch. A document
that is too long for that is read in parts while it is still being parsed, and each part is freed.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import ngramlab
from ngramlab.native.strings import as_strings
from ngramlab_plugins.readers.documents.base import texts_of
from ngramlab_plugins.readers.documents.lemmas import TokenTypes
from ngramlab_plugins.readers.documents.matching import among
from ngramlab_plugins.readers.documents.tei_header import header_value
from ngramlab_plugins.readers.documents.tei_text import (
    DIVISION_END,
    DOCUMENTS,
    TextExtractor,
    cut_after_word,
    resolve_breaks,
)
from ngramlab_plugins.readers.documents.tei_words import TAG, marked_words, without_annotations
from ngramlab_plugins.readers.documents.xml_stream import Parsed, parse

if TYPE_CHECKING:
    from ngramlab_plugins.readers.documents.tei import Tei

#: A long document is read in parts of this size, because a tree takes up to 30 times its XML.
_PART_BYTES = 1 << 19
#: The limit for what cannot be read in parts, such as a header.
_MAX_TREE_BYTES = 12 << 20
_WORDS_SAMPLED, _TOUCHING_WORDS = 40, 4
#: A batch of tokens may have this many words outside `w` elements, if it has more inside them.
_UNMARKED_WORDS = 50
_Batch = ngramlab.Texts | ngramlab.Tokens


class _Ending(NamedTuple):
    """The id and the metadata of a document whose end has been reached."""

    id: str | None
    metadata: dict[str, str]


class TeiFile:
    """One pass through a TEI file, by either ``batches`` or ``documents``."""

    def __init__(self, reader: Tei, source: ngramlab.Source) -> None:
        self._reader, self._source = reader, source
        #: How much XML has been parsed since memory was last freed.
        self._tree_bytes = 0
        #: The document that is being read in parts.
        self._long_document: Any = None
        #: The end of its last part, held back because a word may go on in the next.
        self._held_text = b""
        #: The divisions of that document that have ended, and whether any text has come since.
        self._divisions: list[_Ending] = []
        self._has_open_text = False
        #: Long documents whose text has all been yielded, but whose end tag is yet to come.
        self._awaiting_end_tag: list[Any] = []
        #: The last long document of which a part was freed unread, as `where` did not choose it.
        self._dropped: Any = None

    def documents(self) -> Iterator[Any]:
        """Yield each document, without reading its text. A long one comes once for each part."""
        for parsed in self._blocks():
            yield from parsed.whole
            if parsed.unfinished is not None and self._tree_bytes > _PART_BYTES:
                yield parsed.unfinished
                self._drop_part(parsed.unfinished)

    def _blocks(self) -> Iterator[Parsed]:
        """Parse the file, and refuse it if it has no documents or its tree grows too large."""
        has_documents = False
        for parsed in parse(self._source, DOCUMENTS, self._reader.encoding):
            self._tree_bytes = 0 if parsed.whole else self._tree_bytes + len(parsed.block.data)
            if self._tree_bytes > _MAX_TREE_BYTES:
                raise parsed.block.error(
                    f"over {_MAX_TREE_BYTES >> 20} MB of XML before this line would have to be in "
                    "memory at once: a header, front matter or one `choice`",
                    fix="divide or remove that part.",
                )
            has_documents = has_documents or bool(parsed.whole)
            yield parsed
        if not has_documents:
            fix = "give only the files that hold texts, with a glob such as `texts/*.xml`."
            raise self._error(None, "there is no <TEI> or <idsText> here", fix)

    def batches(self) -> Iterator[_Batch]:
        """Yield the text of all documents."""
        for _, whole, unfinished in self._blocks():
            # A long document's text is over when it ends, or when another begins inside it.
            if self._long_document is not None and (whole or unfinished is not self._long_document):
                self._awaiting_end_tag.append(self._long_document)
                yield self._read_to_end([self._long_document])
            if unread := [d for d in whole if d not in self._awaiting_end_tag]:
                yield self._read_to_end(unread)
            self._awaiting_end_tag = [d for d in self._awaiting_end_tag if d not in whole]
            if unfinished is not None and self._tree_bytes > _PART_BYTES:
                yield from self._read_part(unfinished)

    def _drop_part(self, document: Any) -> None:
        """Free what has been parsed of a document's text, unread."""
        if self._extractor(document).read_part(document, self._error) is not None:
            self._tree_bytes = 0

    def _read_to_end(self, documents: list[Any]) -> _Batch:
        """Make a batch that ends these documents. Those that `where` leaves out are empty."""
        read = {}
        if chosen := list(filter(self._is_chosen, documents)):
            self._check_spaces(chosen[0])
            extracted = self._extractor(chosen[0]).read(chosen, self._error)
            read = dict(zip(chosen, extracted, strict=True))
        texts, endings = [], []
        for document in documents:
            some, ended = self._cut_at_divisions(
                document, read.get(document, b""), is_complete=True
            )
            texts += some
            endings += ended
        self._long_document = None
        return replace(self._batch(texts, endings), unselected=len(documents) - len(chosen))

    def _read_part(self, document: Any) -> Iterator[_Batch]:
        """Yield the text that has been parsed of a long document, and free its elements."""
        if not self._is_chosen(document):
            # A field that is missing so far may yet come, in a `standOff` after the text.
            known = self._reader.metadata(document).keys()
            if known >= self._reader.where.keys() or self._tree_bytes > _MAX_TREE_BYTES // 2:
                self._drop_part(document)
                self._dropped = document
            return
        self._check_spaces(document)
        if (text := self._extractor(document).read_part(document, self._error)) is not None:
            self._long_document, self._tree_bytes = document, 0
            yield self._batch(*self._cut_at_divisions(document, text, is_complete=False))

    def _cut_at_divisions(
        self, document: Any, text: bytes, *, is_complete: bool
    ) -> tuple[list[bytes], list[_Ending]]:
        """Cut a document's text, or its next part, after each division that is a document.

        Return the stretches, and the endings of those that are complete. Text between divisions,
        such as a part's title, goes with the next one.
        """
        whole = _Ending(header_value(document, "id"), self._reader.metadata(document))
        if not self._reader.divisions:
            return [text], ([whole] if is_complete else [])
        if self._divisions and self._divisions[0].metadata != whole.metadata:
            cause = "this long document has a field only after its text"
            raise self._error(document.sourceline, cause, "move <standOff> above <text>.")
        texts, before = text.split(DIVISION_END.encode()), len(self._divisions)
        ended = len(texts) - 1
        self._has_open_text = bool(texts[-1].strip()) or (self._has_open_text and not ended)
        if is_complete and not before and not ended:  # The document has no such divisions.
            endings = [whole]
        else:
            if is_complete and self._has_open_text:  # Text after the last division is one more.
                ended += 1
            numbers = range(before + 1, before + ended + 1)
            endings = [whole._replace(id=whole.id and f"{whole.id}#{n}") for n in numbers]
        self._divisions += endings
        if is_complete:
            self._divisions, self._has_open_text = [], False
            del texts[len(endings) :]
        return texts, endings

    def _batch(self, texts: list[bytes], endings: list[_Ending]) -> _Batch:
        """Make a batch of marked texts. The last goes on in the next batch if it has no ending."""
        reader, ended = self._reader, len(endings)
        batch: _Batch
        if reader.yields == "tokens":
            batch = self._token_batch(texts)
        else:
            batch = self._text_batch(texts, ended)
        return replace(
            batch,
            ends=batch.ends[:ended],
            ids=as_strings([ending.id for ending in endings]),
            fields=reader.field_table([ending.metadata for ending in endings]),
        )

    def _text_batch(self, texts: list[bytes], ended: int) -> ngramlab.Texts:
        tags = None
        if self._reader.marking == "text" and any(TAG.encode() in text for text in texts):
            words = marked_words([*map(resolve_breaks, texts)])
            types = TokenTypes(words.forms, tags=self._reader.universal_tags(words.tags))
            tags, texts = types.annotations(words.tokens), [*map(without_annotations, texts)]
        if texts:
            texts[0], self._held_text = self._held_text + texts[0], b""
        if ended < len(texts):
            texts[-1], self._held_text = cut_after_word(texts[-1])
        return replace(texts_of([*map(resolve_breaks, texts)]), lemmas=tags)

    def _token_batch(self, texts: list[bytes]) -> ngramlab.Tokens:
        words = marked_words([*map(resolve_breaks, texts)])
        if words.unmarked > max(_UNMARKED_WORDS, len(words.tokens) // 2):
            cause = "this text, or a long stretch of it, is not annotated with <w> elements"
            raise self._error(None, cause, "give only annotated files, or only plain ones.")
        tags = self._reader.universal_tags(words.tags)
        cardinal = None if tags is None else among(tags, ["NUM"])
        return TokenTypes(words.forms, words.lemmas, tags, cardinal).batch(words.tokens, words.ends)

    def _is_chosen(self, document: Any) -> bool:
        reader = self._reader
        if not reader.where:
            return True
        is_chosen = reader.keeps(reader.metadata(document), document.sourceline, self._error)
        if is_chosen and document is self._dropped:
            cause = "this long document has a field of `where` only after its text"
            raise self._error(document.sourceline, cause, "move <standOff> above <text>.")
        return is_chosen

    def _check_spaces(self, document: Any) -> None:
        reader = self._reader
        if (
            reader.yields == "texts"
            and "w" not in reader.separate
            and _words_run_together(document)
        ):
            cause = "the <w> elements of this text have no spaces between them"
            fix = reader.advice("use {}.", separate=[*reader.separate, "w", "pc", "c"])
            raise self._error(document.sourceline, cause, fix)

    def _extractor(self, document: Any) -> TextExtractor:
        namespace, reader = document.tag[1:].rpartition("}")[0], self._reader
        settings = (namespace, reader.skip, reader.separate, reader.choice, reader.divisions)
        return _compiled_extractor(threading.get_ident(), *settings, reader.marking)

    def _error(self, line: int | None, cause: str, fix: str) -> ngramlab.InputError:
        return ngramlab.InputError(cause, file=self._source, line=line, fix=fix)


@lru_cache(maxsize=256)
def _compiled_extractor(_thread: int, *settings: Any) -> TextExtractor:
    """Compile a style sheet for each thread, since lxml would copy a shared one on every use."""
    return TextExtractor(*settings)


def _words_run_together(document: Any) -> bool:
    """Tell whether most of the first `w` elements touch the next, as parts of a word seldom do."""
    touching = apart = 0
    for word in islice(document.iter("{*}w"), _WORDS_SAMPLED):
        following = word.getnext()
        if following is not None and following.tag == word.tag:
            gap = (word.text or "")[-1:] + (word.tail or "") + (following.text or "")[:1]
            if any(map(str.isspace, gap)):
                apart += 1
            else:
                touching += 1
    return touching >= _TOUCHING_WORDS and touching > apart
