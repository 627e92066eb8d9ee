"""A methods paragraph for an article, saying only what the spec and the totals establish."""

import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import PureWindowsPath
from typing import Any

from ngramlab.report.findings import Findings, ModelFacts
from ngramlab.report.rows import Row, distinct, grouped, variants
from ngramlab.report.wording import (
    counted,
    level_name,
    listed,
    outcome_name,
    percent,
    printable,
    quoted,
    some_names,
)

_SMOOTHERS = {
    "ml": "maximum likelihood without smoothing",
    "witten-bell": "Witten-Bell smoothing",
    "kneser-ney": "Kneser-Ney smoothing",
    "modified-kneser-ney": "modified Kneser-Ney smoothing",
    "absolute-discounting": "absolute discounting",
    "jelinek-mercer": "Jelinek-Mercer smoothing",
    "katz": "Katz back-off",
    "ppm-a": "PPM-A smoothing",
    "ppm-d": "PPM-D smoothing",
}
_WEIGHTINGS = {
    "empirical": "how often the word occurs in each",
    "model": "the model’s probability of each given the word, not rescaled to sum to 1",
    "normalized": "the model’s probability of each given the word, rescaled to sum to 1",
}
_VARIANTS = {
    "ranks-first": "computed from the three rank correlations",
    "semi-partial": "ranking the outcome and the predictor’s residuals from a linear regression",
    "raw-residuals": "ranking the residuals of both outcome and predictor from linear regressions",
}


def methods_paragraph(findings: Findings, rows: list[Row]) -> str:
    """Describe the corpus, the models, the samples and the statistics."""
    used = {row.model for row in rows}
    families = grouped((m for m in findings.models if m.name in used), lambda m: m.grid or m.name)
    weightings = distinct(row.weighting for row in rows if row.weighting)
    sentences = [
        f"We used ngramlab {findings.version} to test whether a word’s average surprisal in "
        f"context predicts its {listed(distinct(outcome_name(row.outcome) for row in rows))} "
        "better than its frequency, taken as 1-gram surprisal.",
        *_corpus(findings),
        *(_model(name, family, len(weightings) > 1) for name, family in families.items()),
        *_weighting(weightings),
        *(_analysis(findings, own) for own in grouped(rows, lambda row: row.analysis).values()),
        *_statistics(findings, rows),
        *_controls(rows),
    ]
    return " ".join(sentences)


def _corpus(findings: Findings) -> list[str]:
    if not findings.sizes:
        return []
    corpus = findings.spec.get("corpus") or {}
    largest = max(findings.sizes, key=lambda size: size.tokens)
    text = f"{'The corpus' if largest.share == 1 else 'The part of the corpus used'} had "
    text += counted(largest.tokens, "token")
    if largest.word_types is not None:
        text += f" of {counted(largest.word_types, 'word type')}"
    if largest.documents:
        text += f" in {counted(largest.documents, 'document')}"
    settings = [
        f"{label} {_component(corpus[key])}"
        for key, label in [("language", "language"), ("tokenizer", "tokeniser")]
        if corpus.get(key)
    ]
    if corpus.get("lowercase"):
        settings.append("lower-cased")
    if corpus.get("max_tokens"):
        settings.append(f"random documents up to {counted(corpus['max_tokens'], 'token')}")
    sentences = [text + (f" ({'; '.join(settings)})." if settings else ".")]
    if len(findings.sizes) > 1 or largest.share < 1:
        sizes = listed(
            f"{quoted(size.name)} ({counted(size.folds, 'fold')}, {percent(size.share)})"
            for size in findings.sizes
        )
        sentences.append(f"Its sizes, with their shares of all tokens, were {sizes}.")
    return sentences


def _model(name: str, family: list[ModelFacts], name_weighting: bool) -> str:
    model = family[0]
    if model.values:
        return f"The values of the model {quoted(name)} were read from {_setting(model.values)}."

    def either(options: Iterable[str]) -> str:
        return listed(distinct(options), "or")

    subject = "model" if len(family) == 1 else f"{len(family):,} models of the grid"
    text = (
        f"The {subject} {quoted(name)} estimated {either(f'{m.order}-gram' for m in family)} "
        f"probabilities by {either(map(_smoother, family))}"
    )
    if model.direction == "backward":
        text += ", predicting each word from those that follow it"
    if model.shuffled:
        text += ", as a control on text with its tokens shuffled within each fold"
    if any(m.min_count > 1 for m in family):
        least = either(f"{m.min_count:,}" for m in family)
        text += f", keeping n-grams with a count of at least {least}"
    if model.held_out:
        folds = "fold" if model.held_out == 1 else f"{model.held_out} folds"
        text += f", measuring on the last {folds} after fitting on the others"
    if name_weighting:
        text += f", with {either(m.weighting for m in family)} weighting"
    if model.measure == "cch":
        text += "; a word’s value was its mean squared surprisal divided by its mean surprisal"
    return text + "."


def _weighting(weightings: list[str]) -> list[str]:
    ways = ", or by ".join(f"{_WEIGHTINGS[name]} ({name} weighting)" for name in weightings)
    return [f"A word’s contexts were weighted by {ways}."] if weightings else []


def _smoother(model: ModelFacts) -> str:
    name = _SMOOTHERS.get(model.smoothing, f"{printable(model.smoothing)} smoothing")
    return name + _settings(model.smoothing_settings)


def _analysis(findings: Findings, rows: list[Row]) -> str:
    name = rows[0].analysis
    filters = [_component(one) for one in findings.spec["analyses"][name]["filters"]]
    among = "the word types"
    if filters:
        among += f" that passed the filter{'s' * (len(filters) > 1)} {listed(filters)}"
    text = f"The analysis {quoted(name)} ranked {among} by frequency and took "
    tops = sorted({row.top for row in rows if row.top})
    taken = [f"the first {listed(f'{top:,}' for top in tops)}"] if tops else []
    text += ", and also ".join(taken + ["all"] * any(row.top is None for row in rows))
    if any(row.words < (row.top or 0) for row in rows):
        text += " as far as there were any"
    samples = [sample for sample in findings.samples if sample.analysis == name]
    if any(sample.without_outcome for sample in samples):
        text += ", then dropped those that lacked a value"
    words = sorted(row.words for row in rows)
    text += f"; a comparison had {_span(words[0], words[-1], '{:,}'.format)} words"
    if shares := [row.coverage for row in rows if math.isfinite(row.coverage)]:
        text += f", covering {_span(min(shares), max(shares), percent)} of the tokens"
        used = {row.model for row in rows}
        if any(m.min_count > 1 or m.held_out for m in findings.models if m.name in used):
            text += " to which the model was fitted"
    if negated := distinct(outcome_name(sample.outcome) for sample in samples if sample.negated):
        text += f"; we negated {listed(negated)}, expected to fall with surprisal"
    return text + "."


def _span(least: float, most: float, write: Callable[[float], str]) -> str:
    return " to ".join(distinct([write(least), write(most)]))


def _statistics(findings: Findings, rows: list[Row]) -> list[str]:
    text = "We computed Spearman’s correlation of the outcome with each predictor"
    if used := variants(rows):
        ways = "; ".join(": ".join(filter(None, (v, _VARIANTS.get(v)))) for v in used)
        text += f", both plain and with the other predictor partialled out ({ways})"
    replications = findings.spec["statistics"]["replications"]
    if not replications:
        return [text + "."]
    return [
        text + ".",
        f"The difference between the two correlations received a {level_name(rows[0].level)} "
        f"bias-corrected bootstrap interval from {counted(replications, 'resample')} of the words "
        f"(seed {findings.spec['seed']}); the language models were not refitted.",
        "We took an interval above zero to favour surprisal in context and one below zero to "
        "favour frequency, without correcting for multiple comparisons.",
    ]


def _controls(rows: list[Row]) -> list[str]:
    by_analysis = grouped((row for row in rows if row.control), lambda row: row.analysis)
    return [
        f"In the analysis {quoted(name)}, we did not count the controls "
        f"({some_names(row.model for row in own)}) as evidence."
        for name, own in by_analysis.items()
    ]


def _component(component: str | Mapping[str, Any]) -> str:
    if isinstance(component, str):
        return quoted(component)
    return quoted(component["type"]) + _settings(component)


def _settings(settings: Mapping[str, Any]) -> str:
    given = [
        f"{name}: {_setting(value)}"
        for name, value in settings.items()
        if name != "type" and value not in (None, [], (), "")
    ]
    return f" ({', '.join(given)})" if given else ""


def _setting(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    # The folders of the author's computer are nothing for an article. This class reads the
    # paths of every system.
    path = PureWindowsPath(str(value))
    return printable(path.name if path.root else str(value))
