"""Finds out which of the analyst's choices change the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import ngramlab
from ngramlab.prose import counted, distinct, grouped, listed, part_of, printable
from ngramlab_plugins.analyses.correlation.rows import Row, variants

KIND, VARIANT = "kind of correlation", "partial variant"


@dataclass(frozen=True)
class Specification:
    """A comparison, and the option that it took for each choice that applies to it."""

    row: Row
    options: dict[str, str]


@dataclass(frozen=True)
class Effect:
    """How often one choice changes the verdict, among comparisons that differ in nothing else."""

    choice: str
    options: list[str]
    sets: int
    changed: int  # sets with more than one verdict
    reversed: int  # sets with a verdict for each predictor


def specifications(
    rows: Sequence[Row], models: Mapping[str, ngramlab.ModelInfo]
) -> list[Specification]:
    """Return the comparisons of grids of models, or all if several partial variants were run."""
    has_variants = len(variants(rows)) > 1
    return [
        Specification(row, _options(row, models[row.model]))
        for row in rows
        if not row.is_control and (has_variants or models[row.model].grid)
    ]


def _options(row: Row, model: ngramlab.ModelInfo) -> dict[str, str]:
    options = {
        "model": model.grid or model.name,
        **{setting.replace("_", " "): option for setting, option in model.options.items()},
        "corpus": row.corpus,
        "corpus size": row.size,
        "number of words": "all" if row.top is None else f"up to {row.top:,}",
        KIND: row.kind,
    }
    return options | {VARIANT: row.partial} if row.partial else options


def varied(specs: list[Specification]) -> dict[str, list[str]]:
    """Return the options of each choice that has several."""
    options = {
        choice: distinct(spec.options[choice] for spec in specs if choice in spec.options)
        for choice in distinct(choice for spec in specs for choice in spec.options)
    }
    return {choice: taken for choice, taken in options.items() if len(taken) > 1}


def effects(specs: list[Specification]) -> list[Effect]:
    """Vary one choice at a time. The choice that most often changes the verdict comes first."""
    defined = [spec for spec in specs if spec.row.verdict != "undefined"]
    found = [
        _effect(choice, options, defined)
        for choice, options in varied(specs).items()
        if choice != "model"  # a name for several settings, and no choice of its own
    ]
    return sorted((e for e in found if e.sets), key=lambda effect: -effect.changed / effect.sets)


def _effect(choice: str, options: list[str], specs: list[Specification]) -> Effect:
    if choice == KIND:
        # A plain correlation has no variant, so it is set against each of them.
        specs = [
            Specification(spec.row, spec.options | {VARIANT: variant})
            for variant in variants(spec.row for spec in specs)
            for spec in specs
            if spec.row.partial in (None, variant)
        ]
    alike = grouped(
        (spec for spec in specs if choice in spec.options),
        lambda spec: tuple(item for item in spec.options.items() if item[0] != choice),
    )
    verdicts = [
        {spec.row.verdict for spec in members}
        for members in alike.values()
        if len({spec.options[choice] for spec in members}) > 1
    ]
    return Effect(
        choice,
        [printable(option) for option in options],
        sets=len(verdicts),
        changed=sum(len(found) > 1 for found in verdicts),
        reversed=sum({"context", "frequency"} <= found for found in verdicts),
    )


def robustness_remarks(specs: list[Specification]) -> list[str]:
    """Say which choices change the verdict and which never do."""
    found = effects(specs)
    if not found:
        return []
    changing = [
        f"the {effect.choice} (in {part_of(effect.changed, effect.sets, 'set')})"
        for effect in found
        if effect.changed
    ]
    harmless = [f"the {effect.choice}" for effect in found if not effect.changed]
    lead = (
        f"Among sets of the grid’s {counted(len(specs), 'comparison')} that differ in one choice "
        "alone, the verdict"
    )
    if not changing:
        return [f"{lead} never changes with {listed(harmless, 'or')}."]
    rest = f" It never changes with {listed(harmless, 'or')}." if harmless else ""
    return [f"{lead} changes with {listed(changing)}.{rest}"]
