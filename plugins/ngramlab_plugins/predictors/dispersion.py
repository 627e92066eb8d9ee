"""Predictors that tell how a word is spread over the documents of a corpus."""

from __future__ import annotations

from typing import ClassVar

import ngramlab
from ngramlab.lazy import Floats, np


class _FromDocuments(ngramlab.Predictor):
    """The base of a predictor that needs the documents, which count files do not have."""

    def check(self, corpus: ngramlab.CorpusOutline) -> None:
        if not corpus.has_text:
            cause = f"`{self.name}` needs the documents, but the corpus is counts"
            raise ngramlab.InputError(cause, fix="give the text itself as the corpus.")


class ContextualDiversity(_FromDocuments):
    """Contextual diversity, as -log2 of the share of documents that contain the word.

    A word in fewer documents gets a higher value (Adelman, Brown & Quesada 2006).
    """

    name: ClassVar[str] = "contextual-diversity"
    label: ClassVar[str] = "contextual diversity"
    unit: ClassVar[str] = "bits"

    def values(self, corpus: ngramlab.CorpusView) -> Floats:
        documents_with_word = np.zeros(len(corpus.counts))
        for block in corpus.document_counts():
            np.add.at(documents_with_word, block.word, 1.0)
        return np.log2(corpus.documents / documents_with_word)

    def describe(self) -> str:
        return "its contextual diversity, taken as −log2 of the share of documents that have it"


class Dispersion(_FromDocuments):
    """How unevenly a word is spread over the documents, as Gries's (2008) DP.

    It is 0 for a word that is spread in proportion to the documents' lengths, and near 1 for a word
    that occurs only in a small part of the corpus.
    """

    name: ClassVar[str] = "dispersion"
    label: ClassVar[str] = "dispersion (DP)"

    def values(self, corpus: ngramlab.CorpusView) -> Floats:
        # DP is half the sum of |observed - expected| shares over all documents. Both shares sum to
        # 1, so that equals the sum of the excesses alone, which only documents with the word have.
        tokens, dp = corpus.counts.sum(), np.zeros(len(corpus.counts))
        for block in corpus.document_counts():
            excess = block.count / corpus.counts[block.word] - block.document_tokens / tokens
            np.add.at(dp, block.word, np.maximum(excess, 0))
        return dp

    def describe(self) -> str:
        return "its dispersion over the documents, as Gries’s deviation of proportions (DP)"
