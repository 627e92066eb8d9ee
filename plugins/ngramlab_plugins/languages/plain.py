"""The compiled short cut for chunks that hold only simple words and lone punctuation."""

from functools import cache

import numpy as np
import regex

import ngramlab
from ngramlab.lazy import Bools, Ints
from ngramlab_plugins.languages.patterns import MARKS

_LETTER, _MARK, _DIGIT, _HYPHEN, _INNER, _LONE, _DOT, _ELLIPSIS, _SHOUT, _OTHER, _EDGE = range(11)
_REFUSE, _GO_ON, _CUT = range(3)
_BASIC_PLANE = 0x10000


def _steps() -> Ints:
    """Say what to do between two characters, by their classes. Other pairs need the patterns."""
    word, runs = (_LETTER, _MARK), (_DOT, _ELLIPSIS, _SHOUT)
    punctuation = (_INNER, _LONE, *runs, _EDGE)
    steps = np.full((_EDGE + 1, _EDGE + 1), _REFUSE, np.uint8)
    steps[np.ix_(word, (*word, _HYPHEN))] = steps[_HYPHEN, _LETTER] = _GO_ON
    steps[np.ix_((*word, *punctuation), punctuation)] = _CUT
    steps[(_EDGE, _LONE, _ELLIPSIS, _SHOUT), _LETTER] = _CUT
    steps[_EDGE, _DIGIT] = steps[_DIGIT, _EDGE] = _CUT
    steps[(*runs, _DIGIT), (*runs, _DIGIT)] = _GO_ON
    return steps


_STEPS = _steps()


@cache
def character_classes(inner: str, special: str) -> Ints:
    """Classify the characters of the basic plane.

    ``inner`` ones stand alone unless a letter follows; ``special`` ones always need the patterns.
    """
    plane = np.arange(_BASIC_PLANE, dtype="<u4").tobytes().decode("utf-32-le", "replace")
    classes = np.full(_BASIC_PLANE, _OTHER, np.uint8)
    for pattern, kind in (
        (r"\p{L}+", _LETTER),
        (f"[{MARKS}]+", _MARK),
        ("[0-9]+", _DIGIT),
        (r"\p{P}+", _LONE),
        (f"[{regex.escape(inner)}]", _INNER),
        ("…", _ELLIPSIS),
        ("[?!]", _SHOUT),
        (rf"[_/#@‐‑\p{{Extended_Pictographic}}{regex.escape(special)}]", _OTHER),
        ("-", _HYPHEN),
        (r"\.", _DOT),
    ):
        for found in regex.finditer(pattern, plane, concurrent=False):
            classes[found.start() : found.end()] = kind
    return classes


def cut_plain(offsets: Ints, data: Ints, classes: Ints) -> tuple[Ints, Ints, Bools, Ints]:
    """Cut the chunks that are plain, and leave each of the others as one piece.

    Returns the pieces' offsets in ``data``, each chunk's offset among the pieces, which chunks
    are not plain, and the pieces that are words before a dot.
    """
    chunks, size = len(offsets) - 1, offsets[-1] - offsets[0]
    # Room for the worst case costs little, since pages that are never written are never mapped.
    starts, dotted = np.empty(size + chunks + 1, np.int64), np.empty(size, np.int64)
    first, hard = np.empty(chunks + 1, np.int64), np.empty(chunks, np.bool_)
    dots = _cut(offsets, data, classes, _STEPS, starts, first, hard, dotted)
    return starts[: first[-1] + 1], first, hard, dotted[:dots]


@ngramlab.kernel
def _cut(
    offsets: Ints,
    data: Ints,
    classes: Ints,
    steps: Ints,
    starts: Ints,
    first: Ints,
    hard: Bools,
    dotted: Ints,
) -> int:
    pieces = dots = 0
    for chunk in range(len(hard)):
        first[chunk] = pieces
        at, end = offsets[chunk], offsets[chunk + 1]
        before, step, earlier_dots = _EDGE, _CUT, dots
        while at < end and step != _REFUSE:
            code, width = np.int64(data[at]), 1
            if code >= 0xF0:
                code = np.int64(0)  # Beyond the basic plane; NUL too is left to the patterns.
            elif code >= 0xE0:
                code = (code & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
                width = 3
            elif code >= 0x80:
                code, width = (code & 0x1F) << 6 | data[at + 1] & 0x3F, 2
            kind = classes[code]
            step = steps[before, kind]
            if step == _CUT:
                if kind == _DOT and before in (_LETTER, _MARK):
                    dotted[dots] = pieces - 1
                    dots += 1
                starts[pieces] = at
                pieces += 1
            before = kind
            at += width
        hard[chunk] = step == _REFUSE or steps[before, _EDGE] == _REFUSE
        if hard[chunk]:
            starts[first[chunk]] = offsets[chunk]
            pieces, dots = first[chunk] + 1, earlier_dots
    first[len(hard)] = pieces
    starts[pieces] = offsets[len(hard)]
    return dots
