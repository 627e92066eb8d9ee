"""N-gram models as predictors: one that is fitted to the corpus, or one from a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from pydantic import Field

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Floats

_WEIGHTINGS = {
    "empirical": "",
    "model": "Each context was weighted by the model’s probability of it given the word, without "
    "rescaling the weights to sum to 1",
    "normalized": "Each context was weighted by the model’s probability of it given the word, with "
    "the weights rescaled to sum to 1",
}


class Ngram(ngramlab.LanguageModel, ngramlab.NgramSettings):
    """An n-gram model of the corpus. A word's value is its mean surprisal, in bits.

    A list for `order`, `smoothing`, `weighting` or `min_count` runs every combination.
    """

    name: ClassVar[str] = "ngram"
    grid: ClassVar[Mapping[str, str]] = {
        "order": "{}-gram",
        "smoothing": "{}",
        "weighting": "{} weighting",
        "min_count": "min {}",
    }

    def ngram_models(self) -> Sequence[ngramlab.NgramSettings]:
        fields = ngramlab.NgramSettings.model_fields
        return [ngramlab.NgramSettings(**{name: getattr(self, name) for name in fields})]

    def values(self, corpus: ngramlab.CorpusView) -> ngramlab.WordValues:
        return corpus.ngram_values(*self.ngram_models())

    def surprisals(self, passages: ngramlab.Passages, corpus: ngramlab.CorpusView) -> Floats:
        model = corpus.ngram_model(*self.ngram_models())
        return model.score_passages(passages, backward=self.direction == "backward")

    @property
    def label(self) -> str:
        context = "context" if self.direction == "forward" else "the following context"
        return f"{'surprisal' if self.measure == 'surprisal' else 'CCH'} in {context}"

    @property
    def evidence(self) -> ngramlab.Evidence:
        if self.shuffled:
            return "control"
        if not self.smoothing.decides_answers:
            return "weak"
        if self.cross_validated:
            return "cross-validated"
        return "held-out" if self.held_out else "in-sample"

    def cross_validated_twin(self) -> Ngram | None:
        if self.shuffled:
            return None
        kept = {name: getattr(self, name) for name in ("order", "direction", "measure", "corpora")}
        return Ngram.model_validate({**kept, "smoothing": "witten-bell", "cross_validated": True})

    def describe(self) -> str:
        text = "its mean surprisal"
        if self.measure == "cch":
            text = "its mean squared surprisal divided by its mean surprisal (CCH)"
        sentences = [text + self._which_model(), self._which_text(), _WEIGHTINGS[self.weighting]]
        return ". ".join(filter(None, sentences))

    def describe_surprisal(self) -> str:
        held_out = f" without its last {prose.counted(self.held_out, 'fold')}"
        fitted = f"The model was fitted to the corpus{held_out if self.held_out else ''}"
        return f"its surprisal{self._which_model()}. {fitted}"

    def _which_model(self) -> str:
        text = ""
        if self.order > 1:
            side = "before" if self.direction == "forward" else "after"
            context = "token" if self.order == 2 else f"{self.order - 1} tokens"
            text += f" given the {context} {side} it"
        text += f", under a {self.order}-gram model estimated by {self.smoothing.describe()}"
        if self.min_count > 1:
            text += f" from the n-grams with a count of at least {self.min_count:,}"
        if self.shuffled:
            text += ", on text with its tokens shuffled within each fold, as a control"
        return text

    def _which_text(self) -> str:
        if self.cross_validated:
            return "Each fold of documents was scored by a model fitted to the other folds"
        if self.held_out:
            last = "fold was" if self.held_out == 1 else f"{self.held_out} folds were"
            return f"The last {last} scored by a model fitted to the others"
        return "The model scored the text to which it was fitted"


class SavedModel(ngramlab.LanguageModel):
    """An n-gram model from a file: one that `ngramlab train` wrote, or an ARPA file.

    A word's value is its mean surprisal in the corpus, and words that the model does not know get
    none. In a table of reading times they are scored as the unknown word, as in `ngramlab score`.
    """

    name: ClassVar[str] = "saved-model"
    needs_corpus_to_score: ClassVar[bool] = False
    why_left_out: ClassVar[str] = "which the model does not know"
    path: ngramlab.InputPath = Field(description="The model file or ARPA file.")

    def check(self, corpus: ngramlab.CorpusOutline) -> None:
        corpus.load(self._read)

    def surprisals(self, passages: ngramlab.Passages, corpus: ngramlab.CorpusView) -> Floats:
        model = corpus.outline.load(self._read)
        return model.score_passages(passages, score_unknown=False)

    def _read(self, _: ngramlab.CorpusOutline) -> ngramlab.NgramModel:
        return ngramlab.load_model(self.path)

    @property
    def label(self) -> str:
        return f"surprisal under {self.path.name}"

    def describe(self) -> str:
        return f"its mean surprisal under the n-gram model in {prose.setting(self.path)}"
