"""A run's models: the spec's predictors under their names, and a twin to check in-sample ones."""

from collections.abc import Sequence
from dataclasses import dataclass

from ngramlab import prose
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.predictor import LanguageModel, Predictor
from ngramlab.plugin.study import ModelInfo
from ngramlab.spec.experiment import Spec
from ngramlab.spec.models import label

TWIN_NAME = "cross-validated"


@dataclass(frozen=True)
class PlannedModel:
    """A predictor under the name that the results give it."""

    name: str
    #: Its key in the spec's `models`, which all the models of a grid share.
    key: str
    predictor: Predictor
    #: If the run added it, the in-sample models for which it is the cross-validated twin.
    checks: tuple[str, ...] = ()
    #: False if it only scores an analysis's own texts, and needs no values for the corpus's words.
    gives_values: bool = True

    @property
    def needs_corpus(self) -> bool:
        """Whether it cannot do its part in the run without a corpus."""
        if not self.gives_values and isinstance(self.predictor, LanguageModel):
            return self.predictor.needs_corpus_to_score
        return self.predictor.needs_corpus

    def ngram_models(self) -> Sequence[NgramSettings]:
        """Return the n-gram models that it needs."""
        with self.predictor.blamed():
            return self.predictor.ngram_models()

    def info(self) -> ModelInfo:
        """Return the predictor's label, unit and description, for analyses and the report."""
        own = self.predictor
        with own.blamed():
            return ModelInfo(
                name=self.name,
                label=prose.printable(own.label) or prose.quoted(self.name),
                unit=own.unit,
                falls=own.falls_with_surprisal,
                evidence=own.evidence,
                description=own.describe(),
                ngram=own.ngram_models()[0] if isinstance(own, NgramSettings) else None,
                grid=None if self.name == self.key or self.checks else self.key,
                options={setting: label(getattr(own, setting)) for setting in own.grid},
                is_added=bool(self.checks),
            )


def _used_on_words(spec: Spec) -> set[str]:
    """Name the models that need values for word types, and do not only score tokens."""
    analyses = [analysis for analysis in spec.analyses.values() if analysis.takes_words]
    if len(analyses) == len(spec.analyses):
        return set(spec.expanded())
    return {name for own in analyses for name in (*spec.expanded(own.models), *own.other_models())}


def planned_models(spec: Spec) -> dict[str, PlannedModel]:
    """Return the spec's models, and then a cross-validated twin if all are in-sample."""
    on_words = _used_on_words(spec)
    models = {
        name: PlannedModel(name, key, predictor, gives_values=name in on_words)
        for key in spec.models
        for name, predictor in spec.expanded([key]).items()
    }
    valued = {name: model for name, model in models.items() if model.gives_values}
    evidence = {model.predictor.evidence for model in valued.values() if model.ngram_models()}
    if not spec.statistics.cross_check or evidence & {"cross-validated", "held-out"}:
        return models
    twins = {
        name: twin
        for name, model in valued.items()
        if (twin := model.predictor.cross_validated_twin()) is not None
    }
    if not twins:
        return models
    first, name = next(iter(twins)), TWIN_NAME
    while name in models:
        name += " twin"
    # It comes last, so that the spec's own first model still gives the samples their frequencies.
    return {**models, name: PlannedModel(name, models[first].key, twins[first], tuple(twins))}
