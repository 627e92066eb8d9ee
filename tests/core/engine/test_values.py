"""Per-word values against the worked examples and a plain implementation."""

from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ngramlab import InputError
from ngramlab.corpus.folds import assign_folds
from ngramlab.engine import counting
from ngramlab.estimation import levels
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.spec.corpus import CorpusSpec
from support.engines import assert_same_values, engine_with, lines_corpus, measured, zipf_documents
from support.plain_model import END, PlainModel, count_ngrams

EXAMPLE = ["a b a b c", "a b c a b a d", "c a b c", "c"]
# count; ML unigram, trigram; Witten-Bell unigram, then trigram: model, normalized, empirical
WORKED = {
    1: {
        "a": (6, 1.807354922, 1.204803115, 1.893084796, 1.099210575, 1.259355664, 1.270346681),
        "b": (5, 2.070389328, 0.200000000, 2.115477217, 0.265196446, 0.311630383, 0.280609768),
        "c": (5, 2.070389328, 0.842179356, 2.115477217, 0.790783540, 0.939301243, 0.922396297),
        "d": (1, 4.392317423, 1.000000000, 3.700439718, 0.572730719, 1.634350528, 1.634350528),
    },
    2: {
        "a": (4, 1.906890596, 1.160964047, 1.925999419, 1.082195735, 1.209954755, 1.220396991),
        "b": (4, 1.906890596, 0.000000000, 1.925999419, 0.062650086, 0.072669068, 0.072669068),
        "c": (5, 1.584962501, 0.842179356, 1.662965013, 0.836041300, 0.911487905, 0.900435652),
    },
}
WEIGHTINGS = ["model", "normalized", "empirical"]
corpora = st.lists(st.lists(st.sampled_from("abcd"), max_size=14), min_size=1, max_size=8)


@pytest.mark.parametrize("min_count", [1, 2])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_worked_examples(min_count, weighting):
    with engine_with() as engine:
        corpus = engine.read(CorpusSpec(), documents=EXAMPLE)
        settings = {"min_count": min_count, "weighting": weighting}
        unsmoothed = measured(engine, corpus, smoothing="ml", **settings)
        smoothed = measured(engine, corpus, smoothing="witten-bell", **settings)
    assert unsmoothed.keys() == smoothed.keys() == WORKED[min_count].keys()
    for word, row in WORKED[min_count].items():
        assert unsmoothed[word] == pytest.approx(row[:3], abs=5e-10)
        expected = row[0], row[3], row[4 + WEIGHTINGS.index(weighting)]
        assert smoothed[word] == pytest.approx(expected, abs=5e-10)


@pytest.mark.parametrize("order", range(1, 7))
@given(
    documents=corpora,
    smoothing=st.sampled_from(["ml", "witten-bell", "kneser-ney"]),
    weighting=st.sampled_from(WEIGHTINGS),
    measure=st.sampled_from(["surprisal", "cch"]),
    direction=st.sampled_from(["forward", "backward"]),
    min_count=st.sampled_from([1, 1, 2]),
    task_bytes=st.sampled_from([None, 2000]),
)
def test_values_equal_the_plain_implementation(
    order, documents, smoothing, weighting, measure, direction, min_count, task_bytes
):
    documents = documents + documents[::2]
    table = count_ngrams([d[::-1] if direction == "backward" else d for d in documents], order)
    assume(any(count >= min_count and gram[-1] is not END for gram, count in table.items()))
    model = {"order": order, "smoothing": smoothing, "weighting": weighting, "measure": measure}
    with engine_with(task_bytes) as engine:
        corpus = engine.read(CorpusSpec(), documents=documents)
        actual = measured(engine, corpus, direction=direction, min_count=min_count, **model)
    assert_same_values(actual, PlainModel(table, smoothing, min_count).values(weighting, measure))


@pytest.mark.parametrize(("task_bytes", "workers"), [(None, 1), (None, 3), (30_000, 2), (9_000, 1)])
@pytest.mark.parametrize(("order", "words"), [(3, 300), (6, 3000)])
def test_folds_and_values_depend_on_neither_pieces_nor_workers(
    tmp_path, task_bytes, workers, order, words
):
    documents = zipf_documents(60, words, 200)
    fold = assign_folds(len(documents), 4, seed=7)
    half = count_ngrams([d for d, f in zip(documents, fold, strict=True) if f < 2], order)
    spec = lines_corpus(tmp_path / "a.txt", [d for one in documents for d in (one, [])], folds=4)
    with engine_with(task_bytes, workers=workers) as engine:
        corpus = engine.read(spec, seed=7)
        actual = measured(engine, corpus, 2, order=order, smoothing="ppm-c", weighting="model")
    assert (corpus.documents, corpus.empty_documents) == (60, 60)
    assert_same_values(actual, PlainModel(half, "witten-bell").values("model"))
    assert list(actual) == sorted(actual, key=lambda word: (-actual[word][0], word))


@pytest.mark.parametrize("task_bytes", [None, 30_000])
def test_each_size_of_a_large_corpus_is_summed_from_the_one_before(monkeypatch, task_bytes):
    monkeypatch.setattr(levels, "STORED_TOP_BLOCKS", 0)
    merged, merge = [], counting.merged_in_parts

    def recording_merge(job, name, paths, layout):
        merged.append({path.parent.name.split("-")[0] for path in paths})
        return merge(job, name, paths, layout)

    monkeypatch.setattr(counting, "merged_in_parts", recording_merge)
    documents = zipf_documents(60, 300, 100)
    fold = assign_folds(len(documents), 12, seed=1)

    def counts_in(folds):
        return count_ngrams([d for d, f in zip(documents, fold, strict=True) if f in folds], 3)

    with engine_with(task_bytes) as engine:
        corpus = engine.read(CorpusSpec(folds=12), documents=documents)
        for size in (6, 12):
            actual = measured(engine, corpus, size, smoothing="witten-bell", weighting="model")
            plain = PlainModel(counts_in(range(size)), "witten-bell")
            assert_same_values(actual, plain.values("model"))
        actual = measured(engine, corpus, 8, smoothing="witten-bell", held_out=2)
    plain = PlainModel(counts_in(range(6)), "witten-bell")
    assert_same_values(actual, plain.values(held_out=counts_in([6, 7])))
    assert merged == [{"counts"}, {"summed", "counts"}]


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("task_bytes", [None, 20_000])
def test_held_out_averages_over_the_last_folds(order, task_bytes):
    documents = zipf_documents(30, 80, 60)
    fold = assign_folds(30, 3, seed=1)
    fitted, held = (
        count_ngrams([d for d, f in zip(documents, fold, strict=True) if f in part], order)
        for part in ((0, 1), (2,))
    )
    with engine_with(task_bytes) as engine:
        corpus = engine.read(CorpusSpec(folds=3), documents=documents)
        actual = measured(engine, corpus, order=order, smoothing="witten-bell", held_out=1)
    assert_same_values(actual, PlainModel(fitted, "witten-bell").values(held_out=held))


def test_shuffling_keeps_counts_and_destroys_context():
    documents = [list("abcdefgh") * 50] * 8
    results = []
    for task_bytes in (None, 20_000):
        with engine_with(task_bytes) as engine:
            corpus = engine.read(CorpusSpec(folds=2), documents=documents)
            results.append(measured(engine, corpus, order=2, shuffled=True))
    assert_same_values(*results)
    assert {word: row[0] for word, row in results[0].items()} == Counter("abcdefgh" * 400)
    assert all(2.9 < bits < 3.1 for _, _, bits in results[0].values())


def test_max_tokens_takes_whole_random_documents():
    documents = [[f"w{i}"] * 10 for i in range(100)]
    samples = []
    for seed in (1, 2):
        with engine_with() as engine:
            corpus = engine.read(CorpusSpec(max_tokens=205), seed, documents)
            samples.append(measured(engine, corpus))
    assert [row[0] for row in samples[0].values()] == [10] * 20
    assert samples[0].keys() != samples[1].keys()


def test_a_document_shorter_than_the_order_is_padded():
    with engine_with() as engine:
        corpus = engine.read(CorpusSpec(), documents=["a", "", None, " "])
        values = engine.measure(corpus, {"m": NgramSettings(order=5)})["m"]
    assert (values.ngram_types, values.tokens, corpus.empty_documents) == (2, 1, 3)


def test_reserved_symbols_and_odd_bytes_are_ordinary_words():
    words = ["«start»", "<s>", "</s>", "<unk>", "voilà", "åse", "a\x00", "a", "x" * 70_000]
    with engine_with() as engine:
        spec = CorpusSpec(tokenizer="whitespace")
        corpus = engine.read(spec, documents=[" ".join(words).upper() + "\r\n"])
        assert list(measured(engine, corpus)) == sorted(words)


@pytest.mark.parametrize(
    ("documents", "settings", "message"),
    [
        ([], {}, "no words"),
        (["", " \n"], {}, "no words"),
        (["a", "b"], {"folds": 3}, "2 documents, too few for 3 folds"),
        (["a", ["b"]], {}, "not all texts"),
        ([["a", ""]], {}, "token is empty"),
    ],
)
def test_unusable_corpora_are_refused(documents, settings, message):
    with engine_with() as engine, pytest.raises(InputError, match=message):
        engine.read(CorpusSpec(**settings), documents=documents)
