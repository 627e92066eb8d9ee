"""Times whole processes in turns, so that a change in the machine's speed affects all alike."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

NGRAMLAB = str(Path(sys.executable).with_name("ngramlab"))
SHARED = Path(__file__).parents[3] / "shared"
SCRATCH = Path(os.environ.get("BENCHMARK_DIR", Path.home() / "ngramlab-benchmarks"))


class Timing(NamedTuple):
    seconds: float
    peak_bytes: int


def once(command, cache=None):
    """Run a command with an empty cache, unless one is given, and with Python's byte code kept."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    arguments = [str(part) for part in (command() if callable(command) else command)]
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        environment = os.environ | {"NGRAMLAB_CACHE_DIR": str(cache or folder)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        log, usage = SCRATCH / "last.log", Path(folder, "usage")
        # A child inherits its parent's peak memory, so a small process has to start it.
        measured = ["/usr/bin/time", "-f", "%M", "-o", usage, *arguments]
        with log.open("wb") as output:
            start = time.perf_counter()
            done = subprocess.run(measured, stdout=output, stderr=output, env=environment)
            seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{arguments} failed:\n{log.read_text()[-2000:]}")
        return Timing(seconds, 1024 * int(usage.read_text().split()[-1]))


def in_turns(commands, repeats=3):
    """Return the median time and peak memory of each named command."""
    rounds = [{name: once(command) for name, command in commands.items()} for _ in range(repeats)]
    return {
        name: Timing(*map(median, zip(*(timings[name] for timings in rounds), strict=True)))
        for name in commands
    }


def row(job, against, ours, theirs, target=None, note=""):
    """Describe a comparison. ``ratio`` and ``target`` say how many times as fast we are."""
    return {
        "job": job,
        "against": against,
        "seconds": ours.seconds,
        "peer_seconds": theirs.seconds,
        "peak_bytes": ours.peak_bytes,
        "peer_peak_bytes": theirs.peak_bytes,
        "ratio": theirs.seconds / ours.seconds,
        "target": target,
        "note": note,
    }
