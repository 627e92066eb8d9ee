"""The reader of subtitles in the formats SubRip (.srt) and WebVTT (.vtt)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import Block, read_blocks, split_lines
from ngramlab.lazy import np
from ngramlab_plugins.readers.documents.base import EncodedReader
from ngramlab_plugins.readers.documents.entities import unescaped
from ngramlab_plugins.readers.documents.where import SelectingReader

_START = re.compile(r"\s*(?:WEBVTT\s|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d)")
_AFTER_EMPTY_LINE = re.compile(rb"\n\r?\n")
_VTT_KEYWORDS = (b"WEBVTT", b"NOTE", b"STYLE", b"REGION")
#: A paragraph of WebVTT that is no cue: the header, a comment, a style sheet or a region.
_VTT_PARAGRAPH = re.compile(
    rb"\n\n(?:%s)(?=\s)(?:[^\n]|\n(?!\n|[^\n]*-->))*" % b"|".join(_VTT_KEYWORDS)
)
# Each pattern comes with a byte that all its matches hold, as looking for that is much faster.
_MARKUP = [
    (b"<", re.compile(rb"<rt\b[^>\n]*>[^<\n]*"), b""),  # The reading aid above ruby text.
    (b"<", re.compile(rb"<(?i:br) ?/?>"), b"\n"),
    (b"<", re.compile(rb"<(?:/?[A-Za-z]|\d+:\d)[^<>\n]*>"), b""),
    (b"{", re.compile(rb"\{(?:\\|/?[biu]\}|[A-Za-z]:)(?:(?<=\})|[^{}\n]*\})"), b""),  # {\an8}
    (b"\\", re.compile(rb"\\[Nh]"), b" "),
]
_DASH = "(?:-|–|—|>>)".encode()
_SPEAKER = rb"[A-Z][A-Z .'\d]+:(?=\s)"
_UNSPOKEN = [
    (b"[", re.compile(rb"\[[^][\n]*(?:\n[^][\n]+)?\]:?"), b" "),
    (b"(", re.compile(rb"\([A-Z][A-Z ,'\n-]+\)"), b" "),
    (b"(", re.compile(rb"\n(?:%s *)?\([^()\n]*(?:\n[^()\n]+)?\) *(?=\n)" % _DASH), b"\n"),
    (b"\n", re.compile(rb"\n(?:%s(?![\d-]) *(?:%s)?|%s)" % (_DASH, _SPEAKER, _SPEAKER)), b"\v"),
    (b"\x99", re.compile("♪|♫".encode()), b" "),
]
#: In rolling captions, a cue's last line comes again at the top of the next cue.
_CARRIED_LINE = re.compile(rb"\n(?=([^\n]+\n)\n+\1(?!\1)[^\n])")
_REPEATED_LINE = re.compile(rb"(?m)^([^\n]+\n)(?:\n*\1)+")
#: Captions roll if this proportion of the cues in a sample do so. YouTube's reach a half.
_ROLLING_CUES = 0.2
_SAMPLE_BYTES, _HEAD_BYTES = 1500, 1 << 14


class Subtitles(SelectingReader, EncodedReader):
    """Subtitles in SubRip or WebVTT, without numbers, times and markup. A file is a document."""

    name: ClassVar[str] = "subtitles"
    aliases: ClassVar[tuple[str, ...]] = ("srt", "vtt")
    suffixes: ClassVar[tuple[str, ...]] = (".srt", ".vtt")

    descriptions: bool = Field(
        default=False,
        description="Whether to keep what is shown but not spoken: `[door slams]`, `(SIGHS)`, a "
        "line in round brackets, `JOHN:`, dialogue dashes and music notes.",
    )

    @classmethod
    def recognises(cls, head: str) -> bool:
        return _START.match(head) is not None

    def describe_format(self) -> str:
        left_out = "times and markup"
        if not self.descriptions:
            left_out = "times, markup, descriptions of sounds and speakers’ names in capitals"
        return f"subtitles without their {left_out}, with each file as a document"

    def split(self, source: ngramlab.Source, size: int) -> list[ngramlab.Piece]:
        pieces = split_lines(source, size, after=_AFTER_EMPTY_LINE)
        if len(pieces) > 1 and (head := self._head(source)):
            text = _replace_all(_MARKUP, _cue_text(head, _is_vtt(head)))
            if _is_rolling(text):  # Each line is then compared with the one before.
                return [ngramlab.Piece(source)]
        return pieces

    def _head(self, source: ngramlab.Source) -> Block | None:
        return next(read_blocks(ngramlab.Piece(source), self.encoding, _HEAD_BYTES), None)

    def read(self, piece: ngramlab.Piece) -> Iterator[ngramlab.Texts]:
        is_vtt = piece.start > 0 and _is_vtt(self._head(piece.source))
        is_rolling, last_line = False, b""
        for block in read_blocks(piece, self.encoding, after=_AFTER_EMPTY_LINE):
            is_vtt = is_vtt or _is_vtt(block)
            text = _replace_all(_MARKUP, _cue_text(block, is_vtt))
            if is_rolling := is_rolling or _is_rolling(text):
                text = _REPEATED_LINE.sub(rb"\1", last_line + text)[len(last_line) :]
                last_line = (last_line + text).rstrip(b"\n").rpartition(b"\n")[2] + b"\n"
            text = unescaped(text)
            if not self.descriptions:
                text = _replace_all(_UNSPOKEN, text)
            # A hyphen that ends a cue marks an interruption, and no word is joined across `\v`.
            text = text.replace(b"\n\n", b"\v") + b"\v"
            yield ngramlab.Texts(text, np.zeros(0, np.int64))


def _is_vtt(head: Block | None) -> bool:
    return head is not None and head.data[:64].lstrip().startswith(b"WEBVTT")


def _cue_text(block: Block, is_vtt: bool) -> bytes:
    """Return the lines that a block's cues show, with an empty line before each cue."""
    from ngramlab_plugins.readers.documents.subtitle_kernels import copy_cue_text

    data = block.data
    if is_vtt and any(keyword in data for keyword in _VTT_KEYWORDS):
        data = _VTT_PARAGRAPH.sub(b"\n", b"\n\n" + data)
    text = np.empty(len(data), np.uint8)
    length = copy_cue_text(np.frombuffer(data, np.uint8), text)
    cues = text[:length].tobytes()
    if block.position == 0 and cues and not cues.startswith(b"\n"):
        raise block.error(
            "this line comes before any times such as `00:00:01,000 --> 00:00:03,000`",
            offset=max(block.data.find(cues.partition(b"\n")[0]), 0),
            fix=ngramlab.Advice(
                "remove it. If the file has no times at all, use {}.",
                ngramlab.Setting("reader", "text"),
            ),
        )
    return cues


def _is_rolling(text: bytes) -> bool:
    """Tell whether the captions scroll, as YouTube's automatic ones do, and so repeat each line."""
    sample = text[:_SAMPLE_BYTES]
    return len(_CARRIED_LINE.findall(sample)) > sample.count(b"\n\n") * _ROLLING_CUES


def _replace_all(rules: list[tuple[bytes, re.Pattern[bytes], bytes]], text: bytes) -> bytes:
    for telltale, pattern, replacement in rules:
        if telltale in text:
            text = pattern.sub(replacement, text)
    return text
