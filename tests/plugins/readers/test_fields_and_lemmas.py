"""Documents' fields, chapters, lemmas as the unit, word classes and the readers' descriptions."""

import json
import shlex
import tarfile
from collections import Counter
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML
from xopen import xopen

import ngramlab
from ngramlab.corpus.inputs import resolve
from ngramlab.corpus.passages import passages, passages_in_memory
from ngramlab.corpus.text_rules import TextRules
from ngramlab.engine.engine import Engine
from ngramlab.plugin.registry import installed
from ngramlab.spec.corpus import CorpusSpec
from ngramlab_plugins.readers.documents import tei_file, xml_stream


def saved(path, text):
    path.write_text(text.replace("→", "\t"), encoding="utf-8")
    return path


def documents(reader, path, fields=()):
    """Return each document's words, id and fields."""
    sources = ngramlab.find_sources([path])
    reader = ngramlab.Reader.model_validate(reader).settle(sources).with_fields(fields, sources)
    found, words = [], []
    for batch in (b for source in sources for b in reader.read(ngramlab.Piece(source))):
        is_text = isinstance(batch, ngramlab.Texts)
        content = bytes(batch.data) if is_text else batch.forms.to_pylist()
        edges = [0, *batch.ends, len(content)]
        for row, start in enumerate(edges[:-1]):
            part = content[start : edges[row + 1]]
            words += part.decode().split() if is_text else part
            if row < len(batch.ends):
                values = [batch.fields[name][row].as_py() for name in fields]
                given_id = batch.ids[row].as_py() if batch.ids is not None else None
                found.append((" ".join(words), given_id, *values))
                words = []
    assert not words
    return found


def counts(path, **settings):
    table = ngramlab.words(path, order=1, **settings)
    return dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))


def tags(path, **settings):
    with Engine() as engine:
        corpus = engine.read(CorpusSpec(paths=[path], **settings))
        table = corpus.annotations(corpus.alphabetical())
        words = corpus.forms(corpus.alphabetical()).to_pylist()
    assert resolve(CorpusSpec(paths=[path], **settings)).has_tags
    return dict(zip(words, table["tag"].to_pylist(), strict=True))


def conllu(*lines):
    """Fill up lines of id, form, lemma and tag."""
    return "".join(
        f"{line}\n" if line[:1] in "#" else "\t".join([*line.split(), *"_" * 10][:10]) + "\n"
        for line in lines
    )


def novel(body, header="", name="N"):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="{name}"><teiHeader>{header}</teiHeader>'
        f"<text><front><p>Preface</p></front><body>{body}</body></text></TEI>"
    )


ROWS = [("a", " Dra\u0301ma ", 1850), ("b", None, 1900), ("c", "prose", None)]
RECORDS = [dict(zip(("text", "genre", "year"), row, strict=True)) for row in ROWS]


def _stated(form, genre, year):
    pairs = {"genre": genre, "year": year}.items()
    return "".join(form.format(name, value) for name, value in pairs if value)


WITH_FIELDS = {
    "jsonl": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "csv": "text,genre,year\n" + "".join(f"{t},{g or ''},{y or ''}\n" for t, g, y in ROWS),
    "conllu": "".join(
        "# newdoc\n" + _stated("# {} = {}\n", *own) + conllu(f"1 {text}", "") for text, *own in ROWS
    ),
    "vertical": "".join(
        "<text" + _stated(' {}="{}"', *own) + f">\n{text}\n</text>\n" for text, *own in ROWS
    ),
    "tei": "<teiCorpus>"
    + "".join(novel(f"<p>{text}</p>", _stated("<{0}>{1}</{0}>", *own)) for text, *own in ROWS)
    + "</teiCorpus>",
    "wikiextractor": "".join(
        '<doc id="1"' + _stated(' {}="{}"', *own) + f">\nTitle\n\n{text}\n</doc>\n"
        for text, *own in ROWS
    ),
    "parquet": None,
}


def corpus_with_fields(folder, reader):
    path = folder / "corpus"
    if reader == "parquet":
        pq.write_table(pa.Table.from_pylist(RECORDS), path)
    else:
        saved(path, WITH_FIELDS[reader])
    return path


@pytest.mark.parametrize("reader", WITH_FIELDS)
def test_each_document_comes_with_the_fields_asked_for(tmp_path, reader):
    path = corpus_with_fields(tmp_path, reader)
    found = [(text, *own) for text, _, *own in documents(reader, path, ["genre", "year"])]
    assert found == [("a", "Dráma", "1850"), ("b", None, "1900"), ("c", "prose", None)]

    chosen = documents({"type": reader, "where": {"year": {"min": 1860}}}, path, ["year"])
    assert [(text, year) for text, _, year in chosen if text] == [("b", "1900")]
    with pytest.raises(ngramlab.InputError, match=r"(?s)`gendre`.*did you mean `genre`"):
        documents(reader, path, ["gendre"])


@pytest.mark.parametrize("reader", WITH_FIELDS)
def test_documents_that_where_leaves_out_keep_their_places(tmp_path, reader):
    path = corpus_with_fields(tmp_path, reader)
    settings = {"type": reader, "where": {"year": 1900}}
    assert [text for text, _ in documents(settings, path)] == ["", "b", ""]

    [source] = ngramlab.find_sources([path])
    selecting = ngramlab.Reader.model_validate(settings).settle([source])
    assert sum(batch.unselected for batch in selecting.read(ngramlab.Piece(source))) == 2


@pytest.mark.parametrize("where", [{}, {"year": 1900}])
def test_plain_text_has_no_fields(tmp_path, where):
    with pytest.raises(ngramlab.InputError, match=r"(?s)`year`.*`metadata` table"):
        documents({"type": "text", "where": where}, saved(tmp_path / "a", "a"), ["year"])


@pytest.fixture(params=["whole", "in parts"])
def parts(request, monkeypatch):
    if request.param == "in parts":
        monkeypatch.setattr(tei_file, "_PART_BYTES", 1)
        monkeypatch.setattr(xml_stream, "_BLOCK_BYTES", 24)


@pytest.mark.parametrize("reader", ["tei", "tei-tokens"])
def test_chapters_are_documents_and_lose_no_text(tmp_path, parts, reader):
    def p(text):
        return "<p>" + " ".join(f"<w pos='X'>{word}</w>" for word in text.split()) + "</p>"

    first = (
        f"<div type='group'>{p('part one')}<div type='Chapter'>{p('a b')}"
        f"<div type='chapter'>{p('inner')}</div>{p('c')}</div>"
        f"<div type='chapter'>{p('d e f')}</div></div> {p('the end')}"
    )
    texts = [
        novel(first, "<date>1850</date>", "A"),
        novel(f"<div type='chapter'>{p('g')}</div>\n", "<date>1860</date>", "B"),
        novel(p("no chapters"), "<date>1870</date>", "C"),
    ]
    path = saved(tmp_path / "a.xml", f"<teiCorpus>{''.join(texts)}</teiCorpus>")
    assert documents({"type": reader, "document": "chapter"}, path, ["date"]) == [
        ("part one a b inner c", "A#1", "1850"),
        ("d e f", "A#2", "1850"),
        ("the end", "A#3", "1850"),
        ("g", "B#1", "1860"),
        ("no chapters", "C", "1870"),
    ]
    chosen = documents({"type": reader, "document": "chapter", "where": {"date": 1860}}, path)
    assert [document for document in chosen if document[0]] == [("g", "B#1")]
    with pytest.raises(ngramlab.InputError, match="did you mean `chapter`"):
        documents({"type": reader, "document": "chapters"}, path)


ANNOTATED = {
    "a.conllu": conllu(
        *("1 Häuser Haus NOUN", "2-3 im", "2 in in ADP", "3 dem der DET", "4 Haus Haus NOUN"),
        *("5 fällt fallen|fällen VERB", "6 Zorp _ PROPN", "7 . -- PUNCT", ""),
    ),
    "a.vrt": "Häuser→NN→Haus\nin→APPR→in\ndem→ART→der\nHaus→NN→Haus\nfällt→VVFIN→fallen|fällen\n"
    "Zorp→NE→<unknown>\n.→$.→--\n",
    "a.xml": novel(
        "<p><w lemma='Haus' pos='NOUN'>Häu<hi>ser</hi></w><note><w lemma='x'>x</w></note>"
        "<w>im<w norm='in' lemma='in' msd='UPosTag=ADP'/><w norm='dem' lemma='der' pos='DET'/></w>"
        "<w lemma='Haus' pos='NN' msd='UPosTag=NOUN|Case=Dat'>Haus</w>"
        "<w lemma='fallen|fällen' pos='VERB'>fällt</w><w pos='PROPN'>Zorp</w><pc>.</pc></p>"
    ),
    "bnc.xml": '<bncDoc xml:id="A"><wtext><s><w c5="NN2" hw="haus">Häuser </w>'
    '<w c5="PRP" hw="in">in </w><w c5="AT0" hw="der">dem </w><w c5="NN1-VVB" hw="haus">Haus </w>'
    '<w c5="VVZ" hw="fallen">fällt </w><w c5="NP0" hw="zorp">Zorp</w><c c5="PUN">.</c></s>'
    "</wtext></bncDoc>",
}
LEMMAS = {"haus": 2, "in": 1, "der": 1, "fallen": 1, "zorp": 1, ".": 1}


@pytest.mark.parametrize("name", ANNOTATED)
def test_lemmas_come_from_the_annotation_with_their_tags(tmp_path, name):
    path = saved(tmp_path / name, ANNOTATED[name])
    assert counts(path, unit="lemma") == LEMMAS
    expected = {"haus": "NOUN", "in": "ADP", "der": "DET", "fallen": "VERB", "zorp": "PROPN"}
    assert tags(path, unit="lemma").items() >= expected.items()
    assert "Zorp" in counts(path, unit="lemma", lowercase=False)


def test_a_language_model_sees_the_written_words_of_a_corpus_of_lemmas(tmp_path):
    spec = CorpusSpec(paths=[saved(tmp_path / "a.vrt", ANNOTATED["a.vrt"])], unit="lemma")
    with Engine() as engine:
        [(read, _)] = passages(engine.read(spec), resolve(spec), 1, None, 0)
    assert read.texts.to_pylist() == ["Häuser in dem Haus fällt Zorp ."]
    assert read.forms.to_pylist() == ["haus", "in", "der", "haus", "fallen", "zorp", "."]
    [read] = passages_in_memory([["Two", "mice"]], TextRules(language="en", unit="lemma"))
    assert (read.texts.to_pylist(), read.forms.to_pylist()) == (["Two mice"], ["two", "mouse"])


def test_a_contraction_has_the_tag_of_its_first_word(tmp_path):
    assert tags(saved(tmp_path / "a.conllu", ANNOTATED["a.conllu"]))["im"] == "ADP"


def test_annotated_tei_stays_running_text_when_forms_are_counted(tmp_path, parts):
    body = "<p><w pos='NOUN' lemma='x'>Wan-<lb/>derer</w> <w pos='ADV'>nach Hause</w>!</p>"
    path = saved(tmp_path / "a.xml", novel(body))
    assert documents("tei", path) == [("Wan- derer nach Hause!", "N")]
    assert tags(path, language="de")["wanderer"] == "NOUN"


def test_a_plain_text_among_annotated_ones_is_refused(tmp_path):
    saved(tmp_path / "a.xml", ANNOTATED["a.xml"])
    saved(tmp_path / "b.xml", novel("<p>" + "word " * 60 + "</p>"))
    with pytest.raises(ngramlab.InputError, match=r"b\.xml.*not annotated"):
        counts(tmp_path, unit="lemma")


@pytest.mark.parametrize(
    ("content", "reader"),
    [
        ("The mice saw a mouse", "text"),
        ("The/DT mice/NNS saw/NN a/DT mouse/NN", "tagged"),
        ("The 1\nmice 1\nsaw 1\na 1\nmouse 1\n", "srilm"),
    ],
)
def test_without_annotation_the_language_lemmatises(tmp_path, content, reader):
    path = saved(tmp_path / "a", content)
    found = counts(path, reader=reader, language="en", unit="lemma")
    assert (found["mouse"], sum(found.values())) == (2, 5)
    with pytest.raises(ngramlab.InputError, match="`generic` has no lemmatiser"):
        resolve(CorpusSpec(paths=[path], reader=reader, unit="lemma"))


def test_stores_and_models_remember_their_unit_and_tags(tmp_path):
    path, store = saved(tmp_path / "a.vrt", ANNOTATED["a.vrt"]), tmp_path / "store"
    ngramlab.count(path, output=store, unit="lemma")
    assert counts(store) == LEMMAS
    assert tags(store)["fallen"] == "VERB"
    with pytest.raises(ngramlab.InputError, match="counted with unit lemma, not form"):
        counts(store, unit="form")

    settings = {"smoothing": "witten-bell", "language": "en", "unit": "lemma"}
    ngramlab.train(documents=["two mice"], output=tmp_path / "model", **settings)
    assert ngramlab.load_model(tmp_path / "model").tokenize("Mice") == ["mouse"]
    assert ngramlab.load_model(tmp_path / "model", unit="form").tokenize("Mice") == ["mice"]


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("Run/VB run/NN run/VB the/DT x/NNP", {}, {"run": "VERB", "the": "DET", "x": "PROPN"}),
        ("a/ART b/NN c/VAFIN d/ADJD", {}, {"a": "DET", "b": "NOUN", "c": "AUX", "d": "ADJ"}),
        ("a/PRP b/NOM c/VER:pres", {}, {"a": "ADP", "b": "NOUN", "c": "VERB"}),
        ("a/PRP/a b/NN/b", {}, {"a": "PRON", "b": "NOUN"}),
        ("a/at b/nns", {"tagset": {"nn*": "NOUN"}}, {"a": None, "b": "NOUN"}),
    ],
)
def test_a_word_has_the_tag_of_most_of_its_tokens(tmp_path, text, settings, expected):
    assert tags(saved(tmp_path / "a", text), reader={"type": "tagged"} | settings) == expected


@pytest.mark.parametrize("text", ["the/at dog/nn", "the/AT dog/NN is/BEZ", "in/PRP"])
def test_tags_of_an_unknown_or_doubtful_set_are_not_used(tmp_path, text):
    assert not resolve(CorpusSpec(paths=[saved(tmp_path / "a", text)], reader="tagged")).has_tags


def test_eltec_has_the_lemmas_and_chapters_that_a_plain_parser_finds(shared, tmp_path):
    with xopen(shared / "data/tei/eltec-fra-annotated.tar.zst", "rb", threads=0) as file:
        archive = tarfile.open(fileobj=file, mode="r|")  # noqa: SIM115
        member = next(member for member in archive if member.isfile())
        (path := tmp_path / "a.xml").write_bytes(archive.extractfile(member).read())
    body = ElementTree.parse(path).find(".//{*}body")
    for note in body.findall(".//{*}note"):
        note.clear()
    stated = [(w.text, w.get("lemma").split("|")[0]) for w in body.findall(".//{*}w")]
    lemmas = Counter((form if lemma[0] == "@" else lemma).lower() for form, lemma in stated)
    assert counts(path, unit="lemma") == lemmas
    chapters = body.findall(".//{*}div[@type='chapter']")
    assert len(documents({"type": "tei", "document": "chapter"}, path)) == len(chapters) > 1


def test_every_reader_describes_its_format_and_its_choice_of_documents():
    where = {"genre": ["novel", "drama"], "year": {"min": 1800, "max": 1900}}
    choice = "whose ‘genre’ was ‘novel’ or ‘drama’ and whose ‘year’ was from 1800 to 1900"
    for reader in installed().components("reader"):
        if reader.__module__.startswith("ngramlab_plugins."):
            assert "with the reader" not in reader().describe()
            if "where" in reader.model_fields:
                assert reader(where=where).describe().endswith(choice)


def test_advice_keeps_the_other_settings_and_works_as_a_flag(tmp_path):
    path = saved(tmp_path / "a", '{"texte": "a b", "kind": "x, y"}\n{"texte": "c", "kind": "z"}\n')
    with pytest.raises(ngramlab.InputError) as caught:
        counts(path, reader={"type": "jsonl", "where": {"kind": ["x, y"]}})
    words = shlex.split(caught.value.fix.spelt({"reader": "--reader"}).partition(";")[0])
    reader = YAML(typ="safe").load(words[words.index("--reader") + 1])
    assert counts(path, reader=reader) == {"a": 1, "b": 1}
