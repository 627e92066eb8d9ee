"""The text of a table or a word list, whichever way it was saved."""

import codecs

from ngramlab.errors import InputError
from ngramlab.files.decoding import refuse_other_formats
from ngramlab.files.sources import Source

_FIX = "save the file as UTF-8, or set `encoding`."


def read_text(source: Source, code_page: str = "cp1252", encoding: str | None = None) -> str:
    """Read a whole file: by its byte-order mark, else as ``encoding``, UTF-8 or the code page."""
    from bs4.dammit import UnicodeDammit

    with source.open() as file:
        data = file.read()
    refuse_other_formats(data, source)
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return ""
    expected = [encoding] if encoding else ["utf-8", code_page]
    decoded = UnicodeDammit(data, user_encodings=expected)
    text = decoded.unicode_markup or ""
    used = codecs.lookup(decoded.original_encoding or "ascii").name
    marked = decoded.detector.sniffed_encoding
    meant = marked or expected[0]
    is_old = not (encoding or marked) and used == codecs.lookup(code_page).name
    # The library goes on guessing where these fail, and a guess would garble words unnoticed.
    is_right = not _partly_utf8(data) if is_old else used == codecs.lookup(meant).name
    if decoded.contains_replacement_characters or not is_right:
        before = data.decode(meant, "replace").partition("\ufffd")[0]
        cause = f"this line is not valid {meant.upper()}"
        raise InputError(cause, file=source, line=before.count("\n") + 1, fix=_FIX)
    if "\0" in text:
        raise InputError("this is not text, or is UTF-16 without its mark", file=source, fix=_FIX)
    return text


def _partly_utf8(data: bytes) -> bool:
    """Tell a damaged UTF-8 file, all of whose accents a code page would garble without a sign."""
    text = data.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - damaged >= damaged / 4
