"""The outcome against each predictor, in bins."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ngramlab.report import facets
from ngramlab.report.canvas import CONTEXT, UNIGRAM, house_style, text_width
from ngramlab.report.findings import Bins, ModelFacts, SampleFacts
from ngramlab.report.ladder import context_name, draw_intervals
from ngramlab.report.rows import grouped
from ngramlab.report.wording import capitalized, outcome_name

_PANEL_WIDTH = 1.9
_LABEL_ROOM = 1.6


def draw_binned(
    samples: list[SampleFacts], models: Mapping[str, ModelFacts], controls: Collection[str]
) -> Figure:
    """Draw a block of panels for each outcome, and in it a panel for each model."""
    blocks = grouped(samples, lambda sample: sample.outcome)
    most = facets.columns_that_fit(_PANEL_WIDTH)
    columns = facets.balanced(max(map(len, blocks.values())), most)
    styles: list[dict[str, Any]] = [UNIGRAM | {"marker": "o"}, CONTEXT | {"marker": "s"}]
    with house_style():
        sheet = facets.sheet_for(columns, _PANEL_WIDTH)
        for outcome, own in blocks.items():
            every = [bins for s in own for bins in (s.unigram_bins, s.context_bins)]
            sheet.heading(capitalized(outcome_name(outcome)))
            y_label = f"Mean {outcome_name(outcome)}"
            panels = facets.add_panels(
                sheet,
                [[s.model + " (control)" * (s.model in controls)] for s in own],
                columns=columns,
                limits=facets.padded([y for bins in every for end in _ends(bins) for y in end]),
                x_label="Mean of the predictor in the bin (bits)",
                y_label=y_label if text_width(y_label) < _LABEL_ROOM else "Mean outcome",
            )
            for axes, sample in zip(panels, own, strict=True):
                axes.set_xlim(facets.padded([x for bins in every for x in bins.predictor]))
                axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
                both = (sample.unigram_bins, sample.context_bins)
                for bins, style in zip(both, styles, strict=True):
                    draw_intervals(axes, bins.predictor, *_ends(bins), color=style["color"])
                    axes.plot(bins.predictor, bins.outcome, markersize=3.2, **style)
        used = [models[sample.model] for sample in samples]
        names = ["1-gram (frequency)", context_name([None if m.values else m.order for m in used])]
        return sheet.finish(
            [Line2D([], [], label=name, **style) for name, style in zip(names, styles, strict=True)]
        )


def _ends(bins: Bins) -> tuple[list[float], list[float]]:
    errors = [error if math.isfinite(error) else 0.0 for error in bins.error]
    pairs = list(zip(bins.outcome, errors, strict=True))
    return [mean - error for mean, error in pairs], [mean + error for mean, error in pairs]
