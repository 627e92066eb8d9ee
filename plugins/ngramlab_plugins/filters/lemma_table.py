"""A table of forms and their lemmas."""

from __future__ import annotations

from os import PathLike
from typing import Any

from pydantic import Field, model_validator

import ngramlab
from ngramlab.io.tables import TableSettings
from ngramlab.lazy import pa, pc
from ngramlab_plugins.filters.lists import FORM_NAMES, LEMMA_NAMES


class LemmaTable(TableSettings):
    """A table with a row for each form and its lemma; `a|b` is two lemmas.

    If the defaults fit, give just the table's path.
    """

    form: int | str | None = Field(
        default=None, description="The column of forms. Default: `form`, `word` or the first."
    )
    lemma: int | str | None = Field(
        default=None, description="The column of lemmas. Default: `lemma`, or the other of two."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | PathLike) else given

    def pairs(self, language: ngramlab.Language) -> tuple[pa.Array, pa.Array]:
        """Return forms and lemmas as two arrays. A form is repeated for each of its lemmas."""
        table = self.read_file(
            self.path,
            [self.form, self.lemma],
            code_page=language.code_page,
            usual_names=(*FORM_NAMES, *LEMMA_NAMES),
        )
        given = [self.form or table.find(FORM_NAMES), self.lemma or table.find(LEMMA_NAMES)]
        taken = [table.index(column) + 1 for column in given if column]
        left = [column for column in table.text_columns() if column not in taken]
        if all(given) or len(left) == given.count(None):
            forms, lemmas = (table.words(column or left.pop(0), language) for column in given)
            # Lists with the lemma first are common too, and there the first column repeats more.
            if any(given) or len(pc.unique(forms)) >= len(pc.unique(lemmas)):
                split = pc.split_pattern(lemmas, "|")
                return forms.take(pc.list_parent_indices(split)), split.flatten()
        raise ngramlab.InputError(
            "it is not clear which column has the forms and which the lemmas",
            file=table.file,
            fix="name or number them, as in `table: {path: ..., form: 2, lemma: 1}`.",
        )
