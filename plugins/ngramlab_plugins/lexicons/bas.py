"""Word durations from BAStat's tables. Their layout is undocumented, so each column is checked."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

import ngramlab
from ngramlab import invalid
from ngramlab.io.tables import TableSettings
from ngramlab.lazy import Floats, np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.lexicons.entries import Entries, MinTokens, Values
from ngramlab_plugins.lexicons.latex import SPELLING_FIX, Spellings, from_latex
from ngramlab_plugins.lexicons.recordings import is_noise
from ngramlab_plugins.lexicons.table import WORD_HEADERS, refuse_rows
from ngramlab_plugins.lexicons.transcriptions import Sampa, sampa_columns

if TYPE_CHECKING:
    from ngramlab.io.tables import Table

Role = Literal["word", "count", "duration", "syllables", "transcription"]
_HEADERS: dict[Role, tuple[str, ...]] = {
    "word": (*WORD_HEADERS, "orthography", "ort"),
    "count": ("count", "tokens", "frequency", "freq", "n", "anzahl"),
    "duration": ("duration", "mean duration", "dur", "dauer"),
    "syllables": ("syllables", "silben"),
    "transcription": ("transcription", "pronunciation", "sampa", "kan"),
}
_POSITIONS: dict[Role, str | int] = {"word": 1, "count": 2, "duration": 3, "syllables": 4}
_FIX = "name the columns, as in `columns: {word: 1, count: 2, duration: 3, transcription: 4}`."
# `"Ubung` starts with a quotation mark too, but only a quoted cell ends with one.
_QUOTED_CELL = re.compile(r'"(?:[\t;,][^\n]|[\t;,]?\r?$)', re.MULTILINE)
#: The seconds between which the median word of any speech lies.
_USUAL_SECONDS = (0.03, 3.0)


class Bas(TableSettings, ngramlab.Lexicon):
    """A BAStat word table, with LaTeX umlauts. Gives `tokens`, `duration` and `syllables`.

    A column of SAMPA gives `syllables` and `phonemes`.
    """

    name: ClassVar[str] = "bas"
    columns: dict[Role, str | int] | None = Field(
        default=None,
        description="The names, or positions from 1, of `word` and any of `count`, `duration`, "
        "`syllables` and `transcription`. Default: by the header, or else the first four in order.",
    )
    unit: Literal["seconds", "milliseconds"] = Field(
        default="seconds", description="The unit of the durations."
    )
    min_tokens: MinTokens = 1
    sampa: Sampa = "de"
    spellings: Spellings = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _has_words(self) -> Self:
        if self.columns is not None and "word" not in self.columns:
            raise invalid("`columns` lacks `word`", _FIX)
        return self

    def load(self, language: ngramlab.Language) -> pa.Table:
        table = self._read(language)
        columns = self.columns or _find_columns(table)
        words = self._words(table, columns["word"], language)
        tokens = _whole(table, columns["count"]) if "count" in columns else np.ones(len(table))
        if "count" in columns:
            refuse_rows(table, columns["count"], np.isnan(tokens), "a count", _FIX)
        values: dict[str, Values] = {}
        if "duration" in columns:
            values["duration"] = self._seconds(table, columns["duration"])
        if "transcription" in columns:
            transcriptions = table.text(columns["transcription"]).to_pylist()
            values |= sampa_columns(transcriptions, self.sampa or language.name, table.error)
        if "syllables" in columns:
            values["syllables"] = syllables = _whole(table, columns["syllables"])
            # Spelt aloud, a letter or digit has up to three syllables.
            too_many = syllables > 3 * np.asarray(pc.utf8_length(words), np.float64)
            refuse_rows(table, columns["syllables"], too_many, "this word's syllables", _FIX)
        return Entries(words, table.file).spoken(tokens, values, self.min_tokens)

    def _read(self, language: ngramlab.Language) -> Table:
        from ngramlab.io.tables import is_text, one_source, read_whole_text

        source, settings = one_source(self.path), self
        if self.quoting is None and is_text(source):
            text = read_whole_text(source, language.code_page, self.encoding)
            settings = self.model_copy(update={"quoting": bool(_QUOTED_CELL.search(text))})
        needed = list((self.columns or {}).values())
        return settings.read_file(
            source, needed, code_page=language.code_page, usual_names=_HEADERS["word"]
        )

    def _words(self, table: Table, column: str | int, language: ngramlab.Language) -> pa.Array:
        table.refuse_totals(column)
        words: list[str | None] = []
        for row, cell in enumerate(table.text(column).to_pylist()):
            if is_noise(label := (cell or "").strip()):
                words.append(None)
            elif (word := from_latex(label, self.spellings)) is not None:
                words.append(word)
            else:
                raise table.error(row, f"`{label}` has unknown LaTeX", SPELLING_FIX)
        if not any(re.search(r"[^\W\d]", word) for word in words if word):
            raise ngramlab.InputError(f"column `{column}` has no words", file=table.file, fix=_FIX)
        return language.normalize(as_strings(words))

    def _seconds(self, table: Table, column: str | int) -> Floats:
        seconds = table.numbers(column) / (1000 if self.unit == "milliseconds" else 1)
        refuse_rows(table, column, (seconds <= 0) | np.isinf(seconds), "a duration", _FIX)
        known = seconds[~np.isnan(seconds)]
        if len(known) and not _USUAL_SECONDS[0] < np.median(known) < _USUAL_SECONDS[1]:
            cause = f"by the column `{column}`, a typical word lasts {np.median(known):g} seconds"
            raise ngramlab.InputError(cause, file=table.file, fix=f"set `unit`, or {_FIX}")
        return seconds


def _whole(table: Table, column: str | int) -> Floats:
    try:
        numbers = table.numbers(column)
    except ngramlab.InputError as error:
        error.fix = f"correct the cell, or {_FIX}"
        raise
    wrong = (numbers < 0) | np.isinf(numbers) | (numbers > np.floor(numbers))
    refuse_rows(table, column, wrong, "a whole number", _FIX)
    return numbers


def _find_columns(table: Table) -> dict[Role, str | int]:
    if any(table.names):
        named: dict[Role, str | int] = {
            role: name for role, names in _HEADERS.items() if (name := table.find(names))
        }
        # A column that is not understood may be the count, without which the means would be wrong.
        if "word" in named and ("count" in named or len(named) == sum(map(bool, table.names))):
            return named
        cause = f"the header ({', '.join(table.names)[:200]}) does not tell the words and counts"
    elif (width := len(table.names)) == len(_POSITIONS):
        return _POSITIONS
    else:
        cause = f"the table has no header, and {width} columns in place of the usual 4"
    raise ngramlab.InputError(cause, file=table.file, line=table.header_line, fix=_FIX)
