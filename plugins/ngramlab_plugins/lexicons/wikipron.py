"""WikiPron's pronunciations from Wiktionary."""

from __future__ import annotations

from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab.lazy import np, pa
from ngramlab.tables import TableSettings
from ngramlab_plugins.lexicons.entries import Entries
from ngramlab_plugins.lexicons.table import refuse_rows
from ngramlab_plugins.lexicons.transcriptions import count_all, count_ipa

_HEADERS = ("ipa", "phones", "phonemes", "pron", "pronunciation", "transcription")
# English transcriptions do not mark the second half of a diphthong as non-syllabic.
_UNMARKED = {"en": ("aɪ", "aʊ", "eɪ", "oʊ", "ɔɪ", "əʊ", "ɪə", "eə", "ɛə", "ʊə")}
_FIX = "give each row a word, a tab, and IPA with spaces between the sounds, saved as UTF-8."


class WikiPron(TableSettings, ngramlab.Lexicon):
    """WikiPron, in the IPA. Gives the first variant's `syllables` and `phonemes`."""

    name: ClassVar[str] = "wikipron"
    diphthongs: tuple[str, ...] | None = Field(
        default=None,
        description="Pairs of vowels, such as `aɪ`, that are one syllable even where neither is "
        "marked as non-syllabic. Default: those of English for English, and otherwise none.",
    )

    def load(self, language: ngramlab.Language) -> pa.Table:
        table = self.read_file(self.path, code_page=language.code_page, usual_names=_HEADERS)
        filled = [at for at in range(1, len(table.names) + 1) if len(table.text(at).drop_null())]
        if len(filled) != 2:
            cause = f"a WikiPron file has 2 columns, but this has {len(filled)}"
            raise ngramlab.InputError(cause, file=table.file, fix=_FIX)
        word, sounds = filled
        if (named := table.find(_HEADERS)) and table.index(named) + 1 == word:
            word, sounds = sounds, word
        cells = table.text(sounds)
        refuse_rows(table, sounds, np.asarray(cells.is_null(), np.bool_), "a pronunciation", _FIX)
        given = _UNMARKED.get(language.name, ()) if self.diphthongs is None else self.diphthongs
        diphthongs = {pair.replace(" ", "") for pair in given}
        counts = count_all(
            cells.to_pylist(),
            lambda text: count_ipa(text, diphthongs),
            lambda row: table.error(row, f"`{cells[row]}` is not IPA cut into sounds", _FIX),
        )
        return Entries(table.words(word, language), table.file).pronounced(counts)
