"""Recognises the files in a corpus's folder that are not texts, such as READMEs."""

import re
from collections.abc import Sequence

from ngramlab.io.sources import Source

#: The names of files that accompany a corpus: READMEs, licences, checksums and backups.
_COMPANION = re.compile(
    r"(?:(?:.*[-_])?readme|read[-_ ]me|licen[cs]e|liesmich|changelog|meta_?data"
    r"|(?:md5|sha\d+|check)sums?)(?:[-_.][a-z]{2})?(?:\.[a-z]+)?|.*\.(?:md5|sha\d+|bak)|.*~"
)
#: Names that such a file may have, but so may a text: `manifest.txt`, `poetic_licence.txt`.
_POSSIBLE_COMPANION = re.compile(
    r"(?:.*[-_])??(licen[cs]e)(?:[-_.][a-z]{2})?(?:\.[a-z]+)?"
    r"|(lizenz|copying|copyright|notice|authors|contributing|citation|manifest|stats)(?:\.[a-z]+)?"
)


def select_files(sources: Sequence[Source], suffixes: tuple[str, ...]) -> list[Source]:
    """Choose the corpus for ``Reader.select``. The run reports the files that are left out.

    A file that the user named is always in. Of those found in folders, globs and archives,
    READMEs and the like are out, and so are other endings if any file has one of ``suffixes``.
    """
    kept = without_companions(sources)
    if any(not source.named and source.name.endswith(suffixes) for source in kept):
        return [source for source in kept if source.named or source.name.endswith(suffixes)]
    return kept


def without_companions(sources: Sequence[Source]) -> list[Source]:
    """Leave out the READMEs and the like that the user did not name.

    A name that a text might have too, such as `notice`, marks a companion only if it is written in
    capitals, or if no other file has its ending.
    """
    kept = [s for s in sources if s.named or not _COMPANION.fullmatch(s.name)]
    doubtful = {s: m for s in kept if not s.named and (m := _POSSIBLE_COMPANION.fullmatch(s.name))}
    if not doubtful:
        return kept
    endings = {ending_of(source) for source in kept if source not in doubtful}
    companions = {
        source
        for source, match in doubtful.items()
        if (match[1] or match[2]).upper() in (source.member or source.path.name).rpartition("/")[2]
        or (endings and ending_of(source) not in endings)
    }
    return [source for source in kept if source not in companions]


def ending_of(source: Source) -> str:
    """Return the last ending of a file's name, without its dot; empty if it has none."""
    return source.name.rpartition(".")[2] if "." in source.name else ""
