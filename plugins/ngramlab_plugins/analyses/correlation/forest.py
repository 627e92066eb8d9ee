"""The forest plot: differences between two correlations, each with its interval."""

import math
from collections.abc import Callable, Sequence
from itertools import zip_longest

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ngramlab.prose import capitalized, counted, distinct, grouped, listed
from ngramlab.report.figures import (
    BLUE,
    DARK_LIME,
    GREY,
    INK,
    LIME,
    LINE,
    MARGIN,
    Sheet,
    house_style,
    padded,
    shortened,
    style_forest_panel,
    text_width,
    wrapped,
)
from ngramlab_plugins.analyses.correlation.rows import Row, interval_level, model_title

#: The fill and the edge of a mark, by verdict.
_COLOURS = {"context": (LIME, DARK_LIME), "frequency": (BLUE, BLUE), "undecided": ("white", GREY)}
_WITHDRAWN = ("#b9bec7", GREY)
_MARKERS = {"plain": "o", "partial": "^"}
_LABEL_LETTERS = 36
_GAP = 0.22
_BAND = "#f5f6f8"  # behind every other line, to lead the eye across the panels

#: A line's group, which may be empty, and its own label.
_Line = tuple[str, str]


def draw(rows: Sequence[Row], by_corpus: bool) -> Figure:
    """Draw a block for each outcome.

    With ``by_corpus`` a line is a corpus and a panel a model. Otherwise a line is a sample of
    words, and a panel a kind of correlation.
    """
    has_sizes = len({row.size for row in rows}) > 1
    has_parents = len({row.parent for row in rows}) > 1

    def line_of(row: Row) -> _Line:
        if by_corpus:
            parent = f"{row.parent}, " if row.has_named_parent or has_parents else ""
            group, label = (
                (f"{parent}by {row.group_by}", row.group) if row.group else ("", row.corpus)
            )
            return shortened(group, _LABEL_LETTERS), shortened(label, _LABEL_LETTERS)
        group = f"{model_title(row)}, {row.size}" if has_sizes else model_title(row)
        return shortened(group, _LABEL_LETTERS), counted(row.words, "word")

    def panel_of(row: Row) -> str:
        return model_title(row) if by_corpus else f"{capitalized(row.kind)} correlations"

    blocks = grouped(rows, lambda row: (row.analysis, row.outcome_title))
    has_analyses = len({analysis for analysis, _ in blocks}) > 1
    left = MARGIN + 0.12 + max(text_width(text) for row in rows for text in line_of(row))
    with house_style():
        sheet = Sheet()
        for (analysis, outcome), block in blocks.items():
            sheet.heading(outcome + (f" ({analysis})" if has_analyses else ""))
            _draw_block(sheet, left, grouped(block, panel_of), line_of)
        return sheet.finish(legend(rows, shows_kinds=by_corpus), in_pairs=by_corpus)


def _draw_block(
    sheet: Sheet, left: float, panels: dict[str, list[Row]], line_of: Callable[[Row], _Line]
) -> None:
    rows = [row for own in panels.values() for row in own]
    lines: list[_Line] = []
    by_group = grouped(distinct(map(line_of, rows)), lambda line: line[0])
    # Lines without a heading come first, or they would seem to belong to the group above them.
    for group, members in sorted(by_group.items(), key=lambda item: bool(item[0])):
        lines += [(group, ""), *members] if group else members
    shares_lines = any(len({row.kind for row in own}) > 1 for own in panels.values())
    step = 0.24 if shares_lines and len(lines) <= 20 else 0.15
    width = (sheet.width - left - MARGIN - 0.1 + _GAP) / len(panels) - _GAP
    titles = [wrapped(title, width) for title in panels]
    sheet.depth += LINE * max(map(len, titles)) + 0.06

    for number, (group, label) in enumerate(lines):
        x, side = (left - 0.08, "right") if label else (MARGIN, "left")
        depth = sheet.depth + step * (number + 0.5)
        sheet.text(x, depth, label or group, ha=side, va="center", color=INK if label else GREY)
    ends = [end for row in rows for end in (row.low, row.difference, row.high)]
    limits = padded([0.0, *filter(math.isfinite, ends)])
    for column, (title, own) in enumerate(zip(titles, panels.values(), strict=True)):
        axes = sheet.axes(left + column * (width + _GAP), width, step * len(lines))
        ticks = max(2, int(width / 0.32))
        style_forest_panel(axes, title, limits=limits, lines=len(lines), ticks=ticks)
        for number in [n for n, (_, label) in enumerate(lines) if label][::2]:
            axes.axhspan(number - 0.5, number + 0.5, color=_BAND, linewidth=0, zorder=0)
        for row in own:
            nudge = (-0.2 if row.kind == "plain" else 0.2) if shares_lines else 0
            _draw_mark(axes, row, lines.index(line_of(row)) + nudge)
    sheet.depth += step * len(lines) + 0.24
    baselines = listed(distinct(row.baseline_label for row in rows), "or")
    label = f"Spearman’s ρ of {_predictor_name(rows)} minus that of {baselines}"
    for text in wrapped(label, sheet.width - left):
        sheet.text((left + sheet.width) / 2, sheet.depth, text, ha="center", va="top")
        sheet.depth += LINE
    sheet.depth += 0.1


def _predictor_name(rows: Sequence[Row]) -> str:
    predictors = distinct(row.predictor for row in rows)
    return predictors[0] if len(predictors) == 1 else "the model"


def _draw_mark(axes: Axes, row: Row, y: float) -> None:
    fill, edge = colours(row)
    axes.plot([row.low, row.high], [y, y], color=edge, linewidth=1, solid_capstyle="butt")
    axes.plot(row.difference, y, _MARKERS[row.kind], mfc=fill, mec=edge, ms=4.5, gid=row.verdict)


def colours(row: Row) -> tuple[str, str]:
    """Return the fill and the edge of a mark."""
    return _WITHDRAWN if row.is_withdrawn else _COLOURS.get(row.verdict, _COLOURS["undecided"])


def legend(rows: Sequence[Row], *, shows_kinds: bool = False) -> list[Line2D]:
    """Return the entries that explain the marks' colours, and their shapes if those differ."""

    def entry(label: str, marker: str, colours: tuple[str, str]) -> Line2D:
        fill, edge = colours
        return Line2D([], [], label=label, marker=marker, mfc=fill, mec=edge, ms=5, ls="none")

    baselines = distinct(row.baseline_label for row in rows)
    baseline = baselines[0] if len(baselines) == 1 else "the baseline"
    handles = [
        entry(shortened(f"Favours {baseline}", 48), "s", _COLOURS["frequency"]),
        entry("Undecided", "s", _COLOURS["undecided"]),
        entry(shortened(f"Favours {_predictor_name(rows)}", 48), "s", _COLOURS["context"]),
    ]
    if any(row.is_withdrawn for row in rows):
        handles.insert(2, entry("Failed a check", "s", _WITHDRAWN))
    shapes = []
    if shows_kinds:
        kinds = distinct(row.kind for row in rows)
        shapes += [entry(capitalized(kind), _MARKERS[kind], ("white", INK)) for kind in kinds]
    if level := interval_level(rows):
        shapes.append(Line2D([], [], label=f"{level} interval", color=GREY, linewidth=1))
    if len(shapes) < 3:
        return [*handles, *shapes]
    # So many entries take two lines, which are filled by columns: colours above, shapes below.
    return [own for column in zip_longest(handles, shapes) for own in column if own]
