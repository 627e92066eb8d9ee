"""Several corpora in one run: groups, metadata, equal sizes, and settings that differ by corpus."""

import csv
import json
from collections import Counter

import pyarrow.compute as pc
import pytest

import ngramlab
from ngramlab.corpus import batches
from ngramlab.runtime.budget import Budget
from support.experiments import made_up_documents
from support.plain_model import PlainModel, count_ngrams

pytestmark = pytest.mark.usefixtures("quick_report")

TEXTS = made_up_documents(90)
GENRES = ["drama", "novel", "Drama", "novel", "verse", "novel"] * 15
DATES = ["1839", "1851-1853", "1840-03-01", "2.1.1860", "1859", "1879"] * 15


@pytest.fixture
def jsonl(tmp_path):
    records = (
        {"id": f"d{n}", "text": text, "genre": genre, "date": date}
        for n, (text, genre, date) in enumerate(zip(TEXTS, GENRES, DATES, strict=True))
    )
    (tmp_path / "all.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))
    return tmp_path / "all.jsonl"


@pytest.fixture
def files(tmp_path):
    """Twelve texts, and a table that lacks the last of them."""
    (tmp_path / "texts").mkdir()
    for number in range(12):
        (tmp_path / "texts" / f"t{number}.txt").write_text(TEXTS[number], encoding="utf-8")
    rows = [f"t{n};{'FM'[n % 2]};{1850 + n}" for n in reversed(range(11))]
    (tmp_path / "about.csv").write_text("\n".join(["name;gender;year", *rows]))
    return {
        "paths": tmp_path / "texts",
        "metadata": {"path": tmp_path / "about.csv", "key": "name"},
    }


def spec_of(corpus, **more):
    return {
        "corpus": {"tokenizer": "whitespace", **corpus},
        "models": {"bigram": {"order": 2, "smoothing": "witten-bell"}},
        "analyses": {"length": {"filters": [], "top": 30}},
        "statistics": {"replications": 200, "cross_check": False},
    } | more


def documents_of(results):
    found = {}
    with (results.folder / "documents.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            found.setdefault(row["corpus"], []).append(row["id"])
    return found


def groups_of(spec):
    return {own.name: own.group.documents for own in ngramlab.check(spec).corpora}


@pytest.mark.parametrize("segment_tokens", [None, 500])
def test_each_group_has_the_values_of_its_documents(tmp_path, jsonl, monkeypatch, segment_tokens):
    if segment_tokens:  # Then some segments have no document of a group.
        monkeypatch.setattr(Budget, "segment_tokens", segment_tokens)
        monkeypatch.setattr(Budget, "page_tokens", 1024)
    spec = spec_of({"paths": jsonl, "group_by": "genre"})
    results = ngramlab.run(spec, tmp_path / "out")
    assert [corpus.name for corpus in results.run.corpora] == ["drama", "novel", "verse"]
    for name in ("drama", "novel", "verse"):
        texts = [t.split() for t, genre in zip(TEXTS, GENRES, strict=True) if genre.lower() == name]
        expected = PlainModel(count_ngrams(texts, 2), "witten-bell", 1).values("empirical")
        found = results.words(corpus=name).to_pylist()
        assert {row["word"]: row["context_bits"] for row in found} == pytest.approx(
            {word: values[2] for word, values in expected.items()}
        )


def test_a_sampled_and_cross_validated_group_equals_a_run_on_it_alone(tmp_path, jsonl):
    models = {"next": {"order": 2, "direction": "backward", "cross_validated": True}}
    shared = {"paths": jsonl, "folds": 3, "max_tokens": 600}
    together = ngramlab.run(spec_of(shared | {"group_by": "genre"}, models=models), tmp_path / "a")
    reader = {"type": "jsonl", "where": {"genre": "novel"}}
    alone = ngramlab.run(spec_of(shared | {"reader": reader}, models=models), tmp_path / "b")
    words = ngramlab.words(
        jsonl, reader=reader, tokenizer="whitespace", folds=3, max_tokens=600, **models["next"]
    )

    words = words.drop_columns("model")
    assert documents_of(together)["novel"] == documents_of(alone)["experiment"]
    assert (
        together.words(corpus="novel").select(words.column_names).to_pylist() == words.to_pylist()
    )
    labels = ["corpus", "parent", "group_by", "group"]
    rows = together.correlations.filter(pc.field("corpus") == "novel").drop_columns(labels)
    assert rows.to_pylist() == alone.correlations.drop_columns(labels).to_pylist()


def test_the_files_are_read_once_for_check_and_all_groups(tmp_path, jsonl, monkeypatch):
    read, batches_of = [], batches.batches_of
    monkeypatch.setattr(batches, "batches_of", lambda *a: read.append(a) or batches_of(*a))
    spec = spec_of({"paths": jsonl, "group_by": "genre"})
    ngramlab.check(spec, tmp_path / "out")
    ngramlab.run(spec, tmp_path / "out")
    assert len(read) == 1


def test_dates_and_spans_fall_in_the_range_of_their_first_year(jsonl):
    by = {"field": "date", "step": 20}
    plan = ngramlab.check(spec_of({"paths": jsonl, "group_by": by}))
    assert [(own.name, own.info.range, own.group.documents) for own in plan.corpora] == [
        ("1820-1839", (1820, 1839), 15),
        ("1840-1859", (1840, 1859), 45),
        ("1860-1879", (1860, 1879), 30),
    ]
    shifted = spec_of({"paths": jsonl, "group_by": by | {"start": 1850, "min_tokens": 901}})
    assert groups_of(shifted) == {"1830-1849": 30, "1850-1869": 45}
    assert "left out: 1870-1889 (900)" in str(ngramlab.check(shifted))


def test_metadata_serves_groups_and_where_and_its_gaps_are_named(tmp_path, files):
    reader = {"type": "text", "where": {"year": {"min": 1852}}}
    spec = spec_of(files | {"reader": reader, "group_by": "gender"})
    lacking = "about.csv has no row for them: 1 document with 60 tokens, namely t11.txt."
    assert lacking in str(ngramlab.check(spec))
    results = ngramlab.run(spec, tmp_path / "out")
    assert any(lacking in text for text in results.warnings)
    assert "had a row in a table of metadata" in " ".join(results.run.corpora[0].reading)
    expected = {"F": [2, 4, 6, 8, 10], "M": [3, 5, 7, 9]}
    assert documents_of(results) == {k: [f"t{n}.txt" for n in v] for k, v in expected.items()}
    again = ngramlab.run(results.folder / "spec.yaml", tmp_path / "again")
    assert documents_of(again) == documents_of(results)


@pytest.mark.parametrize("key", ["t{}", "t{}.txt", "texts/t{}.txt", "texts\\t{}", " t{} "])
def test_a_table_may_spell_a_file_in_several_ways(tmp_path, files, key):
    rows = [f"{key.format(n)},{'FM'[n < 3]}" for n in range(12)]
    (tmp_path / "about.csv").write_text("\n".join(["name,gender", *rows]))
    assert groups_of(spec_of(files | {"group_by": "gender"})) == {"F": 9, "M": 3}


def test_a_table_is_joined_by_id_or_by_a_field(tmp_path, jsonl):
    table = tmp_path / "about.csv"
    table.write_text("key,side\n" + "".join(f"d{n},{'ab'[n < 10]}\n" for n in range(90)))
    corpus = {"paths": jsonl, "group_by": "side", "metadata": {"path": table, "key": "key"}}
    assert groups_of(spec_of(corpus)) == {"a": 80, "b": 10}
    table.write_text("key,side\nnovel,prose\nverse,poetry\ndrama,poetry\nDrama,poetry\n")
    corpus["metadata"]["field"] = "genre"
    assert groups_of(spec_of(corpus)) == {"poetry": 45, "prose": 45}


@pytest.mark.parametrize(
    ("table", "by", "said"),
    [
        ("name,gender\nt1,F\nt1,M\n", "gender", "csv:3: `t1` has a row already"),
        ("name,gender\nx,F\n", "gender", "no row is about any of the documents"),
        ("name,gender\nt1,F\n", "gendre", "did you mean `gender`"),
        ("name,gender\nt1,F\n", {"field": "gender", "step": 5}, "no document has a year"),
    ],
)
def test_faults_in_metadata(tmp_path, files, table, by, said):
    (tmp_path / "about.csv").write_text(table)
    with pytest.raises(ngramlab.InputError, match=said):
        ngramlab.check(spec_of(files | {"group_by": by}))


def test_a_misspelt_field_and_groups_too_small_for_the_folds_are_refused(jsonl):
    with pytest.raises(ngramlab.InputError, match="did you mean `genre`"):
        ngramlab.check(spec_of({"paths": jsonl, "group_by": "gerne"}))
    corpus = {"paths": jsonl, "group_by": "genre", "folds": 16}
    with pytest.raises(ngramlab.InputError, match=r"(?s)verse \(15\).*`min_tokens: 901`"):
        ngramlab.check(spec_of(corpus))
    corpus["group_by"] = {"field": "genre", "min_tokens": 901}
    assert groups_of(spec_of(corpus)) == {"drama": 30, "novel": 45}


def test_a_short_corpus_is_refused_and_smallest_matches_all(tmp_path, jsonl, files):
    corpora = {"all": {"paths": jsonl, "group_by": "genre"}, "few": {"paths": files["paths"]}}
    sizes = "few 720; all/verse 900; all/drama 1,800; all/novel 2,700"
    with pytest.raises(ngramlab.InputError, match=f"(?s){sizes}.*`max_tokens: smallest`"):
        ngramlab.run(spec_of({"max_tokens": 1000}, corpora=corpora), tmp_path / "out")
    results = ngramlab.run(spec_of({"max_tokens": "smallest"}, corpora=corpora), tmp_path / "out")
    assert [corpus.largest.tokens for corpus in results.run.corpora] == [720] * 4
    assert not any("short of" in text or "differ in size" in text for text in results.warnings)
    uncut = ngramlab.run(spec_of({}, corpora=corpora), tmp_path / "out")
    assert any("from 720 tokens in ‘few’ to 2,700 in ‘all/novel’" in own for own in uncut.warnings)


def test_documents_in_memory_are_held_to_max_tokens_too(tmp_path):
    with pytest.raises(ngramlab.InputError, match="has only 5,400 tokens"):
        ngramlab.run(spec_of({"max_tokens": 6000}), tmp_path / "out", documents=TEXTS)
    results = ngramlab.run(spec_of({"max_tokens": 170}), tmp_path / "out", documents=TEXTS)
    assert results.run.corpora[0].largest.tokens == 120
    assert any("29.4% short of its 170 tokens" in text for text in results.warnings)


def test_models_filters_and_lexicons_differ_by_corpus(tmp_path, jsonl, files):
    common = [word for word, _ in Counter(" ".join(TEXTS).split()).most_common(12)]
    common = [word for word in common if word.isalpha()]
    for name, words, seconds in (("a", common[:5], 0.25), ("b", common[3:], 0.5)):
        (tmp_path / f"{name}.txt").write_text("\n".join(words), encoding="utf-8")
        rows = "".join(f"{word},{seconds * len(word)}\n" for word in common)
        (tmp_path / f"{name}.csv").write_text(f"word,duration\n{rows}", encoding="utf-8")
    lexicons = {
        name: {"speech": {"type": "table", "path": tmp_path / f"{name}.csv"}} for name in "ab"
    }
    lists = [{"type": "word-list", "path": tmp_path / f"{n}.txt", "corpora": n} for n in "ab"]
    spec = spec_of(
        {},
        corpora={
            "a": {"paths": jsonl, "group_by": "genre"},
            "b": {"paths": files["paths"], "lexicons": lexicons["b"]},
        },
        lexicons=lexicons["a"],
        models={"everywhere": {"order": 2}, "some": {"order": 3, "corpora": ["a"]}},
        analyses={
            "time": {"filters": lists, "outcomes": {"type": "duration", "lexicon": "speech"}}
        },
    )
    results = ngramlab.run(spec, tmp_path / "out")

    samples = results.samples().to_pylist()
    for corpus, words, seconds in (("a/verse", common[:5], 0.25), ("b", common[3:], 0.5)):
        found = {row["word"]: row["duration"] for row in samples if row["corpus"] == corpus}
        assert found == {word: seconds * len(word) for word in words}
    with_some = {
        row["corpus"] for row in results.correlations.to_pylist() if row["model"] == "some"
    }
    assert with_some == {"a/drama", "a/novel", "a/verse"}


def test_counts_have_no_documents_to_group(tmp_path, jsonl):
    store = ngramlab.count(jsonl, output=tmp_path / "store", tokenizer="whitespace")
    with pytest.raises(ngramlab.InputError, match="the corpus is counts"):
        ngramlab.check(spec_of({"paths": store, "group_by": "genre"}))


def test_a_damaged_text_in_the_cache_is_read_again(tmp_path, jsonl):
    resources, spec = (
        {"cache_dir": tmp_path / "cache"},
        spec_of({"paths": jsonl, "group_by": "genre"}),
    )
    ngramlab.check(spec, resources=resources)
    (segment,) = (tmp_path / "cache").glob("*/text-*/*.segment")
    segment.write_bytes(b"\xff" * 64 + segment.read_bytes()[64:])
    results = ngramlab.run(spec, tmp_path / "out", resources=resources)
    assert [corpus.largest.tokens for corpus in results.run.corpora] == [1800, 2700, 900]


@pytest.mark.parametrize(
    ("names", "suffix"),
    [
        ([], ""),
        (["grouped", "other"], " This concerns the corpus ‘grouped’."),
        (["grouped", "again"], " This concerns the corpora ‘grouped’ and ‘again’."),
    ],
)
def test_a_warning_about_files_names_the_specs_corpus_once(tmp_path, files, jsonl, names, suffix):
    known = {
        "grouped": files | {"group_by": "gender"},
        "again": files | {"group_by": "gender"},
        "other": {"paths": jsonl},
    }
    spec = spec_of(known["grouped"])
    if names:
        spec = spec_of({}, corpora={name: known[name] for name in names})
    warnings = ngramlab.run(spec, tmp_path / "out").warnings
    (warning,) = (text for text in warnings if "has no row" in text)
    assert warning.endswith(f"namely t11.txt.{suffix}")


def test_metadata_that_nothing_uses_leaves_out_no_document_and_is_not_said_to(tmp_path, files):
    results = ngramlab.run(spec_of(files), tmp_path / "out")
    assert results.run.corpora[0].largest.documents == 12
    assert "metadata" not in " ".join(results.run.corpora[0].reading)


def test_the_empty_documents_of_a_grouped_corpus_are_told_once(tmp_path, files):
    for number in (2, 5):
        (tmp_path / "texts" / f"t{number}.txt").write_text("")
    warnings = ngramlab.run(spec_of(files | {"group_by": "gender"}), tmp_path / "out").warnings
    assert [text for text in warnings if "Empty" in text] == ["Empty documents were skipped: 2."]
