"""Writes names beside the points of a panel, clear of each other and, if possible, of intervals.

Lengths are in inches. A box is (left, bottom, right, top).
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ngramlab.lazy import Floats, Ints
from ngramlab.report.figures import GREY, text_width

_FONT_SIZE = 6.25
_HEIGHT = 0.11
#: The room that is kept on either side of a point and its interval.
_CLEARANCE = 0.04
#: The places that are tried for a name lie this far apart, up to so many steps from its point.
_STEP, _MOST_STEPS = 0.05, 40
#: How far a name moves to avoid crossing an interval, or lying nearer to another point.
_COST_OF_CONFUSION = 0.4
#: The same for covering a point or a name, or leaving the panel.
_COST_OF_HIDING = 100


def name_points(
    axes: Axes, names: Sequence[str], points: Sequence[tuple[float, float, float, float]]
) -> None:
    """Name points, given as (x, y, low, high), on axes that have their final size and limits.

    A name takes the nearest free place. If that is not right beside its point, a line joins them.
    """
    if not names:
        return
    inches = axes.figure.dpi_scale_trans
    to_inches = axes.transData - inches
    panel = np.array(axes.bbox.transformed(inches.inverted()).extents)
    xs, *heights = np.transpose(points)
    centres, lows, highs = (to_inches.transform(np.column_stack([xs, own])) for own in heights)
    intervals = np.hstack(
        [np.fmin(lows, centres) - _CLEARANCE, np.fmax(highs, centres) + _CLEARANCE]
    )
    taken = np.hstack([centres - _CLEARANCE, centres + _CLEARANCE])
    for own, (name, centre) in enumerate(zip(names, centres, strict=True)):
        boxes, moved = _places(centre, text_width(name, _FONT_SIZE))
        gaps = np.linalg.norm(
            centres.clip(boxes[:, None, :2], boxes[:, None, 2:]) - centres, axis=2
        )
        confuses = _overlaps(boxes, intervals) + (gaps.min(axis=1) < gaps[:, own])
        leaves = ((boxes[:, :2] < panel[:2]) | (boxes[:, 2:] > panel[2:])).any(axis=1)
        hides = _overlaps(boxes, taken) + leaves
        best = (moved + _COST_OF_CONFUSION * confuses + _COST_OF_HIDING * hides).argmin()
        box = boxes[best]
        taken = np.vstack([taken, box])
        middle = (box[:2] + box[2:]) / 2
        x, y = to_inches.inverted().transform(middle)
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 0.2}
        axes.text(x, y, name, size=_FONT_SIZE, ha="center", va="center", bbox=behind)
        if moved[best]:
            ends = to_inches.inverted().transform([centre, centre.clip(box[:2], box[2:])])
            axes.plot(*ends.T, color=GREY, linewidth=0.5, linestyle=":", zorder=1.5)


def _places(point: Floats, width: float) -> tuple[Floats, Floats]:
    """Return the boxes to try for a name, and how far each is from lying right beside the point."""
    steps = np.arange(_MOST_STEPS + 1) * _STEP
    side, across, up = (own.ravel() for own in np.meshgrid([1, -1], steps, [*steps, *-steps[1:]]))
    middles = point + np.column_stack([side * (_CLEARANCE + _STEP / 2 + across + width / 2), up])
    half = np.array([width, _HEIGHT]) / 2
    return np.hstack([middles - half, middles + half]), np.hypot(across, up)


def _overlaps(boxes: Floats, others: Floats) -> Ints:
    """Count for each box the others that it overlaps."""
    meets = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
    return np.asarray(meets.all(axis=2).sum(axis=1))
