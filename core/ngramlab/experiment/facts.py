"""Reduces a run's models and samples to the facts that the report is made from."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ngramlab.experiment.plan import Plan
from ngramlab.experiment.scenario import Scenario
from ngramlab.experiment.selection import outcome_labels
from ngramlab.lazy import Ints
from ngramlab.report.describe import compare_models, describe_sample
from ngramlab.report.findings import Agreement, FilterStep, ModelFacts, SampleFacts, Selection
from ngramlab.spec.models import ValuesSpec

_EXAMPLES = 10


def model_facts(plan: Plan) -> Iterator[ModelFacts]:
    for key in plan.spec.models:
        for name, model in plan.spec.expanded([key]).items():
            if isinstance(model, ValuesSpec):
                yield ModelFacts(name=name, values=model.values.name)
                continue
            settings = model.model_dump(mode="json")
            smoothing = settings.pop("smoothing")
            yield ModelFacts(
                name=name,
                smoothing=smoothing.pop("type"),
                smoothing_settings=smoothing,
                grid=None if name == key else key,
                **settings,
            )


def selection_facts(scenario: Scenario) -> Selection:
    ranking, sample = scenario.ranking, scenario.sample

    def examples(rows: Ints) -> tuple[str, ...]:
        return tuple(ranking.forms(rows[:_EXAMPLES]).to_pylist())

    steps = []
    for index, word_filter in enumerate(scenario.analysis.filters):
        rows = np.flatnonzero(sample.passed == index)
        steps.append(FilterStep(name=word_filter.name, removed=len(rows), dropped=examples(rows)))
    return Selection(
        analysis=scenario.name,
        size=scenario.size,
        models=tuple(scenario.rankings),
        candidates=len(ranking),
        examined=len(sample.passed),
        steps=tuple(steps),
        kept=examples(sample.rows),
    )


def sample_facts(scenario: Scenario) -> Iterator[SampleFacts]:
    for name, outcome in outcome_labels(scenario.analysis).items():
        values = scenario.sample.outcomes[name]
        for model in scenario.rankings:
            complete = scenario.complete(name, model)
            yield describe_sample(
                scenario.table(model, complete).add_column(
                    2, "outcome", pa.array(values[complete])
                ),
                analysis=scenario.name,
                outcome=name,
                size=scenario.size,
                model=model,
                without_outcome=len(values) - len(complete),
                negated=outcome.falls_with_surprisal,
            )


def agreements(plan: Plan, scenarios: Sequence[Scenario]) -> Iterator[Agreement]:
    """Compare the models at the largest size, and at any that has values from a file."""
    for size in plan.sizes:
        if size == plan.largest or plan.tables.keys() & plan.models_at(size):
            for name, analysis in plan.spec.analyses.items():
                own = [s for s in scenarios if (s.name, s.size) == (name, size)]
                tables = {model: s.table(model) for s in own for model in s.rankings}
                ordered = {model: tables[model] for model in plan.models_at(size, analysis.models)}
                yield from compare_models(ordered, analysis=name, size=size)
