"""The paper's job on folds with its whole vocabulary, and its projection to the paper's size."""

import json
import os
import shutil
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import inputs
from main_job import MODELS
from tables import markdown
from timing import SCRATCH, once

import ngramlab
from ngramlab import progress
from ngramlab.engine import values
from ngramlab.engine.engine import Engine
from ngramlab.estimation import levels
from ngramlab.spec.corpus import CorpusSpec

TYPES, ROWS, TRIGRAM_TYPES = 108_000_000, 14_000_000_000, 6_843_888_373
SIZES = {"quarter": 4, "half": 8, "full": 16}
#: Trigram types grow with this power of the tokens, from the German corpus to the paper's.
GROWTH = 0.836
#: Bigram types for each trigram type in the German corpus. The share falls as a corpus grows.
BIGRAMS = 0.27
#: About 10 where the level is kept between the sweeps, and 16 in the exchange.
BYTES_PER_BIGRAM = 26
SWEEPS = ("Summing counts", "Weighing contexts", "Estimating")
CACHE, RESULTS = SCRATCH / "paper-cache", SCRATCH / "paper-results"
RESOURCES = {"memory": "16GB", "cache_dir": CACHE, "cache_limit": "1TB"}


def dereko(folder):
    reader = {"type": "dereko", "key": folder / "key.tsv"}
    return {"paths": sorted(folder.glob("*.xz")), "reader": reader}


def drop_from_memory(files):
    """Have files read from the disk next time, as they would be at the paper's size."""
    os.sync()
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class Clock(progress.Display):
    """Times each stage, which starts with no counts in the page cache."""

    def __init__(self):
        self.seconds, self.preparing = Counter(), 0.0

    @contextmanager
    def stage(self, title, total):
        before = time.perf_counter()
        # Files that end in a number hold a level's blocks.
        drop_from_memory([*CACHE.rglob("*.run"), *CACHE.rglob("*.xz"), *CACHE.rglob("*.[23]")])
        start = time.perf_counter()
        self.preparing += start - before
        yield lambda _: None
        self.seconds[title.split(" (")[0]] += time.perf_counter() - start


def whole_job(folder):
    """Run the six models in this process, and return the seconds of each stage and the disk."""
    levels.STORED_TOP_BLOCKS = 0  # At the paper's size, no table is small enough for that.
    peak, free, rows = [0], shutil.disk_usage(SCRATCH).free, []

    def counting_rows(job, table):
        derived = levels.derive_levels(job, table)
        rows.extend(derived.work(derived.order))
        return derived

    values.derive_levels = counting_rows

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
        "statistics": {"cross_check": False},
    }
    with progress.showing(clock := Clock()):
        ngramlab.run(spec, RESULTS, resources=RESOURCES)
    return {
        "stages": clock.seconds,
        "preparing": clock.preparing,
        "disk": peak[0],
        "run_bytes": sum(run.stat().st_size for run in CACHE.glob("*/corpus-*/*.run")),
        "ngram_types": sum(rows),
    }


def long_folds_seconds(folder):
    """Time reading the folds joined into two, which like the paper's spill many runs each."""
    corpus, joined = dereko(folder), [CACHE / f"{i}.tsv.xz" for i in range(2)]
    CACHE.mkdir()
    for i, path in enumerate(joined):
        with path.open("wb") as file:
            file.writelines(fold.read_bytes() for fold in corpus["paths"][i::2])
    with progress.showing(clock := Clock()), Engine(ngramlab.Resources(**RESOURCES)) as engine:
        engine.read(CorpusSpec(**corpus | {"paths": joined}))
    return clock.seconds["Reading counts"]


def measure():
    folder, rows = inputs.paper_folds(TYPES, 12)
    shutil.rmtree(CACHE, ignore_errors=True)
    whole = once([sys.executable, __file__, folder])
    found = json.loads((SCRATCH / "last.log").read_text().splitlines()[-1])
    for path in (CACHE, RESULTS):
        shutil.rmtree(path)
    found |= {"rows": rows, "long_folds": long_folds_seconds(folder), **whole._asdict()}
    shutil.rmtree(CACHE)
    print(json.dumps(found), file=sys.stderr)
    return found


def projected_trigram_types():
    """Return the trigram types of the paper's three sizes together."""
    return TRIGRAM_TYPES * sum((folds / 16) ** GROWTH for folds in SIZES.values())


def projection(found):
    """Return each part's measured seconds, and the factor by which the paper's job is larger."""
    stages, by_rows = found["stages"], ROWS / found["rows"]
    assert "Merging counts" not in stages, "the folds were cut into more runs than the paper's"
    by_types = projected_trigram_types() * (1 + BIGRAMS) / found["ngram_types"]
    summing, sweeping = stages["Adding up the folds"], sum(stages[title] for title in SWEEPS)
    rest = found["seconds"] - found["preparing"] - stages["Reading counts"] - summing - sweeping
    return {
        "Unpacking, reading and sorting the folds": (found["long_folds"], by_rows),
        "Adding up the folds of each size": (summing, by_rows),
        "Estimating the six models": (sweeping, by_types),
        "The vocabulary, the statistics and the report": (rest, 1),
    }


def projected_disk(found):
    """Add the paper's counts and bigrams to the measured peak, which has all that is per word."""
    counts = found["run_bytes"] / found["rows"] * (ROWS + projected_trigram_types())
    return found["disk"] + counts + TRIGRAM_TYPES * BIGRAMS * BYTES_PER_BIGRAM


def section():
    found = measure()
    parts = projection(found)
    rows = [
        [title, f"{seconds:.0f} s", f"× {factor:.1f}", f"{seconds * factor / 60:.0f} minutes"]
        for title, (seconds, factor) in parts.items()
    ]
    minutes = sum(seconds * factor for seconds, factor in parts.values()) / 60
    rows.append(["**All**", "", "", f"**{minutes:.0f} minutes**"])
    return (
        f"{markdown(['Stage', 'Measured', 'Scaled', 'Projected'], rows)}\n\n"
        f"The measured run read {found['rows'] / 1e6:.0f} million rows, and peaked at "
        f"{found['peak_bytes'] / 1e9:.1f} GB of memory. "
        f"The projected disk space is {projected_disk(found) / 1e9:.0f} GB."
    )


if __name__ == "__main__":
    print(json.dumps(whole_job(Path(sys.argv[1]))))
