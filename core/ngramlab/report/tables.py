"""The tables that every report has, as text that is ready to show."""

import math
from collections.abc import Mapping, Sequence

import pyarrow as pa

from ngramlab.plugin.findings import Findings, Style, TextTable
from ngramlab.plugin.ngram_settings import FREQUENT
from ngramlab.prose import MISSING, capitalized, decimal, grouped, integer, named, percent, quoted
from ngramlab.results.schema import AnalysisResult, RunResult, Selection, SizeFacts

MOST_ROWS = 1000
_SCORES = {"eta": "η", "Psi": "Ψ", "Omega": "Ω", "tau": "Kendall’s τ"}


def _columns(style: Style, *headings: str) -> list[tuple[str, Style]]:
    return [(heading, style) for heading in headings]


def _left_out(number: int, where: str) -> str:
    return f"Showing {MOST_ROWS:,} of {number:,} rows: {where}." if number > MOST_ROWS else ""


def _caption(run: RunResult, analysis: AnalysisResult) -> str:
    return f"Analysis {quoted(analysis.name)}" if len(run.analyses) > 1 else ""


def _place(run: RunResult, corpus: str, size: str) -> list[str]:
    """Name a corpus if the run has several, and a size likewise."""
    names = [f"corpus {quoted(corpus)}"] if len(run.corpora) > 1 else []
    if run.has_several_sizes:
        names.append(f"size {quoted(size)}")
    return names


def _heading(names: Sequence[str]) -> list[list[str]]:
    return [[capitalized(", ".join(names))]] if names else []


def as_text(tables: Mapping[str, pa.Table]) -> list[TextTable]:
    """Show the tables of an analysis that does not lay them out itself."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return decimal(value)
        if value is None or type(value) is int:  # not a bool
            return integer(value)
        return str(value)

    def style(field: pa.Field) -> Style:
        is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
        return "number" if is_number else "text"

    return [
        TextTable(
            capitalized(name),
            [(field.name, style(field)) for field in table.schema],
            [[*map(cell, row.values())] for row in table[:MOST_ROWS].to_pylist()],
            _left_out(len(table), f"{name}.tsv has them all"),
        )
        for name, table in tables.items()
    ]


def summary_tables(findings: Findings) -> Sequence[TextTable]:
    """Return the tables for the terminal or a notebook: an analysis's own summary, or else all."""
    return as_text(findings.tables) if findings.summary is None else findings.summary


def corpus_totals(sizes: Sequence[SizeFacts]) -> TextTable:
    """List the totals of each corpus and size."""

    def share(part: int | None, whole: int | None) -> str:
        return percent(part / whole, 2) if part is not None and whole else MISSING

    corpora = {size.corpus for size in sizes}
    often = f"seen over {FREQUENT} times"
    numbers = [
        ("Folds", [integer(size.folds) for size in sizes]),
        ("Documents", [integer(size.documents) for size in sizes]),
        ("Copies among them", [integer(size.copies) for size in sizes]),
        ("Tokens", [integer(size.tokens) for size in sizes]),
        ("Share of all tokens", [percent(size.share) for size in sizes]),
        ("Word types", [integer(size.word_types) for size in sizes]),
        (
            f"Word types {often}",
            [share(size.frequent_word_types, size.word_types) for size in sizes],
        ),
    ]
    for n in sorted({order for size in sizes for order in size.ngram_types}):
        numbers += [
            (f"{n}-gram types", [integer(size.ngram_types.get(n)) for size in sizes]),
            (
                f"{n}-gram types {often}",
                [share(s.frequent_ngram_types.get(n), s.ngram_types.get(n)) for s in sizes],
            ),
        ]
    # A column is left out if it says nothing: it is empty, or every corpus is used whole.
    uninformative = [{MISSING}]
    if len(sizes) == len(corpora):
        uninformative.append({"100.0%"})
    shown = [(heading, cells) for heading, cells in numbers if set(cells) not in uninformative]
    headings, cells = zip(*shown, strict=True)
    names = {"Corpus": [size.corpus for size in sizes]} if len(corpora) > 1 else {}
    if len(sizes) > len(corpora):
        names["Size"] = [size.name for size in sizes]
    return TextTable(
        "",
        [*_columns("text", *names), *_columns("number", *headings)],
        list(zip(*names.values(), *cells, strict=True)),
    )


def filter_steps(
    run: RunResult, analysis: AnalysisResult, selections: Sequence[Selection]
) -> TextTable:
    """Follow the words through an analysis's filters."""
    has_families = len({own.models for own in analysis.selections}) > 1
    lines: list[Sequence[str | Sequence[str]]] = []
    for selection in selections:
        models = [named("model", selection.models)] if has_families else []
        lines += _heading([*_place(run, selection.corpus, selection.size), *models])
        left = selection.examined
        for step in selection.steps:
            numbers = integer(left), integer(step.removed)
            lines.append([f"Dropped by {step.name}", *numbers, step.dropped])
            left -= step.removed
        lines.append(["Kept", integer(left), "", selection.kept])
    note = ""
    if any(own.examined < own.candidates for own in selections):
        note = "Words were filtered from the most frequent down, until enough had passed."
    columns = [*_columns("text", "Step"), *_columns("number", "Words", "Dropped")]
    return TextTable(_caption(run, analysis), [*columns, ("Most frequent", "words")], lines, note)


def samples(analysis: AnalysisResult, *, has_corpora: bool) -> TextTable:
    """List the words and the optimality scores of each sample's largest top."""
    lines: list[list[str]] = []
    by_place = grouped(analysis.samples[:MOST_ROWS], lambda s: (s.outcome, s.corpus, s.size))
    for (outcome, corpus, size), own in by_place.items():
        where = f"{corpus}, {size}" if has_corpora else size
        lines.append([f"{capitalized(analysis.outcomes[outcome].description)} · {where}"])
        for sample in own:
            counts = integer(sample.words), integer(sample.without_outcome)
            scores = (decimal(sample.scores.get(score)) for score in _SCORES)
            lines.append([sample.model, *counts, percent(sample.zero_bit_share), *scores])
    numbers = _columns("number", "Words", "Without a value", "0-bit words", *_SCORES.values())
    note = _left_out(len(analysis.samples), "run.json has them all")
    return TextTable(
        f"Analysis {quoted(analysis.name)}", [("Model", "text"), *numbers], lines, note
    )


def agreements(run: RunResult, analysis: AnalysisResult) -> TextTable:
    """List how closely each pair of models agrees."""
    pairs = list(analysis.agreements)
    if len(pairs) > MOST_ROWS:
        pairs.sort(key=lambda pair: math.inf if math.isnan(pair.rho) else pair.rho)
    lines: list[list[str]] = []
    for place, own in grouped(pairs[:MOST_ROWS], lambda pair: (pair.corpus, pair.size)).items():
        lines += _heading(_place(run, *place))
        for pair in own:
            gaps = (decimal(value, 4) for value in (pair.rho, pair.mean_gap, pair.largest_gap))
            lines.append([pair.first, pair.second, integer(pair.words), *gaps])
    columns = _columns("text", "Model", "Other model")
    columns += _columns("number", "Words", "Spearman’s ρ", "Mean gap", "Largest gap")
    note = _left_out(len(pairs), "those that agree least. run.json has them all")
    return TextTable(_caption(run, analysis), columns, lines, note)
