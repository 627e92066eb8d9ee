"""The correlations as tables to read: in full for the page, and in brief for the terminal."""

from collections.abc import Iterator, Sequence
from functools import partial

import ngramlab
from ngramlab import Badge, TextTable
from ngramlab.prose import (
    capitalized,
    decimal,
    distinct,
    grouped,
    integer,
    interval,
    level_name,
    listed,
    percent,
)
from ngramlab_plugins.analyses.correlation.between_corpora import CorpusPair
from ngramlab_plugins.analyses.correlation.charts import MainRows, numbered
from ngramlab_plugins.analyses.correlation.controls import Contrast
from ngramlab_plugins.analyses.correlation.robustness import Specification, effects
from ngramlab_plugins.analyses.correlation.rows import (
    Row,
    coverage_bases,
    interval_level,
    negation_notes,
    variants,
    with_first_variant,
    withdrawal_reasons,
)

MOST_ROWS = 1000
MOST_TERMINAL_LINES = 42  # the paper's Figure 1
#: Longer names of predictors would take the terminal's table past 80 columns.
_TERMINAL_NAME = len("context")

_Column = tuple[str, ngramlab.Style]


def _heading(row: Row, among: Sequence[Row], keys: Sequence[str] = ("corpus", "size")) -> str:
    """Name a row's corpus, size and model, leaving out what all the rows share."""
    varied = [key for key in keys if len({getattr(r, key) for r in among}) > 1]
    kind = {"control": "a control on shuffled text", "direct": "", "weak": ""}
    evidence = kind.get(row.evidence, row.evidence)
    model = f"{row.model} ({evidence})" if evidence not in ("", row.model) else row.model
    if row.is_negated("predictor"):
        model += " (negated)"
    return ", ".join(distinct([*(getattr(row, key) for key in varied), model]))


def _badge(row: Row, badge: Badge | None = None) -> Badge:
    """Return a row's verdict, in brackets if it is a control's."""
    badge = badge or row.badge
    return Badge(f"({badge.text})") if row.is_control else badge


def _names(rows: Sequence[Row]) -> tuple[str, str]:
    """Return a word each for the baseline and the predictor, to head a column."""
    baselines = distinct(row.baseline for row in rows)
    predictors = distinct(row.short_predictor for row in rows)
    baseline = baselines[0] if len(baselines) == 1 else "baseline"
    return baseline, predictors[0] if len(predictors) == 1 else "model"


def _coverage_note(rows: Sequence[Row]) -> list[str]:
    bases = coverage_bases(rows)
    return [f"Coverage is a share {listed(bases)}."] if bases else []


def _place_heading(rows: Sequence[Row]) -> str:
    """Head the column of corpora, which in a comparison of runs holds the runs' names."""
    runs = len({row.experiment for row in rows})
    if runs == 1:
        return "Corpus"
    return "Run" if runs == len({row.corpus for row in rows}) else "Run and corpus"


def main_tables(name: str, main: MainRows) -> Iterator[TextTable]:
    """List the numbers of the forest plot, for an article: a table for each outcome."""
    by_outcome = grouped(main.rows, lambda row: (row.analysis, row.outcome))
    for number, rows in enumerate(by_outcome.values(), 1):
        lines: list[Sequence[str | Badge]] = []
        keys = () if main.by_corpus else ("size",)
        for heading, own in grouped(rows, partial(_heading, among=rows, keys=keys)).items():
            lines.append([heading])
            for row in own:
                corpus = [row.corpus] if main.by_corpus else []
                badge = Badge("undecided*") if row.is_withdrawn else _badge(row)
                lines.append([*corpus, integer(row.words), row.kind, *_result(row), badge])
        columns: list[_Column] = [(_place_heading(main.rows), "text")] if main.by_corpus else []
        columns += [("Words", "number"), ("Correlation", "text"), *_result_columns(rows)]
        notes = [f"Spearman’s ρ with {rows[0].outcome_label}."]
        if used := variants(rows):
            notes.append(f"Partial correlations are {used[0]}.")
        if any(row.is_withdrawn for row in rows):
            notes.append(f"*Undecided because {withdrawal_reasons(rows)}.")
        yield TextTable(
            f"{capitalized(rows[0].outcome_label)}: the differences",
            columns,
            lines,
            " ".join([*notes, main.note]).strip(),
            export=numbered(name, number),
        )


def _result(row: Row) -> list[str]:
    numbers = map(decimal, (row.rho_unigram, row.rho_context, row.difference))
    return [*numbers, interval(row.low, row.high)]


def _result_columns(rows: Sequence[Row]) -> list[_Column]:
    baseline, predictor = _names(rows)
    levels = listed(distinct(level_name(row.level) for row in rows), "or")
    numbers = [f"ρ {baseline}", f"ρ {predictor}", "Difference", f"{levels} interval"]
    return [*_numbers(*numbers), ("Favours", "verdict")]


def _numbers(*headings: str) -> list[_Column]:
    return [(heading, "number") for heading in headings]


def full_table(subject: str, rows: Sequence[Row]) -> TextTable:
    """List the comparisons for one outcome, by corpus, size and model."""

    def remark(row: Row) -> str:
        doubt = row.doubt if row.verdict == "undecided" else None
        return row.note or doubt or ""

    has_remarks = any(map(remark, rows))
    lines: list[Sequence[str | Badge]] = []
    for own in grouped(rows[:MOST_ROWS], lambda r: (r.corpus, r.size, r.model)).values():
        lines.append([_heading(own[0], rows)])
        for row in own:
            cells = [integer(row.words), percent(row.coverage), row.partial or row.kind]
            remarks = [remark(row)] if has_remarks else []
            lines.append([*cells, *_result(row), _badge(row), *remarks])
    columns: list[_Column] = [*_numbers("Words", "Coverage"), ("Correlation", "text")]
    columns += _result_columns(rows)
    if has_remarks:
        columns.append(("Note", "text"))
    notes = [*negation_notes(rows), *_coverage_note(rows)]
    if len(rows) > MOST_ROWS:
        notes.append(f"Showing {MOST_ROWS:,} of {len(rows):,} rows: correlations.tsv has them all.")
    return TextTable(capitalized(subject), columns, lines, " ".join(notes))


def brief_table(subject: str, every: Sequence[Row]) -> TextTable:
    """Give each sample one line, with its plain and its partial correlations side by side."""
    rows = with_first_variant(every)
    samples = list(grouped(rows, lambda r: (r.corpus, r.size, r.model, r.words)).values())
    samples = samples[:MOST_TERMINAL_LINES]
    baseline, predictor = _names(rows)
    notes = ["Spearman’s ρ."]
    heading = "freq." if baseline == ngramlab.FREQUENCY else baseline
    if len(heading) > _TERMINAL_NAME:
        notes.append(f"The base is {rows[0].baseline_label}.")
        baseline = heading = "base"
    if len(predictor) > _TERMINAL_NAME:
        predictor = "model"
    winners = {"baseline": baseline, "predictor": predictor}

    def cells(row: Row) -> list[str | Badge]:
        badge = row.badge._replace(text=winners.get(row.badge.side, row.badge.text))
        return [decimal(row.rho_unigram), decimal(row.rho_context), _badge(row, badge)]

    has_coverage = any(row.coverage >= 0 for row in rows)
    columns = _numbers("words", "cover") if has_coverage else _numbers("words")
    for kind in distinct(row.kind for row in rows):
        columns += [*_numbers(f"{kind}\n{heading}", predictor), ("favours", "verdict")]
    lines: list[Sequence[str | Badge]] = []
    for title, own in grouped(samples, lambda sample: _heading(sample[0], rows)).items():
        lines.append([title])
        for sample in own:
            coverage = [percent(sample[0].coverage, 0)] if has_coverage else []
            results = [cell for row in sample for cell in cells(row)]
            lines.append([integer(sample[0].words), *coverage, *results])
    if level := interval_level(rows):
        notes.append(f"Verdicts are from {level} intervals of the difference.")
    if used := variants(rows):
        notes.append(f"Partial: {used[0]}.")
    notes += [*negation_notes(rows), *_coverage_note(rows)]
    if unseen := len(every) - sum(map(len, samples)):
        notes.append(f"Not shown: {unseen:,} of {len(every):,} rows.")
    return TextTable(capitalized(subject), columns, lines, " ".join(notes))


def controls_table(contrasts: Sequence[Contrast], level: float) -> TextTable:
    """List each model's plain correlation on real and on shuffled text."""
    numbers = ("Words", "ρ real", "ρ shuffled", "Difference", f"{level_name(level)} interval")
    lines: list[Sequence[str]] = []
    by_model = grouped(contrasts[:MOST_ROWS], lambda c: (c.corpus, c.outcome, c.size, c.model))
    for place, own in by_model.items():
        lines.append([", ".join(place)])
        for one in own:
            rhos = map(decimal, (one.rho_real, one.rho_shuffled, one.difference))
            lines.append([integer(one.words), *rhos, interval(one.low, one.high)])
    return TextTable("Real and shuffled text", _numbers(*numbers), lines)


def pairs_table(subject: str, pairs: Sequence[CorpusPair], level: float) -> TextTable:
    """List how much a model's lead over the baseline differs between two corpora."""
    lines: list[Sequence[str]] = []
    for model, own in grouped(pairs[:MOST_ROWS], lambda pair: pair.model).items():
        lines.append([model])
        for pair in own:
            numbers = map(decimal, (pair.first_lead, pair.second_lead, pair.difference))
            lines.append([pair.first, pair.second, *numbers, interval(pair.low, pair.high)])
    columns: list[_Column] = [("First", "text"), ("Second", "text")]
    columns += _numbers("First’s lead", "Second’s lead", "Difference")
    columns += _numbers(f"{level_name(level)} interval")
    note = "corpus-differences.tsv has further rows." if len(pairs) > MOST_ROWS else ""
    return TextTable(capitalized(subject), columns, lines, note)


def choices_table(subject: str, specifications: list[Specification]) -> TextTable:
    """List what each choice of a grid does to the verdict."""
    return TextTable(
        capitalized(subject),
        [
            ("Choice", "text"),
            ("Options", "text"),
            ("Sets", "number"),
            ("Verdict changes", "number"),
            ("Verdict reverses", "number"),
        ],
        [
            [e.choice, ", ".join(e.options), *map(integer, (e.sets, e.changed, e.reversed))]
            for e in effects(specifications)
        ],
    )
