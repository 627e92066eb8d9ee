"""Reads an ARPA file from any tool into a model file, within the memory budget."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab.corpus.alphabet import alphabetical_order
from ngramlab.corpus.markers import END_ID, FIRST_WORD_ID, START_ID
from ngramlab.errors import InputError
from ngramlab.io.blocks import Block, read_blocks
from ngramlab.io.columns import Rows
from ngramlab.io.decoding import ENCODING_FIX
from ngramlab.io.sources import Piece, Source
from ngramlab.lazy import Array, Floats
from ngramlab.lm import model_file
from ngramlab.lm.arpa import IRSTLM_FIX, LOG_ZERO, MARKERS, SIGNATURE, UNKNOWN
from ngramlab.lm.ngram_sorter import NgramSorter, RepeatedError
from ngramlab.lm.tree import Header, Tree
from ngramlab.lm.vocabulary import Vocabulary
from ngramlab.native.interning import Interner
from ngramlab.native.strings import as_strings, composed
from ngramlab.prose import counted
from ngramlab.runtime.budget import Budget

_SIZE = re.compile(r"ngram\s+(\d+)\s*=\s*(\d+)", re.IGNORECASE)
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)$"
#: Some tools round a certain word's logarithm to a little above 0.
_ROUNDING = 1e-4
_LARGEST_BACKOFF = 300
_MAKE_AGAIN = "write or copy the model again."
#: IRSTLM's interpolated and quantised forms look like ARPA, but their numbers mean something else.
_IRSTLM_FORMS = ("iARPA", "qARPA")
_ENCODING_FIX = (
    "name its encoding, as in `--model-encoding latin-1`, or in Python "
    '`load_model(path, encoding="latin-1")`.'
)


class _Ngrams(NamedTuple):
    """N-grams of one length. ``ids`` has a row of words for each, in the order of the file."""

    ids: Array
    probability: Floats
    backoff: Floats


class _Parser:
    """Reads a file's structure, and checks it against the sizes that the file declares."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._encoding = source, encoding
        #: The declared number of n-grams of each length.
        self.sizes: list[int] = []
        #: The settings that a file of ours records.
        self.settings: dict[str, Any] = {}

    def __iter__(self) -> Iterator[tuple[int, Rows]]:
        """Yield runs of n-gram lines, each with the length of its n-grams."""
        self.sizes = []
        # The length is -1 in the comments, and 0 among the declared sizes.
        length, count = -1, 0
        for title, rows in self._runs():
            if length < 0 and title != "\\data\\":
                self._read_comments(rows)
            elif title:
                if length > 0 and count != self.sizes[length - 1]:
                    declared = f"declares {self.sizes[length - 1]:,} {length}-grams"
                    raise rows.error(0, f"the file {declared}, but has {count:,}", _MAKE_AGAIN)
                if length == 0 and not self.sizes:
                    raise rows.error(0, "no line `ngram 1=...` comes before this", _MAKE_AGAIN)
                length, count = length + 1, 0
                due = f"\\{length}-grams:" if length <= len(self.sizes) else "\\end\\"
                if length and title != due:
                    raise rows.error(0, f"expected `{due}` here", _MAKE_AGAIN)
                if title == "\\end\\":
                    return
            elif length == 0:
                self._read_sizes(rows)
            else:
                count += len(rows)
                if count <= self.sizes[length - 1]:  # Any more are only counted, for the error.
                    yield length, rows
        if length < 0:
            cause = "this is neither a model file nor ARPA, which has a line `\\data\\`"
            fix = "give a file that `ngramlab train` wrote, or another tool's ARPA text."
            raise InputError(cause, file=self._source, fix=fix)
        raise InputError("the file stops before `\\end\\`", file=self._source, fix=_MAKE_AGAIN)

    def _runs(self) -> Iterator[tuple[str, Rows]]:
        """Cut the file at its titles, which are the lines that begin with a backslash.

        Yield each title with its row, and each run of rows between titles with an empty string.
        """
        for block in self._blocks():
            rows = Rows.of(block, "\t ", runs=True)
            titles = np.flatnonzero(rows.initials() == ord("\\"))
            for start, stop in pairwise(np.unique([0, *titles, *(titles + 1), len(rows)])):
                some = rows[start:stop]
                yield some.rest(0)[0].as_py().lower() if start in titles else "", some

    def _blocks(self) -> Iterator[Block]:
        try:
            yield from read_blocks(Piece(self._source), self._encoding)
        except InputError as error:
            if error.fix == ENCODING_FIX:  # That advice is for a corpus's reader.
                error.fix = _ENCODING_FIX
            raise

    def _read_comments(self, rows: Rows) -> None:
        lines = rows.rest(0)
        for row in np.flatnonzero(pc.is_in(rows.strings(0), as_strings(_IRSTLM_FORMS))).tolist():
            cause = f"this is IRSTLM's {lines[row].as_py().split()[0]}, and not ARPA"
            raise rows.error(row, cause, IRSTLM_FIX)
        for row in np.flatnonzero(pc.starts_with(lines, SIGNATURE + "{")).tolist():
            try:
                about = json.loads(lines[row].as_py().removeprefix(SIGNATURE))
                self.settings = Header(order=1, unknown=0, **about).model_dump(include=set(about))
            except (ValueError, TypeError):
                raise rows.error(
                    row, "this record of the settings is damaged", _MAKE_AGAIN
                ) from None

    def _read_sizes(self, rows: Rows) -> None:
        for row, line in enumerate(rows.rest(0).to_pylist()):
            due = len(self.sizes) + 1
            if not (size := _SIZE.fullmatch(line)) or int(size[1]) != due:
                raise rows.error(row, f"expected `ngram {due}=` and a number here", _MAKE_AGAIN)
            self.sizes.append(int(size[2]))


def _powers(rows: Rows, column: int, what: str, largest: float) -> Floats:
    """Read a column of logarithms up to ``largest``, and return 10 to the power of each."""
    texts = rows.strings(column)
    try:
        logs = np.asarray(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        is_number = np.asarray(pc.match_substring_regex(texts, _NUMBER))
        raise rows.error(int(is_number.argmin()), f"the {what} is not a number") from None
    rows.check(logs <= largest, f"this is not the log10 of a {what}")
    return np.where(logs > LOG_ZERO, 10.0**logs, 0)


def _parse(rows: Rows, length: int, words: Interner) -> _Ngrams:
    """Read lines of one section. The 1-grams' words are added to ``words``."""
    weighted = rows.widths == length + 2
    is_whole = weighted | (rows.widths == length + 1)
    expected = f"a probability, {counted(length, 'word')} and perhaps a back-off weight"
    rows.check(is_whole, f"expected {expected}")
    probability = np.minimum(_powers(rows, 0, "probability", _ROUNDING), 1)
    backoff = np.ones(len(rows))
    backoff[weighted] = _powers(rows[weighted], length + 1, "back-off weight", _LARGEST_BACKOFF)
    listed = len(words)
    ids = words.number(rows.strings(range(1, length + 1))).reshape(-1, length)
    if length > 1:
        are_listed = np.asarray((ids < listed).all(axis=1))
        rows.check(are_listed, "a word of this line is not among the 1-grams")
    return _Ngrams(ids, probability, backoff)


def read_arpa(
    source: Source, path: Path, budget: Budget, scratch: Path, encoding: str | None = None
) -> None:
    """Write an ARPA file's model as an exact model file at ``path``."""
    words, parser = Interner(), _Parser(source, encoding)
    words.number(as_strings([*MARKERS, *UNKNOWN]))
    first_word, sorter, singles = len(words), None, list[_Ngrams]()
    for length, rows in parser:
        if sorter is None:
            budget.check_vocabulary(parser.sizes[0])
            sorter = NgramSorter(len(parser.sizes), first_word + parser.sizes[0], budget, scratch)
        ngrams = _parse(rows, length, words)
        sorter.add(*ngrams)
        if length == 1:
            singles.append(ngrams)
    listed = np.concatenate([np.empty(0, np.uint32), *(some.ids[:, 0] for some in singles)])
    _check_markers(source, listed, len(parser.sizes))
    assert sorter is not None
    if (times := np.bincount(listed)).max() > 1:
        raise _listed_twice(parser, words, [int(times.argmax())])
    unigrams = np.zeros(len(words))
    unigrams[listed] = np.concatenate([some.probability for some in singles])
    unigrams[START_ID] = 0
    unknown = FIRST_WORD_ID + int(unigrams[FIRST_WORD_ID:first_word].argmax())
    known = unigrams > 0
    known[FIRST_WORD_ID:first_word] = False
    if parser.settings:  # Our own files list the words that are only contexts last.
        known[listed[np.cumsum(listed == unknown) > 0]] = False
    with model_file.writing(path) as model:
        try:
            roots = sorter.build(model.add_cells, len(words))
        except RepeatedError as repeated:
            raise _listed_twice(parser, words, *repeated.args) from None
        header = Header(order=len(parser.sizes), unknown=unknown, **parser.settings)
        vocabulary = _vocabulary(words.strings()[first_word:], first_word)
        model.finish(Tree(header, vocabulary, roots[:0], roots, unigrams, unigrams, known))


def _check_markers(source: Source, listed: Array, order: int) -> None:
    """Refuse a model that has no markers, or spells them otherwise: it cannot score a sentence."""
    needed = [START_ID, END_ID] if order > 1 else [END_ID]
    if missing := [f"`{MARKERS[id_]}`" for id_ in needed if id_ not in listed]:
        raise InputError(
            f"the 1-grams have no {' and no '.join(missing)}",
            file=source,
            fix="spell the start of a sentence `<s>` and its end `</s>`, in small letters, "
            "throughout the file; or train the model on text that has these markers.",
        )


def _vocabulary(words: pa.Array, first_id: int) -> Vocabulary:
    """Make the vocabulary. Text is read in NFC, so words are too, unless two would become one."""
    in_nfc = composed(words)
    numbers: Array = Interner().number(in_nfc)
    words = as_strings(pc.if_else(np.bincount(numbers)[numbers] == 1, in_nfc, words))
    order = alphabetical_order(words)
    return Vocabulary.of(words.take(order), order + first_id)


def _listed_twice(parser: _Parser, words: Interner, ngram: list[int]) -> InputError:
    """Make the error for a repeated n-gram, reading the file again to find its second line."""
    length, earlier = len(ngram), 0
    for rows in (rows for n, rows in parser if n == length):
        found = np.flatnonzero((_parse(rows, length, words).ids == ngram).all(axis=1))
        if earlier + len(found) > 1:
            break
        earlier += len(found)
    cause = f"this {length}-gram is listed twice"
    return rows.error(int(found[1 - earlier]), cause, "keep one of the two lines.")
