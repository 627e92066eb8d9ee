"""The analysis `regression` in a spec: on word types, on tables of tokens and on recordings."""

import json
import re
from collections import Counter
from itertools import pairwise, product
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from praatio import textgrid

import ngramlab
from ngramlab.report.surprises import surprise_sections
from ngramlab.spec.loading import load_spec
from ngramlab.stats.regression import FoldsAndClusters
from support import plain_regression as plain
from support.experiments import made_up_documents, offering

DOCUMENTS = [document.split() for document in made_up_documents()]
MODELS = {
    "previous": {"order": 2, "smoothing": "witten-bell"},
    "next": {"order": 2, "smoothing": "witten-bell", "direction": "backward"},
}
TABLE = {"path": "times.tsv", "text": "word", "by": "item", "position": "position", "outcome": "RT"}


def spec(folder, analyses, models=MODELS, **more):
    (folder / "corpus.txt").write_text("\n".join(made_up_documents()), encoding="utf-8")
    corpus = {"paths": ["corpus.txt"], "reader": "lines", "tokenizer": "whitespace", "folds": 4}
    analyses = {name: {"type": "regression", **own} for name, own in analyses.items()}
    whole = {"corpus": corpus, "models": models, "analyses": analyses, **more}
    (folder / "study.yaml").write_text(json.dumps(whole, indent=1), encoding="utf-8")
    return folder / "study.yaml"


def reading_times(folder, readers=3):
    """Twelve texts of 15 of the corpus's words, in random order, with some times missing."""
    chance = np.random.default_rng(1)
    rows = [
        (f"p{reader}", item, position, word, 200 + 20 * len(word) + chance.normal(0, 30))
        for reader in range(readers)
        for item in range(1, 13)
        for position, word in enumerate(DOCUMENTS[item][20:35], 1)
    ]
    table = pd.DataFrame(rows, columns=["subject", "item", "position", "word", "RT"])
    table.loc[chance.random(len(table)) < 0.2, "RT"] = np.nan
    table.sample(frac=1, random_state=1).to_csv(folder / "times.tsv", sep="\t", index=False)
    return table


def test_word_types_equal_statsmodels_and_name_their_contexts(tmp_path):
    models = {name: own | {"cross_validated": True} for name, own in MODELS.items()}
    models["spread"] = {"type": "contextual-diversity"}
    controls = ["frequency", "spread", "bytes"]
    analysis = {"filters": [], "controls": controls, "log": True, "top": [60, 100]}
    results = ngramlab.run(spec(tmp_path, {"length": analysis}, models))

    words = results.samples().to_pandas().rename(columns={"unigram_bits": "frequency"})
    assert list(words.bytes) == [len(word.encode()) for word in words.word]
    words["y"] = np.log(words.word.str.len())
    folds, units = FoldsAndClusters.at_random(100, seed=1).fold, np.arange(100)
    gains, terms = (results.tables[name].to_pandas() for name in ("regressions", "coefficients"))
    assert list(gains.rows) == [60] * 3 + [100] * 3
    for row in gains[gains.top == "100"].itertuples():
        against = controls if row.comparison == "gain" else [*controls, row.against]
        expected = plain.gain(words, "y", [*controls, row.model], against, folds, units)
        assert_allclose([row.delta_ll, row.low, row.high, row.p], expected, rtol=1e-7)
    for model in MODELS:
        found = terms[(terms.top == "100") & (terms.model == model)][["estimate", "std_error"]]
        assert_allclose(found, plain.coefficients(words, "y", [*controls, model])[:, :2], rtol=1e-8)

    listed = results.tables["residuals"].to_pylist()
    columns = [*controls, listed[0]["model"]]
    fitted = plain.design(words, columns) @ plain.coefficients(words, "y", columns)[:, 0]
    assert listed[0]["word"] == words.word[(words.y - fitted).argmax()]
    assert listed[10]["word"] == words.word[(words.y - fitted).argmin()]
    pairs = [pair for document in DOCUMENTS for pair in pairwise(document)]
    for row in listed:
        for side, own in (("before", 1), ("after", 0)):
            counts = Counter(pair[1 - own] for pair in pairs if pair[own] == row["word"])
            top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:3]
            assert row[side] == "  ".join(f"{word} ({count})" for word, count in top)
    assert {"gains-length", "coefficients-length"} <= set(results.figures())


@pytest.mark.usefixtures("without_report")
def test_a_model_that_repeats_a_control_is_named_and_in_sample_values_do_not_decide(tmp_path):
    smoothed = {"smoothing": "witten-bell"}
    models = {"bigram": {"order": 2, **smoothed}, "unigram": {"order": 1, **smoothed}}
    results = ngramlab.run(spec(tmp_path, {"length": {"filters": []}}, models))
    assert "‘unigram’ is collinear with ‘frequency’, and was left out." in results.warnings[-1]
    assert results.verdict.startswith("‘cross-validated’ ")
    assert "bigram" not in results.verdict


def test_tokens_are_scored_averaged_lagged_and_saved(tmp_path):
    table = reading_times(tmp_path)
    results = ngramlab.run(spec(tmp_path, {"reading": {"tokens": TABLE, "lags": 1}}))

    saved = pd.read_parquet(results.folder / "tokens.parquet").astype({"item": int})
    saved = saved.sort_values(["subject", "item", "position"], ignore_index=True)
    assert_allclose(saved.RT, table.RT)
    assert list(saved.length) == list(table.word.str.len())
    for name, step in (("previous", 1), ("next", -1)):
        model = ngramlab.train(
            documents=[d[::step] for d in DOCUMENTS], order=2, smoothing="witten-bell"
        )
        words, bits = (list(saved[saved.item == 5][key][:15])[::step] for key in ("word", name))
        expected = [-np.log2(model.probability(word, [before])) for before, word in pairwise(words)]
        assert_allclose(bits[1:], expected, rtol=1e-5)
    counts = Counter(word for document in DOCUMENTS for word in document)
    common = saved[saved.word.map(counts) > 50]
    assert_allclose(common.frequency, np.log2(counts.total() / common.word.map(counts)), atol=0.1)

    columns = ["length", "frequency", "previous", "next"]
    means = saved.groupby(["item", "position"], as_index=False)[["RT", *columns]].mean()
    rows = plain.with_lags(means, columns, 1).dropna()
    assert len(saved[saved.used].groupby(["item", "position"])) == len(rows)
    controls = plain.lagged(columns[:2], 1)
    for row in results.tables["regressions"].to_pylist():
        rival = [] if row["comparison"] == "gain" else plain.lagged([row["against"]], 1)
        fits = controls + plain.lagged([row["model"]], 1), controls + rival
        expected = plain.gain(rows, "RT", *fits, *plain.folds_and_units(rows.item))
        assert_allclose([row[key] for key in ("delta_ll", "low", "high", "p")], expected, rtol=1e-7)
        if not rival:
            assert row["perplexity"] == pytest.approx(2 ** rows[row["model"]].mean())
    assert not (results.folder / "samples.parquet").exists()
    assert "samples.parquet" not in (results.folder / "report.html").read_text(encoding="utf-8")
    with pytest.raises(ngramlab.InputError, match="analysed no word types"):
        results.samples()
    with pytest.raises(ngramlab.InputError, match="no values for word types"):
        results.words()
    with pytest.raises(ngramlab.InputError, match="no correlations to compare"):
        ngramlab.compare([results.folder])
    drawn = {file.stem for file in results.folder.glob("figures/*.pdf")}
    assert drawn == {f"{kind}-reading" for kind in ("gains", "perplexity", "bins", "coefficients")}


class OnlyTexts(ngramlab.LanguageModel):
    """A model that must not be sent through the corpus."""

    name: ClassVar[str] = "only-texts"

    def values(self, corpus):
        raise AssertionError

    def surprisals(self, passages, corpus):
        return np.array([ord(form[0]) % 7 + 1.0 for form in passages.forms.to_pylist()])


@pytest.mark.usefixtures("without_report")
def test_a_region_a_column_equals_a_region_a_row_beside_word_types(tmp_path):
    table = reading_times(tmp_path)
    wide = table.pivot(index=["subject", "item"], columns="position", values=["word", "RT"])
    wide.columns = [f"{name}{position}" for name, position in wide.columns]
    wide.to_csv(tmp_path / "wide.csv")
    names = {
        key: [f"{column}{n}" for n in range(1, 16)]
        for key, column in (("text", "word"), ("outcome", "RT"))
    }
    analyses = {
        "long": {
            "tokens": TABLE,
            "models": ["own"],
            "controls": ["length", "previous", "position"],
        },
        "wide": {
            "tokens": {"path": "wide.csv", "by": "item", **names},
            "models": ["own"],
            "controls": ["length", "previous", {"column": "region"}],
        },
        "types": {"filters": [], "models": ["next"]},
    }
    with offering(OnlyTexts):
        results = ngramlab.run(spec(tmp_path, analyses, MODELS | {"own": {"type": "only-texts"}}))
    gains = plain.gains_in(results.tables["regressions"])
    assert_allclose(gains[0], gains[1], rtol=1e-9)
    assert len(pd.read_parquet(results.folder / "tokens.parquet")) == 2 * len(table)
    assert results.tables["regressions"]["outcome"].to_pylist()[:2] == ["RT", "RT1 to RT15"]
    assert "The table had 36 rows of 15 regions" in results.run.analyses[1].findings.methods


@pytest.mark.usefixtures("without_report")
@pytest.mark.parametrize(("every", "is_warned"), [(15, False), (3, True)])
def test_words_that_the_corpus_lacks_are_counted(tmp_path, every, is_warned):
    table = reading_times(tmp_path)
    table.loc[table.position % every == 0, "word"] = "zzyzx"
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    results = ngramlab.run(spec(tmp_path, {"reading": {"tokens": TABLE}}))
    assert f"lacked {180 // every} of the 180 tokens" in results.run.analyses[0].findings.methods
    assert any("such as ‘zzyzx’" in warning for warning in results.warnings) == is_warned


@pytest.mark.usefixtures("without_report")
def test_regions_are_called_so_and_their_perplexity_is_per_word(tmp_path):
    table = reading_times(tmp_path)
    table["word"] += f" {DOCUMENTS[0][0]}\N{NO-BREAK SPACE}"
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    results = ngramlab.run(spec(tmp_path, {"reading": {"tokens": TABLE, "models": ["previous"]}}))
    assert "held-out region’s" in results.run.analyses[0].findings.methods
    rows = pd.read_parquet(results.folder / "tokens.parquet").query("used and subject == 'p0'")
    (perplexity,) = results.tables["regressions"]["perplexity"].to_pylist()
    assert perplexity == pytest.approx(2 ** (rows.previous.mean() / 2))


@pytest.mark.parametrize("spread", [2, 4.9, 30, 5000])
def test_no_perplexity_tick_hangs_over_the_edge(spread):
    from ngramlab_plugins.analyses.regression.charts import _perplexity_ticks

    for low in np.geomspace(20, 5000, 50):
        high = low * spread**1.1
        places = np.log(np.array(_perplexity_ticks(low, high, spread)) / low) / np.log(high / low)
        assert len(places) >= 2
        assert 0 <= places.min() < places.max() < 0.95


class Pretrained(OnlyTexts):
    """A model that was fitted elsewhere."""

    name: ClassVar[str] = "pretrained"
    needs_corpus_to_score: ClassVar[bool] = False


def test_a_pretrained_model_needs_no_corpus_and_is_described_by_its_tokens(tmp_path):
    table = reading_times(tmp_path)
    analysis = {"type": "regression", "tokens": TABLE, "controls": ["length"]}
    whole = {"models": {"own": {"type": "pretrained"}}, "analyses": {"reading": analysis}}
    (file := tmp_path / "study.yaml").write_text(json.dumps(whole), encoding="utf-8")
    with offering(Pretrained):
        plan, results = str(ngramlab.check(file)), ngramlab.run(file)
        del analysis["controls"]
        file.write_text(json.dumps(whole), encoding="utf-8")
        with pytest.raises(ngramlab.InputError, match="`frequency` needs a corpus"):
            ngramlab.check(file)

    assert "own: its surprisal under" in plan
    assert "replications" not in plan
    page = (results.folder / "report.html").read_text(encoding="utf-8")
    assert "gave each token its surprisal under" in page
    assert "mean surprisal under" not in page
    rows = table.groupby(["item", "position", "word"], as_index=False).RT.mean().dropna()
    rows["length"], rows["own"] = rows.word.str.len(), [ord(word[0]) % 7 + 1 for word in rows.word]
    folds = plain.folds_and_units(rows.item)
    expected = plain.gain(rows, "RT", ["length", "own"], ["length"], *folds)
    (row,) = results.tables["regressions"].to_pylist()
    assert_allclose([row[key] for key in ("delta_ll", "low", "high", "p")], expected, rtol=1e-7)


@pytest.mark.usefixtures("without_report")
def test_recordings_give_durations_in_context(tmp_path):
    chance, expected = np.random.default_rng(2), []
    (tmp_path / "aligned").mkdir()
    for number in range(12):
        words = [
            *DOCUMENTS[number][:4],
            "",
            *DOCUMENTS[number][4:8],
            "<unk>",
            *DOCUMENTS[number][8:11],
        ]
        edges = np.cumsum([0, *chance.uniform(0.1, 0.5, len(words))]).round(3)
        intervals = [
            (a, b, word) for (a, b), word in zip(pairwise(edges), words, strict=True) if word
        ]
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.IntervalTier("words", intervals, 0, edges[-1]))
        grid.save(str(tmp_path / f"aligned/r{number:02}.TextGrid"), "long_textgrid", True)
        expected += [end - start for start, end, _ in intervals]
    recordings = {"type": "textgrid", "paths": ["aligned"]}
    analysis = {"tokens": recordings, "controls": ["length", "before_pause"], "together": True}
    results = ngramlab.run(spec(tmp_path, {"spoken": analysis}))

    saved = pd.read_parquet(results.folder / "tokens.parquet")
    assert_allclose(saved.duration, expected)
    assert "‘before_pause’ was 1 for a word before a pause" in descriptions(results)[0]
    first = saved[saved.recording == "r00.TextGrid"]
    assert list(first.position[first.before_pause == 1]) == [4, 12]
    assert list(first.position[~first.used]) == [8, 9, 10]
    rows, columns = saved[saved.used], ["length", "before_pause", "previous", "next"]
    expected = plain.coefficients(rows, "duration", columns, pd.factorize(rows.recording)[0])
    assert_allclose(plain.coefficients_in(results.tables["coefficients"]), expected, rtol=1e-8)


@pytest.mark.usefixtures("without_report")
def test_each_corpus_has_its_own_regression(tmp_path):
    reading_times(tmp_path)
    corpora = {"whole": {}, "part": {"max_tokens": 2000}, "other": {}}
    analyses = {"reading": {"tokens": TABLE, "corpora": ["whole", "part"]}}
    both = ngramlab.run(spec(tmp_path, analyses, corpora=corpora))
    alone = ngramlab.run(spec(tmp_path, {"reading": {"tokens": TABLE}}))
    assert both.tables["regressions"]["corpus"].to_pylist() == ["whole"] * 3 + ["part"] * 3
    gains = plain.gains_in(both.tables["regressions"])
    assert_allclose(gains[:3], plain.gains_in(alone.tables["regressions"]))
    assert not np.allclose(gains[:3], gains[3:])
    assert "of 2 corpora" in both.verdict


@pytest.mark.parametrize(
    ("analysis", "models", "message"),
    [
        ({}, {}, "needs `filters`"),
        ({"filters": [], "lags": 1}, {}, "word types have no `lags`"),
        ({"filters": [], "controls": ["length"]}, {}, "both an outcome and a control"),
        ({"filters": [], "controls": ["phonemes"]}, {}, "write {type: phonemes, lexicon"),
        ({"filters": [], "controls": ["nxt"]}, {}, "did you mean `next`"),
        ({"filters": [], "controls": [{"type": "phonemes", "lexicon": "x"}]}, {}, "no lexicon `x`"),
        ({"filters": [], "controls": ["bytes"]}, {"bytes": {}}, "rename the model"),
        ({"tokens": TABLE, "top": [5]}, {}, "are for word types"),
        ({"tokens": TABLE, "controls": ["lenght"]}, {}, "did you mean `length`"),
        ({"tokens": TABLE, "controls": ["RT"]}, {}, "times.tsv:\\d+: `RT` is"),
        ({"tokens": TABLE | {"outcome": "time"}}, {}, "no column `time`"),
        ({"tokens": TABLE | {"position": None}}, {}, "give `position: position`"),
        ({"tokens": TABLE | {"by": [], "position": None}}, {}, "without its context"),
        ({"tokens": TABLE}, {"raw": {"order": 2}}, "`ml` gives no probability"),
        ({"tokens": TABLE}, {"dp": {"type": "dispersion"}}, "cannot score tokens"),
        ({"tokens": {"type": "cmudict", "path": "times.tsv"}}, {}, "order of speaking"),
    ],
)
def test_mistakes_are_found_before_counting(tmp_path, analysis, models, message):
    reading_times(tmp_path)
    with pytest.raises(ngramlab.InputError, match=message):
        ngramlab.check(spec(tmp_path, {"mine": analysis}, MODELS | models))


@pytest.mark.parametrize("name", ["provo", "ljspeech"])
def test_an_example_is_valid_and_says_how_to_get_its_data(tmp_path, name):
    text = (Path(__file__).parents[3] / f"examples/reading/{name}.yaml").read_text(encoding="utf-8")
    for path in re.findall(r"\.\./(data/[^\s,}]+)", text):
        assert re.search(rf"git clone \S+ 1 \S+ {'/'.join(path.split('/')[:2])}\n", text)
        (file := tmp_path / path.replace("*", "a")).parent.mkdir(parents=True)
        file.touch()
    (tmp_path / "reading").mkdir()
    (file := tmp_path / "reading/spec.yaml").write_text(text, encoding="utf-8")
    (analysis,) = load_spec(file)[0].analyses.values()
    assert not analysis.takes_words


@pytest.mark.usefixtures("without_report")
def test_an_analysis_of_a_corpus_covers_its_groups(tmp_path):
    reading_times(tmp_path)
    records = [{"text": text, "genre": "ab"[n % 2]} for n, text in enumerate(made_up_documents())]
    (tmp_path / "texts.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    grouped = {"paths": ["texts.jsonl"], "reader": "jsonl", "group_by": "genre"}
    only = {"corpora": ["genres"], "models": ["next"]}
    analyses = {"types": {"filters": [], **only}, "reading": {"tokens": TABLE, **only}}
    corpora, statistics = {"genres": grouped, "other": {}}, {"cross_check": False}
    results = ngramlab.run(spec(tmp_path, analyses, corpora=corpora, statistics=statistics))
    rows = results.tables["regressions"].to_pandas()
    assert list(rows.analysis) == ["types", "types", "reading", "reading"]
    assert rows.corpus.nunique() == 2
    assert "other" not in set(rows.corpus)
    assert rows.delta_ll.nunique() == 4
    assert [own.corpora for own in results.run.analyses] == [["genres/a", "genres/b"]] * 2
    assert not [*surprise_sections(results.run)]
    of_types = results.run.analyses[0].findings
    assert "The fits used all " in of_types.methods
    assert "left out" not in of_types.sections[0].text


@pytest.mark.usefixtures("without_report")
def test_wrap_up_is_warned_of_until_punctuation_is_a_control(tmp_path):
    table = reading_times(tmp_path)
    table["marked"] = 1.0 * ((table.item + table.position) % 5 == 0)
    table.loc[table.marked == 1, "word"] += ".”"
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)

    def run(*controls):
        tokens = TABLE | {"label": "reading time"}
        analysis = {"tokens": tokens, "controls": ["length", *controls], "lags": 1}
        return ngramlab.run(spec(tmp_path, {"reading": analysis}))

    # An item's first word has no lag, and so is not in the regression.
    analysed = table.query("marked == 1 and position > 1").dropna().groupby(["item", "position"])
    assert any(f"at {analysed.ngroups} of the analysed tokens" in text for text in run().warnings)
    by_hand, built_in = run("marked"), run("punctuation")
    assert built_in.tables["regressions"]["delta_ll"] == by_hand.tables["regressions"]["delta_ll"]
    assert not any("wrap-up" in text for text in built_in.warnings)
    assert "of reading time beyond length and final punctuation" in built_in.verdict


@pytest.mark.usefixtures("without_report")
@pytest.mark.parametrize(
    ("marked", "timed", "terms"),
    [
        ("(item + position) % 5 == 0", "item > 0", ["punctuation", "punctuation_lag1"]),
        ("position == 15", "item > 0", ["punctuation"]),
        ("position == 7", "position != 7", ["punctuation_lag1"]),
        ("position == 15", "position != 15", []),
        ("item < 0", "item > 0", []),
        ("item > 0", "item > 0", []),
    ],
)
def test_punctuation_is_a_default_control_wherever_it_varies(tmp_path, marked, timed, terms):
    table = reading_times(tmp_path)
    table["mark"] = 1.0 * table.eval(marked)
    table.loc[table.mark == 1, "word"] += " ,"
    table["RT"] = (table.RT + 80 * table.mark).where(table.eval(timed))
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    analysis = {"tokens": TABLE, "lags": 1, "models": ["previous"]}
    results = ngramlab.run(spec(tmp_path, {"reading": analysis}))

    saved = pd.read_parquet(results.folder / "tokens.parquet").astype({"item": int})
    saved["punctuation"] = saved["mark"]
    columns = ["length", "frequency", "punctuation", "previous"]
    means = saved.groupby(["item", "position"], as_index=False)[["RT", *columns]].mean()
    rows = plain.with_lags(means, columns, 1).dropna()
    controls = [*plain.lagged(columns[:2], 1), *terms]
    fits = controls + plain.lagged(["previous"], 1), controls
    expected = plain.gain(rows, "RT", *fits, *plain.folds_and_units(rows.item))
    assert_allclose(plain.gains_in(results.tables["regressions"])[0], expected, rtol=1e-7)
    assert results.tables["coefficients"]["term"].to_pylist()[5:-2] == terms
    assert not [text for text in results.warnings if "punctuation" in text.lower()]
    methods = results.run.analyses[0].findings.methods
    assert ("final punctuation" in methods.lower()) == bool(terms)
    assert ("final punctuation" in results.verdict) == bool(terms)
    assert ("except for the constant ‘punctuation_lag1’" in methods) == (terms == ["punctuation"])
    assert ("left out the constant ‘punctuation’" in methods) == (terms == ["punctuation_lag1"])


@pytest.mark.usefixtures("without_report")
def test_a_constant_control_that_was_asked_for_is_warned_of(tmp_path):
    reading_times(tmp_path)
    analysis = {"tokens": TABLE, "controls": ["length", "punctuation"]}
    results = ngramlab.run(spec(tmp_path, {"reading": analysis}))
    assert any("‘punctuation’ is constant, and was left out" in text for text in results.warnings)
    assert all("left out the constant ‘punctuation’." in text for text in descriptions(results))


def descriptions(results):
    """The methods, and the caption and the note of the gains."""
    findings = results.run.analyses[0].findings
    gains = findings.sections[0]
    return findings.methods, gains.charts[0].caption, gains.tables[0].note


@pytest.mark.usefixtures("without_report")
def test_lags_that_were_left_out_are_not_said_to_enter(tmp_path):
    reading_times(tmp_path)  # A position's lags are itself, less 1 and less 2.
    analysis = {"tokens": TABLE, "controls": ["length", "position"], "lags": 2}
    for text in descriptions(ngramlab.run(spec(tmp_path, {"reading": analysis}))):
        assert "before (except for the collinear ‘position_lag1’ and ‘position_lag2’)" in text


@pytest.mark.usefixtures("without_report")
def test_a_term_that_only_one_corpus_leaves_out_is_said_to_be_so(tmp_path):
    table = reading_times(tmp_path)
    table.loc[table.position % 4 == 0, "word"] = "Mr."
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    analysis = {"tokens": TABLE, "controls": ["length", "punctuation"]}
    corpora = {"english": {"language": "en"}, "french": {"language": "fr"}}
    for text in descriptions(ngramlab.run(spec(tmp_path, {"reading": analysis}, corpora=corpora))):
        assert "left out the constant ‘punctuation’ in some regressions." in text


@pytest.mark.usefixtures("without_report")
@pytest.mark.parametrize("together", [False, True])
def test_the_methods_name_every_variable_and_every_test(tmp_path, together):
    table = reading_times(tmp_path)
    table["cloze"], table["lstm"] = np.sin(table.item * table.position), np.cos(table.position)
    table.to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    analysis = {
        "tokens": TABLE | {"surprisals": ["lstm"]},
        "controls": [{"type": "syllables"}, "cloze", "next"],
        "together": together,
    }
    corpora = {"english": {"language": "en"}}
    methods, *_ = descriptions(ngramlab.run(spec(tmp_path, {"reading": analysis}, corpora=corpora)))
    assert f"with ‘previous’ and ‘lstm’ added {'together' if together else 'in turn'}." in methods
    assert "‘cloze’ and ‘lstm’ were taken from the table" in methods
    assert "syllables were counted from the spelling" in methods
    assert ("gain beyond the others was tested" in methods) == together
    assert ("difference between two predictors’ gains" in methods) != together


@pytest.mark.usefixtures("without_report")
def test_the_methods_say_how_the_controls_of_word_types_were_measured(tmp_path):
    analysis = {"filters": [], "controls": ["frequency", "syllables"], "models": ["next"]}
    more = {"corpora": {"english": {"language": "en"}}, "statistics": {"cross_check": False}}
    methods, *_ = descriptions(ngramlab.run(spec(tmp_path, {"length": analysis}, **more)))
    assert "Frequency was the word’s surprisal without context" in methods
    assert "syllables were counted from the spelling" in methods
    assert "with ‘next’ added." in methods


@pytest.mark.parametrize(
    ("is_control", "listed", "has_language_model"),
    [*product([False, True], [None, ["dp"]], [False, True]), (True, ["next"], True)],
)
def test_the_advice_on_a_predictor_of_word_types_works(
    tmp_path, is_control, listed, has_language_model
):
    table = reading_times(tmp_path)
    models = {"dp": {"type": "dispersion"}} | (MODELS if has_language_model else {})
    analysis = {"tokens": TABLE, "controls": ["length", *["dp"] * is_control], "models": listed}
    with pytest.raises(ngramlab.InputError, match="cannot score tokens") as refusal:
        ngramlab.check(spec(tmp_path, {"reading": analysis}, models))

    fix = refusal.value.fix
    if "take `dp` out of `controls`" in fix:
        analysis["controls"].remove("dp")
    if "add a language model" in fix:
        models["next"] = {"order": 2, "smoothing": "kneser-ney"}
    if "list only language models" in fix:
        analysis["models"] = ["next"]
    assert "{column: NAME}" in fix
    table.assign(dp=table.position**0.5).to_csv(tmp_path / "times.tsv", sep="\t", index=False)
    analysis["controls"].append({"column": "dp"})
    ngramlab.check(spec(tmp_path, {"reading": analysis}, models))


def test_the_advice_on_a_gap_works_in_a_study(tmp_path):
    table = reading_times(tmp_path)
    is_outlier, file = table.eval("item == 3 and position == 7"), tmp_path / "times.tsv"
    table[~is_outlier].to_csv(file, sep="\t", index=False)
    study = spec(tmp_path, {"reading": {"tokens": TABLE}})
    with pytest.raises(ngramlab.InputError, match=r"put the missing row back.* empty its cell"):
        ngramlab.check(study)
    table.assign(RT=table.RT.mask(is_outlier)).to_csv(file, sep="\t", index=False)
    ngramlab.check(study)


@pytest.mark.parametrize(
    "points",
    [
        [(2150, 0.0027, -0.0024, 0.0078), (2240, 0.0037, -0.002, 0.0095)],
        [(2150, 0.003, -0.002, 0.008), (2240, 0.004, -0.002, 0.009), (1100, 0.045, 0.02, 0.07)],
        [(2150, 0.003, -0.002, 0.008), (2175, 0.004, -0.002, 0.009)],
        [(2000 + 40 * n, 0.003, -0.002, 0.008) for n in range(4)],
    ],
)
def test_no_name_covers_an_interval_or_another_name(points):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

    from ngramlab_plugins.analyses.regression.point_names import name_points

    figure = FigureCanvasAgg(Figure(figsize=(3.5, 2.4), dpi=300)).figure
    axes = figure.add_subplot(xscale="log", xlim=(900, 3000), ylim=(-0.01, 0.08))
    name_points(axes, [f"model {n}" for n in range(len(points))], points)
    names = [text.get_window_extent() for text in axes.texts]  # As matplotlib draws them.
    intervals = [Bbox(axes.transData.transform([(x, a), (x, b)])) for x, _, a, b in points]
    centres = axes.transData.transform([point[:2] for point in points])
    for name, (x, y, *_) in zip(names, points, strict=True):
        assert name.count_overlaps([box.padded(1) for box in intervals] + names) == 1
        assert axes.bbox.count_contains(name.corners()) == 4
        gaps = np.hypot(*(centres.clip(name.min, name.max) - centres).T) / figure.dpi
        is_beside = gaps.min() < 0.1 and points[gaps.argmin()][:2] == (x, y)
        assert is_beside or any(np.allclose(line.get_xydata()[0], (x, y)) for line in axes.lines)
