"""The plan of a run: everything that can be settled and checked before any text is counted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramlab.corpus.grouping import Grouping
from ngramlab.corpus.groups import Group
from ngramlab.corpus.inputs import Inputs, find_inputs
from ngramlab.errors import InputError
from ngramlab.plugin.analysis import Analysis
from ngramlab.plugin.ngram_settings import NgramSettings
from ngramlab.plugin.predictor import CorpusOutline
from ngramlab.plugin.study import CorpusInfo
from ngramlab.plugin.words import Words
from ngramlab.spec.corpus import MAX_FOLDS, CorpusSpec
from ngramlab.spec.document import SettingsDocument
from ngramlab.spec.experiment import Spec
from ngramlab.spec.study_corpus import StudyCorpus
from ngramlab.study.models import PlannedModel, planned_models
from ngramlab.study.selection import blank_words, kept_by, measured_by

if TYPE_CHECKING:
    from ngramlab.corpus.subsets import ScannedText
    from ngramlab.engine.needs import Needs


@dataclass(frozen=True)
class CorpusPlan:
    """One corpus of a checked experiment, with the models that are to be run on it."""

    info: CorpusInfo
    #: As the spec has it, with the settings that all corpora share.
    stated: StudyCorpus
    #: How its files are read. It has `max_tokens` only once the plan has been divided.
    spec: CorpusSpec
    #: Where the spec defines it, for errors to point at.
    place: tuple[str, ...]
    inputs: Inputs
    outline: CorpusOutline
    folds: int
    #: The number of folds in each size.
    sizes: Mapping[str, int]
    #: By size, the models that have values there.
    models: Mapping[str, Sequence[PlannedModel]]
    #: A batch of no words. It holds the lists and lexicons that the checks have loaded.
    blank: Words
    grouping: Grouping
    #: `dividing` sets these three: the text that the corpus is a part of, which of its documents
    #: the corpus has, and warnings about documents that are in no group.
    text: ScannedText | None = None
    group: Group | None = None
    warnings: Sequence[str] = ()

    @property
    def name(self) -> str:
        """What the results call it."""
        return self.info.name

    @property
    def key(self) -> str:
        """What the spec calls it, or the corpus of which it is a group."""
        return self.info.parent or self.info.name

    @property
    def largest(self) -> str:
        """The name of the size with the most folds."""
        return max(self.sizes, key=self.sizes.__getitem__)

    @property
    def ngram_models(self) -> list[NgramSettings]:
        """All the n-gram models that will be fitted to it."""
        return [own for model in self.models[self.largest] for own in model.ngram_models()]

    def resolved(self) -> StudyCorpus:
        """Return its spec with the reader, language, unit and folds filled in from the files."""
        rules, reader = self.inputs.rules, self.inputs.reader
        if self.grouping.conditions:  # `inputs.reader` has had these taken out.
            reader = self.stated.reader
        settled: dict[str, Any] = {
            "reader": reader,
            "lowercase": rules.lowercase,
            "language": rules.language,
            "unit": rules.unit,
            "folds": self.folds if self.outline.exists else None,
        }
        return self.stated.model_copy(update=settled)


@dataclass(frozen=True)
class Plan:
    """A checked experiment. Printing it tells what a run would do."""

    spec: Spec
    document: SettingsDocument
    corpora: Sequence[CorpusPlan]
    #: With grids expanded, and with the cross-validated twin if one was added.
    models: Mapping[str, PlannedModel]
    #: The tokens, types, memory and disk to expect, if an estimate was asked for.
    needs: Needs | None = None
    #: With an estimate, the seconds that slow models expect to take, by name.
    seconds: Mapping[str, float] = field(default_factory=dict)

    @property
    def parents(self) -> list[CorpusPlan]:
        """One corpus for each of the spec's: itself, or one of its groups."""
        return list({corpus.key: corpus for corpus in self.corpora}.values())

    @cached_property
    def files(self) -> list[Path]:
        """The files of all the corpora."""
        return list(dict.fromkeys(file for own in self.parents for file in own.inputs.files))

    def tested_by(self, analysis: Analysis) -> list[str]:
        """Name the models that an analysis tests. A twin is tested with what it checks."""
        named = list(self.spec.expanded(analysis.models))
        if analysis.models is None:
            named = [name for name in named if name not in analysis.other_models()]
        twins = [name for name, model in self.models.items() if set(model.checks) & set(named)]
        return [*named, *twins] if analysis.takes_words else named

    def corpora_of(self, analysis: Analysis) -> list[CorpusPlan]:
        """Return the corpora on which an analysis runs."""
        return [own for own in self.corpora if own.key in (analysis.corpora or [own.key])]

    def resolved(self) -> dict[str, Any]:
        """Return the spec as in JSON, with its defaults and what the files have settled."""
        corpora = {corpus.key: corpus.resolved() for corpus in self.parents}
        settled = {"corpora": corpora} if self.spec.corpora else {"corpus": corpora[self.spec.name]}
        return self.spec.model_copy(update=settled).model_dump(mode="json")

    def __repr__(self) -> str:
        from ngramlab.study.plan_text import describe_plan

        return describe_plan(self)


def make_plan(spec: Spec, document: SettingsDocument, *, in_memory: bool = False) -> Plan:
    """Check the inputs, and try every predictor, lexicon, filter and outcome."""
    if in_memory and spec.corpora:
        fix = "give each of the `corpora` its `paths`, or run one corpus at a time."
        raise InputError("`documents` are one corpus, but the spec has `corpora`", fix=fix)
    models = planned_models(spec)
    corpora = [
        _plan_corpus(name, spec, document, models, in_memory) for name in spec.named_corpora()
    ]
    plan = Plan(spec, document, corpora, models)
    for name, analysis in spec.analyses.items():
        _try_analysis(plan, name, analysis)
    return plan


def _plan_corpus(
    name: str,
    spec: Spec,
    document: SettingsDocument,
    models: Mapping[str, PlannedModel],
    in_memory: bool,
) -> CorpusPlan:
    own, place = spec.named_corpora()[name], ("corpora", name) if spec.corpora else ("corpus",)
    used = [model for model in models.values() if name in (model.predictor.corpora or [name])]
    is_needed = any(model.needs_corpus for model in used)
    exists = in_memory or is_needed or bool(own.paths or own.reader)
    unread = [other.model_copy(update={"paths": ()}) for other in spec.named_corpora().values()]
    side_files: list[object] = [unread, spec.lexicons, spec.analyses]
    side_files += [[model.predictor for model in models.values()], document.file]
    with document.locating(*place):
        grouping = Grouping.of(own)
        reading = own.for_reading()
        if own.reader and grouping.conditions:
            reading = own.for_reading(reader=own.reader.without_conditions(grouping.conditions))
        inputs = find_inputs(reading, from_files=exists and not in_memory, side_files=side_files)
    _refuse_without_documents(own, inputs, exists, document, place)
    if inputs.reader:
        with document.locating(*place, "group_by"):
            reader = grouping.reader_with_fields(inputs.reader, inputs.sources)
        inputs = replace(inputs, reader=reader)

    folds = inputs.folds if exists else MAX_FOLDS  # With no corpus, sizes are mere labels.
    sizes = {size: taken or folds for size, taken in spec.sizes.items()}
    for size, taken in sizes.items():
        if taken > folds:
            cause = f"the size `{size}` takes {taken} folds, but the corpus has {folds}"
            fix = "raise `corpus.folds`, or take fewer."
            if taken > MAX_FOLDS:
                fix = (
                    "write a number of folds. For a number of tokens, delete the size and set "
                    "`corpus.max_tokens`; to compare several, give each to one of the `corpora`."
                )
            raise document.error(("sizes", size), cause, fix)

    rules = inputs.rules
    outline = CorpusOutline(rules.language, rules.lowercase, exists, exists and inputs.has_text)
    by_size: dict[str, list[PlannedModel]] = {size: [] for size in sizes}
    for model in used:
        with document.locating("models", model.key):
            for size in _sizes_of(model, sizes, inputs, outline):
                by_size[size].append(model)

    # Whether tokens or counts come with lemmas is known only once they are read.
    annotated = bool(inputs.stores or (inputs.reader and inputs.reader.yields != "texts"))
    blank = blank_words(
        rules.language, spec.lexicons | own.lexicons, annotated=annotated, tagged=inputs.has_tags
    )
    for lexicon in blank.lexicons:
        with document.locating(*(place if lexicon in own.lexicons else ()), "lexicons", lexicon):
            blank.lexicon(lexicon)
    info = CorpusInfo(name=name)
    return CorpusPlan(
        info, own, reading, place, inputs, outline, folds, sizes, by_size, blank, grouping
    )


def _refuse_without_documents(
    own: StudyCorpus,
    inputs: Inputs,
    exists: bool,
    document: SettingsDocument,
    place: tuple[str, ...],
) -> None:
    """Refuse the settings that choose among documents, where there are none to choose from."""
    for setting in ("max_tokens", "group_by", "metadata"):
        is_possible = inputs.has_text and (setting == "max_tokens" or bool(inputs.reader))
        if exists and getattr(own, setting) and not is_possible:
            what = "in memory, without fields or files" if inputs.has_text else "counts"
            cause = f"`{setting}` chooses among a text's documents, but the corpus is {what}"
            fix = f"leave it out; for one of several corpora, write `{setting}: null` there."
            raise document.error((*place, setting), cause, fix)


def _sizes_of(
    model: PlannedModel, sizes: Mapping[str, int], inputs: Inputs, outline: CorpusOutline
) -> list[str]:
    """Check a model against a corpus, and return the sizes at which it has values."""
    with model.predictor.blamed():
        model.predictor.check(outline)
        wanted = model.predictor.at_sizes(sorted(sizes, key=sizes.__getitem__))
    possible = []
    for size in wanted:
        try:
            inputs.check(model.ngram_models(), sizes[size])
        except InputError:
            if not model.checks:  # Nobody asked for a twin, so it is just left out.
                raise
        else:
            possible.append(size)
    return possible


def _try_analysis(plan: Plan, name: str, analysis: Analysis) -> None:
    tested, locating = plan.tested_by(analysis), plan.document.locating
    for corpus in plan.corpora_of(analysis):
        present = {model.name for models in corpus.models.values() for model in models}
        missing = [other for other in analysis.other_models() if other not in present]
        if missing or present.isdisjoint(tested):
            lacking = f"lacks the model `{missing[0]}`" if missing else "has no model to test"
            cause = f"the analysis `{name}` {lacking} in the corpus `{corpus.name}`"
            fix = "add a model, or check the `models` and `corpora` that each names."
            raise plan.document.error(("analyses", name), cause, fix)
        for index, word_filter in enumerate(analysis.filters):
            with locating("analyses", name, "filters", index):
                if word_filter.applies_to(corpus.key):
                    kept_by(word_filter, corpus.blank)
        for index, outcome in enumerate(analysis.outcomes):
            with locating("analyses", name, "outcomes", index):
                measured_by(outcome, corpus.blank)
        with locating("analyses", name):
            for outcome in analysis.other_outcomes():
                measured_by(outcome, corpus.blank)
            models = {key: own.predictor for key, own in plan.models.items() if key in present}
            with analysis.blamed():
                analysis.check(corpus.outline, models)
