"""The figure of both correlations against the number of words, for each size and model.

It is laid out like Figure 1 of Koplenig, Kupietz and Wolfer's study.
"""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import ScaledTranslation

from ngramlab import FREQUENCY
from ngramlab.prose import capitalized, distinct, grouped, listed, percent
from ngramlab.report import figures
from ngramlab.report.figures import (
    BASELINE,
    FAINT,
    GREY,
    INK,
    PINK,
    PREDICTOR,
    draw_intervals,
    house_style,
    shortened,
    text_width,
)
from ngramlab_plugins.analyses.correlation.rows import (
    Row,
    coverage_bases,
    interval_level,
    model_title,
    variants,
)

# Each number of words has a plain pair of marks on its left and a partial pair on its right.
_KINDS = {"plain": (-0.19, "o", "-"), "partial": (0.19, "^", (0, (3, 2)))}
_PREDICTORS = {"rho_unigram": (-0.06, BASELINE), "rho_context": (0.06, PREDICTOR)}
_BORDER_WIDTH = 0.33
_CROSS_DROP = 6  # points below the axis, where a cross cannot be read as a value


def draw(rows: list[Row]) -> Figure:
    """Draw a block of panels for each outcome: one panel for each size and model."""
    has_sizes = len({row.size for row in rows}) > 1
    blocks = {
        outcome: grouped(block, lambda row: (row.size if has_sizes else "", row.model))
        for outcome, block in grouped(rows, lambda row: row.outcome_title).items()
    }
    steps = max(len({r.words for r in panel}) for b in blocks.values() for panel in b.values())
    step_width = max(0.4, text_width(f"{max(row.words for row in rows):,}", 6.5) + 0.05)
    panel_width = max(0.93, steps * step_width)
    most = figures.columns_that_fit(panel_width)
    layouts = {name: _arranged(list(block), most) for name, block in blocks.items()}
    mixed_weightings = len({row.weighting for row in rows} - {None}) > 1
    mixed_predictors = len({row.predictor for row in rows}) > 1
    with house_style():
        sheet = figures.sheet_for(max(columns for _, columns in layouts.values()), panel_width)
        for outcome, block in blocks.items():
            sheet.heading(outcome)
            order, columns = layouts[outcome]
            own = [row for panel in block.values() for row in panel]
            covered = any(math.isfinite(row.coverage) for row in own)
            undefined = any(row.verdict == "undefined" for row in own)
            # Below the axis come the number of words, then any coverage and crosses.
            tick_lines = 1 + int(covered) + int(undefined)
            panels = figures.add_panels(
                sheet,
                [
                    _title(key[0], block[key][0], mixed_weightings, mixed_predictors)
                    for key in order
                ],
                columns=columns,
                limits=figures.padded([0.0, *_extent(own)]),
                x_label=f"Most frequent words{f' ({_coverage_label(own)})' if covered else ''}",
                y_label="Spearman’s ρ",
                tick_lines=tick_lines,
            )
            for axes, key in zip(panels, order, strict=True):
                _draw_panel(axes, block[key])
                if undefined:
                    axes.tick_params(axis="x", pad=_CROSS_DROP + 3)
        return sheet.finish(_legend(rows))


def _coverage_label(rows: list[Row]) -> str:
    bases = coverage_bases(rows)
    return f"share covered, {listed(bases)}" if bases else "share of tokens covered"


def _arranged(keys: list[tuple[str, str]], most: int) -> tuple[list[tuple[str, str]], int]:
    """Order the panels and choose columns, so that each column is one model or one size."""
    sizes, models = distinct(key[0] for key in keys), distinct(key[1] for key in keys)
    if len(keys) > most and len(keys) == len(sizes) * len(models):
        by_model = [(s, m) for s in sizes for m in models], len(models)
        by_size = [(s, m) for m in models for s in sizes], len(sizes)
        if fitting := [layout for layout in (by_model, by_size) if 1 < layout[1] <= most]:
            return max(fitting, key=lambda layout: layout[1])
    keys = sorted(keys, key=lambda key: sizes.index(key[0]))
    return keys, figures.balanced(len(keys), most)


def _title(size: str, row: Row, name_weighting: bool, name_predictor: bool) -> list[str]:
    weighting = f"{row.weighting} weighting" if name_weighting and row.weighting else ""
    predictor = row.predictor if name_predictor and row.model not in row.predictor else ""
    parts = (size, model_title(row), predictor, weighting)
    return [part for part in parts if part]


def _extent(rows: Sequence[Row]) -> list[float]:
    ends = [getattr(r, f + end) for r in rows for f in _PREDICTORS for end in ("", "_low", "_high")]
    return [value for value in ends if math.isfinite(value)]


def _draw_panel(axes: Axes, rows: list[Row]) -> None:
    coverage = {row.words: row.coverage for row in sorted(rows, key=lambda row: row.words)}
    place = {words: step for step, words in enumerate(coverage)}
    axes.set_xticks(
        range(len(coverage)),
        [
            f"{words:,}" + (f"\n({percent(share, 0)})" if math.isfinite(share) else "")
            for words, share in coverage.items()
        ],
    )
    axes.set_xlim(-0.5, len(coverage) - 0.5)
    axes.axhline(0, color=GREY, linewidth=0.6, zorder=1)
    if rows[0].is_control:
        axes.set_facecolor("#f3f4f6")
    bottom, top = axes.get_ylim()
    room = 0.035 * (top - bottom)
    between = [step - 0.5 for step in range(1, len(coverage))]
    ends = [bottom] * len(between), [top] * len(between)
    draw_intervals(axes, between, *ends, color=FAINT, linewidth=0.5, zorder=0.5)
    for kind, own in grouped(sorted(rows, key=lambda row: row.words), lambda r: r.kind).items():
        shift, marker, dashes = _KINDS[kind]
        centres = [place[row.words] + shift for row in own]
        for field, (nudge, style) in _PREDICTORS.items():
            x = [centre + nudge for centre in centres]
            y, low, high = ([getattr(r, field + e) for r in own] for e in ("", "_low", "_high"))
            axes.plot(x, y, color=style["color"], linestyle=dashes, linewidth=0.5, alpha=0.55)
            draw_intervals(axes, x, low, high, color=style["color"], linewidth=0.9)
            axes.plot(x, y, marker=marker, linestyle="none", gid=f"{kind}-{field}", **style)
        for centre, row in zip(centres, own, strict=True):
            if row.verdict == "undefined":
                drop = ScaledTranslation(0, -_CROSS_DROP / 72, axes.figure.dpi_scale_trans)
                below = axes.get_xaxis_transform() + drop
                axes.plot(
                    centre, 0, "x", color=INK, transform=below, clip_on=False, gid="undefined"
                )
            elif row.verdict == "context" and not row.is_control:
                span = _extent([row])
                corner = (centre - _BORDER_WIDTH / 2, min(span) - room)
                axes.add_artist(_border(corner, max(span) - min(span) + 2 * room))


def _border(corner: tuple[float, float], height: float, label: str = "") -> Rectangle:
    return Rectangle(
        corner,
        _BORDER_WIDTH,
        height,
        fill=False,
        edgecolor=PINK,
        linewidth=1,
        label=label,
        zorder=3,
    )


def _predictor_name(rows: Sequence[Row]) -> str:
    """Name the light green predictor in the legend."""
    orders, labels = distinct(row.order for row in rows), distinct(row.predictor for row in rows)
    if len(orders) == 1 and orders[0] and rows[0].baseline == FREQUENCY:
        return f"{orders[0]}-gram (context)"
    return shortened(capitalized(labels[0]), 40) if len(labels) == 1 else "The panel’s model"


def _legend(rows: list[Row]) -> list[Artist]:
    def entry(label: str, marker: str, **style: Any) -> Line2D:
        return Line2D([], [], label=label, marker=marker, linestyle="none", **style)

    baseline = shortened(capitalized(rows[0].baseline_label), 40)
    if rows[0].baseline == FREQUENCY:
        baseline = "1-gram (frequency)"
    hollow: dict[str, Any] = {"color": INK, "markerfacecolor": "white"}
    handles: list[Artist] = [
        entry(baseline, "s", markersize=6, **BASELINE),
        entry(_predictor_name(rows), "s", markersize=6, **PREDICTOR),
        entry("Plain", "o", **hollow),
    ]
    if used := variants(rows):
        handles.append(entry(f"Partial ({', '.join(used)})", "^", **hollow))
    favoured = "context" if {row.short_predictor for row in rows} == {"context"} else "the model"
    handles.append(_border((0, 0), 1, f"{capitalized(favoured)} is favoured"))
    if level := interval_level(rows):
        handles.append(entry(f"{level} interval", "|", color=INK, markersize=8))
    if any(row.verdict == "undefined" for row in rows):
        handles.append(entry("Undefined (below the axis)", "x", color=INK))
    if len(weightings := distinct(row.weighting for row in rows)) == 1 and weightings[0]:
        handles.append(entry(f"Weighting: {weightings[0]}", ""))
    return handles
