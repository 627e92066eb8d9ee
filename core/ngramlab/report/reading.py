"""What a reader is told first, the same on the page, in the terminal and in a notebook."""

from dataclasses import dataclass

from ngramlab.report.caveats import caveats
from ngramlab.report.controls import shuffle_statements
from ngramlab.report.findings import Findings, Selection
from ngramlab.report.robustness import Specification, robustness_statement, specifications
from ngramlab.report.rows import Row, distinct_rows, grouped
from ngramlab.report.verdict import Answer, answers


@dataclass(frozen=True)
class Conclusion:
    """An answer, with what the controls and the grids add to it."""

    answer: Answer
    grid: list[Specification]
    remarks: list[str]


@dataclass(frozen=True)
class Reading:
    """A run in words."""

    rows: list[Row]
    wrong_settings: list[str]
    conclusions: list[Conclusion]
    warnings: list[str]
    selections: list[Selection]  # each analysis's, at its largest size


def read(findings: Findings) -> Reading:
    """Put the findings into words."""
    rows = distinct_rows(findings.correlations)
    conclusions = []
    for answer in answers(rows):
        grid = specifications(answer.rows, findings.models)
        remarks = [*answer.details, *shuffle_statements(answer, findings.models)]
        if statement := robustness_statement(grid):
            remarks.append(statement)
        conclusions.append(Conclusion(answer, grid, remarks))
    tokens = {size.name: size.tokens for size in findings.sizes}
    warnings = caveats(findings, rows)
    return Reading(
        rows,
        [warning.text for warning in warnings if warning.wrong_setting],
        conclusions,
        [warning.text for warning in warnings if not warning.wrong_setting],
        [
            max(own, key=lambda selection: tokens.get(selection.size, 0))
            for own in grouped(findings.selections, lambda selection: selection.analysis).values()
        ],
    )
