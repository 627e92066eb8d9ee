from pathlib import Path

import pytest

from ngramlab import InputError, Source
from ngramlab.files.formats import choose_reader


def found(*names, named=False):
    return [Source(Path(name), 1, named=named) for name in names]


@pytest.mark.parametrize(
    ("reader", "corpus", "strays"),
    [
        (
            "text",
            ["a.TXT", "b.txt.gz", "authors of note.txt"],
            ["README.txt", "LICENSE", "metadata.csv", "a.jpg"],
        ),
        ("jsonl", ["a.jsonl.zst"], ["readme.txt", "README.md", "SHA256SUMS"]),
        ("tei", ["a.i5.xml"], ["style.css"]),
        ("leipzig", ["deu_10K-sentences.txt"], ["deu_10K-words.txt", "deu_10K-import.sql"]),
        ("wikiextractor", ["AA/wiki_00", "AB/wiki_99.bz2"], ["run.log"]),
    ],
)
def test_names_choose_the_reader_and_the_corpus(reader, corpus, strays):
    sources = found(*strays, *corpus)
    chosen = choose_reader(sources)
    assert chosen.name == reader
    assert chosen.select(sources) == found(*corpus)


def test_named_files_and_files_of_unknown_kinds_are_kept():
    reader = choose_reader(found("a.txt"))
    named = found("README.txt", "a.dat", named=True)
    assert reader.select([*named, *found("b.txt")]) == [*named, *found("b.txt")]
    assert reader.select(found("1.dat", "README", "2")) == found("1.dat", "2")


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (found("a.dat"), "no file's name tells"),
        (found("a.txt", "a.dat", named=True), "a.dat: the file's name does not tell"),
        (found("a.txt", "b.jsonl"), "`text` for a.txt, `jsonl` for b.jsonl"),
        (found("a.txt", "b-sentences.txt", named=True), "different readers"),
    ],
)
def test_unknown_and_mixed_names_are_refused(sources, message):
    with pytest.raises(InputError, match=message):
        choose_reader(sources)
