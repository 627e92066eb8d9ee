"""The paper's job on folds with its whole vocabulary, and its projection to the paper's size."""

import json
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import inputs
from main_path import MODELS
from scaling import as_flags, dereko, store_size
from timing import NGRAMLAB, SCRATCH, once

TYPES, ROWS, TRIGRAM_TYPES = 108_000_000, 14_000_000_000, 6_843_888_373
SIZES = {"quarter": 4, "half": 8, "full": 16}
#: Trigram types grow with this power of the tokens, from the German corpus to the paper's.
GROWTH = 0.836
SWEEPS = ("Summing counts", "Weighing contexts", "Estimating")
CACHE, RESULTS = SCRATCH / "paper-cache", SCRATCH / "paper-results"


def run_stages(folder):
    """Run the six models in this process, and print the seconds of each stage and the disk."""
    import ngramlab
    from ngramlab import progress
    from ngramlab.model import levels

    levels.SPOOLED_TOP_BLOCKS = 0  # At the paper's size, no table is small enough for that.
    seconds, peak, free = Counter(), [0], shutil.disk_usage(SCRATCH).free

    class Clock(progress.Display):
        @contextmanager
        def stage(self, title, total):
            start = time.perf_counter()
            yield lambda _: None
            seconds[title.split(" (")[0]] += time.perf_counter() - start

    def watch_disk():
        while True:
            peak[0] = max(peak[0], free - shutil.disk_usage(SCRATCH).free)
            time.sleep(0.5)

    threading.Thread(target=watch_disk, daemon=True).start()
    spec = {
        "corpus": dereko(folder),
        "sizes": SIZES,
        "models": MODELS,
        "analyses": {"length": {"filters": [], "top": [12_500 * 2**i for i in range(7)]}},
    }
    resources = {"memory": "16GB", "cache_dir": CACHE, "cache_limit": "1TB"}
    with progress.showing(Clock()):
        results = ngramlab.run(spec, RESULTS, resources=resources)
    types = sum(size.ngram_types[3] for size in results.findings.sizes)
    print(json.dumps({"stages": seconds, "disk": peak[0], "trigram_types": types}))


def merging_seconds():
    """Time two workers on all the cached runs: merging them, and also writing the result."""
    from ngramlab.storage.allocator import reuse_freed_memory
    from ngramlab.storage.keys import Layout
    from ngramlab.storage.merging import balanced_spans, merged
    from ngramlab.storage.runs import QUICK, write_run

    reuse_freed_memory()
    runs, layout = list(CACHE.glob("*/corpus-*/*.run")), Layout(3, TYPES + 2)

    def merge(span):
        for _ in merged([runs], layout, span, 1 << 19):
            pass

    def rewrite(span):
        path = CACHE / f"{span.start}.run"
        write_run(path, merged([runs], layout, span, 1 << 19), layout, 1 << 15, QUICK)
        path.unlink()

    found = {"runs": len(runs), "run_bytes": sum(run.stat().st_size for run in runs)}
    with ThreadPoolExecutor(2) as pool:
        for job in (rewrite, merge):
            start = time.perf_counter()
            list(pool.map(job, balanced_spans(runs, layout, 16)))
            found[job.__name__] = time.perf_counter() - start
    return found


def measure():
    folder, rows = inputs.paper_folds(TYPES, 12)
    store = SCRATCH / "paper.counts"
    shutil.rmtree(CACHE, ignore_errors=True)
    whole = once([sys.executable, __file__, folder])
    found = json.loads((SCRATCH / "last.log").read_text().splitlines()[-1])
    shutil.rmtree(RESULTS)
    found |= merging_seconds()
    limits = ["--cache-dir", CACHE, "--memory=16GB"]
    subprocess.run([NGRAMLAB, "count", *as_flags(dereko(folder)), *limits, "-o", store], check=True)
    found |= {"rows": rows, "store": store_size(store), **whole._asdict()}
    for path in (CACHE, store):
        shutil.rmtree(path)
    return found


def projection(found):
    """Return each part's measured seconds, and the factor by which the paper's job is larger."""
    stages, shares = dict(found["stages"]), [folds / 16 for folds in SIZES.values()]
    by_rows = ROWS / found["rows"]
    by_types = TRIGRAM_TYPES * sum(share**GROWTH for share in shares) / found["trigram_types"]
    sweeping = sum(stages.pop(title) for title in SWEEPS)
    merging = 2 * sum(shares) * found["merge"]  # Each size is swept twice.
    return {
        "Reading the folds": (stages.pop("Reading counts"), by_rows),
        "Joining each fold's runs (timed apart)": (found["rewrite"], by_rows),
        "Sweeps: merging the folds (timed apart)": (merging, by_rows),
        "Sweeps: summing, weighing and estimating": (sweeping - merging, by_types),
        "The key, unigrams and ordering the words": (
            found["seconds"] - sum(found["stages"].values()),
            1,
        ),
    } | {title: (seconds, 1) for title, seconds in stages.items()}


if __name__ == "__main__":
    run_stages(Path(sys.argv[1]))
