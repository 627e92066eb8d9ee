"""Word durations, and the phones within each word, from Praat TextGrids."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab.lazy import np, pa, pc
from ngramlab.native.strings import as_strings
from ngramlab_plugins.lexicons.entries import Entries, Values
from ngramlab_plugins.lexicons.praat import Grid, Interval, Tier
from ngramlab_plugins.lexicons.recordings import Recordings
from ngramlab_plugins.lexicons.transcriptions import ARPABET

_WORD_TIERS = ("words", "word", "ort-mau", "ort")
#: What aligners write for a word that their dictionary lacks.
_UNKNOWN_WORDS = ["<unk>", "spn"]
# What aligners leave at the end of a word: the number of its pronunciation, or punctuation.
_AFTER_A_WORD = re.compile(r"(?<=\w)(?:\(\d+\)|[.,;:!?…]+)$")


class TextGrid(Recordings):
    """Praat TextGrids, as forced aligners write them. Gives `duration` and `tokens`."""

    name: ClassVar[str] = "textgrid"
    suffix: ClassVar[str] = ".TextGrid"
    tier: str | None = Field(
        default=None,
        description="The tier of words. Default: one of `words`, `word`, `ORT-MAU` and `ORT`. "
        "Tiers called `SPEAKER - NAME` count as `NAME`.",
    )
    phone_tier: str | None = Field(
        default=None,
        description="The tier of phones, such as `phones`. With it the lexicon also gives "
        "`phonemes` and, if the phones are in ARPAbet, `syllables`.",
    )
    pauses: tuple[str, ...] = Field(
        default=("sil", "sp", "spn"),
        description="Labels that mark pauses. Empty labels and those in brackets always do.",
    )

    def load(self, language: ngramlab.Language) -> pa.Table:
        labels, seconds, sounds = [], [], list[list[str]]()
        for _, words, phones in self._recordings(language):
            timed = [word for word in words if not math.isnan(word.start)]
            for label, start, end in timed:
                labels.append(label if label.isalpha() else _AFTER_A_WORD.sub("", label))
                seconds.append(end - start)
            if self.phone_tier:
                sounds += _phones_within(timed, phones)
        entries = Entries(language.normalize(as_strings(labels)), self.place)
        columns: dict[str, Values] = {"duration": np.array(seconds)}
        if self.phone_tier:
            columns["phonemes"] = np.array([len(own) or math.nan for own in sounds], np.float64)
            columns["syllables"] = self._syllables(sounds)
        return entries.spoken(np.ones(len(labels)), columns, self.min_tokens)

    def spoken_words(self, language: ngramlab.Language) -> pa.Table:
        names, spoken, before_pause = list[str](), list[Interval](), list[bool]()
        for name, words, _ in self._recordings(language, kept=_UNKNOWN_WORDS):
            if words:
                names += [name] * len(words)
                spoken += words
                before_pause += [*(not a.runs_into(b) for a, b in pairwise(words)), True]
        labels = as_strings([word.label for word in spoken])
        is_unknown = pc.is_in(pc.ascii_lower(labels), as_strings(_UNKNOWN_WORDS))
        labels = pc.replace_substring_regex(labels, r"(.)\(\d+\)$", r"\1")
        return pa.table(
            {
                "recording": as_strings(names),
                "word": pc.if_else(is_unknown, None, labels),
                "duration": np.round([word.end - word.start for word in spoken], 9),
                "before_pause": np.array(before_pause, np.float64),
            }
        )

    def _syllables(self, sounds: Sequence[Sequence[str]]) -> Values:
        """Count the vowels among each spoken word's phones."""
        if unknown := {phone for own in sounds for phone in own} - ARPABET.keys():
            return ngramlab.InputError(
                f"syllables are counted only in ARPAbet, and `{min(unknown)}` is no phone of that",
                file=self.place,
                fix="leave `lexicon` out of `syllables`, to count them from the spelling, or take "
                "them from a `wikipron` lexicon.",
            )
        counts = [sum(ARPABET[phone] for phone in own) if own else math.nan for own in sounds]
        return np.array(counts, np.float64)

    def _recordings(
        self, language: ngramlab.Language, kept: Collection[str] = ()
    ) -> Iterator[tuple[str, list[Interval], list[Interval]]]:
        """Yield a name, the words and any phones for each tier of words.

        The labels in ``kept`` count as words, even if they are listed as pauses.
        """
        pauses = {pause.lower() for pause in self.pauses}

        def is_pause(label: str) -> bool:
            lower = label.lower()
            return not label or ((label[0] in "<[{" or lower in pauses) and lower not in kept)

        for source, text in self.texts(language):
            grid = Grid(text, source)
            tiers = self._word_tiers(grid, source)
            for number, tier in enumerate(tiers, 1):
                name = f"{source} (tier {number})" if len(tiers) > 1 else str(source)
                phone_tier = self._phone_tier(grid, tier, source)
                phones = grid.intervals(phone_tier, is_pause) if phone_tier else []
                yield name, grid.intervals(tier, is_pause), phones

    def _phone_tier(self, grid: Grid, words: Tier, source: ngramlab.Source) -> Tier | None:
        """Find the phones of the speaker of a tier of words, if phones are asked for."""
        if not self.phone_tier:
            return None
        speaker, dash, _ = words.name.rpartition(" - ")
        wanted = f"{speaker}{dash}{self.phone_tier.rpartition(' - ')[2]}"
        tiers = [tier for tier in grid.tiers if tier.name.lower() == wanted.lower()]
        if len(tiers) != 1:
            names = ", ".join(f"`{tier.name}`" for tier in grid.tiers)
            cause = f"there must be one interval tier `{wanted}`; the file has {names}"
            fix = "set `phone_tier` to the tier of phones, or rename the tiers in Praat."
            raise ngramlab.InputError(cause, file=source, fix=fix)
        return tiers[0]

    def _word_tiers(self, grid: Grid, source: ngramlab.Source) -> list[Tier]:
        for name in _WORD_TIERS if self.tier is None else [self.tier.lower()]:
            if tiers := [t for t in grid.tiers if f" - {t.name.lower()}".endswith(f" - {name}")]:
                return tiers
        wanted = "of words" if self.tier is None else f"`{self.tier}`"
        names = ", ".join(f"`{tier.name}`" for tier in grid.tiers) or "none"
        cause = f"there is no interval tier {wanted}; the file has {names}"
        raise ngramlab.InputError(cause, file=source, fix="set `tier` to the tier of words.")


def _phones_within(words: Sequence[Interval], phones: Sequence[Interval]) -> list[list[str]]:
    """Return for each word the phones whose middles lie in it, since boundaries may be rounded."""
    timed = [phone for phone in phones if not math.isnan(phone.start)]
    middles = [(phone.start + phone.end) / 2 for phone in timed]
    labels = [phone.label for phone in timed]
    return [labels[bisect_left(middles, w.start) : bisect_left(middles, w.end)] for w in words]
