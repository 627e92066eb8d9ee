"""Every format gives back what was written, and damage costs at most the lines that it hits."""

import random
from collections import Counter
from functools import partial

import pytest

from ngramlab import END, START, InputError
from support.column_formats import COUNT_WRITERS, WRITERS, count, write_google_books
from support.column_reading import documents, ngrams, settled

WORDS = ["der", "Der", "voilà", "Åse", "#", '"', "null", "7", "<", "&amp;", "_", ",", "a\u2028b"]
COUNT_FORMATS = COUNT_WRITERS | {"google-books-2012": partial(write_google_books, version=2)}


def corpus(seed):
    draw = random.Random(seed)
    return [draw.choices(WORDS, k=size) for size in (1, 45, 2, draw.randrange(1, 9))]


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("sizes", [(1 << 30, 1 << 20), (200, 90)])
def test_tokens_come_back(tmp_path, name, sizes):
    assert documents(name, WRITERS[name](corpus(1), tmp_path), *sizes) == corpus(1)


@pytest.mark.parametrize("name", COUNT_FORMATS)
@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_counts_are_those_of_the_padded_text(tmp_path, name, order):
    spec = COUNT_FORMATS[name](corpus(order), tmp_path, order)
    expected = count(corpus(order), order, [START] * (order - 1), [END])
    assert ngrams(spec["reader"], spec["paths"]) == expected
    assert ngrams(spec["reader"], spec["paths"], 900, 400) == expected


def damaged(data, draw):
    """Return the data cut off or with one spot garbled, and whether it was cut."""
    place = draw.randrange(len(data))
    if draw.random() < 0.25:
        return data[:place], True
    junk = draw.choice([b"", b"\t", b"\n", b" ", b"\xff", b"-", b"x", b"9" * 20, b"<", b",", b"\r"])
    return data[:place] + junk + data[place + draw.randrange(3) :], False


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_corpora(tmp_path, name):
    path, draw = WRITERS[name](corpus(2), tmp_path), random.Random(name)
    whole, tokens, outcomes = path.read_bytes(), sum(corpus(2), []), set()  # noqa: RUF017
    for _ in range(100):
        data, is_cut = damaged(whole, draw)
        path.write_bytes(data)
        try:
            found = [token for document in documents(name, path, 700) for token in document]
        except InputError as error:
            outcomes.add(error.file)
            continue
        outcomes.add("read")
        if is_cut:
            assert found[:-1] == tokens[: len(found) - 1] or not found
            assert len(found) >= data.count(b"\tNN\t")
        else:
            assert (Counter(tokens) - Counter(found)).total() <= 1
            assert (Counter(found) - Counter(tokens)).total() <= 2
    assert outcomes == {"read", str(path)}


@pytest.mark.parametrize("name", COUNT_FORMATS)
def test_damaged_counts(tmp_path, name):
    spec, draw = COUNT_FORMATS[name](corpus(3), tmp_path), random.Random(name)
    expected, refused = count(corpus(3), 3, [START, START], [END]), 0
    source = settled(spec["reader"], spec["paths"])[1][-1]
    with source.open() as file:
        whole = file.read()
    source.path.unlink()
    path = source.path.with_name(source.name)
    for _ in range(60):
        data, is_cut = damaged(whole, draw)
        path.write_bytes(data)
        try:
            found = ngrams(spec["reader"], spec["paths"])
        except InputError:
            refused += 1
            continue
        lost_lines = whole.count(b"\n") - data.count(b"\n") if is_cut else 1
        if is_cut and data.count(b"\n") < 3:
            continue  # What is left is a valid file of shorter n-grams.
        assert len(found.items() - expected.items()) <= 2
        assert len(expected.items() - found.items()) <= lost_lines + 1
    assert 0 < refused < 60
