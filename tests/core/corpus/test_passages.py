"""The texts as written, and the places of their tokens."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngramlab import InputError, Tokenizer
from ngramlab.corpus import passages as module
from ngramlab.corpus.alignment import passages_of
from ngramlab.corpus.folds import assign_folds
from ngramlab.corpus.inputs import Inputs, resolve
from ngramlab.corpus.markers import END_ID
from ngramlab.corpus.passages import passages
from ngramlab.corpus.text_rules import TextRules
from ngramlab.io import blocks
from ngramlab.spec.corpus import CorpusSpec
from support.engines import engine_with, zipf_documents


class Rewriting(Tokenizer):
    """Takes whole documents, drops punctuation, and writes NUM for every number."""

    name: ClassVar[str] = "rewriting"
    needs_documents: ClassVar[bool] = True

    def tokenize(self, chunks):
        return [re.findall(r"\w+", re.sub(r"\d+", "NUM", text)) for text in chunks.to_pylist()]


def written(block):
    """Return each text's tokens, as pairs of what is written and what is counted."""
    forms = block.forms.to_pylist()
    return [
        [(text[block.starts[i] : block.stops[i]], forms[i]) for i in range(first, last)]
        for text, (first, last) in zip(
            block.texts.to_pylist(), pairwise(block.offsets), strict=True
        )
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("„Größer“, 𝔞 Öl!", "„ Größer “ , 𝔞 Öl !"),
        ("Gar\u00adten, _sehr_ _sehr_.", "Gar\u00adten , sehr sehr ."),
        ("Mu\u0308hle, (ﬁnden) Waſſer.", "Mu\u0308hle , ( ﬁnden ) Waſſer ."),
        ("Der Wan-\nderer ging", "Der Wanderer ging"),
        ("<s> so ist es </s>", "so ist es"),
    ],
)
def test_tokens_are_found_however_they_are_spelt(text, expected):
    found = written(passages_of([None, "ä ö", text, ""], TextRules(language="de")))
    assert [len(tokens) for tokens in found] == [0, 2, len(expected.split()), 0]
    assert [as_written for as_written, _ in found[2]] == expected.split()


def test_a_rewritten_token_gets_what_lies_between_its_neighbours():
    rules = TextRules(language="en", tokenizer=Rewriting())
    assert written(passages_of(["In 1984 it—was", "7"], rules)) == [
        [("In", "in"), ("1984", "num"), ("it", "it"), ("was", "was")],
        [("7", "num")],
    ]


@given(st.lists(st.text("aÄß𝔞 \n.,'’-_1\u00ad\u0308\u00a0", max_size=20), max_size=4))
def test_every_token_is_written_as_it_is_counted(texts):
    rules = TextRules(language="de")
    block = passages_of(texts, rules)
    for first, last in pairwise(block.offsets):
        assert (block.starts[first + 1 : last] >= block.stops[first:last][:-1]).all()
    for as_written, form in (pair for tokens in written(block) for pair in tokens):
        assert re.sub(r"[\W_ä]|a", "", as_written.lower()) == re.sub(r"[\W_ä]|a", "", form)
        assert as_written


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_LENGTH", 600)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 256)


def lines_in_files(folder, lines, newline="\n"):
    folder.mkdir()
    for number, start in enumerate(range(0, len(lines), 10)):
        text = "".join(line + newline for line in lines[start : start + 10])
        (folder / f"{number}.txt").write_bytes(text.encode())
    return folder


def read(spec, folds=1, max_tokens=None, seed=1, documents=None):
    """Return the texts, their tokens' ids, and the ids of the first fold."""
    with engine_with() as engine:
        corpus = engine.read(spec, documents=documents)
        inputs = resolve(spec) if documents is None else Inputs(corpus.rules, corpus.folds)
        found = list(passages(corpus, inputs, folds, max_tokens, seed))
        for block, ids in found:
            assert corpus.forms(ids) == block.forms
        stream = np.concatenate(list(corpus.streams[0].pieces(0, len(corpus.streams[0]))))
    texts = [text for block, _ in found for text in block.texts.to_pylist()]
    return texts, [i for _, ids in found for i in ids], stream[stream != END_ID].tolist()


LINES = [
    " ".join(d).title() + "." if i % 5 else "" for i, d in enumerate(zipf_documents(60, 40, 30))
]
DOCUMENTS = [line for line in LINES if line]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("tokenizer", [None, Rewriting()])
def test_a_folds_documents_come_whole_and_with_the_corpuss_tokens(tmp_path, tokenizer):
    folder = lines_in_files(tmp_path / "texts", LINES, "\r\n")
    texts, ids, stream = read(
        CorpusSpec(paths=folder, reader="lines", folds=3, tokenizer=tokenizer)
    )
    folds = assign_folds(len(DOCUMENTS), 3, 1)
    assert texts == [text for text, fold in zip(DOCUMENTS, folds, strict=True) if fold == 0]
    assert ids == stream


@pytest.mark.usefixtures("small_blocks")
def test_a_long_document_comes_in_parts(tmp_path):
    (tmp_path / "a.txt").write_text("Der Wan-\nderer sah den Gar\u00adten. " * 200, "utf-8")
    spec = CorpusSpec(paths=tmp_path / "a.txt", language="de")
    texts, ids, stream = read(spec)
    assert len(texts) > 5
    assert " ".join(texts) == ("Der Wanderer sah den Gar\u00adten. " * 200).strip()
    assert ids == stream
    texts, ids, _ = read(spec, max_tokens=302)
    assert " ".join(texts) == "Der Wanderer sah den Gar\u00adten. " * 50 + "Der Wanderer"
    assert ids == stream[:302]


@pytest.mark.usefixtures("small_blocks")
def test_a_sample_has_just_the_tokens_asked_for_and_depends_on_the_seed(tmp_path):
    spec = CorpusSpec(paths=lines_in_files(tmp_path / "texts", LINES), reader="lines")
    texts, ids, _ = read(spec, max_tokens=200)
    assert len(ids) == 200
    assert all(any(document.startswith(text) for document in DOCUMENTS) for text in texts)
    assert sum(text not in DOCUMENTS for text in texts) <= 1
    assert read(spec, max_tokens=200)[0] == texts != read(spec, max_tokens=200, seed=2)[0]
    assert read(spec, max_tokens=10**6)[0] == DOCUMENTS


def test_tokens_are_joined_with_spaces(tmp_path):
    rows = [f"{i}\t{form}" + "\t_" * 8 for i, form in enumerate(["Öl", "New York", "!"], 1)]
    (tmp_path / "a.conllu").write_text("\n".join(rows) + "\n\n", "utf-8")
    texts, ids, stream = read(CorpusSpec(paths=tmp_path / "a.conllu"))
    assert (texts, ids) == (["Öl New York !"], stream)
    texts, ids, stream = read(CorpusSpec(), documents=["Hi, you", "", "Go."])
    assert (texts, ids) == (["hi , you", "go ."], stream)


@pytest.mark.parametrize("text", ["a b", "a b c a", "a b d"])
def test_other_words_at_the_second_reading_are_refused(tmp_path, text):
    (tmp_path / "a.txt").write_text("a b c")
    (tmp_path / "b.txt").write_text(text)
    other = resolve(CorpusSpec(paths=tmp_path / "b.txt"))
    with engine_with() as engine:
        corpus = replace(engine.read(CorpusSpec(paths=tmp_path / "a.txt")), sources=other.sources)
        with pytest.raises(InputError, match="a second time"):
            list(passages(corpus, other, 1, None, 1))


@pytest.mark.parametrize(
    ("value", "kind"), [(st.integers(0, 255), pa.uint8()), (st.text("aä"), pa.large_string())]
)
@given(data=st.data())
def test_parts_are_kept_as_a_list_comprehension_keeps_them(value, kind, data):
    parts = data.draw(st.lists(st.tuples(st.lists(value, max_size=4), st.booleans())))
    lists = pa.array([part for part, _ in parts], pa.large_list(kind))
    kept = module._filtered(lists, np.array([keep for _, keep in parts], bool))
    assert kept.type == lists.type
    assert kept.to_pylist() == [part for part, keep in parts if keep]
