"""Keeps the forms of the lemmas in a list."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

import ngramlab
from ngramlab import invalid, prose
from ngramlab.lazy import Bools, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.filters.derewo import derewo_entries, expand
from ngramlab_plugins.filters.lemma_table import LemmaTable
from ngramlab_plugins.filters.lists import FORM_NAMES, LEMMA_NAMES, ListFilter, is_in


class LemmaList(ListFilter):
    """Keeps a form if it, or any of its lemmas, is in a list. DeReWo is read as published."""

    name: ClassVar[str] = "lemma-list"
    lemmas: Literal["corpus", "table", "lemmatiser"] | None = Field(
        default=None,
        description="Where the lemmas of a form come from. Default: the `table` if there is one, "
        "else the corpus if it is annotated, else the language's lemmatiser.",
    )
    table: LemmaTable | None = Field(default=None, description="A table of forms and lemmas.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.lemmas == "table" and self.table is None:
            raise invalid("`lemmas: table` needs a `table`", "add `table: PATH`.")
        if self.lemmas not in (None, "table") and self.table is not None:
            raise invalid(f"`table` has no effect with `lemmas: {self.lemmas}`", "delete one.")
        return self

    def describe(self) -> str:
        if self.table is not None:
            source = f"the table {prose.quoted(self.table.path.name)}"
        elif self.lemmas == "corpus":
            source = "the corpus's annotation"
        elif self.lemmas == "lemmatiser":
            source = "the language's lemmatiser"
        else:
            source = "the corpus's annotation or, if it had none, the language's lemmatiser"
        return f"were in the list {self.list_name()} or had a lemma in it (according to {source})"

    def keep(self, words: ngramlab.Words) -> Bools:
        listed = words.load(self._read)
        kept = is_in(words.forms, listed).copy()
        if self.table is not None:
            return kept
        if self.lemmas == "lemmatiser":
            words = replace(words, annotations=None)
        elif self.lemmas == "corpus" and not words.has_lemmas:
            fix = "read it with `conllu`, `vertical` or `derekogram`, or delete `lemmas: corpus`."
            raise ngramlab.InputError("the corpus has no lemmas", fix=fix)
        lemmas = words.where(~kept).lemmas()
        owners = np.flatnonzero(~kept)[np.asarray(pc.list_parent_indices(lemmas))]
        kept[owners[is_in(as_strings(lemmas.flatten()), listed)]] = True
        return kept

    def _read(self, language: ngramlab.Language) -> pa.Array:
        """Return the listed lemmas, and the forms that the table has for them."""
        derewo = self._read_derewo(language)
        if derewo:
            entries = language.normalize(as_strings(derewo))
        else:
            entries = self.read_entries(language, (*LEMMA_NAMES, *FORM_NAMES))[1]
        several = entries.filter(pc.match_substring_regex(entries, "[(,/]")).to_pylist()
        spelt = [lemma for entry in several for lemma in expand(entry, at_slashes=bool(derewo))]
        listed = pa.concat_arrays([entries, as_strings(spelt)])
        if self.table is None:
            return listed
        forms, lemmas = self.table.pairs(language)
        return pa.concat_arrays([listed, forms.filter(is_in(lemmas, listed))])

    def _read_derewo(self, language: ngramlab.Language) -> list[str]:
        from ngramlab.io.tables import is_text, one_source, read_whole_text

        if self.column or self.separator or self.path.is_dir():
            return []
        if not is_text(source := one_source(self.path)):
            return []
        return derewo_entries(read_whole_text(source, language.code_page, self.encoding))
