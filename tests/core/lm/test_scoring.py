from math import inf, isnan, log2, nan

import pytest
from numpy.testing import assert_allclose

import ngramlab
from ngramlab import score, score_tokens
from ngramlab.corpus.alignment import passages_of
from ngramlab.corpus.text_rules import TextRules
from ngramlab.lm.scoring import Scorer
from ngramlab.lm.training import Training, train_model
from ngramlab.plugin.ngram_settings import NgramSettings
from support.engines import engine_with, lines_corpus, zipf_documents
from support.exact_smoothing import WORKED, ExactModel
from support.experiments import command
from support.plain_model import END, START, count_ngrams
from support.trained import trained


@pytest.mark.parametrize("task_bytes", [None, 1000])
@pytest.mark.parametrize("order", [1, 4])
def test_tokens_and_totals_are_the_exact_fractions(tmp_path, order, task_bytes):
    documents, text = zipf_documents(100, 20, 12), zipf_documents(12, 30, 20, seed=1)
    oracle = ExactModel(count_ngrams(documents, order), "kneser-ney")
    model = trained(documents, order=order, smoothing="kneser-ney")
    with engine_with(task_bytes) as engine:
        corpus = engine.read(lines_corpus(tmp_path / "c.txt", text))
        scorer = Scorer(model.tree, corpus, engine.runner.budget)
        table, total = scorer.token_rows().read_all(), scorer.total
    rows, bits = [], []
    for number, words in enumerate(text, 1):
        history = (START,) * order
        for position, word in enumerate([*words, END], 1):
            rows.append(
                [number, position, None if word is END else word, word not in oracle.outcomes]
            )
            bits.append(-log2(oracle.probability(word, history[len(history) - order + 1 :])))
            history += (word,)
    shown = table.select(["document", "position", "word", "unknown"]).to_pylist()
    assert [list(row.values()) for row in shown] == rows
    assert_allclose(table["surprisal"], bits, atol=1e-10)
    known = [b for b, row in zip(bits, rows, strict=True) if not row[3]]
    assert (total.documents, total.tokens, total.unknown) == (12, len(bits), len(bits) - len(known))
    assert total.perplexity == pytest.approx(2 ** (sum(bits) / len(bits)))
    assert total.perplexity_without_unknown == pytest.approx(2 ** (sum(known) / len(known)))


def test_the_matched_order_counts_one_start():
    table = score_tokens(trained(WORKED, order=4), documents=["a b a b d"])
    assert table["matched_order"].to_pylist() == [2, 3, 4, 4, 1, 2]


def test_an_unknown_word_is_counted_and_may_be_impossible():
    closed = trained(["a b"], smoothing="witten-bell", order=2, unknown=False)
    with pytest.warns(UserWarning, match="infinite: 1 of the tokens"):
        total = score(closed, documents=["a q"])
    assert (total.unknown, total.perplexity) == (1, inf)
    assert total.perplexity_without_unknown == pytest.approx((2 / 3 * 1 / 3) ** -0.5)


def test_an_unseen_context_leaves_an_unsmoothed_perplexity_undefined():
    with pytest.warns(UserWarning, match="undefined: 2 of the tokens"):
        assert isnan(score(trained(["a b c"], smoothing="ml"), documents=["c b"]).perplexity)


def test_counts_are_not_scored(tmp_path):
    store = ngramlab.count(documents=WORKED, output=tmp_path / "store")
    with pytest.raises(ngramlab.InputError, match="needs text, but the corpus is counts"):
        score(trained(WORKED), store)


@pytest.mark.parametrize("name", ["m.model", "m.arpa"])
def test_the_commands_read_text_as_the_model_did(tmp_path, name):
    model, text = tmp_path / name, tmp_path / "text.txt"
    text.write_text("Rain, rain.")
    flags = ["--language=en", "--order=2", "--smoothing=ppm-a", "--no-unknown"]
    assert command("train", text, "-o", model, *flags).exit_code == 0
    text.write_text("RAIN.")
    # The unigrams are 3/8 for `rain` and 5/24 for each of the others.
    probability = (1 + 3 / 8) / 2 * (1 + 5 / 24) / 3 * (1 + 5 / 24) / 2
    result = command("score", model, text, "-o", tmp_path / "tokens.tsv")
    assert float(result.stdout.split()[-1]) == pytest.approx(probability ** (-1 / 3), abs=1e-5)
    lines = (tmp_path / "tokens.tsv").read_text().splitlines()
    assert [line.split("\t")[2] for line in lines] == ["word", "rain", ".", ""]
    assert command("score", model, text, "-o", "-").stdout.splitlines() == lines
    assert "perplexity is infinite" in command("score", model, text, "--no-lowercase").stderr


def test_the_table_never_replaces_the_model(tmp_path):
    trained(WORKED, model := tmp_path / "m.tsv")
    with pytest.raises(ngramlab.InputError, match="also an input"):
        score(model, documents=["a"], output=model)


@pytest.mark.parametrize("lowercase", [True, False])
def test_passages_are_scored_in_the_models_own_casing(lowercase):
    cased = str.lower if lowercase else str
    documents = [cased(text).split() for text in ("Über Öl , über Wasser", "Öl über Öl")]
    oracle = ExactModel(count_ngrams(documents, 2), "witten-bell")
    model = trained(documents, order=2, smoothing="witten-bell", lowercase=lowercase)
    passages = passages_of(["Über Öl, über", None, "Öl Sand"], TextRules(language="generic"))
    words = list(map(cased, ["Über", "Öl", ",", "über", "Öl", "Sand"]))
    before = [START, *words[:3], START, words[4]]
    expected = [-log2(oracle.probability(w, (h,))) for w, h in zip(words, before, strict=True)]
    assert_allclose(model.score_passages(passages), expected)
    assert_allclose(model.score_passages(passages, score_unknown=False), [*expected[:-1], nan])


def test_a_model_may_be_fitted_to_the_first_folds(tmp_path):
    documents = [[word] for word in "abcdef"]
    spec = NgramSettings(order=2, smoothing="ml")
    with engine_with(None) as engine:
        corpus = engine.read(lines_corpus(tmp_path / "c.txt", documents, folds=3))
        folds = corpus.document_table()["fold"].to_pylist()
        model, _ = train_model(engine, corpus, spec, Training(None, unknown=False), folds=2)
    seen = [word for word, fold in zip("abcdef", folds, strict=True) if fold <= 2]
    assert model.words.to_pylist() == seen
    assert model.probability(seen[0], [ngramlab.START]) == pytest.approx(1 / len(seen))
