"""Writes the files of a run that have a row for each word or document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from ngramlab import progress
from ngramlab.corpus.documents import DOCUMENT_TABLE
from ngramlab.io.tables.writing import write_table
from ngramlab.results.word_tables import RUN_WORD_TABLE, SampleTable, word_batches
from ngramlab.study.analysing import PreparedAnalysis
from ngramlab.study.plan import Plan
from ngramlab.study.predicting import Predictions


def write_words(plan: Plan, predictions: Sequence[Predictions], folder: Path) -> None:
    """Write a file for each size of each corpus. They are numbered, as names may be no paths."""
    sizes = [(own.plan.name, *size) for own in predictions for size in own.values.items()]
    sizes = [(corpus, size, by_model) for corpus, size, by_model in sizes if by_model]
    total = sum(len(values) for _, _, by_model in sizes for values in by_model.values())

    def batches(number: int) -> Iterator[pa.RecordBatch]:
        corpus, size, by_model = sizes[number]
        for name, values in by_model.items():
            model = plan.models[name].info()
            for batch in word_batches({name: values}):
                first, *last = (
                    pa.repeat(text, len(batch))
                    for text in (size, corpus, model.label, model.evidence)
                )
                yield pa.record_batch([first, *batch.columns, *last], RUN_WORD_TABLE)
                advance(len(batch))

    folder.mkdir()
    with progress.stage("Writing the per-word table", total) as advance:
        for number in range(len(sizes)):
            stream = pa.RecordBatchReader.from_batches(RUN_WORD_TABLE, batches(number))
            write_table(folder / f"part-{number:02}.parquet", stream)


def write_samples(analyses: Sequence[PreparedAnalysis], file: Path) -> None:
    """List the analysed word types. A run that analyses only tokens has none, and gets no file."""
    if not any(one.study.samples for one in analyses):
        return
    table = SampleTable(
        outcomes=[k for one in analyses for k in (*one.study.outcomes, *one.study.other_outcomes)],
        models=[name for one in analyses if one.study.samples for name in one.study.models],
    )
    batches = (table.batch(one.study.name, words) for one in analyses for words in one.word_lists())
    write_table(file, pa.RecordBatchReader.from_batches(table.schema, batches))


def write_documents(predictions: Sequence[Predictions], file: Path) -> None:
    """List the documents that each text uses. Counts have none."""
    schema = DOCUMENT_TABLE.insert(0, pa.field("corpus", pa.string()))
    texts = [own for own in predictions if own.plan.outline.has_text]
    batches = (
        pa.record_batch([pa.repeat(own.plan.name, len(batch)), *batch.columns], schema)
        for own in texts
        for batch in own.views[own.plan.largest].opened.corpus.document_batches()
    )
    if texts:
        write_table(file, pa.RecordBatchReader.from_batches(schema, batches))
