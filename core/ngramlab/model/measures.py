"""The second sweep: each word's unigram bits, and its average surprisal in context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ngramlab.lazy import Floats
from ngramlab.model.levels import Levels
from ngramlab.model.weighting import FittedModels, needs_context_probability
from ngramlab.spec.model import ModelSpec
from ngramlab.storage.arrays import ArrayFile
from ngramlab.storage.tally import Tally, total
from ngramlab.storage.tasks import Job


@dataclass(frozen=True)
class Measured:
    """One model's values for every id; meaningless for ids that were not seen."""

    unigram_bits: Floats
    context_bits: Floats
    warnings: list[str]


def _sums_of(model: ModelSpec) -> int:
    return 1 + (model.measure == "cch" or model.weighting == "normalized")


def _sum_partition(fitted: FittedModels, partition: int, stem: Path) -> dict[str, Any]:
    tally = Tally(fitted.levels.table.layout.ids)
    for block, rows in fitted.weighted_rows(partition):
        sums = {}
        for i, (model, (weight, surprisal)) in enumerate(zip(fitted.models, rows, strict=True)):
            sums[f"{i}.bits"] = weighted = weight * surprisal
            if model.measure == "cch":
                sums[f"{i}.squares"] = weighted * surprisal
            elif model.weighting == "normalized":
                sums[f"{i}.weight"] = weight
        tally.add(block.word, sums)
    return {"tally": tally.save(stem), "warnings": fitted.warnings()}


def _finish(fitted: FittedModels, i: int, tallies: Sequence[Path]) -> tuple[Floats, Floats]:
    model, levels = fitted.models[i], fitted.levels
    summed = partial(total, tallies, ids=levels.table.layout.ids)
    unigram = ArrayFile(fitted.fits[fitted.fit_of[i]].unigrams)["top"]
    if model.measure == "cch":
        numerator, denominator = summed(f"{i}.squares"), summed(f"{i}.bits")
    elif model.weighting == "normalized":
        numerator, denominator = summed(f"{i}.bits"), summed(f"{i}.weight")
    elif model.weighting == "model":
        numerator, denominator = summed(f"{i}.bits"), unigram
    else:
        numerator, denominator = (
            summed(f"{i}.bits"),
            levels.word_totals("asked" if model.held_out else "count"),
        )
    context_bits = np.divide(numerator, denominator, out=numerator, where=denominator > 0)
    with np.errstate(divide="ignore"):
        unigram_bits = np.subtract(0.0, np.log2(unigram, out=unigram), out=unigram)
    return unigram_bits, context_bits if model.order > 1 else unigram_bits


def _passes(levels: Levels, models: Sequence[ModelSpec]) -> Iterator[list[ModelSpec]]:
    """Group the models into as few sweeps as the budget allows."""
    budget, ids = levels.table.budget, levels.table.layout.ids
    # A model also has its arrays for the rows of a block, and may have an inbox.
    most = max(1, budget.merge_bytes // (160 * budget.block_rows))
    group: list[ModelSpec] = []
    for model in models:
        own, shared = _vector_bytes(levels, [*group, model])
        too_large = own * budget.sharing + shared > budget.vector_bytes and ids > budget.block_rows
        if group and (too_large or len(group) == most):
            yield group
            group = []
        group.append(model)
    yield group


def _vector_bytes(levels: Levels, models: Sequence[ModelSpec]) -> tuple[int, int]:
    shared = sum(1 + needs_context_probability(model) for model in models)
    return levels.sweep_bytes(sum(map(_sums_of, models))), 8 * levels.table.layout.ids * shared


def measure(job: Job, levels: Levels, models: Sequence[ModelSpec]) -> Iterator[Measured]:
    """Yield each model's values in turn."""
    for number, group in enumerate(_passes(levels, models)):
        name = f"pass{number}"
        fitted = FittedModels.of(job, name, levels, group)
        tasks = [partial(_sum_partition, fitted, partition) for partition in levels.partitions]
        at_once = job.budget.at_once(*_vector_bytes(levels, group))
        parts = job.run(
            "Estimating",
            f"{name}-sums",
            tasks,
            weights=levels.work(levels.order),
            at_once=at_once,
            shared=fitted.vectors,
        )
        job.remove(f"{name}-round*")
        tallies = job.paths([part["tally"] for part in parts])
        for i, fit in enumerate(fitted.fit_of):
            said = [fitted.warnings(), *(part["warnings"] for part in parts)]
            warnings = sorted({text for by_fit in said for text in by_fit[fit]})
            yield Measured(*_finish(fitted, i, tallies), warnings)
