"""Runs one analysis: draws its samples from the models' values, and hands them to its plugin."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow.compute as pc

from ngramlab.lazy import Floats, Ints
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.findings import Findings
from ngramlab.plugin.study import ModelInfo, Sample, Study
from ngramlab.plugin.word_values import CrossValidation, WordValues
from ngramlab.prose import distinct, grouped, named
from ngramlab.results.schema import AnalysisResult, FilterStep, Selection, WordList
from ngramlab.results.summaries import agreements, summarize
from ngramlab.results.warnings import CHECK_SETTINGS, JUDGED_WORDS
from ngramlab.results.word_tables import joined
from ngramlab.stats.precision import DECIMALS
from ngramlab.study.contexts import commonest_contexts
from ngramlab.study.corpus_view import values_for
from ngramlab.study.dividing import naming
from ngramlab.study.plan import Plan
from ngramlab.study.predicting import Predictions
from ngramlab.study.selection import SelectedWords, outcome_info, outcome_labels, select

_EXAMPLES = 10
#: The report lists the words' values under at most so many models.
MOST_LISTED_MODELS = 6


@dataclass(frozen=True)
class PreparedAnalysis:
    """An analysis with its samples, and the record of how their words were chosen."""

    analysis: Analysis
    study: Study
    selections: Sequence[Selection]
    #: By corpus, the name of its largest size.
    largest: Mapping[str, str]

    def by_size(self) -> Mapping[tuple[str, str], list[Sample]]:
        """Group the samples by corpus and size."""
        return grouped(self.study.samples, lambda sample: (sample.corpus, sample.size))

    def word_lists(self) -> Iterator[WordList]:
        """Yield the words of each size, with the values of all the models."""
        return (joined(own, list(self.study.models)) for own in self.by_size().values())


def prepare(
    plan: Plan, name: str, predictions: Sequence[Predictions], workers: int
) -> PreparedAnalysis:
    """Gather all that the analysis of this name works on."""
    spec, analysis = plan.spec, plan.spec.analyses[name]
    corpora = {corpus.name for corpus in plan.corpora_of(analysis)}
    predictions = [own for own in predictions if own.plan.name in corpora]
    study = Study(
        experiment=spec.name,
        name=name,
        samples=(),
        models={},
        outcomes={},
        statistics=spec.statistics,
        seed=spec.seed,
        workers=workers,
        corpora={own.plan.name: own.plan.info for own in predictions},
        has_siblings=len(spec.analyses) > 1,
        unchecked={own.plan.name: own.unchecked for own in predictions if own.unchecked},
    )
    complete = _with_samples if analysis.takes_words else _with_scorers
    return complete(plan, analysis, study, predictions)


def _with_scorers(
    plan: Plan, analysis: Analysis, study: Study, predictions: Sequence[Predictions]
) -> PreparedAnalysis:
    """Prepare an analysis of tokens, which asks the models for their surprisals itself."""
    from ngramlab.study.scorers import scorers_of, token_info

    tested = plan.tested_by(analysis)
    scorers = [scorer for own in predictions for scorer in scorers_of(own, tested)]
    models = {key: token_info(model) for key, model in plan.models.items()}
    return PreparedAnalysis(analysis, replace(study, models=models, scorers=scorers), (), {})


def _with_samples(
    plan: Plan, analysis: Analysis, study: Study, predictions: Sequence[Predictions]
) -> PreparedAnalysis:
    """Prepare an analysis of word types, by choosing its words in every corpus and size."""
    name, tested = study.name, plan.tested_by(analysis)
    outcomes = (*analysis.outcomes, *analysis.other_outcomes())
    measuring = analysis.model_copy(update={"outcomes": outcomes})
    has_values = {model for own in predictions for size in own.values.values() for model in size}
    used = [model for model in distinct([*tested, *analysis.other_models()]) if model in has_values]
    models = {model: plan.models[model].info() for model in used}

    samples, selections = [], []
    for corpus in predictions:
        found = []
        for size, values in corpus.values.items():
            for family in _families({model: values[model] for model in tested if model in values}):
                title = f"Selecting words ({name}, {size}, {family[0]})"
                with plan.document.locating("analyses", name):
                    chosen = select(
                        measuring, values[family[0]], corpus.plan.blank, title, corpus.plan.key
                    )
                sample = _sample(corpus.plan.name, size, family, chosen, values, models)
                if corpus.plan.outline.has_text:
                    contexts = partial(commonest_contexts, corpus.views[size])
                    sample = replace(sample, contexts=contexts)
                found.append(chosen)
                samples.append(sample)
                selections.append(_selection(analysis, sample, chosen, values[family[0]]))
        with naming(plan, corpus.plan):
            _refuse_empty(plan, name, found)

    infos = [(label, outcome_info(label, own)) for label, own in outcome_labels(measuring).items()]
    study = replace(
        study,
        samples=samples,
        models=models,
        outcomes=dict(infos[: len(analysis.outcomes)]),
        other_outcomes=dict(infos[len(analysis.outcomes) :]),
    )
    largest = {own.plan.name: own.plan.largest for own in predictions}
    return PreparedAnalysis(analysis, study, selections, largest)


def analyse(prepared: PreparedAnalysis) -> AnalysisResult:
    """Have the analysis do its work, and add what the core can say of its words."""
    analysis, study = prepared.analysis, prepared.study
    findings = findings_of(analysis, study)
    by_size = prepared.by_size()
    main = {
        corpus: by_size.get((corpus, largest))
        or next(v for k, v in by_size.items() if k[0] == corpus)
        for corpus, largest in prepared.largest.items()
    }
    # A table of values belongs to one size, at which the others are compared with it.
    in_main = {model for own in main.values() for sample in own for model in sample.models}
    compared = [
        own
        for own in by_size.values()
        if own is main[own[0].corpus] or any(set(s.models) - in_main for s in own)
    ]
    filters = []
    for word_filter in analysis.filters:
        with word_filter.blamed():
            only = f" (in {named('corpus', word_filter.corpora)})" if word_filter.corpora else ""
            filters.append(word_filter.describe() + only)
    lists = [joined(own, _main_models(own, study.models)) for own in main.values()]
    return AnalysisResult(
        name=study.name,
        findings=findings,
        outcomes=study.outcomes,
        filters=filters,
        tops=analysis.tops,
        corpora=[*main] or [*dict.fromkeys(own.corpus for own in study.scorers)],
        selections=prepared.selections,
        samples=[
            facts
            for outcome in study.outcomes.values()
            for sample in study.samples
            for facts in summarize(sample, study.models, outcome)
        ],
        agreements=[pair for own in compared for pair in agreements(own, study.models)],
        words=[
            replace(own, outcomes={k: own.outcomes[k] for k in study.outcomes}) for own in lists
        ],
    )


def findings_of(analysis: Analysis, study: Study) -> Findings:
    """Ask an analysis, and name it if it fails or its answer is impossible."""
    with analysis.blamed():
        findings = analysis.analyse(study)
    if not isinstance(findings, Findings):
        raise analysis.fault(f"returned {type(findings).__name__}, and not ngramlab.Findings")
    for name in (*findings.tables, *findings.row_tables):
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name) or name in ("documents", "samples"):
            raise analysis.fault(f"returned a table called `{name}`, which cannot name its file")
    return findings


def _families(values: Mapping[str, WordValues]) -> list[list[str]]:
    """Group the models that have the same words and counts, and so can share a sample."""
    families: list[list[str]] = []
    for model, own in values.items():
        if family := next((f for f in families if own.has_words_of(values[f[0]])), None):
            family.append(model)
        else:
            families.append([model])
    return families


def _sample(
    corpus: str,
    size: str,
    family: Sequence[str],
    chosen: SelectedWords,
    values: Mapping[str, WordValues],
    models: Mapping[str, ModelInfo],
) -> Sample:
    rows, first = chosen.rows, values[family[0]]
    looked_up: dict[str, Floats] = {}

    def values_of(model: str) -> Floats:
        if model in family:
            found = values[model].columns.context_bits[rows]
        elif model not in values:
            return np.full(len(rows), np.nan)
        else:
            if model not in looked_up:
                looked_up[model] = values_for(chosen.forms, values[model])
            found = looked_up[model]
        # Sums of logarithms leave noise around 0, where only this rounding can remove it.
        return np.round(found, DECIMALS) if models[model].unit == "bits" else found

    return Sample(
        corpus=corpus,
        size=size,
        words=chosen.forms,
        counts=first.columns.count[rows].astype(np.int64),
        tokens=first.columns.tokens,
        outcomes=chosen.outcomes,
        models=tuple(family),
        values=values_of,
        unigram_bits=lambda model: values[model].columns.unigram_bits[rows],
        cross_validation={
            model: _within(checks, rows)
            for model in family
            if (checks := values[model].cross_validation)
        },
    )


def _within(checks: CrossValidation, rows: Ints) -> CrossValidation:
    """Have the checks of cross-validated values take the rows of a sample."""
    shuffled = checks.shuffled_values
    return CrossValidation(
        lambda own: checks.unigram_values(rows[own]),
        lambda own: checks.without_each_fold(rows[own]),
        None if shuffled is None else lambda own: shuffled(rows[own]),
    )


def _main_models(samples: Sequence[Sample], models: Mapping[str, ModelInfo]) -> list[str]:
    """Choose a few of a size's models: of a large grid only the first, and controls last."""
    present = [own for own in models.values() if any(own.name in s.models for s in samples)]
    if len(present) > MOST_LISTED_MODELS:
        present = [grid[0] for grid in grouped(present, lambda own: own.grid or own.name).values()]
    present.sort(key=lambda model: model.evidence == "control")
    return [model.name for model in present[:MOST_LISTED_MODELS]]


def _selection(
    analysis: Analysis, sample: Sample, chosen: SelectedWords, values: WordValues
) -> Selection:
    def examples(rows: Ints) -> tuple[str, ...]:
        # The most frequent tokens that a filter drops are punctuation, which tells nothing.
        forms = values.forms(rows[:JUDGED_WORDS])
        words = forms.filter(pc.match_substring_regex(forms, r"[\pL\pN]"))
        return tuple((words if len(words) else forms)[:_EXAMPLES].to_pylist())

    steps = []
    for index, word_filter in enumerate(analysis.filters):
        removed = np.flatnonzero(chosen.passed == index)
        is_kept = chosen.passed[chosen.passed >= index][:JUDGED_WORDS] > index
        steps.append(
            FilterStep(
                name=word_filter.name,
                removed=len(removed),
                dropped=examples(removed),
                kept_of_commonest=(int(is_kept.sum()), len(is_kept)),
            )
        )
    commonest = sample.top(JUDGED_WORDS)
    return Selection(
        corpus=sample.corpus,
        size=sample.size,
        models=sample.models,
        candidates=len(values),
        examined=len(chosen.passed),
        steps=tuple(steps),
        kept=tuple(chosen.forms[:_EXAMPLES].to_pylist()),
        known_of_commonest={
            label: (int(np.count_nonzero(~np.isnan(measured))), len(commonest))
            for label, measured in commonest.outcomes.items()
        },
    )


def _refuse_empty(plan: Plan, name: str, found: Sequence[SelectedWords]) -> None:
    """Stop where a corpus gives an analysis no word, whatever the size and the model."""
    analysis, fix = plan.spec.analyses[name], f"check {CHECK_SETTINGS}"
    passed = max(int(chosen.passed.max(initial=0)) for chosen in found)
    if passed < len(analysis.filters):
        cause = f"the filter `{analysis.filters[passed].name}` leaves `{name}` with no word"
        raise plan.document.error(("analyses", name, "filters", passed), cause, fix)
    for index, outcome in enumerate(found[0].outcomes):
        if all(np.isnan(chosen.outcomes[outcome]).all() for chosen in found):
            cause = f"the outcome `{outcome}` has a value for no word of `{name}`"
            place = ("outcomes", index) if index < len(analysis.outcomes) else ()
            raise plan.document.error(("analyses", name, *place), cause, fix)
