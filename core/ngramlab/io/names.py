"""File names: which are hidden, and the order in which the others are read."""

import re
from unicodedata import normalize

_NUMBER = re.compile(r"([0-9]+)")
#: The folder that the cache makes inside --cache-dir, which may well lie among the texts.
CACHE_FOLDER = "ngramlab-entries"
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "icon\r", CACHE_FOLDER}


def is_hidden(name: str) -> bool:
    """Tell whether a file or folder is one that programs make for themselves and do not show.

    >>> is_hidden(".DS_Store"), is_hidden("...und dann.txt")
    (True, False)
    """
    is_title = name.startswith(("..", ". "))
    return (name.startswith((".", "~$")) and not is_title) or name.lower() in _LITTER


def natural_key(path: str) -> list[tuple[list[str | int], str]]:
    """Order paths written with ``/`` folder by folder, with numbers by their value.

    >>> sorted(["b/10.txt", "B.txt", "b/2.txt", "a.txt"], key=natural_key)
    ['a.txt', 'b/2.txt', 'b/10.txt', 'B.txt']
    """
    key = []
    for name in normalize("NFC", path).split("/"):
        runs: list[str | int] = _NUMBER.split(name.lower())
        runs[1::2] = map(int, runs[1::2])
        key.append((runs, name))
    return key
