"""The nested settings of a regression: its table of tokens, and its controls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

import ngramlab
from ngramlab.io.tables import TableFormat

#: The control that is the word's number of characters.
LENGTH = "length"
#: The control of tokens that is 1 if their punctuation ends a clause or sentence, and otherwise 0.
PUNCTUATION = "punctuation"


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


_Columns = Annotated[
    tuple[str, ...], BeforeValidator(_as_list, json_schema_input_type=str | list[str])
]


class TokenTable(TableFormat):
    """A table with a word or a region in each row, or with a region in each of several columns."""

    path: ngramlab.InputPath | None = Field(
        default=None, description="The file: CSV, TSV, a workbook or Parquet."
    )
    text: _Columns = Field(
        default=(), description="The column of words, or a column for each region, in order."
    )
    outcome: _Columns = Field(
        min_length=1, description="The column to predict, or one for each column of `text`."
    )
    label: str | None = Field(
        default=None,
        description="What sentences and figures call the outcome, such as `reading time`. "
        "Default: the name of its column.",
    )
    unit: str = Field(default="", description="The outcome's unit, such as `ms`.")
    by: _Columns = Field(
        default=(), description="The columns that identify an item, such as a sentence or a story."
    )
    position: str | None = Field(
        default=None,
        description="The column that numbers an item's words. Rows at one position are averaged.",
    )
    file_order: bool = Field(
        default=False, description="Take each item's rows to be in reading order already."
    )
    surprisals: _Columns = Field(
        default=(),
        description="Columns of surprisals computed elsewhere, to test beside the models.",
    )

    @property
    def is_wide(self) -> bool:
        """Whether each region has a column of its own."""
        return len(self.text) > 1

    @model_validator(mode="after")
    def _has_one_layout(self) -> Self:
        if len(self.outcome) != max(len(self.text), 1):
            raise ngramlab.invalid(
                f"`text` names {len(self.text)} columns, but `outcome` {len(self.outcome)}",
                "give one of each, or one of each for every region. Further outcomes need "
                "analyses of their own.",
            )
        if self.is_wide and (self.position or self.surprisals):
            raise ngramlab.invalid(
                "`position` and `surprisals` need a region in each row, and not in each column",
                "delete them, or give the table one row for each region.",
            )
        if len(self.text) == 1 and not (self.by or self.position):
            raise ngramlab.invalid(
                "without `by` or `position`, each row would be scored without its context",
                "name the column of items as `by`, and that of the words' numbers as `position`.",
            )
        return self


class TableColumn(BaseModel):
    """A control taken from a column of the `tokens` table, even if its name is `length`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    column: str = Field(description="The column's name.")


# A union that pydantic resolves would report a mistake once for each of its members.


def _control(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, str | TableColumn):
        return given
    if isinstance(given, Mapping) and set(given) == {"column"}:
        return TableColumn.model_validate(given)
    return ngramlab.Outcome.model_validate(given, context=info.context)


def _tokens(given: Any, info: ValidationInfo) -> Any:
    if given is None:
        return None
    if not (
        isinstance(given, ngramlab.Lexicon) or (isinstance(given, Mapping) and "type" in given)
    ):
        return TokenTable.model_validate(given, context=info.context)
    lexicon = ngramlab.Lexicon.model_validate(given, context=info.context)
    if not isinstance(lexicon, ngramlab.SpeechLexicon):
        cause = f"the lexicon `{lexicon.name}` does not have words in the order of speaking"
        raise ngramlab.invalid(cause, "use `textgrid` or `bas-partitur`; a table needs no `type`.")
    if getattr(lexicon, "min_tokens", 1) > 1:
        raise ngramlab.invalid("`min_tokens` is for means of word types", "delete it.")
    return lexicon


Control = Annotated[str | TableColumn | ngramlab.Outcome, BeforeValidator(_control)]
Tokens = Annotated[TokenTable | ngramlab.Lexicon | None, BeforeValidator(_tokens)]
