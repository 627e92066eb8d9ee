"""Which figures a run gets, with their names and captions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from matplotlib.figure import Figure

from ngramlab.report.binned import draw_binned
from ngramlab.report.curve import draw_curve
from ngramlab.report.findings import Findings
from ngramlab.report.focus import MOST_MODELS, main_samples, representatives
from ngramlab.report.ladder import draw_ladder
from ngramlab.report.robustness import specifications
from ngramlab.report.rows import (
    Row,
    control_kinds,
    distinct,
    distinct_rows,
    grouped,
    interval_level,
    variants,
)
from ngramlab.report.verdict import answers
from ngramlab.report.wording import level_name, listed, outcome_name, quoted, some_names


@dataclass(frozen=True)
class Plate:
    """A figure with its caption."""

    kind: str  # correlations, robustness or binned
    name: str  # safe as a file name
    caption: str
    figure: Figure


def draw_figures(findings: Findings) -> dict[str, Figure]:
    """Return a run's figures by the names of their files."""
    return {plate.name: plate.figure for plate in draw_plates(findings)}


def draw_plates(findings: Findings) -> list[Plate]:
    """Return a run's figures with their captions."""
    rows = distinct_rows(findings.correlations)
    plates: dict[str, Plate] = {}
    for plate in (*_ladders(findings, rows), *_curves(findings, rows), *_binned(findings, rows)):
        # Lower case, as most file systems ignore case.
        stem = name = re.sub(r"\W+", "-", f"{plate.kind}-{plate.name}".lower())[:60].strip("-")
        number = 1
        while name in plates:
            number += 1
            name = f"{stem}-{number}"
        plates[name] = replace(plate, name=name)
    return list(plates.values())


def _ladders(findings: Findings, rows: list[Row]) -> Iterator[Plate]:
    by_name = {model.name: model for model in findings.models}
    for analysis, own in grouped(rows, lambda row: row.analysis).items():
        every = [by_name[name] for name in distinct(row.model for row in own)]
        models = representatives(every)
        # As in the paper, models on truncated counts get a figure of their own.
        parts = grouped(models, lambda model: model.min_count > 1 and not model.grid)
        for truncated, part in parts.items():
            for first in range(0, len(part), MOST_MODELS):
                page = part[first : first + MOST_MODELS]
                names = {model.name for model in page}
                shown = [row for row in own if row.model in names]
                caption = _ladder_caption(shown)
                if truncated:
                    least = listed(distinct(f"{model.min_count:,}" for model in page), "or")
                    caption += (
                        f" N-grams seen fewer than {least} times were dropped first, and coverage "
                        "is of the tokens that remain."
                    )
                if len(models) < len(every) and any(model.grid for model in page):
                    caption += " Of a grid, only the first model is shown here."
                name = analysis + "-truncated" * (truncated and len(parts) > 1)
                figure = draw_ladder(shown, lambda row: row.size if len(findings.sizes) > 1 else "")
                yield Plate("correlations", name, caption, figure)


def _ladder_caption(rows: list[Row]) -> str:
    outcomes = listed(distinct(outcome_name(row.outcome) for row in rows))
    caption = (
        f"Spearman correlations of {outcomes} with 1-gram surprisal (dark blue) and with surprisal "
        f"in context (light green) in the analysis {quoted(rows[0].analysis)}. "
        "Circles are plain correlations"
    )
    if used := variants(rows):
        caption += f"; triangles are partial ones, each given the other predictor ({used[0]})"
    caption += "."
    if level := interval_level(rows):
        caption += (
            f" Upright lines are {level} bootstrap intervals, which a mark may hide. A pink border "
            "means that the interval of the difference lies above zero, in favour of context."
        )
    if kinds := control_kinds(rows, "or"):
        caption += f" Grey panels are controls on {kinds} text, and get no border."
    return caption


def _curves(findings: Findings, rows: list[Row]) -> Iterator[Plate]:
    for answer in answers(rows):
        specs = specifications(answer.rows, findings.models)
        if any(spec.row.verdict != "undefined" for spec in specs):
            row = specs[0].row
            caption = (
                f"Specification curve for {answer.subject}. Above, the difference between the two "
                f"correlations in each comparison of the grid, with its {level_name(row.level)} "
                "interval; values above zero are on the side of context. Below, the choices that "
                "each comparison made."
            )
            yield Plate("robustness", f"{row.analysis}-{row.outcome}", caption, draw_curve(specs))


def _binned(findings: Findings, rows: list[Row]) -> Iterator[Plate]:
    by_name = {model.name: model for model in findings.models}
    for analysis, samples in main_samples(findings).items():
        if shown := [sample for sample in samples if sample.words]:
            caption = (
                f"Mean {listed(distinct(outcome_name(s.outcome) for s in shown))} against each "
                f"predictor, for the largest sample of the analysis {quoted(analysis)} at the size "
                f"{some_names(sample.size for sample in shown)}. Bins hold about equally many "
                "words, but words of equal value share a bin. Upright lines reach one standard "
                "error to either side."
            )
            controls = {row.model for row in rows if row.control and row.analysis == analysis}
            yield Plate("binned", analysis, caption, draw_binned(shown, by_name, controls))
