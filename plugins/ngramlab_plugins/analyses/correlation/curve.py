"""The specification curve: a grid's comparisons in order, above the choices that made them."""

from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ngramlab.prose import capitalized, counted, grouped, level_name
from ngramlab.report.figures import (
    BLUE,
    DARK_LIME,
    FAINT,
    GREY,
    LIME,
    MARGIN,
    PINK,
    Sheet,
    draw_intervals,
    house_style,
    shortened,
    text_width,
)
from ngramlab_plugins.analyses.correlation.robustness import Specification, varied


class _Look(NamedTuple):
    """How the comparisons with one verdict are drawn."""

    label: str
    marker: str
    fill: str
    edge: str
    line: str


_LOOKS = {
    "frequency": _Look("Favours {baseline}", "o", BLUE, BLUE, BLUE),
    "undecided": _Look("Undecided", "o", "white", GREY, "#8b929e"),
    "context": _Look("Favours {predictor}", "s", LIME, PINK, DARK_LIME),
}
_ROW = 0.125
_LABEL_LETTERS = 40


def draw(specs: list[Specification]) -> Figure:
    """Draw the comparisons of one outcome; at least one must have a verdict."""
    choices = varied(specs)
    shown = sorted(
        (spec for spec in specs if spec.row.verdict != "undefined"), key=lambda s: s.row.difference
    )
    by_verdict = grouped(enumerate(shown, 1), lambda ranked: str(ranked[1].row.verdict))
    labels = [
        shortened(option, _LABEL_LETTERS) for options in choices.values() for option in options
    ]
    left = MARGIN + max([1.0, *(text_width(label, 6.5) + 0.1 for label in labels)])
    with house_style():
        sheet = Sheet()
        width = sheet.width - left - 2 * MARGIN
        spacing = 72 * width / len(shown)  # points from one comparison to the next
        sheet.heading(capitalized(shown[0].row.outcome_label))
        curve = sheet.axes(left, width, 2.0)
        sheet.depth += 2.06
        _draw_differences(curve, by_verdict, spacing)
        lines = [(c, option) for c, options in choices.items() for option in (None, *options)]
        matrix = sheet.axes(left, width, _ROW * max(1, len(lines)))
        for line, (choice, option) in enumerate(lines):
            depth = sheet.depth + _ROW * (line + 0.5)
            if option is None:
                sheet.text(MARGIN, depth, choice.upper(), va="center", size=6, color=GREY)
            else:
                sheet.text(
                    left - 0.05,
                    depth,
                    shortened(option, _LABEL_LETTERS),
                    ha="right",
                    va="center",
                    size=6.5,
                )
        _draw_choices(matrix, lines, by_verdict, spacing)
        for axes in (curve, matrix):
            axes.set_xlim(0.3, len(shown) + 0.7)
            axes.set_xticks([])
        sheet.depth += _ROW * max(1, len(lines)) + 0.07
        caption = f"{counted(len(shown), 'comparison')}, ordered by the difference"
        if undefined := len(specs) - len(shown):
            caption += f" ({undefined:,} undefined left out)"
        sheet.text(left + width / 2, sheet.depth, caption, ha="center", va="top")
        sheet.depth += 0.14
        predictors = {spec.row.short_predictor for spec in shown}
        names = {
            "baseline": shortened(shown[0].row.baseline, _LABEL_LETTERS),
            "predictor": "context" if predictors == {"context"} else "the model",
        }
        curve.set_ylabel("ρ of {predictor} − ρ of {baseline}".format(**names))
        handles = [
            Line2D(
                [], [], label=label.format(**names), marker=marker, mfc=fill, mec=edge, ls="none"
            )
            for label, marker, fill, edge, _ in _LOOKS.values()
        ]
        interval = f"{level_name(shown[0].row.level)} interval"
        handles.append(Line2D([], [], label=interval, marker="|", ms=8, color=GREY, ls="none"))
        return sheet.finish(handles)


def _draw_differences(
    axes: Axes, by_verdict: dict[str, list[tuple[int, Specification]]], spacing: float
) -> None:
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.grid(axis="y", color=FAINT, linewidth=0.5)
    axes.spines["bottom"].set_visible(False)
    size = min(4.0, max(1.6, 0.8 * spacing))
    for verdict, ranked in by_verdict.items():
        _, marker, fill, edge, colour = _LOOKS[verdict]
        x, rows = [rank for rank, _ in ranked], [spec.row for _, spec in ranked]
        low, high = [row.low for row in rows], [row.high for row in rows]
        draw_intervals(axes, x, low, high, color=colour, alpha=0.5, lw=min(0.9, 0.7 * spacing))
        differences = [row.difference for row in rows]
        axes.plot(x, differences, marker, ms=size, mfc=fill, mec=edge, mew=size / 7, gid=verdict)


def _draw_choices(
    axes: Axes,
    lines: list[tuple[str, str | None]],
    by_verdict: dict[str, list[tuple[int, Specification]]],
    spacing: float,
) -> None:
    line_of = {line: number for number, line in enumerate(lines)}
    options = [number for number, (_, option) in enumerate(lines) if option is not None]
    axes.set_ylim(max(1, len(lines)) - 0.5, -0.5)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.hlines(options, 0, 1, FAINT, linewidth=0.5, transform=axes.get_yaxis_transform(), zorder=1)
    for verdict, ranked in by_verdict.items():
        marks = [
            (rank, line_of[taken])
            for rank, spec in ranked
            for taken in spec.options.items()
            if taken in line_of
        ]
        draw_intervals(
            axes,
            [rank for rank, _ in marks],
            [line - 0.32 for _, line in marks],
            [line + 0.32 for _, line in marks],
            color=_LOOKS[verdict].line,
            linewidth=min(3.0, max(0.2, 0.65 * spacing)),
        )
