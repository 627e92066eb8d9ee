"""The sentences that the correlation analysis makes of given numbers."""

import math
from dataclasses import replace

import pytest
from rich.console import Console

from ngramlab.report.terminal import findings_summary
from ngramlab_plugins.analyses.correlation.between_corpora import CorpusPair
from ngramlab_plugins.analyses.correlation.controls import Contrast
from ngramlab_plugins.analyses.correlation.findings import findings_of_runs
from ngramlab_plugins.analyses.correlation.robustness import effects, specifications
from ngramlab_plugins.analyses.correlation.rows import ONE_FOLD_DECIDES, TOO_SMALL
from support.made_up_findings import findings, grid, row

NUMBERS = {"f": (0.3, 0.1), "c": (0.1, 0.3), "u": (0.2, 0.2), "n": (0.2, math.nan)}
UNSEEN = {"model": "unseen", "evidence": "cross-validated"}
HELD_OUT = {"model": "held", "evidence": "held-out"}


def rows_of(verdicts, **changes):
    return [row(*NUMBERS[letter], top=100 * n, **changes) for n, letter in enumerate(verdicts, 1)]


def answer(rows, *models, **more):
    (only,) = findings(rows, *models, **more).answers
    return only


def remarks(rows, *models, **more):
    return " ".join(answer(rows, *models, **more).remarks)


def shuffled(context):
    return row(context=context, model="control", evidence="control")


@pytest.mark.parametrize(
    ("verdicts", "headline", "finding"),
    [
        ("f", "No.", "the only comparison favours frequency over surprisal in context"),
        ("cc", "Yes.", "both comparisons favour surprisal in context over frequency"),
        ("uuu", "Undecided.", "all 3 comparisons are undecided"),
        ("nn", "This run cannot tell.", "both comparisons are undefined"),
        (
            "ffu",
            "No comparison shows that it can.",
            "2 of 3 comparisons favour frequency, 1 is undecided "
            "and none favours surprisal in context",
        ),
        (
            "ccf",
            "It depends on the comparison.",
            "1 of 3 comparisons favours frequency and 2 favour surprisal in context",
        ),
        (
            "cn",
            "In some comparisons.",
            "1 of 2 comparisons favours surprisal in context and 1 is undefined",
        ),
    ],
)
def test_the_answer_counts_the_rows(verdicts, headline, finding):
    found = answer(rows_of(verdicts))
    assert (found.headline, found.sentence) == (headline, f"For length in characters, {finding}.")


def test_each_outcome_and_predictor_has_its_own_answer():
    rows = [row(), row(0.1, 0.3, outcome="duration"), row(model="dp", predictor="dispersion")]
    assert [own.question for own in findings(rows).answers] == [
        "Can length in characters be predicted better from surprisal in context than from "
        "frequency?",
        "Can duration be predicted better from surprisal in context than from frequency?",
        "Can length in characters be predicted better from dispersion than from frequency?",
    ]


def test_a_shuffled_control_is_never_evidence():
    assert answer([row(), shuffled(0.9)]).sentence.endswith(
        "the only comparison favours frequency over surprisal in context "
        "(shuffled controls are not counted)."
    )
    assert "no evidence" in answer([shuffled(0.9)]).sentence


@pytest.mark.parametrize("better", [UNSEEN, HELD_OUT])
@pytest.mark.parametrize("verdicts", ["cc", "cf", "uu"])
def test_the_first_sentence_says_which_of_two_models_to_believe(better, verdicts):
    found = answer([*rows_of("ff"), *rows_of(verdicts, **better)])
    assert found.headline == answer(rows_of(verdicts)).headline
    believed = f"disagree, and the {better['evidence']} values are the ones to believe"
    assert believed in found.sentence
    assert "‘unsmoothed’, under which both comparisons favour frequency" in found.remarks[0]


def test_models_that_agree_or_are_equally_good():
    assert "disagree" not in answer([*rows_of("ff"), *rows_of("fu", **UNSEEN)]).sentence
    rivals = answer([*rows_of("ff"), *rows_of("cc", model="other")])
    assert "disagree, and there is no reason to prefer one" in rivals.sentence
    assert answer([*rows_of("f", **HELD_OUT), *rows_of("c", **UNSEEN)]).headline == "Yes."


def test_weak_evidence_never_decides():
    weak = rows_of("cc", model="additive", evidence="weak")
    assert answer(weak).headline == "This run cannot tell."
    found = answer([*weak, *rows_of("ff")])
    assert found.headline == "No."
    assert "best to believe the in-sample model ‘unsmoothed’" in found.sentence


def test_a_withdrawn_verdict_says_why():
    noisy = row(verdict="undecided", doubt=TOO_SMALL, **UNSEEN)
    assert answer([row(), noisy]).headline == "The text is too small to tell."
    unstable = row(0.1, 0.3, verdict="undecided", doubt=ONE_FOLD_DECIDES, **UNSEEN)
    assert remarks([unstable]) == (
        "The only comparison counts as undecided, because the sign changes when one fold is left "
        "out."
    )


def test_tops_beyond_the_vocabulary_count_once():
    rows = [row(top=500), row(top=1000, words=812), row(top=2000, words=812)]
    assert "both comparisons" in answer(rows).sentence


def test_it_says_where_support_is_confined_to():
    rows = [*rows_of("fcc", evidence="direct"), *rows_of("fff", model="b", evidence="direct")]
    assert remarks(rows) == (
        "The comparisons favour surprisal in context only with the model ‘unsmoothed’ and only in "
        "samples "
        "of at least 200 words."
    )
    assert remarks(rows_of("cfc", **UNSEEN)) == ""


@pytest.mark.parametrize(("verdicts", "words"), [("fcf", "200"), ("fccf", "200 to 300")])
def test_support_in_the_middle_samples_is_one_range(verdicts, words):
    expected = f"The comparisons favour surprisal in context only in samples of {words} words."
    assert remarks(rows_of(verdicts, evidence="direct")) == expected


def test_a_win_without_a_positive_correlation_is_pointed_out():
    assert "own correlation is not clearly above zero" in remarks([row(-0.4, 0.0)])


@pytest.mark.parametrize(
    ("real", "control", "helps"),
    [(0.16, 0.19, False), (0.16, 0.155, False), (-0.1, -0.3, False), (0.2, 0.18, True)],
)
def test_word_order_is_judged_by_the_interval_of_the_difference(real, control, helps):
    # The two correlations' own intervals, of 0.05 to either side, overlap where order helps.
    gap = real - control
    place = {"corpus": "novels", "outcome": "characters", "size": "full", "words": 1000}
    numbers = {"difference": gap, "low": gap - 0.01, "high": gap + 0.01}
    contrast = Contrast(
        model="unsmoothed",
        control="control",
        rho_real=real,
        rho_shuffled=control,
        **place | numbers,
    )
    text = remarks([row(context=real), shuffled(control)], contrasts=[contrast])
    assert ("Word order helps" in text, "no clear sign" in text) == (helps, not helps)
    assert ("Shuffled text does better" in text) == (control > real + 0.01)
    assert f"{real:.3f} on real text and {control:.3f} on".replace("-", "−") in text


def test_the_example_of_word_order_is_from_the_largest_size_and_says_so():
    rows, contrasts = [], []
    for size, tokens, real in ("half", 500, 0.31), ("full", 1000, 0.32):
        place = {"corpus": "novels", "outcome": "characters", "size": size, "words": 1000}
        numbers = {"rho_real": real, "rho_shuffled": 0.1, "difference": 0.2, "low": 0.1, "high": 1}
        contrasts.append(Contrast(model="unsmoothed", control="control", **place | numbers))
        rows += [row(size=size, tokens=tokens)]
        rows += [row(size=size, tokens=tokens, model="control", evidence="control")]
    expected = "1,000 words at the size ‘full’ the model ‘unsmoothed’ has a correlation of 0.320"
    assert expected in remarks(rows, contrasts=contrasts)


def test_with_two_predictors_each_answer_names_its_own():
    rows = [*rows_of("uu"), *rows_of("uu", model="spread", predictor="dispersion")]
    assert [own.sentence for own in findings(rows).answers] == [
        f"For length in characters and {predictor}, both comparisons are undecided."
        for predictor in ("surprisal in context", "dispersion")
    ]


def test_a_control_without_its_model_says_nothing():
    assert "were not compared" in remarks([row(), shuffled(0.2)])


def test_several_corpora_are_sorted_by_their_results():
    results = {"en": "cc", "de": "ff", "pl": "fu", "uk": "uu"}
    rows = [one for name, own in results.items() for one in rows_of(own, corpus=name, **UNSEEN)]
    found = answer([*rows, *rows_of("ff", corpus="en")])
    assert found.headline == "It depends on the corpus."
    assert found.sentence == (
        "For length in characters, with surprisal in context set against frequency, the lead goes "
        "to surprisal in context in ‘en’; the lead goes to frequency in ‘de’ and ‘pl’; neither "
        "clearly does better in ‘uk’ (the models disagree in ‘en’, and the cross-validated values "
        "are the ones to believe)."
    )


def test_a_caveat_names_its_corpora():
    rows = [row(corpus="text", **UNSEEN), row(corpus="lists", doubt="counts in one fold")]
    assert remarks(rows).endswith(
        "could not be checked by cross-validation. This concerns ‘lists’."
    )


def test_two_corpora_are_told_the_better_first():
    names = {"outcome": "characters", "model": "unsmoothed", "first": "a", "second": "b"}
    numbers = {"first_lead": -0.2, "second_lead": 0.2, "difference": -0.4, "low": -0.5}
    pair = CorpusPair(**names, **numbers, high=-0.35, first_tokens=1000, second_tokens=1050)
    found = findings([row(corpus="a"), row(0.1, 0.3, corpus="b")], pairs=[pair])
    remark = found.answers[0].remarks[-1]
    assert "does better in ‘b’ than in ‘a’ by 0.400 [0.350, 0.500]" in remark
    assert "not for the choice of texts" in remark


def test_a_grid_names_the_choices_that_change_the_verdict():
    models = grid(order=[2, 3], smoothing=["ml", "katz"], weighting=["empirical", "model"])
    letters = {(2, "ml"): "c", (3, "ml"): "u", (2, "katz"): "f", (3, "katz"): "f"}
    rows = [
        row(*NUMBERS[letters[own.ngram.order, own.ngram.smoothing.name]], model=own.name)
        for own in models
    ]
    found = effects(specifications(rows, {own.name: own for own in models}))
    assert [(e.choice, e.sets, e.changed, e.reversed) for e in found] == [
        ("smoothing", 4, 4, 2),
        ("order", 4, 2, 0),
        ("weighting", 4, 0, 0),
    ]
    assert remarks(rows, models).endswith(
        "changes with the smoothing (in all 4 sets) and the order (in 2 of 4 sets). "
        "It never changes with the weighting."
    )


def test_partial_variants_are_a_grid_and_undefined_is_no_change():
    rows = [row(), row(partial="ranks-first"), row(0.1, 0.3, partial="semi-partial")]
    assert remarks(rows).endswith(
        "changes with the partial variant (in the only set) and "
        "the kind of correlation (in 1 of 2 sets)."
    )
    rows[2] = row(context=math.nan, partial="semi-partial")
    assert "partial variant" not in remarks(rows)


@pytest.mark.parametrize(
    "names", [{}, {"baseline": "contextual-diversity", "model": "a-model-with-a-long-name"}]
)
@pytest.mark.parametrize("verdict", "fcu")
def test_the_terminals_table_fits_80_columns(names, verdict):
    widest = {"top": 1_234_567, "coverage": 0.999, "evidence": "control", **names}
    unigram, context = (rho - 0.5 for rho in NUMBERS[verdict])
    rows = [row(unigram, context, partial=partial, **widest) for partial in (None, "ranks-first")]
    console = Console(width=200)
    with console.capture() as shown:
        console.print(findings_summary(findings(rows)))
    (line,) = (line for line in shown.get().splitlines() if "1,234,567" in line)
    assert len(line) <= 80


@pytest.mark.parametrize(
    ("runs", "corpora", "everywhere", "kind", "heading"),
    [
        ("a", "xy", "both corpora", "the corpus", "Corpus"),
        ("ab", "x", "both runs", "the run", "Run"),
        ("abc", "x", "all 3 runs", "the run", "Run"),
        ("ab", "xy", "every corpus of both runs", "the run or the corpus", "Run and corpus"),
    ],
)
def test_compared_runs_are_not_counted_as_corpora(runs, corpora, everywhere, kind, heading):
    first, *others = ({"experiment": run, "corpus": name} for run in runs for name in corpora)
    rest = [one for place in others for one in rows_of("f", **place)]
    alike, unlike = (findings_of_runs(rows_of(verdict, **first) + rest) for verdict in "fc")
    assert alike.answers[0].sentence.endswith(f" in {everywhere}.")
    assert unlike.answers[0].headline == f"It depends on {kind}."
    assert alike.sections[0].tables[0].columns[0][0] == heading


def test_a_question_that_only_some_runs_ask_names_them():
    rows = [row(experiment="a"), row(experiment="b"), row(experiment="c", outcome="duration")]
    assert [own.sentence.split(",")[0] for own in findings_of_runs(rows).answers] == [
        "For length in characters in the runs ‘a’ and ‘b’",
        "For duration in the run ‘c’",
    ]


def test_no_verb_has_to_agree_with_a_label():
    labels = {"predictor": "ratings", "baseline_label": "counts", "outcome": "reading times"}
    rows = [row(-0.3, 0.01, top=100, **labels), row(0.3, 0.1, top=200, **labels)]
    found = answer(rows)
    assert found.question == "Can reading times be predicted better from ratings than from counts?"
    assert "The comparisons favour ratings only in samples of at most 100 words." in found.remarks
    assert "won by ratings, the winner’s own correlation is not" in " ".join(found.remarks)
    across = answer([replace(own, corpus=name) for own, name in zip(rows, "ab", strict=True)])
    assert across.sentence.endswith("goes to ratings in ‘a’; the lead goes to counts in ‘b’.")
