import subprocess
from math import log2

import pytest
from numpy.testing import assert_allclose

import ngramlab
from ngramlab import score, score_tokens
from support.engines import zipf_documents
from support.kenlm import largest_difference, program
from support.trained import trained


@pytest.fixture(scope="module")
def bible(tmp_path_factory):
    """The first chapters of the demo corpus, tokenised, and a last word that occurs once."""
    words = score_tokens(trained(["a"], language="en"), reader="demo")["word"][:40_000]
    text = "".join(f"{word} " if word else "\n" for word in words.to_pylist())
    path = tmp_path_factory.mktemp("bible") / "bible.txt"
    path.write_bytes(f"{text}finis\n".encode())
    return path


@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_modified_kneser_ney_is_lmplzs(bible, tmp_path, order):
    ours, theirs = tmp_path / "ours.arpa", tmp_path / "theirs.arpa"
    files = ["-T", tmp_path, "--text", bible, "--arpa", theirs]
    subprocess.run([program("lmplz"), f"-o{order}", "-S100M", *files], check=True)
    ngramlab.train(bible, ours, reader="lines", tokenizer="whitespace", order=order)
    assert largest_difference(ours, theirs) < 1e-6
    sentence = ["and the lord said unto nobody , go"]
    assert score(theirs, documents=sentence).bits == pytest.approx(
        score(ours, documents=sentence).bits, abs=1e-4
    )


@pytest.mark.parametrize(
    ("smoothing", "order", "min_count", "name"),
    [
        ("modified-kneser-ney", 5, 1, "m.arpa"),
        ("witten-bell", 3, 1, "m.arpa.gz"),
        ("witten-bell", 4, 2, "m.arpa"),
        ("katz", 3, 2, "m.arpa"),
        ("additive", 2, 1, "m.arpa"),
    ],
)
def test_kenlm_reads_our_files_and_gives_our_scores(tmp_path, smoothing, order, min_count, name):
    kenlm = pytest.importorskip("kenlm")
    documents, held_out = zipf_documents(400, 80, 15), zipf_documents(60, 90, 15, seed=1)
    settings = {"smoothing": smoothing, "order": order, "min_count": min_count}
    trained(documents, tmp_path / name, **settings)
    model, peer = trained(documents, **settings), kenlm.Model(str(tmp_path / name))
    logs, orders, unknown = zip(
        *(row for words in held_out for row in peer.full_scores(" ".join(words))), strict=True
    )
    ours = score_tokens(model, documents=held_out)
    assert_allclose(ours["surprisal"].to_numpy() / -log2(10), logs, atol=1e-5)
    perplexity = 10 ** (-sum(logs) / len(logs))
    assert score(model, documents=held_out).perplexity == pytest.approx(perplexity, rel=1e-6)
    if min_count == 1:  # Or ARPA has lines for contexts that were never seen as n-grams.
        assert ours["matched_order"].to_pylist() == list(orders)
        assert ours["unknown"].to_pylist() == list(unknown)
