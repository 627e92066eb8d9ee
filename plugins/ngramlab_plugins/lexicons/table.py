"""The `table` lexicon, which takes values for words from the user's own table."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

import ngramlab
from ngramlab import invalid
from ngramlab.io.tables import TableSettings
from ngramlab.lazy import Bools, Floats, np, pa, pc
from ngramlab_plugins.lexicons.entries import Entries, Values

if TYPE_CHECKING:
    from ngramlab.io.tables import Table

WORD_HEADERS = ("word", "words", "word form", "wordform", "form", "spelling", "wort", "wortform")


def refuse_rows(table: Table, column: str | int, wrong: Bools, what: str, fix: str) -> None:
    """Raise an error for the first row that is ``wrong``, quoting its cell."""
    if wrong.any():
        row = int(wrong.argmax())
        cell = table.text(column)[row].as_py()
        name = table.names[table.index(column)] or column
        shown = f"`{cell[:60]}`" if cell else "an empty cell"
        raise table.error(row, f"in the column `{name}`, {shown} is not {what}", fix)


class AnyTable(TableSettings, ngramlab.Lexicon):
    """Any table with a column of words and columns of numbers, such as reaction times."""

    name: ClassVar[str] = "table"
    word: str | int | None = Field(
        default=None,
        description="The column of words, by name or by position from 1. Default: the one called "
        "`word` or the like, or else the only one with text.",
    )
    columns: dict[str, str | int] = Field(
        default={},
        description="Further names for columns, as in `{duration: mean_ms}` or `{rt: 2}`.",
    )
    repeated: Literal["mean", "sum", "first", "refuse"] = Field(
        default="mean",
        description="How to combine the rows of a word that is listed several times. Letter case "
        "is ignored.",
    )
    weight: str | int | None = Field(
        default=None, description="A column, such as a count, that weights the rows in the mean."
    )
    min_tokens: int = Field(
        default=1,
        ge=1,
        description="Leave out words with fewer rows than this. With `weight`, leave out those "
        "whose weights add up to less.",
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.weight is not None and self.repeated != "mean":
            raise invalid("`weight` needs `repeated: mean`", "delete one of the two.")
        if "word" in self.columns:
            raise invalid("`columns` is for numbers", "name the words' column with `word:`.")
        return self

    def load(self, language: ngramlab.Language) -> pa.Table:
        needed = [self.word, self.weight, *self.columns.values()]
        table = self.read_file(
            self.path, needed, code_page=language.code_page, usual_names=WORD_HEADERS
        )
        word = _word_column(table) if self.word is None else self.word
        words = table.words(word, language)
        entries = Entries(words, table.file)
        if self.repeated == "refuse":
            is_later = pc.not_equal(pc.index_in(words, words), np.arange(len(words)))
            wrong = np.asarray(pc.and_(is_later, words.is_valid()), np.bool_)
            refuse_rows(table, word, wrong, "a new word", "delete a row, or change `repeated`.")
        values: dict[str, Values] = {}
        for at, name in enumerate(table.names):
            if name not in ("", "word") and at != table.index(word):
                try:
                    values[name] = _finite(table, name)
                except ngramlab.InputError as error:
                    values[name] = error
        values |= {name: _finite(table, column) for name, column in self.columns.items()}
        how = "first" if self.repeated == "refuse" else self.repeated
        weights = self._weights(table, words)
        merged = entries.table({n: entries.merge(v, how, weights) for n, v in values.items()})
        tokens = np.ones(len(words)) if weights is None else weights
        return entries.frequent(merged, tokens, self.min_tokens)

    def _weights(self, table: Table, words: pa.Array) -> Floats | None:
        if self.weight is None:
            return None
        weights = _finite(table, self.weight)
        wrong = ~(weights >= 0) & np.asarray(words.is_valid(), np.bool_)
        refuse_rows(table, self.weight, wrong, "a weight", "give each row a weight of 0 or more.")
        return weights


def _finite(table: Table, column: str | int) -> Floats:
    values = table.numbers(column)
    refuse_rows(table, column, np.isinf(values), "finite", "correct the cell, or leave it empty.")
    return values


def _word_column(table: Table) -> str | int:
    if name := table.find(WORD_HEADERS):
        return name
    with_text = set(range(1, len(table.names) + 1))
    for column in sorted(with_text):
        with suppress(ngramlab.InputError):
            table.numbers(column)
            with_text.remove(column)
    if len(with_text) != 1:
        raise ngramlab.InputError(
            f"no column is called `word`, and {len(with_text)} hold something other than numbers",
            file=table.file,
            line=table.header_line,
            fix="set `word` to the name or the position of the column of words.",
        )
    return with_text.pop()
