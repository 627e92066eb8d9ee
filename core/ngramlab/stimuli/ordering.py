"""Puts the rows of a table of stimuli into reading order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.tables.table import Column, Table
from ngramlab.lazy import Array
from ngramlab.stimuli.file_order import refuse_doubtful_order
from ngramlab.stimuli.regions import Regions
from ngramlab.stimuli.rows import ItemRows, changes, starts_late

#: Up to here, a float64 holds every whole number.
_LARGEST_POSITION = 2**53


def ordered_regions(
    table: Table,
    text: Column | None,
    by: Sequence[Column] = (),
    position: Column | None = None,
    *,
    file_order: bool = False,
    allow_gaps: bool = False,
) -> Regions:
    """Return the regions of a table's items, in reading order.

    Rows that agree in the columns ``by`` are an item. The column ``position`` orders them, and
    rows at one position are one region. Without ``position``, each row is a region and an item is
    read from top to bottom; a table that shows signs of another order is then refused, unless
    ``file_order`` is set. Without ``by``, the table is one item if it has a ``position``, and
    otherwise each row is.

    Rows that are not to be scored need no ``text``, and may ``allow_gaps`` in their positions.
    """
    if position is not None and file_order:
        fix = Advice("keep either {} or {}.", Setting("position"), Setting("file_order", True))
        raise InputError("the rows are given two orders", fix=fix)
    rows = ItemRows.of(table, text, by)
    if position is not None:
        rows, positions = _by_position(rows, position, allow_gaps)
    else:
        rows = rows if by else replace(rows, item=rows.row)
        positions = np.arange(len(table))
        if not file_order and text is not None:
            refuse_doubtful_order(rows, text, by)
    starts_region = rows.starts_item | changes(positions)
    region_of_row = np.empty(len(table), np.int64)
    region_of_row[rows.row] = np.cumsum(starts_region) - 1
    firsts = rows[starts_region]
    item_offsets = np.append(np.flatnonzero(firsts.starts_item), len(firsts.row))
    texts = rows.distinct_texts.take(firsts.text)
    return Regions(table, texts, item_offsets, firsts.row, region_of_row, positions[starts_region])


def _by_position(rows: ItemRows, column: Column, allow_gaps: bool) -> tuple[ItemRows, Array]:
    """Sort each item's rows by position, and return them with their positions."""
    positions = _whole_numbers(rows.table, column)[rows.row]
    order = np.lexsort((positions, rows.item))
    rows, positions = rows[order], positions[order]
    starts_item = rows.starts_item
    starts_region = starts_item | changes(positions)

    if (clashes := ~starts_region & changes(rows.text)).any():
        at = rows.earliest(clashes)
        raise rows.table.error(
            int(rows.row[at]),
            f"this item has both {rows.shown(at - 1)} and {rows.shown(at)} "
            f"where `{column}` is {positions[at]}",
            Advice(
                "add the column that tells the two texts apart, such as the condition's, to {}; "
                "or correct the word or its position.",
                Setting("by"),
            ),
        )
    skips = ~starts_item & (np.diff(positions, prepend=0) > 1)
    if not allow_gaps and (gaps := skips | starts_late(starts_item, positions)).any():
        at = rows.earliest(gaps)
        raise rows.table.error(
            int(rows.row[at]),
            f"this item has no row where `{column}` is {positions[at] - 1}, so the context of "
            f"{rows.shown(at)} is not known",
            Advice(
                "put the missing row back. To exclude a measurement, such as a reading time, keep "
                "its row and empty its cell. Leave the participant's column out of {}, and give an "
                "empty region a row with no text. If no word is missing, number each item's rows "
                "1, 2, 3 and so on.",
                Setting("by"),
            ),
        )
    return rows, positions


def _whole_numbers(table: Table, column: Column) -> Array:
    numbers = table.numbers(column)
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < _LARGEST_POSITION)
    if not is_whole.all():
        raise table.error(
            int(is_whole.argmin()),
            f"the column `{column}` has no whole number here, so the row's position is not known",
            "number each item's rows 1, 2, 3 and so on.",
        )
    return numbers.astype(np.int64)
