"""Keeps the words that a spelling dictionary accepts."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

import ngramlab
from ngramlab.interfaces.component import invalid
from ngramlab.lazy import Bools, np
from pydantic import Field, field_validator


class Hunspell(ngramlab.WordFilter):
    """Keeps the words that a Hunspell dictionary accepts in some letter case, compounds included.

    It needs the extra `ngramlab[hunspell]`.
    """

    name: ClassVar[str] = "hunspell"
    path: ngramlab.InputPath = Field(description="The .dic file. Its .aff file lies beside it.")

    @field_validator("path")
    @classmethod
    def _is_a_pair(cls, path: Path) -> Path:
        for file in (path.with_suffix(".dic"), path.with_suffix(".aff")):
            if not file.is_file():
                fix = "give a .dic file that has an .aff file of the same name beside it."
                raise invalid(f"there is no file {file}", fix)
        return path.with_suffix(".dic")

    def keep(self, words: ngramlab.Words) -> Bools:
        accepts = words.load(self._read)
        forms = words.forms.to_pylist()
        kept = [any(map(accepts, _spellings(form, words.language))) for form in forms]
        return np.array(kept, np.bool_)

    def _read(self, _: ngramlab.Language) -> Callable[[str], bool]:
        try:
            from spylls.hunspell import Dictionary
        except ImportError:
            cause, fix = "the filter `hunspell` needs spylls", "pip install 'ngramlab[hunspell]'"
            raise ngramlab.InputError(cause, fix=fix) from None
        fix = "check that the .dic and .aff files are whole, and in the encoding that SET names."
        try:
            dictionary = Dictionary.from_files(str(self.path.with_suffix("")))
        except Exception as error:  # spylls has no error of its own.
            cause = f"this is not a readable Hunspell dictionary ({error})"
            raise ngramlab.InputError(cause, file=self.path, fix=fix) from None
        if not dictionary.dic.words:
            raise ngramlab.InputError("the dictionary has no words", file=self.path, fix=fix)
        accepts: Callable[[str], bool] = dictionary.lookup
        return accepts


def _spellings(form: str, language: ngramlab.Language) -> list[str]:
    """Return how a word may have been written before it was lower-cased."""
    if not any(map(str.isalpha, form)):  # Hunspell accepts any number.
        return []
    dotted = form.replace("i", "İ") if language.lower("I") != "i" else form
    cased = [form, dotted[0].upper() + form[1:], dotted.title()]
    if "ss" not in form:  # STRASSE is right, but strasse is not.
        cased.append(dotted.upper())
    cased = [spelling for spelling in cased if language.lower(spelling) == form]
    return list(dict.fromkeys(cased + [unicodedata.normalize("NFD", each) for each in cased]))
