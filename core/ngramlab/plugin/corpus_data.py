"""The corpus data that predictors receive: counts by document, and texts as they were written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from ngramlab.lazy import Ints, np, pa, pc
from ngramlab.native.strings import as_strings


@dataclass(frozen=True)
class DocumentCounts:
    """A block of a corpus's word-by-document table: arrays with a row for each pair that occurs.

    No pair comes twice, within a block or across blocks. A document's rows may span blocks.
    """

    #: The word's id.
    word: Ints
    #: A number that stands for the document: its row, from 0, among the documents used.
    document: Ints
    #: How often the word occurs in the document.
    count: Ints
    #: The length of the document, without markers.
    document_tokens: Ints


@dataclass(frozen=True)
class Passages:
    """Texts as they were written, with the place of each of their tokens.

    The tokens of text i are ``offsets[i]`` to ``offsets[i + 1]``. Token j of that text is written
    ``text[starts[j] : stops[j]]``, and the corpus counts it as ``forms[j]``. The two can differ in
    more than capitals, as where a word has a soft hyphen. The texts are in NFC with line feeds, and
    are changed in two ways only: words broken at a line's end are joined, and sentence markers go.
    """

    #: Documents or stretches of them, or the items of a table, with capitals and punctuation.
    texts: pa.Array
    offsets: Ints
    forms: pa.Array
    #: These two count characters, as Python's strings do.
    starts: Ints
    stops: Ints
    #: True for stimuli and reading times. The tokens are then what stands between spaces, such as
    #: `England,`, and a model that has a tokeniser of its own must add up their parts.
    between_spaces: bool = False

    @classmethod
    def of_words(cls, texts: Sequence[str] | pa.Array) -> Self:
        """Take what stands between white space as the tokens, and put one space between them.

        >>> passages = Passages.of_words(["In  England,", "it"])
        >>> passages.texts.to_pylist(), passages.starts.tolist(), passages.stops.tolist()
        (['In England,', 'it'], [0, 3, 0], [2, 11, 2])
        """
        return cls.of_tokens(split_at_spaces(as_strings(texts)), between_spaces=True)

    @classmethod
    def of_tokens(cls, lists: pa.Array, *, between_spaces: bool = False) -> Self:
        """Make a text of each list of tokens, by putting a space between them."""
        tokens, counts = lists.flatten(), np.asarray(pc.list_value_length(lists))
        offsets = np.append(0, np.cumsum(counts))
        lengths = np.asarray(pc.utf8_length(tokens))
        before = np.append(0, np.cumsum(lengths + 1))
        starts = before[:-1] - np.repeat(before[offsets[:-1]], counts)
        texts = pc.binary_join(lists, pa.scalar(" ", pa.large_string()))
        return cls(texts, offsets, tokens, starts, starts + lengths, between_spaces)

    def part(self, first: int, last: int) -> Self:
        """Return the texts from ``first`` up to ``last``, which is left out."""
        tokens = slice(self.offsets[first], self.offsets[last])
        return replace(
            self,
            texts=self.texts[first:last],
            offsets=self.offsets[first : last + 1] - self.offsets[first],
            forms=self.forms[tokens],
            starts=self.starts[tokens],
            stops=self.stops[tokens],
        )


def split_at_spaces(texts: pa.Array) -> pa.Array:
    """Return for each text the list of what stands between its white space. A null has none."""
    split = pc.utf8_split_whitespace(texts.fill_null(""))
    is_word = np.asarray(pc.binary_length(split.values)) > 0
    offsets = np.append(0, np.cumsum(is_word))[np.asarray(split.offsets)]
    return pa.LargeListArray.from_arrays(offsets, split.values.filter(is_word))
