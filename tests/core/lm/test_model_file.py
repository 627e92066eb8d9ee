import gzip
import os
from contextlib import suppress
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import ngramlab
from ngramlab import END, START, InputError, load_model
from ngramlab.lm import model_file
from ngramlab.lm.training import Training, train_model
from ngramlab.plugin.ngram_settings import NgramSettings
from support.engines import engine_with, lines_corpus, zipf_documents
from support.exact_smoothing import WORKED, ExactModel, public
from support.plain_model import count_ngrams
from support.trained import trained

#: The worked example under modified Kneser-Ney. It must always open.
FIXTURE = Path(__file__).with_name("format-1.model")


def test_a_file_of_format_1_opens():
    model = load_model(FIXTURE)
    actual = model.probabilities([["q"], [START, "A"], ["a", "b", "c"], [START, "c", END]])
    assert_allclose(actual, [0.123456790, 0.170524691, 0.367739565, 0.379629630], atol=1e-9)
    assert (model.order, model.smoothing) == (3, {"type": "modified-kneser-ney"})


def test_a_later_format_is_refused(monkeypatch):
    monkeypatch.setattr(model_file, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="is in format 1"):
        load_model(FIXTURE)


@pytest.mark.parametrize("name", ["format-1.model", "format-2-compact.model"])
def test_no_damage_goes_unnoticed(tmp_path, name):
    fixture = FIXTURE.with_name(name)
    data, path = fixture.read_bytes(), tmp_path / "damaged"
    grams = [public(gram) for gram in count_ngrams(WORKED, 3)]
    right = load_model(fixture).probabilities(grams).tolist()
    for at in range(0, len(data), len(data) // 300):
        path.write_bytes(data[:at])
        with pytest.raises(InputError):
            load_model(path)
        path.write_bytes(data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :])
        with suppress(InputError):  # Padding between arrays may change freely.
            assert load_model(path).probabilities(grams).tolist() == right


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(FIXTURE.read_bytes()), "packed"),
        (b"mmap lm http://kheafield.com/code format version 5\n\0", "KenLM's binary"),
        (b"some text\n", "neither a model file nor ARPA"),
    ],
    ids=["packed", "KenLM", "text"],
)
def test_other_files_are_named_for_what_they_are(tmp_path, content, cause):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "m")


@pytest.mark.parametrize("name", ["m.model", "m.arpa"])
@pytest.mark.parametrize(("order", "min_count"), [(2, 1), (4, 1), (4, 2)])
def test_a_budget_in_which_all_spills_gives_the_same_model(tmp_path, name, order, min_count):
    documents = zipf_documents(120, 20, 12)
    spec = NgramSettings(order=order, smoothing="witten-bell", min_count=min_count)
    with engine_with(task_bytes=1 << 15, workers=2) as engine:
        corpus = engine.read(lines_corpus(tmp_path / "c.txt", documents, folds=3))
        model, _ = train_model(engine, corpus, spec, Training(tmp_path / name, unknown=True))
    oracle = ExactModel(count_ngrams(documents, order), "witten-bell", min_count)
    grams = list(count_ngrams(documents + zipf_documents(30, 25, 12, seed=1), order))
    expected = [float(oracle.probability(gram[-1], gram[:-1])) for gram in grams]
    assert_allclose(model.probabilities(map(public, grams)), expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["m.model", "m.arpa"])
def test_counts_give_the_model_that_their_text_does(tmp_path, name):
    store = ngramlab.count(documents=WORKED, output=tmp_path / "s", order=4, lowercase=False)
    model = ngramlab.train(store, tmp_path / name)
    assert model.probability("c", "a b") == pytest.approx(0.367739565)
    assert "A" not in model


@pytest.mark.parametrize("name", ["m.model", "m.arpa"])
def test_words_that_truncation_removed_are_not_in_the_file(tmp_path, name):
    trained([*WORKED, ["a", "confidential"]], tmp_path / name, min_count=2)
    assert b"confidential" not in (tmp_path / name).read_bytes()


def test_arpa_is_converted_with_the_rules_that_were_given(tmp_path):
    trained(WORKED, tmp_path / "m.arpa")
    load_model(tmp_path / "m.arpa", lowercase=False).save(tmp_path / "m.model")
    model = load_model(tmp_path / "m.model")
    assert model.probability("c", "a b") == pytest.approx(0.367739565)
    assert "A" not in model


def test_a_trained_model_stays_itself_when_its_file_is_trained_again(tmp_path):
    if os.name == "nt":
        pytest.skip("Windows does not replace a file that is mapped")
    first = trained(WORKED, tmp_path / "m")
    trained(["other words"], tmp_path / "m")
    assert first.probability("c", "a b") == pytest.approx(0.367739565)


@pytest.mark.parametrize(("name", "cause"), [("c.txt", "also an input"), ("m.arpa.xz", "compress")])
def test_an_output_that_cannot_be_is_refused(tmp_path, name, cause):
    (tmp_path / "c.txt").write_text("a b")
    with pytest.raises(InputError, match=cause):
        ngramlab.train(tmp_path / "c.txt", tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a b"]
