"""One analysis at one size, for the models that share their words and so their sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ngramlab.experiment.plan import Plan
from ngramlab.experiment.ranking import Ranking
from ngramlab.experiment.selection import Sample, select
from ngramlab.lazy import Ints
from ngramlab.spec.experiment import Analysis


@dataclass(frozen=True)
class Scenario:
    name: str
    analysis: Analysis
    size: str
    rankings: Mapping[str, Ranking]
    sample: Sample

    @property
    def ranking(self) -> Ranking:
        """Any of the rankings, for what they share: the words and their counts."""
        return next(iter(self.rankings.values()))

    def taken(self, top: int | None) -> int:
        """How many words a top has, before those without a value are dropped."""
        return len(self.sample.rows[:top])

    def complete(self, outcome: str, model: str, top: int | None = None) -> Ints:
        """Return the positions in the sample of the words that have all three values, finite."""
        rows, values = self.sample.rows[:top], self.rankings[model].values
        has_bits = np.isfinite(values.unigram_bits[rows]) & np.isfinite(values.context_bits[rows])
        return np.flatnonzero(has_bits & np.isfinite(self.sample.outcomes[outcome][:top]))

    def coverage(self, outcome: str, model: str, top: int | None) -> float | None:
        """Return the correlated words' share of the model's tokens, if their number is known."""
        values = self.rankings[model].values
        rows = self.sample.rows[self.complete(outcome, model, top)]
        return int(values.count[rows].sum()) / values.tokens if values.tokens else None

    def table(self, model: str, positions: Ints | None = None) -> pa.Table:
        """Return a model's values for the sample's words: all, or those at these positions."""
        ranking, forms, rows = self.rankings[model], self.sample.forms, self.sample.rows
        if positions is not None:
            forms, rows = forms.take(positions), rows[positions]
        return pa.table(
            {
                "word": forms,
                "count": ranking.values.count[rows].astype(np.int64),
                "unigram_bits": ranking.values.unigram_bits[rows],
                "context_bits": ranking.values.context_bits[rows],
            }
        )


def scenarios(plan: Plan, size: str, rankings: Mapping[str, Ranking]) -> Iterator[Scenario]:
    """Select each analysis's words at one size, once for each distinct list of words."""
    families: list[dict[str, Ranking]] = []
    for model, ranking in rankings.items():
        alike = (f for f in families if ranking.has_words_of(next(iter(f.values()))))
        if (family := next(alike, None)) is None:
            families.append(family := {})
        family[model] = ranking
    for name, analysis in plan.spec.analyses.items():
        wanted = plan.models_at(size, analysis.models)
        for family in families:
            if own := {model: family[model] for model in wanted if model in family}:
                title = f"Selecting words ({name}, {size}, {next(iter(own))})"
                with plan.document.locating("analyses", name):
                    sample = select(analysis, next(iter(own.values())), plan.blank, title)
                yield Scenario(name, analysis, size, own, sample)
