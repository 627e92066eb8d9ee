"""A cache key changes with all that the work depends on, and with nothing else."""

import json
import os
import shutil
from pathlib import Path

import pytest

import ngramlab
import ngramlab_plugins
from ngramlab.plugin.registry import installed
from ngramlab.runtime import source_code
from support.packages import python

KEYS = """
import json, ngramlab, third
from ngramlab.runtime.cache_keys import digest
from ngramlab.runtime.source_code import code_of
def key(part):  # As the engine would ask for it.
    return eval("digest(part)", {"__name__": "ngramlab.errors", "digest": digest, "part": part})
print(json.dumps({
    "counts": [code_of("ngramlab.engine.reading"), code_of("ngramlab.engine.counting")],
    "values": code_of("ngramlab.engine.values"),
    "conllu": key(ngramlab.Reader.model_validate("conllu")),
    "katz": key(ngramlab.Smoother.model_validate("katz")),
    "third": key(third.Third()),
}))
"""
THIRD = """
import ngramlab as lab
class Third(lab.Smoother):
    name = "third"
    libraries = ("declared",)
    def split(self, level):
        import imported
        from . import helper
"""


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def install_library(site, name, version):
    write(site / f"{name}-0.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")


def keys(site):
    return json.loads(python("-c", KEYS, site=site))


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    """A copy of ngramlab and a third party's plugin, and the keys that it gives."""
    site = tmp_path_factory.mktemp("first") / "site-packages"
    for package in (ngramlab, ngramlab_plugins):
        skip = shutil.ignore_patterns("*.nb?")
        shutil.copytree(package.__path__[0], site / package.__name__, ignore=skip)
    write(site / "third/__init__.py", THIRD)
    write(site / "third/helper.py", "")
    write(site / "third/data/weights.txt", "1")
    for name in ("declared", "imported"):
        install_library(site, name, 1)
    return site, keys(site)


def test_reinstalling_and_editing_the_report_change_no_key(installation, tmp_path):
    site, before = installation
    again = shutil.copytree(site, tmp_path / "site-packages", copy_function=shutil.copy)
    install_library(again, "unrelated", 1)
    for folder in ("report", "cli", "api"):
        for file in filter(Path.is_file, (again / "ngramlab" / folder).iterdir()):
            file.write_bytes(file.read_bytes() + b"\n")
    assert keys(again) == before


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("ngramlab/sorting/merging.py", {"counts", "values"}),
        ("ngramlab/estimation/recursion.py", {"values"}),
        ("ngramlab/io/columns.py", {"conllu"}),  # Which it reaches as `ngramlab.Rows`.
        ("ngramlab_plugins/smoothers/katz.py", {"katz"}),
        ("third/data/weights.txt", {"third"}),
        ("declared-0.dist-info/METADATA", {"third"}),
        ("imported-0.dist-info/METADATA", {"third"}),
    ],
)
def test_an_edit_changes_the_keys_of_the_work_that_uses_it(installation, edited, changed):
    site, before = installation
    original = (file := site / edited).read_bytes()
    file.write_bytes(original.replace(b"Version: 1", b"Version: 2") + b"\n")
    try:
        after = keys(site)
    finally:
        file.write_bytes(original)
    assert {name for name in before if after[name] != before[name]} == changed


def followed(module):
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found and name.startswith("ngramlab"):
            found.add(name)
            waiting += source_code._read(name).imports
    return found


def test_no_component_s_key_depends_on_the_report():
    for component in installed().components():
        if component.kind in ("reader", "language", "tokenizer", "smoother"):
            assert not [name for name in followed(component.__module__) if ".report" in name]


def test_the_key_has_every_module_that_python_loads_for_the_engine():
    script = "import sys, ngramlab.engine.values; print(*sys.modules)"
    loaded = {name for name in python("-c", script).split() if name.startswith("ngramlab.")}
    root = Path(ngramlab.__file__).parents[1]
    modules = {name for name in loaded if not (root / name.replace(".", os.sep)).is_dir()}
    assert "ngramlab.sorting.merging" in modules
    assert modules <= followed("ngramlab.engine.values")
