"""Which of the files found are the corpus, and which reader their names call for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ngramlab.errors import InputError
from ngramlab.files.sources import Source
from ngramlab.interfaces.reader import Reader
from ngramlab.registry import installed

_PAPERWORK = re.compile(
    r"(?:(?:.*[-_])?(?:read[-_ ]?me|licen[cs]e)(?:[-_.][a-z]{2})?|liesmich|lizenz|copying|copyright"
    r"|notice|authors|contributing|citation|changelog|manifest|meta_?data|stats|(?:md5|sha\d+|check)sums?)"
    r"(?:\.[a-z]+)?|.*\.(?:md5|sha\d+|bak)|.*~"
)


def is_paperwork(source: Source) -> bool:
    """Tell whether a file that the user did not name is a README, a licence or the like."""
    return not source.named and _PAPERWORK.fullmatch(source.name) is not None


def select_files(sources: Sequence[Source], suffixes: tuple[str, ...]) -> list[Source]:
    """Choose the corpus for ``Reader.select``.

    A file that the user named is always in. Of those found in folders, globs and archives,
    paperwork is out, and so are files with other endings if any has one of ``suffixes``.
    """
    kept = [source for source in sources if not is_paperwork(source)]
    if any(not source.named and source.name.endswith(suffixes) for source in kept):
        return [source for source in kept if source.named or source.name.endswith(suffixes)]
    return kept


def choose_reader(sources: Sequence[Source]) -> Reader:
    """Return the reader that the files' names call for; the longest known ending decides."""
    readers = {c.name: c for c in installed().components("reader") if issubclass(c, Reader)}
    claims: dict[str, list[str]] = {}
    for name, reader in readers.items():
        for suffix in reader.suffixes:
            claims.setdefault(suffix.lower(), []).append(name)
    lengths = sorted({len(suffix) for suffix in claims}, reverse=True)
    fix = (
        f"name it with `reader:` or --reader: {', '.join(sorted(readers))}. "
        "Save a PDF or Word document as text first, and a workbook as CSV."
    )

    examples: dict[str, Source] = {}
    candidates = [source for source in sources if not is_paperwork(source)]
    for source in candidates:
        name = source.name
        ending = next((name[-n:] for n in lengths if name[-n:] in claims), None)
        if ending is None and source.named:
            raise InputError("the file's name does not tell its format", file=source, fix=fix)
        if ending and (source.named or ending not in examples):
            examples[ending] = source
    if not examples:
        first = next(iter(candidates or sources), None)
        raise InputError("no file's name tells the corpus's format", file=first, fix=fix)

    # Beside `x-sentences.txt`, the other `.txt` files of a download are its by-products.
    chosen = {
        name: source
        for ending, source in examples.items()
        if source.named or not any(e != ending and e.endswith(ending) for e in examples)
        for name in claims[ending]
    }
    if len(chosen) > 1:
        formats = ", ".join(f"`{name}` for {source}" for name, source in chosen.items())
        raise InputError(
            f"the file names call for different readers: {formats}",
            fix="name one with `reader:` or --reader, or give only the files of one format.",
        )
    return Reader.model_validate(next(iter(chosen)))
