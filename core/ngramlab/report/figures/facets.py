"""Panels that share a scale: in rows and columns, or as the panels of a forest plot."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ngramlab.report.figures.canvas import FAINT, INK, LINE, MARGIN, PAGE_WIDTH, Sheet, wrapped

LEFT, GAP = 0.62, 0.16
SINGLE_COLUMN = 3.5  # 89 mm


def columns_that_fit(panel_width: float) -> int:
    """Return how many panels of at least this width go across a page."""
    return max(1, int((PAGE_WIDTH - LEFT - MARGIN + GAP) / (panel_width + GAP)))


def balanced(panels: int, most: int) -> int:
    """Return how many columns, up to ``most``, spread the panels evenly over the fewest rows.

    >>> balanced(4, 3)
    2
    """
    rows = math.ceil(panels / most)
    return math.ceil(panels / rows)


def sheet_for(columns: int, panel_width: float) -> Sheet:
    """Return a sheet one or two journal columns wide, or wider if a single panel needs it."""
    needed = LEFT + columns * (panel_width + GAP) - GAP + MARGIN
    return Sheet(SINGLE_COLUMN if needed <= SINGLE_COLUMN else max(PAGE_WIDTH, needed))


def add_panels(
    sheet: Sheet,
    titles: Sequence[Sequence[str]],
    *,
    columns: int,
    limits: tuple[float, float],
    x_label: str,
    y_label: str,
    tick_lines: int = 1,
) -> list[Axes]:
    """Add a panel for each title. A title's parts go on one line if those of all titles fit."""
    width = (sheet.width - LEFT - MARGIN + GAP) / columns - GAP
    height = 1.55 if len(titles) > columns else 1.9
    headings = [wrapped(" · ".join(title), width) for title in titles]
    if any(len(lines) > 1 for lines in headings):
        headings = [[line for part in title for line in wrapped(part, width)] for title in titles]
    panels = []
    for first in range(0, len(titles), columns):
        row = headings[first : first + columns]
        sheet.depth += LINE * max(map(len, row)) + 0.06
        for column, lines in enumerate(row):
            axes = sheet.axes(LEFT + column * (width + GAP), width, height)
            # A given `y` spares matplotlib a search for things that the title might hit.
            axes.set_title("\n".join(lines), loc="left", size="medium", y=1, pad=4)
            axes.set_ylim(limits)
            axes.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10]))
            axes.grid(axis="y", color=FAINT, linewidth=0.5)
            axes.tick_params(axis="y", labelleft=column == 0, left=False)
            if column == 0:
                axes.set_ylabel(y_label)
                axes.yaxis.set_label_coords(-0.36 / width, 0.5)
            panels.append(axes)
        sheet.depth += height + 0.12 + 0.11 * tick_lines
    filled = min(len(titles), columns) * (width + GAP) - GAP
    for line in wrapped(x_label, filled + MARGIN):
        sheet.text(LEFT + filled / 2, sheet.depth, line, ha="center", va="top")
        sheet.depth += LINE
    sheet.depth += 0.08
    return panels


def style_forest_panel(
    axes: Axes, title: Sequence[str], *, limits: tuple[float, float], lines: int, ticks: int
) -> None:
    """Prepare axes for horizontal intervals at y = 0, 1, ... from the top, with a rule at x = 0."""
    axes.set_title("\n".join(title), loc="left", size="medium", y=1, pad=4)
    axes.set(xlim=limits, ylim=(lines - 0.5, -0.5), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=FAINT, linewidth=0.5)
    axes.axvline(0, color=INK, linewidth=0.7)


def padded(values: Sequence[float]) -> tuple[float, float]:
    """Return limits that leave room around the values."""
    low, high = min(values, default=0.0), max(values, default=1.0)
    room = max(0.09 * (high - low), 0.02)
    return low - room, high + room
