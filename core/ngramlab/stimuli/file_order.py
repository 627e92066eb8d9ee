"""Checks that a table's rows can be in reading order, before they are read top to bottom.

Published reading times are often sorted by word, or have a row for each participant. Read in the
file's order, every word would get a wrong context and a plausible surprisal. These checks never
reorder rows. They refuse the table, and the user then names the column of positions, or says that
the file's order is meant.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.tables.table import Column, Table
from ngramlab.lazy import Array, Bools, Floats
from ngramlab.stimuli.rows import ItemRows, changes, numbered, starts_late

#: The usual names of a column of positions, in lower case and without separators.
_POSITION_NAME = re.compile(r"zone|position|iaid|(word|token)(position|pos|number|num|nr|no|index)")
#: A column with another name counts only if it has at least this part of the numbers in its range.
_LEAST_COVERAGE = 2 / 3
#: The usual names of a column that tells one text from another, written in the same way.
_ITEM_NAME = re.compile(r"(item|sent|sentence|story|trial)(id|number|num|nr|no)?")
#: So many different words are not in alphabetical order by chance.
_FEWEST_SORTED = 10
_SAMPLE_ROWS = 100
_OR_AS_IT_IS = Advice(
    "If the rows are meant to be read as they stand, give {}.", Setting("file_order", True)
)


def refuse_doubtful_order(rows: ItemRows, text: Column, by: Sequence[Column]) -> None:
    """Raise ``InputError`` if the rows seem not to be each item's regions, once and in order."""
    table = rows.table
    used = {table.index(column) for column in (text, *by)}
    if not (changes(rows.text) & ~rows.starts_item).any():
        _refuse_isolated_words(rows, used)
    if rows.starts_item.all():
        return
    others = [index for index, name in enumerate(table.names) if name and index not in used]
    others.sort(key=lambda index: not _has_position_name(table, index))
    for index, numbers in _whole_number_columns(table, others):
        known = rows[~np.isnan(numbers[rows.row])]
        positions = numbers[known.row]
        follows = np.diff(positions, prepend=0) == 1
        starts_item = known.starts_item
        misplaced = (~starts_item & ~follows) | starts_late(starts_item, positions)
        if misplaced.any() and _are_positions(known, positions, index):
            # A jump says more than a late start, which any sorted item has too.
            jumps = misplaced & ~starts_item
            at, name = known.earliest(jumps if jumps.any() else misplaced), table.names[index]
            step = "starts at" if starts_item[at] else f"goes from {positions[at - 1]:.0f} to"
            raise table.error(
                int(known.row[at]),
                f"the column `{name}` seems to number each item's words, but here it {step} "
                f"{positions[at]:.0f}, so words would be scored in the wrong context",
                Advice("give {}. {}", Setting("position", name), _OR_AS_IT_IS),
            )
    if (repeated := _resumed_from_start(rows) | _copied_items(rows) | _doubled_rows(rows)).any():
        raise table.error(
            int(rows.row[repeated].min()),
            "an item begins again here, and would be read as going on from its earlier rows",
            Advice(
                "name the column that numbers each item's words with {}, or add the "
                "participant's column to {}. {}",
                Setting("position"),
                Setting("by"),
                _OR_AS_IT_IS,
            ),
        )
    _refuse_mixed_conditions(rows, others)
    _refuse_alphabetical_order(rows)


def _plain_name(table: Table, index: int) -> str:
    return re.sub(r"[\W_]", "", table.names[index].lower())


def _has_position_name(table: Table, index: int) -> bool:
    return bool(_POSITION_NAME.fullmatch(_plain_name(table, index)))


def _refuse_mixed_conditions(rows: ItemRows, others: Sequence[int]) -> None:
    """Refuse an item whose rows are of several conditions, which are versions of one text."""
    table = rows.table
    for index in others:
        if _plain_name(table, index) not in ("cond", "condition"):
            continue
        cells = table.text(index + 1)
        filled = rows[np.asarray(cells.is_valid())[rows.row]]
        if (mixed := changes(numbered(cells)[0][filled.row]) & ~filled.starts_item).any():
            name = table.names[index]
            raise table.error(
                int(filled.row[mixed].min()),
                f"`{name}` changes within an item here, so one version of the item would be read "
                "as going on from another",
                Advice("add `{}` to {}. {}", name, Setting("by"), _OR_AS_IT_IS),
            )


def _refuse_alphabetical_order(rows: ItemRows) -> None:
    """Refuse an item whose words are sorted, as their true order is lost."""
    ranks = np.asarray(pc.rank(pc.utf8_lower(rows.distinct_texts), tiebreaker="dense"), np.int64)
    steps = np.where(rows.starts_item, 0, np.diff(ranks[rows.text], prepend=0))
    rises, falls = np.bincount(rows.item, steps > 0), np.bincount(rows.item, steps < 0)
    if (is_sorted := (rises >= _FEWEST_SORTED) & (falls == 0)).any():
        raise rows.table.error(
            int(rows.row[is_sorted[rows.item]].min()),
            "this item's words are in alphabetical order, so they would get the wrong context",
            Advice(
                "name the column that numbers each item's words with {}. {}",
                Setting("position"),
                _OR_AS_IT_IS,
            ),
        )


def _whole_number_columns(table: Table, indices: Sequence[int]) -> Iterator[tuple[int, Floats]]:
    """Yield those of the columns that hold only whole numbers and missing values (NaN)."""
    sample = replace(table, arrow=table.arrow.slice(0, _SAMPLE_ROWS))
    for index in indices:
        try:
            if (np.nan_to_num(sample.numbers(index + 1)) % 1).any():
                continue
            numbers = table.numbers(index + 1)
        except InputError:
            continue
        if np.isfinite(numbers).any() and not (np.nan_to_num(numbers) % 1).any():
            yield index, numbers


def _are_positions(rows: ItemRows, numbers: Floats, index: int) -> bool:
    """Tell whether a column numbers each item's words, by its name or by how it behaves.

    Unlike reading times, lengths or participants' numbers, positions start at the beginning in
    most items, leave few numbers out, and go with one text each.
    """
    order = np.lexsort((numbers, rows.item))
    rows, numbers = rows[order], numbers[order]
    starts_item = rows.starts_item
    is_new = starts_item | changes(numbers)
    items, distinct = np.count_nonzero(starts_item), np.count_nonzero(is_new)
    if distinct == items:  # The column describes whole items.
        return False
    if _has_position_name(rows.table, index):
        return True
    in_range = (numbers[np.roll(starts_item, -1)] - numbers[starts_item] + 1).sum()
    return bool(
        2 * np.count_nonzero(starts_late(starts_item, numbers)) < items
        and distinct >= _LEAST_COVERAGE * in_range
        and not (changes(rows.text) & ~is_new).any()
    )


def _refuse_isolated_words(rows: ItemRows, used: set[int]) -> None:
    """Refuse items of one word each, if a column makes these words parts of longer texts."""
    table = rows.table
    if pc.any(pc.match_substring(rows.distinct_texts, " ")).as_py():
        return
    named = [index for index in range(len(table.names)) if _has_position_name(table, index)]
    for index, numbers in _whole_number_columns(table, named):
        if np.nanmin(numbers) < np.nanmax(numbers):
            name = table.names[index]
            raise InputError(
                f"each word would be scored alone, though the column `{name}` gives it a position",
                file=table.file,
                fix=Advice(
                    "give {}, and {} with only the columns that tell one text from another. {}",
                    Setting("position", name),
                    Setting("by"),
                    _OR_AS_IT_IS,
                ),
            )
    for index, name in enumerate(table.names):
        # `used` has only the column of texts if no items were named.
        if len(used) == 1 and index not in used and _ITEM_NAME.fullmatch(_plain_name(table, index)):
            item = numbered(table.text(index + 1))[0][rows.row]
            if (changes(rows.text) & ~changes(item)).any():
                raise InputError(
                    f"each word would be scored alone, though several have the same `{name}`",
                    file=table.file,
                    fix=Advice("give {}. {}", Setting("by", name), _OR_AS_IT_IS),
                )


def _item_starts(rows: ItemRows) -> Array:
    """Return for each row the index of its item's first row."""
    return np.flatnonzero(rows.starts_item)[rows.item]


def _like_item_start(rows: ItemRows) -> Bools:
    """Mark the later rows at which the item's first two texts come again."""
    first, text = _item_starts(rows)[:-1], rows.text
    inner = ~rows.starts_item
    same = (text[:-1] == text[first]) & (text[1:] == text[first + 1])
    return np.append(inner[:-1] & inner[1:] & same, False)


def _resumed_from_start(rows: ItemRows) -> Bools:
    """Mark where an item begins again after other items' rows: a b, x y, a b."""
    follows_in_file = np.diff(rows.row, prepend=-2) == 1
    return np.asarray(_like_item_start(rows) & ~follows_in_file & np.roll(follows_in_file, -1))


def _copied_items(rows: ItemRows) -> Bools:
    """Mark where an item begins again, if it is nothing but copies of itself: a b c a b c."""
    again, first, index = _like_item_start(rows), _item_starts(rows), np.arange(len(rows.row))
    lengths = np.bincount(rows.item)
    period = lengths.copy()
    np.minimum.at(period, rows.item[again], (index - first)[again])
    differs = rows.text != rows.text[first + (index - first) % period[rows.item]]
    is_copied = (np.bincount(rows.item, differs) == 0) & (lengths >= 2 * period)
    return np.asarray(again & is_copied[rows.item])


def _doubled_rows(rows: ItemRows) -> Bools:
    """Mark the repeats in an item of several texts that each come several times: a a b b."""
    is_new = rows.starts_item | changes(rows.text)
    stands_alone = is_new & np.roll(is_new, -1)
    is_doubled = (np.bincount(rows.item, stands_alone) == 0) & (np.bincount(rows.item, is_new) > 1)
    return np.asarray(~is_new & is_doubled[rows.item])
