"""Whole studies from a spec, with their reports, against the last release."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import inputs
from main_job import MODELS
from tables import as_long
from timing import NGRAMLAB, SCRATCH, SHARED, in_turns

RELEASE = "78548cd"


def released_program():
    """Install the release from this repository's history, and return its command."""

    def install(folder):
        subprocess.run(["git", "clone", "-q", Path(__file__).parents[2], folder], check=True)
        subprocess.run(["git", "checkout", "-q", RELEASE], cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
        subprocess.run([folder / ".venv/bin/pip", "install", "-q", folder], check=True)

    return inputs.made(f"release-{RELEASE}", install) / ".venv/bin/ngramlab"


def run(name, spec, program=NGRAMLAB):
    """Return a function that saves a spec, and returns the command that runs it."""

    def command():
        shutil.rmtree(SCRATCH / f"{name}-results", ignore_errors=True)
        (path := SCRATCH / f"{name}.yaml").write_text(json.dumps(spec, default=str))
        return [program, "run", path]

    return command


def against_release(job, spec, repeats):
    # The release has no cross-validated check, so it is left out here too.
    unchecked = spec | {"statistics": spec.get("statistics", {}) | {"cross_check": False}}
    commands = {"now": run("now", unchecked), "then": run("then", spec, released_program())}
    timed = in_turns(commands, repeats)
    return as_long(job, timed["now"], f"commit {RELEASE}", timed["then"])


def german_example():
    lemma_list = {"type": "lemma-list", "path": SHARED / "data/annotated/de-lemmas.txt"}
    tops = [12_500 * 2**i for i in range(5)]
    spec = {
        "corpus": {"paths": inputs.GERMAN, "language": "de", "folds": 16},
        "sizes": {"quarter": 4, "half": 8, "full": 16},
        "models": MODELS,
        "analyses": {"length": {"filters": [lemma_list, "no-numerals"], "top": tops}},
        "statistics": {"partial": "ranks-first", "replications": 10_000},
    }
    return against_release("The paper's design on 80 million German tokens", spec, 3)


def one_novel():
    spec = {
        "corpus": inputs.in_format("lines", "novel") | {"language": "en"},
        "models": MODELS,
        "analyses": {"length": {"filters": ["no-numerals"], "top": [1000]}},
    }
    return against_release("Two models of one novel", spec, 7)


def measure():
    return [german_example(), one_novel()]
