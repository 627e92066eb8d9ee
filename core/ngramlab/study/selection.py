"""Chooses an analysis's words: its filters see them by falling frequency until enough pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ngramlab import progress, prose
from ngramlab.lazy import Bools, Floats, Ints
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.language import Language
from ngramlab.plugin.study import OutcomeInfo
from ngramlab.plugin.word_values import BATCH_WORDS, WordValues
from ngramlab.plugin.words import Lexicon, Outcome, WordFilter, Words

_SMALLEST_BATCH = 2048


@dataclass(frozen=True)
class SelectedWords:
    """The words of an analysis's largest top, the most frequent first."""

    #: Their positions among a model's words.
    rows: Ints
    forms: pa.Array
    #: By label; NaN where a word has no value.
    outcomes: Mapping[str, Floats]
    #: For each word that was examined, how many filters it passed before one removed it.
    passed: Ints


def outcome_labels(analysis: Analysis) -> dict[str, Outcome]:
    """Name the outcomes; two that have one name are told apart by their settings."""
    return {_label(outcome, analysis.outcomes): outcome for outcome in analysis.outcomes}


def _label(outcome: Outcome, outcomes: Sequence[Outcome]) -> str:
    namesakes = [other for other in outcomes if other.label == outcome.label]
    telling = [outcome.name] if any(other.name != outcome.name for other in namesakes) else []
    # Its own settings tell more than those that all outcomes have.
    for key, value in sorted(outcome, key=lambda setting: setting[0] in Outcome.model_fields):
        others = [getattr(other, key) for other in namesakes if other.name == outcome.name]
        others = [other for other in others if other != value]
        if others and value != type(outcome).model_fields[key].default:
            # Files of one name differ only in their folders, which prose leaves out.
            is_ambiguous = prose.setting(value) in map(prose.setting, others)
            shown = value if is_ambiguous else prose.setting(value)
            telling.append(f"{key.replace('_', ' ')}: {shown}")
    return f"{outcome.label} ({'; '.join(telling)})" if telling else outcome.label


def outcome_info(label: str, outcome: Outcome) -> OutcomeInfo:
    """Ask an outcome for all that it says of itself."""
    with outcome.blamed():
        falls = True if outcome.falls_with_surprisal else outcome.falls
        settings = {"type": outcome.name} | outcome.model_dump(exclude_defaults=True)
        stated = ", ".join(f"{k}: {v}" for k, v in settings.items() if v is not None)
        return OutcomeInfo(
            label=label,
            description=outcome.describe() + prose.printable(label.removeprefix(outcome.label)),
            unit=outcome.unit,
            source=outcome.source,
            falls=falls,
            how_to_set_direction=f"if it should fall with surprisal, as accuracy does, write the "
            f"outcome as `{{{stated}, falls: true}}`; otherwise with `falls: false`.",
        )


def blank_words(
    language: Language,
    lexicons: Mapping[str, Lexicon],
    *,
    annotated: bool = False,
    tagged: bool = False,
) -> Words:
    """Make the batch of no words, from which all others of a run are derived."""
    forms = pa.nulls(0, pa.large_string())
    columns = {"cardinal": pa.nulls(0, pa.bool_())}
    if annotated:
        columns["lemmas"] = pa.nulls(0, pa.large_list(pa.large_string()))
    if tagged:
        columns["tag"] = forms
    annotations = pa.table(columns) if annotated or tagged else None
    return Words(forms, np.zeros(0, np.int64), language, lexicons, annotations)


def kept_by(word_filter: WordFilter, words: Words) -> Bools:
    """Ask a filter, and name it if it fails or its answer is impossible."""
    with word_filter.blamed():
        kept = np.asarray(word_filter.keep(words))
    if kept.shape != (len(words),) or (len(words) and kept.dtype != np.bool_):
        raise word_filter.fault(
            f"returned {kept.size:,} values of type {kept.dtype} for {len(words):,} words, "
            "and not true or false for each"
        )
    return kept.astype(np.bool_)


def measured_by(outcome: Outcome, words: Words) -> Floats:
    """Ask an outcome, and name it if it fails or its answer is impossible."""
    with outcome.blamed():
        values = np.asarray(outcome.measure(words), np.float64)
    if values.shape != (len(words),):
        given, wanted = prose.counted(values.size, "value"), prose.counted(len(words), "word")
        raise outcome.fault(f"returned {given} for {wanted}")
    if len(infinite := np.flatnonzero(np.isinf(values))):
        raise outcome.fault(f"gave `{words.forms[infinite[0]]}` an infinite value")
    return values


def select(
    analysis: Analysis, values: WordValues, blank: Words, title: str, corpus: str = ""
) -> SelectedWords:
    """Take the largest top. ``blank`` is the run's batch of no words, with what it has loaded.

    ``corpus`` is the spec's name for the corpus. A filter that is for others passes every word.
    """
    wanted = min(len(values), max(top or len(values) for top in analysis.top))
    outcomes = outcome_labels(analysis)
    measured: dict[str, list[Floats]] = {name: [np.zeros(0)] for name in outcomes}
    passed = [np.zeros(0, np.uint8)]
    start = found = 0
    with progress.stage(title, wanted) as advance:
        while found < wanted and start < len(values):
            # Ask for as many as should suffice at the rate so far: lemmatising is slow.
            size = (wanted - found) * (start + 1) // (found + 1)
            part = slice(start, start + min(max(size, _SMALLEST_BATCH), BATCH_WORDS))
            words = _words(values, part, blank)
            steps = np.zeros(len(words), np.uint8)
            left = np.arange(len(words))
            for word_filter in analysis.filters:
                if word_filter.applies_to(corpus):
                    kept = kept_by(word_filter, words)
                    words, left = words.where(kept), left[kept]
                steps[left] += 1
            if len(left) >= wanted - found:
                steps = steps[: left[wanted - found - 1] + 1]
                words = words.where(left < len(steps))
            for name, outcome in outcomes.items():
                measured[name].append(measured_by(outcome, words))
            passed.append(steps)
            start, found = part.stop, found + len(words)
            advance(len(words))
    steps = np.concatenate(passed)
    rows = np.flatnonzero(steps == len(analysis.filters))
    forms = values.forms(rows)
    return SelectedWords(
        rows, forms, {name: np.concatenate(v) for name, v in measured.items()}, steps
    )


def _words(values: WordValues, part: slice, blank: Words) -> Words:
    ids = values.columns.ids[part]
    # Filters and outcomes see lower case, also where the models keep the capitals.
    with blank.language.blamed():
        forms = blank.language.normalize(values.forms(part))
    counts = np.array(values.columns.count[part], np.int64)
    annotations = values.vocabulary.annotations(ids)
    capitals = values.vocabulary.capitals(ids)
    return replace(blank, forms=forms, counts=counts, annotations=annotations, capitals=capitals)
