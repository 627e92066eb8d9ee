"""The kernel that separates words from their tags in text such as `The/at dog/nn`.

The arguments follow the conventions of ``byte_scanning``.
"""

import ngramlab
from ngramlab.lazy import Ints
from ngramlab_plugins.readers.documents.byte_scanning import IS_SPACE, byte_set, skip

_LF, _TAB, _SLASH, _BACKSLASH = b"\n\t/\\"
_IS_LAYOUT = byte_set("[]=")


@ngramlab.kernel
def copy_tagged_words(
    data: Ints, separator: int, tags: int, text: Ints, offsets: Ints, line_ends: Ints
) -> tuple[int, int, int]:
    """Copy each token, with a tab before its last ``tags`` annotations. Any byte may end ``data``.

    Token i is ``text[offsets[i] : offsets[i + 1]]``, and ``line_ends`` gets the number of words
    before each line feed. Return the numbers of words and of line feeds, and the fault.
    """
    at = length = words = lines = offsets[0] = 0
    while at < len(data):
        if IS_SPACE[data[at]]:
            line_ends[lines] = words
            lines += data[at] == _LF
            at += 1
            continue
        start = at
        while at < len(data) and not IS_SPACE[data[at]]:
            at += 1
        word_end = at
        for _ in range(tags):
            word_end -= 2  # A tag has at least one byte, which may be the separator.
            while word_end > start and data[word_end] != separator:
                word_end -= 1
        if word_end > start:
            for i in range(start, word_end):
                text[length] = data[i]
                # The Penn Treebank writes `1/2` as `1\/2`.
                length += not (data[i] == _BACKSLASH and i + 1 < word_end and data[i + 1] == _SLASH)
            text[length] = _TAB
            for i in range(word_end + 1, at):
                text[length + i - word_end] = data[i]
            length += at - word_end
            words += 1
            offsets[words] = length
        elif skip(data, start, at, _IS_LAYOUT) < at:
            return words, lines, start
    return words, lines, -1
