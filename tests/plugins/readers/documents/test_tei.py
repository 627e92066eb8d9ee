import random
from contextlib import suppress

import pytest

import ngramlab
from ngramlab import InputError
from ngramlab_plugins.readers.documents import tei_file, xml_stream
from support.document_formats import read_documents

P5 = 'xmlns="http://www.tei-c.org/ns/1.0"'


def tei(body, header="", attributes=P5):
    return (
        f"<TEI {attributes}><teiHeader><title>Header</title>{header}</teiHeader>"
        f"<text><front>Front</front><body>{body}</body>Tail<back>Back</back></text></TEI>"
    )


@pytest.mark.parametrize("namespace", [P5, ""])
@pytest.mark.parametrize(
    ("body", "settings", "expected"),
    [
        ("<p><hi>W</hi>or<pb/>t</p><p>a<lb/>b</p>c<l>d</l>", {}, "Wort a b c d"),
        ("a<note>b<p>c</p></note>, d<!-- e -->f<fw>7</fw>", {}, "a, df"),
        ("a<note>b</note><stage>c</stage>", {"skip": ["stage"]}, "a b"),
        ("Wör-\n <lb break='no'/>\n ter Nord-<lb break='no'/>Ost", {}, "Wörter Nord-Ost"),
        ("x<choice> <sic>a</sic> <corr>b</corr> </choice>y", {}, "xby"),
        ("<choice><reg>b</reg><orig>a</orig></choice>", {"choice": "original"}, "a"),
        ("<choice><unclear>a</unclear><unclear>b</unclear></choice>", {}, "a"),
        ("<app><rdg>a</rdg><lem>b</lem></app> <app><rdg>c</rdg><rdg>d</rdg></app>", {}, "b c"),
        ("<s><w>Haus</w><w>tür</w> <w>a<c>-</c>b</w></s>", {}, "Haustür a-b"),
        ("<w>a</w><w>b</w><pc>.</pc>", {"separate": ["w", "pc"]}, "a b ."),
        ("&auml;&hellip;&Unheard;&amp;auml;&LT;<![CDATA[<b>]]>", {}, "ä…\ufffd&auml;<<b>"),
        ("<p xml:id='1'>a</p><p xml:id='1'>b</p>", {}, "a b"),
        ("a<floatingText><body>b</body></floatingText>c", {}, "a b c"),
        ("a<pause/>b<incident><desc>c</desc></incident>d<gap><desc>e</desc></gap>f", {}, "a b df"),
        ("<u><seg>a</seg><seg>b</seg></u><p><seg>c</seg><seg>d</seg></p>", {}, "a b cd"),
        ("a<formula>x^2</formula>b<index><term>c</term></index><fs><f>d</f></fs>", {}, "a b"),
        ("a<subst> <del>b</del> <add>c</add> </subst><metamark>^</metamark>d", {}, "acd"),
        ("<ruby><rb>漢</rb><rt>kan</rt></ruby>字", {}, "漢字"),
        ("d<choice><am>~</am><ex>er</ex></choice>", {}, "der"),
        ("Wan-<lb break='no'/>\n<fw>7</fw><pb/>\n<lb/>derer", {}, "Wanderer"),
    ],
)
def test_running_text(read, namespace, body, settings, expected):
    assert read("tei", tei(body, attributes=namespace), **settings) == [expected]


def test_groups_nested_documents_and_texts_without_a_body(read):
    texts = "<text><body>a</body></text><text><body>b</body></text>"
    group = f"<text><front>x</front><group>{texts}</group></text>"
    assert read("tei", f"<TEI>{group}<TEI><text>c</text></TEI></TEI>") == ["c", "a b"]


def test_documents_that_span_many_blocks(read):
    bodies = [f"d{n} " * length for n, length in enumerate([1, 90_000, 2, 3, 200_000, 4])]
    ids = (f"xml:id='d{n}'" for n in range(6))
    corpus = f"<teiCorpus {P5}>{''.join(map(tei, bodies, [''] * 6, ids))}</teiCorpus>"
    assert read("tei", corpus) == [body.strip() for body in bodies]
    assert read("tei", corpus, where={"id": ["d2", "d5"]}) == ["d2 d2", "d5 d5 d5 d5"]


PARTS = [
    *("Wort ", "ab", "<hi>c</hi>", "<p>d <s>e</s></p>", "f-<lb break='no'/> ", "g-<pb/>", "<lb/>"),
    "<note><p>no</p> <p>no</p></note>",
    "<choice><sic>no</sic> <corr><hi>h</hi>i</corr></choice>",
    "<app><rdg>no</rdg><lem>j</lem></app>",
]


@pytest.mark.parametrize("seed", range(8))
def test_a_document_read_in_parts_gives_what_it_gives_whole(read, monkeypatch, seed):
    chance = random.Random(seed)
    first, second, third = ("".join(chance.choices(PARTS, k=60)) for _ in range(3))
    group = (
        f"<group><text><body>{second}</body><back>{first}</back></text><text>{third}</text></group>"
    )
    corpus = (
        f"<teiCorpus {P5}>{tei(first)}"
        f"<TEI xml:id='b'><facsimile>{first}</facsimile><text>{group}</text></TEI></teiCorpus>"
    )
    whole = read("tei", corpus)
    assert len(whole) == 2
    assert "no" not in "".join(whole)
    monkeypatch.setattr(xml_stream, "_BLOCK_BYTES", chance.randrange(1, 60))
    monkeypatch.setattr(tei_file, "_PART_BYTES", chance.randrange(60))
    assert read("tei", corpus) == whole
    assert read("tei", corpus, where={"id": "b"}) == whole[1:]


def test_documents_bring_their_ids(tmp_path):
    i5 = "<idsText><idsHeader><textSigle>A/B.1</textSigle></idsHeader><text>b</text></idsText>"
    named, unnamed = tei("a", attributes="xml:id='one'"), tei("c", attributes="")
    (tmp_path / "a.xml").write_text(f"<corpus>{named}{i5}{unnamed}</corpus>")
    [source] = ngramlab.find_sources([tmp_path])
    [batch] = ngramlab.Reader.model_validate("tei").read(ngramlab.Piece(source))
    assert batch.ids.to_pylist() == ["one", "A/B.1", None]
    reader = ngramlab.Reader.model_validate({"type": "tei", "where": {"id": "A/B.1"}})
    [batch] = reader.read(ngramlab.Piece(source))
    assert batch.unselected == 2
    assert batch.ends.tolist() == [0, len(batch.data), len(batch.data)]


def test_what_cannot_be_read_in_parts_has_a_limit(read, monkeypatch):
    monkeypatch.setattr(tei_file, "_MAX_TREE_BYTES", 1 << 20)
    assert read("tei", tei("<note>" + "<p>no</p>" * 200_000 + "</note>a")) == ["a"]
    with pytest.raises(InputError, match="over 1 MB of XML"):
        read("tei", tei("a", header="<p>no</p>" * 200_000))


def test_the_declared_encoding_is_obeyed(read):
    text = '<?xml version="1.0" encoding="ISO-8859-15"?>' + tei("5 € für")
    assert read("tei", text.encode("iso-8859-15")) == ["5 € für"]


def test_the_files_own_entities_come_first(read):
    assert read("tei", '<!DOCTYPE TEI [<!ENTITY auml "ae">]>' + tei("&auml; &ouml;")) == ["ae ö"]


def test_other_files_are_never_loaded(read, tmp_path):
    (other := tmp_path / "other.dtd").write_text('<!ENTITY word "loaded">')
    assert read("tei", f'<!DOCTYPE TEI SYSTEM "{other.as_uri()}">' + tei("&word;")) == ["\ufffd"]
    indirect = f'<!DOCTYPE TEI [<!ENTITY % other SYSTEM "{other.as_uri()}"> %other;]>'
    with suppress(InputError):  # Newer versions of lxml refuse such a file.
        assert read("tei", indirect + tei("&word;")) == ["\ufffd"]
    other.write_text("loaded")
    with pytest.raises(InputError, match="never included"):
        read("tei", f'<!DOCTYPE TEI [<!ENTITY word SYSTEM "{other.as_uri()}">]>' + tei("&word;"))


def test_entities_that_multiply_are_refused(read):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(8))
    with pytest.raises(InputError):
        read("tei", f'<!DOCTYPE TEI [<!ENTITY e0 "a">{entities}]>' + tei("&e8;"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n" + tei("\n\n<p>a</l>"), ":4: the XML is not well-formed"),
        pytest.param(tei("<p>" * 300), "256 levels", id="deep"),
        ("<html>a</html>", "there is no <TEI>"),
        (tei("<s>" + "<w>a</w>" * 9 + "</s>"), "separate: "),
        (tei('<include xmlns="http://www.w3.org/2001/XInclude" href="a.xml"/>'), "another file"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read("tei", text)


@pytest.mark.parametrize(
    "where",
    [
        {"id": "b"},
        {"genre": "drama"},
        {"bibl[@type='first']/date": {"min": 1850}},
        {"slot/@key": ["T2", "T3"]},
    ],
)
def test_choosing_by_the_header(read, where):
    header = "<date>2020</date><bibl type='first'><date when='{}-01-31'>then</date></bibl>"
    header += "<genre>{}</genre><slot key='{}'/>"
    first = tei("a", header.format(1800, "novel", "T1"), "xml:id='a'")
    second = tei("b", header.format(1900, "Drama", "T2"), "xml:id='b'")
    assert read("tei", f"<teiCorpus {P5}>{first}{second}</teiCorpus>", where=where) == ["b"]


def test_wrong_paths_are_refused(read):
    with pytest.raises(InputError, match="did you mean `title`"):
        read("tei", tei("a"), where={"titel": "a"})
    with pytest.raises(ValueError, match="no path"):
        read("tei", tei("a"), where={"a[": "a"})


@pytest.mark.parametrize(
    ("path", "settings", "characters", "pieces"),
    [
        ("tei/leisewitz-die-pfandung.xml", {}, 1898, 406),
        ("tei/DEU060.xml", {"where": {"timeSlot/@key": "T3"}}, 96456, 17908),
        (
            "i5/wdd_sample.i5.xml",
            {"where": {"id": "WDD19/ß0000.10317", "creatDate": 2019}},
            2636,
            None,
        ),
        ("i5/wdd_sample.i5.xml", {"skip": []}, 2755, None),
        ("i5/text_with_entities.i5.xml", {"where": {"id": "CORP/DOC.00003"}}, 82, 2),
    ],
)
def test_samples(shared, path, settings, characters, pieces):
    [document] = read_documents("tei", shared / "samples" / path, **settings)
    found = " ".join(document).split()
    assert len("".join(found)) == characters
    assert pieces in (None, len(found))
