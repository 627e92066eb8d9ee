"""Large inputs: long texts, the paper's format with its whole vocabulary, and Dask."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import inputs
from main_path import MODELS, words
from timing import NGRAMLAB, SCRATCH, Timing, in_turns, once, row

PAPER_TYPES, PAPER_ROWS = 108_000_000, 14_000_000_000
DECOMPRESS = """
import lzma, sys
from concurrent.futures import ThreadPoolExecutor
def drain(path):
    with lzma.open(path) as file:
        while file.read(1 << 22):
            pass
with ThreadPoolExecutor(2) as pool:
    list(pool.map(drain, sys.argv[1:]))
"""
PARSE = """
import collections, sys, ngramlab
from concurrent.futures import ThreadPoolExecutor
sources = ngramlab.find_sources(sys.argv[2:])
reader = ngramlab.Reader.model_validate({"type": "dereko", "key": sys.argv[1]}).settle(sources)
with ThreadPoolExecutor(2) as pool:
    list(pool.map(lambda s: collections.deque(reader.read(ngramlab.Piece(s)), 0), sources))
"""


def dereko(folder):
    return {
        "paths": sorted(folder.glob("*.xz")),
        "reader": {"type": "dereko", "key": folder / "key.tsv"},
    }


def as_flags(corpus):
    reader = corpus["reader"]
    written = reader if isinstance(reader, str) else json.dumps(reader, default=str)
    return [*corpus["paths"], "--reader", written]


def xz_folds():
    folder, rows = inputs.paper_folds(3_000_000, 2)
    folds = dereko(folder)
    timed = in_turns(
        {
            "xz": [sys.executable, "-c", DECOMPRESS, *folds["paths"]],
            "parse": [sys.executable, "-c", PARSE, folder / "key.tsv", *folds["paths"]],
            "words": words(*as_flags(folds)),
        }
    )
    return [
        row(
            f"Reading {rows:,} rows of xz folds",
            "decompressing",
            timed["parse"],
            timed["xz"],
            1 / 1.25,
        ),
        row("`words` on them", "decompressing", timed["words"], timed["xz"], 1 / 2.5),
    ]


def dask_workers():
    command = words(inputs.generated_text(400_000_000), *inputs.TOKENISED, "--executor=dask")
    timed = in_turns({n: [*command, f"--workers={n}"] for n in (1, 2)}, repeats=1)
    # The workers are other processes, whose memory is not in these figures.
    two, one = (Timing(timed[n].seconds, 0) for n in (2, 1))
    return [row("400 million tokens, two Dask workers", "one", two, one, 1.6)]


def long_texts():
    sizes = {80_000_000: 3, 2_000_000_000: 1}
    return [
        {
            "tokens": tokens,
            **in_turns(
                {0: words(inputs.generated_text(tokens), *inputs.TOKENISED, "--memory=4GB")},
                repeats,
            )[0]._asdict(),
        }
        for tokens, repeats in sizes.items()
    ]


def store_size(folder):
    from ngramlab.storage.merging import count_rows

    runs = list(folder.glob("*.run"))
    sizes = {"runs": runs, "all": folder.iterdir()}
    return {"rows": count_rows(runs)} | {
        k: sum(f.stat().st_size for f in v) for k, v in sizes.items()
    }


def paper_stages(folder, cache):
    """Run the paper's six models in this process, and print the seconds and disk of each stage."""
    import ngramlab
    from ngramlab import progress

    seconds, peak, free = Counter(), [0], shutil.disk_usage(SCRATCH).free

    class Clock(progress.Display):
        @contextmanager
        def stage(self, title, total):
            start = time.perf_counter()
            yield lambda _: None
            seconds[title] += time.perf_counter() - start

    def watch_disk():
        while True:
            peak[0] = max(peak[0], free - shutil.disk_usage(SCRATCH).free)
            time.sleep(0.5)

    threading.Thread(target=watch_disk, daemon=True).start()
    spec = {
        "corpus": dereko(folder),
        "sizes": {"quarter": 4, "half": 8, "full": 16},
        "models": MODELS,
        "analyses": {"length": {"filters": [], "top": [12_500 * 2**i for i in range(7)]}},
    }
    with progress.showing(Clock()):
        ngramlab.run(
            spec,
            SCRATCH / "paper-results",
            resources={"memory": "16GB", "cache_dir": cache, "cache_limit": "1TB"},
        )
    print(json.dumps({"stages": seconds, "disk": peak[0]}))


def paper_scale():
    folder, rows = inputs.paper_folds(PAPER_TYPES, 12)
    cache, store = SCRATCH / "paper-cache", SCRATCH / "paper.counts"
    shutil.rmtree(cache, ignore_errors=True)
    whole = once([sys.executable, __file__, folder, cache])
    result = json.loads((SCRATCH / "last.log").read_text().splitlines()[-1])
    shutil.rmtree(SCRATCH / "paper-results")
    subprocess.run(
        [
            NGRAMLAB,
            "count",
            *as_flags(dereko(folder)),
            "--cache-dir",
            cache,
            "--memory=16GB",
            "-o",
            store,
        ],
        check=True,
    )
    result |= {"rows": rows, "store": store_size(store), **whole._asdict()}
    for path in (cache, store):
        shutil.rmtree(path)
    return result


def measure():
    return {
        "rows": [*xz_folds(), *dask_workers()],
        "texts": long_texts(),
        "german_store": store_size(inputs.german_store()),
    }


if __name__ == "__main__":
    paper_stages(*map(Path, sys.argv[1:]))
