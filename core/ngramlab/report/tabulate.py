"""The page's tables, as text that is ready to show."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ngramlab.report.findings import Findings, SampleFacts, Selection, SizeFacts
from ngramlab.report.focus import main_samples
from ngramlab.report.robustness import Specification, effects
from ngramlab.report.rows import Row, coverage_notes, distinct, grouped
from ngramlab.report.wording import (
    MISSING,
    capitalized,
    decimal,
    integer,
    level_name,
    listed,
    outcome_name,
    percent,
    quoted,
    some_names,
)
from ngramlab.spec.model import FREQUENT

MOST_ROWS = 1000


@dataclass(frozen=True)
class Table:
    """A table. A column's style is `text`, `number`, `words` or `verdict`."""

    caption: str
    columns: Sequence[tuple[str, str]]  # heading and style
    # A `words` cell holds several words. A row of one cell heads the rows below it.
    rows: Sequence[Sequence[str | Sequence[str]]]
    note: str = ""


def _columns(style: str, *headings: str) -> list[tuple[str, str]]:
    return [(heading, style) for heading in headings]


def _interval(low: float, high: float) -> str:
    return MISSING if math.isnan(low) else f"[{decimal(low)}, {decimal(high)}]"


def _left_out(number: int, where: str) -> str:
    return f"Showing {MOST_ROWS:,} of {number:,} rows: {where}." if number > MOST_ROWS else ""


def correlations(subject: str, rows: list[Row]) -> Table:
    """List the comparisons that answer one question, by size and model."""
    remarks = any(row.note for row in rows)
    lines: list[list[str]] = []
    for (size, model), own in grouped(rows[:MOST_ROWS], lambda r: (r.size, r.model)).items():
        weighting = [f"{own[0].weighting} weighting"] if own[0].weighting else []
        control = [f"a control on {own[0].control} text"] * bool(own[0].control)
        lines.append([" · ".join([size, model, *weighting, *control])])
        lines += [
            [
                *(integer(row.words), percent(row.coverage), row.partial or row.kind),
                *map(decimal, (row.rho_unigram, row.rho_context, row.difference)),
                _interval(row.low, row.high),
                f"({row.verdict})" if row.control else row.verdict,
                *[row.note or ""] * remarks,
            ]
            for row in own
        ]
    return Table(
        capitalized(subject),
        [
            *_columns("number", "Words", "Coverage"),
            ("Correlation", "text"),
            *_columns("number", "ρ 1-gram", "ρ context", "Difference"),
            (f"{level_name(rows[0].level)} interval", "number"),
            ("Favours", "verdict"),
            *_columns("text", "Note") * remarks,
        ],
        lines,
        " ".join(
            [*coverage_notes(rows), _left_out(len(rows), "correlations.tsv has them all")]
        ).strip(),
    )


def choices(subject: str, specs: list[Specification]) -> Table:
    """List what each choice of a grid does to the verdict."""
    return Table(
        capitalized(subject),
        [
            *_columns("text", "Choice", "Options"),
            *_columns("number", "Sets", "Verdict changes", "Verdict reverses"),
        ],
        [
            [e.choice, ", ".join(e.options), *map(integer, (e.sets, e.changed, e.reversed))]
            for e in effects(specs)
        ],
    )


def corpus(sizes: Sequence[SizeFacts]) -> Table:
    """List each size's totals, a column for each."""

    def share(part: int | None, whole: int | None) -> str:
        return percent(part / whole, 2) if part is not None and whole else MISSING

    often = f"… that occur more than {FREQUENT} times"
    lines = [
        ["Folds", *(integer(size.folds) for size in sizes)],
        ["Documents", *(integer(size.documents) for size in sizes)],
        ["Tokens", *(integer(size.tokens) for size in sizes)],
        ["Share of all tokens", *(percent(size.share) for size in sizes)],
        ["Word types", *(integer(size.word_types) for size in sizes)],
        [often, *(share(size.frequent_word_types, size.word_types) for size in sizes)],
    ]
    for n in sorted({order for size in sizes for order in size.ngram_types} - {1}):
        lines += [
            [f"{n}-gram types", *(integer(size.ngram_types.get(n)) for size in sizes)],
            [often, *(share(s.frequent_ngram_types.get(n), s.ngram_types.get(n)) for s in sizes)],
        ]
    return Table(
        "",
        [("Size", "text"), *_columns("number", *(size.name for size in sizes))],
        [line for line in lines if set(line[1:]) != {MISSING}],
    )


def filters(selection: Selection) -> Table:
    """Follow the words through an analysis's filters."""
    left = selection.examined
    lines: list[list[str | Sequence[str]]] = []
    for step in selection.steps:
        lines.append([step.name, integer(left), integer(step.removed), step.dropped])
        left -= step.removed
    lines.append(["Kept", integer(left), "", selection.kept])
    note = f"For the model{'s' * (len(selection.models) > 1)} {some_names(selection.models)}."
    if selection.examined < selection.candidates:
        note += (
            f" The {selection.examined:,} most frequent of {selection.candidates:,} word types "
            "were enough to fill the largest sample, so the rest were not filtered."
        )
    return Table(
        f"Analysis {quoted(selection.analysis)}, size {quoted(selection.size)}",
        [("Filter", "text"), *_columns("number", "Words", "Removed"), ("Most frequent", "words")],
        lines,
        note,
    )


def samples(analysis: str, own: list[SampleFacts]) -> Table:
    """List what is known of each largest sample."""
    scores = {"eta": "η", "Psi": "Ψ", "Omega": "Ω", "tau": "Kendall’s τ"}
    lines: list[list[str]] = []
    for (outcome, size), group in grouped(own[:MOST_ROWS], lambda s: (s.outcome, s.size)).items():
        lines.append([f"{capitalized(outcome_name(outcome))} · {size}"])
        lines += [
            [
                *(s.model, integer(s.words), integer(s.without_outcome), percent(s.zero_bit_share)),
                *(decimal(s.scores.get(score)) for score in scores),
            ]
            for s in group
        ]
    return Table(
        f"Analysis {quoted(analysis)}",
        [
            ("Model", "text"),
            *_columns("number", "Words", "Without a value", "0-bit words", *scores.values()),
        ],
        lines,
        _left_out(len(own), "the first"),
    )


def agreements(findings: Findings) -> Iterable[Table]:
    """List how closely each pair of models agrees."""
    outside = {model.name for model in findings.models if model.values}
    for (analysis, size), own in grouped(
        findings.agreements, lambda a: (a.analysis, a.size)
    ).items():
        if len(own) > MOST_ROWS:
            own.sort(key=lambda a: math.inf if math.isnan(a.rho) else a.rho)
            own.sort(key=lambda a: outside.isdisjoint((a.first, a.second)))
        first = "those with values from a file, then " * bool(outside)
        yield Table(
            f"Analysis {quoted(analysis)}, size {quoted(size)}",
            [
                *_columns("text", "Model", "Other model"),
                *_columns("number", "Words", "Spearman’s ρ", "Mean gap", "Largest gap"),
            ],
            [
                [
                    *(a.first, a.second, integer(a.words)),
                    *(decimal(value, 4) for value in (a.rho, a.mean_gap, a.largest_gap)),
                ]
                for a in own[:MOST_ROWS]
            ],
            _left_out(len(own), f"{first}those that agree least"),
        )


def words(findings: Findings) -> Iterable[Table]:
    """List each analysis's most frequent words, with their outcomes and each model's bits."""
    for analysis, own in main_samples(findings).items():
        heads = [(sample, sample.head.to_pydict()) for sample in own]
        outcomes: dict[str, dict[str, float]] = {}
        bits: dict[str, dict[str, float]] = {}
        for sample, head in heads:
            forms = head["word"]
            outcomes.setdefault(sample.outcome, {}).update(zip(forms, head["outcome"], strict=True))
            bits.setdefault(sample.model, {}).update(zip(forms, head["context_bits"], strict=True))
        listing = distinct(
            entry
            for sample, head in heads
            if sample.model == own[0].model
            for entry in zip(head["word"], head["count"], head["unigram_bits"], strict=True)
        )
        listing.sort(key=lambda entry: -(entry[1] or 0))
        digits = {
            outcome: 0 if all(float(value).is_integer() for value in values.values()) else 3
            for outcome, values in outcomes.items()
        }
        yield Table(
            f"Analysis {quoted(analysis)}, size {listed(distinct(quoted(s.size) for s in own))}",
            [
                ("Word", "text"),
                *_columns("number", "Count", *(capitalized(outcome_name(o)) for o in outcomes)),
                *_columns("number", "1-gram bits", *(f"Context bits: {model}" for model in bits)),
            ],
            [
                [
                    *(word, integer(count)),
                    *(decimal(values.get(word), digits[name]) for name, values in outcomes.items()),
                    decimal(unigram),
                    *(decimal(values.get(word)) for values in bits.values()),
                ]
                for word, count, unigram in listing
            ],
            f"Counts and 1-gram bits are those of the model {quoted(own[0].model)}. A dash marks a "
            "word that is not among the most frequent analysed words of that model or outcome.",
        )
