"""The main job, which is the per-word table, against its peers and against itself."""

import json
import sys
from pathlib import Path

import inputs
import numpy as np
import pyarrow.parquet as pq
from tables import as_fast, as_long
from timing import NGRAMLAB, SCRATCH, SHARED, TABLE, in_turns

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


def as_flags(corpus):
    """Return a corpus's paths and reader as arguments."""
    reader = corpus["reader"]
    written = reader if isinstance(reader, str) else json.dumps(reader, default=str)
    return [*corpus["paths"], "--reader", written]


def largest_difference(first, second):
    """Compare two per-word tables, which must have the same words and counts."""
    order = [("model", "ascending"), ("word", "ascending")]
    a, b = (pq.read_table(SCRATCH / name).sort_by(order) for name in (first, second))
    assert all(a[key].to_pylist() == b[key].to_pylist() for key in ("word", "count"))
    bits = ("unigram_bits", "context_bits")
    return max(float(np.abs(a[key].to_numpy() - b[key].to_numpy()).max()) for key in bits)


def against_duckdb():
    text = inputs.german_text()
    duckdb = [sys.executable, SHARED / "peers/duckdb_words.py", text, SCRATCH / "duckdb.parquet"]
    timed = in_turns(
        {
            "ours": words(text, *inputs.TOKENISED),
            "duckdb": duckdb,
            "raw": words(*inputs.GERMAN, "--language=de", output="raw.parquet"),
            "1GiB": words(text, *inputs.TOKENISED, "--memory=1GiB", output="small.parquet"),
        }
    )
    for other in ("duckdb.parquet", "small.parquet"):
        assert largest_difference("words.parquet", other) < 1e-10
    ours = timed["ours"]
    return [
        as_fast("80 million tokens, tokenised", ours, "DuckDB", timed["duckdb"]),
        as_long("The same under `--memory 1GiB`", timed["1GiB"], "no limit", ours),
        as_long("The same from raw `.jsonl.zst`", timed["raw"], "tokenised", ours),
    ]


def with_one_smoother():
    common = [NGRAMLAB, "words", inputs.german_text(), *inputs.TOKENISED, "-o", TABLE]
    timed = in_turns(
        {
            "built in": [*common, "--smoothing=witten-bell"],
            "cross-validated": [*common, "--smoothing=witten-bell", "--cross-validated"],
            "plugin": [*common, "--smoothing=pitman-yor", "--plugin", PITMAN_YOR],
        }
    )
    built_in = timed["built in"]
    return [
        as_long("One smoother, cross-validated", timed["cross-validated"], "in-sample", built_in),
        as_long("One smoother from a plugin", timed["plugin"], "built in", built_in),
    ]


def against_nltk():
    novel = inputs.in_format("lines", "novel")["paths"]
    timed = in_turns(
        {
            "ours": [NGRAMLAB, "words", *novel, *inputs.TOKENISED, "-o", SCRATCH / "novel.tsv"],
            "nltk": [sys.executable, "-c", NLTK_WORDS, *novel, SCRATCH / "nltk.tsv"],
        }
    )
    return [as_fast("One novel", timed["ours"], "`nltk.lm`", timed["nltk"])]


def small_files():
    corpora = inputs.in_format("text", "100M", 1000), inputs.in_format("lines", "100M")
    commands = (
        [NGRAMLAB, "words", *as_flags(corpus), "--tokenizer=whitespace", "-o", TABLE]
        for corpus in corpora
    )
    small, large = in_turns(dict(enumerate(commands))).values()
    return [as_long("100,000 files of 1,000 tokens", small, "ten files, as `lines`", large)]


def measure():
    return [*against_duckdb(), *with_one_smoother(), *against_nltk(), *small_files()]
