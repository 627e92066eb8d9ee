"""Whatever a plugin does wrong, on loading or in a run, the message names it."""

import sys

import pytest

import ngramlab
from ngramlab.plugin.registry import Registry, installed
from support import wrong_plugins as wrong
from support.experiments import SPEC, command, offering, write_experiment

PLUGIN = '''\
import ngramlab

class Half(ngramlab.Smoother):
    """Backs off half of the time."""
    name = "half"

    def split(self, level):
        return ngramlab.Split(level.count / level.context_tokens[level.context] / 2, 0.5)

@ngramlab.hookimpl
def ngramlab_components():
    return [Half]
'''
BROKEN = {
    "import error": ("import no_such_library\n" + PLUGIN, "no_such_library"),
    "syntax error": (PLUGIN + "(", "SyntaxError"),
    "exit": ("raise SystemExit(3)", "SystemExit"),
    "misspelt hook": (PLUGIN.replace("_components", "_component"), "ngramlab_component'"),
    "unmarked hook": (PLUGIN.replace("@ngramlab.hookimpl", ""), "marked @ngramlab.hookimpl"),
    "duplicate name": (PLUGIN.replace('"half"', '"witten-bell"'), "`witten-bell` comes from"),
    "duplicate in capitals": (PLUGIN.replace('"half"', '"ML"'), "comes from"),
    "misspelt method": (PLUGIN.replace("def split", "def spilt"), "does not define split"),
    "instance": (PLUGIN.replace("[Half]", "[Half()]"), "is not a component class"),
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution with one entry point where Python finds it."""
    names = []

    def install(name, code):
        names.append(name)
        (tmp_path / f"{name}.py").write_text(code)
        (info := tmp_path / f"{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[ngramlab]\npoint = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        installed.cache_clear()

    yield install
    installed.cache_clear()
    for name in names:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_package_is_named_and_leaves_the_rest_working(fault, install):
    code, cause = BROKEN[fault]
    install("a_broken", code)
    install("z_sound", PLUGIN.replace('"half"', '"sound"'))
    registry = Registry()
    registry.load_installed()
    assert list(registry.broken) == ["a_broken (point)"]
    assert cause in registry.broken["a_broken (point)"]
    assert registry.find("smoother", "sound").__module__ == "z_sound"
    for name in ("ml", "witten-bell"):
        assert registry.find("smoother", name).__module__.startswith("ngramlab_plugins")
    with pytest.raises(ngramlab.InputError, match=r"a_broken \(point\) did not load"):
        registry.find("smoother", "half")


def test_a_name_like_no_other_may_be_a_plugins():
    registry = Registry()
    registry.load_installed()
    for name, is_told in ("echo", True), ("witen-bell", False):
        with pytest.raises(ngramlab.InputError) as raised:
            registry.find("smoother", name)
        assert ("--plugin" in str(raised.value)) == is_told


def test_commands_warn_of_a_broken_package(install):
    install("a_broken", "import no_such_library")
    working = command("plugins", "check", "ml")
    assert working.exit_code == 0
    assert "a_broken (point) did not load" in working.stderr
    assert command("plugins", "check", "--kind", "tokenizer").exit_code == 1


@pytest.fixture
def plugin_file(tmp_path):
    yield (file := tmp_path / "half.py")
    installed().remove(str(file.resolve()))


def test_a_file_is_checked_alone_and_an_edit_counts(plugin_file):
    plugin_file.write_text(PLUGIN)
    result = command("plugins", "check", "--plugin", plugin_file)
    assert (result.exit_code, result.output.splitlines()[-1]) == (
        0,
        "1 passed, 0 failed, 0 skipped",
    )
    plugin_file.write_text(PLUGIN.replace("0.5", "0.4"))
    result = command("plugins", "check", "--plugin", plugin_file)
    assert result.exit_code == 1
    assert "sum to 0.9, not 1" in result.output


def test_a_file_that_does_not_load_gives_its_line(plugin_file):
    plugin_file.write_text("import ngramlab\n\nngramlab.Smother\n")
    result = command("plugins", "check", "--plugin", plugin_file)
    assert result.exit_code == 2
    assert "half.py:3: the plugin did not load" in result.output


def fail(*_):
    raise KeyError("oops")


PLACES = {
    "smoother": ("smoothing: witten-bell", "smoothing: wrong"),
    "tokenizer": ("tokenizer: whitespace", "tokenizer: wrong"),
    "language": ("tokenizer: whitespace", "language: wrong"),
    "reader": ("reader: lines", "reader: wrong"),
    "filter": ("[no-numerals]", "[wrong]"),
    "outcome": ("[no-numerals]", "[]\n    outcomes: [wrong]"),
    "lexicon": (
        "analyses:\n  length:",
        "lexicons: {l: wrong}\nanalyses:\n  length:\n    outcomes: [{type: duration, lexicon: l}]",
    ),
    "executor": ("", ""),
}
RAISED = "raised KeyError: 'oops'"
AT_FAULT = [
    (wrong.smoother(fail), RAISED),
    (wrong.tokenizer(fail), RAISED),
    (wrong.language(lower=fail), RAISED),
    (wrong.reader(fail), RAISED),
    (wrong.word_filter(fail), RAISED),
    (wrong.outcome(fail), RAISED),
    (wrong.made(ngramlab.Lexicon, load=fail), RAISED),
    (wrong.made(ngramlab.Executor, start=fail), RAISED),
    (wrong.WRONG["loses mass"][0], "not 1"),
    (wrong.WRONG["nan"][0], "not a number from 0 to 1"),
    (wrong.WRONG["skips a string"][0], "one list of tokens for each"),
    (wrong.WRONG["wrong batch"][0], "yielded Texts"),
    (wrong.WRONG["indices"][0], "not true or false"),
    (wrong.WRONG["infinite"][0], "infinite"),
    (wrong.WRONG["no word column"][0], "word"),
]


@pytest.mark.parametrize(("component", "fault"), AT_FAULT, ids=lambda v: getattr(v, "kind", v))
def test_a_run_names_the_plugin_at_fault(component, fault, tmp_path):
    spec = write_experiment(tmp_path, SPEC.replace(*PLACES[component.kind]))
    executor = "wrong" if component.kind == "executor" else "threads"
    with offering(component):
        result = command("run", spec, "--executor", executor)
    assert result.exit_code == 1, result.output
    assert f"the {component.kind} `wrong` from support.wrong_plugins" in result.stderr
    assert fault in result.stderr
