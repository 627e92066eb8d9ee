"""Which file names count, and in what order."""

import re
from unicodedata import normalize

_NUMBER = re.compile(r"([0-9]+)")
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


def is_hidden(name: str) -> bool:
    """Tell whether a file or folder is one that file managers and editors make and do not show."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def natural_key(path: str) -> list[tuple[list[str | int], str]]:
    """Order paths written with ``/`` folder by folder, with numbers by their value.

    >>> sorted(["b/10.txt", "B.txt", "b/2.txt", "a.txt"], key=natural_key)
    ['a.txt', 'b/2.txt', 'b/10.txt', 'B.txt']
    """
    return [
        ([int(run) if i % 2 else run for i, run in enumerate(_NUMBER.split(name.lower()))], name)
        for name in normalize("NFC", path).split("/")
    ]
