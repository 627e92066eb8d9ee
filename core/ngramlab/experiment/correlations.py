"""The table of correlations: every scenario, outcome and top through the statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ngramlab import progress
from ngramlab.experiment.selection import outcome_labels
from ngramlab.lazy import Floats
from ngramlab.report.findings import CORRELATIONS
from ngramlab.spec.experiment import Statistics
from ngramlab.stats.comparison import Comparison, compare_predictors

if TYPE_CHECKING:
    from ngramlab.experiment.plan import Plan
    from ngramlab.experiment.scenario import Scenario

Row = dict[str, Any]
#: From an outcome and each model's two predictors to each model's rows.
Compare = Callable[[Floats, Mapping[str, tuple[Floats, Floats]]], dict[str, list[Row]]]


def comparer(statistics: Statistics, seed: int, workers: int, advance: progress.Advance) -> Compare:
    """Fix the statistics' settings. Each comparison advances by its words times its models."""

    def compare(outcome: Floats, models: Mapping[str, Any]) -> dict[str, list[Row]]:
        share = len(outcome) * len(models) / max(statistics.replications, 1)
        # One seed for all: a row then depends on its own words only, not on the rest of the spec.
        found = compare_predictors(
            outcome,
            models,
            partials=statistics.partial,
            replications=statistics.replications,
            level=statistics.level,
            seed=seed,
            workers=workers,
            advance=lambda replicates: advance(replicates * share),
        )
        return {name: [*map(partial(_row, statistics, name), own)] for name, own in found.items()}

    return compare


def _row(statistics: Statistics, model: str, comparison: Comparison) -> Row:
    note = comparison.reason
    if note is None and comparison.undefined_replicates:
        note = f"{comparison.undefined_replicates:,} undefined replicates were dropped"
    return asdict(comparison) | {"model": model, "level": statistics.level, "note": note}


def correlations(plan: Plan, scenarios: Sequence[Scenario], workers: int) -> pa.Table:
    """Return the rows in the spec's order, tops ascending."""
    spec = plan.spec
    work = sum(
        words * len(scenario.rankings) * len(scenario.analysis.outcomes)
        for scenario in scenarios
        for words in {scenario.taken(top) for top in scenario.analysis.top}
    )
    with progress.stage("Bootstrapping the correlations", work) as advance:
        compare = comparer(spec.statistics, spec.seed, workers, advance)
        rows = [row for scenario in scenarios for row in _rows(plan, scenario, compare)]
    order = [
        (name, outcome, size, model)
        for name, analysis in spec.analyses.items()
        for outcome in outcome_labels(analysis)
        for size in plan.sizes
        for model in plan.models_at(size, analysis.models)
    ]
    position = {key: index for index, key in enumerate(order)}
    rows.sort(key=lambda r: position[r["analysis"], r["outcome"], r["size"], r["model"]])
    return pa.Table.from_pylist(rows, CORRELATIONS)


def _rows(plan: Plan, scenario: Scenario, compare: Compare) -> Iterator[Row]:
    sample = scenario.sample
    shared = {"experiment": plan.spec.name, "analysis": scenario.name, "size": scenario.size}
    for name, outcome in outcome_labels(scenario.analysis).items():
        values = sample.outcomes[name] * (-1 if outcome.falls_with_surprisal else 1)
        by_words: dict[int, dict[str, list[Row]]] = {}
        for top in sorted(scenario.analysis.top, key=lambda top: top or float("inf")):
            if (words := scenario.taken(top)) not in by_words:
                taken = sample.rows[:words]
                predictors = {
                    model: (ranking.values.unigram_bits[taken], ranking.values.context_bits[taken])
                    for model, ranking in scenario.rankings.items()
                }
                with plan.document.locating("analyses", scenario.name):
                    by_words[words] = compare(values[:words], predictors)
            for model, rows in by_words[words].items():
                settings = plan.models.get(model)
                own = {
                    "outcome": name,
                    "top": top,
                    "coverage": scenario.coverage(name, model, top),
                    "weighting": settings and settings.weighting,
                    "order": settings and settings.order,
                    "shuffled": bool(settings and settings.shuffled),
                    "held_out": settings and settings.held_out,
                    "min_count": settings and settings.min_count,
                }
                yield from (row | shared | own for row in rows)
