"""The columns of a table that is given to `correlate`, and checks that they suit their parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ngramlab.errors import Advice, InputError, Setting
from ngramlab.io.tables import Table
from ngramlab.lazy import Floats, Ints
from ngramlab.stats.spearman import check_direction, rho_or_zero

UNIGRAM_BITS, CONTEXT_BITS = "unigram_bits", "context_bits"
#: These are known to hold surprisals, so a negative correlation is a finding and no mistake.
BIT_COLUMNS = (UNIGRAM_BITS, CONTEXT_BITS)
#: Where this share of the different pairs of predictors comes more than once, rows repeat words.
_REPEATED = 0.9
_FEWEST_TO_JUDGE = 10


@dataclass(frozen=True, kw_only=True)
class Columns:
    """Which columns of a table play which part. `ngramlab.correlate` explains each."""

    outcome: str = "characters"
    baseline: str = UNIGRAM_BITS
    predictor: str = CONTEXT_BITS
    negate: Sequence[str] = ()
    as_is: Sequence[str] = ()
    by: Sequence[str] | None = None
    average: str | None = None

    @property
    def predictors(self) -> tuple[str, str]:
        """The two columns that are compared, the baseline first."""
        return self.baseline, self.predictor


def refuse_repeated_words(table: Table, columns: Columns, rows: Ints, predictors: Floats) -> None:
    """Refuse rows that repeat a word. ``predictors`` has the two columns' values in ``rows``."""

    def advice(column: str) -> Advice:
        return Advice(
            "give {} to average each word's rows, or give {} a column that keeps them apart.",
            Setting("average", column),
            Setting("by"),
        )

    # np.unique sorts complex numbers much faster than it sorts the rows of a matrix.
    as_complex = predictors.T.copy().view(np.complex128)[:, 0]
    pairs, pair_of_row, times = np.unique(as_complex, return_inverse=True, return_counts=True)
    named = table.find(["word"])
    for column in [named] if named else [table.names[at - 1] for at in table.text_columns()]:
        words = table.text(column).take(rows)
        first = np.asarray(pc.index_in(words, words))
        repeats = np.flatnonzero((first != np.arange(len(rows))) & np.asarray(words.is_valid()))
        # Whatever its heading, a column holds the words if equal cells have equal predictors.
        names_words = named or (
            len(pairs) >= _FEWEST_TO_JUDGE
            and np.array_equal(pair_of_row[repeats], pair_of_row[first[repeats]])
            and len(rows) - len(repeats) - words.null_count >= _FEWEST_TO_JUDGE
        )
        if len(repeats) and names_words:
            cause = f"the word `{words[repeats[0]]}` has a row already, and would count twice"
            raise table.error(rows[repeats[0]], cause, advice(column))
    if not named and len(pairs) >= _FEWEST_TO_JUDGE and np.mean(times > 1) >= _REPEATED:
        cause = (
            f"the {len(rows):,} rows have only {len(pairs):,} different pairs of predictors, so "
            "words seem to come several times, as for several participants"
        )
        column = _word_column(table, columns, rows, pair_of_row)
        raise InputError(cause, file=table.file, fix=advice(column))


def _word_column(table: Table, columns: Columns, rows: Ints, pair_of_row: Ints) -> str:
    """Suggest the column that identifies the words.

    Of those in which equal cells have equal predictors, it has the fewest distinct values.
    """
    measured = {table.find([name]) for name in (columns.outcome, *columns.predictors)}
    values = {}
    for name in filter(None, table.names):
        cells = table.text(name).take(rows)
        first = np.asarray(pc.index_in(cells, cells))
        if name not in measured and np.array_equal(pair_of_row, pair_of_row[first]):
            values[name] = len(np.unique(first))
    # A column of row numbers passes that test too, but would average nothing.
    repeating = [name for name, count in values.items() if count < len(rows)]
    return min(repeating, key=values.__getitem__, default="COLUMN")


def check_directions(
    table: Table, columns: Columns, negated: set[str], meant: set[str], numbers: Floats
) -> None:
    """Refuse a predictor that seems to fall with rarity, which would reverse the verdict."""
    (baseline, predictor), (outcome, first, second) = columns.predictors, numbers
    outcome = -outcome if columns.outcome in negated else outcome
    # Each is a predictor's name, the name of what it should rise with, and the values of both.
    to_check = [] if columns.outcome in meant else [(baseline, "the outcome", first, outcome)]
    if meant.isdisjoint(columns.predictors):
        to_check += [(predictor, f"`{baseline}`", second, first)]
        to_check += [(baseline, f"`{predictor}`", first, second)]
    elif baseline in meant:
        to_check += [(predictor, "the outcome", second, outcome)]
    for name, other, own, others in to_check:
        if name in meant or name.lower() in BIT_COLUMNS:
            continue
        subject = f"once negated, `{name}`" if name in negated else f"`{name}`"
        template = "if it holds frequencies, Zipf values or probabilities, give {}."
        fix = Advice(template, Setting("negate", name))
        if name in negated:
            fix = Advice("leave {} out for it.", Setting("negate"))
        if others is outcome and columns.outcome in negated:
            fix = Advice("{} If the outcome rises with surprisal, do not negate it.", fix)
        elif others is outcome and rho_or_zero(first, second) > 0:
            template = "{} If the outcome falls with surprisal, give {}."
            fix = Advice(template, fix, Setting("negate", columns.outcome))
        check_direction(
            own,
            others,
            cause=f"both predictors must grow with rarity, as surprisal does, but {subject} "
            f"correlates negatively with {other}",
            fix=Advice("{} If it is meant so, give {}.", fix, Setting("as_is", name)),
            file=table.file,
        )
