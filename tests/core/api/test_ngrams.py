"""`ngrams` gives what counting the n-grams in plain Python gives."""

import random
from collections import Counter
from fnmatch import fnmatchcase

import pytest

import ngramlab
from ngramlab.runtime.budget import Budget

WORDS = ["one", "of", "the", "un", "undo", "unit", "zoo", "äb", "a.b", "axb"]
draw = random.Random(1)
DOCUMENTS = [draw.choices(WORDS, range(10, 0, -1), k=draw.randint(1, 12)) for _ in range(200)]


def plain_counts(order):
    start = ["<s>"] if order > 1 else []
    padded = [[*start, *words, "</s>"] for words in DOCUMENTS]
    return Counter(tuple(one[i : i + order]) for one in padded for i in range(len(one) - order + 1))


def alphabetical(ngram):
    return [{"<s>": "\0", "</s>": "\1"}.get(word, word) for word in ngram]


def rows(table):
    return [(tuple(row["ngram"].split()), row["count"]) for row in table.to_pylist()]


@pytest.mark.parametrize("order", [1, 2, 4])
def test_all_ngrams_most_frequent_first(order):
    expected = sorted(plain_counts(order).items(), key=lambda row: (-row[1], alphabetical(row[0])))
    assert rows(ngramlab.ngrams(documents=DOCUMENTS, order=order)) == expected


def test_a_store_in_folds_is_listed_alphabetically_through_many_runs(tmp_path, monkeypatch):
    store = ngramlab.count(documents=DOCUMENTS, output=tmp_path / "store", order=4, folds=3)
    monkeypatch.setattr(Budget, "sort_bytes", 4096)
    monkeypatch.setattr(Budget, "block_rows", 64)
    table = ngramlab.ngrams(store, order=3, min_count=2, sort="words")
    frequent = [row for row in plain_counts(3).items() if row[1] >= 2]
    assert rows(table) == sorted(frequent, key=lambda row: alphabetical(row[0]))


@pytest.mark.parametrize("pattern", ["One of *", "un* *", "<s> *", "* * </s>", "a.*", "* *o zoo"])
def test_patterns(pattern):
    parts = pattern.lower().split()
    counts = plain_counts(len(parts))
    expected = {key: n for key, n in counts.items() if all(map(fnmatchcase, key, parts))}
    assert expected
    assert dict(rows(ngramlab.ngrams(documents=DOCUMENTS, pattern=pattern))) == expected


def test_a_pattern_is_cut_as_the_text_is():
    text = ["However, it rains. However, 2 * 3 is 6."]
    table = ngramlab.ngrams(documents=text, language="en", pattern="However, *")
    assert table["ngram"].to_pylist() == ["however , 2", "however , it"]
    table = ngramlab.ngrams(documents=text, language="en", pattern=r"\* *")
    assert table["ngram"].to_pylist() == ["* 3"]


def test_counts_beyond_32_bits_keep_their_order(tmp_path):
    counts = {"a": 5, "b": 2**43 + 1, "c": 2**21, "d": 2**43, "e": 2**21 - 1}
    (file := tmp_path / "counts").write_text("".join(f"{w}\t{n}\n" for w, n in counts.items()))
    table = ngramlab.ngrams(file, reader="srilm", order=1)
    assert rows(table) == [((word,), counts[word]) for word in "bdcea"]


def test_a_word_that_the_corpus_lacks_is_named():
    with pytest.warns(UserWarning, match="matches `two`"):
        assert not len(ngramlab.ngrams(documents=DOCUMENTS, pattern="two *"))


def test_a_pattern_and_an_order_must_agree():
    with pytest.raises(ngramlab.InputError, match="matches 3-grams, but the order is 2"):
        ngramlab.ngrams(documents=DOCUMENTS, pattern="one of *", order=2)
