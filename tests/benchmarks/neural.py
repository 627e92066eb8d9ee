"""GPT-2 against its peers. Every tool corrects for word boundaries, and computes in float32.

PEERS_PYTHON in the environment names an interpreter that has minicons and wordsprobability, and the
same torch. Run as a script, this times nothing, and compares GPT-2's surprisals with all the
published ones.
"""

import csv
import os
import sys
import time
from math import log
from pathlib import Path

from tables import as_fast
from timing import SCRATCH, SHARED, Timing, once

READING = SHARED / "data/reading"
GPT2, MINICONS_BATCH = "openai-community/gpt2", 32
#: Each job's texts, and the fastest peer on them.
JOBS = {
    "339 garden-path sentences": ("garden-paths/sentences.txt", "minicons"),
    "Natural Stories, 10,256 words": ("natural-stories/texts.txt", "wordsprobability"),
}


def load_ngramlab(name):
    import pyarrow as pa

    import ngramlab

    def score(texts):
        table = {"item": list(range(len(texts))), "text": texts}
        return ngramlab.score_stimuli(f"hf:{name}", pa.table(table), text="text")

    return score


def load_minicons(name):
    import torch
    from minicons.scorer import IncrementalLMScorer

    scorer = IncrementalLMScorer(name, "cpu", dtype=torch.float32)

    def score(texts):
        texts = sorted(texts, key=len)  # The least padding.
        for start in range(0, len(texts), MINICONS_BATCH):
            batch = texts[start : start + MINICONS_BATCH]
            scorer.token_score(batch, surprisal=True, bos_token=True, bow_correction=True)

    return score


def load_wordsprobability(name):
    from wordsprobability import main, models

    nickname = "gpt2-small"  # It knows models by nicknames, and loads one anew at each call.
    models.MODELS[nickname].model_name = name
    loaded = models.get_model(nickname)
    loaded.model.float()
    main.get_model = lambda _: loaded
    return lambda texts: main.get_surprisal_per_word("\n".join(texts), nickname)


def work(tool, file, report):
    """Load a tool's model, score the texts, and write down how long the scoring took."""
    score = globals()[f"load_{tool}"](GPT2)
    score(["A first call."])
    texts, start = lines_of(file), time.perf_counter()
    score(texts)
    Path(report).write_text(str(time.perf_counter() - start))


def lines_of(file):
    return [line.strip() for line in Path(file).read_text("utf-8").splitlines() if line.strip()]


def timed(tool, file):
    """Return the time of scoring with the model loaded, and of the whole process."""
    python = sys.executable if tool == "ngramlab" else os.environ["PEERS_PYTHON"]
    whole = once([python, __file__, tool, file, report := SCRATCH / "seconds"])
    return Timing(float(report.read_text())), whole


def measure():
    for job, (file, peer) in JOBS.items():
        ours, theirs = (timed(tool, READING / file) for tool in ("ngramlab", peer))
        yield as_fast(f"{job}, with the model loaded", ours[0], peer, theirs[0])
        yield as_fast("The same as a whole process", ours[1], peer, theirs[1])


def check_published():
    import numpy as np
    import pyarrow as pa

    import ngramlab

    for corpus in ("provo", "natural-stories"):
        # The published table spells a word as its subwords do, so the words come from the texts.
        texts = lines_of(READING / corpus / "texts.txt")
        words = [{"item": i, "word": word} for i, text in enumerate(texts) for word in text.split()]
        table = ngramlab.score_stimuli(
            f"hf:{GPT2}", pa.Table.from_pylist(words), text="word", by="item", file_order=True
        )
        rows = list(
            csv.DictReader(lines_of(READING / corpus / "gpt2-surprisal.tsv"), delimiter="\t")
        )
        theirs, place = np.array([(row["surprisal"], row["word_id"]) for row in rows], float).T
        error = abs(np.asarray(table["surprisal"]) * log(2) - theirs)
        first, later = error[place == 0].max(), error[place > 0].max()
        print(f"{corpus}: {len(error):,} words, off by at most {later:.5f} nats; first {first:.5f}")
        assert later < 0.001
        assert first < 0.003


if __name__ == "__main__":
    work(*sys.argv[1:]) if sys.argv[1:] else check_published()
