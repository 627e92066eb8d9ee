"""Estimates the memory, disk and time that a run will need, for `ngramlab check --estimate`."""

from collections import defaultdict
from dataclasses import replace

from ngramlab.engine.engine import Engine
from ngramlab.study.plan import Plan


def with_estimate(plan: Plan, engine: Engine) -> Plan:
    """Add the memory, disk and time to expect, judging by a sample of each corpus."""
    corpora = [corpus for corpus in plan.parents if corpus.outline.exists]
    each = {own.key: engine.needs(own.spec, own.ngram_models) for own in corpora}
    # The corpora are counted one after another, but all stay on disk until the run ends.
    totals = {k: sum(getattr(own, k) for own in each.values()) for k in ("tokens", "types", "disk")}
    needs = replace(max(each.values(), key=lambda own: own.memory), **totals)

    seconds: defaultdict[str, float] = defaultdict(float)
    for corpus in (own for own in plan.corpora if own.outline.exists):
        tokens = corpus.group.tokens if corpus.group else each[corpus.key].tokens
        most = corpus.spec.max_tokens or corpus.stated.max_tokens
        tokens = min(tokens, most) if isinstance(most, int) else tokens
        for size, models in corpus.models.items():
            for model in (own for own in models if own.gives_values):
                share = corpus.sizes[size] / corpus.folds
                with plan.document.locating("models", model.key), model.predictor.blamed():
                    if needed := model.predictor.seconds_needed(tokens * share, engine.resources):
                        seconds[model.name] += needed
    return replace(plan, needs=needs, seconds=dict(seconds))
