"""WikiPron's pronunciations from Wiktionary."""

from __future__ import annotations

import re
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab.io.tables import TableSettings
from ngramlab.lazy import np, pa, pc
from ngramlab_plugins.lexicons.entries import Entries
from ngramlab_plugins.lexicons.table import WORD_HEADERS, refuse_rows
from ngramlab_plugins.lexicons.transcriptions import count_all, count_ipa

_HEADERS = ("ipa", "phones", "phonemes", "pron", "pronunciation", "transcription")
# Diphthongs whose second half Wiktionary does not mark as non-syllabic, or not always.
_UNMARKED = {
    "de": "aɪ aʊ ɔʏ ɔɪ ai au aːu ɔy ɔi aɐ ɛɐ ɪɐ ɔɐ œɐ ʊɐ ʏɐ",
    "en": "aɪ aʊ eɪ oʊ ɔɪ əʊ ɪə eə ɛə ʊə",
    "es": "ai ei oi ui au eu ou",
    "it": "ai ei ɛi oi ɔi ui au eu ɛu",
    "nl": "ɛi œy ɑu ʌu ɔu",
}
# `país` is transcribed `p a i s`, like a diphthong. Only the accent shows its two syllables.
_SPANISH_HIATUS = re.compile("[aeo]h?[íú]")
_FIX = "give each row a word, a tab, and IPA with spaces between the sounds, saved as UTF-8."


class WikiPron(TableSettings, ngramlab.Lexicon):
    """WikiPron's pronunciations, in the IPA. Gives `syllables` and `phonemes`.

    Of a word's pronunciations the one with most phonemes is taken, since others are often reduced.
    An entry in lower case is preferred to one with capitals.
    """

    name: ClassVar[str] = "wikipron"
    diphthongs: tuple[str, ...] | None = Field(
        default=None,
        description="Pairs of vowels, such as `aɪ`, that are one syllable even where neither is "
        "marked as non-syllabic. Default: the usual ones for German, English, Spanish, "
        "Italian and Dutch, and otherwise none.",
    )

    def load(self, language: ngramlab.Language) -> pa.Table:
        table = self.read_file(self.path, code_page=language.code_page, usual_names=_HEADERS)
        filled = [at for at in range(1, len(table.names) + 1) if len(table.text(at).drop_null())]
        headed = [table.find(WORD_HEADERS), table.find(_HEADERS)]
        if all(headed):
            filled = [table.index(name) + 1 for name in headed if name]
        if len(filled) != 2:
            cause = f"a WikiPron file has 2 columns, but this has {len(filled)}"
            raise ngramlab.InputError(cause, file=table.file, fix=_FIX)
        word, sounds = filled
        if (named := table.find(_HEADERS)) and table.index(named) + 1 == word:
            word, sounds = sounds, word
        cells = table.text(sounds)
        refuse_rows(table, sounds, np.asarray(cells.is_null(), np.bool_), "a pronunciation", _FIX)
        usual = _UNMARKED.get(language.name, "").split()
        given = usual if self.diphthongs is None else self.diphthongs
        diphthongs = {pair.replace(" ", "") for pair in given}
        counts = count_all(
            cells.to_pylist(),
            lambda text: count_ipa(text, diphthongs),
            lambda row: table.error(row, f"`{cells[row]}` is not IPA cut into sounds", _FIX),
        )
        words = table.words(word, language)
        if language.name == "es":
            accented = pc.match_substring_regex(words, _SPANISH_HIATUS.pattern).fill_null(False)
            for row in np.flatnonzero(np.asarray(accented)).tolist():
                if apart := count_ipa(cells[row].as_py()):
                    hiatuses = len(_SPANISH_HIATUS.findall(words[row].as_py()))
                    counts[row, 0] = min(counts[row, 0] + hiatuses, apart[0])

        # The file lists variants alphabetically, so its first is often a reduced one (`n ə` for
        # `eine`) or a rare noun (`Sein`). Prefer lower case, then most phonemes. Among equally long
        # variants, one with more syllables has mostly just left a diphthong unmarked.
        spelt = language.normalize(table.text(word), lowercase=False)
        has_capitals = pc.not_equal(spelt, language.normalize(spelt)).fill_null(False)
        order = np.lexsort((counts[:, 0], -counts[:, 1], np.asarray(has_capitals)))
        return Entries(words.take(order), table.file).pronounced(counts[order])
