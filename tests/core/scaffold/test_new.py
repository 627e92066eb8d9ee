import tomllib

import pytest

from ngramlab.plugin.registry import installed
from ngramlab.plugin.scaffold import KINDS, TEMPLATES
from support.experiments import command
from support.packages import install, python


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A new package of each kind, installed in `site`."""
    folder = tmp_path_factory.mktemp("new")
    for kind in TEMPLATES:
        result = command("plugins", "new", kind, f"my-{kind}", "-o", folder / kind)
        assert result.exit_code == 0, result.output
    install(folder / "site", *(folder / kind for kind in TEMPLATES))
    return folder


def test_every_kind_has_a_template():
    assert set(KINDS) == {component.kind for component in installed().components()}


def test_their_own_tests_pass(folder, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # They need none of ours.
    python("-m", "pytest", *TEMPLATES, site=folder / "site", cwd=folder)


def test_their_specs_are_valid_and_one_study_runs_with_the_kinds_that_make_it(folder):
    # One process and one small run: starting and drawing are what takes the time.
    spec = {
        "corpus": {"reader": "demo", "language": "en", "folds": 1, "max_tokens": 20_000},
        "models": {"a": {"type": "my-predictor"}, "b": {"type": "my-language-model"}},
        "analyses": {"halves": {"type": "my-analysis", "filters": [], "top": [200]}},
    }
    code = "import sys, ngramlab; [ngramlab.check(spec) for spec in sys.argv[1:]]; "
    code += f"ngramlab.run({spec}, 'out')"
    specs = [folder / kind / "experiment.yaml" for kind in TEMPLATES]
    python("-c", code, *specs, site=folder / "site", cwd=folder)
    report = (folder / "out" / "report.html").read_text("utf-8")
    assert "at high values of burstiness" in report
    assert "at high values of surprisal under a cache model" in report
    assert len((folder / "out" / "my-analysis.tsv").read_text("utf-8").splitlines()) == 3


@pytest.mark.parametrize("kind", TEMPLATES)
def test_pip_is_never_sent_to_fetch_ngramlab(folder, kind):
    project = tomllib.loads((folder / kind / "pyproject.toml").read_text("utf-8"))
    assert "ngramlab" not in str([project["project"]["dependencies"], project["build-system"]])


@pytest.mark.parametrize("name", ["My Idea", "../up", "3d", "a--b", "null", "é", "ml", "plugins"])
def test_a_name_that_would_not_work_is_refused(name, tmp_path):
    assert command("plugins", "new", "smoother", name, "-o", tmp_path / "new").exit_code == 2
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert command("plugins", "new", "filter", "idea", "-o", tmp_path).exit_code == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
