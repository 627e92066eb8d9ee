"""A plan in a few lines, as `ngramlab check` prints it."""

from collections.abc import Iterator

from pydantic import ByteSize

from ngramlab.prose import counted, distinct
from ngramlab.results.warnings import unused_folds
from ngramlab.study.models import PlannedModel
from ngramlab.study.plan import CorpusPlan, Plan
from ngramlab.study.selection import outcome_labels


def readable_bytes(count: float) -> str:
    """Write a size as `--memory` takes it.

    >>> readable_bytes(1_500_000)
    '1.5 MB'
    """
    return ByteSize(count).human_readable(decimal=True, separator=" ")


def describe_plan(plan: Plan) -> str:
    """Tell what a run would read, fit and analyse, and what looks wrong already."""
    spec, statistics = plan.spec, plan.spec.statistics
    lines = [f"Experiment: {spec.name}"]
    for corpus in plan.parents:
        lines.append(f"Corpus{f' {corpus.key}' if spec.corpora else ''}: {_corpus(corpus)}")
        lines += (_group(own) for own in plan.corpora if own.key == corpus.key and own.group)
    lines += distinct(f"Sizes: {_sizes(own)}" for own in plan.corpora if own.outline.exists)
    lines += ["Models:", *_models(plan), "Analyses:", *_analyses(plan)]
    resampling = ""
    if any(analysis.takes_words for analysis in spec.analyses.values()):
        kinds = ", ".join(["plain", *statistics.partial])
        resampling = f"{kinds}; {statistics.replications:,} replications, "
    lines.append(f"Statistics: {resampling}level {statistics.level:g}, seed {spec.seed}")
    if needs := plan.needs:
        lines.append(
            f"Estimate: about {needs.tokens:,.0f} tokens and {needs.types:,.0f} word types; "
            f"at least {readable_bytes(needs.memory)} of memory, "
            f"{readable_bytes(needs.disk)} of disk"
        )
        if needs.memory > needs.budget:
            lines.append(f"Warning: --memory allows only {readable_bytes(needs.budget)}.")
    lines += (
        f"Estimate: the model {name} will take about {_duration(seconds)}, unless its values are "
        "cached"
        for name, seconds in plan.seconds.items()
    )
    lines += distinct(
        f"Warning{f' ({own.key})' if spec.corpora else ''}: {text}"
        for own in plan.parents
        for text in (*own.inputs.warnings, *own.warnings)
    )
    lines += distinct(
        f"Check the settings: {text}"
        for own in plan.corpora
        if own.outline.exists
        for text in unused_folds(own.largest, own.sizes[own.largest], own.folds)
    )
    return "\n".join(lines)


def _corpus(corpus: CorpusPlan) -> str:
    spec, inputs = corpus.spec, corpus.inputs
    if inputs.reader or inputs.stores:
        noun, found = ("file", inputs.sources) if inputs.reader else ("store", inputs.stores)
        files = f"{counted(len(found), noun)} ({readable_bytes(inputs.bytes)})"
        parts = [files] if spec.paths else []
    else:
        parts = ["documents in memory" if corpus.outline.exists else "none"]
    if inputs.reader:
        parts.append(f"reader {inputs.reader.name}")
    parts.append(f"language {inputs.rules.language.name}")
    if spec.tokenizer:
        parts.append(f"tokenizer {spec.tokenizer.name}")
    if by := corpus.stated.group_by:
        parts.append(f"grouped by {by.field}")
    return ", ".join(parts)


def _group(corpus: CorpusPlan) -> str:
    assert corpus.group is not None
    name, _, _, documents, tokens = corpus.group
    sample = f", sampled to {corpus.spec.max_tokens:,}" if corpus.spec.max_tokens else ""
    size = f"{counted(documents, 'document')}, {counted(tokens, 'token')}"
    return f"  {name or 'selected'}: {size}{sample}"


def _duration(seconds: float) -> str:
    for unit, length in (("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")


def _sizes(corpus: CorpusPlan) -> str:
    sizes = corpus.sizes.items()
    if corpus.folds == 1:
        return ", ".join(f"{name} (the whole corpus)" for name, _ in sizes)
    return ", ".join(f"{name} ({folds} of {corpus.folds} folds)" for name, folds in sizes)


def _models(plan: Plan) -> Iterator[str]:
    used = {m.name for corpus in plan.corpora for models in corpus.models.values() for m in models}
    for name, model in plan.models.items():
        if name in used:
            added = " (added as a cross-check)" if model.checks else ""
            yield f"  {name}{added}: {_description(model)}"


def _description(model: PlannedModel) -> str:
    if model.gives_values:
        return model.info().description
    from ngramlab.study.scorers import token_info

    return token_info(model).description


def _analyses(plan: Plan) -> Iterator[str]:
    for name, analysis in plan.spec.analyses.items():
        if not analysis.takes_words:
            yield f"  {name}: {analysis.describe()}; models {', '.join(analysis.models or ['all'])}"
            continue
        yield (
            f"  {name}: {analysis.name} of {', '.join(outcome_labels(analysis))}; "
            f"filters {', '.join(own.name for own in analysis.filters) or 'none'}; "
            f"top {', '.join(str(top or 'all') for top in analysis.top)}; "
            f"models {', '.join(analysis.models or ['all'])}"
        )
