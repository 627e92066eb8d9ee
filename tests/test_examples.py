"""The examples run as they stand, given their data."""

import shutil
from pathlib import Path

import pytest

import ngramlab
from ngramlab.corpus.folds import assign_folds
from support.engines import zipf_documents
from support.plain_model import PlainModel, count_ngrams

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
WITH_SHARED_DATA = sorted(
    spec for spec in EXAMPLES.glob("*/*.yaml") if spec.parent.name not in ("dereko", "plugins")
)
# A form, and its phones in SAMPA. The lemma list has the first six lemmas.
WORDS = {
    "der": "d e: 6",
    "Häuser": "h OY z 6",
    "ging": "g I N",
    "Freunde": "f r OY n d @",
    "wunderbar": "v U n d 6 b a: 6",
    "Zeitungen": "ts aI t U N @ n",
    "Mühle": "m y: l @",
    "1990": "n OY n",
}
LEMMA_LIST = (
    "# Lizenz\nder,die,das 0\nHaus 7\ngehen 6\nFreund 8\nwunderbar 11\nZeitung 9\nschön 7\n"
)


@pytest.mark.parametrize("spec", WITH_SHARED_DATA, ids=lambda spec: spec.stem)
def test_the_spec_and_its_data_are_in_order(shared, spec):
    assert spec.stem in str(ngramlab.check(spec))


def test_the_paper_example_is_the_template():
    template = ROOT / "core/ngramlab/spec/templates/paper.yaml"
    assert (EXAMPLES / "dereko/dereko.yaml").read_bytes() == template.read_bytes()


def partitur():
    lines, sample = ["SAM: 16000", "LBD:"], 0
    for index, (word, phones) in enumerate(WORDS.items()):
        lines += [f"ORT: {index} {word}", f"KAN: {index} {phones.replace(' ', '')}"]
        for phone in phones.split():
            lines.append(f"MAU: {sample} 799 {index} {phone}")
            sample += 800
    return "\n".join(lines) + "\n"


def test_the_paper_example_runs_on_files_in_the_papers_formats(tmp_path):
    spelling = dict(zip((f"w{i}" + "ü" * i for i in range(8)), WORDS, strict=True))
    documents = [[spelling[word] for word in d] for d in zipf_documents(320, len(WORDS), 600)]
    folder = tmp_path / "dereko"
    ngramlab.count(documents=documents, folds=16, lowercase=False, format="dereko", output=folder)
    (folder / "key.tsv").rename(folder / "case_ignore_padded_key.tsv")
    (tmp_path / "lemmas.txt").write_text(LEMMA_LIST, encoding="iso-8859-15")
    (tmp_path / "bas").mkdir()
    (tmp_path / "bas/a.par").write_text(partitur(), encoding="utf-8")

    results = ngramlab.run(shutil.copy(EXAMPLES / "dereko/dereko.yaml", tmp_path))

    figures = {"correlations-length", "correlations-length-truncated", "correlations-production"}
    assert figures <= {path.stem for path in tmp_path.glob("dereko-results/figures/*.pdf")}
    rows = [row for row in results.correlations.to_pylist() if "truncated" not in row["model"]]
    assert {(row["outcome"], row["words"]) for row in rows} == {
        (outcome, 6) for outcome in ("characters", "duration", "syllables")
    }
    fold = assign_folds(len(documents), 16, seed=1)
    half = [[word.lower() for word in d] for d, f in zip(documents, fold, strict=True) if f < 8]
    expected = PlainModel(count_ngrams(half, 3), "witten-bell", 40).values("model")
    actual = results.words(size="half", model="smoothed-truncated").to_pylist()
    assert {row["word"]: row["context_bits"] for row in actual} == pytest.approx(
        {word: values[2] for word, values in expected.items()}
    )
