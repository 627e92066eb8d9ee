"""The sentences that a dataset of tokens adds to the methods and the warnings."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import numpy as np

import ngramlab
from ngramlab import FREQUENCY, prose
from ngramlab.lazy import Bools, Floats
from ngramlab.stimuli import Regions
from ngramlab_plugins.analyses.regression import Regression
from ngramlab_plugins.analyses.regression.dataset import Dataset, outcome_sources
from ngramlab_plugins.analyses.regression.settings import LENGTH, PUNCTUATION, Control, TokenTable

#: For the methods, the meaning of the columns that are worked out from recordings.
_SPOKEN_COLUMNS = {
    "before_pause": "The control ‘before_pause’ was 1 for a word before a pause, a noise or the "
    "end of the recording, and otherwise 0.",
    "position": "The control ‘position’ was the word’s number in its recording.",
}


def describe_model(model: ngramlab.ModelInfo) -> str:
    """Say for the methods what a model gave each token."""
    return f"The model {prose.quoted(model.name)} gave each token {model.description}."


def conventions(
    analysis: Regression, built_in: Collection[Control], *, has_models: bool, has_phrases: bool
) -> Iterator[str]:
    """Say for the methods how surprisal, outcomes and the ``built_in`` controls were measured."""
    if has_models and isinstance(analysis.tokens, TokenTable):
        yield "A model’s surprisal for a word included that of its punctuation."
    if LENGTH in built_in:
        yield "Length was the word’s characters, without the punctuation around it."
    if FREQUENCY in built_in:
        yield "Frequency was the bare word’s smoothed unigram surprisal in the corpus."
    if PUNCTUATION in built_in:
        yield (
            "Final punctuation was 1 for a word whose punctuation ended a clause or sentence, such "
            "as a comma, a dash or a full stop, and otherwise 0."
        )
    yield from outcome_sources((own.describe(), own.source) for own in analysis.other_outcomes())
    if has_phrases:
        but = ", except for final punctuation" if PUNCTUATION in built_in else ""
        yield f"A region of several words had the sums of their values{but}."


def column_sources(analysis: Regression, columns: Sequence[str]) -> Iterator[str]:
    """Say for the methods where the controls and predictors that are columns come from."""
    is_read = isinstance(analysis.tokens, TokenTable)
    explained = {} if is_read else _SPOKEN_COLUMNS
    yield from (explained[column] for column in columns if column in explained)
    if names := [prose.quoted(own) for own in prose.distinct(columns) if own not in explained]:
        origin = "table" if is_read else "recordings’ annotation"
        yield f"The values of {prose.listed(names)} were taken from the {origin}."


def lacking_words(regions: Regions, is_unknown: Bools, noun: str) -> str:
    """Say how many rows have a word that the corpus lacks, as a clause without its subject."""
    of_all = f"{is_unknown.sum():,} of the {len(regions) - regions.texts.null_count:,} {noun}s"
    return f"lacked a word in {of_all}" if noun == "region" else f"lacked {of_all}"


def wrap_up_warning(dataset: Dataset, marks: Floats, noun: str) -> Iterator[str]:
    """Warn if surprisal can stand in for the slowing of readers at the end of a clause."""
    if analysed := int(np.count_nonzero(marks[dataset.complete_rows()] == 1)):
        yield (
            f"Punctuation ends a clause at {analysed:,} of the analysed {noun}s. It adds to their "
            "surprisal, and readers slow down there, so a part of a gain may be such wrap-up. "
            "Unless a control marks them already, add `punctuation` to the `controls`."
        )
