"""The kernels that copy the spoken words out of CHAT transcripts.

The arguments follow the conventions of ``byte_scanning``.
"""

import numpy as np

import ngramlab
from ngramlab.lazy import Ints
from ngramlab_plugins.readers.documents.byte_scanning import (
    IS_DIGIT,
    IS_SPACE,
    append,
    as_bytes,
    byte_set,
    find,
    skip,
    starts_with,
)

_LF, _SPACE, _BULLET, _OPEN_SQUARE, _CLOSE_SQUARE, _ZERO = b"\n \x15[]0"
_AT, _STAR, _PERCENT, _COLON, _AMPERSAND, _PLUS, _UNDERSCORE, _COMMA = b"@*%:&+_,"
_END_HEADER = as_bytes("@End")
_IS_IN_WORD = ~byte_set(" \t\n\r\f\v[<>\x15")
_OPENS_PAUSE, _IS_PAUSE = byte_set("(#"), byte_set("()0123456789.:#")
_IS_TERMINATOR = byte_set(".?!")
#: `(be)cause` is shortened, `ba:by` drawn out, `rhi^noceros` has a pause, `bird+house` two parts.
_IS_WORD_MARK = byte_set("():^+\x01\x02")
_IS_UNKNOWN_WORD = byte_set("xyw")
#: Marks of stress, loudness and voice, and from U+2190 to U+27FF arrows and signs of overlap.
_PROSODY = np.array([ord(mark) for mark in "ˈˌ°§⁎⁇⁑‹›〔〕Ϋ"])
_FIRST_SYMBOL, _LAST_SYMBOL = 0x2190, 0x27FF
_VOCATIVE, _TAG_QUESTION, _STUTTER = ord("‡"), ord("„"), ord("↫")


@ngramlab.kernel
def copy_main_tiers(data: Ints, text: Ints, ends: Ints) -> tuple[int, int, int]:
    """Copy the spoken words of CHAT, and note in ``ends`` the length of the text at each `@End`.

    Return the text's length, the number of ends and the fault.
    """
    at = length = documents = 0
    while at < len(data):
        stop = find(data, at, _LF)
        while stop + 1 < len(data) and IS_SPACE[data[stop + 1]]:  # The tier goes on.
            stop = find(data, stop + 1, _LF)
        if data[at] == _STAR:
            colon = find(data, at, _COLON)
            if colon > skip(data, at, stop, _IS_IN_WORD):
                return length, documents, at
            length, fault = _copy_utterance(data, colon + 1, stop, text, length)
            if fault >= 0:
                return length, documents, fault
        elif starts_with(data, at, _END_HEADER):
            if skip(data, at + len(_END_HEADER), stop, IS_SPACE) == stop:
                ends[documents] = length
                documents += 1
        elif data[at] not in (_AT, _PERCENT) and skip(data, at, stop, IS_SPACE) < stop:
            return length, documents, skip(data, at, stop, IS_SPACE)
        at = stop + 1
    return length, documents, -1


@ngramlab.kernel
def _copy_utterance(data: Ints, at: int, stop: int, text: Ints, length: int) -> tuple[int, int]:
    """Copy the words of one main tier, without `[codes]`, time marks and `<` `>` around groups."""
    while at < stop:
        if data[at] in (_OPEN_SQUARE, _BULLET):
            closing = find(data, at + 1, _BULLET if data[at] == _BULLET else _CLOSE_SQUARE)
            if closing > stop:
                return length, at
            at = closing + 1
        elif _IS_IN_WORD[data[at]]:
            end = skip(data, at, stop, _IS_IN_WORD)
            length, at = _copy_word(data, at, end, text, length), end
        else:
            at += 1
    return length, -1


@ngramlab.kernel
def _copy_word(data: Ints, at: int, end: int, text: Ints, length: int) -> int:
    """Copy a word or punctuation in its usual spelling, and a space. A code gives nothing."""
    if data[at] == _PLUS:  # `+...` and `+/?` end an utterance; `+<` and `+,` link it to another.
        is_final = _IS_TERMINATOR[data[end - 1]]
        return append(data, end - 1, end, _SPACE, text, length) if is_final else length
    if _OPENS_PAUSE[data[at]]:  # `(.)`, `(1.5)` or `#`, but not `(be)cause`
        at = skip(data, at, end, _IS_PAUSE)
    start, is_stuttered = length, False
    while at < end and data[at] != _AT:  # `@` begins a word's class, as in `woof@o`.
        code, size = _character(data, at)
        if code == _STUTTER:  # `↫b-b↫boy`
            is_stuttered = not is_stuttered
        elif code in (_VOCATIVE, _TAG_QUESTION, _UNDERSCORE):
            text[length] = _SPACE if code == _UNDERSCORE else _COMMA
            length += 1
        elif not (is_stuttered or _is_mark(code)):
            for i in range(size):
                text[length + i] = data[at + i]
            length += size
        at += size
    if _is_code(text, start, length):
        return start
    text[length] = _SPACE
    return length + 1


@ngramlab.kernel
def _character(data: Ints, at: int) -> tuple[int, int]:
    """Decode one character of UTF-8: return its code point and its number of bytes."""
    first = np.int64(data[at])
    if first < 0x80:
        return int(first), 1
    size = 2 if first < 0xE0 else 3 if first < 0xF0 else 4
    code = first & (0x7F >> size)
    for i in range(1, size):
        code = code << 6 | data[at + i] & 0x3F
    return int(code), size


@ngramlab.kernel
def _is_mark(code: int) -> bool:
    """Tell whether a code point is a CHAT symbol that is no part of a word's spelling."""
    if code < 0x80:
        return bool(_IS_WORD_MARK[code])
    return _FIRST_SYMBOL <= code <= _LAST_SYMBOL or code in _PROSODY


@ngramlab.kernel
def _is_code(text: Ints, start: int, stop: int) -> bool:
    """Tell whether this is a noise or filler (`&-um`), an omitted word (`0is`) or `xxx`."""
    if start == stop or text[start] == _AMPERSAND:
        return True
    if text[start] == _ZERO:
        return stop == start + 1 or not IS_DIGIT[text[start + 1]]
    is_triple = stop == start + 3 and text[start] == text[start + 1] == text[start + 2]
    return bool(is_triple and _IS_UNKNOWN_WORD[text[start]])
