"""Saved models: other tools' conventions, encodings, damage, memory and replacing."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest

from ngramlab import END, START, InputError, load_model
from ngramlab.lm import model_file, saving
from support.exact_smoothing import WORKED
from support.experiments import command
from support.trained import trained

FILES = Path(__file__).with_name("files") / "models"
#: P(red | START) is 0.7, P(fox | red) 0.65 and P(END | fox) 0.6.
RED_FOX = (FILES / "capital-markers.arpa").read_text().replace("S>", "s>")
PERPLEXITY = (0.7 * 0.65 * 0.6) ** (-1 / 3)
#: P(c | a b) in the worked example, under modified Kneser-Ney.
WORKED_VALUE = 0.367739565


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "text.txt").write_text("red fox\n")
    return path


def perplexity(result):
    assert result.exit_code == 0, result.stderr
    return float(result.stdout.split()[-1])


@pytest.mark.parametrize(
    "saved",
    [bytes, gzip.compress, lambda data: b"\n" + data.replace(b"iARPA", b"qARPA 2 256 256")],
    ids=["iARPA", "gzip", "qARPA"],
)
def test_irstlms_own_formats_are_refused(tmp_path, text, saved):
    (tmp_path / "m.lm").write_bytes(saved((FILES / "tiny.ilm").read_bytes()))
    refused = command("score", tmp_path / "m.lm", text)
    assert (refused.exit_code, "compile-lm" in refused.stderr) == (2, True)


def test_other_markers_are_refused_and_the_advice_works(tmp_path, text):
    refused = command("score", FILES / "capital-markers.arpa", text)
    assert (refused.exit_code, "no `<s>` and no `</s>`" in refused.stderr) == (2, True)
    (tmp_path / "m.arpa").write_text(RED_FOX)
    assert perplexity(command("score", tmp_path / "m.arpa", text)) == pytest.approx(
        PERPLEXITY, 1e-5
    )


@pytest.mark.parametrize("settings", [{}, {"language": "en", "lowercase": True}])
def test_markers_may_be_spelt_as_in_the_file(tmp_path, settings):
    (tmp_path / "m.arpa").write_text(RED_FOX)
    model = load_model(tmp_path / "m.arpa", **settings)
    for context in (["<s>"], "<s>", [START]):
        assert model.probability("red", context) == pytest.approx(0.7, 1e-5)
    assert model.probability("</s>", "fox") == model.probability(END, "fox")
    texts = ["<s> red", "red fox", "<s> red fox </s>"]
    for ngrams in (texts, [text.split() for text in texts]):
        assert model.probabilities(ngrams) == pytest.approx([0.7, 0.65, 0.6], 1e-5)


def test_the_advice_on_an_arpa_files_encoding_works(tmp_path, text):
    (path := tmp_path / "m.arpa").write_text(RED_FOX.replace("fox", "bär"), "latin-1")
    text.write_text("red bär", "utf-8")
    advice = re.search(r"--model-encoding [\w-]+", command("score", path, text).stderr)[0]
    assert perplexity(command("score", path, text, *advice.split())) == pytest.approx(
        PERPLEXITY, 1e-5
    )
    assert "bär" in load_model(path, encoding="latin-1")


def test_an_arpa_vocabulary_beyond_the_budget_is_refused_by_its_header(tmp_path, text):
    (path := tmp_path / "m.arpa").write_text(re.sub(r"ngram 1=\d+", "ngram 1=4000000", RED_FOX))
    refused = command("score", path, text, "--memory", "500MB")
    assert (refused.exit_code, "the budget is 500 MB" in refused.stderr) == (2, True)
    advice = re.search(r"--memory \d+MB", refused.stderr)[0]
    assert "declares 4,000,000" in command("score", path, text, *advice.split()).stderr


def test_damage_to_a_large_model_is_refused(tmp_path):
    tree, path = trained(WORKED).tree, tmp_path / "m.model"
    with model_file.writing(path) as writer:
        writer.add_cells(tree.cells[1:])
        writer.add_cells(np.zeros(17_000_000, np.uint64))  # No node points to these 136 MB.
        writer.finish(tree)
    assert load_model(path).probability("c", "a b") == pytest.approx(WORKED_VALUE)
    with path.open("r+b") as file:
        file.seek(100_000_000)
        file.write(b"\1")
    with pytest.raises(InputError, match="damaged"):
        load_model(path)
    path.unlink()


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
@pytest.mark.parametrize("is_large", [False, True])
def test_no_model_file_is_replaced_while_it_is_mapped(tmp_path, monkeypatch, is_large):
    def replace_as_windows_does(source, target):
        if f"{target}\n" in Path("/proc/self/maps").read_text():
            raise PermissionError(13, "Access is denied")
        source.rename(target)

    monkeypatch.setattr(Path, "replace", replace_as_windows_does)
    if is_large:
        monkeypatch.setattr(model_file, "_LARGEST_COPIED_BYTES", 0, raising=False)
        monkeypatch.setattr(saving, "_MAPPING_LOCKS_FILES", True)
    first = trained(WORKED, path := tmp_path / "m.model")
    (second := load_model(path)).save(path)
    third = load_model(path)
    assert "other" in trained(["other words"], path)
    for model in (first, second, third):
        assert model.probability("c", "a b") == pytest.approx(WORKED_VALUE)


def test_a_model_replaces_only_a_model(tmp_path, text):
    with pytest.raises(InputError, match="not a model"):
        trained(WORKED, text)
    with pytest.raises(InputError, match="not a model"):
        trained(WORKED).save(text)
    assert text.read_text() == "red fox\n"
    for name in ("m.model", "m.arpa.gz"):
        trained(WORKED, tmp_path / name)
        assert "other" in trained(["other words"], tmp_path / name)


def test_scores_replace_only_scores(tmp_path, text):
    trained(["red fox"], model := tmp_path / "m.model")
    (times := tmp_path / "times.csv").write_text("word,rt\nred,300\n")
    assert command("score", model, text, "-o", times).exit_code == 2
    assert times.read_text() == "word,rt\nred,300\n"
    for flags in ([text], [times, "--text=word"], [text]):
        assert command("score", model, *flags, "-o", tmp_path / "scores.csv").exit_code == 0


def test_a_model_in_the_scored_folder_is_not_text(tmp_path, text):
    (path := tmp_path / "model.txt").write_text(RED_FOX)
    assert perplexity(command("score", path, tmp_path)) == pytest.approx(PERPLEXITY, 1e-5)
