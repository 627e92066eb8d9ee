"""Real files, with the answers that come with them."""

import pytest

from support.lexicons import read

MARY = {"mary": 0.360130, "rolled": 0.308357, "the": 0.079819, "barrel": 0.454528}
ALIGNED = {"aspirin": 0.535930, "planet": 0.818611, "jurassic": 1.354461}


@pytest.mark.parametrize(
    ("name", "expected"),
    [("mary", MARY), ("mary_longfile", MARY), ("maus_test", ALIGNED), ("mfa_test", ALIGNED)],
)
def test_textgrids(shared, name, expected):
    found = read("textgrid", shared / f"samples/textgrid/{name}.TextGrid", "en")
    assert found["duration"] == pytest.approx(expected, abs=5.1e-7)


def test_textgrid_with_line_breaks(shared):
    path = shared / "samples/textgrid/bobby_words_with_newlines.TextGrid"
    found = read("textgrid", path, "en", tier='"word"')["duration"]
    assert len(found) == 4
    assert found["ripped\nverb"] == pytest.approx(0.246124, abs=5.1e-7)


def test_lj_speech(shared):
    found = read("textgrid", shared / "data/speech/ljspeech-textgrids.tar.zst", "en")
    table = (shared / "data/speech/ljspeech-word-durations.tsv").read_text("utf-8")
    rows = [line.split("\t") for line in table.splitlines()[1:]]
    assert found["tokens"] == {word: int(tokens) for word, tokens, _ in rows}
    assert found["duration"] == pytest.approx({w: float(s) for w, _, s in rows}, abs=5.0001e-5)


def test_partitur(shared):
    german = read("bas-partitur", shared / "samples/partitur/partitur_test.par")
    assert german["duration"] == {"wer": 0.18, "möchte": 0.35, "keinen": 0.38, "kuchen": 0.55}
    assert list(german["syllables"].values()) == [1, 2, 2, 2]
    english = read("bas-partitur", shared / "samples/partitur/msajc003.par", "en")
    assert " ".join(english["duration"]) == "amongst her friends she was considered beautiful"
    assert list(english["duration"].values()) == [0.5, 0.07, 0.52, 0.19, 0.21, 0.38, 0.54]
    assert list(english["syllables"].values()) == [2, 1, 1, 1, 1, 3, 3]


def test_wikipron(shared):
    found = read("wikipron", shared / "samples/wikipron/deu_latn_broad-head.tsv")["syllables"]
    assert (len(found), found["abführmittel"], found["ameisenigel"]) == (1867, 4, 5)


def test_cmudict(shared):
    found = read("cmudict", shared / "samples/cmudict/cmudict-head.dict", "en")["syllables"]
    assert (len(found), found["abbreviation"], found["actually"]) == (1832, 5, 4)
