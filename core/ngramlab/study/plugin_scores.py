"""`score` with a language model that is a plugin: a text's tokens, or a table's regions."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramlab import progress, prose
from ngramlab.corpus.corpus import Corpus
from ngramlab.corpus.text_rules import TextRules
from ngramlab.lazy import Floats
from ngramlab.lm.document_scores import document_scores
from ngramlab.lm.scoring import TOKEN_TABLE, Score
from ngramlab.plugin.corpus_data import Passages
from ngramlab.plugin.predictor import CorpusOutline, LanguageModel
from ngramlab.resources import Resources
from ngramlab.stimuli.bare_words import BareWords
from ngramlab.stimuli.regions import Regions
from ngramlab.stimuli.scoring import region_surprisals, region_words, scored_by
from ngramlab.study.corpus_view import SizeView
from ngramlab.study.surprisal_means import batches


class PluginScorer:
    """Scores texts with a model that needs no corpus, such as a neural one.

    ``total`` holds the sums for the tokens scored so far; the ends of documents are not scored.
    The tables have the column `matched_order`, though it is empty, because that is how a later
    command recognises a table that it may replace.
    """

    def __init__(self, model: LanguageModel, rules: TextRules, resources: Resources) -> None:
        outline = CorpusOutline(rules.language, rules.lowercase, exists=False, has_text=False)
        self._model, self._view = model, SizeView(outline, None, 1, resources)
        self.total = Score()
        with model.blamed():
            model.check(outline)

    def region_columns(self, regions: Regions) -> dict[str, pa.Array]:
        """Return columns with a value for each region. A region without words has nulls."""
        bits = region_surprisals(self._model, regions.texts, regions.item_offsets, self._view)
        words = np.asarray(pc.list_value_length(region_words(regions.texts)))
        self._warn(int(np.isnan(bits[words > 0]).sum()), int(np.count_nonzero(words)), "region")
        return {
            "surprisal": pa.array(bits, mask=np.isnan(bits)),
            "matched_order": pa.nulls(len(bits), pa.uint8()),
            "tokens": pa.array(words),
            "length": BareWords.of(regions.texts).lengths(),
        }

    def token_rows(
        self, corpus: Corpus, blocks: Iterable[Passages], *, between_spaces: bool
    ) -> Iterator[pa.RecordBatch]:
        """Yield a row for each token of ``blocks``, which are all the corpus's texts in turn."""
        documents = corpus.document_table()
        lengths = np.asarray(documents["tokens"], np.int64)
        numbers, ends, done = np.asarray(documents["number"]), np.cumsum(lengths), 0
        self.total = Score(documents=len(documents))
        with progress.stage("Scoring", int(lengths.sum())) as advance:
            for batch in batches(blocks, self._model.batch_tokens):
                batch = replace(batch, between_spaces=between_spaces)
                bits = scored_by(self._model, batch, self._view)
                is_missing = np.isnan(bits)
                scored = bits[~is_missing]
                self.total += Score(tokens=len(scored), known_bits=float(scored.sum()))
                places = done + np.arange(len(bits))
                document = np.searchsorted(ends, places, "right")
                positions = places + 1 - (ends[document] - lengths[document])
                words, values = batch.forms.cast(pa.string()), pa.array(bits, mask=is_missing)
                no_ngrams = pa.nulls(len(bits), pa.uint8()), np.zeros(len(bits), bool)
                columns = [numbers[document], positions, words, values, *no_ngrams]
                yield pa.record_batch(columns, schema=TOKEN_TABLE)
                done += len(bits)
                advance(len(bits))
        self._warn(done - self.total.tokens, done, "token")

    def _warn(self, missing: int, of: int, noun: str) -> None:
        if missing:
            part = prose.part_of(missing, of, noun)
            message = f"There is no surprisal for {part}, {self._model.why_left_out}."
            warnings.warn(message, stacklevel=1)


class PluginTextScorer:
    """A plugin's model and a text, with the methods of an n-gram model's ``Scorer``."""

    def __init__(
        self,
        scorer: PluginScorer,
        corpus: Corpus,
        blocks: Iterable[Passages],
        *,
        between_spaces: bool,
    ) -> None:
        self._scorer, self._corpus = scorer, corpus
        self._rows = scorer.token_rows(corpus, blocks, between_spaces=between_spaces)

    @property
    def total(self) -> Score:
        return self._scorer.total

    def pages(self) -> Iterator[Floats]:
        """Yield the scored tokens as ``document_scores`` takes them."""
        for rows in self._rows:
            bits = rows["surprisal"]
            yield np.array([bits.is_valid(), rows["unknown"], bits.fill_null(0)], np.float64)

    def token_rows(self) -> pa.RecordBatchReader:
        return pa.RecordBatchReader.from_batches(TOKEN_TABLE, self._rows)

    def document_rows(self) -> pa.RecordBatchReader:
        return document_scores(self._corpus, self.pages(), with_end=False)
