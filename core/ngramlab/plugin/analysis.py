"""Analyses, which turn words and their values into tables, figures and sentences."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from ngramlab.lazy import pa
from ngramlab.plugin.component import Component
from ngramlab.plugin.findings import Findings
from ngramlab.plugin.lists import MAX_LISTED, Amount, Distinct
from ngramlab.plugin.predictor import CorpusOutline, Predictor
from ngramlab.plugin.study import Study
from ngramlab.plugin.words import Outcome, WordFilter


class Analysis(Component):
    """The base class of analyses, which test predictors on words that the core has chosen."""

    kind: ClassVar[str] = "analysis"
    filters: tuple[WordFilter, ...] = Field(
        max_length=MAX_LISTED,
        description="The filters that a word must pass to be analysed; [] keeps even punctuation.",
    )
    models: Annotated[tuple[str, ...], Field(min_length=1), Distinct] | None = Field(
        default=None, description="The models to test, from the spec's `models`. Default: all."
    )
    outcomes: Annotated[tuple[Outcome, ...], Distinct] = Field(
        default_factory=lambda: (Outcome.model_validate("characters"),),
        min_length=1,
        max_length=MAX_LISTED,
        description="The properties of words to be predicted. Default: characters.",
    )
    top: Annotated[tuple[Amount, ...], Distinct] = Field(
        default=(None,),
        min_length=1,
        max_length=MAX_LISTED,
        description="How many of the most frequent words to analyse, after filtering. Each number "
        "is analysed separately. Default: all.",
    )
    corpora: tuple[str, ...] | None = Field(
        default=None, min_length=1, description="Names from the spec's `corpora`. Default: all."
    )

    @classmethod
    def default_type(cls, settings: Mapping[str, Any]) -> str:
        return "correlation"

    @abstractmethod
    def analyse(self, study: Study) -> Findings:
        """Analyse the study's samples. Each has the words of the largest ``top``."""

    @property
    def tops(self) -> list[int | None]:
        """The values of ``top`` in ascending order, with ``None``, which is all words, last."""
        return sorted(self.top, key=lambda top: top or float("inf"))

    def other_models(self) -> Sequence[str]:
        """Name the models that it uses without testing them, such as a baseline."""
        return ()

    def other_outcomes(self) -> Sequence[Outcome]:
        """Return the outcomes that it needs measured without predicting them, such as controls."""
        return ()

    @property
    def takes_words(self) -> bool:
        """False if it brings texts of its own: it then gets ``Study.scorers``, and no samples."""
        return True

    def check(self, corpus: CorpusOutline, models: Mapping[str, Predictor]) -> None:
        """Raise ``InputError`` for any fault that shows before counting, such as a bad file.

        ``models`` holds all those of the corpus, by name.
        """

    def compare_runs(self, table: pa.Table) -> Findings:
        """Summarise several runs. ``table`` joins their saved tables, with all cells as text.

        `ngramlab compare` asks this of the default analysis alone.
        """
        raise NotImplementedError
