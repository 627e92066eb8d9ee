import pytest
from pydantic import ValidationError

import ngramlab
from ngramlab import END, START, InputError
from support.column_reading import ngrams, saved, settled


def test_markers_keep_their_case_and_other_strings_are_words(tmp_path):
    text = '<S> <s>→3\n# "→2\nnull a\u00a0b→4\n<UNK> a→5\na <UNK>→6\n<unk> </S>→7\n'
    assert ngrams("web1t", saved(tmp_path / "a", text)) == {
        (START, "<s>"): 3,
        ("#", '"'): 2,
        ("null", "a\u00a0b"): 4,
        ("<UNK>", "a"): 5,
        ("<unk>", END): 7,
    }


def test_srilm_takes_any_white_space_and_one_order(tmp_path):
    path = saved(tmp_path / "a", "a 9\n<s> a→2\n<s> </s> 1\na b 7\n #→a→b→2\r\n#  a b 1\n")
    assert ngrams("srilm", path) == {(START, START, "a"): 2, ("#", "a", "b"): 3}
    assert ngrams({"type": "srilm", "order": 2}, path) == {(START, "a"): 2, ("a", "b"): 7}


def test_padded_files_are_not_padded_again(tmp_path):
    path = saved(tmp_path / "a", "<s> a 2\n<s> <s> a 2\n")
    with pytest.raises(InputError, match=":2: the n-grams are padded already"):
        ngrams("srilm", path)
    assert ngrams({"type": "srilm", "rebuild_starts": False}, path) == {(START, START, "a"): 2}


def test_srilm_files_of_unlike_orders_are_refused(tmp_path):
    saved(tmp_path / "1", "a 1\na b 1\n")
    saved(tmp_path / "2", "a 1\na b 1\na b c 1\n")
    with pytest.raises(InputError, match="stop at 2-grams"):
        ngrams("srilm", tmp_path)


@pytest.mark.parametrize("name", ["web1t", "google-books"])
def test_the_cut_off_and_missing_sentence_starts_are_reported(tmp_path, name):
    saved(tmp_path / "3", "a b c→50\n")
    cut_off, starts = settled(name, tmp_path)[0].warnings()
    assert "40" in cut_off
    assert "opens a sentence" in starts
    saved(tmp_path / "2", "a b→50\n")
    assert settled(name, tmp_path)[0].warnings() == [cut_off]


@pytest.mark.parametrize(
    "text",
    [
        ", a_b→1901→14→9\n, a_b→1902→3→2\n, a_b→1903→100→2\n,_. a→1902→5→1\n_X_ a→1902→5→1\n",
        ", a_b→1901,14,9→1902,3,2→1903,100,2\nb a_NOUN→1902,5,1\nb _._→1902,5,1\nb c→1800,0,0\n",
    ],
)
@pytest.mark.parametrize(
    ("years", "total"), [(None, 117), ([1901, 1902], 17), ("1902-1999", 103), (1902, 3)]
)
def test_google_books_adds_up_the_years_of_untagged_rows(tmp_path, text, years, total):
    reader = {"type": "google-books", "years": years}
    assert ngrams(reader, saved(tmp_path / "a", text)) == {(",", "a_b"): total}


@pytest.mark.parametrize("years", ["old", [2000, 1900]])
def test_senseless_years_are_refused(years):
    with pytest.raises(ValidationError, match="year"):
        ngramlab.Reader.model_validate({"type": "google-books", "years": years})


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        ("web1t", "a b→1\na b c→1\n", ":2: this is not a 2-gram"),
        ("web1t", '"a b"→1\n"b c"→1\n', ":1: the fields are in quotation marks"),
        ("web1t", "a b 1\n", ":1: expected 2 columns"),
        ("web1t", "a b→1\n→4\n", ":2: .* empty"),
        ("web1t", "a b→1\n<s> b→1\n", ":2: the file has <s>"),
        ({"type": "web1t", "order": 3}, "a b→1\n", "no file holds 3-grams"),
        ("srilm", "<S> a 1\n", ":1: the file has <S>"),
        ("srilm", "a 1\na b 0.5\n", ":2: the count is not(?s:.*)fractions"),
        ("srilm", "a b 1\n" * 30 + "a b 1a b 1\n", ":31: .* may be damaged"),
        ("srilm", "a,b,1\n", ":1: expected words and a count"),
        ("google-books", "a→1900→1→1\na→1901→1\n", ":2: expected 4 columns"),
        ("google-books", "a→1900,1,1\nb→1901,1→1902,1,1\n", ":2: expected an n-gram and then"),
        ("google-books", "a→1900,1,1\nb→1901,1,1→1902,x,1\n", ":2: the count is not"),
        ({"type": "google-books", "years": 1900}, "a→5\n", "no years"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, reader, text, message):
    with pytest.raises(InputError, match=message):
        ngrams(reader, saved(tmp_path / "a", text), 1)


def test_a_quoted_frequency_list(tmp_path):
    path = saved(tmp_path / "a.csv", 'ngram,freq\n", """,4\n_X_ a,5\na _END_,6\n')
    assert ngrams("google-books", path, 1) == {(",", '"'): 4, ("a", END): 6}


@pytest.mark.parametrize(
    ("reader", "name", "rows", "total"),
    [
        ("web1t", "web1t/1gms", 11, 13893397919),
        ("web1t", "web1t", 21, 6042),
        ("google-books", "googlebooks/3grams_german_0_raw.csv", 45, 655385851),
        ("google-books", "googlebooks/1grams-de-a.txt.gz", 459, 24620),
    ],
)
def test_samples(shared, reader, name, rows, total):
    reader, sources = settled(reader, shared / "samples" / name)
    pieces = [piece for source in sources for piece in reader.split(source, 5000)]
    counts = [count for piece in pieces for batch in reader.read(piece) for count in batch.counts]
    assert (len(counts), sum(counts)) == (rows, total)
