import numpy as np
import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramlab
from ngramlab.corpus import tokenizing
from ngramlab.corpus.batches import END_OF_FILE, PieceBatches
from ngramlab.corpus.small_files import WholeFiles
from ngramlab.corpus.text_rules import TextRules, completed

GERMAN = TextRules(language="de")


def prepared(*documents, rules=GERMAN):
    return rules.prepare_strings(pa.array(documents, pa.string())).to_pylist()


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("Wan- \r\n\r\n\f  de-\nrer", "Wanderer"),
        ("Müh¬\nle Waſ⸗\nſer Gar\xad\nten Bäu‐\nme", "Mühle Waſſer Garten Bäume"),
        ("EU-\nweit 20-\njährig COVID-\n19", "EU-weit 20-jährig COVID-19"),
        ("Verb-\nund, Ver-\nundeutlichung", "Verbund, Verundeutlichung"),
        ("пере-\nнос", "перенос"),
    ],
)
def test_broken_words_are_joined(text, joined):
    assert prepared(text) == [joined]


@pytest.mark.parametrize(
    "text",
    [
        *("Hin-\nund her", "HIN-\nUND HER", "Vor-\nbzw. Nach", "Hin¬\nund her", "Ein- gang"),
        *(
            "so--\nwie",
            "so -\nwie",
            "un-\n\vge",
            "Ein-\n(gang)",
            "Tí\nž",
            "hin-\nund\vher",
            "Ðí-\n",
        ),
    ],
)
def test_other_line_ends_stay(text):
    assert prepared(text) == [text]


PARTS = ["ab", "Ü", "í", "und ", "-", "¬", "\n", "-\n", " ", "ä" * 20]


@settings(max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), max_size=5))
def test_joining_equals_a_plain_rule_on_each_document(documents):
    def join(found):
        before, after = found.string[: found.start()], found.string[found.end()]
        is_acronym = regex.search(r"\p{Lu}{2}\Z", before)
        return "" if found[1] == "¬" or (after.islower() and not is_acronym) else "-"

    broken = regex.compile(r"(?<=\p{L})([-¬]) *\n\s*+(?=\p{L})(?!und )")
    assert prepared(*documents) == [broken.sub(join, document) for document in documents]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<s> <s> a </s>\r\n <S>b</S>", "a b"),
        ("<s> a </s> <s> b </s>", "a b"),
        ("a <s> b </s> c", "a <s> b </s> c"),
    ],
)
def test_markers_are_dropped_only_at_the_edges_of_sentences(text, words):
    assert [document.split() for document in prepared(text, "", text)] == [
        *(words.split(), [], words.split())
    ]


@pytest.mark.parametrize("piece_size", range(1, 14))
def test_where_a_file_is_cut_makes_no_difference(tmp_path, piece_size):
    text = "<s> der Wan-\n  derer <s> sah </s> die Müh¬\r\nle </s>\n<s> am Bach </s> <s> da </s>\n"
    (tmp_path / "a.txt").write_bytes(text.encode())
    reader, (source,) = ngramlab.Reader.model_validate("text"), ngramlab.find_sources([tmp_path])
    batches = [batch for piece in reader.split(source, piece_size) for batch in reader.read(piece)]
    assert len(batches) > 3
    found = b"".join(bytes(GERMAN.prepare(batch).data) for batch in batches)
    assert " ".join(found.decode().split()) == "der Wanderer <s> sah </s> die Mühle am Bach da"


def test_long_chunks_are_tokenised_in_slices(monkeypatch):
    monkeypatch.setattr(tokenizing, "_SMALLEST_SLICE_BYTES", 1)
    chunks = pa.array(["a," * 100, "b", "c;" * 30], pa.large_string())
    ids, ends = [np.array([2, 1, 0, 1], np.uint32)], [np.array([2])]
    tokens, counts = tokenizing.tokenize_chunks(GERMAN, chunks, np.array([1, 2, 1]), ids, ends)
    assert "".join(tokens.take(ids[0]).to_pylist()) == "c;" * 30 + "b" + "a," * 100 + "b"
    assert ends[0].tolist() == [61]
    expected = {"a": 100, ",": 100, "b": 2, "c": 30, ";": 30}
    assert dict(zip(tokens.to_pylist(), counts, strict=True)) == expected


def test_rules_saved_without_the_setting_take_text_as_typed():
    assert TextRules(**completed({"language": {"type": "de"}})).as_typed
    assert not TextRules(**completed(GERMAN.model_dump(mode="json"))).as_typed


@pytest.mark.parametrize("start", ["", "\ufeff"])  # Files with a mark are not taken whole.
def test_small_files_are_prepared_each_by_itself(tmp_path, start):
    texts = ["der Wan-\nderer am Bach-\n", "lauf <b", ">x <i>y</i>", "", "<s> a </s>\nb\n"]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.txt").write_text(start + text, encoding="utf-8")
    pieces = [(ngramlab.Piece(source), True) for source in ngramlab.find_sources([tmp_path])]
    found = [b""]
    for batch in PieceBatches(ngramlab.Reader.model_validate("text"), GERMAN).of_files(pieces):
        if batch is END_OF_FILE:
            found.append(b"")
        elif isinstance(batch, WholeFiles):
            data, ends = bytes(batch.texts.data), batch.texts.ends
            found[-1:] = [data[a:b] for a, b in zip([0, *ends], [*ends, None], strict=True)]
        else:
            found[-1] += bytes(batch.data)
    expected = ["der Wanderer am Bach-", "lauf <b", ">x y", "", "a b", ""]
    assert [" ".join(text.decode().split()) for text in found] == expected
