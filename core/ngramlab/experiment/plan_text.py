"""A plan in a few lines, as `ngramlab check` prints it."""

from collections.abc import Iterable

from pydantic import ByteSize

from ngramlab.experiment.plan import Plan
from ngramlab.experiment.selection import outcome_labels
from ngramlab.spec.model import ModelSpec
from ngramlab.spec.models import label


def readable_bytes(count: float) -> str:
    """Write a size as `--memory` takes it.

    >>> readable_bytes(1_500_000)
    '1.5 MB'
    """
    return ByteSize(count).human_readable(decimal=True, separator=" ")


def describe_plan(plan: Plan) -> str:
    spec, statistics = plan.spec, plan.spec.statistics
    lines = [f"Experiment: {spec.name}", f"Corpus: {_corpus(plan)}"]
    if plan.has_corpus:
        sizes = (f"{name} ({folds} of {plan.folds} folds)" for name, folds in plan.sizes.items())
        lines.append(f"Sizes: {_listed(sizes)}")
    lines.append("Models:")
    for name, model in spec.expanded().items():
        what = _model(model) if isinstance(model, ModelSpec) else f"values from {model.values}"
        lines.append(f"  {name}: {what}")
    lines.append("Analyses:")
    comparisons = 0
    for name, analysis in spec.analyses.items():
        scenarios = sum(len(plan.models_at(size, analysis.models)) for size in plan.sizes)
        comparisons += scenarios * len(analysis.outcomes) * len(analysis.top)
        lines.append(
            f"  {name}: {_listed(outcome_labels(analysis))}; "
            f"filters {_listed(f.name for f in analysis.filters) or 'none'}; "
            f"top {_listed(str(top or 'all') for top in analysis.top)}; "
            f"models {_listed(analysis.models or ['all'])}"
        )
    lines.append(
        f"Statistics: {comparisons * (1 + len(statistics.partial)):,} comparisons "
        f"({_listed(['plain', *statistics.partial])}), {statistics.replications:,} replications, "
        f"level {statistics.level:g}, seed {spec.seed}"
    )
    if needs := plan.needs:
        lines.append(
            f"Estimate: about {needs.tokens:,.0f} tokens and {needs.types:,.0f} word types; "
            f"at least {readable_bytes(needs.memory)} of memory, "
            f"{readable_bytes(needs.disk)} of disk"
        )
        if needs.memory > needs.budget:
            lines.append(f"Warning: --memory allows only {readable_bytes(needs.budget)}.")
    lines += [f"Warning: {text}" for text in plan.inputs.warnings]
    lines += [f"Check the settings: {text}" for text in plan.wrong_settings]
    return "\n".join(lines)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _corpus(plan: Plan) -> str:
    corpus, inputs = plan.spec.corpus, plan.inputs
    parts = [f"language {inputs.rules.language.name}"]
    if corpus.tokenizer:
        parts.append(f"tokenizer {corpus.tokenizer.name}")
    if not (inputs.reader or inputs.stores):
        return _listed(["documents in memory" if plan.has_corpus else "none", *parts])
    noun, count = ("file", len(inputs.sources)) if inputs.reader else ("store", len(inputs.stores))
    found = [f"{count:,} {noun}{'s' * (count != 1)} ({readable_bytes(inputs.bytes)})"]
    reader = [f"reader {inputs.reader.name}"] if inputs.reader else []
    return _listed([*(found if corpus.paths else []), *reader, *parts])


def _model(model: ModelSpec) -> str:
    parts = [f"{model.order}-gram", label(model.smoothing), f"{model.weighting} weighting"]
    for key in ("min_count", "direction", "measure", "shuffled", "held_out"):
        if (value := getattr(model, key)) != ModelSpec.model_fields[key].default:
            parts.append(key if value is True else f"{key} {value}")
    return _listed(parts)
