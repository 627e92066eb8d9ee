"""The whole spec: an experiment's corpora, models and analyses, without machine settings."""

from collections.abc import Collection
from typing import Self

from pydantic import Field, model_validator

from ngramlab.errors import did_you_mean
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.lists import MAX_LISTED, Amount
from ngramlab.plugin.predictor import Predictor
from ngramlab.plugin.study import Statistics
from ngramlab.plugin.words import Lexicon
from ngramlab.settings import Settings, invalid_at
from ngramlab.spec.models import MAX_MODELS, ModelEntry
from ngramlab.spec.seed import Seed
from ngramlab.spec.study_corpus import StudyCorpus


class Spec(Settings):
    """An experiment: corpora, models that give each word a value, and analyses of those values."""

    name: str = Field(
        default="experiment",
        min_length=1,
        description="The experiment's title. Default: the file's name.",
    )
    corpus: StudyCorpus = Field(
        default_factory=StudyCorpus,
        description="The corpus, or the settings that all `corpora` share. If every model is a "
        "table with its own counts, it may hold just their `language`.",
    )
    corpora: dict[str, StudyCorpus] = Field(
        default={},
        max_length=MAX_LISTED,
        description="Named corpora, each with the settings in which it differs from `corpus`.",
    )
    sizes: dict[str, Amount] = Field(
        default={"full": None},
        min_length=1,
        max_length=MAX_LISTED,
        description="Named corpus sizes to compare. Each is a number of folds, or `all`.",
    )
    models: dict[str, ModelEntry] = Field(
        min_length=1,
        description="Named predictors, such as `trigram: {order: 3}`. Without `type`, one is an "
        "n-gram model, or a table if it has `values`.",
    )
    lexicons: dict[str, Lexicon] = Field(
        default={}, description="Named data about words, for filters and outcomes."
    )
    analyses: dict[str, Analysis] = Field(
        min_length=1,
        max_length=MAX_LISTED,
        description="Named analyses, such as `length: {filters: []}`. Without `type`, one is a "
        "correlation.",
    )
    statistics: Statistics = Field(
        default_factory=Statistics, description="The partial correlation and the bootstrap."
    )
    seed: Seed = 1

    def named_corpora(self) -> dict[str, StudyCorpus]:
        """Return each corpus with the shared settings filled in. A lone one has the spec's name."""
        merged = {
            name: self.corpus.model_copy(
                update={key: getattr(own, key) for key in own.model_fields_set}
                | {"lexicons": self.corpus.lexicons | own.lexicons}
            )
            for name, own in self.corpora.items()
        }
        return merged or {self.name: self.corpus}

    def expanded(self, keys: Collection[str] | None = None) -> dict[str, Predictor]:
        """Return the models with each grid expanded: all, or those under these keys."""
        return {
            name: model
            for key in keys or self.models
            for name, model in self.models[key].named(key).items()
        }

    @model_validator(mode="after")
    def _names_refer_to_something(self) -> Self:
        def need(kind: str, name: object, known: Collection[str], *place: str | int) -> None:
            if isinstance(name, str) and name not in known:
                cause = f"the spec has no {kind} `{name}`"
                raise invalid_at(place, cause, did_you_mean(name, known))

        lexicons = {*self.lexicons, *(k for c in self.named_corpora().values() for k in c.lexicons)}
        for key, grid in self.models.items():
            for name in grid.models[0].corpora or ():
                need("corpus", name, self.corpora, "models", key, "corpora")
        for key, analysis in self.analyses.items():
            for name in analysis.corpora or ():
                need("corpus", name, self.corpora, "analyses", key, "corpora")
            for index, name in enumerate(analysis.models or ()):
                need("model", name, self.models, "analyses", key, "models", index)
            for name in analysis.other_models():
                need("single model", name, self.expanded(), "analyses", key)
            for group in ("filters", "outcomes"):
                for index, part in enumerate(getattr(analysis, group)):
                    place = ("analyses", key, group, index, "lexicon")
                    need("lexicon", getattr(part, "lexicon", None), lexicons, *place)
            for index, word_filter in enumerate(analysis.filters):
                for name in word_filter.corpora or ():
                    need("corpus", name, self.corpora, "analyses", key, "filters", index, "corpora")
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
