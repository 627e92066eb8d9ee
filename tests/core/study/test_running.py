import csv
import hashlib
import json
import math
from collections import Counter
from typing import ClassVar

import numpy as np
import pyarrow.compute as pc
import pytest
from scipy.stats import spearmanr

import ngramlab
from ngramlab import api
from ngramlab.study import selection
from support.experiments import SPEC, WORKED, made_up_documents, offering, write_experiment

pytestmark = pytest.mark.usefixtures("quick_report")


def run(folder, *changes):
    text = SPEC.replace("{replications: 50}", "{replications: 200, cross_check: false}")
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return ngramlab.run(write_experiment(folder, text))


def rows(results, **wanted):
    return [r for r in results.correlations.to_pylist() if wanted.items() <= r.items()]


def bigram_oracle():
    """Counts and ML bigram surprisal, and the words without digits in sample order."""
    pairs = Counter()
    for text in made_up_documents():
        pairs.update(zip([None, *text.split()], [*text.split(), 0], strict=True))
    counts, contexts, bits = Counter(), Counter(), Counter()
    for (before, word), n in pairs.items():
        counts[word] += n
        contexts[before] += n
    for (before, word), n in pairs.items():
        bits[word] -= n / counts[word] * math.log2(n / contexts[before])
    del counts[0]
    order = sorted((w for w in counts if not w.isdigit()), key=lambda w: (-counts[w], w))
    return counts, bits, order


@pytest.mark.parametrize("batch", [7, 1 << 18])
def test_correlations_equal_a_plain_computation(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(selection, "BATCH_WORDS", batch)
    counts, bits, order = bigram_oracle()
    results = run(tmp_path, ("[20, 50]", "[50, 20]"))

    found = rows(results, size="full", model="plain", kind="plain")
    assert [row["top"] for row in found] == [20, 50]
    for row in found:
        words = order[: row["top"]]
        lengths = [len(word) for word in words]
        assert row["words"] == row["top"]
        assert row["coverage"] == pytest.approx(sum(counts[w] for w in words) / (80 * 60))
        assert row["rho_unigram"] == pytest.approx(
            spearmanr(lengths, [-counts[w] for w in words])[0]
        )
        assert row["rho_context"] == pytest.approx(spearmanr(lengths, [bits[w] for w in words])[0])
    assert len(results.correlations) == 2 * 2 * 2 * 2
    chosen = results.run.analyses[0].selections[-1]
    assert (chosen.examined, chosen.steps[0].dropped) == (52, ("7", "1990"))
    table = results.words(size="full", model="plain")
    assert table["word"].to_pylist() == sorted(counts, key=lambda w: (-counts[w], w))
    assert [size.tokens for size in results.run.corpora[0].sizes] == [2400, 4800]


def test_a_run_from_memory_gives_the_worked_example(tmp_path):
    spec = {
        "models": {"cut": {"smoothing": "witten-bell", "weighting": "model", "min_count": 2}},
        "analyses": {"all": {"filters": [], "top": [2, 9]}},
    }
    results = ngramlab.run(spec, tmp_path / "out", documents=WORKED)
    words = results.words()
    assert words["word"].to_pylist() == ["c", "a", "b"]
    assert words["context_bits"].to_pylist() == pytest.approx([0.8360413, 1.082195735, 0.062650086])
    assert results.run.corpora[0].sizes[0].tokens == 17
    assert [(r["top"], r["words"]) for r in rows(results, kind="plain")] == [(2, 2), (9, 3)]
    assert any("only 3 pass" in text for text in results.warnings)


def test_the_saved_spec_repeats_the_run(tmp_path):
    first = run(tmp_path, ("order: 3", "order: [2, 3]"))
    record = json.loads((first.folder / "run.json").read_bytes(), parse_constant=pytest.fail)
    again = ngramlab.run(first.folder / "spec.yaml", tmp_path / "again", resources={"workers": 1})
    assert again.run.spec == record["spec"]
    assert (again.folder / "correlations.tsv").read_bytes() == (
        first.folder / "correlations.tsv"
    ).read_bytes()
    (file,), content = record["inputs"]["corpus"], (tmp_path / "corpus.txt").read_bytes()
    assert (file["bytes"], file["sha256"]) == (len(content), hashlib.sha256(content).hexdigest())


def test_controls_and_models_of_an_analysis(tmp_path):
    controls = "  mixed: {order: 2, shuffled: true}\n  held: {smoothing: ppm-c, held_out: 1}\n"
    results = run(
        tmp_path,
        ("analyses:\n", f"{controls}analyses:\n"),
        ("    top: [20, 50]", "    models: [held, mixed, plain]\n    top: 20"),
    )
    held, mixed, plain = rows(results, size="full", kind="plain")
    assert [r["shuffled"] for r in (held, mixed, plain)] == [False, True, False]
    assert mixed["rho_unigram"] == plain["rho_unigram"]
    assert mixed["rho_context"] != plain["rho_context"]
    assert pc.sum(results.words(size="full", model="held")["count"]).as_py() <= 3600


def test_our_own_values_from_a_file_give_the_same_rows(tmp_path):
    first = run(tmp_path)
    first.folder.rename(tmp_path / "first")
    values = "{values: first/words, where: {size: half, model: smooth}, size: half, tokens: 2400}"
    results = run(tmp_path, ("{order: 2}", values))
    keys = ["top", "coverage", "rho_unigram", "rho_context", "low", "high"]
    theirs = [[row[key] for key in keys] for row in rows(results, model="plain")]
    assert theirs == [
        [row[key] for key in keys] for row in rows(first, model="smooth", size="half")
    ]
    assert [(pair.size, pair.rho) for pair in results.run.analyses[0].agreements] == [("half", 1)]


def test_values_without_counts_take_the_corpus_counts(tmp_path):
    counts, _, order = bigram_oracle()
    lines = [f"{word.upper()};{len(word)},5" for word in reversed(order[:30])]
    (tmp_path / "lm.csv").write_text("\n".join(["Wort;Bits", "unseen;1", *lines]), "utf-8")
    results = run(tmp_path, ("{order: 2}", "{values: lm.csv, word: wort, context_bits: bits}"))
    words = results.words(model="plain")
    assert words["word"].to_pylist() == order[:30]
    assert words["count"].to_pylist() == [counts[word] for word in order[:30]]
    assert rows(results, model="plain", kind="plain")[0]["rho_context"] == pytest.approx(1)


def values_spec(folder, table):
    (folder / "v.tsv").write_text(table.replace(" ", "\t"))
    models = {"theirs": {"values": folder / "v.tsv"}}
    return {"models": models, "analyses": {"length": {"filters": []}}}


def test_values_need_no_corpus(tmp_path):
    table = "word count context_bits\nnull 2 4\nab 8 2\nabc 4 NA\na 16 1\nabcde 2 3\n"
    results = ngramlab.run(values_spec(tmp_path, table), tmp_path / "out")
    assert results.words()["unigram_bits"].to_pylist() == [1, 2, 3, 4, 4]
    row = rows(results, kind="plain")[0]
    assert (row["words"], row["coverage"], row["rho_context"]) == (4, None, pytest.approx(0.8))


@pytest.mark.parametrize(
    ("table", "line", "said"),
    [
        ("word count context_bits\nweg 2 4\nWeg 8 2\n", 3, "`weg` has a row already"),
        ("word count context_bits\na 2 4\nb 0.5 2\n", 3, "not a whole number"),
        ("word count context_bits\na 2 -4\nb 1 -2\n", 2, "log probabilities"),
        ("word count context_bits\na 2 4\nb 1 high\n", 3, "context_bits"),
        ("word context_bits\na 4\n", None, "no column `count`"),
    ],
)
def test_faults_in_values(tmp_path, table, line, said):
    with pytest.raises(ngramlab.InputError, match=said) as caught:
        api.check(values_spec(tmp_path, table), tmp_path / "out")
    assert caught.value.line == line


def test_a_fault_in_values_names_the_column_and_the_word(tmp_path):
    spec = values_spec(tmp_path, "word count WORD_BITS\na 2 -4\nb 1 -2\n")
    spec["models"]["theirs"]["context_bits"] = "WORD_BITS"
    with pytest.raises(ngramlab.InputError, match="`WORD_BITS` is mostly negative, as for `a`"):
        api.check(spec, tmp_path / "out")


class Probe(ngramlab.WordFilter):
    name: ClassVar[str] = "probe"
    seen: ClassVar[list] = []
    does: str = "keep"

    def keep(self, words):
        self.seen.append(len(words))
        if self.does == "raise" and len(words):
            raise KeyError("oops")
        lengths = np.asarray(pc.utf8_length(words.forms))
        answers = {"numbers": lengths, "nothing": lengths < 0, "little": lengths < 2}
        return answers.get(self.does, lengths > 0)


class Patchy(ngramlab.Outcome):
    name: ClassVar[str] = "patchy"
    missing: str = "nan"

    def measure(self, words):
        lengths = np.asarray(pc.utf8_length(words.forms), float)
        return np.where(lengths > 2, -lengths, float(self.missing))

    @property
    def falls_with_surprisal(self):
        return True


@pytest.fixture
def plugins():
    Probe.seen.clear()
    with offering(Probe, Patchy):
        yield


def test_filters_see_only_the_words_that_are_needed(tmp_path, plugins, monkeypatch):
    monkeypatch.setattr(selection, "_SMALLEST_BATCH", 1)
    run(tmp_path, ("no-numerals", "probe"), ("[20, 50]", "20"))
    assert Probe.seen == [0, 20, 20]  # The check, and then each size once for both models.


def test_words_without_a_value_are_dropped_and_counted(tmp_path, plugins):
    counts, _, order = bigram_oracle()
    long = [word for word in order[:50] if len(word) > 2]
    results = run(tmp_path, ("    top", "    outcomes: [patchy]\n    top"))
    row = rows(results, size="full", model="plain", top=50, kind="plain")[0]
    assert row["words"] == len(long)
    assert row["coverage"] == pytest.approx(sum(counts[word] for word in long) / 4800)
    expected = spearmanr([len(word) for word in long], [-counts[word] for word in long])[0]
    assert row["rho_unigram"] == pytest.approx(expected)
    assert results.scores["without_outcome"][-1].as_py() == 50 - len(long)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("no-numerals", "{type: probe, does: raise}", "filter `probe` .* raised KeyError"),
        ("no-numerals", "{type: probe, does: numbers}", "filter `probe` .* not true or false"),
        ("    top", "    outcomes: {type: patchy, missing: inf}\n    top", "`patchy` .* infinite"),
    ],
)
def test_a_faulty_plugin_is_named_and_leaves_nothing(tmp_path, plugins, old, new, said):
    with pytest.raises(ngramlab.PluginError, match=said):
        run(tmp_path, (old, new))
    assert not (tmp_path / "tiny-results").exists()


def test_a_filter_that_matches_nothing_stops_the_run(tmp_path, plugins):
    with pytest.raises(ngramlab.InputError, match="`probe` leaves `length` with no word") as caught:
        run(tmp_path, ("no-numerals", "no-numerals, {type: probe, does: nothing}"))
    assert caught.value.line == 15


def test_a_filter_that_matches_little_leads_the_report(tmp_path, plugins):
    assert not any(caveat.wrong_setting for caveat in run(tmp_path).run.warnings)
    results = run(tmp_path, ("no-numerals", "{type: probe, does: little}"))
    (sign,) = [caveat.text for caveat in results.run.warnings if caveat.wrong_setting]
    assert "‘probe’ keeps only 1 of" in sign


def test_a_store_and_values_both_use_the_corpus_lemmas(tmp_path):
    class Going(ngramlab.WordFilter):
        name: ClassVar[str] = "going"

        def keep(self, words):
            return np.array(["go" in lemmas for lemmas in words.lemmas().to_pylist()], bool)

    pairs = [("went", "go"), ("Gone", "go"), ("went", "go"), ("home", "home")]
    lines = [f"{n}\t{form}\t{lemma}" + "\t_" * 7 for n, (form, lemma) in enumerate(pairs, 1)]
    (tmp_path / "a.conllu").write_text("\n".join(lines) + "\n\n")
    spec = values_spec(tmp_path, "word count context_bits\nelse 9 1\ngone 5 2\nhome 2 3\n")
    spec["corpus"] = {"paths": ngramlab.count(tmp_path / "a.conllu", output=tmp_path / "store")}
    spec["models"]["ours"] = {}
    spec["analyses"]["length"]["filters"] = ["going"]
    with offering(Going):
        selections = ngramlab.run(spec, tmp_path / "out").run.analyses[0].selections
    kept = {chosen.models: chosen.kept for chosen in selections}
    assert kept == {("theirs",): ("gone",), ("ours",): ("went", "gone")}


def test_uneven_sizes_are_reported(tmp_path):
    spec = {
        "corpus": {"folds": 2},
        "sizes": {"half": 1},
        "models": {"m": {}},
        "analyses": {"a": {"filters": []}},
    }
    results = ngramlab.run(spec, tmp_path / "out", documents=["a bb ccc " * 3, "a"])
    assert results.run.corpora[0].sizes[0].share in (0.1, 0.9)
    assert any("50% of the folds" in text for text in results.warnings)


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("full: 4", "full: 5", 7, "takes 5 folds, but the corpus has 4"),
        ("order: 3", "held_out: 2", 10, "nothing to fit on"),
        ("no-numerals", "dictionary", 15, "lemmatiser"),
        ("{order: 2}", "{values: VALUES, size: ful}", 9, "did you mean `full`"),
        ("  paths: [corpus.txt]\n", "", 2, "no files"),
    ],
)
def test_faults_are_found_before_counting(tmp_path, tmp_path_factory, old, new, line, said):
    values = tmp_path_factory.mktemp("values") / "v.csv"
    values.write_text("word,context_bits\na,1\n")
    new = new.replace("VALUES", values.as_posix())
    spec = write_experiment(tmp_path, SPEC.replace(old, new))
    with pytest.raises(ngramlab.InputError, match=said) as caught:
        ngramlab.run(spec, resources={"cache_dir": tmp_path / "cache"})
    assert caught.value.line == line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.txt", "tiny.yaml"]


def test_results_for_pandas_and_jupyter(tmp_path):
    results = run(tmp_path, ("name: tiny", "name: <script>"))
    assert results.to_pandas().shape == results.correlations.shape
    assert "<table" in results._repr_html_()
    assert "<script>" not in results._repr_html_()
    assert results.figures()["correlations-length"].axes
    with pytest.raises(ngramlab.InputError, match="did you mean `plain`"):
        results.words(model="plane")


def test_compare_keeps_every_number(tmp_path):
    first = run(tmp_path, ("plain:", '"NA":'))
    first.folder.rename(tmp_path / "one")
    second = run(tmp_path, ("[20, 50]", "all"))
    compared = api.compare([tmp_path / "one", second.folder], tmp_path / "both")
    expected = first.correlations.to_pylist() + second.correlations.to_pylist()
    for row, original in zip(compared.correlations.to_pylist(), expected, strict=True):
        assert row == original | {"experiment": "one" if row["top"] else "tiny-results"}
    assert (tmp_path / "both" / "comparison.pdf").exists()
    with pytest.raises(ngramlab.InputError, match="did not write"):
        api.compare([tmp_path / "one"], second.folder)
    with pytest.raises(ngramlab.InputError, match="not the folder of a run"):
        api.compare([tmp_path])


def test_a_word_with_infinite_bits_is_not_covered(tmp_path):
    lines = [f"{'a' * i},{201 - i},{'inf' if i == 1 else i % 7}" for i in range(1, 201)]
    (tmp_path / "v.csv").write_text("\n".join(["word,count,context_bits", *lines]))
    spec = {
        "models": {"theirs": {"values": tmp_path / "v.csv", "tokens": 30_000}},
        "analyses": {"length": {"filters": []}},
        "statistics": {"replications": 0},
    }
    results = ngramlab.run(spec, tmp_path / "results")
    (row,), (sample,) = rows(results, kind="plain"), results.scores.to_pylist()
    assert (row["words"], row["coverage"]) == (199, sum(range(200)) / 30_000)
    assert (sample["words"], sample["without_outcome"]) == (199, 1)


def test_the_documents_are_listed_with_their_folds(tmp_path):
    results = run(tmp_path)
    with (results.folder / "documents.tsv").open(encoding="utf-8") as file:
        listed = list(csv.DictReader(file, delimiter="\t"))
    assert [(row["id"], row["tokens"]) for row in listed] == [
        (f"corpus.txt:{number}", "60") for number in range(1, 81)
    ]
    in_half = zip(made_up_documents(), listed, strict=True)
    counts = Counter(w for text, row in in_half if int(row["fold"]) <= 2 for w in text.split())
    words = results.words(size="half", model="plain").to_pydict()
    assert dict(zip(words["word"], words["count"], strict=True)) == counts


def test_the_samples_have_each_analysed_word_with_its_values(tmp_path):
    counts, bits, order = bigram_oracle()
    samples = run(tmp_path).samples()
    assert samples.column_names == [
        *("corpus", "analysis", "size", "word", "count", "unigram_bits"),
        *("characters", "plain", "smooth"),
    ]
    full = samples.filter(pc.equal(samples["size"], "full")).to_pydict()
    assert full["word"] == order[:50]
    assert full["count"] == [counts[word] for word in order[:50]]
    assert full["characters"] == [len(word) for word in order[:50]]
    assert full["plain"] == pytest.approx([bits[word] for word in order[:50]])


def test_the_added_twin_changes_no_other_value(tmp_path):
    without = run(tmp_path)
    words = without.words().to_pylist()
    checked = run(tmp_path, (", cross_check: false", ""))
    assert list(checked.run.models) == ["plain", "smooth", "cross-validated"]
    assert [row for row in rows(checked) if row["model"] != "cross-validated"] == rows(without)
    assert [
        row for row in checked.words().to_pylist() if row["model"] != "cross-validated"
    ] == words
