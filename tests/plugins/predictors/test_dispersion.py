"""Contextual diversity and DP against the method's example, and against their definitions."""

from math import log2

import pyarrow.parquet as pq
import pytest

from ngramlab import testing
from ngramlab_plugins.predictors.dispersion import ContextualDiversity, Dispersion
from support.experiments import command, made_up_documents

#: The corpus of the method's example of cross-validation and dispersion.
EXAMPLE = ["a b a c", "a b b", "b a d"]


def plain_diversity(documents, word):
    return -log2(sum(word in document for document in documents) / len(documents))


def plain_dp(documents, word):
    count, tokens = sum(d.count(word) for d in documents), sum(map(len, documents))
    return sum(abs(d.count(word) / count - len(d) / tokens) for d in documents) / 2


def test_the_worked_example():
    having = {"a": 3, "b": 3, "c": 1, "d": 1}
    diversity = {word: log2(len(EXAMPLE) / documents) for word, documents in having.items()}
    assert testing.predict(ContextualDiversity(), EXAMPLE) == pytest.approx(diversity)
    dp = {"a": 0.1, "b": 0.2, "c": 0.6, "d": 0.7}
    assert testing.predict(Dispersion(), EXAMPLE) == pytest.approx(dp)


@pytest.mark.usefixtures("without_report")
def test_a_study_has_the_plain_values_of_each_sizes_own_documents(tmp_path):
    documents = [text.split()[: 5 + i % 50] for i, text in enumerate(made_up_documents())]
    documents.append(documents[0])  # A copy is a document too; an empty line is none.
    (tmp_path / "a.txt").write_text("\n".join(map(" ".join, [*documents, []])) + "\n", "utf-8")
    (tmp_path / "a.yaml").write_text(
        "name: a\ncorpus: {paths: [a.txt], reader: lines, tokenizer: whitespace, folds: 4}\n"
        "sizes: {half: 2, full: 4}\nstatistics: {replications: 0}\n"
        "models: {cd: {type: contextual-diversity}, dp: {type: dispersion}}\n"
        "analyses: {length: {filters: [], top: [1000]}}\n"
    )
    done = command("run", tmp_path / "a.yaml", "-o", tmp_path / "out")
    assert done.exit_code == 0, done.output
    header, *listed = (tmp_path / "out/documents.tsv").read_text("utf-8-sig").splitlines()
    folds = [int(line.split("\t")[header.split("\t").index("fold")]) for line in listed]
    sizes = {
        "full": documents,
        "half": [d for d, f in zip(documents, folds, strict=True) if f <= 2],
    }
    rows = pq.read_table(tmp_path / "out/samples.parquet").to_pylist()
    assert {row["size"] for row in rows} == sizes.keys()
    for row in rows:
        assert row["cd"] == pytest.approx(plain_diversity(sizes[row["size"]], row["word"]))
        assert row["dp"] == pytest.approx(plain_dp(sizes[row["size"]], row["word"]))
