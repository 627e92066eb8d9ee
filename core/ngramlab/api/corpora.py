"""The functions that take a corpus without a spec: `words`, `explain` and `count`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from ngramlab.api.ngram_tables import ngrams
from ngramlab.api.opening import open_with_models, warn
from ngramlab.api.settings import (
    Choice,
    CorpusSettings,
    Documents,
    File,
    Files,
    Limits,
    ModelSettings,
)
from ngramlab.errors import InputError
from ngramlab.io.output import STANDARD_OUTPUT
from ngramlab.io.tables.kinds import table_kind
from ngramlab.io.tables.writing import check_table_path, write_table
from ngramlab.lazy import pa, pc
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.word_values import WordValues
from ngramlab.results.word_tables import WORD_TABLE, word_batches

if TYPE_CHECKING:
    from ngramlab.corpus.corpus import Corpus
    from ngramlab.engine.engine import Engine

_WORDS = table_kind("a table of `ngramlab words`", *WORD_TABLE.names)


@dataclass(frozen=True)
class Explanation:
    """A word's values under each smoother, and the contexts that they are made of."""

    #: The word's rows of the per-word table.
    values: pa.Table
    #: model, context, count, weight, surprisal and contribution; the largest contributions first.
    contexts: pa.Table


@overload
def words(
    paths: Files = (),
    output: None = None,
    *,
    documents: Documents | None = None,
    smoothing: Choice | Sequence[Choice] | None = None,
    resources: Limits = None,
    **settings: Unpack[ModelSettings],
) -> pa.Table: ...
@overload
def words(
    paths: Files = (),
    *,
    output: File,
    documents: Documents | None = None,
    smoothing: Choice | Sequence[Choice] | None = None,
    resources: Limits = None,
    **settings: Unpack[ModelSettings],
) -> None: ...
def words(
    paths: Files = (),
    output: File | None = None,
    *,
    documents: Documents | None = None,
    smoothing: Choice | Sequence[Choice] | None = None,
    resources: Limits = None,
    **settings: Unpack[ModelSettings],
) -> pa.Table | None:
    """Return every word's count and bits, by default under ML and under Witten-Bell.

    The corpus is files (``paths``) or ``documents`` in memory. With ``output`` the table is
    streamed to that file instead, and need not fit in memory.
    """
    if output is not None:
        check_table_path(Path(output))
    opening = open_with_models(paths, documents, smoothing, resources, settings, output, _WORDS)
    with opening as (engine, corpus, models):
        batches = word_batches(_word_values(engine, corpus, models))
        stream = pa.RecordBatchReader.from_batches(WORD_TABLE, batches)
        if output is None:
            return stream.read_all()
        write_table(Path(output), stream)
    return None


def explain(
    word: str,
    paths: Files = (),
    *,
    documents: Documents | None = None,
    smoothing: Choice | Sequence[Choice] | None = None,
    limit: int = 10,
    resources: Limits = None,
    **settings: Unpack[ModelSettings],
) -> Explanation:
    """Return a word's values, and the ``limit`` contexts that contribute most to each."""
    if limit < 1:
        raise InputError(f"limit is {limit}, but must be at least 1")
    opening = open_with_models(paths, documents, smoothing, resources, settings)
    with opening as (engine, corpus, models):
        form = corpus.rules.normalize(pa.array([word.strip()]))[0].as_py()
        batches = word_batches(_word_values(engine, corpus, models))
        rows = [batch.filter(pc.equal(batch["word"], form)) for batch in batches]
        values = pa.Table.from_batches(rows, WORD_TABLE)
        if not len(values):
            fix = "give one token as `ngramlab words` lists it; `min_count` may have dropped it."
            raise InputError(f"the corpus has no word `{form}`", fix=fix)
        parts = {name: engine.explain(corpus, m, form, limit=limit) for name, m in models.items()}
    named = (
        part.add_column(0, "model", pa.repeat(name, len(part))) for name, part in parts.items()
    )
    return Explanation(values, pa.concat_tables(named))


def count(
    paths: Files = (),
    *,
    output: File,
    documents: Documents | None = None,
    order: int = NgramSettings.model_fields["order"].default,
    format: str = "store",
    resources: Limits = None,
    **settings: Unpack[CorpusSettings],
) -> Path:
    """Count a corpus's n-grams, and save the counts in the folder ``output``.

    The default ``format`` is a count store, which every function takes as input. Any other is the
    name of a reader that can write its own format. An ``output`` of `-` is the table of ``ngrams``
    on standard output.
    """
    with_order: dict[str, Any] = {**settings, "order": order}
    if str(output) == STANDARD_OUTPUT and format == "store":
        ngrams(paths, output=output, documents=documents, resources=resources, **with_order)
        return Path(output)

    from ngramlab.engine.exporting import find_format

    chosen, folder = find_format(format), Path(output)
    opening = open_with_models(paths, documents, "ml", resources, with_order, folder, chosen.kind)
    with opening as (engine, corpus, models):
        engine.write_counts(corpus, models["ml"].order, folder, chosen)
    return folder


def _word_values(
    engine: Engine, corpus: Corpus, models: dict[str, NgramSettings]
) -> dict[str, WordValues]:
    measured = engine.measure(corpus, models, folds=corpus.folds)
    warn(text for values in measured.values() for text in values.warnings)
    return {name: WordValues(corpus, measured[name]) for name in models}
