"""The neural model against published values and a plain implementation, and what it refuses."""

import csv
import json
import re
from collections import defaultdict
from math import isnan, log
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose

import ngramlab
from ngramlab import InputError, testing
from ngramlab_plugins.predictors.transformer import Transformer
from support.experiments import command

WHY = 'the neural model\'s tests need `pip install ".[transformer]"`'
torch = pytest.importorskip("torch", reason=WHY)
transformers = pytest.importorskip("transformers", reason=WHY)

from ngramlab_plugins.predictors.transformer import scorer, speedups  # noqa: E402
from support.tiny_transformers import FAMILIES, TEXT, PlainModel, save_model  # noqa: E402

SENTENCES = [
    "The old man the boats.",
    "The old dog sat on the road, and left!",
    "The old man",
    "The old man the boats.",
    "She said: zebra",
    "A",
    " ".join(TEXT.split()),
]
TOKEN = r"\w+|[^\w\s]"


class Splitting(ngramlab.Tokenizer):
    """Cuts at every sign, so that some tokens begin or end within a subword."""

    name: ClassVar[str] = "splitting"

    def tokenize(self, chunks):
        return [re.findall(TOKEN, chunk) for chunk in chunks.to_pylist()]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """Threads only get in each other's way on models this small, and beside other tests."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("tiny"), "gpt2")


def from_the_hub(name):
    model = Transformer(model=name)
    try:
        model.fingerprint()
    except InputError as error:
        pytest.skip(error.cause)
    return model


def by_word(model, texts):
    rows = [{"item": i, "word": word} for i, text in enumerate(texts) for word in text.split()]
    table = pa.Table.from_pylist(rows)
    scored = ngramlab.score_stimuli(model, table, text="word", by="item", file_order=True)
    return np.asarray(scored["surprisal"])


def plainly(name, texts, **windows):
    plain = PlainModel(name)
    return [bits for text in texts for bits in plain.between_spaces(text, **windows)]


@pytest.mark.parametrize(("corpus", "chosen"), [("provo", range(8)), ("natural-stories", [1])])
def test_gpt2_meets_the_published_surprisals(shared, corpus, chosen):
    """tests/benchmarks/neural.py compares all 13,001. The story takes two windows."""
    folder = shared / "data/reading" / corpus
    texts = (folder / "texts.txt").read_text("utf-8").splitlines()
    with (folder / "gpt2-surprisal.tsv").open(encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file, delimiter="\t") if int(r["text_id"]) in chosen]
    nats = by_word(from_the_hub("openai-community/gpt2"), [texts[i] for i in chosen]) * log(2)
    tolerance = [0.003 if row["word_id"] == "0" else 0.001 for row in rows]
    assert (abs(nats - [float(row["surprisal"]) for row in rows]) <= tolerance).all()


def test_a_model_from_the_hub_is_scored_and_named_with_its_revision():
    model = from_the_hub("distilbert/distilgpt2")
    texts = ["The naïve café 🙂 “closed” early.", "The naïve dog"]
    assert_allclose(by_word(model, texts), plainly(model.model, texts), atol=1e-3)
    assert re.search(r"distilbert/distilgpt2 \(revision [0-9a-f]{40}\)", model.describe())
    pinned = Transformer.from_name(f"{model.model}@{model.fingerprint()}")
    assert (pinned.model, pinned.fingerprint()) == (model.model, model.fingerprint())


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_agrees_with_the_plain_implementation(tmp_path, family):
    folder = save_model(tmp_path, family)
    model = Transformer(model=str(folder), window=62)
    assert_allclose(by_word(model, SENTENCES), plainly(folder, SENTENCES), atol=1e-3)
    [(network, _)] = scorer._loaded.values()
    assert network.has_plain_head == (family != "gemma2")
    assert network.pack_nodes == {"bloom": 0, "mistral": 16}.get(family, 64)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch has no oneDNN")
@pytest.mark.parametrize("family", ["gpt2", "llama"])
@pytest.mark.parametrize("onednn", [False, True])
def test_both_matrix_products_give_the_values_in_any_blocks(tmp_path, monkeypatch, family, onednn):
    monkeypatch.setattr(speedups, "_PREFERS_ONEDNN", onednn)
    monkeypatch.setattr("ngramlab_plugins.predictors.transformer.network._BLOCK", 50)
    folder = save_model(tmp_path, family)
    assert_allclose(by_word(f"hf:{folder}", SENTENCES), plainly(folder, SENTENCES), atol=1e-3)


def test_values_do_not_depend_on_the_other_texts(tiny):
    alone = np.concatenate([by_word(f"hf:{tiny}", [text]) for text in SENTENCES])
    assert_allclose(by_word(f"hf:{tiny}", SENTENCES), alone, atol=1e-4)


@pytest.mark.parametrize("special", [("bos", "eos"), ("eos",), ()])
@pytest.mark.parametrize(("window", "overlap"), [(2, 1), (7, 3), (20, 19)])
def test_windows_with_and_without_a_start_of_text(tmp_path, special, window, overlap):
    folder = save_model(tmp_path, "gpt2", special=special)
    model = Transformer(model=str(folder), window=window, overlap=overlap)
    expected = plainly(folder, SENTENCES[:6], window=window, overlap=overlap)
    if special:
        found = by_word(model, SENTENCES[:6])
    else:
        with pytest.warns(UserWarning, match="no surprisal for 6 of 26 regions"):
            found = by_word(model, SENTENCES[:6])
    assert_allclose(found, expected, atol=1e-3)


def test_a_half_precision_checkpoint_is_computed_in_float32(tmp_path):
    folder = save_model(tmp_path, "gpt_neox", dtype=torch.bfloat16)
    assert_allclose(by_word(f"hf:{folder}", SENTENCES), plainly(folder, SENTENCES), atol=1e-3)


@pytest.mark.filterwarnings("ignore:There is no surprisal")
@pytest.mark.parametrize("family", ["gpt2", "llama"])
def test_a_corpus_is_read_as_written_and_scored_by_its_own_tokens(tmp_path, family):
    folder, tokens = save_model(tmp_path / "model", family), re.findall(TOKEN, TEXT)
    expected = PlainModel(folder).in_corpus(TEXT, tokens)
    assert 0 < sum(map(isnan, expected)) < 20  # Some tokens share a subword.
    (tmp_path / "a.txt").write_bytes(TEXT.replace("\n", "\r\n").encode())
    cutting = {"tokenizer": Splitting()}
    for given in ({"paths": tmp_path / "a.txt"}, {"documents": [TEXT]}):
        table = ngramlab.score_tokens(f"hf:{folder}", **given, **cutting)
        assert table["word"].to_pylist() == tokens
        assert_allclose(np.asarray(table["surprisal"]), expected, atol=1e-3)


@pytest.mark.parametrize("settings", [{}, {"language": "de"}])
def test_a_file_gives_the_same_values_however_it_was_saved(tiny, tmp_path, settings):
    def scored(text, encoding="utf-8"):
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        return ngramlab.score_tokens(f"hf:{tiny}", tmp_path / "a.txt", **settings)["surprisal"]

    text = "Der Gärtner sah\nden Garten nicht\n"
    saved = [text.replace("\n", "\r"), text.replace("ä", "a\u0308"), text.replace("rt", "r\u00adt")]
    for found in [*map(scored, saved), scored(text.replace("\n", "\r\n"), "utf-16")]:
        assert_allclose(found, scored(text), atol=1e-4)


def test_a_word_that_the_tokeniser_cannot_spell_has_no_surprisal(tmp_path):
    with pytest.warns(UserWarning, match="no surprisal for 1 of 3 regions"):
        found = by_word(f"hf:{save_model(tmp_path, 'llama')}", ["The 猫 sat"])
    assert np.isnan(found).tolist() == [False, True, False]


def test_a_special_token_in_a_text_is_only_its_characters(tiny):
    plain = PlainModel(tiny)
    plain.tokenizer.split_special_tokens = True
    text = "The <eos> sat"
    assert_allclose(by_word(f"hf:{tiny}", [text]), plain.between_spaces(text), atol=1e-3)


def test_regions_are_sums_whatever_their_spaces(tiny):
    regions = ["\ufeffThe  old ", None, "ma\u00adn\u00a0the", " ", "boats."]
    table = pa.table({"item": [1] * 5, "text": regions})
    scored = ngramlab.score_stimuli(f"hf:{tiny}", table, text="text", by="item")
    a, b, c, d, e = plainly(tiny, SENTENCES[:1])
    assert_allclose(np.asarray(scored["surprisal"]), [a + b, np.nan, c + d, np.nan, e], atol=1e-3)
    assert scored["tokens"].to_pylist() == [2, 0, 2, 0, 1]


def test_the_command_gives_a_perplexity_and_may_replace_its_table(tiny, tmp_path):
    (text := tmp_path / "a.txt").write_text(f"{SENTENCES[0]}\n\n{SENTENCES[2]}\n")
    bits = plainly(tiny, [SENTENCES[0], SENTENCES[2]])
    for _ in range(2):
        done = command("score", f"hf:{tiny}", text, "--reader", "lines", "-o", tmp_path / "t.csv")
        assert done.exit_code == 0, done.output
    perplexity = float(re.search(r"perplexity +(\S+)", done.output)[1])
    assert perplexity == pytest.approx(2 ** np.mean(bits), rel=1e-4)
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    places = [(int(row["document"]), int(row["position"])) for row in rows]
    assert places == [(1, i) for i in range(1, 6)] + [(3, i) for i in range(1, 4)]
    assert_allclose([float(row["surprisal"]) for row in rows], bits, atol=1e-3)


def test_words_get_their_means_if_they_have_enough_tokens(tiny):
    texts, plain, bits = SENTENCES[:5], PlainModel(tiny), defaultdict(list)
    for text in texts:
        tokens = re.findall(TOKEN, text)
        for token, value in zip(tokens, plain.in_corpus(text, tokens), strict=True):
            bits[token.lower()].append(value)
    expected = {word: np.mean(own) if len(own) >= 3 else np.nan for word, own in bits.items()}
    found = testing.predict(Transformer(model=str(tiny), min_tokens=3), texts)
    assert found == pytest.approx(expected, abs=1e-3, nan_ok=True)


@pytest.mark.usefixtures("without_report")
def test_a_study_follows_its_models_files_and_states_its_time(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (spec := tmp_path / "a.yaml").write_text(
        "name: a\ncorpus: {paths: [a.txt], reader: lines}\nanalyses: {length: {filters: []}}\n"
        "models: {tiny: {type: transformer, model: ./tiny, min_tokens: 1}}\n"
        "statistics: {replications: 0}\n"
    )

    def values(seed):
        save_model(tmp_path / "tiny", "gpt2", seed=seed)
        done = command("run", spec, "-o", tmp_path / f"out{seed}")
        assert done.exit_code == 0, done.output
        table = pq.read_table(tmp_path / f"out{seed}/samples.parquet")
        return dict(zip(table["word"].to_pylist(), table["tiny"].to_pylist(), strict=True))

    for seed in (1, 2):
        found = values(seed)["old"]
        line = TEXT.splitlines()[0]
        tokens = re.findall(TOKEN, line)
        bits = PlainModel(tmp_path / "tiny").in_corpus(line, tokens)
        assert found == pytest.approx((bits[1] + bits[7]) / 2, abs=1e-3)
    assert re.search(
        r"Estimate: .*tiny.* (second|minute)", command("check", spec, "--estimate").output
    )


def test_it_passes_the_checks_of_a_plugin(tiny):
    testing.check(Transformer(model=str(tiny), min_tokens=1))


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: edit_config(f, architectures=["BertForMaskedLM"]), "is a masked model"),
        (lambda f: edit_config(f, is_encoder_decoder=True), "encoder-decoder"),
        (lambda f: edit_config(f, quantization_config={"bits": 4}), "quantised"),
        (lambda f: edit_config(f, n_embd=2**17), r"needs about 1,6\d\d\.\d GB of memory"),
        (lambda f: edit_config(f, tie_word_embeddings=False), "lacks weights"),
        (lambda f: edit_config(f, model_type="vit"), "predicts no next word"),
        (lambda f: (f / "config.json").write_text("{"), "no model's configuration"),
        (lambda f: (f / "config.json").unlink(), "no folder with a model's config.json"),
        (lambda f: (f / "model.safetensors").write_bytes(b"cut"), "could not be loaded"),
        (lambda f: [file.unlink() for file in f.glob("tokenizer*")], "tokeniser"),
    ],
)
def test_an_unfit_model_is_refused(tmp_path, spoil, message):
    spoil(save_model(tmp_path, "gpt2"))
    with pytest.raises(InputError, match=message):
        by_word(f"hf:{tmp_path}", SENTENCES)


def test_a_model_that_looks_ahead_is_refused_whatever_it_calls_itself(tmp_path):
    save_model(tmp_path, "gpt2")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=400, intermediate_size=16, **sizes)
    transformers.BertForPreTraining(config).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="is a masked model"):
        by_word(f"hf:{tmp_path}", SENTENCES)


def test_a_models_own_code_is_never_run(tmp_path):
    folder = save_model(tmp_path / "model", "gpt2")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    edit_config(folder, model_type="own", auto_map={"AutoConfig": "own.Config"})
    with pytest.raises(InputError, match="never runs"):
        by_word(f"hf:{folder}", SENTENCES)
    assert not (tmp_path / "ran").exists()


def test_a_failed_download_is_explained(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="nobody/nothing could not be downloaded"):
        by_word("hf:nobody/nothing", SENTENCES)


@pytest.mark.parametrize("settings", [{"window": 64}, {"window": 9, "overlap": 9}])
def test_impossible_windows_are_refused(tiny, settings):
    with pytest.raises(InputError, match="lower it"):
        by_word(Transformer(model=str(tiny), **settings), SENTENCES)
