"""The summary that a run prints. All text goes through `_text`, so none is read as markup."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ngramlab.plugin.findings import Answer, Badge, Findings, TextTable
from ngramlab.prose import grouped, printable, quoted
from ngramlab.report.tables import summary_tables
from ngramlab.results.schema import RunResult, Selection

_BADGE_STYLES = {"predictor": "bold magenta", "baseline": "blue", "neither": ""}
#: The words that the filters kept and dropped are shown for so many corpora.
_MOST_SELECTIONS = 6


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def summary(run: RunResult) -> RenderableType:
    """Return the words kept and dropped, the tables, the warnings and, last, the answers."""
    parts: list[RenderableType] = []
    for analysis in run.analyses:
        for selection in run.main_selections(analysis)[:_MOST_SELECTIONS]:
            corpus = f", in {quoted(selection.corpus)}" if len(run.corpora) > 1 else ""
            title = f"Most frequent words in the analysis {quoted(analysis.name)}{corpus}"
            parts += [_text(title, "bold"), _selection(selection), Text()]
    for analysis in run.analyses:
        parts += _tables(analysis.findings)
    texts = grouped(run.warnings, lambda caveat: caveat.wrong_setting)
    parts += _notices("Warning: ", [c.text for c in texts.get(False, [])], "yellow")
    parts += _notices("Check the settings: ", [c.text for c in texts.get(True, [])], "bold red")
    return Group(*parts, *_answers(run.answers))


def findings_summary(findings: Findings, notices: Sequence[tuple[str, str]] = ()) -> RenderableType:
    """Return what an analysis found outside a run. A notice is a run's name and its warning."""
    parts = [*_tables(findings), *_notices("Warning: ", findings.warnings, "yellow")]
    for run, text in notices:
        parts += _notices(f"Check the settings of the run {quoted(run)}: ", [text], "bold red")
    return Group(*parts, *_answers(findings.answers))


def _answers(answers: Sequence[Answer]) -> Iterator[Text]:
    for number, answer in enumerate(answers):
        if number:
            yield Text()
        yield _text(answer.sentence, "bold")
        yield from map(_text, answer.remarks)


def _notices(label: str, texts: Sequence[str], style: str) -> Iterator[Text]:
    for text in texts:
        yield from (Text.assemble((label, style), _text(text)), Text())


def _selection(selection: Selection) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(overflow="fold")
    grid.add_column(overflow="fold")
    grid.add_row(Text("kept", "dim"), _text(" ".join(selection.kept)))
    for step in selection.steps:
        label = _text(f"{step.removed:,} dropped by {step.name}", "dim")
        grid.add_row(label, _text(" ".join(step.dropped)))
    return grid


def _tables(findings: Findings) -> list[RenderableType]:
    return [part for table in summary_tables(findings) for part in _table(table)]


def _cell(cell: str | Badge | Sequence[str]) -> Text:
    if isinstance(cell, Badge):
        return _text(cell.text, _BADGE_STYLES[cell.side])
    return _text(cell if isinstance(cell, str) else " ".join(cell))


def _table(table: TextTable) -> Iterator[RenderableType]:
    """Show a table. A heading gets a line of its own, so that it does not widen a column."""
    headings = [[_text(line, "dim") for line in name.split("\n")] for name, _ in table.columns]
    rows = [[*map(_cell, row)] for row in table.rows]
    columns = zip(*(row for row in rows if len(row) == len(headings)), strict=True)
    widths = [
        max(cell_len(cell.plain) for cell in (*heading, *column))
        for heading, column in zip(headings, columns, strict=False)
    ]

    def line(cells: Sequence[Text]) -> Table:
        # On a narrow terminal a number is folded, never cut short.
        grid = Table.grid(padding=(0, 2))
        for width, (_, style) in zip(widths, table.columns, strict=False):
            grid.add_column(
                justify="right" if style == "number" else "left", width=width, overflow="fold"
            )
        grid.add_row(*cells)
        return grid

    yield _text(table.caption, "bold")
    for depth in range(max(map(len, headings)), 0, -1):
        yield line([heading[-depth] if len(heading) >= depth else Text() for heading in headings])
    for row in rows:
        yield line(row) if len(row) == len(headings) else row[0]
    if table.note:
        yield _text(table.note, "dim")
    yield Text()
