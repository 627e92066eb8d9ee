import csv
import html
import shutil
from pathlib import Path

import pytest

from support.packages import install, python

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"
PACKAGES = ["pitman-yor", "esperanto", "phonotactics", "weighted-error"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("examples") / "plugins")
    install(copy / "site", *(copy / name for name in PACKAGES))
    return copy


def test_their_own_tests_pass(folder):
    python("-m", "pytest", *PACKAGES, site=folder / "site", cwd=folder)


def test_an_experiment_runs_with_the_language_and_the_smoother(folder):
    python(
        "-m",
        "ngramlab.cli",
        "run",
        "experiment.yaml",
        "-o",
        "out",
        site=folder / "site",
        cwd=folder,
    )
    with (folder / "out" / "correlations.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ours = [row for row in rows if row["model"] == "pitman-yor"]
    assert {row["outcome"] for row in ours} == {"characters", "syllables"}
    assert all(-1 < float(row["rho_context"]) < 1 for row in ours)
    assert list((folder / "out" / "figures").glob("*.svg"))


def test_the_report_tells_of_the_predictor_and_the_analysis_in_their_own_words(folder):
    code = "import ngramlab; ngramlab.run('spelling.yaml', 'spelt')"
    python("-c", code, site=folder / "site", cwd=folder)
    report = html.unescape((folder / "spelt" / "report.html").read_text("utf-8"))
    for words in (
        "be predicted better from phonotactic surprisal than from frequency",
        "phonotactic surprisal fit length in characters",
        "‘spelling’ gave each word the mean surprisal of its characters",
        "Following Pimentel et al. (2023)",
    ):
        assert words in report
    with (folder / "spelt" / "weighted-errors.tsv").open(encoding="utf-8") as file:
        rows = {(row["model"], row["words"]) for row in csv.DictReader(file, delimiter="\t")}
    assert rows == {(model, top) for model in ("trigram", "spelling") for top in ("500", "1000")}


@pytest.mark.parametrize("name", ["phonotactics", "weighted-error"])
def test_a_predictor_or_an_analysis_takes_under_50_lines(name):
    (file,) = (EXAMPLES / name).glob("*.py")
    assert len(file.read_text("utf-8").splitlines()) < 50


def test_a_smoother_takes_at_most_25_lines():
    code = (EXAMPLES / "pitman-yor" / "ngramlab_pitman_yor.py").read_text("utf-8")
    assert len(code.splitlines()) <= 25
