"""Word durations and pronunciations from BAS Partitur files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import Field

import ngramlab
from ngramlab.lazy import np, pa
from ngramlab.native.strings import as_strings
from ngramlab_plugins.lexicons.entries import Entries, Values
from ngramlab_plugins.lexicons.latex import SPELLING_FIX, Spellings, from_latex
from ngramlab_plugins.lexicons.recordings import Recordings, is_noise, lines_of
from ngramlab_plugins.lexicons.transcriptions import Sampa, sampa_columns

_LINE = re.compile(r"([A-Z][A-Z0-9]{2}):\s*(.*)")
_LABEL = re.compile(r"([0-9]{1,9})\s+(.+)")
_SEGMENT = re.compile(r"([0-9]{1,15})\s+([0-9]{1,15})\s+(-1|[0-9]{1,9}(?:[,;][0-9]{1,9})*)\s+\S+.*")
_DAMAGED = "correct the line, or copy the file again."

#: A tier's lines: the number of each, and what follows the tier's name.
_TierLines = list[tuple[int, str]]


@dataclass(frozen=True, slots=True)
class _Token:
    """One spoken occurrence of a word."""

    word: str
    #: NaN if it has no timed phones of its own.
    seconds: float
    before_pause: bool
    transcription: str | None
    source: ngramlab.Source
    #: The line of the transcription.
    line: int | None


class _PartiturFile:
    """A parsed Partitur file: its sample rate, and its lines grouped by tier."""

    def __init__(self, source: ngramlab.Source, text: str) -> None:
        self._source = source
        self._tiers: dict[str, _TierLines] = {}
        #: The words that the next follows without a pause. ``samples`` fills this in.
        self.running_on: set[int] = set()
        for number, line in enumerate(lines_of(text), 1):
            if found := _LINE.fullmatch(line.strip()):
                self._tiers.setdefault(found[1], []).append((number, found[2]))
            elif line.strip() and "LBD" in self._tiers:
                raise self.error(number, "this line does not start with a tier's name, like `ORT:`")
        for key, what in {"LBD": "ends the header", "SAM": "gives the sample rate"}.items():
            if len(lines := self._tiers.get(key, [])) != 1:
                cause = (
                    f"a Partitur file has one line `{key}:`, which {what}; this has {len(lines)}"
                )
                raise self.error(lines[1][0] if lines else None, cause, "check the file's header.")
        number, rate = self._tiers["SAM"][0]
        if not re.fullmatch(r"[1-9][0-9]{3,5}(\.[0-9]*)?", rate):
            raise self.error(number, f"`{rate}` is not a sample rate in hertz")
        self.rate = float(rate)

    def error(self, line: int | None, cause: str, fix: str = _DAMAGED) -> ngramlab.InputError:
        return ngramlab.InputError(cause, file=self._source, line=line, fix=fix)

    def labels(self, tier: str) -> dict[int, tuple[int, str]]:
        """Return the line and the label for each word's number."""
        labels: dict[int, tuple[int, str]] = {}
        for number, rest in self._tiers.get(tier, []):
            if not (found := _LABEL.fullmatch(rest)):
                raise self.error(number, f"`{tier}:` needs a word's number and a label")
            if int(found[1]) in labels:
                raise self.error(number, f"word {found[1]} has two `{tier}:` lines")
            labels[int(found[1])] = number, found[2]
        return labels

    def samples(self, tier: str, words: set[int]) -> dict[int, float]:
        """Return the length of each word with segments; NaN if it shares one with another."""
        samples: dict[int, float] = {}
        reached, previous = 0, "-1"
        last_owners: list[int] = []
        for number, rest in self._tiers.get(tier, []):
            if not (found := _SEGMENT.fullmatch(rest)):
                cause = f"`{tier}:` needs a first sample, a duration, a word's number and a phone"
                raise self.error(number, cause)
            # The duration leaves out the first sample.
            start, length, link = int(found[1]), int(found[2]) + 1, found[3]
            if start < reached - 1 or (start > reached + 1 and link == previous != "-1"):
                cause = f"this segment starts at {start}, but the one before it ends at {reached}"
                raise self.error(number, cause)
            reached, previous = start + length, link
            owners = [] if link == "-1" else [int(word) for word in re.split("[,;]", link)]
            if owners:
                self.running_on.update(last_owners)
                self.running_on.discard(owners[-1])
            last_owners = owners
            for word in owners:
                if word not in words:
                    raise self.error(number, f"word {word} has no `ORT:` line")
                samples[word] = samples.get(word, 0) + (length if len(owners) == 1 else np.nan)
        return samples


class BasPartitur(Recordings):
    """BAS Partitur files. Gives `duration`, `tokens`, and from KAN `syllables` and `phonemes`."""

    name: ClassVar[str] = "bas-partitur"
    suffix: ClassVar[str] = ".par"
    tier: str = Field(
        default="MAU",
        description="The tier of timed phones: MAU, or one in its format, such as SAP.",
    )
    unaligned: Literal["refuse", "skip"] = Field(
        default="refuse",
        description="What to do with words that have no timed phones, as in a file cut short.",
    )
    sampa: Sampa = None
    spellings: Spellings = {}  # noqa: RUF012

    def load(self, language: ngramlab.Language) -> pa.Table:
        tokens = [token for token in self._all_tokens(language) if token.seconds > 0]
        entries = Entries(language.normalize(as_strings([t.word for t in tokens])), self.place)
        columns = self._columns(tokens, language)
        return entries.spoken(np.ones(len(tokens)), columns, self.min_tokens)

    def spoken_words(self, language: ngramlab.Language) -> pa.Table:
        tokens = self._all_tokens(language)
        columns = self._columns(tokens, language)
        return pa.table(
            {
                "recording": as_strings([str(token.source) for token in tokens]),
                "word": as_strings([token.word for token in tokens]),
                **{name: own for name, own in columns.items() if isinstance(own, np.ndarray)},
                "before_pause": np.array([token.before_pause for token in tokens], np.float64),
            }
        )

    def _all_tokens(self, language: ngramlab.Language) -> list[_Token]:
        return [t for source, text in self.texts(language) for t in self._tokens(source, text)]

    def _columns(self, tokens: list[_Token], language: ngramlab.Language) -> dict[str, Values]:
        columns: dict[str, Values] = {"duration": np.array([token.seconds for token in tokens])}

        def error(row: int, cause: str, fix: str) -> ngramlab.InputError:
            return ngramlab.InputError(
                cause, file=tokens[row].source, line=tokens[row].line, fix=fix
            )

        if any(transcriptions := [token.transcription for token in tokens]):
            columns |= sampa_columns(transcriptions, self.sampa or language.name, error)
        return columns

    def _tokens(self, source: ngramlab.Source, text: str) -> list[_Token]:
        file, tier = _PartiturFile(source, text), self.tier.upper()
        spelt, transcribed = file.labels("ORT"), file.labels("KAN")
        samples = file.samples(tier, set(spelt))
        fix = "check `tier` and that the file is complete, or set `unaligned: skip`."
        if not spelt and self.unaligned == "refuse":
            raise file.error(None, "the file has no `ORT:` lines", fix)
        tokens = []
        for index, (number, label) in sorted(spelt.items()):
            if is_noise(label):
                continue
            if index not in samples and self.unaligned == "refuse":
                raise file.error(number, f"the word `{label}` has no `{tier}:` segments", fix)
            if (word := from_latex(label, self.spellings)) is None:
                raise file.error(number, f"`{label}` has unknown LaTeX", SPELLING_FIX)
            seconds = samples.get(index, np.nan) / file.rate
            line, transcription = transcribed.get(index, (None, None))
            before_pause = index not in file.running_on
            tokens.append(_Token(word, seconds, before_pause, transcription, source, line))
        return tokens
