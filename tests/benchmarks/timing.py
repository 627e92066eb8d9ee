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
#: Where a command may write a table that nobody reads. It is removed before each command.
TABLE = SCRATCH / "table.parquet"


class Timing(NamedTuple):
    seconds: float
    #: 0 if it was not measured.
    peak_bytes: int = 0

    def __str__(self):
        if self.seconds < 1e-3:
            return f"{self.seconds * 1e6:.3g} µs"
        if self.seconds < 0.1:
            return f"{self.seconds * 1e3:.3g} ms"
        memory = f", {self.peak_bytes / 1e9:.2f} GB" if self.peak_bytes else ""
        return f"{self.seconds:.3g} s{memory}"


def _read_into_memory(arguments):
    """Read the files and folders that a command names, which the system may have let go."""
    for path in filter(os.path.exists, arguments):
        if path.is_absolute() and path != SCRATCH:
            for file in filter(Path.is_file, [path, *path.rglob("*")]):
                with file.open("rb") as stream:
                    while stream.read(1 << 18):
                        pass


def once(command, cache=None):
    """Run a command with an empty cache, unless one is given, and with Python's byte code kept."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    TABLE.unlink(missing_ok=True)
    arguments = [str(part) for part in (command() if callable(command) else command)]
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        environment = os.environ | {"NGRAMLAB_CACHE_DIR": str(cache or folder)}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        log, usage = SCRATCH / "last.log", Path(folder, "usage")
        # A child inherits its parent's peak memory, so a small process has to start it.
        measured = ["/usr/bin/time", "-f", "%M", "-o", usage, *arguments]
        _read_into_memory(map(Path, arguments[1:]))
        os.sync()  # Or this command would wait for what the one before has written.
        with log.open("wb") as output:
            start = time.perf_counter()
            done = subprocess.run(measured, stdout=output, stderr=output, env=environment)
            seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{arguments} failed:\n{log.read_text()[-2000:]}")
        return Timing(seconds, 1024 * int(usage.read_text().split()[-1]))


def warm(command, cache=None):
    """Time a command, and do so again if it had to compile kernels."""
    timing = once(command, cache)
    if "Compiling kernels" in (SCRATCH / "last.log").read_text(errors="replace"):
        return once(command, cache)
    return timing


def in_turns(commands, repeats=3):
    """Return the median time and peak memory of each named command."""
    rounds = [{name: warm(command) for name, command in commands.items()} for _ in range(repeats)]
    return {
        name: Timing(*map(median, zip(*(timings[name] for timings in rounds), strict=True)))
        for name in commands
    }
