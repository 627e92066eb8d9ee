"""Per-word values that were computed elsewhere, as a predictor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from pydantic import Field

import ngramlab
from ngramlab import InputError, prose
from ngramlab.io.tables import TableFormat
from ngramlab.lazy import Bools, Floats, Ints, np, pa, pc

if TYPE_CHECKING:
    from ngramlab.io.tables import Table

#: The surprisal of the smallest probability that a float can hold.
_MOST_BITS = 1074
#: True surprisals can rise somewhat with the counts, as under ML on little text, but not so far.
_RISES_LIKE_A_FREQUENCY = 0.9
_FEWEST_TO_JUDGE = 10
_GIVE_BITS = (
    "give surprisals, which are -log2 of probabilities and grow with rarity. For other values, "
    "set `unit`, and `falls: true` if rarer words have smaller ones."
)
_NO_UNIGRAMS = "name frequencies as `count` and leave `unigram_bits` out, or give surprisals."


@dataclass(frozen=True)
class _Columns:
    """The checked columns of the table, in its own order."""

    words: pa.Array
    values: Floats
    counts: Ints | None
    unigram_bits: Floats | None


class Values(TableFormat, ngramlab.Predictor):
    """A table with a value for each word, such as published surprisals or ages of acquisition.

    A column is given by its name, or by its position counted from 1.
    """

    name: ClassVar[str] = "values"
    path: ngramlab.InputPath = Field(
        alias="values", description="A table with a row for each word."
    )
    word: str | int = Field(default="word", description="The column of words.")
    context_bits: str | int = Field(default="context_bits", description="The column of values.")
    called: str | None = Field(
        default=None,
        alias="label",
        description="What the report calls the values. Default: the model's name.",
    )
    measured_in: str = Field(
        default="bits",
        alias="unit",
        description="The unit of the values. With `bits`, values that cannot be surprisals, such "
        "as log probabilities, are refused.",
    )
    falls: bool | None = Field(
        default=None,
        description="Whether rarer words have smaller values, as with frequencies. If this is not "
        "set, they are taken to have larger ones, and a run stops if they clearly do not.",
    )
    count: str | int | None = Field(
        default=None,
        description="The column of counts. Default: `count` if there is one, else the corpus's.",
    )
    unigram_bits: str | int | None = Field(
        default=None,
        description="The column of unigram surprisals. Default: `unigram_bits` if there is one, "
        "else -log2 of the relative frequency.",
    )
    where: dict[str, str] = Field(
        default={}, description="Use only the rows that have these values in these columns."
    )
    tokens: int | None = Field(
        default=None,
        ge=1,
        description="The number of tokens in the corpus that the counts come from. It is needed "
        "to report what share of the tokens the analysed words cover.",
    )
    size: str | None = Field(
        default=None,
        description="Which of the spec's `sizes` the values are reported under. Default: the "
        "largest.",
    )

    @property
    def label(self) -> str:
        return self.called or ""

    @property
    def unit(self) -> str:
        return self.measured_in

    @property
    def falls_with_surprisal(self) -> bool:
        return bool(self.falls)

    @property
    def needs_corpus(self) -> bool:
        return False

    def describe(self) -> str:
        rows = f", in the rows with {prose.setting(self.where)}" if self.where else ""
        column = prose.quoted(str(self.context_bits))
        return f"its value in the column {column} of {prose.setting(self.path)}{rows}"

    def at_sizes(self, sizes: Sequence[str]) -> Sequence[str]:
        if self.size is not None and self.size not in sizes:
            cause = f"the spec has no size `{self.size}`"
            raise InputError(cause, fix=ngramlab.did_you_mean(self.size, sizes))
        return [self.size or sizes[-1]]

    def check(self, corpus: ngramlab.CorpusOutline) -> None:
        table = corpus.load(self._read)
        if table.counts is not None:
            self._check_direction(table.values, table.unigram_bits, table.counts)

    def values(self, corpus: ngramlab.CorpusView) -> ngramlab.WordValues:
        table = corpus.outline.load(self._read)
        found = corpus.own_words(
            table.words,
            table.values,
            counts=table.counts,
            unigram_bits=table.unigram_bits,
            tokens=self.tokens,
        )
        if table.counts is None:
            columns = found.columns
            self._check_direction(columns.context_bits, columns.unigram_bits, columns.count)
        return found

    def _check_direction(self, values: Floats, unigram_bits: Floats | None, counts: Ints) -> None:
        """Refuse frequencies or probabilities in place of bits, which would reverse the verdict."""
        from ngramlab.stats.spearman import check_direction

        rarity = -np.where(counts > 0, counts, np.nan)
        if unigram_bits is not None:
            cause = "`unigram_bits` rises with the counts, as frequencies and Zipf values do"
            check_direction(unigram_bits, rarity, cause=cause, fix=_NO_UNIGRAMS, file=self.path)
        known = values[~np.isnan(values + rarity)]
        if self.falls is None and len(known) >= _FEWEST_TO_JUDGE:
            may_be_surprisals = self.unit == "bits" and known.max() > 1
            check_direction(
                values,
                rarity,
                below=-_RISES_LIKE_A_FREQUENCY if may_be_surprisals else 0,
                cause=f"`{self.context_bits}` rises with the counts, as frequencies do",
                fix=f"{_GIVE_BITS} If it is meant so, set `falls: false`.",
                file=self.path,
            )

    def _read(self, corpus: ngramlab.CorpusOutline) -> _Columns:
        from ngramlab.io.tables import read_rows

        named = [self.word, self.context_bits, self.count, self.unigram_bits]
        table = read_rows(self.path, self, named, corpus.language, self.where)
        table.refuse_totals(self.word)
        rows = _Rows(table, corpus.normalize(table.text(self.word)))
        rows.refuse(np.asarray(rows.words.is_null()), "this row has no word", "delete it.")
        rows.refuse(
            np.asarray(pc.index_in(rows.words, rows.words)) != np.arange(len(table)),
            "the word {word} has a row already, perhaps in another letter case",
            "choose rows with `where: {model: NAME}`, merge them, or set "
            "`corpus.lowercase: false`.",
        )
        unigram_bits = None
        if column := self.unigram_bits or table.find(["unigram_bits"]):
            unigram_bits = rows.bits(column, _NO_UNIGRAMS)
            cause = f"the column `{column}` is negative for {{word}}"
            rows.refuse(unigram_bits < 0, cause, _NO_UNIGRAMS)
        if self.unit == "bits" and not self.falls:
            values = rows.bits(self.context_bits, _GIVE_BITS)
        else:
            values = table.numbers(self.context_bits)
        return _Columns(rows.words, values, self._counts(rows, corpus.exists), unigram_bits)

    def _counts(self, rows: _Rows, has_corpus: bool) -> Ints | None:
        if not (column := self.count or rows.table.find(["count"])):
            if has_corpus:
                return None
            fix = "name the column of counts with `count`, or give a corpus to count."
            raise InputError("there is no column `count`", file=rows.table.file, fix=fix)
        numbers = rows.table.numbers(column)
        is_whole = (numbers >= 0) & (numbers < 2**62) & (numbers == np.floor(numbers))
        cause = "the count of {word} is not a whole number"
        rows.refuse(~is_whole, cause, "give raw counts as `count`.")
        if self.tokens is not None and self.tokens < numbers.sum():
            cause = f"`tokens` is {self.tokens:,}, but the counts add up to {numbers.sum():,.0f}"
            raise InputError(cause, fix="correct it, or leave it out.")
        return numbers.astype(np.int64)


@dataclass(frozen=True)
class _Rows:
    """A table with its words, so that an error can name the word of the row at fault."""

    table: Table
    words: pa.Array

    def refuse(self, is_wrong: Bools, cause: str, fix: str) -> None:
        """Raise an error for the first wrong row, whose word replaces `{word}` in ``cause``."""
        if len(wrong := np.flatnonzero(is_wrong)):
            word = f"`{self.words[wrong[0]]}`"
            raise self.table.error(wrong[0], cause.replace("{word}", word), fix)

    def bits(self, column: str | int, fix: str) -> Floats:
        values = self.table.numbers(column)
        if (values < 0).sum() > (values > 0).sum():
            cause = f"the column `{column}` is mostly negative, as for {{word}}"
            self.refuse(values < 0, cause, "give surprisals, the negatives of log probabilities.")
        is_huge = np.isfinite(values) & (values > _MOST_BITS)
        self.refuse(is_huge, f"the column `{column}` is too large to be bits, as for {{word}}", fix)
        return values
