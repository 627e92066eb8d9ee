"""`correlate` on a user's own columns: their directions, their groups and their names."""

from pathlib import Path

import pytest

import ngramlab
from support.experiments import command

LENGTH, FREQ, BITS = [2, 3, 4, 5, 6], [900, 80, 70, 6, 5], [2, 1, 3, 5, 4]
TABLE = {"length": LENGTH, "freq": FREQ, "gpt2": BITS, "p": [2.0**-b for b in BITS]}
LINE = "correlate t.csv --baseline freq --predictor gpt2 --replications 0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("word,freq,gpt2\na,90,2\nbb,8,1\nccc,2,5\n")


def correlate(**settings):
    given = {"outcome": "length", "baseline": "freq", "predictor": "gpt2", "replications": 0}
    row = ngramlab.correlate(TABLE, **given | settings).to_pylist()[0]
    return row["rho_unigram"], row["rho_context"]


def test_a_predictor_that_falls_with_rarity_must_be_settled():
    with pytest.raises(ngramlab.InputError, match="`freq` correlates negatively"):
        correlate()
    with pytest.raises(ngramlab.InputError, match="`p` correlates negatively"):
        correlate(predictor="p", negate="freq")
    with pytest.raises(ngramlab.InputError, match="neither the baseline"):
        correlate(negate="p")
    assert correlate(negate="FREQ") == pytest.approx((1, 0.8))
    assert correlate(predictor="p", negate=["freq", "p"]) == pytest.approx((1, 0.8))
    assert correlate(as_is="freq") == pytest.approx((-1, 0.8))


@pytest.mark.parametrize("flag", ["--negate freq", "--as-is freq"])
def test_the_command_names_the_flags_that_settle_it(flag):
    assert flag in command(*LINE.split()).stderr
    assert command(*f"{LINE} {flag}".split()).exit_code == 0


def test_an_outcome_that_needs_a_language_names_the_flag():
    line = f"{LINE} --negate freq --outcome syllables"
    assert "--language" in command(*line.split()).stderr
    assert command(*f"{line} --language de".split()).exit_code == 0


def test_a_users_columns_keep_their_names():
    said = command(*f"{LINE} --negate freq".split()).stdout
    assert "gpt2" in said
    assert "frequency" not in said
    assert "context" not in said


def test_rows_can_be_chosen_by_a_number():
    table = {name: column * 2 for name, column in TABLE.items()} | {"list": [1] * 5 + [2] * 5}
    columns = {"outcome": "length", "baseline": "freq", "predictor": "gpt2", "negate": "freq"}
    found = ngramlab.correlate(table, **columns, where={"list": 2}, replications=0)
    assert found["words"].to_pylist() == [5, 5]


def test_groups_of_rows_are_corpora_and_no_rival_models():
    table = {name: column * 2 for name, column in TABLE.items()}
    table["language"] = ["de"] * 5 + ["en"] * 5
    columns = {"outcome": "length", "baseline": "freq", "predictor": "gpt2", "negate": "freq"}
    found = ngramlab.correlate(table, **columns, by="language", replications=0)
    assert found["corpus"].to_pylist() == found["model"].to_pylist() == ["de", "de", "en", "en"]
