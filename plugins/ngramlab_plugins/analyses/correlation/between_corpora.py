"""Tests whether a model's lead over the baseline differs between two corpora or groups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import pyarrow as pa

import ngramlab
from ngramlab.prose import decimal, grouped, interval, part_of, quoted
from ngramlab.stats.across_corpora import differences_on_shared_draws
from ngramlab.stats.complete_rows import CompleteRows
from ngramlab.stats.intervals import bias_corrected
from ngramlab_plugins.analyses.correlation.rows import Row

#: More corpora than this are not compared in pairs: nobody reads so many, and it doubles the time.
MOST_CORPORA = 20


@dataclass(frozen=True, kw_only=True)
class CorpusPair:
    """A row of `corpus-differences.tsv`. A lead is a model's plain ρ minus the baseline's."""

    outcome: str
    model: str
    first: str
    second: str
    first_tokens: int | None
    second_tokens: int | None
    first_lead: float
    second_lead: float
    difference: float  # the first lead minus the second
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0


def comparable_rows(rows: Sequence[Row]) -> list[list[Row]]:
    """Group the plain rows that are compared: one corpus's groups, or all ungrouped corpora."""
    plain = (row for row in rows if row.kind == "plain" and row.verdict != "undefined")
    alike = grouped(plain, lambda row: (row.outcome, row.model, row.parent)).values()
    # Two sizes of a corpus can be equally large.
    each_once = ([*{row.corpus: row for row in own}.values()] for own in alike)
    return [own for own in each_once if len(own) > 1]


def corpus_pairs(
    study: ngramlab.Study, rows: Sequence[Row], samples: Sequence[tuple[pa.Array, CompleteRows]]
) -> Iterator[CorpusPair]:
    """Compare every two of the rows. ``samples`` has the words and values behind each."""
    statistics = study.statistics
    leads = differences_on_shared_draws(samples, statistics.replications, study.seed, study.workers)
    for (first, own), (second, other) in combinations(zip(rows, leads, strict=True), 2):
        difference = own - other
        low, high = bias_corrected(difference[0], difference[1:], statistics.level)
        yield CorpusPair(
            outcome=first.outcome,
            model=first.model,
            first=first.corpus,
            second=second.corpus,
            first_tokens=first.tokens,
            second_tokens=second.tokens,
            first_lead=first.difference,
            second_lead=second.difference,
            difference=float(difference[0]),
            low=low,
            high=high,
        )


def pair_remarks(rows: Sequence[Row], every: Sequence[CorpusPair]) -> list[str]:
    """Say whether the corpora of one answer differ."""
    own = {(row.outcome, row.model) for row in rows}
    pairs = [p for p in every if (p.outcome, p.model) in own and not math.isnan(p.low)]
    if not pairs:
        return []
    clear = [pair for pair in pairs if pair.is_clear]
    widest = max(clear or pairs, key=lambda pair: abs(pair.difference))
    better, worse, low, high = widest.first, widest.second, widest.low, widest.high
    if widest.difference < 0:
        better, worse, low, high = worse, better, -high, -low
    example = (
        f"compared with {rows[0].baseline_label}, the model {quoted(widest.model)} does better in "
        f"{quoted(better)} than in {quoted(worse)} by {decimal(abs(widest.difference))} "
        f"{interval(low, high)}"
    )
    if len(pairs) == 1:
        lead = f"The two corpora {'differ clearly' if clear else 'do not differ clearly'}:"
    elif clear:
        share = part_of(len(clear), len(pairs), "pairwise comparison")
        lead = f"The corpora differ clearly in {share}. The widest gap is this:"
    else:
        lead = "No two corpora differ clearly. The widest gap is this:"
    return [
        f"{lead} {example}. This is by plain correlations in each corpus’s largest sample. Such an "
        "interval allows for the choice of words, but not for the choice of texts."
    ]
