"""The component `transformer`: a neural language model's settings and description."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

import ngramlab
from ngramlab import prose
from ngramlab.lazy import Floats
from ngramlab_plugins.predictors.transformer.checkpoint import Checkpoint

if TYPE_CHECKING:
    from ngramlab_plugins.predictors.transformer.scorer import WordScorer

#: Timed to estimate a run. Repeated, it is about as long as a stretch of a corpus's sample.
_TRIAL = "When the rain had stopped , Mrs. Whitlow walked down to the harbour and waited there . "
_TRIAL_REPEATS = 32
#: Each stretch of a sample is read after a context of a quarter of its length.
_WITH_CONTEXT = 1.25


class Transformer(ngramlab.LanguageModel):
    """A causal language model from Hugging Face, such as GPT-2. Needs the extra `transformer`.

    A word's surprisal is that of its subwords, corrected for where words end (Pimentel & Meister
    2024; Oh & Schuler 2024). Its value is the mean over its tokens in a sample of the corpus.
    """

    name: ClassVar[str] = "transformer"
    prefix: ClassVar[str] = "hf"
    libraries: ClassVar[tuple[str, ...]] = ("torch", "transformers", "tokenizers")
    batch_tokens: ClassVar[int] = 2048
    needs_corpus_to_score: ClassVar[bool] = False
    reads_writing: ClassVar[bool] = True
    why_left_out: ClassVar[str] = (
        "which share a subword with a neighbour, or have no probability under the model"
    )

    model: str = Field(
        min_length=1,
        description="The model's name on the Hugging Face Hub, such as openai-community/gpt2, or "
        "its folder.",
    )
    revision: str | None = Field(
        default=None, description="A branch, tag or commit on the Hub. Default: the latest."
    )
    max_tokens: int | None = Field(
        default=200_000,
        ge=1,
        description="The size of the random sample of the corpus, in tokens, from which each "
        "word's mean is taken; `null` takes all. Tables of reading times are always scored whole.",
    )
    min_tokens: int = Field(
        default=5, ge=1, description="A word with fewer tokens in that sample gets no mean."
    )
    window: int | None = Field(
        default=None,
        ge=2,
        description="How many subwords the model reads at once. Default: 1,022, or fewer if the "
        "model allows no more.",
    )
    overlap: int | None = Field(
        default=None,
        ge=1,
        description="How many subwords of the previous window are read again, as context. "
        "Default: 199, or a fifth of a shorter window.",
    )

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Make the model of `hf:FOLDER`, `hf:NAME` or `hf:NAME@REVISION`."""
        if "@" in name and not Path(name).expanduser().exists():
            name, _, revision = name.rpartition("@")
            return cls(model=name, revision=revision)
        return cls(model=name)

    @field_validator("model")
    @classmethod
    def _folder_or_name(cls, model: str, info: ValidationInfo) -> str:
        path = Path((info.context or {}).get("folder", "."), Path(model).expanduser())
        if (path / "config.json").is_file():
            return str(path.resolve())
        if model.startswith((".", "~")) or Path(model).is_absolute() or model.count("/") > 1:
            raise ngramlab.invalid(
                f"{path} is no folder with a model's config.json",
                "give the folder that `save_pretrained` wrote, or a name on the Hugging Face Hub.",
            )
        return model

    @model_validator(mode="after")
    def _revisions_are_on_the_hub(self) -> Self:
        if self.revision and Path(self.model).is_absolute():
            raise ngramlab.invalid("a model in a folder has no `revision`", "remove that setting.")
        return self

    def check(self, corpus: ngramlab.CorpusOutline) -> None:
        self._checkpoint().windows(self.window, self.overlap)

    def surprisals(self, passages: ngramlab.Passages, corpus: ngramlab.CorpusView) -> Floats:
        return self._scorer(corpus.resources).surprisals(passages)

    def values(self, corpus: ngramlab.CorpusView) -> ngramlab.WordValues:
        # These settings change no surprisal. Resetting them lets such models share a cache entry.
        scoring = self.model_copy(update={"min_tokens": 1, "corpora": None})
        return corpus.mean_surprisals(
            scoring, max_tokens=self.max_tokens, min_tokens=self.min_tokens
        )

    def fingerprint(self) -> str:
        return self._checkpoint().revision

    def seconds_needed(self, tokens: float, resources: ngramlab.Resources) -> float:
        scorer = self._scorer(resources)
        trial = ngramlab.Passages.of_words([_TRIAL * _TRIAL_REPEATS])
        start = time.perf_counter()
        scorer.surprisals(trial)
        seconds_per_token = (time.perf_counter() - start) / len(trial.forms)
        return seconds_per_token * min(tokens, (self.max_tokens or tokens) * _WITH_CONTEXT)

    @property
    def label(self) -> str:
        return f"surprisal under {Path(self.model).name}"

    def describe_surprisal(self) -> str:
        checkpoint = self._checkpoint()
        window, overlap = checkpoint.windows(self.window, self.overlap)
        return (
            f"its surprisal under the neural language model {checkpoint.description}, computed on "
            f"the text with any capitals and punctuation, in float32, in windows of {window:,} "
            f"subwords that overlap by {overlap:,}, and corrected for word boundaries (Pimentel & "
            "Meister 2024; Oh & Schuler 2024)"
        )

    def describe(self) -> str:
        text = f"the mean of {self.describe_surprisal()}"
        if self.max_tokens:
            most = prose.counted(self.max_tokens, "token")
            text += (
                f". The means are over stretches of text that were drawn at random, up to {most}"
            )
        if self.min_tokens > 1:
            text += f". Words with fewer than {self.min_tokens:,} scored tokens were left out"
        return text

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint.find(self.model, self.revision)

    def _scorer(self, resources: ngramlab.Resources) -> WordScorer:
        checkpoint = self._checkpoint()  # This first, as it tells what is not installed.
        from ngramlab_plugins.predictors.transformer.scorer import WordScorer

        return WordScorer.of(checkpoint, *checkpoint.windows(self.window, self.overlap), resources)
