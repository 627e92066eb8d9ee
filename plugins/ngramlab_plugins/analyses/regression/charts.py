"""The figures of a regression: gains, coefficients, gain against perplexity, and binned means."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import Locator, LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from ngramlab import prose
from ngramlab.report import figures
from ngramlab.report.figures import BASELINE, GREY, INK, LINE, MARGIN, PREDICTOR, Sheet
from ngramlab_plugins.analyses.regression.answers import ADDS, UNCLEAR, verdict
from ngramlab_plugins.analyses.regression.point_names import name_points
from ngramlab_plugins.analyses.regression.results import Fit
from ngramlab_plugins.analyses.regression.tables import model_title, titles

_UNCLEAR: dict[str, Any] = {"color": GREY, "markerfacecolor": "white", "markeredgecolor": GREY}
_LABEL_LETTERS = 40
_PANEL_WIDTH = 1.9
_MOST_PANELS_ACROSS = 4
_GAP = 0.22
_STEP = 0.17
#: Perplexities that differ by this factor get ticks at powers of ten.
_WIDE_SPREAD = 5
#: The share of a panel's width that half a tick's label takes.
_LABEL_ROOM = 0.07


class _Mark(NamedTuple):
    """An estimate with its interval, on a named line of a named panel."""

    panel: str
    line: str
    value: float
    low: float
    high: float
    style: Mapping[str, Any]


def gains(fits: Sequence[Fit], level: float) -> Figure:
    """Draw a line for each predictor or, with several corpora, a panel with a line for each."""
    with figures.house_style():
        sheet = Sheet()
        for outcome, own in prose.grouped(fits, lambda fit: fit.outcome_label).items():
            by_corpus = len({fit.place.corpus for fit in own}) > 1
            marks = [
                _Mark(
                    model_title(one) if by_corpus else "",
                    fit.place.corpus if by_corpus else model_title(one),
                    *one.gain[:3],
                    PREDICTOR if verdict(one.gain) == ADDS else _UNCLEAR,
                )
                for fit in own
                for one in fit.gains
            ]
            sheet.heading(_heading(outcome))
            _forest(sheet, marks, f"Gain in held-out log-likelihood (nats a {own[0].noun})")
        return sheet.finish(_verdicts(level))


def coefficients(fits: Sequence[Fit], level: float, *, with_controls: bool) -> Figure:
    """Draw a panel for each model, with a line for each term or else for each corpus."""
    title = titles(fits)
    with figures.house_style():
        sheet = Sheet()
        blocks = prose.grouped(fits, title if with_controls else lambda fit: fit.outcome_label)
        for heading, own in blocks.items():
            marks = []
            for fit in own:
                for term in fit.terms:
                    is_tested, is_alone = term.role == "predictor", term.variable == term.model
                    numbers = (n * term.standardizer for n in (term.estimate, term.low, term.high))
                    value, low, high = numbers
                    style = PREDICTOR if is_tested else BASELINE
                    if with_controls and term.role != "intercept":
                        line = "the predictor" if is_tested and is_alone else term.variable
                        line += f", lag {term.lag}" if term.lag else ""
                        marks.append(_Mark(term.model, line, value, low, high, style))
                    elif is_tested and not term.lag:
                        marks.append(
                            _Mark(term.variable, fit.place.corpus, value, low, high, style)
                        )
            sheet.heading(_heading(heading or own[0].outcome_label))
            _forest(sheet, marks, "Standardised coefficient")
        controls = [_entry("Control", BASELINE)] if with_controls else []
        return sheet.finish([*controls, _entry("Predictor", PREDICTOR), _interval(level)])


def perplexity(fits: Sequence[Fit], level: float) -> Figure:
    """Draw each model's gain over its perplexity, in a panel for each fit."""
    title = titles(fits)
    shown = [[g for g in fit.gains if math.isfinite(g.perplexity + g.gain.mean)] for fit in fits]
    columns = min(len(fits), 2)
    with figures.house_style():
        sheet = figures.sheet_for(columns, 2.7)
        ends = [end for own in shown for one in own for end in (one.gain.low, one.gain.high)]
        limits = _limits(ends)
        panels = figures.add_panels(
            sheet,
            [[title(fit) or _heading(fit.outcome_label)] for fit in fits],
            columns=columns,
            limits=limits,
            x_label="Perplexity per word",
            y_label=f"Gain (nats a {fits[0].noun})",
        )
        for axes, own in zip(panels, shown, strict=True):
            places = [one.perplexity for one in own] or [1.0]
            spread = max(max(places) / min(places), 2)
            axes.set(xscale="log", xlim=(min(places) / spread**0.3, max(places) * spread**0.3))
            axes.set_xticks(_perplexity_ticks(*axes.get_xlim(), spread))
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            axes.xaxis.set_minor_locator(NullLocator())
            # Gains have many decimals, which need more room than panels leave by default.
            axes.yaxis.set_label_coords(-0.47 * columns / (sheet.width - 0.7), 0.5)
            axes.axhline(0, color=INK, linewidth=0.7)
            for one in own:
                style = PREDICTOR if verdict(one.gain) == ADDS else _UNCLEAR
                x, (y, low, high, _) = one.perplexity, one.gain
                figures.draw_intervals(axes, [x], [low], [high], color=style["color"])
                axes.plot(x, y, "o", **style)
        figure = sheet.finish(_verdicts(level))
        for axes, own in zip(panels, shown, strict=True):  # Only now do the panels have their size.
            points = [(one.perplexity, *one.gain[:3]) for one in own]
            name_points(axes, [figures.shortened(one.model, 24) for one in own], points)
        return figure


def _perplexity_ticks(low: float, high: float, spread: float) -> list[float]:
    """Choose round ticks, but none so near the right end that the sheet would cut its label."""
    locator: Locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=True)
    if spread >= _WIDE_SPREAD:
        locator = LogLocator(subs=(1, 3) if spread < 300 else (1,), numticks=20)
    last = high / (high / low) ** _LABEL_ROOM
    return [tick for tick in locator.tick_values(low, high) if low <= tick <= last]


def bins(fits: Sequence[Fit]) -> Figure:
    """Draw the outcome's means against each predictor, with and without the controls' part."""
    title, most = titles(fits), figures.columns_that_fit(_PANEL_WIDTH)
    columns = figures.balanced(max(len(fit.curves) for fit in fits), most)
    styles: list[dict[str, Any]] = [{**BASELINE, "marker": "o"}, {**PREDICTOR, "marker": "s"}]
    with figures.house_style():
        sheet = figures.sheet_for(columns, _PANEL_WIDTH)
        for fit in fits:
            sheet.heading(_heading(title(fit) or fit.outcome_label))
            pairs = [pair for curve in fit.curves for pair in (curve.raw, curve.adjusted)]
            ends = [end for mean, error in pairs for end in (*mean - error, *mean + error)]
            unit = f" ({fit.outcome_unit})" if fit.outcome_unit else ""
            in_bits = all(curve.unit == "bits" for curve in fit.curves)
            panels = figures.add_panels(
                sheet,
                [[curve.model] for curve in fit.curves],
                columns=columns,
                limits=figures.padded(ends),
                x_label="Mean surprisal in the bin" + (" (bits)" if in_bits else ""),
                y_label=f"Mean {figures.shortened(fit.outcome_label, 24)}{unit}",
            )
            for axes, curve in zip(panels, fit.curves, strict=True):
                axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
                for (mean, error), style in zip((curve.raw, curve.adjusted), styles, strict=True):
                    spans = list(curve.predictor), list(mean - error), list(mean + error)
                    figures.draw_intervals(axes, *spans, color=style["color"])
                    axes.plot(curve.predictor, mean, markersize=3.2, **style)
        names = "As observed", "With the other terms held equal"
        return sheet.finish(
            [Line2D([], [], label=n, **s) for n, s in zip(names, styles, strict=True)]
        )


def _forest(sheet: Sheet, marks: Sequence[_Mark], x_label: str) -> None:
    """Add panels that share their lines and their scale, in as many rows as they need."""
    lines, panels = prose.distinct(m.line for m in marks), prose.grouped(marks, lambda m: m.panel)
    labels = [figures.shortened(line, _LABEL_LETTERS) for line in lines]
    left = MARGIN + 0.12 + max(map(figures.text_width, labels))
    columns = figures.balanced(len(panels), _MOST_PANELS_ACROSS)
    width = (sheet.width - left - MARGIN - 0.15 + _GAP) / columns - _GAP
    limits = _limits([end for mark in marks for end in (mark.low, mark.value, mark.high)])
    for first in range(0, len(panels), columns):
        row = list(panels)[first : first + columns]
        headings = [figures.wrapped(name, width) if name else [] for name in row]
        sheet.depth += LINE * max(map(len, headings)) + 0.06
        for number, label in enumerate(labels):
            depth = sheet.depth + _STEP * (number + 0.5)
            sheet.text(left - 0.08, depth, label, ha="right", va="center")
        for column, (name, heading) in enumerate(zip(row, headings, strict=True)):
            axes = sheet.axes(left + column * (width + _GAP), width, _STEP * len(lines))
            ticks = 4 if width < 2 else 6
            figures.style_forest_panel(axes, heading, limits=limits, lines=len(lines), ticks=ticks)
            for mark in panels[name]:
                y = lines.index(mark.line)
                axes.plot([mark.low, mark.high], [y, y], color=mark.style["color"], linewidth=1)
                axes.plot(mark.value, y, "o", **mark.style)
        sheet.depth += _STEP * len(lines) + 0.24
    sheet.text((left + sheet.width) / 2, sheet.depth, x_label, ha="center", va="top")
    sheet.depth += LINE + 0.1


def _heading(label: str) -> str:
    """Drop a label's quotation marks, and capitalise it unless it begins with a user's name."""
    bare = label.replace("‘", "").replace("’", "")
    return bare if label.startswith("‘") else prose.capitalized(bare)


def _limits(values: Sequence[float]) -> tuple[float, float]:
    """Include 0, and leave room in proportion, since gains can be tiny."""
    finite = [0.0, *filter(math.isfinite, values)]
    room = 0.06 * (max(finite) - min(finite)) or 1
    return min(finite) - room, max(finite) + room


def _entry(label: str, style: Mapping[str, Any]) -> Line2D:
    return Line2D([], [], label=label, marker="o", linestyle="none", **style)


def _interval(level: float) -> Line2D:
    return Line2D([], [], label=f"{prose.level_name(level)} interval", color=GREY, linewidth=1)


def _verdicts(level: float) -> list[Line2D]:
    adds, unclear = (prose.capitalized(badge.text) for badge in (ADDS, UNCLEAR))
    return [_entry(adds, PREDICTOR), _entry(unclear, _UNCLEAR), _interval(level)]
