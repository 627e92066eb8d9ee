"""The figure of an outcome's mean against each predictor, in bins."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ngramlab.plugin.study import ModelInfo, OutcomeInfo
from ngramlab.prose import capitalized, distinct, grouped, quoted, with_unit
from ngramlab.report.figures import canvas, facets
from ngramlab.results.schema import Bins, SampleFacts

_PANEL_WIDTH = 1.9
_LABEL_ROOM = 1.6
_FREQUENCY: dict[str, Any] = canvas.BASELINE | {"marker": "o"}
_MODEL: dict[str, Any] = canvas.PREDICTOR | {"marker": "s"}


def draw_binned(
    samples: Sequence[SampleFacts],
    models: Mapping[str, ModelInfo],
    outcomes: Mapping[str, OutcomeInfo],
) -> Figure:
    """Draw a block of panels for each outcome and unit, and in it a panel for each model.

    Frequency is in bits, so it is drawn in the panels of the models that are in bits too.
    """
    blocks = grouped(samples, lambda sample: (sample.outcome, models[sample.model].unit))
    most = facets.columns_that_fit(_PANEL_WIDTH)
    columns = facets.balanced(max(map(len, blocks.values())), most)
    labels = distinct(capitalized(models[sample.model].label) for sample in samples)
    with canvas.house_style():
        sheet = facets.sheet_for(columns, _PANEL_WIDTH)
        for (label, unit), own in blocks.items():
            curves = [_curves(sample, unit) for sample in own]
            every = [bins for panel in curves for bins, _ in panel]
            outcome = outcomes[label]
            sheet.heading(capitalized(outcome.description))
            y_label = f"Mean {outcome.description}"
            if canvas.text_width(y_label) > _LABEL_ROOM:
                y_label = "Mean outcome"
            panels = facets.add_panels(
                sheet,
                [_title(models[sample.model], with_label=len(labels) > 1) for sample in own],
                columns=columns,
                limits=facets.padded([y for bins in every for end in _ends(bins) for y in end]),
                x_label=_x_label([models[sample.model] for sample in own], unit),
                y_label=with_unit(y_label, outcome.unit),
            )
            for axes, panel in zip(panels, curves, strict=True):
                on_this_scale = every if unit else [bins for bins, _ in panel]
                axes.set_xlim(facets.padded([x for bins in on_this_scale for x in bins.predictor]))
                axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
                for bins, style in panel:
                    canvas.draw_intervals(axes, bins.predictor, *_ends(bins), color=style["color"])
                    axes.plot(bins.predictor, bins.outcome, markersize=3.2, **style)
        name = canvas.shortened(labels[0], 40) if len(labels) == 1 else "The panel’s model"
        legend = [Line2D([], [], label=name, **_MODEL)]
        if any(unit == "bits" for _, unit in blocks):
            legend.insert(0, Line2D([], [], label="1-gram (frequency)", **_FREQUENCY))
        return sheet.finish(legend)


def _title(model: ModelInfo, *, with_label: bool) -> list[str]:
    """Name a panel's model, and add its label unless that only repeats the name."""
    name = f"{model.name} (control)" if model.evidence == "control" else model.name
    is_telling = model.label not in (model.name, quoted(model.name))
    return [name, model.label] if with_label and is_telling else [name]


def _x_label(models: Sequence[ModelInfo], unit: str) -> str:
    """Name the predictor if the axis shows no other. One in bits shares it with frequency."""
    labels = distinct(model.label for model in models)
    predictor = labels[0] if len(labels) == 1 and unit != "bits" else "the predictor"
    return f"Mean of {predictor} in the bin" + (f" ({unit})" if unit else "")


def _curves(sample: SampleFacts, unit: str) -> list[tuple[Bins, dict[str, Any]]]:
    own = (sample.context_bins, _MODEL)
    return [(sample.unigram_bins, _FREQUENCY), own] if unit == "bits" else [own]


def _ends(bins: Bins) -> tuple[list[float], list[float]]:
    errors = [error if math.isfinite(error) else 0.0 for error in bins.error]
    pairs = list(zip(bins.outcome, errors, strict=True))
    return [mean - error for mean, error in pairs], [mean + error for mean, error in pairs]
