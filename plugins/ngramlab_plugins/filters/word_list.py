"""Keeps, or drops, the words of a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import Field, model_validator

import ngramlab
from ngramlab import invalid
from ngramlab.lazy import Bools, np, pa, pc
from ngramlab_plugins.filters.lists import FORM_NAMES, LEMMA_NAMES, ListFilter, is_in

if TYPE_CHECKING:
    from ngramlab.io.tables import Column, Table

# Not `frequency`, which is as often per million, or a class.
_COUNT_NAMES = ("count", "FREQcount", "WFfreqcount")


class WordList(ListFilter):
    """Keeps the forms in a list, or in a table such as another corpus's per-word table."""

    name: ClassVar[str] = "word-list"
    min_count: int | None = Field(
        default=None, ge=1, description="Take only the words with this count or more in the table."
    )
    count: int | str | None = Field(
        default=None, description="The column for `min_count`. Default: `count`, or SUBTLEX's."
    )
    exclude: bool = Field(default=False, description="Drop the listed words instead.")

    @model_validator(mode="after")
    def _count_has_a_use(self) -> Self:
        if self.count is not None and self.min_count is None:
            raise invalid("`count` has no effect without `min_count`", "add `min_count`.")
        return self

    def describe(self) -> str:
        listed = f"were {'not ' if self.exclude else ''}in the word list {self.list_name()}"
        if self.min_count is None:
            return listed
        return f"{listed} with a count of at least {self.min_count:,}"

    def keep(self, words: ngramlab.Words) -> Bools:
        listed = is_in(words.forms, words.load(self._read))
        return ~listed if self.exclude else listed

    def _read(self, language: ngramlab.Language) -> pa.Array:
        table, forms = self.read_entries(language, (*FORM_NAMES, *LEMMA_NAMES), self.count)
        if self.min_count is None:
            return forms
        counts = table.numbers(self.count or _count_column(table))
        if len(missing := np.flatnonzero(np.isnan(counts) & np.asarray(forms.is_valid()))):
            cause = f"`{forms[missing[0]]}` has no count"
            raise table.error(missing[0], cause, "give it one, or delete the row.")
        # Der and der add up, but a per-word table repeats each word for every size and model.
        columns = {"word": forms, "count": counts}
        if table.find(["model"]):
            columns |= {key: table.text(key) for key in ("size", "model") if table.find([key])}
        rows = pa.table(columns)
        keys = [name for name in rows.column_names if name != "count"]
        sums = rows.group_by(keys).aggregate([("count", "sum")])
        return pc.unique(sums["word"].filter(pc.greater_equal(sums["count_sum"], self.min_count)))


def _count_column(table: Table) -> Column:
    if name := table.find(_COUNT_NAMES):
        return name
    if table.names == ["", ""] and table.text_columns() == [1]:
        return 2
    raise ngramlab.InputError(
        "there is no column `count` to compare with `min_count`",
        file=table.file,
        fix="name the column of counts with `count`.",
    )
