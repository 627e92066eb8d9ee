"""The interface of readers, which turn files into batches of text, tokens or counted n-grams."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, Self

from ngramlab import prose
from ngramlab.errors import InputError
from ngramlab.io.sources import Piece, Source
from ngramlab.lazy import Bools, Ints, pa
from ngramlab.plugin.component import Component

#: The markers in ``Counts.ids``. They are numbers, so no word can be mistaken for one.
START, END = -1, -2
#: The field that every document has, the name of its file. The core supplies it, not the reader.
FILE_FIELD = "file"


@dataclass(frozen=True)
class Texts:
    """A batch of running text in valid UTF-8, ideally a few megabytes long.

    ``ends`` are the ascending byte offsets at which a document ends. Text after the last one
    belongs to a document that goes on in the next batch or piece, and must stop at ASCII white
    space, best not after a word that is broken at the end of a line. The end of a file always ends
    a document. Empty documents are skipped and counted.

    ``ids`` has a string for each of the ``ends``: the id that the format gives the document, or
    null if it has none. Such a document is named after its file.

    A reader that selects documents should put an empty one in the place of each that it leaves
    out, and give their number as ``unselected``. Later documents then keep their numbers.

    ``fields`` has a row for each of the ``ends``, and a column of strings for each name that
    ``Reader.with_fields`` was given. ``lemmas`` may give the tags of the text's words.
    """

    data: bytes | memoryview
    ends: Ints
    ids: pa.Array | None = None
    unselected: int = 0
    fields: pa.Table | None = None
    lemmas: Lemmas | None = None

    @classmethod
    def of(
        cls,
        documents: Sequence[str | None] | pa.Array,
        ids: Sequence[str | None] | pa.Array | None = None,
    ) -> Self:
        """Make a batch of whole documents. ``None`` is an empty one."""
        from ngramlab.native.strings import as_strings, buffers

        offsets, data = buffers(as_strings(documents).fill_null(""))
        text, ends = data[offsets[0] : offsets[-1]].data, offsets[1:] - offsets[0]
        return cls(text, ends, None if ids is None else as_strings(ids))


@dataclass(frozen=True)
class Lemmas:
    """Forms with their lemmas: a row for each pair, in any order and with any repeats.

    ``lemmas`` is null where the lemma is unknown; ``cardinal`` marks cardinal numbers.
    ``repeats`` says how many equal rows each stands for, if not one. ``tags`` are parts of speech
    of Universal Dependencies, such as NOUN, or null. ``of_tokens`` gives the row of each token in
    a batch of ``Tokens``; without it, `unit: lemma` uses the language's lemmatiser.
    """

    forms: pa.Array
    lemmas: pa.Array
    cardinal: Bools
    repeats: Ints | None = None
    tags: pa.Array | None = None
    of_tokens: Ints | None = None


@dataclass(frozen=True)
class Tokens:
    """Text that is tokenised already. ``forms`` are strings, or a dictionary array of strings.

    ``ends``, ``ids``, ``unselected`` and ``fields`` are as in ``Texts``, but ``ends`` count tokens.
    The core normalises and lower-cases.
    """

    forms: pa.Array
    ends: Ints
    lemmas: Lemmas | None = None
    ids: pa.Array | None = None
    unselected: int = 0
    fields: pa.Table | None = None


@dataclass(frozen=True)
class Counts:
    """Rows of a count file: ``ids`` has shape (rows, order), in reading order; ``counts`` is int64.

    The ids index ``forms``, or are ``START`` or ``END``; unused forms are ignored. A reader with
    a ``Key`` passes the file's own numbers, no ``forms``, and the ``line`` of the first row within
    its piece. The core lower-cases, adds up repeats, and drops rows that predict START or have END
    in their context.
    """

    ids: Ints
    counts: Ints
    forms: pa.Array | None = None
    lemmas: Lemmas | None = None
    line: int = 1


@dataclass(frozen=True)
class Key:
    """Part of the word list that numbered count files refer to.

    ``start`` and ``end`` are the markers' numbers if this part has them; they are not in ``forms``.
    """

    forms: pa.Array
    numbers: Ints
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Fold:
    """One fold of a corpus's counts, as ``Reader.write`` is given it.

    ``number`` counts from 1. ``words`` is the whole corpus's vocabulary. ``blocks`` can be read
    once; their ids are indices into ``words``, or ``START`` or ``END``. No n-gram comes twice.
    """

    number: int
    order: int
    words: pa.Array
    blocks: Iterator[Counts]


class Reader(Component):
    """Reads one format of corpus, a piece at a time and in bounded memory."""

    kind: ClassVar[str] = "reader"
    #: What ``read`` yields.
    yields: ClassVar[Literal["texts", "tokens", "counts"]] = "texts"
    #: File name endings, less any compression, that choose this reader when none is named.
    suffixes: ClassVar[tuple[str, ...]] = ()
    #: Whether each file of counts is a fold.
    files_are_folds: ClassVar[bool] = False
    #: False for a reader that brings its own corpus.
    needs_paths: ClassVar[bool] = True
    #: Whether every text file is valid in this format. If such a reader was chosen by the files'
    #: names alone, files that another reader ``recognises`` are refused.
    reads_any_text: ClassVar[bool] = False
    #: Whether it makes a document of each line of any text. Advice on too few documents names it.
    lines_are_documents: ClassVar[bool] = False

    @classmethod
    def recognises(cls, head: str) -> bool:
        """Tell whether a file that starts like this is surely in this format, and never for prose.

        ``head`` is the whole lines of the first 4 KB (or the start of a longer first line), with LF
        line ends and no byte-order mark. It decides among readers that share an ending.
        """
        return False

    def select(self, sources: list[Source]) -> list[Source]:
        """Return those of the files found that make up the corpus, in order.

        By default READMEs and the like are left out. If a folder has files with one of the
        ``suffixes``, only those are taken from it.
        """
        from ngramlab.io.companions import select_files

        return select_files(sources, self.suffixes)

    def settle(self, sources: list[Source]) -> Self:
        """Return a copy in which the settings that depend on the files are filled in."""
        return self

    def describe(self) -> str:
        """Complete the sentence "We read ...": the format, and which documents were chosen."""
        content = {"texts": "the text", "tokens": "the tokens", "counts": "n-gram counts"}
        reader = prose.quoted(self.name) + self.described_settings()
        return f"{content[self.yields]} with the reader {reader}"

    @property
    def has_tags(self) -> bool:
        """Whether its batches will have ``Lemmas`` with ``tags``. It is asked after ``settle``."""
        return False

    def for_lemmas(self, sources: list[Source]) -> Reader:
        """Return the reader to settle and use for `unit: lemma`, if lemmas are read differently."""
        return self

    def with_fields(self, names: Sequence[str], sources: list[Source]) -> Self:
        """Return a copy whose batches have the documents' values for these ``fields``.

        Raise ``InputError`` for a field that the documents lack, from a look at the first ones.
        """
        if names:
            raise InputError(
                f"the reader `{self.name}` gives documents no fields, such as `{names[0]}`",
                fix=f"use the field `{FILE_FIELD}`, or a column of a `metadata` table.",
            )
        return self

    @property
    def asked_fields(self) -> tuple[str, ...]:
        """The names that ``with_fields`` was given."""
        return ()

    @property
    def conditions(self) -> tuple[str, ...]:
        """The fields by which this reader chooses documents.

        Those that are columns of a `metadata` table are judged by the core, which calls
        ``meets`` for them, and reads the corpus ``without_conditions``.
        """
        return ()

    def without_conditions(self, names: Collection[str]) -> Self:
        """Return a copy that does not choose documents by these fields."""
        return self

    def meets(
        self, name: str, values: pa.Array, blame: Callable[[int, str, str], InputError]
    ) -> Bools:
        """Tell which values meet the condition on a field.

        ``blame`` makes the error for a value that cannot be judged, from its row, cause and fix.
        """
        raise NotImplementedError

    def split(self, source: Source, size: int) -> list[Piece]:
        """Cut a file into pieces of about ``size`` bytes that workers can read independently."""
        return [Piece(source)]

    @abstractmethod
    def read(self, piece: Piece) -> Iterator[Texts] | Iterator[Tokens] | Iterator[Counts]:
        """Yield the piece's content. Raise ``InputError`` with file and line for bad input."""

    def is_one_document(self, text: bytes) -> bool:
        """Tell whether ``read`` would yield a small file of UTF-8 unchanged, as one document.

        The core then takes many such files at once, and does not call ``read`` for them.
        """
        return False

    def key(self) -> Iterator[Key] | None:
        """Yield the word list in parts, if the count files hold numbers in place of words."""
        return None

    @classmethod
    def write(cls, fold: Fold, folder: Path) -> None:
        """Write a fold in this format into an empty folder, for ``ngramlab count --format NAME``.

        Optional. Folds are written at the same time, and their files then put into one folder, so
        the names must differ. Write what all folds share, such as a key, with the first.
        """
        raise NotImplementedError

    def warnings(self) -> list[str]:
        """Return warnings about the format that matter to a study, such as a frequency cut-off."""
        return []
