"""The correlation analysis in whole runs: its evidence, its baselines and its checks."""

import json
import math
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import spearmanr

import ngramlab
from ngramlab.plugin.word_values import CrossValidation
from support.experiments import command, made_up_documents

FIRST_RELEASE = Path(__file__).parent / "run-format-1"
TEXT = made_up_documents()
UNSEEN = {"order": 2, "cross_validated": True}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, without_report):
    monkeypatch.chdir(tmp_path)


def run(models, documents=TEXT, corpus=(), analysis=(), **statistics):
    spec = {
        "name": "tiny",
        "corpus": {"tokenizer": "whitespace", **dict(corpus)},
        "models": models,
        "analyses": {"length": {"filters": [], **dict(analysis)}},
        "statistics": {"replications": 200, **statistics},
    }
    return ngramlab.run(spec, documents=documents)


def plain(results):
    return {row["model"]: row for row in results.correlations.to_pylist() if not row["partial"]}


def values(results, model):
    table = results.words(model=model)
    return dict(zip(table["word"].to_pylist(), table["context_bits"].to_pylist(), strict=True))


def rho_with_length(by_word):
    return spearmanr([*map(len, by_word)], np.round([*by_word.values()], 9))[0]


def witten_bell_bits(folds):
    """Cross-validate bigrams with plain dictionaries. A fold is a list of lists of tokens."""
    pairs = [
        Counter(pair for text in fold for pair in zip([0, *text], [*text, 1], strict=True))
        for fold in folds
    ]
    every = sum(pairs, Counter())
    outcomes, bits, counts = len({word for _, word in every}), Counter(), Counter()
    for own in pairs:
        fitted, unigrams, tokens, types = every - own, Counter(), Counter(), Counter()
        for (context, word), count in fitted.items():
            unigrams[word] += count
            tokens[context] += count
            types[context] += 1
        for (context, word), count in own.items():
            p = (unigrams[word] + len(unigrams) / outcomes) / (unigrams.total() + len(unigrams))
            if tokens[context]:
                p = (fitted[context, word] + types[context] * p) / (
                    tokens[context] + types[context]
                )
            bits[word] -= count * math.log2(p)
            counts[word] += count
    return {word: bits[word] / counts[word] for word in counts if word != 1}


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_twin_is_witten_bell_on_8_folds_of_its_own(direction):
    texts = made_up_documents(8)  # A fold each, however they are dealt.
    first = {"order": 2, "direction": direction, "smoothing": "katz", "weighting": "model"}
    models = {"first": first | {"min_count": 2}, "second": {"order": 3}}
    results = run(models, texts)
    step = 1 if direction == "forward" else -1
    expected = witten_bell_bits([[text.split()[::step]] for text in texts])
    assert values(results, "cross-validated") == pytest.approx(expected)
    assert plain(results)["cross-validated"]["rho_context"] == pytest.approx(
        rho_with_length(expected)
    )
    assert "cross-validated comparison" in results.run.answers[0].sentence

    checked = {name: values(results, name) for name in models}
    alone = run(models, texts, cross_check=False)
    assert [*plain(alone)] == [*models]
    assert checked == {name: values(alone, name) for name in models}
    assert "rests on in-sample values" in alone.run.answers[0].remarks[0]


@pytest.mark.parametrize(
    ("model", "evidence"),
    [(UNSEEN, "cross-validated"), ({"smoothing": "witten-bell", "held_out": 1}, "held-out")],
)
def test_a_spec_with_unseen_text_needs_no_twin(model, evidence):
    results = run({"seen": {}, "unseen": model}, corpus={"folds": 4})
    found = {name: row["evidence"] for name, row in plain(results).items()}
    assert found == {"seen": "in-sample", "unseen": evidence}
    assert f"{evidence} comparison" in results.verdict


def test_additive_smoothing_leaves_the_answer_to_the_twin():
    results = run({"crude": UNSEEN | {"smoothing": "additive"}})
    found = {name: row["evidence"] for name, row in plain(results).items()}
    assert found == {"cross-validated": "cross-validated", "crude": "weak"}


@pytest.mark.parametrize("texts", [[" ".join(TEXT)], TEXT[:7], TEXT[:3] * 4])
def test_too_few_different_documents_are_said_to_be_so(texts):
    (answer,) = run({"m": {"order": 2}}, texts).run.answers
    assert answer.headline == "Too few documents to tell."
    assert "at least 8 different documents" in answer.remarks[0]


def test_counts_in_one_fold_keep_their_verdict_with_a_caveat():
    store = ngramlab.count(documents=TEXT, tokenizer="whitespace", output="store")
    (answer,) = run({"m": {}}, None, {"paths": [store]}).run.answers
    assert answer.headline == "No."
    assert answer.sentence.endswith("by in-sample values that could not be checked.")
    assert "The counts come in one fold" in answer.remarks[0]


def test_shuffled_words_get_no_verdict():
    chance = random.Random(1)
    ranks = range(1, 6000)
    words = [f"{rank:x}".ljust(int(rank**0.2 + 6 * chance.random()), "_") for rank in ranks]
    texts = [chance.choices(words, [1 / rank for rank in ranks], k=2500) for _ in range(80)]
    results = run({"m": {"order": 3}}, texts, analysis={"top": [1000, 2000, 5000]})
    twin = [row for row in results.correlations.to_pylist() if row["cross_validated"]]
    assert any(row["high"] < 0 for row in twin)
    assert {row["verdict"] for row in twin} == {"undecided"}
    assert results.run.answers[0].headline == "The text is too small to tell."


def test_real_and_shuffled_text_are_compared_by_a_paired_bootstrap():
    results = run({"real": UNSEEN, "mixed": UNSEEN | {"shuffled": True}}, replications=2000)
    real, mixed = values(results, "real"), values(results, "mixed")
    (found,) = results.tables["controls"].to_pylist()
    assert found["difference"] == pytest.approx(rho_with_length(real) - rho_with_length(mixed))
    columns = np.array([(len(word), real[word], mixed[word]) for word in real])
    draws = np.random.default_rng(1).integers(len(real), size=(500, len(real)))
    rhos = np.array([spearmanr(columns[draw])[0][0] for draw in draws])
    width = 2 * 2.576 * np.std(rhos[:, 1] - rhos[:, 2])
    assert found["high"] - found["low"] == pytest.approx(width, rel=0.2)


def all_text(results):
    findings = results.run.analyses[0].findings
    texts = [findings.methods, repr(findings.answers), repr(findings.summary)]
    for section in findings.sections:
        texts += [section.text, repr(section.tables)]
        for chart in section.charts:
            drawn = chart.draw().findobj(lambda part: hasattr(part, "get_text"))
            texts += [chart.caption, *(part.get_text() for part in drawn)]
    return " ".join(texts)


@pytest.mark.parametrize(
    ("models", "question"),
    [
        (
            {"base": {"type": "contextual-diversity"}, "m": UNSEEN},
            "from surprisal in context than from contextual diversity",
        ),
        (
            {"base": {"order": 2}, "m": {"order": 3}},
            "from the model ‘m’ than from the model ‘base’",
        ),
    ],
)
def test_any_model_can_be_the_baseline(models, question):
    results = run(models, analysis={"baseline": "base"})
    (row,) = plain(results).values()
    assert (row["model"], row["baseline"]) == ("m", "base")
    assert row["rho_unigram"] == pytest.approx(rho_with_length(values(results, "base")))
    assert row["rho_context"] == pytest.approx(rho_with_length(values(results, "m")))
    assert (
        results.run.answers[0].question
        == f"Can length in characters be predicted better {question}?"
    )
    assert "freq" not in all_text(results).lower().replace("most frequent", "")


def test_a_comparison_with_an_in_sample_baseline_is_in_sample():
    results = run({"base": {"order": 2}, "m": UNSEEN}, analysis={"baseline": "base"})
    assert plain(results)["m"]["evidence"] == "in-sample"


def test_ranges_of_years_are_compared_and_drawn_over_time():
    lines = (json.dumps({"text": text, "year": 1840 + n % 40}) for n, text in enumerate(TEXT))
    Path("novels.jsonl").write_text("\n".join(lines))
    corpus = {"paths": ["novels.jsonl"], "group_by": {"field": "year", "step": 20}}
    results = run({"m": UNSEEN}, None, corpus)
    first, second = results.correlations.to_pylist()[::2]
    assert [(row["range_start"], row["range_end"]) for row in (first, second)] == [
        (1840, 1859),
        (1860, 1879),
    ]
    (pair,) = results.tables["corpus-differences"].to_pylist()
    assert pair["difference"] == pytest.approx(first["difference"] - second["difference"])
    charts = ngramlab.compare([results.folder]).findings.sections[0].charts
    assert [chart.name for chart in charts] == ["comparison", "comparison-over-time"]


# The analysis alone, on samples whose checks are made up.

LENGTHS, GOOD, POOR = np.random.default_rng(2).normal(size=(3, 600)) * [[1], [0.5], [3]]
GOOD, POOR = LENGTHS + GOOD + 20, LENGTHS + POOR + 20


def sample(baseline, model, checks=None, corpus="c", rows=slice(None), tokens=10_000):
    return ngramlab.Sample(
        corpus=corpus,
        size="full",
        words=pa.array([f"w{n}" for n in range(600)][rows]),
        counts=np.ones(600, int)[rows],
        tokens=tokens,
        outcomes={"y": LENGTHS[rows]},
        models=("m",),
        values=lambda _: model[rows],
        unigram_bits=lambda _: baseline[rows],
        cross_validation={"m": checks} if checks else {},
    )


def analysed(*samples, replications=200):
    study = ngramlab.Study(
        experiment="e",
        name="a",
        samples=samples,
        models={"m": ngramlab.ModelInfo(name="m", label="surprisal", evidence="cross-validated")},
        outcomes={"y": ngramlab.OutcomeInfo(label="y", description="y")},
        statistics=ngramlab.Statistics(replications=replications),
        seed=1,
        workers=2,
    )
    return ngramlab.Analysis.model_validate({"filters": []}).analyse(study)


def checked(baseline, model, order_1=None, shuffled=None, last_fold=None, **more):
    """Return the plain row's verdict and doubt. By default no check finds anything."""
    counts = np.array([2.0 ** (50 - baseline)] * 3)
    by_fold = np.array([model, model, model if last_fold is None else last_fold])
    checks = CrossValidation(
        lambda rows: (baseline if order_1 is None else order_1)[rows],
        lambda rows: (counts[:, rows], by_fold[:, rows]),
        lambda rows: (baseline if shuffled is None else shuffled)[rows],
    )
    found = analysed(sample(baseline, model, checks, **more)).tables["correlations"]
    return found["verdict"][0].as_py(), found["doubt"][0].as_py()


def test_frequency_must_beat_what_noise_alone_would_give():
    too_small = ("undecided", "the text is too small to tell")
    assert checked(GOOD, POOR) == ("frequency", None)
    assert checked(GOOD, POOR, order_1=POOR) == too_small
    assert checked(GOOD, POOR, shuffled=POOR) == too_small
    assert checked(GOOD, POOR, shuffled=POOR, tokens=10**8) == ("frequency", None)
    assert checked(POOR, GOOD, order_1=GOOD, shuffled=GOOD) == ("context", None)


def test_a_sign_that_depends_on_one_fold_is_undecided():
    unstable = ("undecided", "the sign changes when one fold is left out")
    assert checked(POOR, GOOD, last_fold=POOR[::-1]) == unstable
    assert checked(GOOD, POOR, last_fold=LENGTHS) == unstable


def test_two_corpora_are_resampled_from_the_union_of_their_words():
    other = POOR + np.random.default_rng(3).normal(size=600)
    first, second = slice(0, 560), slice(30, 600)
    found = analysed(
        sample(GOOD, POOR, corpus="a", rows=first),
        sample(GOOD, other, corpus="b", rows=second, tokens=20_000),
        replications=2000,
    )

    def difference(draw):
        leads = []
        for model, rows in ((POOR, first), (other, second)):
            own = draw[(draw >= rows.start) & (draw < rows.stop)]
            rhos = spearmanr(np.c_[LENGTHS, GOOD, model][own])[0][0]
            leads.append(rhos[2] - rhos[1])
        return leads[0] - leads[1]

    (pair,) = found.tables["corpus-differences"].to_pylist()
    assert pair["difference"] == pytest.approx(difference(np.arange(600)))
    spread = np.std([*map(difference, np.random.default_rng(4).integers(600, size=(300, 600)))])
    # Separate draws for the two would give an interval more than twice as wide.
    assert pair["high"] - pair["low"] == pytest.approx(2 * 2.576 * spread, rel=0.15)
    assert (pair["first_tokens"], pair["second_tokens"]) == (10_000, 20_000)


def test_a_run_of_the_first_release_is_compared_with_a_new_one():
    new = run({"unseen": UNSEEN}, corpus={"folds": 4}).folder
    result = command("compare", FIRST_RELEASE, new, "-o", "both")
    assert result.exit_code == 0, result.output
    assert {file.name for file in Path("both").glob("comparison.*")} == {
        f"comparison.{suffix}" for suffix in ("json", "pdf", "png", "svg", "tex", "rtf")
    }
    compared = ngramlab.compare([FIRST_RELEASE, new])
    (answer,) = compared.findings.answers
    assert "In ‘old’, both held-out comparisons favour frequency" in answer.remarks[0]
    old = [row for row in compared.correlations.to_pylist() if row["experiment"] == "old"]
    assert [row["evidence"] for row in old[::2]] == ["in-sample", "control", "held-out"]
    saved = (FIRST_RELEASE / "correlations.tsv").read_text().splitlines()[1:]
    assert [row["rho_context"] for row in old] == [float(line.split("\t")[10]) for line in saved]
    assert len(compared.figure.axes) == 1
