"""Searches and copies bytes, for the kernels that take the words out of a format's markup.

Each of those kernels reads UTF-8 bytes from ``data`` and writes to an array of the same size.
Unless it says otherwise, ``data`` must end in a line feed, which stops the inner loops. A ``fault``
is the offset of the first byte that does not fit the format, or -1.
"""

import numpy as np

import ngramlab
from ngramlab.lazy import Bools, Ints


def as_bytes(text: str) -> Ints:
    return np.frombuffer(text.encode(), np.uint8)


def byte_set(members: str) -> Bools:
    """Return a table that tells for each byte whether it is one of these ASCII characters."""
    return np.isin(np.arange(256), as_bytes(members))


IS_SPACE = byte_set(" \t\n\r\f\v")
IS_DIGIT = byte_set("0123456789")


@ngramlab.kernel
def starts_with(data: Ints, at: int, prefix: Ints) -> bool:
    """Tell whether ``data[at:]`` starts with ``prefix``."""
    i = 0
    while i < len(prefix) and at + i < len(data) and data[at + i] == prefix[i]:
        i += 1
    return i == len(prefix)


@ngramlab.kernel
def find(data: Ints, at: int, byte: int) -> int:
    """Return the offset of the first ``byte`` from ``at`` on, or else the length of ``data``."""
    while at < len(data) and data[at] != byte:
        at += 1
    return at


@ngramlab.kernel
def skip(data: Ints, at: int, stop: int, is_skipped: Bools) -> int:
    """Return the first offset before ``stop`` whose byte is not in the set, or else ``stop``."""
    while at < stop and is_skipped[data[at]]:
        at += 1
    return at


@ngramlab.kernel
def append(data: Ints, start: int, stop: int, end: int, text: Ints, length: int) -> int:
    """Add ``data[start:stop]`` and the byte ``end`` to ``text``, and return its new length."""
    for i in range(stop - start):
        text[length + i] = data[start + i]
    text[length + stop - start] = end
    return length + stop - start + 1
