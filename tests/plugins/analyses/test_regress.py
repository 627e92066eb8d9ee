"""`regress` on tables, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import ngramlab
from ngramlab.stats.regression import FoldsAndClusters
from support import plain_regression as plain
from support.experiments import command

COLUMNS = {"outcome": "y", "control": ["a", "b"], "predictor": "x"}
ORDERED = {**COLUMNS, "by": "item", "position": "position"}


def made_up(items=14, words=25, seed=0):
    """Columns of very different scales, with uneven noise that the rows of an item share."""
    chance, rows = np.random.default_rng(seed), items * words
    number = np.repeat(np.arange(items), words)
    a, b, x, z, noise = chance.normal(size=(5, rows))
    y = 300 + 20 * a + 5 * b + 8 * x + 4 * z + 10 * noise * (1 + abs(a))
    return pd.DataFrame(
        {
            "item": [f"text{own + 1}" for own in number],
            "position": np.tile(np.arange(1, words + 1), items),
            "y": y + 5 * chance.normal(size=items)[number],
            "a": 2000 + 30 * a,
            "b": b / 100,
            "x": x + a,
            "z": z,
        }
    )


@pytest.mark.parametrize(("items", "lags", "seed"), [(14, 2, 1), (37, 1, 2), (4, 2, 3), (10, 0, 4)])
def test_participants_in_any_order_with_gaps_equal_statsmodels(items, lags, seed):
    words = made_up(items, seed=seed).sample(frac=0.93, random_state=seed).sort_index()
    noise = np.random.default_rng(seed).normal(size=(3, len(words)))
    readers = [words.assign(y=np.where(own > 0.5, np.nan, words.y + own)) for own in noise]
    table = pd.concat(readers).sample(frac=1, random_state=seed).reset_index(drop=True)

    found = ngramlab.regress(table, **ORDERED, lags=lags)

    means = words.assign(y=pd.concat(readers).groupby(level=0).y.mean())
    rows = plain.with_lags(means, ["a", "b", "x"], lags).dropna()
    controls, every = plain.lagged("ab", lags), plain.lagged("abx", lags)
    folds, units = plain.folds_and_units(rows.item)
    counts = found.regressions.select(["rows", "left_out"]).to_pylist()
    assert counts == [{"rows": len(rows), "left_out": len(words) - len(rows)}]
    expected = plain.gain(rows, "y", every, controls, folds, units)
    assert_allclose(plain.gains_in(found.regressions)[0], expected, rtol=1e-7)
    expected = plain.coefficients(rows, "y", every, units)
    assert_allclose(plain.coefficients_in(found.coefficients), expected, rtol=1e-8, atol=1e-12)
    standardized = expected[1:, 0] * rows[every].std() / rows.y.std()
    assert_allclose(found.coefficients["standardized"].to_numpy()[1:], standardized, rtol=1e-8)


def test_dealt_rows_stand_alone_and_predictors_enter_together():
    rows = made_up()
    found = ngramlab.regress(rows, **COLUMNS | {"predictor": ["x", "z"]}, deal=True, log=True)

    rows["y"] = np.log(rows.y)
    folds, units = FoldsAndClusters.at_random(len(rows), seed=1).fold, np.arange(len(rows))
    assert set(np.bincount(folds)) == {35}
    assert found.regressions["model"].to_pylist() == ["x + z", "x", "z"]
    expected = [
        plain.gain(rows, "y", list("abxz"), list(smaller), folds, units)
        for smaller in ("ab", "abz", "abx")
    ]
    assert_allclose(plain.gains_in(found.regressions), expected, rtol=1e-7)
    expected = plain.coefficients(rows, "y", list("abxz"))
    assert_allclose(plain.coefficients_in(found.coefficients), expected, rtol=1e-8, atol=1e-12)


def test_a_table_without_items_is_cut_into_blocks():
    rows = made_up()
    found = ngramlab.regress(rows, **COLUMNS)
    folds, units = plain.cut(len(rows), 10), plain.cut(len(rows), 20)
    expected = plain.gain(rows, "y", list("abx"), list("ab"), folds, units)
    assert_allclose(plain.gains_in(found.regressions)[0], expected, rtol=1e-7)


def test_provo_to_the_last_decimal(shared):
    found = ngramlab.regress(
        shared / "data/reading/provo/times.tsv",
        outcome="time",
        control=["word_len", "freq"],
        predictor="surprisal",
        by="text_id",
        position="word_id",
        lags=2,
    )
    (row,) = found.regressions.to_pylist()
    assert (row["rows"], row["units"], round(row["delta_ll"], 9)) == (2518, 55, 0.039598622)
    assert plain.coefficients_in(found.coefficients)[-3:, :2].round(6).T.tolist() == [
        [3.286410, 1.242793, 0.752579],
        [0.308823, 0.267208, 0.258180],
    ]


def test_collinear_and_constant_controls_are_named_and_change_nothing():
    rows = made_up().eval("twice = 2 * a - 50 * b + 1").assign(flat=0.1)
    found = ngramlab.regress(rows, **ORDERED | {"control": ["a", "flat", "b", "twice"]})
    assert found.findings.warnings == [
        "In the regression, ‘flat’ is constant, and was left out.",
        "In the regression, ‘twice’ is collinear with ‘a’ and ‘b’, and was left out.",
    ]
    expected = plain.gain(rows, "y", list("abx"), list("ab"), *plain.folds_and_units(rows.item))
    assert_allclose(plain.gains_in(found.regressions)[0], expected, rtol=1e-7)
    estimates = found.coefficients.to_pandas().set_index("term").estimate
    assert list(estimates.index[estimates.isna()]) == ["flat", "twice"]


def test_a_rounded_copy_of_a_control_and_a_negative_slope_are_pointed_out():
    rows = made_up().assign(rounded=lambda t: t.a.round(), x=lambda t: -t.x)
    found = ngramlab.regress(rows, **ORDERED | {"control": ["a", "b", "rounded"]}).findings
    assert "‘rounded’ is nearly collinear with ‘a’," in found.warnings[0]
    assert "The slope of ‘x’ is negative" in found.answers[0].sentence


@pytest.mark.filterwarnings("ignore:.*(rank|singular)")
def test_a_column_that_varies_in_one_fold_only_has_no_say_there():
    rows = made_up(items=10)
    rows["b"] = (rows.item == "text1") * 1.0
    folds, units = plain.folds_and_units(rows.item)
    expected = plain.gain(rows, "y", list("abx"), list("ab"), folds, units)
    found = ngramlab.regress(rows, **ORDERED)
    assert_allclose(plain.gains_in(found.regressions)[0], expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda t: t.assign(x=3 * t.a), ORDERED, "‘x’ is collinear with ‘a’"),
        (lambda t: t.assign(y=5.0), ORDERED, "the outcome ‘y’ is constant"),
        (lambda t: t.assign(y=t.x - t.a), ORDERED, "‘y’ is collinear with ‘a’ and ‘x’"),
        (lambda t: t[:15], ORDERED, "needs 21 rows with all their values, but has 15"),
        (lambda t: t.assign(x=np.nan), ORDERED, "0 have ‘x’"),
        (lambda t: t.assign(x=np.inf), ORDERED, "row 1: the column `x` is infinite"),
        (lambda t: t.assign(y=t.z), ORDERED | {"log": True}, "which has no logarithm"),
        (lambda t: t, COLUMNS | {"position": "position"}, "in another row of this item"),
        (lambda t: t, COLUMNS | {"lags": 1}, "lags need the order of the rows"),
        (lambda t: t, COLUMNS | {"predictor": "A"}, "the column `a` is given twice"),
        (lambda t: t.sort_values("a"), COLUMNS, "sorted by `a`"),
        (lambda t: pd.concat([t, t], ignore_index=True), COLUMNS, "several participants"),
    ],
)
def test_what_cannot_be_fitted_is_refused(change, settings, message):
    with pytest.raises(ngramlab.InputError, match=message):
        ngramlab.regress(change(made_up()), **settings)


def test_participants_as_items_are_pointed_out():
    table = pd.concat([made_up().assign(reader=name) for name in "pq"], ignore_index=True)
    found = ngramlab.regress(table, **ORDERED | {"by": ["item", "reader"]})
    assert "include the participant’s" in found.findings.warnings[0]
    assert not ngramlab.regress(table, **ORDERED).findings.warnings


def test_the_command_measures_words_follows_its_advice_and_writes_both_tables(tmp_path):
    rows = made_up().sort_values("a")
    rows["word"] = [f"{'w' * int(own // 40)}{number:03}" for number, own in enumerate(rows.y)]
    rows.to_csv(file := tmp_path / "words.csv", index=False, sep=";", decimal=",")
    flags = ["regress", file, "--outcome", "characters", "--control", "a", "--predictor", "x"]
    assert "give --deal" in command(*flags).stderr

    files = tmp_path / "gains.tsv", tmp_path / "terms.tsv"
    result = command(*flags, "--deal", "-o", files[0], "--coefficients", files[1])

    assert "‘x’ improves the prediction of ‘characters’ beyond ‘a’" in result.stdout
    expected = plain.coefficients(rows.assign(y=rows.word.str.len()), "y", ["a", "x"])
    assert_allclose(pd.read_table(files[1]).estimate, expected[:, 0], rtol=1e-8)
    assert list(pd.read_table(files[0]).rows) == [len(rows)]
    assert command(*flags, "--deal", "-o", file).exit_code == 2
