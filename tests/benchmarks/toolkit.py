"""Training to ARPA, against KenLM's ``lmplz``, which must be on the path."""

from pathlib import Path
from shlex import join, quote
from tempfile import TemporaryDirectory

import inputs
from tables import as_fast
from timing import NGRAMLAB, SCRATCH, in_turns


def train(text, order, output, *flags):
    as_lmplz = [*inputs.TOKENISED, "--no-lowercase", f"--order={order}"]
    return [NGRAMLAB, "train", text, *as_lmplz, *flags, "-o", output]


def piped(command, text, output):
    """Have a command read from a pipe and write to one."""
    line = f"cat {quote(str(text))} | {join(map(str, command))} | cat > {quote(str(output))}"
    return ["bash", "-o", "pipefail", "-c", line]


def against_lmplz(order, *, prune=(), pipes=False):
    text, job = inputs.german_text(), f"Order {order}"
    with TemporaryDirectory(dir=SCRATCH) as folder:
        arpa = Path(folder, "model.arpa")
        ours = train("-", order, "-") if pipes else train(text, order, arpa)
        theirs = ["lmplz", f"-o{order}", "-S8G", "-T", folder]
        if prune:
            ours, theirs = [*ours, "--prune", ",".join(prune)], [*theirs, "--prune", *prune]
            job += f", pruned `{' '.join(prune)}`"
        if pipes:
            ours, theirs = piped(ours, text, arpa), piped(theirs, text, arpa)
            job += ", from pipe to pipe"
        else:
            theirs += ["--text", text, "--arpa", arpa]

        def afresh(command):
            """Keep deleting the last turn's gigabytes out of the time."""
            return lambda: arpa.unlink(missing_ok=True) or command

        timed = in_turns({"ours": afresh(ours), "theirs": afresh(theirs)}, repeats=1)
    return as_fast(job, timed["ours"], "`lmplz -S 8G`", timed["theirs"])


def measure():
    return [
        against_lmplz(3),
        against_lmplz(5),
        against_lmplz(5, prune=("0", "1", "1")),
        against_lmplz(3, pipes=True),
    ]
