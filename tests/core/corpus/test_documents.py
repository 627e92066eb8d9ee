"""The document table, counts by document, copies and new folds, against plain Python."""

import json
import random
from collections import Counter
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest

from ngramlab import InputError, Reader, Texts
from ngramlab.corpus.document_counts import document_counts
from ngramlab.corpus.folds import assign_folds
from ngramlab.corpus.markers import END_ID
from ngramlab.corpus.stream import shuffled
from ngramlab.engine import refolding
from ngramlab.spec.corpus import CorpusSpec
from support.engines import engine_with, lines_corpus, zipf_documents

#: The usual budget, and one under which documents span segments and pages.
BUDGETS = pytest.mark.parametrize("task_bytes", [None, 4096])


def documents_by_fold(corpus, streams=None):
    folds = []
    for stream in streams or corpus.streams:
        ids = np.concatenate(list(stream.pieces(0, len(stream))))
        parts = np.split(ids, np.flatnonzero(ids == END_ID) + 1)[:-1]
        folds.append([corpus.forms(part[:-1]).to_pylist() for part in parts])
    return folds


def rows(corpus, *columns):
    return list(zip(*corpus.document_table().select(columns).to_pydict().values(), strict=True))


@BUDGETS
@pytest.mark.parametrize("max_tokens", [None, 900])
def test_the_table_describes_the_streams(tmp_path, task_bytes, max_tokens):
    lines = [d if i % 4 else [] for i, d in enumerate(zipf_documents(60, 30, 80))]
    spec = lines_corpus(tmp_path / "a.txt", lines, folds=3, max_tokens=max_tokens)
    with engine_with(task_bytes) as engine:
        corpus = engine.read(spec)
        table, folds = corpus.document_table().to_pylist(), documents_by_fold(corpus)
        numbers = corpus.document_numbers().tolist()
    assert numbers == [row["number"] for row in table] == sorted(set(numbers))
    assert len(table) == 45 if max_tokens is None else 3 < len(table) < 45
    for row in table:
        assert folds[row["fold"] - 1].pop(0) == lines[row["number"] - 1]
        assert (row["id"], row["tokens"]) == (
            f"a.txt:{row['number']}",
            len(lines[row["number"] - 1]),
        )
    assert folds == [[], [], []]


def test_files_are_named_with_as_much_of_their_path_as_tells_them_apart(tmp_path):
    texts = {"de/1.txt": "a b", "de/2.txt": "", "de/3.txt": "c\n\nd e", "en/1.txt": "f"}
    for name, text in texts.items():
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(text)
    with engine_with() as engine:
        whole = engine.read(CorpusSpec(paths=tmp_path / "texts"))
        assert rows(whole, "number", "id") == [(1, "de/1.txt"), (3, "3.txt"), (4, "en/1.txt")]
        reader = {"type": "text", "document": "paragraph"}
        paragraphs = engine.read(CorpusSpec(paths=tmp_path / "texts", reader=reader))
        expected = [("de/1.txt", 2), ("3.txt:1", 1), ("3.txt:2", 2), ("en/1.txt", 1)]
        assert rows(paragraphs, "id", "tokens") == expected


@BUDGETS
def test_the_readers_ids_are_kept(tmp_path, task_bytes):
    records = [{"id": f"é{i}" if i % 3 else None, "text": "a b " * (i % 7)} for i in range(1, 200)]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    expected = [(n, r["id"] or f"a.jsonl:{n}") for n, r in enumerate(records, 1) if r["text"]]
    with engine_with(task_bytes) as engine:
        assert rows(engine.read(CorpusSpec(paths=tmp_path / "a.jsonl")), "number", "id") == expected


def test_documents_that_a_reader_leaves_out_keep_their_places_but_are_not_empty(tmp_path):
    class Selecting(Reader):
        name: ClassVar[str] = "selecting"

        def read(self, piece):
            yield replace(Texts.of([None, "a", "", None, "b c"]), unselected=2)

    (tmp_path / "a.txt").write_text("x")
    with engine_with() as engine:
        corpus = engine.read(CorpusSpec(paths=tmp_path / "a.txt", reader=Selecting()))
        assert (rows(corpus, "id"), corpus.empty_documents) == ([("a.txt:2",), ("a.txt:5",)], 1)


def test_documents_from_memory_are_named_by_their_numbers():
    with engine_with() as engine:
        corpus = engine.read(CorpusSpec(), documents=[["a"], [], ["<s>", "<s>", "b", "c", "</s>"]])
        assert rows(corpus, "number", "id", "fold", "tokens") == [(1, "1", 1, 1), (3, "3", 1, 2)]


@BUDGETS
@pytest.mark.parametrize(
    ("documents", "folds", "used"),
    [(zipf_documents(50, 60, 90), 4, 3), ([[f"w{i * i % 301}" for i in range(2000)]], 1, 1)],
)
def test_each_word_is_counted_once_for_each_document(tmp_path, task_bytes, documents, folds, used):
    with engine_with(task_bytes) as engine:
        corpus = engine.read(lines_corpus(tmp_path / "a.txt", [[], *documents], folds=folds))
        budget, found = engine.runner.budget, []
        for block in document_counts(corpus, used, budget):
            assert len(block.word) <= budget.page_tokens
            words = corpus.forms(block.word).to_pylist()
            found += zip(block.document, words, block.count, block.document_tokens, strict=True)
    fold = assign_folds(len(documents), folds, 1)
    assert sorted(found) == sorted(
        (i, word, count, len(document))
        for i, document in enumerate(documents)
        for word, count in Counter(document).items()
        if fold[i] < used
    )


@BUDGETS
@pytest.mark.parametrize("max_tokens", [None, 1000])
def test_new_folds_are_those_that_reading_would_give(tmp_path, task_bytes, max_tokens):
    spec = lines_corpus(tmp_path / "a.txt", zipf_documents(50, 30, 80), max_tokens=max_tokens)
    with engine_with(task_bytes) as engine:
        read = engine.read(spec.model_copy(update={"folds": 8}), seed=5)
        divided = refolding.refolded(engine.runner, engine.read(spec, seed=5), 8)
        assert documents_by_fold(divided) == documents_by_fold(read)
        assert divided.document_table() == read.document_table()
        assert divided.documents == read.documents


def long_documents(count, tokens=50):
    rng = random.Random(count)
    return [rng.choices("abcdef", k=tokens) for _ in range(count)]


@BUDGETS
@pytest.mark.parametrize("size", [3, 4])
def test_copies_join_the_first_of_them_within_a_size(tmp_path, task_bytes, size):
    originals = long_documents(90)
    near_copies = [originals[0][::-1], [*originals[1], "a"]]
    documents = originals + originals[:40] * 2 + [originals[2][:49]] * 8 + near_copies
    random.Random(0).shuffle(documents)
    expected, first_fold, copies = [[] for _ in range(size)], {}, 0
    for document, fold in zip(documents, assign_folds(len(documents), 4, 1), strict=True):
        if fold < size and len(document) >= 50:
            copies += tuple(document) in first_fold
            expected[first_fold.setdefault(tuple(document), fold)].append(document)
        elif fold < size:
            expected[fold].append(document)
    with engine_with(task_bytes) as engine:
        corpus = engine.read(lines_corpus(tmp_path / "a.txt", documents, folds=4))
        found = documents_by_fold(refolding.with_copies_together(engine.runner, corpus, size))
        assert refolding.count_copies(engine.runner, corpus, size) == copies > 30
    assert list(map(sorted, found)) == list(map(sorted, expected))


def test_a_corpus_without_copies_keeps_its_streams(tmp_path):
    with engine_with() as engine:
        corpus = engine.read(lines_corpus(tmp_path / "a.txt", [["a", "b"]] * 9, folds=3))
        assert refolding.with_copies_together(engine.runner, corpus, 3) is corpus
        assert refolding.count_copies(engine.runner, corpus, 3) == 0


def test_gathering_copies_leaves_no_fold_empty(tmp_path):
    documents = [document for document in long_documents(8) for _ in range(2)]
    assert len(set(assign_folds(16, 8, 1)[::2])) < 8
    with engine_with() as engine:
        corpus = engine.read(lines_corpus(tmp_path / "a.txt", documents, folds=8))
        found = documents_by_fold(refolding.with_copies_together(engine.runner, corpus, 8))
        assert sorted(found) == sorted([document] * 2 for document in documents[::2])
        corpus = engine.read(lines_corpus(tmp_path / "b.txt", documents[:14], folds=8))
        with pytest.raises(InputError, match="without its copies the corpus has 7"):
            refolding.with_copies_together(engine.runner, corpus, 8)


def test_the_shuffle_is_fisher_yates_on_the_bit_generators_output(tmp_path):
    words = [f"w{i}" for i in range(300)]
    with engine_with() as engine, engine.runner.scratch("test", "test", "") as job:
        corpus = engine.read(lines_corpus(tmp_path / "a.txt", [words[:100], words[100:]]))
        found = documents_by_fold(corpus, shuffled(job, corpus.streams, 7))
    for i, bits in enumerate(np.random.PCG64([7, 0, 0]).random_raw(300).tolist()):
        partner = (bits >> 11) * (i + 1) >> 53
        words[i], words[partner] = words[partner], words[i]
    assert found == [[words[:100], words[100:]]]
