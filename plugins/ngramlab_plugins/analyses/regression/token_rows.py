"""Makes a dataset of tokens for each corpus and size: scores the regions, and adds the lags."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import ngramlab
from ngramlab import FREQUENCY, Advice, InputError, Setting, progress, prose
from ngramlab.io.tables import Table
from ngramlab.lazy import Ints
from ngramlab.stimuli import BareWords, Regions, ends_clause
from ngramlab_plugins.analyses.regression import Regression
from ngramlab_plugins.analyses.regression.dataset import Dataset, Place, Variable
from ngramlab_plugins.analyses.regression.row_checks import refuse_dependent_rows, repeated_items
from ngramlab_plugins.analyses.regression.saved_tokens import saved_tokens
from ngramlab_plugins.analyses.regression.settings import (
    LENGTH,
    PUNCTUATION,
    Control,
    TableColumn,
    TokenTable,
)
from ngramlab_plugins.analyses.regression.token_sources import (
    TokenSource,
    source_of_table,
)
from ngramlab_plugins.analyses.regression.token_wording import (
    column_sources,
    conventions,
    describe_model,
    lacking_words,
    wrap_up_warning,
)

#: Where a control's values come from. Length, frequency and outcomes are measured on the `text`.
_Origin = Literal["text", "model", "column"]
_BUILT_IN = (LENGTH, FREQUENCY, PUNCTUATION)
#: If the corpus lacks more than this share of the words, it hardly suits the texts.
_MANY_UNKNOWN = 0.2
#: If more than this share of the rows have several words, the results call the rows regions.
_SOME_REGIONS = 0.05


def surprisal_columns(analysis: Regression) -> Sequence[str]:
    """Return the columns of the table that hold surprisals to test."""
    return analysis.tokens.surprisals if isinstance(analysis.tokens, TokenTable) else ()


def origin_of(control: Control, table: Table, models: Collection[str]) -> _Origin:
    """Tell where a control's values come from, and refuse a name that is unknown or ambiguous."""
    if isinstance(control, TableColumn):
        return "column"
    if not isinstance(control, str):
        return "text"
    is_built_in, is_column = control in _BUILT_IN, table.find([control]) is not None
    if is_column and control in models:
        cause = f"the control `{control}` is both a model and a column"
        fix = f"write {{column: {control}}} for the column, or rename the model."
        raise InputError(cause, file=table.file, fix=fix)
    if not (is_built_in or is_column or control in models):
        known = [*_BUILT_IN, *models, *filter(None, table.names)]
        cause = f"the control `{control}` is neither a model nor a column"
        raise InputError(cause, file=table.file, fix=ngramlab.did_you_mean(control, known))
    if is_built_in:
        return "text"
    return "column" if is_column else "model"


def column_name(control: Control) -> str:
    """Return the name of the column that a control stands for."""
    return control.column if isinstance(control, TableColumn) else str(control)


def token_datasets(analysis: Regression, study: ngramlab.Study) -> Iterator[Dataset]:
    """Yield the dataset of the study's own table, or else one for each corpus and size."""
    if study.table is not None:
        assert isinstance(analysis.tokens, TokenTable)
        yield _of_table(analysis, analysis.tokens, study.table, study.experiment)
    for corpus, scorers in prose.grouped(study.scorers, lambda scorer: scorer.corpus).items():
        largest = max(reversed(scorers), key=lambda scorer: scorer.tokens or 0)
        for scorer in scorers:
            place = Place(corpus, scorer.size, is_main=scorer is largest)
            yield _scored(analysis, study, scorer, place)


def _of_table(analysis: Regression, tokens: TokenTable, table: Table, name: str) -> Dataset:
    if analysis.lags and not (tokens.position or tokens.file_order):
        fix = Advice(
            "name the column that numbers each item's words with {}. If each item's rows are in "
            "reading order and none is missing, give {}.",
            Setting("position"),
            Setting("file_order", True),
        )
        raise InputError("lags need the order of the rows", file=table.file, fix=fix)
    source = source_of_table(tokens, table)
    controls = [_of_column(source, column_name(own)) for own in analysis.all_controls]
    predictors = [_of_column(source, column) for column in tokens.surprisals]
    dataset, _ = _dataset(analysis, source, Place(name, "full"), controls, predictors)
    if not (tokens.by or tokens.position or tokens.file_order):
        column = table.find(["word"])
        is_distinct = column is not None and len(pc.unique(table.text(column))) == len(table)
        refuse_dependent_rows(dataset, table.file, has_distinct_words=is_distinct)
    is_independent = analysis.deal and not (tokens.by or tokens.position or analysis.lags)
    return replace(dataset, noun="row", item=None if is_independent else dataset.item)


def _scored(
    analysis: Regression, study: ngramlab.Study, scorer: ngramlab.TextScorer, place: Place
) -> Dataset:
    source = scorer.outline.load(analysis.read_tokens)
    texts = pc.dictionary_encode(source.regions.texts, null_encoding="encode")
    controls, columns = [], []
    for control in analysis.all_controls:
        origin = origin_of(control, source.table, study.models)
        if origin == "text":
            controls.append(_of_text(control, scorer, source.regions, texts))
        elif origin == "model":
            controls.append(_of_model(study.models[str(control)], scorer, source.regions))
        else:
            columns.append(column_name(control))
            controls.append(_of_column(source, columns[-1]))
    tested = [name for name in scorer.models if name not in analysis.all_controls]
    predictors = [_of_model(study.models[name], scorer, source.regions) for name in tested]
    predictors += [_of_column(source, column) for column in surprisal_columns(analysis)]
    dataset, order = _dataset(analysis, source, place, controls, predictors)
    if analysis.controls is None:
        dataset = _without_constant_punctuation(dataset)
    kept = {control.name for control in dataset.controls}
    built_in = [own for own in analysis.all_controls if own in _BUILT_IN and own in kept]
    warnings = [
        f"The control ‘{name}’ was worked out from the words. To use the table’s own column, "
        f"write {{column: {column}}}."
        for name in built_in
        if (column := source.table.find([str(name)]))
    ]

    words = pc.count_substring_regex(texts.dictionary, r"[^\s\pZ]+").take(texts.indices)
    words_in_row = np.asarray(words, np.float64)[order]
    is_phrase = words_in_row > 1
    # A space in a few words, as in `New York`, does not make a table one of regions.
    has_regions = is_phrase.mean() > _SOME_REGIONS
    used = [name for name in study.models if name in tested or name in analysis.all_controls]
    methods = [source.methods, *(describe_model(study.models[name]) for name in used)]
    methods += conventions(
        analysis, built_in, has_models=bool(used), has_phrases=bool(is_phrase.any())
    )
    methods += column_sources(analysis, [*columns, *surprisal_columns(analysis)])
    noun = "region" if has_regions else "token"
    is_read = isinstance(analysis.tokens, TokenTable)
    if is_read and place.is_main and PUNCTUATION not in analysis.all_controls:
        warnings += wrap_up_warning(
            dataset, ends_clause(source.regions, scorer.outline.language)[order], noun
        )
    if FREQUENCY in analysis.all_controls or any(study.models[name].ngram for name in used):
        is_unknown = scorer.unknown_tokens(source.regions) > 0
        lacking = lacking_words(source.regions, is_unknown, noun)
        if is_unknown.any() and len(study.scorers) == 1:
            methods.append(
                f"The corpus {lacking}; its frequencies and n-gram models took these for the "
                "unknown word."
            )
        if is_unknown.sum() > _MANY_UNKNOWN * np.nansum(words_in_row) and place.is_main:
            examples = source.regions.texts.filter(is_unknown).unique()[:3].to_pylist()
            warnings.append(
                f"The corpus {prose.quoted(place.corpus)} {lacking}, such as "
                f"{prose.some_names(examples)}. Its frequencies and n-gram models cannot tell such "
                "words apart. Check its language and spelling, or use a larger one."
            )
    return replace(
        dataset,
        noun=noun,
        words_in_row=words_in_row,
        saved_rows=partial(saved_tokens, source, dataset, order),
        methods=" ".join(methods),
        warnings=[*warnings, *dataset.warnings],
    )


def _without_constant_punctuation(dataset: Dataset) -> Dataset:
    """Keep the default control `punctuation`, the last one, only at the lags where it varies.

    Transcripts have no punctuation, and single sentences may have it only on their last word, which
    precedes no other. The user did not ask for the control, so neither case deserves a warning.
    """
    *others, marks = dataset.controls
    rows = dataset.complete_rows()
    constant = [lag for lag, own in enumerate(marks.columns) if len(np.unique(own[rows])) <= 1]
    marks = replace(marks, constant_lags=constant)
    return replace(dataset, controls=[*others, marks] if marks.fitted_lags else others)


def _of_text(
    control: Control, scorer: ngramlab.TextScorer, regions: Regions, texts: pa.DictionaryArray
) -> Variable:
    """Work out frequency, length or an outcome from the regions' words."""
    if control == FREQUENCY:
        bits = scorer.frequency_bits(regions)
        return Variable(name=FREQUENCY, label=FREQUENCY, unit="bits", columns=[bits])
    if control == PUNCTUATION:
        values = ends_clause(regions, scorer.outline.language)
        return Variable(name=PUNCTUATION, label="final punctuation", columns=[values])
    bare, text = BareWords.of(texts.dictionary), np.asarray(texts.indices)
    if isinstance(control, ngramlab.Outcome):
        values = bare.summed(scorer.measure(control, bare.words))[text]
        name, label, unit = control.label, control.describe(), control.unit
        return Variable(name=name, label=label, unit=unit, columns=[values])
    values = np.asarray(bare.lengths(), np.float64)[text]
    return Variable(name=LENGTH, label=LENGTH, unit="characters", columns=[values])


def _of_column(source: TokenSource, column: str) -> Variable:
    return Variable(name=column, label=prose.quoted(column), columns=[source.column(column)])


def _of_model(info: ngramlab.ModelInfo, scorer: ngramlab.TextScorer, regions: Regions) -> Variable:
    with progress.stage(f"Scoring the tokens with {info.name}", 0):
        bits = scorer.surprisals(info.name, regions)
    if (is_impossible := np.isinf(bits)).any():
        cause = f"the model `{info.name}` gives this word no probability"
        raise regions.error(int(is_impossible.argmax()), cause, "use a smoothed model.")
    return Variable(
        name=info.name,
        label=prose.quoted(info.name),
        unit="bits",
        columns=[bits],
        # These tokens are new to every model, so none is in-sample here.
        evidence="control" if info.evidence == "control" else "direct",
    )


def outcome_variable(analysis: Regression, source: TokenSource) -> Variable:
    """Return the source's outcome with the spec's label and unit, logged if the spec asks."""
    outcome, fix = (
        source.outcome,
        Advice("leave such cells empty, or do without {}.", Setting("log")),
    )
    if isinstance(tokens := analysis.tokens, TokenTable):
        label = prose.printable(tokens.label or "")
        unit = prose.printable(tokens.unit)
        outcome = replace(outcome, label=label or outcome.label, unit=unit or outcome.unit)
    if analysis.log:
        return outcome.logged(lambda row, cause: source.regions.error(row, cause, fix))
    return outcome


def _dataset(
    analysis: Regression,
    source: TokenSource,
    place: Place,
    controls: Sequence[Variable],
    predictors: Sequence[Variable],
) -> tuple[Dataset, Ints]:
    """Add the lags, and put the items in natural order. Also return each row's region."""
    order = np.argsort(source.item_rank, kind="stable")
    item, positions = source.item_rank[order], source.regions.positions[order]
    earlier = [_earlier_rows(item, positions, lag) for lag in range(1, analysis.lags + 1)]

    def arranged(variable: Variable, lags: Sequence[Ints] = earlier) -> Variable:
        values = variable.columns[0][order]
        padded = np.append(values, np.nan)
        return replace(variable, columns=[values, *(padded[rows] for rows in lags)])

    dataset = Dataset(
        place=place,
        noun="token",
        outcome=arranged(outcome_variable(analysis, source), ()),
        controls=[*map(arranged, controls)],
        predictors=[*map(arranged, predictors)],
        item=item,
        has_random_folds=analysis.deal,
        methods=source.methods,
    )
    return replace(dataset, warnings=repeated_items(dataset)), order


def _earlier_rows(item: Ints, positions: Ints, lag: int) -> Ints:
    """Find for each row the one ``lag`` positions earlier in its item, or -1 if there is none."""
    found = np.full(len(item), -1)
    for back in range(1, lag + 1):  # After a gap, it lies fewer rows back.
        matches = (item[back:] == item[:-back]) & (positions[back:] - positions[:-back] == lag)
        rows = np.flatnonzero(matches)
        found[rows + back] = rows
    return found
