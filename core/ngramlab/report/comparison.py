"""Several runs, such as one for each language, in one figure."""

import pyarrow as pa
from matplotlib.figure import Figure

from ngramlab.errors import InputError
from ngramlab.report.focus import MOST_MODELS
from ngramlab.report.ladder import draw_ladder
from ngramlab.report.rows import Row, distinct, distinct_rows, grouped


def draw_comparison(correlations: pa.Table) -> Figure:
    """Draw a panel for each run, size and model. The `experiment` column tells the runs apart."""
    rows = distinct_rows(correlations)
    if not rows:
        raise InputError("the runs hold no correlations to compare")
    shown = []
    for own in grouped(rows, lambda row: (row.experiment, row.analysis)).values():
        models = distinct(row.model for row in own)[:MOST_MODELS]
        shown += [row for row in own if row.model in models]
    several_sizes = len({row.size for row in rows}) > 1

    def scenario(row: Row) -> str:
        return f"{row.experiment}, {row.size}" if several_sizes else row.experiment

    note = f"Only each run’s first {MOST_MODELS} models are drawn; the table has them all."
    return draw_ladder(shown, scenario, note if len(shown) < len(rows) else None)
