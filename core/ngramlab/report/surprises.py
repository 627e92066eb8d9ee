"""Finds the words that are longer or shorter than their frequency and a model's value predict."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ngramlab.lazy import Floats
from ngramlab.plugin.findings import Section, Style, TextTable
from ngramlab.plugin.study import OutcomeInfo
from ngramlab.prose import capitalized, decimal, grouped, integer, named, quoted, with_unit
from ngramlab.report.look_up import decimals_for
from ngramlab.results.schema import AnalysisResult, RunResult, WordList

#: Only so many words are considered: rare ones have noisy values, and would fill the lists.
COMMONEST = 5000
LISTED = 10
FEWEST_WORDS = 2 * LISTED
#: With more lists than this, even their brief table starts folded.
MOST_OPEN = 20
_TRUSTED_FIRST = ("cross-validated", "held-out")
_LENGTH = re.compile(r"\b(length|duration)\b")


@dataclass(frozen=True)
class Surprise:
    """A word whose outcome is far from the prediction."""

    word: str
    count: int
    outcome: float
    predicted: float


@dataclass(frozen=True)
class Surprises:
    """The words furthest above and below the prediction, for one corpus and outcome."""

    analysis: str
    corpus: str
    model: str
    outcome: OutcomeInfo
    above: list[Surprise]
    below: list[Surprise]


def surprise_sections(run: RunResult) -> Iterator[Section]:
    """Yield a section with the words alone, and a folded one with their numbers."""
    analyses = [own for own in run.analyses if not own.findings.fits_outcome]
    found = [own for a in analyses for words in a.words for own in _surprises(run, a, words)]
    if not found:
        return
    are_lengths = all(_LENGTH.search(own.outcome.description) for own in found)
    more, less = ("Longer", "Shorter") if are_lengths else ("Higher", "Lower")
    sides = f"{more} than predicted", f"{less} than predicted"
    title = f"{more} or {less.lower()} than predicted"
    text = (
        "The prediction is a linear regression of the outcome on a word’s 1-gram surprisal and its "
        f"value under {named('model', (own.model for own in found))}, among the analysed words (at "
        f"most the {COMMONEST:,} most frequent). The words furthest from it come first."
    )
    if len(analyses) < len(run.analyses):
        text += f" They are those of {named('analysis', (own.analysis for own in found))}."
    by_outcome = grouped(found, lambda own: (own.analysis, own.outcome.label)).values()
    yield Section(title, text, tables=[_brief(found, sides)], is_detail=len(found) > MOST_OPEN)
    yield Section(
        f"{title}: the numbers",
        tables=[_in_full(run, own, sides) for own in by_outcome],
        is_detail=True,
    )


def _surprises(run: RunResult, analysis: AnalysisResult, words: WordList) -> Iterator[Surprises]:
    models = [run.models[name] for name in words.values if run.models[name].evidence != "control"]
    if not models:
        return
    trusted = (own for kind in _TRUSTED_FIRST for own in models if own.evidence == kind)
    model = next(trusted, models[0]).name
    counts, unigram_bits, values, *outcomes = (
        np.asarray(column[:COMMONEST].to_numpy(zero_copy_only=False), np.float64)
        for column in (
            words.counts,
            words.unigram_bits,
            words.values[model],
            *words.outcomes.values(),
        )
    )
    for label, measured in zip(words.outcomes, outcomes, strict=True):
        rows = np.flatnonzero(np.isfinite(measured + unigram_bits + values))
        if len(rows) < FEWEST_WORDS or np.ptp(measured[rows]) == 0:
            continue
        predicted = _fitted(measured[rows], unigram_bits[rows], values[rows])
        order = np.argsort(predicted - measured[rows], kind="stable")
        extremes = []
        for place in (*order[:LISTED], *order[::-1][:LISTED]):
            row = int(rows[place])
            word = words.words[row].as_py()
            extremes.append(Surprise(word, int(counts[row]), measured[row], predicted[place]))
        above = [own for own in extremes[:LISTED] if own.outcome > own.predicted]
        below = [own for own in extremes[LISTED:] if own.outcome < own.predicted]
        yield Surprises(analysis.name, words.corpus, model, analysis.outcomes[label], above, below)


def _fitted(outcome: Floats, *predictors: Floats) -> Floats:
    design = np.column_stack([np.ones(len(outcome)), *predictors])
    fitted: Floats = design @ np.linalg.lstsq(design, outcome, rcond=None)[0]
    return fitted


def _brief(found: list[Surprises], sides: tuple[str, str]) -> TextTable:
    places = {
        "Analysis": [own.analysis for own in found],
        "Corpus": [own.corpus for own in found],
        "Model": [own.model for own in found],
        "Outcome": [own.outcome.description for own in found],
    }
    varied = {heading: own for heading, own in places.items() if len(set(own)) > 1}
    columns: list[tuple[str, Style]] = [(heading, "text") for heading in varied]
    columns += [(side, "words") for side in sides]
    rows = [
        [*place, *([one.word for one in side] for side in (own.above, own.below))]
        for own, *place in zip(found, *varied.values(), strict=True)
    ]
    caption = "" if "Outcome" in varied else capitalized(found[0].outcome.description)
    return TextTable(caption, columns, rows)


def _in_full(run: RunResult, found: list[Surprises], sides: tuple[str, str]) -> TextTable:
    outcome = found[0].outcome
    measured = [one.outcome for own in found for one in (*own.above, *own.below)]
    digits = decimals_for(np.array(measured))
    rows: list[list[str]] = []
    for own in found:
        for side, words in zip(sides, (own.above, own.below), strict=True):
            rows.append([f"{side}: {own.corpus}" if len(run.corpora) > 1 else side])
            for one in words:
                fitted = (one.predicted, one.outcome - one.predicted)
                numbers = [decimal(value, max(digits, 1)) for value in fitted]
                rows.append([one.word, integer(one.count), decimal(one.outcome, digits), *numbers])
    caption = capitalized(with_unit(outcome.description, outcome.unit))
    if len(run.analyses) > 1:
        caption += f", in the analysis {quoted(found[0].analysis)}"
    columns: list[tuple[str, Style]] = [("Word", "text")]
    columns += [(name, "number") for name in ("Count", "Observed", "Predicted", "Difference")]
    return TextTable(caption, columns, rows)
