"""The contexts that make up one word's value."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.markers import START_ID
from ngramlab.model.levels import Levels
from ngramlab.model.weighting import FittedModels
from ngramlab.spec.model import ModelSpec
from ngramlab.storage.arrays import ArrayFile
from ngramlab.storage.tasks import Job

SCHEMA = pa.schema(
    [("context", pa.string()), ("count", pa.int64())]
    + [(name, pa.float64()) for name in ("weight", "surprisal", "contribution")]
)


def _largest(fitted: FittedModels, word: int, limit: int, partition: int, _: Path) -> Any:
    """Return the word's weightiest rows, as product, weight, surprisal, count and context."""
    is_cch = fitted.models[0].measure == "cch"
    best, weights = np.empty((0, 3 + fitted.levels.order)), 0.0
    for block, [(weight, surprisal)] in fitted.weighted_rows(partition):
        rows = np.flatnonzero((block.word == word) & (weight > 0))
        # E[s²]/E[s] is the mean of s under weights that are themselves multiplied by s.
        weight, surprisal = weight[rows] * (surprisal[rows] if is_cch else 1), surprisal[rows] + 0.0
        contexts = block.contexts[np.searchsorted(block.starts, rows, "right") - 1]
        weights += float(weight.sum())
        found = np.column_stack(
            [weight * surprisal, weight, surprisal, block.count[rows], contexts]
        )
        best = np.concatenate([best, found])
        best = best[np.argsort(-best[:, 0], kind="stable")[:limit]]
    return {"rows": best.tolist(), "weights": weights}


def explain(
    job: Job, corpus: Corpus, levels: Levels, model: ModelSpec, word: int, limit: int
) -> pa.Table:
    """Return the contexts with the largest contributions. All of a word's add up to its value."""
    fitted = FittedModels.of(job, "explain", levels, [model])
    parts = job.run(
        "Finding contexts",
        "find",
        [partial(_largest, fitted, word, limit, i) for i in levels.partitions],
    )
    scale = sum(part["weights"] for part in parts) or 1.0
    if model.weighting == "model" and model.measure != "cch":
        scale = float(ArrayFile(fitted.fits[0].unigrams)["top"][word])
    best = sorted((row for part in parts for row in part["rows"]), key=lambda row: -row[0])[:limit]
    backward = model.direction == "backward"
    marker = "«END»" if backward else "«START»"
    records = []
    for product, weight, surprisal, count, *context in best:
        words = [
            marker if i == START_ID else corpus.forms(np.array([i]))[0].as_py() for i in context
        ]
        values = (
            " ".join(words if backward else words[::-1]),
            int(count),
            weight / scale,
            surprisal,
            product / scale,
        )
        records.append(dict(zip(SCHEMA.names, values, strict=True)))
    return pa.Table.from_pylist(records, SCHEMA)
