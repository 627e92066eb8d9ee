"""The tables of a regression: those that are saved, and those that are shown."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa

import ngramlab
from ngramlab import prose
from ngramlab_plugins.analyses.regression.answers import ADDS, digits_for, verdict
from ngramlab_plugins.analyses.regression.results import Fit, ModelGain

#: With more pairs of models than this, only those with the best model are shown.
_MOST_DIFFERENCES = 15
_SMALLEST_P = 0.001

Cells = Sequence[str | ngramlab.Badge | Sequence[str]]
Columns = Sequence[tuple[str, ngramlab.Style]]


def saved_tables(fits: Sequence[Fit], study: ngramlab.Study) -> dict[str, pa.Table]:
    """Return `regressions`, `coefficients` and, for word types, `residuals`."""
    tables = {}
    for name, rows_of in _SAVED.items():
        rows = [
            {
                "analysis": study.name,
                "corpus": fit.place.corpus,
                "size": fit.place.size,
                "top": str(fit.place.top or "all"),
                "outcome": fit.outcome,
                **row,
            }
            for fit in fits
            for row in rows_of(fit, study.statistics.level)
        ]
        if rows:
            tables[name] = pa.Table.from_pylist(rows)
    return tables


def _regressions(fit: Fit, level: float) -> Iterator[dict[str, Any]]:
    for own in fit.comparisons:
        yield {
            "comparison": own.kind,
            "model": own.model,
            "against": own.against,
            "rows": fit.rows,
            "delta_ll": own.gain.mean,
            "low": own.gain.low,
            "high": own.gain.high,
            "p": own.gain.p,
            "level": level,
            "left_out": fit.left_out,
            "unit": fit.cluster_kind,
            "units": fit.clusters,
            "controls": ", ".join(fit.controls),
            "lags": fit.lags,
            "r_squared": own.r_squared,
            "perplexity": own.perplexity,
        }


def _coefficients(fit: Fit, level: float) -> Iterator[dict[str, Any]]:
    for term in fit.terms:
        yield {
            "model": term.model,
            "term": term.name,
            "role": term.role,
            "lag": term.lag,
            "estimate": term.estimate,
            "std_error": term.error,
            "low": term.low,
            "high": term.high,
            "p": term.p,
            "level": level,
            "standardized": term.estimate * term.standardizer,
        }


def _residuals(fit: Fit, _: float) -> Iterator[dict[str, Any]]:
    for own in fit.residuals:
        yield {
            "model": own.model,
            "word": prose.printable(own.word),
            "count": own.tokens,
            "observed": own.observed,
            "fitted": own.observed - own.residual,
            "residual": own.residual,
            "before": _neighbours(own.contexts.before),
            "after": _neighbours(own.contexts.after),
        }


_SAVED = {"regressions": _regressions, "coefficients": _coefficients, "residuals": _residuals}


def _neighbours(counted: Sequence[tuple[str, int]]) -> str:
    return "  ".join(f"{prose.printable(word)} ({count:,})" for word, count in counted)


def titles(fits: Sequence[Fit]) -> Callable[[Fit], str]:
    """Return a function that titles a fit: by outcome, corpus, size and top, where they vary."""
    parts: list[Callable[[Fit], str]] = [
        lambda fit: fit.outcome_label,
        lambda fit: fit.place.corpus,
        lambda fit: fit.place.size,
        lambda fit: f"top {fit.place.top:,}" if fit.place.top else "all words",
    ]
    telling = [part for part in parts if len(set(map(part, fits))) > 1]
    return lambda fit: ", ".join(part(fit) for part in telling)


def _table(
    fits: Sequence[Fit], caption: str, columns: Columns, rows_of: Callable[[Fit], list[Cells]]
) -> ngramlab.TextTable:
    """Put the fits' rows one below the other, under headings if there are several fits."""
    title, rows = titles(fits), list[Cells]()
    for heading, own in prose.grouped(fits, title).items():
        found = [row for fit in own for row in rows_of(fit)]
        rows += [[heading], *found] if heading and found else found
    outcomes = prose.listed(prose.distinct(fit.outcome_label for fit in fits))
    return ngramlab.TextTable(f"{caption}: {outcomes}", columns, rows)


def _p(value: float) -> str:
    return f"<{_SMALLEST_P}" if value < _SMALLEST_P else prose.decimal(value)


def _gain_columns(level: float) -> Columns:
    names = "ΔLL", f"{prose.level_name(level)} interval", "One-sided p"
    return [(name, "number") for name in names]


def _gain_cells(own: ModelGain, fit: Fit) -> Cells:
    digits = digits_for([end for other in fit.comparisons for end in other.gain[:3]], 4)
    mean, low, high, p = own.gain
    return prose.decimal(mean, digits), prose.interval(low, high, digits), _p(p)


def model_title(own: ModelGain) -> str:
    """Name a comparison's model, and say if it is in-sample or a control."""
    if own.kind == "unique":
        return f"{own.model}, beyond the others"
    return (
        f"{own.model} ({own.evidence})" if own.evidence in ("in-sample", "control") else own.model
    )


def gains(fits: Sequence[Fit], level: float) -> ngramlab.TextTable:
    """Show what each predictor adds to the controls."""
    rows: Columns = [("Predictor", "text"), (f"{fits[0].noun.capitalize()}s", "number")]
    return _table(
        fits,
        "Gains over the controls",
        [*rows, *_gain_columns(level), ("Verdict", "verdict")],
        lambda fit: [
            [model_title(own), f"{fit.rows:,}", *_gain_cells(own, fit), verdict(own.gain)]
            for own in fit.gains
        ],
    )


def differences(fits: Sequence[Fit], level: float) -> ngramlab.TextTable:
    """Show by how much each model is ahead of those that gain less."""

    def rows_of(fit: Fit) -> list[Cells]:
        pairs = [own for own in fit.comparisons if own.kind == "difference"]
        if len(pairs) > _MOST_DIFFERENCES:
            pairs = [own for own in pairs if own.model == pairs[0].model]
        ahead, unclear = ngramlab.Badge("ahead", "predictor"), ngramlab.Badge("undecided")
        return [
            [
                own.model,
                own.against,
                *_gain_cells(own, fit)[:2],
                ahead if verdict(own.gain) == ADDS else unclear,
            ]
            for own in pairs
        ]

    names: Columns = [("Model", "text"), ("Against", "text")]
    columns: Columns = [*names, *_gain_columns(level)[:2], ("Verdict", "verdict")]
    return _table(fits, "Differences between models", columns, rows_of)


def coefficients(fits: Sequence[Fit], level: float) -> ngramlab.TextTable:
    """Show each model's terms."""
    has_models = len({term.model for fit in fits for term in fit.terms}) > 1

    def rows_of(fit: Fit) -> list[Cells]:
        rows: list[Cells] = []
        for term in fit.terms:
            digits = digits_for([term.estimate if math.isnan(term.error) else term.error], 2) + 1
            numbers = [prose.decimal(own, digits) for own in (term.estimate, term.error)]
            interval = prose.interval(term.low, term.high, digits)
            standardized = prose.decimal(term.estimate * term.standardizer)
            names = [term.model, term.name] if has_models else [term.name]
            rows.append([*names, *numbers, interval, standardized])
        return rows

    numbers = ["Estimate", "SE", f"{prose.level_name(level)} interval", "Standardised"]
    columns: list[tuple[str, ngramlab.Style]] = [("Model", "text")] if has_models else []
    columns += [("Term", "text"), *((name, "number") for name in numbers)]
    return _table(fits, "Coefficients", columns, rows_of)


def residuals(fit: Fit, title: str) -> ngramlab.TextTable:
    """Show the words that one fit misses most, with their commonest neighbours."""
    digits = digits_for([own.observed for own in fit.residuals])
    has_contexts = any(any(own.contexts) for own in fit.residuals)
    rows: list[Cells] = []
    for is_above, words in prose.grouped(fit.residuals, lambda own: own.residual > 0).items():
        rows.append(["Above the fit" if is_above else "Below the fit"])
        for own in words:
            numbers = (
                prose.decimal(n, digits) for n in (own.observed, own.observed - own.residual)
            )
            contexts = [*map(_neighbours, own.contexts)] if has_contexts else []
            rows.append([own.word, f"{own.tokens:,}", *numbers, *contexts])
    columns: list[tuple[str, ngramlab.Style]] = [("Word", "text"), ("Count", "number")]
    columns += [("Observed", "number"), ("Fitted", "number")]
    if has_contexts:
        columns += [("Commonest before it", "text"), ("Commonest after it", "text")]
    model = prose.quoted(fit.residuals[0].model)
    caption = f"Largest residuals with {model}: {title or fit.outcome_label}"
    return ngramlab.TextTable(caption, columns, rows)
