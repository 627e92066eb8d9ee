"""Fits a study's datasets, and gathers the results as an analysis returns them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

import ngramlab
from ngramlab import prose
from ngramlab_plugins.analyses.regression import answers, tables
from ngramlab_plugins.analyses.regression.dataset import Dataset
from ngramlab_plugins.analyses.regression.fitting import fit
from ngramlab_plugins.analyses.regression.results import Fit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: With more corpora and outcomes than this, their single tables and figures would swamp the page.
_MOST_SHOWN = 4
#: Below this share of complete rows, the results may no longer speak for the whole.
_MOSTLY_COMPLETE = 0.5


def findings_of(
    study: ngramlab.Study, datasets: Iterable[Dataset], *, together: bool
) -> ngramlab.Findings:
    """Run every regression. It is an error if not one of them can be fitted."""
    level, fits, sources, warnings = study.statistics.level, list[Fit](), [], list[str]()
    for dataset in datasets:
        fits.append(fit(dataset, together=together, level=level, seed=study.seed))
        sources.append(dataset.methods)
        warnings += dataset.warnings
    fitted = [own for own in fits if own.terms]
    if not fitted:
        raise ngramlab.InputError(
            "; ".join(prose.distinct(problem for own in fits for problem in own.problems)),
            file=study.table.file if study.table else None,
            fix="check the outcome, the controls and the predictors, and which rows have values.",
        )
    main = [own for own in fitted if own.place.is_main] or fitted
    summary = [tables.gains(main, level)]
    if study.table:
        summary.append(tables.coefficients(main, level))
    elif len(main) <= _MOST_SHOWN:
        summary.append(tables.differences(main, level))
    saved = [own.saved_rows for own in fits if own.saved_rows is not None]
    return ngramlab.Findings(
        tables=tables.saved_tables(fits, study),
        row_tables={"tokens": pa.concat_tables(saved, promote_options="default")} if saved else {},
        answers=list(answers.answers(fits, study)),
        sections=list(_sections(fitted, main, study)),
        summary=[table for table in summary if table.rows],
        methods=" ".join(
            filter(None, [sources[0], answers.methods(fitted, study, together=together)])
        ),
        warnings=[*warnings, *_warnings(fits)],
        fits_outcome=True,
    )


def _warnings(fits: Sequence[Fit]) -> Iterator[str]:
    title = tables.titles(fits)
    problems = [(problem, own) for own in fits for problem in own.problems]
    problems += [
        (f"most {own.noun}s were left out, as they lack a value", own)
        for own in fits
        if own.rows < _MOSTLY_COMPLETE * (own.rows + own.left_out) and own.place.is_main
    ]
    for problem, pairs in prose.grouped(problems, lambda pair: pair[0]).items():
        places = prose.distinct(title(own) for _, own in pairs)
        is_everywhere = len(places) == len(set(map(title, fits)))
        where = "" if is_everywhere else f" for {prose.some_names(places)}"
        yield f"In the regression{where}, {problem}."


def _sections(
    fits: Sequence[Fit], main: Sequence[Fit], study: ngramlab.Study
) -> Iterator[ngramlab.Section]:
    level, noun, is_few = study.statistics.level, fits[0].noun, len(main) <= _MOST_SHOWN
    lines = f"Lines are {prose.level_name(level)} intervals."

    def chart(kind: str, caption: str) -> ngramlab.Chart:
        return ngramlab.Chart(f"{kind}-{study.name}", caption, partial(_draw, kind, main, level))

    gains = tables.gains(main, level)
    note = f"ΔLL is in nats per {noun}. {_terms(main)} {gains.note}".strip()
    gains = replace(gains, note=note, export=f"gains-{study.name}")
    between_models = tables.differences(main, level)
    exported = replace(between_models, export=f"differences-{study.name}")
    differences = [exported] if between_models.rows else []
    left_out = [own.left_out for own in main]
    lacking = f" Of the {noun}s, {prose.span(left_out)} lacked a value and were left out."
    if main[0].lags:
        lacking += " Among them are each item’s first words, which have no words before them."
    yield ngramlab.Section(
        "What the predictors add",
        f"A gain (ΔLL) is the rise in the log-likelihood of a held-out {noun}’s outcome, in nats, "
        f"once the predictor joins the controls.{lacking if any(left_out) else ''}",
        [chart("gains", f"Each predictor’s gain over the controls. {_terms(main)} {lines}")],
        [gains, *(differences if is_few else ())],
    )
    charts = []
    if is_few and any(sum(math.isfinite(g.perplexity) for g in own.gains) > 1 for own in main):
        caption = (
            f"Gain against each model’s perplexity per word, on the analysed {noun}s. {lines} "
            "Perplexities are comparable only as far as the models know the same words."
        )
        charts.append(chart("perplexity", caption))
    if is_few and any(own.curves for own in main):
        caption = (
            f"Mean {main[0].outcome_label} in bins of each predictor, which hold about equally "
            f"many {noun}s. Upright lines reach one standard error to either side."
        )
        charts.append(chart("bins", caption))
    if charts:
        yield ngramlab.Section("Surprisal and the outcome", charts=charts)
    caption = (
        "The change in the outcome for one standard deviation of each "
        f"{'term' if is_few else 'predictor'}, in the outcome’s standard deviations. {lines}"
    )
    in_bits = "Frequency enters as bits, which are higher for rarer words."
    in_bits = in_bits if "frequency" in main[0].controls else ""
    yield ngramlab.Section(
        "Coefficients", charts=[chart("coefficients", f"{caption} {in_bits}".strip())]
    )
    if with_residuals := [own for own in main if own.residuals]:
        title = tables.titles(main)
        yield ngramlab.Section(
            "The words that fit worst",
            "These words lie farthest from the fit with the best predictor. They often show names, "
            "fixed phrases or faults in the data that a filter should remove.",
            tables=[tables.residuals(own, title(own)) for own in with_residuals],
            is_detail=not is_few,
        )
    coefficients = tables.coefficients(main, level)
    note = f"{coefficients.note} {in_bits}".strip()
    details = [replace(coefficients, note=note, export=f"coefficients-{study.name}")]
    if not is_few:
        details += differences
    if len(fits) > len(main):
        details.append(tables.gains(fits, level))
    yield ngramlab.Section("The regressions in full", tables=details, is_detail=True)


def _terms(fits: Sequence[Fit]) -> str:
    """Say what a gain is beyond, for a table or figure that is used apart from the report."""
    fit = fits[0]
    controls = prose.listed(fit.controls.values()) if fit.controls else ""
    text = f"The baseline has {controls or 'the mean alone'}."
    if fit.lags:
        text += f" Each term also enters for {answers.earlier_positions(fits)}."
    return " ".join([text, *answers.unfitted_terms(fits)])


def _draw(kind: str, fits: Sequence[Fit], level: float) -> Figure:
    from ngramlab_plugins.analyses.regression import charts

    if kind == "coefficients":
        return charts.coefficients(fits, level, with_controls=len(fits) <= _MOST_SHOWN)
    if kind == "bins":
        return charts.bins(fits)
    return charts.gains(fits, level) if kind == "gains" else charts.perplexity(fits, level)
