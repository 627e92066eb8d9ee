"""Times training and scoring against KenLM: ``python tests/benchmarks/toolkit.py TEXT``.

TEXT is tokenised, with a document on each line. KenLM's ``lmplz`` and ``build_binary`` must be on
the path and its Python module installed. Order 5 needs 30 GB of disk for 80 million tokens.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import NGRAMLAB, SCRATCH, in_turns, row

TRAINING_TARGETS = {3: 4, 5: 2}
SCORING_TARGET = 2
KENLM_SCORING = """
import sys, kenlm
model = kenlm.Model(sys.argv[1])
with open(sys.argv[2], encoding="utf-8") as lines:
    print(sum(map(model.score, lines)))
"""


def train(text, order, output):
    flags = ["--reader=lines", "--tokenizer=whitespace", "--no-lowercase", f"--order={order}"]
    return [NGRAMLAB, "train", text, *flags, "-o", output]


def lmplz(text, order, output):
    return ["lmplz", f"-o{order}", "-S8G", "-T", output.parent, "--text", text, "--arpa", output]


def training(text, order, folder):
    arpa = folder / "model.arpa"

    def afresh(command):
        """Keep deleting the last turn's gigabytes out of the time."""
        return lambda: arpa.unlink(missing_ok=True) or command(text, order, arpa)

    job = f"training to ARPA, order {order}"
    timed = in_turns({"ours": afresh(train), "theirs": afresh(lmplz)}, repeats=1)
    return row(job, "`lmplz -S 8G`", *timed.values(), TRAINING_TARGETS[order])


def scoring(text, folder):
    """Score the whole text with the trigram model of itself."""
    arpa, ours, theirs = (folder / name for name in ("model.arpa", "ours.model", "theirs.binary"))
    cache = ["--cache-dir", folder / "cache"]
    for command in (
        [*train(text, 3, arpa), *cache],
        [*train(text, 3, ours), *cache],
        ["build_binary", "probing", arpa, theirs],
    ):
        subprocess.run(command, check=True, capture_output=True)
    timed = in_turns(
        {
            "ours": [NGRAMLAB, "score", ours, text, "--reader=lines"],
            "theirs": [sys.executable, "-c", KENLM_SCORING, theirs, text],
        }
    )
    return row("scoring, order 3", "KenLM's Python module", *timed.values(), SCORING_TARGET)


def measure(text: Path, scratch: Path) -> list[dict]:
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as name:
        scored = scoring(text, Path(name))  # First, as its preparation compiles the kernels.
        return [*(training(text, order, Path(name)) for order in TRAINING_TARGETS), scored]


if __name__ == "__main__":
    for result in measure(Path(sys.argv[1]), SCRATCH):
        ours, theirs = (
            f"{result[who + 'seconds']:6.1f} s {result[who + 'peak_bytes'] / 1e9:4.1f} GB"
            for who in ("", "peer_")
        )
        print(
            f"{result['job']:26} {ours}; {result['against']:21} {theirs}; "
            f"{result['ratio']:4.1f} times as fast"
        )
