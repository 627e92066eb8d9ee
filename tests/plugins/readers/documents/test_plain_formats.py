import pytest

from ngramlab import InputError
from support.document_formats import read_documents


@pytest.mark.parametrize("piece_size", range(1, 12))
def test_what_makes_a_document(read, piece_size):
    text = "a b\r\nc\r\n \t\r\n\r\nd\n\n e"
    assert read("text", text, piece_size=piece_size) == ["a b c d e"]
    assert read("text", text, piece_size=piece_size, document="paragraph") == ["a b c", "d", "e"]
    assert read("lines", text, piece_size=piece_size) == ["a b", "c", "d", "e"]


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(ValueError, match="no encoding `rot13`"):
        read("text", "a", encoding="rot13")


def test_leipzig_drops_only_the_line_numbers(read):
    assert read("leipzig", "9\t105 Euro\n\n10\t7\t8\n") == ["105 Euro", "7 8"]


@pytest.mark.parametrize("line", ["105 Euro", "\tEuro", "12"])
def test_leipzig_refuses_a_line_without_number(read, line):
    with pytest.raises(InputError, match=":3: this line does not start with a number"):
        read("leipzig", f"1\ta\n2\tb\n{line}\n", piece_size=4)


WIKI = """<doc id="1" url="?a=1&b=2" title="Der "Aal" & Co">
Der "Aal" &amp; Co
Ein &lt;Fisch&gt; &amp;amp; x?a&copy=1
</doc>
<doc id="2" url="" title="Leer">
Leer

</doc>
<doc id="3" url="" title="Ohne Titel">
Erste Zeile
zweite
</doc>
"""


def test_wikiextractor_drops_titles_and_unescapes_once(read):
    first = "Ein <Fisch> &amp; x?a&copy=1"
    assert read("wikiextractor", WIKI) == [first, "Erste Zeile zweite"]
    assert read("wikiextractor", WIKI, where={"title": 'Der "Aal" & Co'}) == [first]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WIKI.replace("</doc>\n", "", 1), ":1: this <doc> is never closed"),
        (WIKI + "stray\n", ":13: this line stands outside"),
        ('{"text": "a"}\n', "reader: jsonl"),
    ],
)
def test_wikiextractor_refuses_broken_files(read, text, message):
    with pytest.raises(InputError, match=message):
        read("wikiextractor", text, piece_size=30)


def test_the_demo_corpus_has_the_chapters_of_the_bible():
    chapters = read_documents("demo")
    assert len(chapters) == 1189
    assert " ".join(chapters[0]).startswith("In the beginning God created")
    assert " ".join(chapters[0]).endswith("the sixth day.")
    assert chapters[-1][-1] == "Amen."


@pytest.mark.parametrize(
    ("reader", "path", "documents", "pieces"),
    [
        ("leipzig", "leipzig/sample.txt", 239, 1494),
        ("wikiextractor", "wikiextractor/wiki_00", 6, 25802),
    ],
)
def test_samples(shared, reader, path, documents, pieces):
    found = read_documents(reader, shared / "samples" / path, piece_size=3000)
    assert (len(found), sum(len(" ".join(d).split()) for d in found)) == (documents, pieces)
