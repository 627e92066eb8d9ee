"""Makes `tokens.parquet`: the user's table of tokens, with the regression's variables added."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from ngramlab import InputError
from ngramlab.io.tables import Table
from ngramlab.lazy import Bools, Floats, Ints
from ngramlab_plugins.analyses.regression.dataset import Dataset, free_name, term_name
from ngramlab_plugins.analyses.regression.token_sources import TokenSource

#: The first columns of the saved table, whose names no other column may take.
_PLACE = ("analysis", "corpus", "size")


def saved_tokens(source: TokenSource, dataset: Dataset, order: Ints, is_used: Bools) -> pa.Table:
    """Return the user's rows, unaveraged, with every variable and its lags."""
    table, row = source.table, np.argsort(order)[source.regions.region_of_row]
    ours = {"used": pa.array(is_used[row])}
    for variable in (*dataset.controls, *dataset.predictors):
        for lag, values in enumerate(variable.columns):
            name = free_name(term_name(variable.name, lag), [*_PLACE, *ours])
            ours[name] = _with_nulls(values[row])
    columns = {key: pa.repeat(getattr(dataset.place, key), len(row)) for key in ("corpus", "size")}
    with_text = table.text_columns()
    for number, name in enumerate(table.names, 1):
        cells = source.typed.get(number - 1) or _typed(table, number, is_text=number in with_text)
        if name and not (name in ours and ours[name].equals(cells)):
            columns[free_name(name, [*_PLACE, *columns, *ours])] = cells
    return pa.table(columns | ours)


def _typed(table: Table, column: int, *, is_text: bool) -> pa.Array:
    """Return a column of a text file as numbers if it holds nothing else."""
    cells = table.arrow.column(column - 1).combine_chunks()
    if is_text or not pa.types.is_large_string(cells.type):
        return cells
    try:
        return _with_nulls(table.numbers(column))
    except InputError:
        return cells


def _with_nulls(values: Floats) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))
