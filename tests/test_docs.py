"""The manual's commands and code run, its specs are valid, and its reference and site are sound."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import ngramlab
from ngramlab.spec.document import SettingsDocument
from ngramlab.spec.experiment import Spec
from support.experiments import command

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"(?ms)(?:^<!-- ([^\n]*) -->\n)?^```(\w+)\n(.*?)^```")
PAGES = {
    page.relative_to(DOCS).as_posix(): BLOCK.findall(page.read_text(encoding="utf-8"))
    for page in sorted(DOCS.rglob("*.md"))
}
SPEC = {"corpus": {"reader": "demo"}, "models": {"m": {}}, "analyses": {"a": {"filters": []}}}


def pages_with(*languages):
    return [
        name for name, blocks in PAGES.items() if any(block[1] in languages for block in blocks)
    ]


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, (arguments, done.stderr.decode(errors="replace"))


def run_command(folder, *arguments):
    """Start a process only for a command that would leave a plugin or a cluster in this one."""
    if {"--plugin", "--executor"} & set(arguments):
        python(folder, "-m", "ngramlab.cli", *arguments)
    else:
        done = command(*arguments)
        assert done.exit_code == 0, (arguments, done.output)


@pytest.fixture(scope="module")
def chapters():
    reader = ngramlab.Reader.model_validate("demo")
    return [" ".join(words) for words in ngramlab.testing.read_documents(reader)[:40]]


@pytest.fixture
def project(tmp_path, chapters):
    """A folder with the files that the pages take the user to have."""
    for name in ("corpus", "novels", "held-out", "letters"):
        (tmp_path / name).mkdir()
        for number, text in enumerate(chapters):
            (tmp_path / name / f"{number}.txt").write_text(text, "ascii", "ignore")
    (tmp_path / "stimuli.csv").write_text("item,condition,region\n1,a,And God\n1,a,said.\n")
    ngramlab.count(tmp_path / "novels", output=tmp_path / "novels.counts")
    return tmp_path


@pytest.mark.parametrize("page", pages_with("sh", "python"))
def test_commands_and_code_run(page, project, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("NGRAMLAB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(project)
    if page == "how-to/large-corpora.md":
        run_command(project, "init")
    for remark, language, code in PAGES[page]:
        if remark.startswith("saved as "):
            (project / remark.removeprefix("saved as ")).write_text(code, encoding="utf-8")
        elif language == "python" and not remark.startswith("not run"):
            python(project, "-c", code)
        elif language == "sh" and not remark.startswith("not run"):
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "ngramlab"
                run_command(project, *arguments)


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_specs_are_valid_given_their_files(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "abbreviations.txt").write_text("Abk.\n")
    monkeypatch.setattr("ngramlab.io.sources.glob_matches", lambda path: [path])
    for remark, language, code in PAGES[page]:
        part = YAML(typ="safe").load(code) if language == "yaml" and not remark else {}
        if "language" in part:
            part = {"corpus": part}
        if "filters" in part:
            part = {"analyses": {"a": part}}
        SettingsDocument(SPEC | part).validate(Spec)


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(DOCS / "make_reference.py"))["pages"]().items():
        assert (DOCS / "reference" / name).read_text(encoding="utf-8") == text, (
            "run docs/make_reference.py"
        )


def test_the_reference_shows_no_escapes_and_no_class_names():
    generator = runpy.run_path(str(DOCS / "make_reference.py"))
    classes = [name for name in generator["SETTINGS_HEADINGS"] if re.match(r".+[A-Z]", name)]
    for text in generator["pages"]().values():
        assert "\\|" not in text
        assert not [name for name in classes if name in text]


def test_a_formula_with_an_unknown_command_stops_the_build():
    errors = pytest.importorskip("mkdocs.exceptions")
    typeset = runpy.run_path(str(DOCS / "site_hooks.py"))["typeset"]
    assert "<mfrac>" in typeset(r"\frac{a}{b}", "block")
    with pytest.raises(errors.PluginError, match="fraction"):
        typeset(r"\fraction{a}{b}", "block")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("mkdocs")
    folder = tmp_path_factory.mktemp("site")
    python(DOCS.parent, "-m", "mkdocs", "build", "--site-dir", folder)
    return folder


def test_the_site_needs_no_server_and_has_its_formulas_typeset(site):
    for name in PAGES:
        page = (site / name).with_suffix(".html").read_text(encoding="utf-8")
        assert not re.search(r'<(script|link|img)[^>]*(src|href)="(https?:)?/', page), name
        assert not re.search(r'<a [^>]*href="[^":]*/"', page), f"{name} links to a folder"
        prose = re.sub(r"(?s)<(code|script)\b.*?</\1>", "", page)
        assert not re.search(r"\$\$|\\[a-z(\[|]", prose), f"{name} shows LaTeX or an escape"
    assert "<mfrac>" in (site / "explanation/method.html").read_text(encoding="utf-8")


def test_tables_fit_a_laptop_screen_and_the_search_works_from_disk(site):
    browsers = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    cut_off = """tables => tables
        .filter(table => table.offsetWidth > table.closest('.document').offsetWidth + 1)
        .map(table => table.rows[0].innerText)"""
    with browsers.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
        for name in PAGES:
            page.goto((site / name).with_suffix(".html").as_uri())
            assert not page.eval_on_selector_all(".document table", cut_off), name
        page.goto((site / "search.html").as_uri() + "?q=katz")
        page.wait_for_selector("article a[href^='explanation/smoothers.html']")
