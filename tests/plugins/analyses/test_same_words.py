"""`same_words` tests every model of a correlation on the words for which all have a value."""

import csv

import pyarrow.parquet as pq
import pytest
from scipy.stats import spearmanr

from support.experiments import command, made_up_documents


@pytest.mark.usefixtures("without_report")
@pytest.mark.parametrize("same_words", [False, True])
def test_a_model_with_gaps_narrows_the_others_only_on_request(tmp_path, same_words):
    documents = made_up_documents()
    some = sorted(set(" ".join(documents).split()))[::2]
    (tmp_path / "a.txt").write_text("\n".join(documents), "utf-8")
    lines = ["word\tcontext_bits", *(f"{word}\t{2 + i % 7}" for i, word in enumerate(some))]
    (tmp_path / "some.tsv").write_text("\n".join(lines), "utf-8")
    (tmp_path / "a.yaml").write_text(
        "corpus: {paths: [a.txt], reader: lines, tokenizer: whitespace}\n"
        "models: {dp: {type: dispersion}, some: {values: some.tsv, falls: false}}\n"
        f"analyses: {{length: {{filters: [], top: [1000], same_words: {same_words}}}}}\n"
        "statistics: {replications: 0}\n"
    )
    done = command("run", tmp_path / "a.yaml", "-o", tmp_path / "out")
    assert done.exit_code == 0, done.output
    words = pq.read_table(tmp_path / "out/samples.parquet").to_pylist()
    used = {w["word"]: round(w["dp"], 10) for w in words if w["dp"] is not None}
    used = {word: dp for word, dp in used.items() if word in some or not same_words}
    with (tmp_path / "out/correlations.tsv").open(encoding="utf-8-sig") as file:
        row = next(r for r in csv.DictReader(file, delimiter="\t") if r["model"] == "dp")
    assert int(row["words"]) == len(used)
    expected = spearmanr(list(map(len, used)), list(used.values())).statistic
    assert float(row["rho_context"]) == pytest.approx(expected, abs=1e-9)
