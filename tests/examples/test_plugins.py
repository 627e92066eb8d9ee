import csv
import shutil
from pathlib import Path

import pytest

from support.packages import install, python

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("examples") / "plugins")
    install(copy / "site", copy / "pitman-yor", copy / "esperanto")
    return copy


def test_their_own_tests_pass(folder):
    python("-m", "pytest", "pitman-yor", "esperanto", site=folder / "site", cwd=folder)


def test_an_experiment_runs_with_both(folder):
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


def test_a_smoother_takes_at_most_25_lines():
    code = (EXAMPLES / "pitman-yor" / "ngramlab_pitman_yor.py").read_text("utf-8")
    assert len(code.splitlines()) <= 25
