"""Compact models and scoring, against KenLM, on 5-gram models of the German text.

KenLM's ``build_binary`` and ``query`` must be on the path, and its Python module importable.
The comparisons use the start of the text, as KenLM's trie takes long to build.
"""

import re
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import numpy as np
from tables import alone, as_fast, as_long
from timing import NGRAMLAB, SCRATCH, Timing, in_turns, once
from toolkit import train

import ngramlab
from ngramlab.corpus.markers import START_ID
from ngramlab.lm.walking import blocks

ORDER, PART_BYTES, HELD_OUT_BYTES, SENTENCES = 5, 50_000_000, 3_000_000, 20_000


def split(text, folder):
    """Write the text without its end, its beginning, and its end."""
    data = text.read_bytes()
    end = data.rindex(b"\n", 0, -HELD_OUT_BYTES) + 1
    part = data.rindex(b"\n", 0, PART_BYTES) + 1
    for name, some in (("all", data[:end]), ("part", data[:part]), ("held-out", data[end:])):
        (folder / f"{name}.txt").write_bytes(some)


def perplexity(model, folder):
    return ngramlab.score(model, folder / "held-out.txt", reader="lines").perplexity


def count_ngrams(model):
    """Count a model's n-grams as ARPA does, without those that have several STARTs."""
    tree = ngramlab.load_model(model, verify=False).tree
    return len(tree.roots) + sum(
        int(np.diff(block.starts)[(block.contexts == START_ID).sum(axis=1) < 2].sum())
        for block in blocks(tree, 1 << 17)
    )


def compact_against_exact(folder):
    text, exact, compact = (folder / f"all.{end}" for end in ("txt", "model", "compact"))
    commands = {
        "exact": train(text, ORDER, exact),
        "compact": train(text, ORDER, compact, "--compact"),
    }
    timed, ngrams = in_turns(commands, repeats=1), count_ngrams(exact)
    small, large = (model.stat().st_size / ngrams for model in (compact, exact))
    change = perplexity(compact, folder) / perplexity(exact, folder) - 1
    return [
        as_long("Training a compact model", timed["compact"], "an exact one", timed["exact"]),
        [
            "Its bytes for each n-gram",
            f"{small:.2f}",
            f"exact: {large:.1f}",
            f"{small / large:.2f} ×",
        ],
        alone("The change in its perplexity", f"{change:+.3%}"),
    ]


def against_trie(folder):
    text, arpa, trie, compact = (
        folder / f"part.{end}" for end in ("txt", "arpa", "trie", "compact")
    )
    once(train(text, ORDER, arpa))
    once(train(text, ORDER, compact, "--compact"))
    once(["build_binary", "-q", "8", "-b", "8", "-a", "22", "trie", arpa, trie])
    (long := folder / "long.txt").write_bytes((folder / "held-out.txt").read_bytes() * 30)
    scoring = [NGRAMLAB, "score", compact, long, "--reader=lines"]
    query = ["sh", "-c", f'query -v summary "{trie}" < "{long}"']
    timed = in_turns({"ours": scoring, "theirs": query})
    ours, theirs = (model.stat().st_size / 1e6 for model in (compact, trie))
    sizes = [f"{ours:.0f} MB", f"KenLM's trie: {theirs:.0f} MB", f"{ours / theirs:.2f} ×"]
    return [
        ["The size of a compact model of 50 MB of text", *sizes],
        as_fast("Scoring 90 MB of text with it", timed["ours"], "`query`", timed["theirs"]),
    ]


def for_each(score, sentences):
    start = time.process_time()
    list(map(score, sentences))
    return Timing((time.process_time() - start) / len(sentences))


def against_python_module(folder):
    """Time sentences that our model has not been asked before, against kenlm's best of three."""
    import kenlm

    once(["build_binary", folder / "part.arpa", folder / "probing"])
    once(train(folder / "part.txt", ORDER, folder / "part.model"))
    text = (folder / "held-out.txt").read_text("utf-8")
    tokenised = list(islice(filter(str.strip, re.split(r"(?<= [.?!]) |\n", text)), SENTENCES))
    written = [re.sub(r" ([.,;:?!])", r"\1", sentence).capitalize() for sentence in tokenised]
    peer = kenlm.Model(str(folder / "probing"))
    theirs = min(for_each(peer.score, tokenised) for _ in range(3))
    for job, sentences, rules in (
        ("`model.score(sentence)`, tokenised", tokenised, {}),
        ("The same with the German tokeniser", written, {"language": "de", "lowercase": True}),
    ):
        model = ngramlab.load_model(folder / "part.model", **rules)
        model.score("a b’ c")  # This loads the kernels and the tokeniser.
        model.tree.cells.sum()  # This maps every page, as KenLM does when it loads.
        yield as_long(job, for_each(model.score, sentences), "`kenlm`", theirs)


def measure():
    with TemporaryDirectory(dir=SCRATCH) as name:
        split(inputs.german_text(), folder := Path(name))
        against_kenlm = [*against_trie(folder), *against_python_module(folder)]
        return [*compact_against_exact(folder), *against_kenlm]
