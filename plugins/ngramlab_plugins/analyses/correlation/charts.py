"""Chooses the figures of a correlation analysis, and gives them names and captions.

The modules that draw them load matplotlib, and so are imported only when a figure is wanted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Literal

import ngramlab
from ngramlab import FREQUENCY, Chart
from ngramlab.prose import distinct, grouped, level_name, listed, quoted
from ngramlab_plugins.analyses.correlation.answers import deciding_rows
from ngramlab_plugins.analyses.correlation.robustness import Specification
from ngramlab_plugins.analyses.correlation.rows import (
    Row,
    interval_level,
    largest,
    negation_notes,
    variants,
    with_first_variant,
    withdrawal_reasons,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MODELS = 6
MOST_LINES = 36
MOST_CORPORA_ON_A_PAGE = 50
_LARGEST: dict[Literal["tokens", "words"], str] = {
    "tokens": "size of a corpus",
    "words": "sample of words",
}


def _draw(module: Literal["forest", "timeline", "ladder", "curve"], *arguments: object) -> Figure:
    figure: Figure = import_module(f"{__package__}.{module}").draw(*arguments)
    return figure


@dataclass(frozen=True)
class MainRows:
    """The rows of the main figure and table: those on which the answers rest, or a few of them."""

    rows: Sequence[Row]
    #: Whether there are several corpora, each of which then has one line.
    by_corpus: bool
    #: Sentences that say what was left out, and what was negated.
    note: str

    @classmethod
    def of(cls, rows: Sequence[Row]) -> MainRows:
        deciding = deciding_rows(rows)
        shown, left_out = with_first_variant(deciding or rows), []
        if 0 < len(deciding) < len(rows):
            left_out.append("Only the models on which the answer rests are shown.")
        if len(models := distinct(row.model for row in shown)) > MOST_MODELS:
            shown = [row for row in shown if row.model in models[:MOST_MODELS]]
            left_out.append(f"These are the first {MOST_MODELS} of {len(models):,} models.")
        by_corpus = len({row.corpus for row in rows}) > 1
        for field, what in _LARGEST.items():
            kept = largest(shown, field)
            is_crowded = sum(row.kind == "plain" for row in shown) > MOST_LINES
            if (by_corpus or is_crowded) and len(kept) < len(shown):
                shown = kept
                left_out.append(f"Only the largest {what} is shown.")
        return cls(shown, by_corpus, " ".join([*left_out, *negation_notes(shown)]))


def differences(name: str, main: MainRows) -> Iterator[Chart]:
    """Chart the forest plot, on several pages if it is long, and then any line over time."""
    for number, page in enumerate(_pages(main.rows), 1):
        caption = _differences_caption(page, "to the right of zero", main.note)
        yield Chart(numbered(name, number), caption, partial(_draw, "forest", page, main.by_corpus))
    ranged = [row for row in main.rows if row.range_start is not None and row.kind == "plain"]
    if len({row.corpus for row in ranged}) > 1:
        note = "The correlations are plain ones, and each stands at the middle of its range."
        caption = _differences_caption(ranged, "above zero", f"{note} {main.note}")
        yield Chart(f"{name}-over-time", caption, partial(_draw, "timeline", ranged))


def numbered(name: str, number: int) -> str:
    """Name one of several files; the first keeps the bare name."""
    return f"{name}-{number}" if number > 1 else name


def _pages(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Divide the rows so that no figure is taller than a page."""
    blocks = grouped(rows, lambda row: (row.analysis, row.outcome)).values()
    lines = [[*grouped(block, lambda row: row.corpus).values()] for block in blocks]
    if sum(map(len, lines)) <= MOST_CORPORA_ON_A_PAGE:
        yield list(rows)
        return
    for own in lines:
        each = math.ceil(len(own) / math.ceil(len(own) / MOST_CORPORA_ON_A_PAGE))
        for first in range(0, len(own), each):
            yield [row for line in own[first : first + each] for row in line]


def _differences_caption(rows: Sequence[Row], side: str, note: str) -> str:
    predictors = distinct(row.predictor for row in rows)
    predictor = predictors[0] if len(predictors) == 1 else "the model"
    baselines = listed(distinct(row.baseline_label for row in rows), "or")
    outcomes = listed(distinct(row.outcome_label for row in rows))
    caption = (
        f"How much better {outcomes} can be predicted from {predictor} than from {baselines}: the "
        "difference between the two Spearman correlations"
    )
    if level := interval_level(rows):
        caption += f", with its {level} bootstrap interval"
    caption += f". A mark {side} is on the side of {predictor}."
    if any(row.is_withdrawn for row in rows):
        caption += f" A grey mark counts as undecided, because {withdrawal_reasons(rows)}."
    return f"{caption} {note}".strip()


def ladders(rows: Sequence[Row], models: Mapping[str, ngramlab.ModelInfo]) -> Iterator[Chart]:
    """Chart both correlations against the number of words, as the paper does for one corpus."""
    if len({row.corpus for row in rows}) > 1:
        return
    every = chosen = [models[name] for name in distinct(row.model for row in rows)]
    if len(every) > MOST_MODELS:
        chosen = [grid[0] for grid in grouped(every, lambda m: m.grid or m.name).values()]
    # As in the paper, models on truncated counts get a figure of their own.
    parts = grouped(chosen, lambda m: bool(m.ngram and m.ngram.min_count > 1 and not m.grid))
    for is_truncated, part in parts.items():
        for first in range(0, len(part), MOST_MODELS):
            page = part[first : first + MOST_MODELS]
            shown = [row for row in rows if row.model in {model.name for model in page}]
            caption, name = _ladder_caption(shown), f"correlations-{rows[0].analysis}"
            if is_truncated:
                least = listed(distinct(f"{row.min_count:,}" for row in shown), "or")
                caption += (
                    f" N-grams seen fewer than {least} times were dropped first, and coverage is "
                    "of the tokens that remain."
                )
                if len(parts) > 1:
                    name += "-truncated"
            if len(chosen) < len(every) and any(model.grid for model in page):
                caption += " Of a grid, only the first model is shown here."
            yield Chart(name, caption, partial(_draw, "ladder", with_first_variant(shown)))


def _ladder_caption(rows: Sequence[Row]) -> str:
    outcomes = listed(distinct(row.outcome_label for row in rows))
    baseline = "1-gram surprisal" if rows[0].baseline == FREQUENCY else rows[0].baseline_label
    predictors = listed(distinct(row.predictor for row in rows), "or")
    caption = (
        f"Spearman correlations of {outcomes} with {baseline} (dark blue) and with {predictors} "
        f"(light green) in the analysis {quoted(rows[0].analysis)}. Circles are plain correlations"
    )
    if used := variants(rows):
        caption += f"; triangles are partial ones, each given the other predictor ({used[0]})"
    caption += "."
    if level := interval_level(rows):
        caption += (
            f" Upright lines are {level} bootstrap intervals, which a mark may hide. A pink border "
            "marks a verdict in favour of the light green predictor."
        )
    if any(row.is_control for row in rows):
        caption += " Grey panels are controls on shuffled text, and get no border."
    return " ".join([caption, *negation_notes(rows)])


def curves(grids: Mapping[str, list[Specification]]) -> Iterator[Chart]:
    """Chart a specification curve for each outcome that a grid has verdicts on."""
    for subject, grid in grids.items():
        if any(own.row.verdict != "undefined" for own in grid):
            row = grid[0].row
            caption = (
                f"Specification curve for {subject}. Above, the difference between the two "
                f"correlations in each comparison of the grid, with its {level_name(row.level)} "
                f"interval; values below zero are on the side of {row.baseline_label}. Below, the "
                "choices that each comparison made."
            )
            name = f"robustness-{row.analysis}-{row.outcome}"
            yield Chart(name, caption, partial(_draw, "curve", grid))
