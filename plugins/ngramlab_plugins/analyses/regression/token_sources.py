"""Reads a table or recordings into regions in reading order, each with its outcome."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import ngramlab
from ngramlab import Advice, Setting, prose
from ngramlab.io.tables import Table, read_rows
from ngramlab.lazy import Floats, Ints
from ngramlab.stimuli import Regions, ordered_regions
from ngramlab_plugins.analyses.regression.dataset import Variable, free_name
from ngramlab_plugins.analyses.regression.settings import TokenTable

#: Values of one word that differ by less than this share were only rounded differently.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class TokenSource:
    """The regions of a table. Their ``table`` has a region in each row."""

    regions: Regions
    #: Each region's mean over its rows, which are the participants'.
    outcome: Variable
    #: For each region, its item's place in natural order.
    item_rank: Ints
    #: By place in the table, the columns whose type is known. Labels stay text, even if numeric.
    typed: Mapping[int, pa.Array]
    methods: str

    @property
    def table(self) -> Table:
        """The rows as the user has them."""
        return self.regions.table

    def column(self, name: str) -> Floats:
        """Return each region's value in a column on which its rows must agree."""
        values, region = _finite(self.table, name), self.regions.region_of_row
        known = np.flatnonzero(~np.isnan(values))
        found = np.full(len(self.regions), np.nan)
        found[region[known[::-1]]] = values[known[::-1]]
        differs = ~np.isclose(values[known], found[region[known]], _ROUNDING, 0)
        if differs.any():
            row = known[differs.argmax()]
            raise self.table.error(
                row,
                f"`{name}` is {values[row]:g} here, but {found[region[row]]:g} in another row of "
                "this item and position, with which the row is averaged",
                Advice(
                    "use only columns that describe the word, or add the column that tells the "
                    "rows apart to {}.",
                    Setting("by"),
                ),
            )
        return found


def read_source(tokens: TokenTable | ngramlab.Lexicon, language: ngramlab.Language) -> TokenSource:
    """Read the file or the recordings that `tokens` names."""
    if isinstance(tokens, ngramlab.SpeechLexicon):
        with tokens.blamed():
            return _of_recordings(tokens.spoken_words(language))
    assert isinstance(tokens, TokenTable)
    if tokens.path is None:
        raise ngramlab.InputError("`tokens` names no file", fix="add `path`.")
    needed = [*tokens.text, *tokens.outcome, *tokens.by, tokens.position, *tokens.surprisals]
    return source_of_table(tokens, read_rows(tokens.path, tokens, needed, language))


def source_of_table(tokens: TokenTable, table: Table) -> TokenSource:
    """Order a table's rows. Those that are to be scored must have no gaps."""
    methods = f"The table had {prose.counted(len(table), 'row')}"
    name, label = tokens.outcome[0], prose.quoted(tokens.outcome[0])
    if tokens.is_wide:
        methods += f" of {len(tokens.text):,} regions"
        name += f" to {tokens.outcome[-1]}"
        label += f" to {prose.quoted(tokens.outcome[-1])}"
        tokens, table = _one_region_a_row(tokens, table)
    text, (outcome,) = next(iter(tokens.text), None), tokens.outcome
    regions = ordered_regions(
        table, text, tokens.by, tokens.position, file_order=tokens.file_order, allow_gaps=not text
    )
    if not (tokens.by or tokens.position):  # The whole table is one item.
        regions = replace(regions, item_offsets=np.array([0, len(regions)]))
    values, region = _finite(table, outcome), regions.region_of_row
    known = ~np.isnan(values)
    rows = np.bincount(region[known], minlength=len(regions))
    means = np.bincount(region[known], values[known], len(regions)) / np.where(rows, rows, np.nan)
    if len(regions) < len(table):
        methods += f", whose outcomes were averaged at each of {len(regions):,} positions"
    typed = {column: table.text(column) for column in (*tokens.text, *tokens.by)}
    typed[outcome] = pa.array(values, mask=~known)
    if tokens.position:
        typed[tokens.position] = pa.array(regions.positions[region])
    return TokenSource(
        regions,
        Variable(name=name, label=label, columns=[means]),
        _natural_ranks(regions, tokens.by),
        {table.index(column): cells for column, cells in typed.items()},
        f"{methods}.",
    )


def _finite(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    if (is_infinite := np.isinf(values)).any():
        cause = f"the column `{column}` is infinite here"
        raise table.error(int(is_infinite.argmax()), cause, "correct the cell, or leave it empty.")
    return values


def _natural_ranks(regions: Regions, by: Sequence[str]) -> Ints:
    """Rank the items by their labels, with `item2` before `item10`, whatever the rows' order."""
    first_rows = regions.first_row[regions.item_offsets[:-1]]
    labels = [regions.table.text(column).take(first_rows).to_pylist() for column in by]

    def key(item: int) -> list[object]:
        parts = [re.split(r"([0-9]+)", own[item]) for own in labels]
        numeric = [[int(part) if at % 2 else part for at, part in enumerate(own)] for own in parts]
        return [numeric, parts]

    return np.argsort(sorted(range(len(first_rows)), key=key))[regions.item]


def _one_region_a_row(tokens: TokenTable, table: Table) -> tuple[TokenTable, Table]:
    """Turn the columns of regions into rows. Without `by`, rows of the same text are one item."""
    width, rows = len(tokens.text), np.arange(len(table))
    texts = [table.text(column) for column in tokens.text]
    outcomes = np.column_stack([_finite(table, column) for column in tokens.outcome])
    used = {table.index(column) for column in (*tokens.text, *tokens.outcome)}
    long = table.arrow.select([at for at in range(len(table.names)) if at not in used])
    added = {
        "region": pa.array(np.tile(np.arange(1, width + 1), len(table))),
        "text": pa.concat_arrays(texts).take(
            (rows[:, None] + len(table) * np.arange(width)).ravel()
        ),
        "outcome": pa.array(outcomes.ravel()),
    }
    if not tokens.by:
        space = pa.scalar(" ", texts[0].type)
        whole = pc.binary_join_element_wise(*texts, space, null_handling="replace")
        added["item"] = whole.take(rows.repeat(width))
    names = {name: free_name(name, table.names) for name in added}
    long = pa.Table.from_arrays(
        [*(column.take(rows.repeat(width)) for column in long.columns), *added.values()],
        [*long.column_names, *names.values()],
    )
    layout = {
        "text": (names["text"],),
        "outcome": (names["outcome"],),
        "by": tokens.by or (names["item"],),
        "position": names["region"],
        "file_order": False,
    }
    line_of = table.line_of or (lambda row: row + 1)
    long_table = replace(table, arrow=long, line_of=lambda row: line_of(row // width))
    return tokens.model_copy(update=layout), long_table


def _of_recordings(words: pa.Table) -> TokenSource:
    """Make a table of spoken words, in which each recording is an item."""
    if not len(words):
        raise ngramlab.InputError("the recordings have no words", fix="check `paths` and `tier`.")
    recordings = pc.dictionary_encode(words["recording"].combine_chunks())
    item = np.asarray(recordings.indices)
    position = np.arange(len(item)) - np.searchsorted(item, item) + 1
    # Beside a word that the aligner did not know, a model would be given the wrong neighbour.
    is_unknown, follows = np.asarray(words["word"].is_null()), position > 1
    is_beside = (np.roll(is_unknown, 1) & follows) | np.roll(is_unknown & follows, -1)
    seconds = np.where(is_unknown | is_beside, np.nan, words["duration"])

    # The folders that all recordings share tell nothing, and are the user's own business.
    shared = os.path.commonprefix(recordings.dictionary.to_pylist())  # noqa: RUF071
    names = pc.utf8_slice_codeunits(words["recording"], len(re.sub(r"[^/\\]*$", "", shared)))
    words = words.set_column(words.column_names.index("recording"), "recording", names)
    table = Table(words.add_column(1, "position", pa.array(position)), "the recordings")
    layout = TokenTable(
        text=("word",), outcome=("duration",), by=("recording",), position="position"
    )
    outcome = Variable(name="duration", label="duration", unit="seconds", columns=[seconds])
    methods = f"We took the words of {prose.counted(len(recordings.dictionary), 'recording')}"
    if is_unknown.any():
        unknown = prose.counted(int(is_unknown.sum()), "word")
        methods += f", and left out {unknown} marked as unknown, with the words on either side"
    return replace(source_of_table(layout, table), outcome=outcome, methods=f"{methods}.")
