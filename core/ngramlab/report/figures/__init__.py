"""Drawing tools for figures, also for plugins: colours, page layout, and rows of panels.

Importing this loads matplotlib, so do it inside the function that draws.
"""

from ngramlab.report.figures.canvas import (
    BASELINE,
    BLUE,
    DARK_LIME,
    FAINT,
    GREY,
    INK,
    LIME,
    LINE,
    MARGIN,
    PINK,
    PREDICTOR,
    Sheet,
    draw_intervals,
    house_style,
    shortened,
    text_width,
    wrapped,
)
from ngramlab.report.figures.facets import (
    add_panels,
    balanced,
    columns_that_fit,
    padded,
    sheet_for,
    style_forest_panel,
)

__all__ = [
    "BASELINE",
    "BLUE",
    "DARK_LIME",
    "FAINT",
    "GREY",
    "INK",
    "LIME",
    "LINE",
    "MARGIN",
    "PINK",
    "PREDICTOR",
    "Sheet",
    "add_panels",
    "balanced",
    "columns_that_fit",
    "draw_intervals",
    "house_style",
    "padded",
    "sheet_for",
    "shortened",
    "style_forest_panel",
    "text_width",
    "wrapped",
]
