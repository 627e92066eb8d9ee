import gzip
from collections import Counter

import pyarrow.csv
import pytest

import ngramlab

BOOK = (
    "Title page\n*** START OF THE PROJECT GUTENBERG EBOOK X ***\nbook here\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nlicence\n"
)
#: Each file's bytes, and the words that its author meant. Plain files stand between the others.
FILES = {
    "01.txt": (b"no space at the end", "no space at the end"),
    "02.txt": (b"ing", "ing"),
    "03.txt": (b"\xef\xbb\xbfmarked file", "marked file"),
    "04.txt": (b"", ""),
    "05.txt": ("größe\r\nzwei".encode(), "größe zwei"),
    "06.txt": ("wide größe".encode("utf-16"), "wide größe"),
    "07.txt": (b" \n", ""),
    "08.txt.gz": (gzip.compress(b"packed file"), "packed file"),
    "09.txt": (gzip.compress(b"packed in secret"), "packed in secret"),
    "10.txt": (b"old\rmac", "old mac"),
    "11.txt": (b"plain again", "plain again"),
    "12.txt": (BOOK.encode(), "book here"),
    "13.txt": (b"long " * 20_000, "long " * 20_000),
    "14.txt": (b"joined \xef\xbb\xbffile", "joined file"),
    "15.txt": (b"the end", "the end"),
}


def test_plain_files_among_others_keep_their_words_names_and_numbers(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for name, (data, _) in FILES.items():
        (folder / name).write_bytes(data)
    spec = {
        "corpus": {"paths": [folder], "tokenizer": "whitespace"},
        "models": {"bigram": {"order": 2}},
        "analyses": {"length": {"filters": []}},
        "statistics": {"replications": 0, "cross_check": False},
    }
    results = ngramlab.run(spec, tmp_path / "results")

    words = results.words()
    counts = dict(zip(words["word"].to_pylist(), words["count"].to_pylist(), strict=True))
    counts.pop("</s>", None)
    assert counts == Counter(word for _, text in FILES.values() for word in text.split())
    tabs = pyarrow.csv.ParseOptions(delimiter="\t")
    documents = pyarrow.csv.read_csv(tmp_path / "results/documents.tsv", parse_options=tabs)
    assert [(row["number"], row["id"], row["tokens"]) for row in documents.to_pylist()] == [
        (number, name, len(text.split()))
        for number, (name, (_, text)) in enumerate(FILES.items(), 1)
        if text
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("b.txt", b"one\nf\xfcr", "b.txt:2: the byte 0xFC is not valid UTF-8"),
        ("b.txt", b"a\0b", "b.txt:1: the text holds a zero byte"),
        ("b.txt", b"{\\rtf1 text}", "b.txt: this is a document in Rich Text Format"),
        ("b.txt.gz", b"plain", "b.txt.gz: the file is not compressed"),
    ],
)
def test_a_bad_file_among_plain_ones_is_named(tmp_path, name, data, cause):
    for own, content in {"a.txt": b"good", name: data, "c.txt": b"good"}.items():
        (tmp_path / own).write_bytes(content)
    with pytest.raises(ngramlab.InputError, match=cause):
        ngramlab.words(tmp_path, reader="text")
