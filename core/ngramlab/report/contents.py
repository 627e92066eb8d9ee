"""Puts a report's sections in order: each analysis's own, then those that every run has."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ngramlab.plugin.findings import Chart, Section
from ngramlab.prose import distinct, listed, quoted, some_names, span
from ngramlab.report import tables
from ngramlab.report.methods import lacking_outcomes
from ngramlab.report.surprises import surprise_sections
from ngramlab.results.schema import AnalysisResult, CorpusFacts, RunResult, SampleFacts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: With more corpora than this, what the filters did to each starts folded.
MOST_OPEN_CORPORA = 2
MOST_NAMED_LANGUAGES = 8


@dataclass(frozen=True)
class Contents:
    """A report's sections, by the part of the page that shows them."""

    #: Each analysis's first section, which comes right after the answers.
    leading: Sequence[Section]
    results: Sequence[Section]
    words: Sequence[Section]
    data: Sequence[Section]
    #: Those that start folded and are not printed.
    details: Sequence[Section]

    @property
    def sections(self) -> list[Section]:
        """All of them, in the page's order."""
        return [*self.leading, *self.results, *self.words, *self.data, *self.details]


def data_sentence(run: RunResult) -> str:
    """Tell in a line what the results come from: the language, the documents and the tokens."""
    corpora = run.counted_corpora
    if not corpora:
        return "No corpus was counted: the values come from tables or from ready-made models."
    sizes = [corpus.largest for corpus in corpora]
    text = f"{span(size.tokens for size in sizes)} tokens"
    if all(size.documents for size in sizes):
        documents = span(size.documents or 0 for size in sizes)
        text += f" in {documents} {'document' if documents == '1' else 'documents'}"
    languages = distinct(corpus.language for corpus in corpora)
    if not all(languages):
        language = ""
    elif len(languages) > MOST_NAMED_LANGUAGES:
        language = f" in {len(languages):,} languages"
    else:
        language = f" of {listed(languages)}"
    if len(corpora) > 1:
        return f"{len(corpora):,} corpora{language}, each with {text}.{_of_lemmas(corpora)}"
    return f"A corpus{language}, with {text}.{_of_lemmas(corpora)}"


def _of_lemmas(corpora: Sequence[CorpusFacts]) -> str:
    """Say where lemmas were counted, since the rest of a report speaks of words."""
    if not (names := [corpus.name for corpus in corpora if corpus.counts_lemmas]):
        return ""
    where = "" if len(names) == len(corpora) else f" in {some_names(names)}"
    return f" The words{where} are lemmas."


def contents_of(run: RunResult) -> Contents:
    """Lay the report out. The names of charts and exported tables become distinct file names."""
    own = [_figures_first(_own_sections(run, analysis)) for analysis in run.analyses]
    parts = [
        [section for sections in own for section in sections[:1]],
        [section for sections in own for section in sections[1:]],
        [*surprise_sections(run), *_without_empty(_binned_section(run))],
        _without_empty(*_data_sections(run)),
    ]
    details = [section for part in parts for section in part if section.is_detail]
    parts = [[section for section in part if not section.is_detail] for part in parts]
    figures, exported = set[str](), set[str]()

    def with_file_names(section: Section) -> Section:
        return replace(
            section,
            charts=[replace(own, name=_new_file_name(own.name, figures)) for own in section.charts],
            tables=[
                replace(own, export=_new_file_name(own.export, exported)) if own.export else own
                for own in section.tables
            ],
        )

    return Contents(*([*map(with_file_names, part)] for part in (*parts, details)))


def _new_file_name(name: str, taken: set[str]) -> str:
    # Lower case, as most file systems ignore case.
    first = stem = re.sub(r"\W+", "-", name.lower())[:60].strip("-") or "unnamed"
    number = 1
    while stem in taken:
        number += 1
        stem = f"{first}-{number}"
    taken.add(stem)
    return stem


def _without_empty(*sections: Section) -> list[Section]:
    return [section for section in sections if section.charts or section.tables]


def charts_of(sections: Iterable[Section]) -> list[Chart]:
    """Return the charts of some sections, in order."""
    return [chart for section in sections for chart in section.charts]


def _own_sections(run: RunResult, analysis: AnalysisResult) -> Sequence[Section]:
    findings = analysis.findings
    if findings.sections is None:
        return [
            Section(f"The analysis {quoted(analysis.name)}", tables=tables.as_text(findings.tables))
        ]
    if len(run.analyses) == 1:
        return findings.sections
    return [replace(own, title=f"{own.title} ({analysis.name})") for own in findings.sections]


def _figures_first(sections: Sequence[Section]) -> Sequence[Section]:
    """Split the first section's tables off, so that they do not push the warnings far down."""
    if not sections or not (sections[0].charts and sections[0].tables):
        return sections
    first, *rest = sections
    numbers = replace(first, title=f"{first.title}: the numbers", text="", charts=())
    return [replace(first, tables=()), numbers, *rest]


def _binned_section(run: RunResult) -> Section:
    charts = [chart for analysis in run.analyses for chart in _binned(run, analysis)]
    return Section("The outcome against each predictor", charts=charts, is_detail=len(charts) > 1)


def _data_sections(run: RunResult) -> Iterator[Section]:
    sizes = [size for corpus in run.corpora for size in corpus.sizes]
    yield Section(
        "The corpora" if len(run.corpora) > 1 else "The corpus",
        "Tokens include punctuation wherever the tokeniser keeps it. For scale: in the 43 billion "
        "tokens of DeReKo, Koplenig, Kupietz and Wolfer found that 4.03% of the word types and "
        "1.16% of the 3-gram types occur more than 40 times.",
        tables=[tables.corpus_totals(sizes)] if sizes else [],
    )
    main, other = [], []
    for analysis in run.analyses:
        if largest := run.main_selections(analysis):
            steps = tables.filter_steps(run, analysis, largest)
            main.append(replace(steps, note=" ".join([steps.note, *lacking_outcomes(analysis)])))
        if rest := [own for own in analysis.selections if own not in largest]:
            other.append(tables.filter_steps(run, analysis, rest))
    yield Section(
        "Which words were analysed",
        "The models see every token; filters only decide which words are analysed. Each filter is "
        "given the words that the one before it let through.",
        tables=main,
        is_detail=len(run.corpora) > MOST_OPEN_CORPORA,
    )
    yield Section("The filters at other sizes and under other models", tables=other, is_detail=True)
    yield Section(
        "Optimality scores",
        "Each row describes the largest sample. Words without a value passed the filters but lack "
        "the outcome or a predictor, and were left out. η, Ψ and Ω are Petrini et al.’s optimality "
        "scores: 1 if the most frequent words had the smallest outcomes, with Ψ and Ω around 0 for "
        "a random pairing. Kendall’s τ-b is between frequency and the outcome, so it is negative "
        "if frequent words are short.",
        tables=[
            tables.samples(a, has_corpora=len(run.corpora) > 1) for a in run.analyses if a.samples
        ],
        is_detail=True,
    )
    yield Section(
        "How closely the models agree",
        "Two models’ values, compared word by word on the first one’s analysed words. None is "
        "negated here. Gaps are absolute differences, between values of the same unit.",
        tables=[tables.agreements(run, own) for own in run.analyses if own.agreements],
        is_detail=True,
    )


def _main_samples(analysis: AnalysisResult) -> list[SampleFacts]:
    """Return the summaries of the words that the report lists, in the order of their models."""
    return [
        sample
        for words in analysis.words
        for model in words.values
        for sample in analysis.samples
        if (sample.corpus, sample.size, sample.model) == (words.corpus, words.size, model)
    ]


def _binned(run: RunResult, analysis: AnalysisResult) -> Iterator[Chart]:
    samples = [sample for sample in _main_samples(analysis) if sample.words]
    if samples and len(analysis.words) == 1:
        outcomes = listed(distinct(analysis.outcomes[s.outcome].description for s in samples))
        where = f" of {quoted(analysis.name)}" if len(run.analyses) > 1 else ""
        if run.has_several_sizes:
            where += f" at the size {some_names(sample.size for sample in samples)}"
        caption = (
            f"Mean {outcomes} against each predictor, for all the analysed words{where}. Bins hold "
            "about equally many words, but words of equal value share a bin. Upright lines reach "
            "one standard error to either side."
        )
        if any(run.models[own.model].falls for own in samples):
            caption += " Unlike in the correlations, no predictor is negated here."
        yield Chart(
            f"binned-{analysis.name}", caption, partial(_draw_binned, run, analysis, samples)
        )


def _draw_binned(run: RunResult, analysis: AnalysisResult, samples: list[SampleFacts]) -> Figure:
    from ngramlab.report.figures.binned import draw_binned

    return draw_binned(samples, run.models, analysis.outcomes)
