"""Asks the engine for each size's per-word values, and notes the corpus's totals."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ngramlab.experiment.inputs import corpus_warnings
from ngramlab.experiment.plan import Plan
from ngramlab.experiment.ranking import Ranking
from ngramlab.report.findings import SizeFacts
from ngramlab.spec.model import FREQUENT, ModelSpec

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.engine.engine import Engine


@dataclass
class Measurements:
    """The rankings are valid while the engine is open."""

    #: By size, then by model.
    rankings: dict[str, dict[str, Ranking]] = field(default_factory=dict)
    sizes: list[SizeFacts] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def measure(plan: Plan, engine: Engine, corpus: Corpus) -> Measurements:
    """Measure every model at every size of a corpus that the engine has read."""
    models = dict(plan.models)
    whole = [name for name, model in models.items() if _sees_all_text(model)]
    # Totals must come from a model that drops nothing, so a unigram model stands in if need be.
    counter = whole[0] if whole else max(plan.spec.expanded(), key=len) + " counts"
    models.setdefault(counter, ModelSpec(order=1))
    by_folds = {
        folds: engine.measure(corpus, models, folds=folds)
        for folds in sorted(set(plan.sizes.values()))
    }
    everything = by_folds.get(plan.folds) or engine.measure(
        corpus, {counter: ModelSpec(order=1)}, folds=plan.folds
    )
    found = Measurements(warnings=corpus_warnings(corpus))
    for size, folds in plan.sizes.items():
        values = by_folds[folds]
        counted = Ranking(corpus, values[counter])
        found.rankings[size] = {
            name: plan.tables[name].ranking(counted)
            if name in plan.tables
            else Ranking(corpus, values[name])
            for name in plan.models_at(size)
        }
        found.warnings += [
            f"Model “{name}”{f', size “{size}”' * (len(plan.sizes) > 1)}: {text}"
            for name in plan.models
            for text in values[name].warnings
        ]
        by_order = {models[name].order: values[name] for name in whole if models[name].order > 1}
        frequent = (counted.values.count[part] > FREQUENT for part in counted.slices())
        facts = SizeFacts(
            name=size,
            folds=folds,
            tokens=int(values[counter].tokens),
            share=values[counter].tokens / max(everything[counter].tokens, 1),
            documents=corpus.documents if folds == plan.folds else None,
            word_types=len(counted),
            frequent_word_types=int(sum(map(np.count_nonzero, frequent))),
            ngram_types={n: int(v.ngram_types) for n, v in by_order.items()},
            frequent_ngram_types={n: int(v.frequent_ngram_types) for n, v in by_order.items()},
        )
        found.sizes.append(facts)
    return found


def _sees_all_text(model: ModelSpec) -> bool:
    is_control = model.shuffled or model.held_out
    return model.min_count == 1 and model.direction == "forward" and not is_control
