"""The main job, against its peers and against itself."""

import json
import shutil
import sys
from pathlib import Path

import inputs
import numpy as np
import pyarrow.parquet as pq
from timing import NGRAMLAB, SCRATCH, SHARED, in_turns, row

NLTK_WORDS = """
import collections, math, sys
from nltk.lm import MLE, WittenBellInterpolated
from nltk.util import everygrams, ngrams
lines = open(sys.argv[1], encoding="utf-8")
documents = [["<s>", "<s>", *line.lower().split(), "</s>"] for line in lines]
trigrams = collections.Counter(gram for document in documents for gram in ngrams(document, 3))
with open(sys.argv[2], "w", encoding="utf-8") as table:
    for model in MLE(3), WittenBellInterpolated(3):
        model.fit((everygrams(d, max_len=3) for d in documents), (w for d in documents for w in d))
        bits = collections.Counter()
        for (u, v, w), count in trigrams.items():
            bits[w] -= count * math.log2(model.score(w, (u, v)))
        for w, total in bits.items():
            print(w, model.counts[w], -model.logscore(w), total / model.counts[w], file=table)
"""
PITMAN_YOR = next((Path(__file__).parents[2] / "examples/plugins").rglob("ngramlab_pitman_yor.py"))
MODELS = {name: {"smoothing": name, "weighting": "model"} for name in ("ml", "witten-bell")}


def words(*arguments, output="words.parquet"):
    return [NGRAMLAB, "words", *arguments, "--weighting=model", "-o", SCRATCH / output]


def run(name, corpus, **settings):
    """Return the command that runs a spec; by default one whose statistics cost next to nothing."""
    spec = {
        "corpus": corpus,
        "models": MODELS,
        "analyses": {"length": {"filters": [], "top": [1000]}},
        "statistics": {"replications": 0},
    }
    path = SCRATCH / f"{name}.yaml"
    path.write_text(json.dumps(spec | settings, default=str))
    return [NGRAMLAB, "run", path]


def largest_difference(first, second):
    """Compare two per-word tables, which must have the same words and counts."""
    order = [("model", "ascending"), ("word", "ascending")]
    a, b = (pq.read_table(SCRATCH / name).sort_by(order) for name in (first, second))
    assert all(a[key].to_pylist() == b[key].to_pylist() for key in ("word", "count"))
    bits = ("unigram_bits", "context_bits")
    return max(float(np.abs(a[key].to_numpy() - b[key].to_numpy()).max()) for key in bits)


def against_duckdb():
    text = inputs.german_text()
    corpus = {"paths": text, "reader": "lines", "tokenizer": "whitespace", "folds": 16}
    timed = in_turns(
        {
            "ours": words(text, *inputs.TOKENISED),
            "duckdb": [
                sys.executable,
                SHARED / "peers/duckdb_words.py",
                text,
                SCRATCH / "duckdb.parquet",
            ],
            "raw": words(*inputs.GERMAN, "--language=de", output="raw.parquet"),
            "1GiB": words(text, *inputs.TOKENISED, "--memory=1GiB", output="small.parquet"),
            "one size": run("one-size", corpus),
            "three sizes": run("three-sizes", corpus, sizes={"quarter": 4, "half": 8, "full": 16}),
            "plugin": words(
                text,
                *inputs.TOKENISED,
                "--smoothing=pitman-yor",
                "--plugin",
                PITMAN_YOR,
                output="one.parquet",
            ),
            "built in": words(
                text, *inputs.TOKENISED, "--smoothing=witten-bell", output="one.parquet"
            ),
        }
    )
    timed |= in_turns(
        {
            "lmplz": [
                "lmplz",
                "-o3",
                "-S8G",
                "-T",
                SCRATCH,
                "--text",
                text,
                "--arpa",
                SCRATCH / "a.arpa",
            ],
        },
        repeats=1,
    )
    (SCRATCH / "a.arpa").unlink()
    ours, job = timed["ours"], "The per-word table"
    gaps = {n: largest_difference("words.parquet", f"{n}.parquet") for n in ("duckdb", "small")}
    agreement = {name: f"values differ by at most {gap:.0e}" for name, gap in gaps.items()}
    return [
        row(job, "DuckDB", ours, timed["duckdb"], 5, agreement["duckdb"]),
        row(job, "lmplz to ARPA", ours, timed["lmplz"], 12),
        row("From raw .jsonl.zst, `--language de`", "tokenised text", timed["raw"], ours, 1 / 1.6),
        row(
            "Under `--memory 1GiB`",
            "the default budget",
            timed["1GiB"],
            ours,
            1 / 1.5,
            agreement["small"],
        ),
        row("A run with three sizes", "one size", timed["three sizes"], timed["one size"], 1 / 1.8),
        row(
            "The third-party Pitman-Yor smoother",
            "`witten-bell`",
            timed["plugin"],
            timed["built in"],
            1 / 1.15,
        ),
    ]


def small_jobs():
    novel = inputs.in_format("lines", "novel")
    timed = in_turns(
        {
            "imports": [sys.executable, "-c", "import numpy, pydantic"],
            "help": [NGRAMLAB, "--help"],
            "check": [NGRAMLAB, "check", run("small", novel)[-1]],
        },
        repeats=15,
    )
    timed |= in_turns(
        {
            "novel": [
                NGRAMLAB,
                "words",
                *novel["paths"],
                *inputs.TOKENISED,
                "-o",
                SCRATCH / "novel.tsv",
            ],
            "nltk": [sys.executable, "-c", NLTK_WORDS, *novel["paths"], SCRATCH / "nltk.tsv"],
        }
    )
    return [
        row(
            "`ngramlab --help`",
            "`import numpy, pydantic`",
            timed["help"],
            timed["imports"],
            1 / 1.5,
        ),
        row(
            "`ngramlab check`", "`import numpy, pydantic`", timed["check"], timed["imports"], 1 / 3
        ),
        row("The per-word table of a novel", "nltk.lm", timed["novel"], timed["nltk"], 5),
    ]


def first_run():
    fresh = [
        "env",
        f"NUMBA_CACHE_DIR={SCRATCH / 'kernels'}",
        NGRAMLAB,
        "demo",
        "-o",
        SCRATCH / "demo",
    ]
    timed = in_turns(
        {
            "first": lambda: shutil.rmtree(SCRATCH / "kernels", ignore_errors=True) or fresh,
            "second": fresh,
        },
        repeats=1,
    )
    return [
        row("The first `ngramlab demo`, compiling", "the second", timed["first"], timed["second"])
    ]


def measure():
    return [*small_jobs(), *first_run(), *against_duckdb()]
