"""The reader of CHAT, the transcripts of CHILDES and the other TalkBank corpora."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, ClassVar

from pydantic import Field

import ngramlab
from ngramlab import Block, prose, read_blocks, split_lines
from ngramlab.lazy import np
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.where import SelectingReader

_START = re.compile(r"\s*(?:@(?:UTF8|Begin)[ \t]*\n|@\w+:\t|\*[A-Z\d]{3}:\t.*\n[*%]\w+:\t)")
#: A tier goes on in lines that start with a tab, so a file is cut only before other lines.
_BEFORE_TIER = re.compile(rb"\n(?=[*%@])")
_Speakers = tuple[Annotated[str, Field(pattern=r"^[^\s:*]+$")], ...]


class Chat(SelectingReader, EncodedReader):
    """The spoken words of CHILDES transcripts: the main tiers, without CHAT's codes.

    A transcript is a document.
    """

    name: ClassVar[str] = "chat"
    aliases: ClassVar[tuple[str, ...]] = ("childes", "cha")
    suffixes: ClassVar[tuple[str, ...]] = (".cha",)

    speakers: _Speakers = Field(
        default=(), description="Whose speech is read, such as `[MOT, FAT]`. Default: everyone's."
    )
    skip_speakers: _Speakers = Field(
        default=(), description="Whose speech is left out: `[CHI]` gives what the child heard."
    )

    @classmethod
    def recognises(cls, head: str) -> bool:
        return _START.match(head) is not None

    def describe_format(self) -> str:
        whose = prose.listed(self.speakers) if self.speakers else "all speakers"
        if self.skip_speakers:
            whose += f" except {prose.listed(self.skip_speakers)}"
        return (
            f"the utterances of {whose} in CHAT transcripts, without codes and with each "
            "transcript as a document"
        )

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        return split_lines(source, size, after=_BEFORE_TIER)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        for block in read_blocks(piece, self.encoding, after=_BEFORE_TIER):
            yield _spoken_words(self._without_other_speakers(block))

    def _without_other_speakers(self, block: Block) -> Block:
        """Turn the unwanted main tiers into dependent ones, which keeps the line numbers."""
        data = block.data
        if self.speakers:
            data = re.sub(rb"(?im)^\*(?!%s:)" % _any_of(self.speakers), b"%", data)
        if self.skip_speakers:
            data = re.sub(rb"(?im)^\*(?=%s:)" % _any_of(self.skip_speakers), b"%", data)
        return block if data is block.data else replace(block, data=data)


def _any_of(speakers: tuple[str, ...]) -> bytes:
    """Return a pattern that matches the code of any of these speakers."""
    return f"(?:{'|'.join(map(re.escape, speakers))})".encode()


def _spoken_words(block: Block) -> ngramlab.Texts:
    from ngramlab_plugins.readers.documents.chat_kernels import copy_main_tiers

    text = np.empty(len(block.data), np.uint8)
    ends = np.empty(len(block.data) // len("@End"), np.int64)
    length, documents, fault = copy_main_tiers(np.frombuffer(block.data, np.uint8), text, ends)
    if fault < 0:
        return ngramlab.Texts(text[:length].tobytes(), ends[:documents].copy())
    if block.data[fault] in b"[\x15":
        cause, fix = "a `[` or a time mark in this utterance is never closed", "close it."
    else:
        cause = "this line is not a header (`@`), an utterance (`*CHI:`) or a dependent tier (`%`)"
        fix = "if it continues the line above, start it with a tab."
    raise block.error(cause, offset=fault, fix=fix)
