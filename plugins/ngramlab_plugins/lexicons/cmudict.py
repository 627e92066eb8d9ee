"""The CMU Pronouncing Dictionary."""

from __future__ import annotations

import re
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import Encoding
from ngramlab.lazy import np, pa
from ngramlab.native.strings import as_strings
from ngramlab_plugins.lexicons.entries import Entries
from ngramlab_plugins.lexicons.recordings import lines_of
from ngramlab_plugins.lexicons.transcriptions import ARPABET

# `#hash-mark` and `;semi-colon` are entries.
_COMMENT = re.compile(r"^(?:;;;|#+(?:\s|$)).*|\s#.*")
_ENTRY = re.compile(r"([^ \t]+?)(?:\(([0-9]{1,3})\))?(?:[ \t]+(.*))?")


class CmuDict(ngramlab.Lexicon):
    """The CMU Pronouncing Dictionary, in ARPAbet.

    Gives the `syllables` and `phonemes` of each word's first pronunciation.
    """

    name: ClassVar[str] = "cmudict"
    path: ngramlab.InputPath = Field(description="The dictionary, in its present or its old form.")
    encoding: Encoding | None = Field(
        default=None, description="Default: Unicode, or else the language's old code page."
    )

    def load(self, language: ngramlab.Language) -> pa.Table:
        from ngramlab.io.tables import one_source, read_whole_text

        text = read_whole_text(source := one_source(self.path), language.code_page, self.encoding)
        words, rows = [], []
        for number, line in enumerate(lines_of(text), 1):
            if not (entry := _ENTRY.fullmatch(_COMMENT.sub("", line.strip()).strip())):
                continue
            word, variant, pronunciation = entry.groups("")
            phones = pronunciation.upper().split()
            unknown = [phone for phone in phones if phone not in ARPABET]
            if unknown or not phones:
                cause = f"`{unknown[0]}` is not an ARPAbet phone" if phones else "no phones follow"
                fix = "write a word and its phones, as in `mill M IH1 L`; comments start with ;;;"
                raise ngramlab.InputError(cause, file=source, line=number, excerpt=line, fix=fix)
            words.append(word)
            rows.append((int(variant or 0), sum(map(ARPABET.__getitem__, phones)), len(phones)))
        counts = np.array(rows, np.float64).reshape(-1, 3)
        # Sorting the file may have put `read(2)` before `read`.
        order = np.argsort(counts[:, 0], kind="stable")
        entries = Entries(language.normalize(as_strings(words)).take(order), source)
        return entries.pronounced(counts[order, 1:])
