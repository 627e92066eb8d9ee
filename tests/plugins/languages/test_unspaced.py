import importlib.util

import numpy as np
import pyarrow as pa
import pytest
from pydantic import ValidationError

import ngramlab
from ngramlab_plugins.languages import spacy_tokenizer

tokenizer = ngramlab.Tokenizer.model_validate
CLAUSES = [
    "我们今天在图书馆里学习语言学",
    "きょうはとしょかんでべんきょうします",
    "วันนี้เราเรียนภาษาศาสตร์ที่ห้องสมุด",
]
needs_spacy = pytest.mark.skipif(not importlib.util.find_spec("spacy"), reason="needs spaCy")


def review(component, counts):
    component.review(pa.array(list(counts), pa.string()), np.array(list(counts.values()), int))


@pytest.mark.parametrize("clause", CLAUSES)
@pytest.mark.parametrize("name", ["generic", "en", "whitespace"])
def test_clauses_are_not_counted_as_words(name, clause):
    component = tokenizer(name) if name == "whitespace" else ngramlab.Language.model_validate(name)
    with pytest.raises(ngramlab.InputError, match=f"(?s)without spaces.*{clause[:9]}.*spacy"):
        review(component, {"。": 90, "2020": 30, "the": 3, clause: 2})


@pytest.mark.parametrize("counts", [{"the": 50, CLAUSES[0]: 2}, {"한국어": 5}, {"1": 1}, {}])
def test_quotations_and_spaced_scripts_pass(counts):
    review(ngramlab.Language.model_validate("generic"), counts)


def test_segmented_text_passes():
    review(tokenizer("whitespace"), {"我们": 9, "图书馆": 4, "ห้องสมุด": 2})


def test_missing_spacy_says_what_to_install(monkeypatch):
    monkeypatch.setattr(spacy_tokenizer, "find_spec", lambda _: None)
    with pytest.raises(ValidationError, match="spaCy is not installed"):
        tokenizer({"type": "spacy", "language": "zh"})


@pytest.mark.parametrize("settings", [{}, {"language": "en", "model": "en_core_web_sm"}])
def test_spacy_needs_a_language_or_a_model(settings):
    with pytest.raises(ValidationError, match="either"):
        tokenizer({"type": "spacy", **settings})


@needs_spacy
def test_spacy_cuts_whole_documents():
    documents = pa.array(["I don't\n\n kno\xadw.\xa0", "", "word " * 250_000])
    short, empty, long = tokenizer({"type": "spacy", "language": "en"}).tokenize(documents)
    assert (short.as_py(), empty.as_py()) == (["I", "do", "n't", "know", "."], [])
    assert long.as_py() == ["word"] * 250_000


@needs_spacy
def test_spacy_loads_a_model(tmp_path):
    import spacy

    spacy.blank("fr").to_disk(tmp_path)
    found = tokenizer({"type": "spacy", "model": str(tmp_path)}).tokenize(pa.array(["l'eau"]))
    assert found.to_pylist() == [["l'", "eau"]]


@needs_spacy
def test_spacy_finds_chinese_words():
    pytest.importorskip("jieba")
    found = tokenizer({"type": "spacy", "language": "zh"}).tokenize(pa.array(["我们学习语言。"]))
    assert found.to_pylist() == [["我们", "学习", "语言", "。"]]


@needs_spacy
@pytest.mark.parametrize("settings", [{"language": "qq"}, {"model": "no_such_model"}])
def test_spacy_names_what_it_cannot_load(settings):
    with pytest.raises(ValidationError, match="cannot load"):
        tokenizer({"type": "spacy", **settings})
