"""What the shuffled controls say about the models that they mirror."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ngramlab.report.findings import ModelFacts
from ngramlab.report.rows import Row, distinct
from ngramlab.report.verdict import Answer
from ngramlab.report.wording import decimal, part_of, quoted, some_names


def shuffle_statements(answer: Answer, models: Sequence[ModelFacts]) -> list[str]:
    """Say where a correlation is no stronger than with the same model on shuffled text."""
    shuffled = [row for row in answer.controls if row.shuffled]
    if not answer.rows or not shuffled:
        return []
    unshuffled = [row for row in answer.rows + answer.controls if not row.shuffled]
    pairs = list(_with_controls(unshuffled, shuffled, models))
    if not pairs:
        return [
            f"The shuffled control ({some_names(row.model for row in shuffled)}) has no "
            "defined counterpart with the same settings on real text, so it was not compared."
        ]
    weak = [pair for pair in pairs if pair[0].rho_context <= max(pair[1].rho_context, 0)]
    close = sum(
        real.rho_context > max(control.rho_context, 0)
        and real.rho_context_low <= control.rho_context_high
        for real, control in pairs
    )
    lead = "The correlation with surprisal in context is"
    if not weak:
        overlap = f" The two intervals overlap in {close:,} of them." if close else ""
        return [
            f"{lead} higher on real than on shuffled text in "
            f"{part_of(len(pairs), len(pairs), 'comparison')} with a control "
            f"({some_names(real.model for real, _ in pairs)}).{overlap}"
        ]
    real, control = max(weak, key=lambda pair: (pair[0].kind == "plain", pair[0].words))
    statement = (
        f"{lead} no stronger than on shuffled text, in the predicted direction, in "
        f"{part_of(len(weak), len(pairs), 'comparison')} with a control: for example, "
        f"{real.kind} ρ is {decimal(real.rho_context)} against {decimal(control.rho_context)} "
        f"shuffled ({quoted(real.model)}, size {quoted(real.size)}, {real.words:,} words). "
        "Such a correlation is no evidence that word order matters."
    )
    if supporting := sum(real.verdict == "context" and not real.control for real, _ in weak):
        statement += f" That includes {supporting:,} of the comparisons that favour context."
    if close:
        statement += f" In {close:,} more, ρ is higher on real text but the intervals overlap."
    return [statement]


def _with_controls(
    rows: list[Row], shuffled: list[Row], models: Sequence[ModelFacts]
) -> Iterator[tuple[Row, Row]]:
    settings = {model.name: replace(model, name="", grid=None, shuffled=False) for model in models}
    names = distinct(row.model for row in shuffled)
    control_of = {
        name: control
        for name in distinct(row.model for row in rows)
        for control in reversed(names)
        if settings[name] == settings[control]
    }
    controls = {(row.model, row.size, row.top, row.partial): row for row in shuffled}
    for row in rows:
        control = controls.get((control_of.get(row.model, ""), row.size, row.top, row.partial))
        if control and not math.isnan(row.rho_context + control.rho_context):
            yield row, control
