"""The kernels that copy the tokens out of the British National Corpus's XML.

The arguments follow the conventions of ``byte_scanning``.
"""

import ngramlab
from ngramlab.lazy import Ints
from ngramlab_plugins.readers.documents.byte_scanning import (
    IS_SPACE,
    append,
    as_bytes,
    find,
    skip,
    starts_with,
)

_LF, _TAB, _LESS, _GREATER, _SLASH, _EQUALS, _BANG, _C, _W = b"\n\t<>/=!cw"
_LEMMA_NAME, _TAG_NAME = as_bytes("hw="), as_bytes("c5=")
_COMMENT, _COMMENT_END, _ROOT_END = as_bytes("<!--"), as_bytes("-->"), as_bytes("</bncDoc")


@ngramlab.kernel
def copy_bnc_tokens(data: Ints, table: Ints) -> tuple[int, int]:
    """Write a line for each `w` and `c` element: its text, `hw` and `c5`, between tabs.

    Return the table's length and the fault. An XML parser would take many times as long, and the
    BNC's tokens hold nothing but text.
    """
    length, at = 0, find(data, 0, _LESS)
    while at < len(data):
        name = data[at + 1]
        if name in (_W, _C) and (IS_SPACE[data[at + 2]] or data[at + 2] == _GREATER):
            length, end = _copy_bnc_token(data, at, table, length)
            if end < 0:
                return length, at
            at = end
        elif name == _BANG and starts_with(data, at, _COMMENT):
            while at < len(data) and not starts_with(data, at, _COMMENT_END):
                at += 1
        elif starts_with(data, at, _ROOT_END):
            following = find(data, at + 1, _LESS)
            if following < len(data) and not starts_with(data, following, _COMMENT):
                return length, at
        at = find(data, at + 1, _LESS)
    return length, -1


@ngramlab.kernel
def _copy_bnc_token(data: Ints, at: int, table: Ints, length: int) -> tuple[int, int]:
    """Append the text, lemma and tag of one `w` or `c` element to ``table``.

    Return the table's new length, and the offset of the element's last tag; -1 if it is bad.
    """
    name, lemma, tag = data[at + 1], (0, 0), (0, 0)
    at += 2
    while at < len(data) - 1 and data[at] != _GREATER:
        if data[at] == _EQUALS:
            value = (at + 2, find(data, at + 2, data[at + 1]))  # Up to the same quotation mark.
            if starts_with(data, at - 2, _LEMMA_NAME):
                lemma = value
            elif starts_with(data, at - 2, _TAG_NAME):
                tag = value
            at = value[1]
        at += 1
    if at < len(data) and data[at - 1] == _SLASH:
        return length, at
    stop = end = find(data, at, _LESS)
    if end + 2 >= len(data) or data[end + 1] != _SLASH or data[end + 2] != name:
        return length, -1
    start = skip(data, at + 1, stop, IS_SPACE)
    while stop > start and IS_SPACE[data[stop - 1]]:
        stop -= 1
    if start < stop:
        length = append(data, start, stop, _TAB, table, length)
        length = append(data, lemma[0], lemma[1], _TAB, table, length)
        length = append(data, tag[0], tag[1], _LF, table, length)
    return length, end
