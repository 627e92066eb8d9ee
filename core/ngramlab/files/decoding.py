"""From a file's bytes to valid UTF-8."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import AfterValidator

from ngramlab.errors import InputError
from ngramlab.files.sources import Source
from ngramlab.files.streams import CHUNK, as_file
from ngramlab.interfaces.component import invalid

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
#: The first bytes of new and of old documents and workbooks.
OFFICE_MARKS: tuple[bytes, ...] = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
ENCODING_FIX = (
    "save the file as UTF-8, or give the reader its encoding, as in "
    "`reader: {type: text, encoding: cp1252}`, with your reader as the type. Common ones are "
    "cp1252 (Windows, Western Europe), cp1250 (Central Europe), cp1251 (Cyrillic) and utf-16-le."
)
_SAVE_AS_TEXT = "save it as plain text, or as CSV if it is a table."
_NOT_TEXT = {
    (b"{\\rtf",): ("a document in Rich Text Format", _SAVE_AS_TEXT),
    (b"%PDF-",): ("a PDF document", _SAVE_AS_TEXT),
    OFFICE_MARKS: ("a document or workbook of an office program", _SAVE_AS_TEXT),
    (b"7z\xbc\xaf", b"Rar!\x1a"): ("a 7z or RAR archive", "unpack it."),
}
#: Below this many bytes Python's own decoder is the quicker check.
_SMALL = 1 << 16


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        fix = "write a name such as utf-8, cp1252 or iso-8859-15."
        raise invalid(f"there is no encoding `{encoding}`", fix) from None
    return encoding


#: A setting that names a text encoding.
Encoding = Annotated[str, AfterValidator(_known)]
#: An encoding, or a function that finds the one declared in a file's first bytes. None is UTF-8.
EncodingRule = str | Callable[[bytes], str | None] | None


def refuse_other_formats(head: bytes, source: Source) -> None:
    """Refuse a file whose markup would be counted as words, or blamed on its encoding."""
    for marks, (kind, fix) in _NOT_TEXT.items():
        if head.startswith(marks):
            raise InputError(f"this is {kind}, and not plain text", file=source, fix=fix)


def can_be_cut(head: bytes) -> bool:
    """Tell from a file's first bytes whether each LF byte in it, and nothing else, ends a line."""
    is_wide = b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_wide and (b"\n" in head or b"\r" not in head[:-1])


@contextmanager
def open_lines(source: Source, rule: EncodingRule) -> Iterator[tuple[io.BufferedReader, str]]:
    """Open a file as bytes that can be cut at ASCII white space, and name their encoding.

    A byte-order mark overrules the ``rule``.
    """
    with source.open() as file:
        head = file.peek()
        refuse_other_formats(head, source)
        marked = next((name for mark, name in _MARKS.items() if head.startswith(mark)), None)
        given = marked or (rule(head) if callable(rule) else rule)
        encoding = codecs.lookup(given or "utf-8").name.removesuffix("-sig")
        is_wide = encoding.startswith(("utf-16", "utf-32"))
        if b"\0" in head and not is_wide:
            raise InputError(
                "the text holds a zero byte, as UTF-16 and files that are not text do",
                file=source,
                line=head.count(b"\n", 0, head.index(b"\0")) + 1,
                fix=ENCODING_FIX,
            )
        if can_be_cut(head) and not is_wide:
            yield file, encoding
        else:
            yield as_file(_recoded(file, encoding, source)), "utf-8"


def _recoded(file: io.BufferedReader, encoding: str, source: Source) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, ended = 1, False
    while not ended:
        data = file.read(CHUNK)
        ended = not data
        try:
            text = newlines.decode(decoder.decode(data, ended), ended)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line += newlines.decode(good.decode(encoding, "replace"), True).count("\n")
            cause = f"the text is not valid {encoding.upper()}"
            raise InputError(cause, file=source, line=line, fix=ENCODING_FIX) from None
        line += text.count("\n")
        yield text.encode()


def check_utf8(data: bytes | memoryview) -> None:
    """Raise ``UnicodeDecodeError`` unless the bytes are valid UTF-8."""
    if len(data) >= _SMALL:
        from ngramlab.files.utf8 import is_utf8

        if is_utf8(data):
            return
    str(data, "utf-8")


def to_utf8(data: bytes, encoding: str) -> bytes:
    """Return the same text as valid UTF-8, or raise ``UnicodeDecodeError``."""
    if encoding != "utf-8":
        return data.decode(encoding).encode()
    check_utf8(data)
    return data
