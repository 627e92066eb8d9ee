"""The one decoder, which turns the bytes of corpora, tables and word lists into valid UTF-8.

A byte-order mark settles the encoding. Otherwise ``choose_encoding`` picks UTF-8 or one of the
encodings that the caller allows: the one that the user declared or, for a table, the code pages of
its language. A corpus with no declared encoding must be UTF-8.
"""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Annotated

from pydantic import AfterValidator

from ngramlab import progress
from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.memory import read_whole
from ngramlab.io.sources import Source
from ngramlab.io.streams import CHUNK, as_file, is_compressed
from ngramlab.settings import invalid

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
ENCODING_FIX = Advice(
    "save the file as UTF-8, or give the reader its encoding, as in {}, with your reader as the "
    "type. Common ones are cp1252 (Windows, Western Europe), cp1250 (Central Europe), cp1251 "
    "(Cyrillic) and utf-16-le.",
    Setting("reader", {"type": "text", "encoding": "cp1252"}),
)
_TABLE_FIX = Advice("save the file as UTF-8, or set {}.", Setting("encoding"))
_MIXED_FIX = "retype the letter, or convert the parts of a joined file to UTF-8 one by one."
#: For a code page of Windows, those that macOS and Unix used for the same languages.
_RELATED_CODE_PAGES = {
    "cp1250": ("iso8859-2",),
    "cp1251": ("koi8-u", "iso8859-5"),
    "cp1252": ("mac-roman",),
    "cp1253": ("iso8859-7",),
    "cp1254": ("mac-turkish",),
}
_ASCII = bytes(range(128))
_SAVE_AS_TEXT = "save it as plain text, or as CSV if it is a table."
_NOT_TEXT = {
    (b"{\\rtf",): ("a document in Rich Text Format", _SAVE_AS_TEXT),
    (b"%PDF-",): ("a PDF document", _SAVE_AS_TEXT),
    OFFICE_MARKS: ("a document or workbook of an office program", _SAVE_AS_TEXT),
    (b"7z\xbc\xaf", b"Rar!\x1a"): ("a 7z or RAR archive", "unpack it."),
}
#: How our model files and KenLM's begin, and how ARPA files do.
_BINARY_MODEL = re.compile(rb"NGRAMLAB[\s\S]*\0|mmap lm http")
_ARPA = re.compile(rb'# ngramlab \{"|\s*\\data\\\s+ngram +1 *=')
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


def refuse_model(head: bytes, source: Source, *, arpa_too: bool = False) -> None:
    """Refuse a language model that is given in the place of a text."""
    if _BINARY_MODEL.match(head) or (arpa_too and _ARPA.match(head)):
        raise InputError(
            "this is a language model, and not a text",
            file=source,
            fix="give a text here. To use the model, name it first: `ngramlab score MODEL TEXT`.",
        )


def refuse_other_formats(head: bytes, source: Source) -> None:
    """Refuse a file whose markup would be counted as words, or blamed on its encoding."""
    refuse_model(head, source)
    for marks, (kind, fix) in _NOT_TEXT.items():
        if head.startswith(marks):
            raise InputError(f"this is {kind}, and not plain text", file=source, fix=fix)


def choose_encoding(data: bytes, allowed: Sequence[str]) -> str:
    """Return the encoding of these bytes: UTF-8, or one of the ``allowed`` encodings.

    >>> choose_encoding("für".encode(), ["cp1252"])
    'utf-8'
    >>> choose_encoding("Bär".encode("mac-roman"), ["cp1252", "mac-roman"])
    'mac-roman'
    """
    if data.isascii() or allowed[0] == "utf-8":
        return allowed[0]
    if _is_meant_as_utf8(data, allowed[0]):
        return "utf-8"
    if len(allowed) == 1:
        return allowed[0]
    import chardet

    # chardet reads only the first 200 KB, so it is shown the lines that tell code pages apart.
    lines = (line for line in io.BytesIO(with_line_feeds(data)) if not line.isascii())
    telling = b"".join(islice(lines, 20_000))
    found = chardet.detect_all(telling, ignore_threshold=True, include_encodings=allowed)
    scores = {_python_name(each["encoding"] or allowed[0]): each["confidence"] for each in found}
    # A short list may fit two equally well. The first is the one that most files are in.
    return max(allowed, key=lambda encoding: scores.get(encoding, -1))


def _is_meant_as_utf8(data: bytes, code_page: str) -> bool:
    """Tell whether bytes are UTF-8, perhaps damaged. chardet takes that for a code page.

    Text in a code page forms a UTF-8 character only by chance, and then seldom one that the code
    page has itself: `ß“` in cp1252 is a letter of N'Ko.
    """
    valid = data.decode("utf-8", "ignore").encode()
    invalid_bytes = len(data) - len(valid)
    characters = valid.translate(None, _ASCII).decode()
    familiar = characters.encode(code_page, "ignore")
    return len(characters) > invalid_bytes or 4 * len(familiar) >= invalid_bytes


def to_utf8(
    data: bytes, allowed: Sequence[str], source: Source, blame: Callable[[int, str], InputError]
) -> bytes:
    """Return the same text as valid UTF-8, and tell the user if its encoding had to be chosen.

    ``blame`` makes the error for the offset of an invalid byte, and a cause.
    """
    encoding = choose_encoding(data, allowed)
    try:
        if encoding == "utf-8":
            check_utf8(data)
        converted = data if encoding == "utf-8" else data.decode(encoding).encode()
    except UnicodeDecodeError as fault:
        byte = data[fault.start]
        error = blame(fault.start, f"the byte 0x{byte:02X} is not valid {encoding.upper()}")
        if encoding == "utf-8" and _is_meant_as_utf8(data, "cp1252"):
            error.cause += ", though other letters of the file are"
            error.fix = _MIXED_FIX
        raise error from None
    if len(allowed) == 1 and encoding != allowed[0]:
        progress.note_few(f"Reading {source} as UTF-8, as it is not {allowed[0]}.", encoding)
    elif len(allowed) > 1 and encoding != "utf-8" and not data.isascii():
        text = f"Reading {source} as {encoding}. If that is wrong, set `encoding`."
        progress.note_few(text, encoding)
    return converted


def read_utf8(source: Source, code_page: str = "cp1252", encoding: str | None = None) -> bytes:
    """Read a whole table or list as UTF-8, with its line ends as they are.

    Unless an ``encoding`` is declared, it may be in the language's ``code_page`` or a related one.
    """
    data = read_whole(source)
    refuse_other_formats(data, source)
    declared = _stated_encoding(data, encoding)
    code_page = _python_name(code_page)
    allowed = [declared] if declared else [code_page, *_RELATED_CODE_PAGES.get(code_page, ())]
    if declared and _is_wide(declared):
        data, allowed = b"".join(_transcoded(io.BytesIO(data), declared, source)), ["utf-8"]

    def blame(offset: int, cause: str) -> InputError:
        line = len(data[: offset + 1].splitlines())
        return InputError(cause, file=source, line=line, fix=_TABLE_FIX)

    if b"\0" in data:
        cause = "this is not text, or is UTF-16 without its mark"
        raise InputError(cause, file=source, fix=_TABLE_FIX)
    return to_utf8(data, allowed, source, blame).removeprefix(codecs.BOM_UTF8)


def _python_name(encoding: str) -> str:
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


def _stated_encoding(head: bytes, rule: EncodingRule) -> str | None:
    """Return the encoding that a byte-order mark states, or else the one that is declared."""
    if marked := next((name for mark, name in _MARKS.items() if head.startswith(mark)), None):
        return marked
    if not (declared := rule(head) if callable(rule) else rule):
        return None
    # In UTF-16, every space and line end has a zero byte.
    return "utf-8" if _is_wide(name := _python_name(declared)) and b"\0" not in head else name


def can_be_cut(head: bytes) -> bool:
    """Tell from a file's first bytes whether each LF byte in it, and nothing else, ends a line."""
    is_wide = b"\0" in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_wide and (b"\n" in head or b"\r" not in head[:-1])


def is_plain_utf8(data: bytes, source: Source) -> bool:
    """Tell whether a file's stored bytes are UTF-8 that reading it as text would not change."""
    if not can_be_cut(data) or is_compressed(data, source):
        return False
    refuse_other_formats(data, source)
    try:
        return data.isascii() or "\ufeff" not in data.decode()
    except UnicodeDecodeError:
        return False


@contextmanager
def open_lines(source: Source, rule: EncodingRule) -> Iterator[tuple[io.BufferedReader, str]]:
    """Open a file as bytes that can be cut at ASCII white space, and name their encoding.

    A byte-order mark overrules the ``rule``. Pass the bytes and the name on to ``to_utf8``.
    """
    with source.open() as file:
        head = file.peek()
        refuse_other_formats(head, source)
        encoding = _stated_encoding(head, rule) or "utf-8"
        if _is_wide(encoding):
            yield as_file(_chunks_with_line_feeds(_transcoded(file, encoding, source))), "utf-8"
        elif b"\0" in head:
            raise InputError(
                "the text holds a zero byte, as UTF-16 and files that are not text do",
                file=source,
                line=head.count(b"\n", 0, head.index(b"\0")) + 1,
                fix=ENCODING_FIX,
            )
        elif can_be_cut(head):
            yield file, encoding
        else:
            yield as_file(_chunks_with_line_feeds(iter(partial(file.read, CHUNK), b""))), encoding


def with_line_feeds(data: bytes) -> bytes:
    """Turn the line ends of Windows (CR LF) and of the classic Mac OS (CR) into LF."""
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _chunks_with_line_feeds(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_cr = False
    for chunk in chunks:
        yield with_line_feeds(chunk.removeprefix(b"\n") if after_cr else chunk)
        after_cr = chunk.endswith(b"\r")


def _transcoded(file: io.BufferedIOBase, encoding: str, source: Source) -> Iterator[bytes]:
    """Yield a file in UTF-16 or UTF-32 as UTF-8."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line, ended = 1, False
    while not ended:
        data = file.read(CHUNK)
        ended = not data
        try:
            text = decoder.decode(data, ended)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            line += good.decode(encoding, "replace").count("\n")
            cause = f"the text is not valid {encoding.upper()}"
            fix = "copy the file again if it is cut short, or else save it as UTF-8."
            raise InputError(cause, file=source, line=line, fix=fix) from None
        line += text.count("\n")
        yield text.encode()


def check_utf8(data: bytes | memoryview) -> None:
    """Raise ``UnicodeDecodeError`` unless the bytes are valid UTF-8."""
    if len(data) >= _SMALL:
        from ngramlab.io.utf8 import is_utf8

        if is_utf8(data):
            return
    str(data, "utf-8")
