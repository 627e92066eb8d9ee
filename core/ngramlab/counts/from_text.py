"""Counts the n-grams of token streams."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from ngramlab.corpus.stream import Stream
from ngramlab.counts.rows import by_fold, key_columns
from ngramlab.storage.budget import Budget
from ngramlab.storage.keys import Layout
from ngramlab.storage.runs import Sorter, codec_for
from ngramlab.storage.sort_buffers import capacity
from ngramlab.storage.tasks import Job

_WORTH_A_TASK = 1 << 18
#: Fresh memory is slow to come by, so a few rounds in modest buffers beat one in huge ones.
_MODEST_TASK, _FEW_ROUNDS = 1 << 24, 2


def _count(
    stream: Stream,
    ends: tuple[int, int],
    layout: Layout,
    backward: bool,
    budget: Budget,
    codec: str | None,
    stem: Path,
) -> list[str]:
    sorter = Sorter(stem, layout, budget, valued=False, codec=codec)
    for ngrams in stream.ngrams(*ends, layout.columns, budget.block_rows, backward=backward):
        sorter.add(key_columns(ngrams))
    return sorter.finish()


def count_text(
    job: Job, streams: Sequence[Stream], layout: Layout, backward: bool
) -> list[list[str]]:
    """Return the names of each fold's runs. They are few and long, which makes merging cheap."""
    budget, total = job.budget, sum(map(len, streams))
    rounds = -(-total // (budget.workers * capacity(layout.width, budget.sort_bytes)))
    rounds = max(rounds, min(-(-total // (budget.workers * _MODEST_TASK)), _FEW_ROUNDS))
    share = max(-(-total // (budget.workers * rounds)), min(_WORTH_A_TASK, budget.segment_tokens))
    codec = codec_for(total, layout, budget)
    planned = []
    for fold, stream in enumerate(streams):
        parts = -(-len(stream) // share)
        for ends in pairwise(len(stream) * i // parts for i in range(parts + 1)):
            task = partial(_count, stream, ends, layout, backward, budget, codec)
            planned.append((fold, task, ends[1] - ends[0]))
    owners, tasks, tokens = zip(*planned, strict=True)
    names = job.run(f"Counting {layout.columns}-grams", "count", tasks, weights=tokens)
    return by_fold(len(streams), owners, names)
