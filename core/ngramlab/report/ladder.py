"""The paper's figure: both correlations against the number of words, in a panel per scenario."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import ScaledTranslation

from ngramlab.report import facets
from ngramlab.report.canvas import CONTEXT, FAINT, GREY, INK, PINK, UNIGRAM, house_style, text_width
from ngramlab.report.rows import (
    Row,
    coverage_bases,
    distinct,
    grouped,
    interval_level,
    variants,
    with_first_variant,
)
from ngramlab.report.wording import capitalized, listed, outcome_name, percent

# Each number of words has a plain pair of marks on its left and a partial pair on its right.
_KINDS = {"plain": (-0.19, "o", "-"), "partial": (0.19, "^", (0, (3, 2)))}
_PREDICTORS = {"rho_unigram": (-0.06, UNIGRAM), "rho_context": (0.06, CONTEXT)}
_BORDER_WIDTH = 0.33
_CROSS_DROP = 6  # points below the axis, where a cross cannot be read as a value


def draw_ladder(rows: list[Row], scenario: Callable[[Row], str], note: str | None = None) -> Figure:
    """Draw a block of panels for each outcome: one panel for each scenario and model."""
    runs = grouped(rows, lambda row: row.experiment).values()
    rows = [row for run in runs for row in with_first_variant(run)]
    blocks = {
        name: grouped(block, lambda row: (scenario(row), row.model))
        for name, block in grouped(rows, lambda row: (row.analysis, row.outcome)).items()
    }
    steps = max(len({r.words for r in panel}) for b in blocks.values() for panel in b.values())
    step_width = max(0.4, text_width(f"{max(row.words for row in rows):,}", 6.5) + 0.05)
    panel_width = max(0.93, steps * step_width)
    most = facets.columns_that_fit(panel_width)
    layouts = {name: _arranged(list(block), most) for name, block in blocks.items()}
    several_analyses = len({row.analysis for row in rows}) > 1
    mixed_weightings = len({row.weighting for row in rows} - {None}) > 1
    with house_style():
        sheet = facets.sheet_for(max(columns for _, columns in layouts.values()), panel_width)
        for (analysis, outcome), block in blocks.items():
            heading = capitalized(outcome_name(outcome)) + f" ({analysis})" * several_analyses
            sheet.heading(heading)
            order, columns = layouts[analysis, outcome]
            own = [row for panel in block.values() for row in panel]
            covered = any(math.isfinite(row.coverage) for row in own)
            undefined = any(row.verdict == "undefined" for row in own)
            panels = facets.add_panels(
                sheet,
                [_title(key[0], block[key][0], mixed_weightings) for key in order],
                columns=columns,
                limits=facets.padded([0.0, *_extent(own)]),
                x_label="Most frequent words" + f" ({_coverage_label(own)})" * covered,
                y_label="Spearman’s ρ",
                tick_lines=1 + covered + undefined,
            )
            for axes, key in zip(panels, order, strict=True):
                _draw_panel(axes, block[key])
                if undefined:
                    axes.tick_params(axis="x", pad=_CROSS_DROP + 3)
        if note:
            sheet.paragraph(note, color=GREY)
        return sheet.finish(_legend(rows))


def _coverage_label(rows: list[Row]) -> str:
    bases = coverage_bases(rows)
    return f"share covered, {listed(bases)}" if bases else "share of tokens covered"


def _arranged(keys: list[tuple[str, str]], most: int) -> tuple[list[tuple[str, str]], int]:
    """Order the panels and choose columns, so that each column is one model or one scenario."""
    scenarios, models = distinct(key[0] for key in keys), distinct(key[1] for key in keys)
    if len(keys) > most and len(keys) == len(scenarios) * len(models):
        by_model = [(s, m) for s in scenarios for m in models], len(models)
        by_scenario = [(s, m) for m in models for s in scenarios], len(scenarios)
        if fitting := [layout for layout in (by_model, by_scenario) if 1 < layout[1] <= most]:
            return max(fitting, key=lambda layout: layout[1])
    keys = sorted(keys, key=lambda key: scenarios.index(key[0]))
    return keys, facets.balanced(len(keys), most)


def _title(scenario: str, row: Row, name_weighting: bool) -> list[str]:
    weighting = f"{row.weighting} weighting" if name_weighting and row.weighting else ""
    parts = (scenario, row.model + " (control)" * bool(row.control), weighting)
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
    if rows[0].control:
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
            elif row.verdict == "context" and not row.control:
                span = _extent([row])
                corner = (centre - _BORDER_WIDTH / 2, min(span) - room)
                axes.add_artist(_border(corner, max(span) - min(span) + 2 * room))


def draw_intervals(
    axes: Axes, x: Sequence[float], low: Sequence[float], high: Sequence[float], **style: Any
) -> None:
    """Draw upright lines as one broken line, which is quick to draw and small to store."""
    xs = [value for place in x for value in (place, place, math.nan)]
    ys = [value for ends in zip(low, high, strict=True) for value in (*ends, math.nan)]
    axes.plot(xs, ys, solid_capstyle="butt", **style)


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


def context_name(orders: Sequence[int | None]) -> str:
    """Name the second predictor in a legend."""
    order = orders[0] if len(set(orders)) == 1 else None
    return f"{order}-gram (context)" if order else "Surprisal in context"


def _legend(rows: list[Row]) -> list[Artist]:
    def entry(label: str, marker: str, **style: Any) -> Line2D:
        return Line2D([], [], label=label, marker=marker, linestyle="none", **style)

    hollow: dict[str, Any] = {"color": INK, "markerfacecolor": "white"}
    handles: list[Artist] = [
        entry("1-gram (frequency)", "s", markersize=6, **UNIGRAM),
        entry(context_name([row.order for row in rows]), "s", markersize=6, **CONTEXT),
        entry("Plain", "o", **hollow),
    ]
    if used := variants(rows):
        handles.append(entry(f"Partial ({', '.join(used)})", "^", **hollow))
    handles.append(_border((0, 0), 1, "Context is favoured"))
    if level := interval_level(rows):
        handles.append(entry(f"{level} interval", "|", color=INK, markersize=8))
    if any(row.verdict == "undefined" for row in rows):
        handles.append(entry("Undefined (below the axis)", "x", color=INK))
    if len(weightings := distinct(row.weighting for row in rows if row.weighting)) == 1:
        handles.append(entry(f"Weighting: {weightings[0]}", ""))
    return handles
