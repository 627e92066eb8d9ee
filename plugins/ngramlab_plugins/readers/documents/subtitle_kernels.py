"""The kernel that copies the text out of subtitles.

The arguments follow the conventions of ``byte_scanning``.
"""

import ngramlab
from ngramlab.lazy import Ints
from ngramlab_plugins.readers.documents.byte_scanning import (
    IS_DIGIT,
    IS_SPACE,
    append,
    byte_set,
    find,
    skip,
)

_LF, _COLON, _DASH, _GREATER = b"\n:->"
_IS_TIME = byte_set("0123456789:,. \t-")


@ngramlab.kernel
def copy_cue_text(data: Ints, text: Ints) -> int:
    """Copy the lines that subtitles show, with an empty line before each cue. Return the length.

    A cue's number or name is known only by the times that follow it, so it is copied like any
    line and then taken back.
    """
    at = length = line_start = 0
    is_number = opens_paragraph = False  # Both describe the last line that was copied.
    follows_empty_line = True
    while at < len(data):
        end = find(data, at, _LF)
        start, stop, at = skip(data, at, end, IS_SPACE), end, end + 1
        while stop > start and IS_SPACE[data[stop - 1]]:
            stop -= 1
        if start == stop:
            follows_empty_line = True
            continue
        arrow = skip(data, start, stop, _IS_TIME)
        has_arrow = arrow > start and data[arrow - 1] == _DASH and data[arrow] == _GREATER
        if has_arrow and find(data, start, _COLON) < arrow:
            is_adjacent = not follows_empty_line
            if (is_adjacent and opens_paragraph) or (
                is_number and (is_adjacent or opens_paragraph)
            ):
                length = line_start
            text[length] = _LF
            length += 1
            is_number = opens_paragraph = False
        else:
            is_number = skip(data, start, stop, IS_DIGIT) == stop
            opens_paragraph, line_start = follows_empty_line, length
            length = append(data, start, stop, _LF, text, length)
        follows_empty_line = False
    return length
