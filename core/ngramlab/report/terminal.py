"""The summary that a run prints. All text goes through `_text`, so none is read as markup."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ngramlab.report.findings import Findings, Selection
from ngramlab.report.reading import read
from ngramlab.report.rows import (
    Row,
    coverage_notes,
    distinct,
    distinct_rows,
    grouped,
    interval_level,
    variants,
    with_first_variant,
)
from ngramlab.report.verdict import Answer, answers
from ngramlab.report.wording import (
    capitalized,
    decimal,
    integer,
    percent,
    printable,
    quoted,
)

MOST_LINES = 42  # the paper's Figure 1
_VERDICT_STYLES = {"context": "bold magenta", "frequency": "blue"}


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def summary(findings: Findings) -> RenderableType:
    """Return the words kept and dropped, the tables, the warnings and, last, the verdict."""
    reading = read(findings)
    parts: list[RenderableType] = []
    for selection in reading.selections:
        parts += [*_selection(selection), Text()]
    parts += [_table(conclusion.answer) for conclusion in reading.conclusions]
    parts += _notices("Warning: ", reading.warnings, "yellow")
    parts += _notices("Check the settings: ", reading.wrong_settings)
    for conclusion in reading.conclusions:
        parts += [_text(conclusion.answer.sentence, "bold"), *map(_text, conclusion.remarks)]
    return Group(*parts)


def comparison_summary(
    correlations: pa.Table, wrong_settings: Mapping[str, Sequence[str]]
) -> RenderableType:
    """Return each run's notices, and after them a paragraph for each of its verdicts."""
    parts: list[RenderableType] = []
    found = answers(distinct_rows(correlations))
    by_run = grouped(found, lambda answer: (answer.rows + answer.controls)[0].experiment)
    for run, notices in wrong_settings.items():
        parts += _notices(f"Check the settings of the run {quoted(run)}: ", notices)
        for answer in by_run.get(run, []):
            parts += [_text(answer.sentence), Text()]
    return Group(*parts)


def _notices(label: str, texts: Sequence[str], style: str = "bold red") -> Iterator[Text]:
    for text in texts:
        yield from (Text.assemble((label, style), _text(text)), Text())


def correlation_table(
    correlations: pa.Table, columns: tuple[str, str] | None = None
) -> RenderableType:
    """Return a compact table for each analysis and outcome; `verdict_sentence` has ``columns``."""
    key = "Here 1-gram and frequency stand for {}, and context for {}."
    notes = [key.format(*map(quoted, columns))] if columns else []
    return Group(*(_table(answer, *notes) for answer in answers(distinct_rows(correlations))))


def _selection(selection: Selection) -> Iterator[RenderableType]:
    yield _text(f"Most frequent words in the analysis {quoted(selection.analysis)}", "bold")
    grid = Table.grid(padding=(0, 2))
    grid.add_column(overflow="fold")
    grid.add_column(overflow="fold")
    grid.add_row(Text("kept", "dim"), _text(" ".join(selection.kept)))
    for step in selection.steps:
        label = _text(f"{step.removed:,} dropped by {step.name}", "dim")
        grid.add_row(label, _text(" ".join(step.dropped)))
    yield grid


def _table(answer: Answer, *first_notes: str) -> RenderableType:
    every = answer.rows + answer.controls
    rows = with_first_variant(every)
    kinds = distinct(row.kind for row in rows)
    lines = list(grouped(rows, lambda row: (row.size, row.model, row.words)).values())[:MOST_LINES]
    covered = any(row.coverage > 0 for row in rows)
    several_sizes = len({row.size for row in rows}) > 1
    header = _grid(kinds)
    header.add_row("", "", *(cell for kind in kinds for cell in (kind, "", "")), style="dim")
    header.add_row(
        "words", "cover" * covered, *["1-gram", "context", "favours"] * len(kinds), style="dim"
    )
    parts: list[RenderableType] = [_text(capitalized(answer.subject), "bold"), header]
    # A name gets a line of its own, so that the numbers fit 80 columns however long it is.
    for (size, model), own in grouped(lines, lambda line: (line[0].size, line[0].model)).items():
        control = f" (a control on {own[0][0].control} text)" * bool(own[0][0].control)
        grid = _grid(kinds)
        for line in own:
            cells = [cell for kind in kinds for cell in _cells(line, kind)]
            grid.add_row(integer(line[0].words), percent(line[0].coverage, 0) * covered, *cells)
        parts += [_text(f"{size}, " * several_sizes + model + control), grid]
    notes = [*first_notes, "Spearman’s ρ."]
    if level := interval_level(rows):
        notes.append(f"Verdicts are from {level} intervals of the difference.")
    if used := variants(rows):
        notes.append(f"Partial: {used[0]}.")
    if weightings := distinct(row.weighting for row in rows if row.weighting):
        notes.append(f"Weighting: {', '.join(weightings)}.")
    notes += coverage_notes(rows)
    if unseen := len(every) - sum(map(len, lines)):
        notes.append(f"Not shown: {unseen:,} of {len(every):,} rows.")
    return Group(*parts, _text(" ".join(notes), "dim"), Text())


def _grid(kinds: list[str]) -> Table:
    # On a narrow terminal a number is folded, never cut short.
    grid = Table.grid(padding=(0, 1))
    grid.add_column(justify="right", width=11, overflow="fold")
    grid.add_column(justify="right", width=5, overflow="fold")
    for _ in kinds:
        grid.add_column(justify="right", width=9, overflow="fold")
        grid.add_column(justify="right", width=7, overflow="fold")
        grid.add_column(width=10, overflow="fold")
    return grid


def _cells(line: list[Row], kind: str) -> list[Text]:
    row = next((row for row in line if row.kind == kind), None)
    if row is None:
        return [Text()] * 3
    style = "dim" if row.control else _VERDICT_STYLES.get(row.verdict, "")
    return [
        *(Text(decimal(rho)) for rho in (row.rho_unigram, row.rho_context)),
        Text(row.verdict, style),
    ]
