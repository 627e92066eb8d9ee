"""Long texts under a memory limit, and Dask."""

import inputs
from main_job import words
from tables import as_fast, as_long
from timing import Timing, in_turns


def on_generated(tokens, *flags):
    return words(inputs.generated_text(tokens), *inputs.TOKENISED, *flags)


def long_text():
    commands = {n: on_generated(n, "--memory=4GB") for n in (80_000_000, 800_000_000)}
    short, long = in_turns(commands, repeats=1).values()
    return as_long("800 million tokens under `--memory 4GB`", long, "80 million", short)


def dask_workers():
    commands = {n: on_generated(400_000_000, "--executor=dask", f"--workers={n}") for n in (2, 1)}
    # The workers are other processes, whose memory is not in these figures.
    two, one = (Timing(timing.seconds) for timing in in_turns(commands, repeats=1).values())
    return as_fast("400 million tokens on two Dask workers", two, "one", one)


def measure():
    return [long_text(), dask_workers()]
