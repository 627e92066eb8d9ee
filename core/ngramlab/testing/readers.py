"""The conformance checks for readers, which run on sample files that the author gives."""

import gzip
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import cache
from itertools import pairwise, zip_longest
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ngramlab.corpus.batches import batches_of
from ngramlab.corpus.inputs import Inputs, resolve
from ngramlab.errors import InputError
from ngramlab.io.sources import Piece, Source
from ngramlab.plugin.reader import END, START, Counts, Reader, Texts, Tokens
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.document import validated
from ngramlab.testing.trial import Checks, ConformanceError, Trial, require

#: Each sample is split into about so many pieces.
_PIECE_COUNTS = (2, 3, 7, 64)


def read_documents(reader: Reader, *paths: str | PathLike[str]) -> list[list[str]]:
    """Return the documents that are not empty: their tokens, or their text cut at white space."""
    inputs = _inputs(reader, paths)
    assert inputs.reader is not None
    return [d for source in inputs.sources for d in _content(inputs.reader, [Piece(source)])]


def _inputs(reader: Reader, paths: Sequence[object]) -> Inputs:
    if reader.needs_paths and not paths:
        raise InputError("there is no file to try it on", fix="give a small one with --sample.")
    return resolve(validated(CorpusSpec, {"reader": reader, "paths": list(paths)}))


def _batches(reader: Reader, pieces: Sequence[Piece]) -> list[Any]:
    """Read pieces as workers might: each with its own copy of the reader, and the last first."""
    sent = (deepcopy((reader, piece)) for piece in reversed(pieces))
    backwards = [list(batches_of(*task)) for task in sent]
    return [batch for some in reversed(backwards) for batch in some]


def _content(reader: Reader, pieces: Sequence[Piece]) -> list[Any]:
    """Return a file's documents, or its summed counts."""
    batches = _batches(reader, pieces)
    return _summed(batches) if reader.yields == "counts" else _documents(batches)


def _ids(reader: Reader, pieces: Sequence[Piece]) -> list[str]:
    """Return the ids that the reader gives a file's documents."""
    batches = [] if reader.yields == "counts" else _batches(reader, pieces)
    given = [batch.ids.to_pylist() for batch in batches if batch.ids is not None]
    return [id_ for ids in given for id_ in ids if id_]


def _documents(batches: Iterable[Texts | Tokens]) -> list[list[str]]:
    documents: list[list[str]] = [[]]
    open_word = b""
    for batch in batches:
        edges = [0, *batch.ends, None]
        if isinstance(batch, Tokens):
            forms = batch.forms.to_pylist()
            parts = [forms[a:b] for a, b in pairwise(edges)]
        else:
            data = bytes(batch.data)
            texts = [data[a:b] for a, b in pairwise(edges)]
            require(
                not (open_word and texts[0][:1].strip()),
                f"A batch stops at {open_word!r}, and the next goes on with {texts[0][:20]!r}. "
                "A batch must stop at white space or at the end of a document.",
            )
            open_word = texts[-1].split()[-1] if texts[-1][-1:].strip() else b""
            parts = [[_decoded(word) for word in text.split()] for text in texts]
        documents[-1] += parts[0]
        documents += parts[1:]
    return [document for document in documents if document]


def _decoded(word: bytes) -> str:
    try:
        return word.decode()
    except UnicodeDecodeError:
        raise ConformanceError(
            f"It yielded {word[:40]!r}, which is not UTF-8. `ends` count bytes, not characters; "
            "and a file in another encoding needs an InputError."
        ) from None


def _summed(batches: Iterable[Counts]) -> list[Any]:
    totals: Counter[tuple[str, ...]] = Counter()
    for batch in batches:
        forms = [] if batch.forms is None else batch.forms.to_pylist()
        names = dict(enumerate(forms)) | {START: "START", END: "END"}
        for ids, count in zip(batch.ids.tolist(), batch.counts.tolist(), strict=True):
            totals[tuple(str(names.get(i, i)) for i in ids)] += count
    return sorted(totals.items())


def _require_same(whole: list[Any], other: list[Any], source: Source, how: str) -> None:
    for number, (one, two) in enumerate(zip_longest(whole, other, fillvalue="nothing"), 1):
        if one != two:
            raise ConformanceError(
                f"Item {number} of {source} is\n  {str(one)[:200]} as it stands, but\n"
                f"  {str(two)[:200]} {how}."
            )


def _content_of_copy(reader: Reader, name: str, data: bytes) -> list[Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(data)
        return _content(reader, [Piece(Source(path, len(data)))])


def checks(given: Reader, trial: Trial) -> Checks:
    """Return the checks of a reader, by name."""

    @cache
    def settled() -> tuple[Reader, dict[Source, list[Any]]]:
        inputs = _inputs(given, trial.samples)
        reader = inputs.reader or given
        return reader, {source: _content(reader, [Piece(source)]) for source in inputs.sources}

    def reads() -> None:
        reader, contents = settled()
        require(any(contents.values()), "It found no words in the samples.")
        for part in reader.key() or ():
            require(len(part.forms) == len(part.numbers), "The key lacks a number for some word.")

    def splits() -> None:
        reader, contents = settled()
        for source, whole in contents.items():
            for size in {source.size // number + 1 for number in _PIECE_COUNTS}:
                if (pieces := reader.split(source, size)) == [Piece(source)]:
                    continue
                how = f"in {len(pieces)} pieces of about {size:,} bytes"
                try:
                    _require_same(whole, _content(reader, pieces), source, how)
                    ids = _ids(reader, [Piece(source)])
                    _require_same(ids, _ids(reader, pieces), source, f"{how}, by its id")
                except InputError as error:
                    raise ConformanceError(f"It refuses the sample {how}: {error}") from None

    def unpacks() -> None:
        reader, contents = settled()
        for source, whole in contents.items():
            with source.open() as file:
                packed = gzip.compress(file.read())
            # A format that needs to seek may refuse a compressed file, but not misread it.
            with suppress(InputError):
                found = _content_of_copy(reader, f"{source.name}.gz", packed)
                _require_same(whole, found, source, "compressed. Read it with `source.open()`")

    def refuses() -> None:
        reader, contents = settled()
        for source in contents:
            with source.open() as file:
                data = file.read()
            damaged = data[: len(data) // 2] + b"\xff" + data[len(data) // 2 :]
            try:
                with suppress(InputError):
                    _content_of_copy(reader, source.name, damaged)
            except Exception as error:
                error.add_note(f"This was {source} with the byte 0xFF put in its middle.")
                error.add_note("For bad input, raise ngramlab.InputError with the file and line.")
                raise

    found = {"reads the samples": reads, "does not depend on how files are split": splits}
    if given.needs_paths:
        found |= {"reads compressed files alike": unpacks, "blames a damaged file": refuses}
    return found
