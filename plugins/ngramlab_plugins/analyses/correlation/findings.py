"""Gathers the answers, tables, figures and methods of a correlation analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import pyarrow as pa

import ngramlab
from ngramlab import FREQUENCY, Section
from ngramlab.prose import (
    counted,
    distinct,
    grouped,
    level_name,
    listed,
    named,
    part_of,
    percent,
    printable,
    quoted,
    span,
)
from ngramlab_plugins.analyses.correlation import charts, tables
from ngramlab_plugins.analyses.correlation.answers import answer, questions
from ngramlab_plugins.analyses.correlation.between_corpora import MOST_CORPORA, pair_remarks
from ngramlab_plugins.analyses.correlation.comparing import Computed
from ngramlab_plugins.analyses.correlation.controls import shuffle_remarks
from ngramlab_plugins.analyses.correlation.robustness import robustness_remarks, specifications
from ngramlab_plugins.analyses.correlation.rows import (
    Row,
    as_table,
    negation_notes,
    variants,
    without_repeats,
)

_MOST_PRINTED_PAIRS = 10
#: Corpora count as equally large if the largest has at most so many times the smallest's tokens.
_SAME_SIZE = 1.1
_VARIANTS = {
    "ranks-first": "computed from the three rank correlations",
    "semi-partial": "ranking the outcome and the predictor’s residuals from a linear regression",
    "raw-residuals": "ranking the residuals of both outcome and predictor from linear regressions",
}


def _has_several_predictors(rows: Sequence[Row]) -> bool:
    return len({row.predictor for row in rows}) > 1


def findings_of_study(study: ngramlab.Study, computed: Computed) -> ngramlab.Findings:
    """Put the numbers of one analysis into words and figures."""
    rows = without_repeats(computed.rows)
    by_outcome = {study.subject(k): own for k, own in grouped(rows, lambda r: r.outcome).items()}
    answers = []
    for own in questions(rows):
        remarks = [*pair_remarks(own, computed.pairs), *shuffle_remarks(own, computed.contrasts)]
        remarks += robustness_remarks(specifications(own, study.models))
        subject, is_one_of_several = study.subject(own[0].outcome), _has_several_predictors(rows)
        answers.append(answer(own, subject, remarks, is_one_of_several=is_one_of_several))
    saved = {"correlations": as_table(computed.rows)}
    if computed.contrasts:
        saved["controls"] = pa.Table.from_pylist([*map(asdict, computed.contrasts)])
    if computed.pairs:
        saved["corpus-differences"] = pa.Table.from_pylist([*map(asdict, computed.pairs)])
    return ngramlab.Findings(
        tables=saved,
        answers=answers,
        sections=list(_sections(study, by_outcome, computed)),
        summary=[tables.brief_table(subject, own) for subject, own in by_outcome.items()],
        methods=" ".join(_methods(study, rows, computed)),
        warnings=[*_undefined_verdicts(rows), *_unpaired(rows)],
    )


def findings_of_runs(saved: Sequence[Row]) -> ngramlab.Findings:
    """Answer each question across several runs, in which each corpus gets a name of its own."""
    runs = grouped(saved, lambda row: row.experiment)
    corpora = {run: {row.corpus for row in own} for run, own in runs.items()}
    # Runs of the first release know an outcome only by its short name.
    labels = {row.outcome: row.outcome_label for row in saved if row.outcome_label != row.outcome}

    def renamed(row: Row) -> Row:
        run = row.experiment
        if row.outcome_label == row.outcome:
            row = replace(row, outcome_label=labels.get(row.outcome, row.outcome))
        if len(corpora[run]) == 1:
            return replace(row, corpus=run, group=None)
        if len(runs) == 1:
            return row
        parent = row.parent and ", ".join(distinct([run, row.parent]))
        return replace(row, corpus=f"{run}, {row.corpus}", parent=parent)

    rows = [*map(renamed, without_repeats(saved))]
    has_siblings = len({row.analysis for row in rows}) > 1
    answers = []
    for own in questions(rows):
        analysis = f" in the analysis {quoted(own[0].analysis)}" if has_siblings else ""
        subject = own[0].outcome_label + analysis
        if len(asking := distinct(row.experiment for row in own)) < len(runs):
            subject += f" in {named('run', asking)}"
        answers.append(answer(own, subject, is_one_of_several=_has_several_predictors(rows)))
    return ngramlab.Findings(
        tables={"correlations": as_table(saved)},
        answers=answers,
        sections=[_main_section("comparison", rows)],
        summary=(),
        warnings=_unequal_runs(rows),
    )


def _unequal_runs(rows: Sequence[Row]) -> list[str]:
    """Warn if the compared results rest on different amounts of text."""
    by_corpus = grouped((row for row in rows if row.tokens), lambda row: row.corpus)
    sizes = [max(row.tokens or 0 for row in own) for own in by_corpus.values()]
    if not sizes or max(sizes) <= _SAME_SIZE * min(sizes):
        return []
    return [
        f"The results rest on {span(sizes)} tokens, and that alone can make them differ. To "
        f"cut texts to one size, run each spec with `max_tokens: {min(sizes)}` under `corpus`."
    ]


def _main_section(name: str, rows: Sequence[Row]) -> Section:
    """Show the differences on which the answers rest. ``name`` is that of the files."""
    main = charts.MainRows.of(rows)
    level = listed(distinct(level_name(row.level) for row in rows), "or")
    return Section(
        "The difference",
        "Each comparison asks which of two predictors has the higher rank correlation with the "
        f"outcome. It has a winner if the {level} interval of the difference excludes zero, "
        "and it passes the checks that the methods describe. A plain correlation takes a predictor "
        "alone, and a partial one takes what it adds to the other. "
        "Comparisons share their words and their text, so they are not independent votes.",
        list(charts.differences(name, main)),
        list(tables.main_tables(name, main)),
    )


def _sections(
    study: ngramlab.Study, by_outcome: dict[str, list[Row]], computed: Computed
) -> Iterator[Section]:
    rows = [row for own in by_outcome.values() for row in own]
    level, baseline = study.statistics.level, rows[0].baseline_label
    yield _main_section(f"differences-{study.name}", rows)
    if pairs := grouped(computed.pairs, lambda pair: study.subject(pair.outcome)):
        yield Section(
            "Do the corpora differ?",
            f"A lead is the model’s plain ρ minus that of {baseline}. Two corpora differ clearly "
            "if the interval of the difference between their leads excludes zero. Words were "
            "resampled and texts were not, so other texts of the same kind may differ by more.",
            tables=[tables.pairs_table(subject, own, level) for subject, own in pairs.items()],
            is_detail=len(computed.pairs) > _MOST_PRINTED_PAIRS,
        )
    if ladders := list(charts.ladders(rows, study.models)):
        text = "Both predictors are expected to correlate positively with the outcome."
        text = " ".join([*negation_notes(rows), text])
        if baseline == FREQUENCY:
            text = f"Frequency enters as 1-gram surprisal, which is higher for rarer words. {text}"
        yield Section("The correlations", text, ladders)
    grids = {subject: specifications(own, study.models) for subject, own in by_outcome.items()}
    if curves := list(charts.curves(grids)):
        choices = [tables.choices_table(subject, own) for subject, own in grids.items()]
        yield Section(
            "Which choices change the verdict?",
            "A set holds comparisons that differ in one choice alone, without the undefined ones. "
            "Its verdict changes if they do not all agree, and reverses if they favour both sides.",
            curves,
            [table for table in choices if table.rows],
        )
    listed_rows = [tables.full_table(subject, own) for subject, own in by_outcome.items()]
    if computed.contrasts:
        listed_rows.append(tables.controls_table(computed.contrasts, level))
    yield Section(
        "All comparisons",
        f"The difference is the model’s ρ minus that of {baseline}. Partial correlations go by the "
        "name of their variant. Coverage is the words’ share of the tokens. Where several values "
        "of ‘top’ select the same words, they are listed and counted once. correlations.tsv has "
        "every row in full precision, with an interval for each ρ.",
        tables=listed_rows,
        is_detail=True,
    )


def _undefined_verdicts(rows: Sequence[Row]) -> list[str]:
    evidence = [row for row in rows if not row.is_control]
    undefined = [row for row in evidence if row.verdict == "undefined"]
    if not undefined:
        return []
    reasons = distinct(printable(row.note or "").rstrip(".") for row in undefined)
    more = "; the table gives the other reasons." if len(reasons) > 3 else "."
    share = part_of(len(undefined), len(evidence), "comparison")
    return [f"The verdict is undefined in {share}: {'; '.join(reasons[:3])}{more}"]


def _unpaired(rows: Sequence[Row]) -> list[str]:
    families = grouped(rows, lambda row: row.parent).values()
    if all(len({row.corpus for row in own}) <= MOST_CORPORA for own in families):
        return []
    return [
        f"With more than {MOST_CORPORA} corpora or groups, they are not compared in pairs. For the "
        "interval of a difference between some of them, run those alone."
    ]


def _methods(study: ngramlab.Study, rows: Sequence[Row], computed: Computed) -> Iterator[str]:
    text = f"A comparison had {span(row.words for row in rows)} words"
    if shares := [row.coverage for row in rows if row.coverage > 0]:
        text += f", covering {span(shares, percent)} of the tokens"
        if any(row.held_out or (row.min_count or 1) > 1 for row in rows):
            text += " to which the model was fitted"
    yield f"{text}."

    baseline = rows[0].baseline
    against = f"those of the model {quoted(baseline)}"
    if baseline == FREQUENCY:
        against = "frequency, taken as 1-gram surprisal"
    outcomes = listed(outcome.description for outcome in study.outcomes.values())
    yield (
        f"We computed Spearman’s correlation of {outcomes} with each model’s values, and with "
        f"{against}."
    )
    if used := variants(rows):
        ways = "; ".join(f"{variant}: {_VARIANTS[variant]}" for variant in used)
        yield f"We also computed each with the other predictor partialled out ({ways})."
    falling = [own.description for own in study.outcomes.values() if own.falls]
    falling += [own.label for own in study.models.values() if own.falls]
    if falling:
        yield f"We negated {listed(distinct(falling))}, which should fall with surprisal."
    if any(row.verdict != "undefined" for row in rows):
        yield from _methods_of_verdicts(study, rows)
        if computed.contrasts:
            yield "We compared real and shuffled text by the same bootstrap, on their common words."
    if computed.pairs:
        yield (
            "To compare two corpora, we drew each resample once from the words of all the corpora "
            "that were compared, and let each corpus take those that it had."
        )


def _methods_of_verdicts(study: ngramlab.Study, rows: Sequence[Row]) -> Iterator[str]:
    statistics = study.statistics
    yield (
        f"The difference between the two correlations received a {level_name(statistics.level)} "
        f"bias-corrected bootstrap interval from {counted(statistics.replications, 'resample')} of "
        f"the words (seed {study.seed}); texts were not resampled, and models not refitted. We "
        f"took an interval above zero to favour the model and one below zero to favour "
        f"{rows[0].baseline_label}, unless both correlations were clearly negative, and did not "
        "correct for multiple comparisons."
    )
    if checked := [row.model for row in rows if row.evidence == "cross-validated"]:
        if any(row.evidence in ("in-sample", "held-out") for row in rows):
            yield "We based the answer on cross-validated values wherever there were any."
        text = (
            f"For {named('cross-validated model', checked)}, a verdict stood only if the "
            "difference kept its sign with any one fold left out"
        )
        if rows[0].baseline == FREQUENCY:
            text += (
                ". Cross-validated values are noisier than frequency, so such a model counted as "
                "losing only if it also lost to cross-validated 1-gram surprisal. If noise could "
                "explain the gap and the corpus was a text, it had to lose to the same model on "
                "shuffled text as well"
            )
        yield f"{text}."
    if controls := [row.model for row in rows if row.is_control]:
        yield f"We did not count {named('control', controls)} as evidence."
