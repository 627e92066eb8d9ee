"""Compares each model with its control on shuffled text, to tell whether word order helps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import ngramlab
from ngramlab.prose import decimal, interval, named, part_of, quoted
from ngramlab_plugins.analyses.correlation.rows import Row


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """A row of `controls.tsv`: a model's plain ρ on real and on shuffled text."""

    corpus: str
    outcome: str
    size: str
    model: str
    control: str
    words: int
    rho_real: float
    rho_shuffled: float
    difference: float
    low: float  # the interval of the difference, from a paired bootstrap
    high: float


def shuffled_controls(models: Mapping[str, ngramlab.ModelInfo]) -> dict[str, str]:
    """Return, by model, the control that has the same settings on shuffled text."""
    settings = {name: model.ngram for name, model in models.items() if model.ngram}
    return {
        name: control
        for name, real in settings.items()
        for control, shuffled in reversed(settings.items())
        if not real.shuffled and shuffled == real.model_copy(update={"shuffled": True})
    }


def shuffle_remarks(rows: Sequence[Row], contrasts: Sequence[Contrast]) -> list[str]:
    """Say whether word order matters to the correlations in the rows of one answer."""
    controls = [row.model for row in rows if row.is_control and row.order]
    if not controls or all(row.is_control for row in rows):
        return []
    own = {(row.outcome, row.model) for row in rows}
    pairs = [c for c in contrasts if (c.outcome, c.model) in own and not math.isnan(c.low)]
    if not pairs:
        return [
            f"Real and shuffled text were not compared. That needs intervals, and a model on real "
            f"text with the same settings as {named('control', controls)}."
        ]
    wins = [pair for pair in pairs if pair.low > 0 and pair.rho_real > 0]
    losses = [pair for pair in pairs if pair.high < 0]
    tokens = {(row.corpus, row.size): row.tokens or 0 for row in rows}
    example = max(
        wins or losses or pairs, key=lambda own: (tokens.get((own.corpus, own.size), 0), own.words)
    )
    place = ""
    if len({row.corpus for row in rows}) > 1:
        place += f" of {quoted(example.corpus)}"
    if len({row.size for row in rows}) > 1:
        place += f" at the size {quoted(example.size)}"
    numbers = (
        f"For example, with {example.words:,} words{place} the model {quoted(example.model)} has a "
        f"correlation of {decimal(example.rho_real)} on real text and "
        f"{decimal(example.rho_shuffled)} on shuffled text, a difference of "
        f"{decimal(example.difference)} {interval(example.low, example.high)}."
    )
    if not wins:
        lead = "The control on shuffled text gives no clear sign that word order helps."
        if losses:
            lead += (
                f" Shuffled text does better in {part_of(len(losses), len(pairs), 'comparison')}, "
                "as it can where frequency wins: without word order, surprisal is close to "
                "frequency."
            )
    else:
        share = part_of(len(wins), len(pairs), "comparison")
        rest = ", though not in the rest" if len(wins) < len(pairs) else ""
        lead = f"Word order helps: real text beats shuffled text in {share}{rest}."
    return [f"{lead} {numbers}"]
