"""Outcomes that are looked up in a lexicon."""

from __future__ import annotations

from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import did_you_mean, prose
from ngramlab.lazy import Floats, np, pa

_LEXICON = "The name under `lexicons` of the lexicon that holds the values."


def _look_up(words: ngramlab.Words, lexicon: str, column: str) -> Floats:
    table = words.lexicon(lexicon).drop_columns("word")
    found = [name for name in table.column_names if name == column] or [
        name for name in table.column_names if name.casefold() == column.casefold()
    ]
    if len(found) != 1:
        fix = did_you_mean(column, table.column_names)
        fix += f" A `table` lexicon can name one: `columns: {{{column}: NAME OR POSITION}}`."
        if column in ("phonemes", "syllables"):
            fix += " A `textgrid` lexicon needs its tier of phones: `phone_tier: phones`."
        raise ngramlab.InputError(f"the lexicon `{lexicon}` has no column `{column}`", fix=fix)
    values = table[found[0]]
    # A lexicon says in a column's metadata why it could not read it.
    problem = {k.decode(): v.decode() for k, v in (table.field(found[0]).metadata or {}).items()}
    if "cause" in problem:
        line = int(problem["line"]) if "line" in problem else None
        raise ngramlab.InputError(
            problem["cause"], file=problem.get("file"), line=line, fix=problem.get("fix")
        )
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        raise ngramlab.InputError(
            f"the column `{column}` of the lexicon `{lexicon}` does not hold numbers",
            fix="choose another column.",
        )
    return np.asarray(values.cast(pa.float64(), safe=False), np.float64)


class Duration(ngramlab.Outcome):
    """How long the word takes to say: a lexicon's column `duration`."""

    name: ClassVar[str] = "duration"
    unit: ClassVar[str] = "seconds"
    lexicon: str = Field(description=_LEXICON)

    def describe(self) -> str:
        return "duration"

    def measure(self, words: ngramlab.Words) -> Floats:
        return _look_up(words, self.lexicon, "duration")


class Phonemes(ngramlab.Outcome):
    """The number of the word's speech sounds: a lexicon's column `phonemes`."""

    name: ClassVar[str] = "phonemes"
    unit: ClassVar[str] = "phonemes"
    lexicon: str = Field(description=_LEXICON)

    def describe(self) -> str:
        return "length in phonemes"

    def measure(self, words: ngramlab.Words) -> Floats:
        return _look_up(words, self.lexicon, "phonemes")


class Syllables(ngramlab.Outcome):
    """The number of syllables, from a lexicon or else from the language's spelling rules.

    The two are never mixed: a word that the lexicon lacks has no value.
    """

    name: ClassVar[str] = "syllables"
    unit: ClassVar[str] = "syllables"
    lexicon: str | None = Field(
        default=None, description=f"{_LEXICON} Without one, syllables are counted from spelling."
    )

    @property
    def source(self) -> str:
        if self.lexicon is None:
            return "counted from the spelling, by rules for the language"
        return f"taken from the lexicon {prose.quoted(self.lexicon)}"

    def describe(self) -> str:
        return "length in syllables"

    def measure(self, words: ngramlab.Words) -> Floats:
        if self.lexicon is not None:
            return _look_up(words, self.lexicon, "syllables")
        with words.language.blamed():
            return words.language.syllables(words.forms)


class Column(ngramlab.Outcome):
    """Any number in a lexicon, such as a reaction time."""

    name: ClassVar[str] = "column"
    lexicon: str = Field(description=_LEXICON)
    column: str = Field(min_length=1, description="The lexicon's column, in any letter case.")

    def measure(self, words: ngramlab.Words) -> Floats:
        return _look_up(words, self.lexicon, self.column)

    @property
    def label(self) -> str:
        return self.column
