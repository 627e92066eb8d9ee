"""The whole spec: the science of an experiment, and nothing about the machine."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ngramlab.errors import did_you_mean
from ngramlab.interfaces.component import Settings
from ngramlab.interfaces.words import Lexicon, Outcome, WordFilter
from ngramlab.spec.corpus import CorpusSpec
from ngramlab.spec.model import ModelSpec
from ngramlab.spec.models import (
    MAX_MODELS,
    Distinct,
    ModelEntry,
    ValuesSpec,
    invalid_at,
)
from ngramlab.spec.seed import Seed

MAX_REPLICATIONS = 1_000_000
MAX_LISTED = 100


def _all_is_none(given: Any) -> Any:
    return None if isinstance(given, str) and given.lower() == "all" else given


#: A number of folds or words; ``None``, written `all`, is as many as there are.
Amount = Annotated[
    Annotated[int, Field(ge=1, lt=2**62)] | None,
    BeforeValidator(_all_is_none, json_schema_input_type=int | Literal["all"] | None),
]


class Statistics(Settings):
    """How the two predictors are compared."""

    partial: Annotated[
        tuple[Literal["ranks-first", "semi-partial", "raw-residuals"], ...], Distinct
    ] = Field(default=("ranks-first",), description="The partial correlation, or a list of them.")
    replications: int = Field(
        default=10_000,
        ge=0,
        le=MAX_REPLICATIONS,
        description="Bootstrap samples. With 0 there are no intervals, and so no verdicts.",
    )
    level: float = Field(
        default=0.99, gt=0, lt=1, description="The intervals' confidence level, such as 0.95."
    )


class Analysis(Settings):
    """Which words are compared, and on what. It runs for every size, model, outcome and top."""

    filters: tuple[WordFilter, ...] = Field(
        max_length=MAX_LISTED,
        description="A word takes part if it passes them all; [] keeps even punctuation.",
    )
    models: Annotated[tuple[str, ...], Field(min_length=1), Distinct] | None = Field(
        default=None, description="Names from the spec's `models`. Default: all."
    )
    outcomes: Annotated[tuple[Outcome, ...], Distinct] = Field(
        default_factory=lambda: (Outcome.model_validate("characters"),),
        min_length=1,
        max_length=MAX_LISTED,
        description="What is to be predicted. Default: characters.",
    )
    top: Annotated[tuple[Amount, ...], Distinct] = Field(
        default=(None,),
        min_length=1,
        max_length=MAX_LISTED,
        description="How many of the most frequent words that pass are taken. Default: all.",
    )


class Spec(Settings):
    """An experiment: a corpus, models of it, and analyses of their per-word values."""

    name: str = Field(
        default="experiment", min_length=1, description="Its title. Default: the file's name."
    )
    corpus: CorpusSpec = Field(
        default_factory=CorpusSpec,
        description="The corpus. If all models are `values`, it may hold just their `language`.",
    )
    sizes: dict[str, Amount] = Field(
        default={"full": None},
        min_length=1,
        max_length=MAX_LISTED,
        description="Named parts of the corpus: the first so many folds, or `all`.",
    )
    models: dict[str, ModelEntry] = Field(
        min_length=1,
        description="Named models, such as `trigram: {order: 3}`. A list for `order`, "
        "`smoothing`, `weighting` or `min_count` runs every combination.",
    )
    lexicons: dict[str, Lexicon] = Field(
        default={}, description="Named data about words, for filters and outcomes."
    )
    analyses: dict[str, Analysis] = Field(
        min_length=1,
        max_length=MAX_LISTED,
        description="Named analyses, such as `length: {filters: [dictionary]}`.",
    )
    statistics: Statistics = Field(
        default_factory=Statistics, description="The partial correlation and the bootstrap."
    )
    seed: Seed = 1

    def expanded(self, keys: Collection[str] | None = None) -> dict[str, ModelSpec | ValuesSpec]:
        """Return the models with each grid expanded: all, or those under these keys."""
        models: dict[str, ModelSpec | ValuesSpec] = {}
        for key in keys or self.models:
            entry = self.models[key]
            models.update({key: entry} if isinstance(entry, ValuesSpec) else entry.named(key))
        return models

    @model_validator(mode="after")
    def _names_refer_to_something(self) -> Self:
        def need(kind: str, name: object, known: Collection[str], *place: str | int) -> None:
            if isinstance(name, str) and name not in known:
                cause = f"the spec has no {kind} `{name}`"
                raise invalid_at(place, cause, did_you_mean(name, known))

        for key, entry in self.models.items():
            need("size", getattr(entry, "size", None), self.sizes, "models", key, "size")
        for key, analysis in self.analyses.items():
            for index, name in enumerate(analysis.models or ()):
                need("model", name, self.models, "analyses", key, "models", index)
            for group in ("filters", "outcomes"):
                for index, part in enumerate(getattr(analysis, group)):
                    place = ("analyses", key, group, index, "lexicon")
                    need("lexicon", getattr(part, "lexicon", None), self.lexicons, *place)
        return self

    @model_validator(mode="after")
    def _models_are_few_and_distinct(self) -> Self:
        count = sum(len(self.expanded([key])) for key in self.models)
        if count > MAX_MODELS:
            cause = f"these are {count:,} models, but a spec has at most {MAX_MODELS}"
            raise invalid_at(("models",), cause, "split the spec, and `compare` the runs.")
        if len(self.expanded()) < count:
            cause = "a model has the name that a grid gives to one of its own"
            raise invalid_at(("models",), cause, "rename it.")
        return self
